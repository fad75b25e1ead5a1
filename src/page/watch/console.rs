//! A page's recent messages, exceptions, failed requests and answered dialogs.

use std::{collections::VecDeque, sync::Arc};

use chromiumoxide::cdp::js_protocol::runtime::ReleaseObjectGroupParams;
use serde::Deserialize;

use super::{
    TabState, TabWatch, blocked_note, everyday_downloads, prompts,
    remote::{Exception, RemoteObject},
    site_needs,
};
use crate::{
    cdp::{Event, Session},
    page::report::{ConsoleMessage, ConsoleReport},
    secrets::fields,
    text,
};

const KEPT_MESSAGES: usize = 100;
const MAX_MESSAGE_CHARS: usize = 500;
/// Enough for a password that begins in the part that is kept, in its longest spelling.
const MASKED_CHARS: usize = 5000;
const MAX_TOTAL_CHARS: usize = 20_000;
/// How our own scripts report what they saw.
const OWN_PREFIX: &str = "edge-profile-mcp ";

#[derive(Default)]
pub struct Console {
    /// Each with the addresses that it is from, or about.
    messages: VecDeque<(ConsoleMessage, Vec<String>)>,
    chars: usize,
    dropped: usize,
    logged: usize,
}

impl Console {
    fn add(&mut self, kind: &str, message: &str, sources: &[&str]) {
        let text = text::shorten(message, MAX_MESSAGE_CHARS);
        self.chars += text.chars().count();
        self.messages.push_back((
            ConsoleMessage { r#type: kind.to_owned(), text },
            sources.iter().map(|source| text::shorten(source, MAX_MESSAGE_CHARS)).collect(),
        ));
        while self.messages.len() > KEPT_MESSAGES || self.chars > MAX_TOTAL_CHARS {
            self.chars -= self.messages.pop_front().map_or(self.chars, |(oldest, _)| oldest.text.chars().count());
            self.dropped += 1;
        }
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }
}

impl TabState {
    pub(super) fn say_in_console(&mut self, kind: &str, message: &str, sources: &[&str]) {
        // Masked before it is cut, so that no part of a password is left over.
        let message = self.client.secrets.mask(text::prefix(message, MASKED_CHARS));
        self.console.add(kind, &message, sources);
    }

    pub fn console_report(&self) -> ConsoleReport {
        let allowed = self.console.messages.iter().filter(|(_, sources)| self.sites.allows_all(sources));
        let masked = |(message, _): &(ConsoleMessage, _)| ConsoleMessage {
            text: fields::mask(&message.text),
            ..message.clone()
        };
        ConsoleReport { messages: allowed.map(masked).collect(), dropped: self.console.dropped }
    }
}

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
    state.console.logged += 1;
    // Each logged object stays alive for our sake until it is released.
    if state.console.logged.is_multiple_of(KEPT_MESSAGES) {
        session.send(ReleaseObjectGroupParams::new("console"));
    }
}
