//! Attaches to a page's sessions, and keeps its state in step with their events.

use std::sync::Arc;

use chromiumoxide::cdp::{
    browser_protocol::{
        dom,
        emulation::SetFocusEmulationEnabledParams,
        fetch, network,
        page::{self, AddScriptToEvaluateOnNewDocumentParams, SetLifecycleEventsEnabledParams},
        target::{DetachFromTargetParams, SetAutoAttachParams},
    },
    js_protocol::runtime::{self, RunIfWaitingForDebuggerParams},
};
use serde::Deserialize;
use serde_json::Value;
use tokio::time::Instant;

use super::{
    Home, Page,
    inject::WORLD_NAME,
    script::SCRIPT,
    state::{Location, MAX_JOURNAL, Navigating, Phase, State},
};
use crate::{
    cdp::{Event, Session},
    error::Result,
    text, web_url,
};

const SCHEME_GUARD: &str = include_str!("js/scheme_guard.js");

/// The fields of the frame and target events, each of which has a few of them.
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
    r#type: String,
    backend_node_id: i64,
    session_id: String,
    target_info: TargetInfo,
    context: Value,
    data: Option<Value>,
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

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TargetInfo {
    pub target_id: String,
    pub r#type: String,
    pub url: String,
    pub title: String,
    pub opener_id: Option<String>,
}

pub fn auto_attach() -> SetAutoAttachParams {
    SetAutoAttachParams { flatten: Some(true), ..SetAutoAttachParams::new(true, true) }
}

/// Only paused requests have their sign-in prompts handed to us. Documents may pause at a further stage.
pub fn pause_requests(documents_also_at: Option<fetch::RequestStage>) -> fetch::EnableParams {
    use network::ResourceType::{Document, Fetch, Xhr};
    let pattern =
        |kind, request_stage| fetch::RequestPattern { url_pattern: None, resource_type: Some(kind), request_stage };
    let further = documents_also_at.map(|stage| pattern(Document, Some(stage)));
    let patterns = [Document, Xhr, Fetch].map(|kind| pattern(kind, None)).into_iter().chain(further);
    fetch::EnableParams { patterns: Some(patterns.collect()), handle_auth_requests: Some(true) }
}

/// Lets a worker or another target of no use to us run on unwatched.
pub fn release(parent: &Session, child: &str) {
    let resumed = parent.connection.session(child).call(RunIfWaitingForDebuggerParams::default());
    let (parent, child) = (parent.clone(), child.to_owned());
    tokio::spawn(async move {
        tokio::time::timeout(std::time::Duration::from_secs(5), resumed).await.ok();
        parent.send(DetachFromTargetParams { session_id: Some(child.into()) });
    });
}

impl Page {
    /// The commands are sent at once. The result resolves when the page has taken the last of them.
    pub(super) fn watch(self: &Arc<Self>, session: &Session) -> impl Future<Output = Result<Value>> + use<> {
        let (page, source) = (Arc::downgrade(self), session.clone());
        session.listen(move |event| page.upgrade().into_iter().for_each(|page| page.on_event(&source, event)));
        session.send(page::EnableParams::default());
        session.send(SetLifecycleEventsEnabledParams::new(true));
        session.send(runtime::EnableParams::default());
        session.send(network::EnableParams {
            max_total_buffer_size: Some(0),
            max_resource_buffer_size: Some(0),
            max_post_data_size: Some(1),
            ..Default::default()
        });
        session.send(dom::EnableParams::default());
        session.send(auto_attach());
        session.send(SetFocusEmulationEnabledParams::new(true));
        if self.home != Home::Everyday {
            // Unlike an evaluated script, one given here is compiled once for all the documents of a process.
            let engine = if session.id == self.session.id { SCRIPT.as_str() } else { "" };
            session.send(AddScriptToEvaluateOnNewDocumentParams {
                world_name: Some(WORLD_NAME.into()),
                run_immediately: Some(true),
                ..AddScriptToEvaluateOnNewDocumentParams::new(format!("{engine}{SCHEME_GUARD}"))
            });
            session.send(pause_requests(None));
        }
        session.call(RunIfWaitingForDebuggerParams::default())
    }

    fn on_event(self: &Arc<Self>, session: &Session, event: &Event) {
        let is_root = session.id == self.session.id;
        match event.method {
            "Page.javascriptDialogOpening" | "Page.javascriptDialogClosed" => self.on_dialog_event(session, event),
            "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" => self.on_console_event(session, event),
            "Inspector.targetCrashed" if is_root => self.state.update(|state| {
                state.crashed = true;
                state.drop_document(&self.main_frame);
                state.frame(&self.main_frame).navigating = None;
            }),
            "Inspector.targetReloadedAfterCrash" if is_root => self.state.update(|state| state.crashed = false),
            method if method == "Page.screencastFrame" || method.starts_with("DOM.") => {}
            method if method.starts_with("Network.") || method.starts_with("Fetch.") => {
                self.on_network_event(session, event)
            }
            method => match event.read::<FrameEvent>() {
                Some(attached) if method == "Target.attachedToTarget" => self.on_attached(session, attached),
                Some(fields) => self.state.update(|state| self.on_frame_event(state, session, method, fields)),
                None => {}
            },
        }
    }

