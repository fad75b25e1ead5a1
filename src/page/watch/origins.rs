//! The origin of each frame's scripts, as the browser tells it. It is known also of frames that we never look into.

use std::collections::HashMap;

use crate::cdp::Session;

const MAX_CONTEXTS: usize = 5000;

/// By session and execution context: the frame, and its origin.
#[derive(Default)]
pub struct Origins(HashMap<(String, i64), (String, String)>);

impl Origins {
    pub(super) fn add(&mut self, session: &Session, context: i64, frame: &str, origin: String) {
        self.forget_frame(frame);
        if self.0.len() < MAX_CONTEXTS {
            self.0.insert((session.id.to_string(), context), (frame.into(), origin));
        }
    }

    pub(super) fn forget_frame(&mut self, frame: &str) {
        self.0.retain(|_, (known, _)| known != frame);
    }

    pub(super) fn of_context(&self, session: &Session, context: i64) -> Option<String> {
        self.0.get(&(session.id.to_string(), context)).map(|(_, origin)| origin.clone())
    }

    pub fn of_frame(&self, frame: &str) -> Option<&str> {
        self.0.values().find(|(known, _)| known == frame).map(|(_, origin)| origin.as_str())
    }

    pub fn includes(&self, origin: &str) -> bool {
        self.0.values().any(|(_, known)| known == origin)
    }
}
