//! A page's recent messages, exceptions, failed requests and answered dialogs.

use std::collections::VecDeque;

use chromiumoxide::cdp::js_protocol::runtime::ReleaseObjectGroupParams;
use serde_json::{Value, json};

use super::{Page, events::blocked_note};
use crate::{
    cdp::{Event, Session},
    text,
};

const KEPT_MESSAGES: usize = 100;
const MAX_MESSAGE_CHARS: usize = 500;
const MAX_TOTAL_CHARS: usize = 20_000;
/// How `scheme_guard.js` reports.
const BLOCKED_PREFIX: &str = "edge-profile-mcp blocked ";

#[derive(Default)]
pub struct Console {
    messages: VecDeque<(String, String)>,
    chars: usize,
    dropped: usize,
    logged: usize,
}

impl Console {
    pub fn add(&mut self, kind: &str, message: &str) {
        let message = text::shorten(message, MAX_MESSAGE_CHARS);
        self.chars += message.chars().count();
        self.messages.push_back((kind.to_owned(), message));
        while self.messages.len() > KEPT_MESSAGES || self.chars > MAX_TOTAL_CHARS {
            self.chars -= self.messages.pop_front().map_or(self.chars, |(_, oldest)| oldest.chars().count());
            self.dropped += 1;
        }
    }

    pub fn report(&mut self, clear: bool) -> Value {
        let messages: Vec<_> = self.messages.iter().map(|(kind, text)| json!({"type": kind, "text": text})).collect();
        let report = json!({"messages": messages, "dropped": self.dropped});
        if clear {
            *self = Self::default();
        }
        report
    }
}

pub fn describe(object: &Value) -> String {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    if let Some(properties) = object["preview"]["properties"]
        .as_array()
        .filter(|_| object["subtype"].is_null() || object["subtype"] == "array")
    {
        let pairs: Vec<_> = properties
            .iter()
            .map(|property| format!("{}: {}", plain(&property["name"]), plain(&property["value"])))
            .collect();
        return format!("{{{}}}", pairs.join(", "));
    }
    ["value", "description", "type"].iter().find_map(|field| object.get(field)).map(plain).unwrap_or_default()
}

pub fn describe_exception(details: &Value) -> String {
    details.get("exception").map_or_else(|| details["text"].as_str().unwrap_or_default().to_owned(), describe)
}

impl Page {
    pub(super) fn on_console_event(&self, session: &Session, event: &Event) {
        let fields: Value = event.read().unwrap_or_default();
        let (kind, message) = match fields["args"].as_array() {
            Some(arguments) => {
                (fields["type"].as_str().unwrap_or("log"), arguments.iter().map(describe).collect::<Vec<_>>().join(" "))
            }
            None => ("exception", describe_exception(&fields["exceptionDetails"])),
        };
        let mut state = self.state.lock();
        let main_contexts = || state.frames.values().filter_map(|frame| frame.main_context);
        let is_from_page = || main_contexts().any(|context| fields["executionContextId"] == context);
        if let Some(url) = message.strip_prefix(BLOCKED_PREFIX).filter(|_| !is_from_page()) {
            state.journal.note(blocked_note(url));
        }
        // Masked before it is cut, so that no part of a password is left over.
        let message = state.secrets.mask(&message);
        state.console.add(kind, &message);
        state.console.logged += 1;
        // Each logged object stays alive for our sake until it is released.
        if state.console.logged.is_multiple_of(KEPT_MESSAGES) {
            session.send(ReleaseObjectGroupParams::new("console"));
        }
    }
}
