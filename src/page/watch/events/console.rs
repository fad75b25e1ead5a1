//! What a page logs or throws, and what our own scripts report the same way.

use std::sync::Arc;

use chromiumoxide::cdp::js_protocol::runtime::ReleaseObjectGroupParams;
use serde::Deserialize;

use super::everyday_downloads;
use crate::{
    cdp::{Event, Session},
    page::watch::{
        TabWatch, blocked_note, prompts,
        remote::{Exception, RemoteObject},
        site_needs,
    },
};

/// How our own scripts report what they saw.
const OWN_PREFIX: &str = "edge-profile-mcp ";

#[derive(Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Logged {
    Thrown { exception_details: Exception },
    Called { r#type: String, args: Vec<RemoteObject>, execution_context_id: i64 },
}

pub fn on_event(tab: &Arc<TabWatch>, session: &Session, event: &Event) {
    let (kind, message, context) = match event.read() {
        Some(Logged::Thrown { exception_details: thrown }) => {
            ("exception".into(), thrown.describe(), thrown.execution_context_id)
        }
        Some(Logged::Called { r#type, args, execution_context_id }) => {
            (r#type, args.iter().map(RemoteObject::describe).collect::<Vec<_>>().join(" "), Some(execution_context_id))
        }
        None => return,
    };
    let mut state = tab.state.lock();
    if let Some((seen, subject)) = message.strip_prefix(OWN_PREFIX).and_then(|report| report.split_once(' '))
        && kind != "exception"
        && context.is_some_and(|context| !state.frames.is_page_context(context))
    {
        if subject == "download" {
            return everyday_downloads::on_link(tab, &mut state);
        }
        if subject == "close" {
            state.input.may_close_tab = true;
            return;
        }
        let note = if seen == "blocked" { Some(blocked_note(subject)) } else { prompts::note_on(subject, tab.kind) };
        if let Some(note) = note {
            return state.journal.note(note);
        }
    }
    if let Some(note) = site_needs::note_on_exception(&message).filter(|_| kind == "exception") {
        state.journal.note(note);
    }
    let origin = context.and_then(|context| state.frames.origins.of_context(session, context)).unwrap_or_default();
    state.say_in_console(&kind, &message, &[&origin]);
    if state.console.count_logged() {
        session.send(ReleaseObjectGroupParams::new("console"));
    }
}
