//! Keeps the frame tree and the address in step with the browser's events.

use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::page::NavigateParams;
use serde::Deserialize;
use tokio::time::Instant;

use super::everyday_downloads;
use crate::{
    cdp::{Event, Session},
    error::Code,
    page::{
        report::Location,
        watch::{BrowserKind, ExpectedPopup, Navigating, Phase, TabState, TabWatch, WORLD_NAME, blocked_note},
    },
    text, web_url,
};

/// The fields of the frame events, each of which has a few of them.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct FrameEvent {
    frame_id: String,
    parent_frame_id: Option<String>,
    frame: FrameInfo,
    url: String,
    name: String,
    reason: String,
    disposition: String,
    suggested_filename: String,
    r#type: String,
    session_id: String,
    window_features: Vec<String>,
    context: Option<Context>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct FrameInfo {
    id: String,
    parent_id: Option<String>,
    loader_id: String,
    url: String,
    url_fragment: String,
    unreachable_url: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Context {
    id: i64,
    name: String,
    #[serde(default)]
    origin: String,
    aux_data: Option<ContextOwner>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ContextOwner {
    frame_id: String,
    is_default: bool,
}

pub fn on_event(tab: &Arc<TabWatch>, session: &Session, event: &Event) {
    if let Some(fields) = event.read() {
        tab.state.update(|state| follow(tab, state, session, event.method, fields));
    }
}

fn follow(tab: &Arc<TabWatch>, state: &mut TabState, session: &Session, method: &str, event: FrameEvent) {
    let frame = event.frame_id.as_str();
    let phase = state.frames.navigation(frame).map(|navigating| navigating.phase);
    match method {
        "Page.frameAttached" => state.frames.entry(frame).parent = event.parent_frame_id,
        // A swap only moves the frame to another process.
        "Page.frameDetached" if event.reason != "swap" => remove_frame(state, frame),
        "Page.frameNavigated" => commit(tab, state, event.frame, event.r#type == "BackForwardCacheRestore"),
        "Page.frameRequestedNavigation" => match event.disposition.as_str() {
            "currentTab" if web_url::is_web(&event.url) => state.frames.begin_navigation(frame, Phase::Requested),
            // Our guard sees no move of a new or sandboxed frame.
            "currentTab" if tab.kind != BrowserKind::Everyday && opens_a_program(&event.url) => state.journal.note(format!(
                "The page asked to open {} in another program, which only the user can allow. If the browser's question blocks the tab, reload it.",
                text::shorten(&event.url, 100)
            )),
            "newTab" | "newWindow" if !state.journal.expects_popup_at(&event.url) => {
                state.journal.expect_popup(ExpectedPopup { url: event.url, is_window: false })
            }
            _ => {}
        },
        "Page.windowOpen" => {
            everyday_downloads::on_new_tab(tab, state, &event.url);
            // The browser gives a plain tab all of its bars.
            let is_window = !event.window_features.iter().any(|feature| feature == "toolbar");
            state.journal.expect_popup(ExpectedPopup { url: event.url, is_window })
        }
        "Page.frameStartedNavigating" => state.frames.begin_navigation(frame, Phase::Started),
        "Page.navigatedWithinDocument" => {
            if phase != Some(Phase::Committed) {
                state.frames.end_navigation(frame);
            }
            if frame == tab.main_frame && state.address.location.url != event.url {
                state.address.mark.soft_navigations += 1;
                state.address.location.url = event.url;
            }
        }
        "Page.lifecycleEvent" if event.name == "DOMContentLoaded" && phase == Some(Phase::Committed) => {
            state.frames.end_navigation(frame)
        }
        "Page.frameStoppedLoading" if phase != Some(Phase::Requested) => state.frames.end_navigation(frame),
        "Page.downloadWillBegin" => {
            if phase != Some(Phase::Committed) {
                state.frames.end_navigation(frame);
            }
            everyday_downloads::on_begun(tab, state, &event.url, &event.suggested_filename);
        }
        "Runtime.executionContextCreated" => {
            let Some(Context { id, name, origin, aux_data: Some(owner) }) = event.context else { return };
            if owner.is_default {
                state.frames.origins.add(session, id, &owner.frame_id, origin);
                state.frames.entry(&owner.frame_id).page_context = Some(id);
            } else if owner.frame_id == tab.main_frame && name == WORLD_NAME {
                state.frames.entry(&owner.frame_id).startup_context = Some(id);
            }
        }
        "Runtime.executionContextsCleared" if session.id == tab.session.id => {
            let main = state.frames.entry(&tab.main_frame);
            (main.page_context, main.startup_context) = (None, None);
        }
        "Target.detachedFromTarget" => {
            session.connection.session(&event.session_id).end();
            let detached = state.frames.sessions().find(|(_, session)| *session.id == event.session_id);
            if let Some(frame) = detached.map(|(frame, _)| frame.to_owned()) {
                state.frames.entry(&frame).session = None;
                remove_frame(state, &frame);
            }
        }
        _ => {}
    }
}

fn opens_a_program(url: &str) -> bool {
    url.split_once(':').is_some_and(|(scheme, _)| !["about", "blob", "data", "javascript", "file"].contains(&scheme))
}

fn remove_frame(state: &mut TabState, frame: &str) {
    let gone = state.frames.remove(frame);
    state.drop_orphans(&gone);
}

pub fn replace_document(state: &mut TabState, frame: &str) {
    let gone = state.frames.replace_document(frame);
    state.drop_orphans(&gone);
}

/// A frame has a new document. One that is `restored` from the history cache needs no parsing.
fn commit(tab: &TabWatch, state: &mut TabState, frame: FrameInfo, restored: bool) {
    replace_document(state, &frame.id);
    state.requests.forget(|owner, loader| owner == frame.id && loader != frame.loader_id);
    let entry = state.frames.entry(&frame.id);
    let since = entry.navigating.map_or_else(Instant::now, |navigating| navigating.since);
    entry.navigating = (!restored).then_some(Navigating { phase: Phase::Committed, since, answered_at: None });
    entry.parent = frame.parent_id.or(entry.parent.take());
    if frame.id != tab.main_frame {
        return;
    }
    let (status, failure) = state.requests.answer_to_document(&frame.loader_id);
    let shows_error_page = frame.unreachable_url.is_some() && status.is_none_or(|status| status < 400);
    let error = shows_error_page.then(|| failure.unwrap_or_else(|| "the page did not load".into()));
    let url = frame.unreachable_url.unwrap_or(frame.url + &frame.url_fragment);
    if tab.kind != BrowserKind::Everyday && !web_url::is_web(&url) && !url.starts_with("about:blank") {
        state.journal.note(blocked_note(&url));
        tab.session.send(NavigateParams::new("about:blank"));
    }
    if url.starts_with("chrome-extension:") && tab.kind == BrowserKind::Everyday {
        state.life.ended =
            Some(Code::TabUnavailable.because("The tab went to an extension's page. Navigate it elsewhere."));
    }
    state.address.location = Location { url, status, error };
    state.address.title.clear();
    state.address.mark.documents += 1;
    state.life.has_crashed = false;
}