    fn on_attached(self: &Arc<Self>, parent: &Session, event: FrameEvent) {
        if event.target_info.r#type != "iframe" {
            return release(parent, &event.session_id);
        }
        let session = parent.connection.session(&event.session_id);
        self.state.update(|state| {
            state.drop_document(&event.target_info.target_id);
            state.frame(&event.target_info.target_id).session = Some(session.clone());
        });
        drop(self.watch(&session));
    }

    fn on_frame_event(&self, state: &mut State, session: &Session, method: &str, event: FrameEvent) {
        let frame = event.frame_id.as_str();
        let phase = state.navigating(frame).map(|navigating| navigating.phase);
        let begin = |state: &mut State, phase| {
            state.frame(frame).navigating = Some(Navigating { phase, since: Instant::now() })
        };
        let finish =
            |state: &mut State| state.frames.get_mut(frame).into_iter().for_each(|entry| entry.navigating = None);
        match method {
            "Page.frameAttached" => state.frame(frame).parent = event.parent_frame_id,
            "Page.frameDetached" if event.reason == "swap" => {}
            "Page.frameDetached" => state.drop_frame(frame),
            "Page.frameNavigated" => self.on_commit(state, event.frame, event.r#type == "BackForwardCacheRestore"),
            "Page.frameRequestedNavigation" => match event.disposition.as_str() {
                "currentTab" if web_url::is_web(&event.url) => begin(state, Phase::Requested),
                "newTab" | "newWindow" if !state.expected_popups.contains(&event.url) => expect_popup(state, event.url),
                _ => {}
            },
            "Page.windowOpen" => expect_popup(state, event.url),
            "Page.frameStartedNavigating" => begin(state, Phase::Started),
            "Page.navigatedWithinDocument" => {
                if phase != Some(Phase::Committed) {
                    finish(state);
                }
                if frame == self.main_frame && state.location.url != event.url {
                    state.soft_navigations += 1;
                    state.location.url = event.url;
                }
            }
            "Page.lifecycleEvent" if event.name == "DOMContentLoaded" && phase == Some(Phase::Committed) => {
                finish(state)
            }
            "Page.frameStoppedLoading" if phase != Some(Phase::Requested) => finish(state),
            "Page.downloadWillBegin" if phase != Some(Phase::Committed) => finish(state),
            "Page.fileChooserOpened" => state.file_chooser = Some(event.backend_node_id),
            "Input.dragIntercepted" => state.drag_data = event.data,
            "Runtime.executionContextCreated" => {
                let about = &event.context["auxData"];
                match about["frameId"].as_str() {
                    Some(frame) if about["isDefault"] == true => {
                        state.frame(frame).main_context = event.context["id"].as_i64()
                    }
                    Some(frame) if frame == self.main_frame && event.context["name"] == WORLD_NAME => {
                        state.frame(frame).guard_context = event.context["id"].as_i64()
                    }
                    _ => {}
                }
            }
            "Runtime.executionContextsCleared" if session.id == self.session.id => {
                let main = state.frame(&self.main_frame);
                (main.main_context, main.guard_context) = (None, None);
            }
            "Target.detachedFromTarget" => {
                session.connection.session(&event.session_id).end();
                let is_its = |other: &Session| *other.id == event.session_id;
                let frame = state
                    .frames
                    .iter()
                    .find(|(_, frame)| frame.session.as_ref().is_some_and(is_its))
                    .map(|(id, _)| id.clone());
                if let Some(frame) = frame {
                    state.frame(&frame).session = None;
                    state.drop_frame(&frame);
                }
            }
            _ => {}
        }
    }

    fn on_commit(&self, state: &mut State, frame: FrameInfo, restored: bool) {
        state.drop_document(&frame.id);
        state.requests.retain(|_, request| request.frame != frame.id || request.loader == frame.loader_id);
        let entry = state.frame(&frame.id);
        let since = entry.navigating.map_or_else(Instant::now, |navigating| navigating.since);
        entry.navigating = (!restored).then_some(Navigating { phase: Phase::Committed, since });
        entry.parent = frame.parent_id.or(entry.parent.take());
        if frame.id != self.main_frame {
            return;
        }
        let response = state.responses.iter().rfind(|response| response.loader == frame.loader_id);
        let status = response.and_then(|response| response.status);
        let failure =
            response.and_then(|response| response.error.clone()).unwrap_or_else(|| "the page did not load".into());
        let error = (frame.unreachable_url.is_some() && status.is_none_or(|status| status < 400)).then_some(failure);
        let url = frame.unreachable_url.unwrap_or(frame.url + &frame.url_fragment);
        if self.home != Home::Everyday && !web_url::is_web(&url) && !url.starts_with("about:blank") {
            state.journal.note(blocked_note(&url));
            self.session.send(page::NavigateParams::new("about:blank"));
        }
        state.location = Location { url, status, error };
        state.title.clear();
        state.last_lines = None;
        state.commits += 1;
        state.crashed = false;
    }
}

pub fn blocked_note(url: &str) -> String {
    format!("A move to {} was blocked: private tabs stay on http and https.", text::shorten(url, 100))
}

fn expect_popup(state: &mut State, url: String) {
    if state.expected_popups.len() < MAX_JOURNAL {
        state.expected_popups.push_back(url);
    }
}
