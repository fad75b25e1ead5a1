//! Switches on a session's events, and hands each to the part that follows it.

use std::{sync::Arc, time::Duration};

use chromiumoxide::cdp::{
    browser_protocol::{
        dom,
        emulation::SetFocusEmulationEnabledParams,
        network,
        page::{self, AddScriptToEvaluateOnNewDocumentParams, SetLifecycleEventsEnabledParams},
        target::{DetachFromTargetParams, SetAutoAttachParams},
    },
    js_protocol::runtime::{self, RunIfWaitingForDebuggerParams},
};
use serde::Deserialize;
use serde_json::json;

use super::{TabWatch, console, dialogs, frame_events, input_events, interception, network_events, page_tools};
use crate::cdp::{Event, Pending, Session};

/// The isolated world of our start-up script. In the main frame the page script lives there too.
pub const WORLD_NAME: &str = "edge-profile-mcp";
/// The browser keeps a tab's bodies, until `network` asks for one.
const KEPT_BODY_BYTES: i64 = 30_000_000;
const LARGEST_KEPT_BODY: i64 = 10_000_000;
const RELEASE_LIMIT: Duration = Duration::from_secs(5);

/// What runs at the start of each document in a private tab.
#[derive(Clone, Copy)]
pub struct StartupScripts {
    pub in_own_process: &'static str,
    pub in_other_processes: &'static str,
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

/// The reply comes when the page has taken the last of the commands.
pub(super) fn watch_session(tab: &Arc<TabWatch>, session: &Session) -> Pending<()> {
    let (weak, source) = (Arc::downgrade(tab), session.clone());
    session.listen(move |event| {
        if let Some(tab) = weak.upgrade() {
            on_event(&tab, &source, event);
        }
    });
    session.send(page::EnableParams::default());
    session.send(SetLifecycleEventsEnabledParams::new(true));
    session.send(runtime::EnableParams::default());
    session.send(network::EnableParams {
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
        ("Page", "fileChooserOpened") => input_events::on_file_chooser(tab, event),

        ("Input", "dragIntercepted") => input_events::on_drag(tab, event),
        ("Runtime", "bindingCalled") => super::recorded::on_binding_called(tab, event),
        ("Runtime", "consoleAPICalled" | "exceptionThrown") => console::on_event(tab, session, event),
        ("Inspector", "targetCrashed") if is_root => tab.state.update(|state| {
            state.life.has_crashed = true;
            frame_events::replace_document(state, &tab.main_frame);
            state.frames.end_navigation(&tab.main_frame);
        }),
        ("Inspector", "targetReloadedAfterCrash") if is_root => {
            tab.state.update(|state| state.life.has_crashed = false)
        }
        ("Target", "attachedToTarget") => on_attached(tab, session, event),
        ("Network" | "Fetch", _) => network_events::on_event(tab, session, event),
        ("WebMCP", _) => page_tools::on_event(tab, session, event),
        ("Page", "screencastFrame") => {}
        ("Page" | "Runtime" | "Target", _) => frame_events::on_event(tab, session, event),
        _ => {}
    }
}

fn on_attached(tab: &Arc<TabWatch>, parent: &Session, event: &Event) {
    let Some(Attached { session_id, target_info }) = event.read() else { return };
    if target_info.r#type != "iframe" {
        return release(parent, &session_id);
    }
    let session = parent.connection.session(&session_id);
    tab.state.update(|state| {
        frame_events::replace_document(state, &target_info.target_id);
        state.frames.entry(&target_info.target_id).session = Some(session.clone());
    });
    drop(watch_session(tab, &session));
}
