//! A page's recent messages, exceptions, failed requests and answered dialogs.

use std::collections::VecDeque;

use super::site_guard::SiteGuard;
use crate::{
    page::report::{ConsoleMessage, ConsoleReport},
    secrets::fields,
    text,
};

const KEPT_MESSAGES: usize = 100;
const MAX_MESSAGE_CHARS: usize = 500;
const MAX_TOTAL_CHARS: usize = 20_000;

#[derive(Default)]
pub struct Console {
    /// Each with the addresses that it is from, or about.
    messages: VecDeque<(ConsoleMessage, Vec<String>)>,
    chars: usize,
    dropped: usize,
    logged: usize,
}

impl Console {
    pub(super) fn add(&mut self, kind: &str, message: &str, sources: &[&str]) {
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

    /// True for one message in so many, when the objects that they keep alive are to be released.
    pub(super) fn count_logged(&mut self) -> bool {
        self.logged += 1;
        self.logged.is_multiple_of(KEPT_MESSAGES)
    }

    pub fn report(&self, sites: &SiteGuard) -> ConsoleReport {
        let allowed = self.messages.iter().filter(|(_, sources)| sites.allows_all(sources));
        let masked = |(message, _): &(ConsoleMessage, _)| ConsoleMessage {
            text: fields::mask(&message.text),
            ..message.clone()
        };
        ConsoleReport { messages: allowed.map(masked).collect(), dropped: self.dropped }
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }
}
