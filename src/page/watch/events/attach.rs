//! Switches on a session's events, and hands each to the part that follows it.

use std::{sync::Arc, time::Duration};

use chromiumoxide::cdp::{
    browser_protocol::{
        dom,
        emulation::SetFocusEmulationEnabledParams,
        network::EnableParams as EnableNetwork,
        page::{self, AddScriptToEvaluateOnNewDocumentParams, SetLifecycleEventsEnabledParams},
        target::{DetachFromTargetParams, SetAutoAttachParams},
    },
    js_protocol::runtime::{self, RunIfWaitingForDebuggerParams},
};
use serde::Deserialize;
use serde_json::json;

use super::{console, dialogs, frames, input, interception, network, recorded};
use crate::{
    cdp::{Event, Pending, Session},
    page::{
        ids::TabId,
        watch::{BrowserKind, StartupScripts, TabState, TabWatch, WORLD_NAME},
    },
    sync::Shared,
};

/// The browser keeps a tab's bodies, until `network` asks for one.
const KEPT_BODY_BYTES: i64 = 30_000_000;
const LARGEST_KEPT_BODY: i64 = 10_000_000;
/// A frozen page never takes our first commands, and can still be navigated away from.
const WATCH_LIMIT: Duration = Duration::from_secs(10);
const RELEASE_LIMIT: Duration = Duration::from_secs(5);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TargetInfo {
    pub target_id: String,
    pub r#type: String,
    pub url: String,
    pub title: String,
    pub opener_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attached {
    session_id: String,
    target_info: TargetInfo,
}

pub fn auto_attach() -> SetAutoAttachParams {
    SetAutoAttachParams { flatten: Some(true), ..SetAutoAttachParams::new(true, true) }
}

/// Lets a worker or another target of no use to us run on unwatched.
pub fn release(parent: &Session, child: &str) {
    let resumed = parent.connection.session(child).call(RunIfWaitingForDebuggerParams::default());
    let (parent, child) = (parent.clone(), child.to_owned());
    tokio::spawn(async move {
        tokio::time::timeout(RELEASE_LIMIT, resumed).await.ok();
        parent.send(DetachFromTargetParams { session_id: Some(child.into()) });
    });
}

impl TabWatch {
    pub(in crate::page) fn attach(
        id: TabId,
        session: Session,
        target: &TargetInfo,
        kind: BrowserKind,
        startup: Option<StartupScripts>,
    ) -> Arc<Self> {
        let url = if target.url.is_empty() { "about:blank".into() } else { target.url.clone() };
        let state = Shared::new(TabState::new(&target.target_id, url, target.title.clone()));
        let (main_frame, popups) = (target.target_id.clone(), Shared::default());
        let tab = Arc::new(Self { id, session, main_frame, kind, state, startup, popups });
        let (watched, weak) = (watch_session(&tab, &tab.session), Arc::downgrade(&tab));
        tokio::spawn(async move {
            tokio::time::timeout(WATCH_LIMIT, watched).await.ok();
            if let Some(tab) = weak.upgrade() {
                tab.state.update(|state| state.life.is_watched = true);
            }
        });
        tab
    }
}

/// The reply comes when the page has taken the last of the commands.
fn watch_session(tab: &Arc<TabWatch>, session: &Session) -> Pending<()> {
    let (weak, source) = (Arc::downgrade(tab), session.clone());
    session.listen(move |event| {
        if let Some(tab) = weak.upgrade() {
            on_event(&tab, &source, event);
        }
    });
    session.send(page::EnableParams::default());
    session.send(SetLifecycleEventsEnabledParams::new(true));
    session.send(runtime::EnableParams::default());
    session.send(EnableNetwork {
        max_total_buffer_size: Some(KEPT_BODY_BYTES),
        max_resource_buffer_size: Some(LARGEST_KEPT_BODY),
        max_post_data_size: Some(8192),
        ..Default::default()
    });
    // Without this, a body that the page reads as a blob, as exports are, is not kept. An older browser refuses it.
    let sizes = json!({"maxTotalBufferSize": KEPT_BODY_BYTES, "maxResourceBufferSize": LARGEST_KEPT_BODY});
    drop(session.tell("Network.configureDurableMessages", sizes));
    session.send(dom::EnableParams::default());
    // Only a browser that has WebMCP takes this.
    drop(session.tell("WebMCP.enable", json!({})));
    session.send(auto_attach());
    session.send(SetFocusEmulationEnabledParams::new(true));
    if let Some(scripts) = tab.startup {
        let source = if session.id == tab.session.id { scripts.in_own_process } else { scripts.in_other_processes };
        session.send(AddScriptToEvaluateOnNewDocumentParams {
            world_name: Some(WORLD_NAME.into()),
            run_immediately: Some(true),
            ..AddScriptToEvaluateOnNewDocumentParams::new(source)
        });
    }
    interception::begin(tab, session);
    session.call(RunIfWaitingForDebuggerParams::default())
}

fn on_event(tab: &Arc<TabWatch>, session: &Session, event: &Event) {
    let is_root = session.id == tab.session.id;
    let (domain, name) = event.method.split_once('.').unwrap_or((event.method, ""));
    match (domain, name) {
        ("Page", "javascriptDialogOpening") => dialogs::on_opening(tab, session, event),
        ("Page", "javascriptDialogClosed") => tab.state.update(|state| state.dialogs.forget_open()),
        ("Page", "fileChooserOpened") => input::on_file_chooser(tab, event),

        ("Input", "dragIntercepted") => input::on_drag(tab, event),
        ("Runtime", "bindingCalled") => recorded::on_binding_called(tab, event),
        ("Runtime", "consoleAPICalled" | "exceptionThrown") => console::on_event(tab, session, event),
        ("Inspector", "targetCrashed") if is_root => tab.state.update(|state| {
            state.life.has_crashed = true;
            frames::replace_document(state, &tab.main_frame);
            state.frames.end_navigation(&tab.main_frame);
        }),
        ("Inspector", "targetReloadedAfterCrash") if is_root => {
            tab.state.update(|state| state.life.has_crashed = false)
        }
        ("Target", "attachedToTarget") => on_attached(tab, session, event),
        ("Network" | "Fetch", _) => network::on_event(tab, session, event),
        ("WebMCP", _) => tab.state.update(|state| state.page_tools.on_event(&mut state.frames, session, event)),
        ("Page", "screencastFrame") => {}
        ("Page" | "Runtime" | "Target", _) => frames::on_event(tab, session, event),
        _ => {}
    }
}

fn on_attached(tab: &Arc<TabWatch>, parent: &Session, event: &Event) {
    let Some(Attached { session_id, target_info }) = event.read() else { return };
    if target_info.r#type != "iframe" {
        tab.state.lock().habits.has_workers = true;
        return release(parent, &session_id);
    }
    let session = parent.connection.session(&session_id);
    tab.state.update(|state| {
        frames::replace_document(state, &target_info.target_id);
        state.frames.entry(&target_info.target_id).session = Some(session.clone());
    });
    drop(watch_session(tab, &session));
}
