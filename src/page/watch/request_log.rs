//! A tab's latest requests, its frames' included, with their credentials masked.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::LazyLock,
};

use regex::Regex;
use tokio::time::Instant;

use super::MASK;
use crate::{cdp::Session, page::report::RequestSummary, text};

const KEPT_REQUESTS: usize = 500;
const MAX_HEADERS: usize = 40;
const MAX_HEADER_CHARS: usize = 300;
const MAX_URL_CHARS: usize = 2000;
const SECRET_HEADERS: [&str; 7] = ["cookie", "auth", "token", "api-key", "apikey", "secret", "session"];

/// A field named like a password or a token, in a query, in JSON or in a multipart form. Group 1 leads up to its value.
static SECRET_FIELDS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let name = r"[\w.%\[\]-]*?(?:passw(?:or)?d|pwd|pass\b|secret|(?:access|refresh|id|auth)_?token)[\w.%\[\]-]*";
    let patterns = [
        format!(r"(?i)((?:^|[?&#]){name}=)[^&#\s]+"),
        format!(r#"(?i)("{name}"\s*:\s*")(?:[^"\\]|\\.)+"#),
        format!(r#"(?i)(name="{name}"\r\n\r\n)[^\r]+"#),
    ];
    patterns.iter().filter_map(|pattern| Regex::new(pattern).ok()).collect()
});

pub fn mask_fields(text: &str) -> String {
    let mask = |text: String, field: &Regex| field.replace_all(&text, format!("${{1}}{MASK}")).into_owned();
    SECRET_FIELDS.iter().fold(text.to_owned(), mask)
}

pub fn masked_headers(headers: &BTreeMap<String, String>) -> BTreeMap<String, String> {
    let masked = |(name, value): (&String, &String)| {
        let name = name.to_lowercase();
        let is_secret = SECRET_HEADERS.iter().any(|secret| name.contains(secret));
        (name, if is_secret { MASK.into() } else { mask_fields(value) })
    };
    headers.iter().map(masked).collect()
}

pub(super) fn bounded(headers: BTreeMap<String, String>) -> BTreeMap<String, String> {
    let cut = |(name, value): (String, String)| (text::shorten(&name, 100), text::shorten(&value, MAX_HEADER_CHARS));
    headers.into_iter().take(MAX_HEADERS).map(cut).collect()
}

#[derive(Clone)]
pub struct Logged {
    pub summary: RequestSummary,
    /// The browser's own name for it. A redirect passes it on to the next hop.
    pub request_id: String,
    pub session: Session,
    pub request_headers: BTreeMap<String, String>,
    pub headers: BTreeMap<String, String>,
    pub has_request_body: bool,
    /// Where it is short enough to have come with the event.
    pub request_body: Option<String>,
    pub since: Instant,
}

impl Logged {
    pub fn has_failed(&self) -> bool {
        self.summary.status.is_some_and(|status| status >= 400) || self.summary.error.is_some()
    }

    pub(super) fn end(&mut self) {
        self.summary.ms = Some(self.since.elapsed().as_millis() as u64);
    }

    /// Masking waits until here, so that it costs a page's load nothing.
    pub fn summary(&self, max_url_chars: usize) -> RequestSummary {
        RequestSummary { url: text::shorten(&mask_fields(&self.summary.url), max_url_chars), ..self.summary.clone() }
    }
}

#[derive(Default)]
pub struct RequestLog {
    requests: VecDeque<Logged>,
    last_id: u64,
    pub dropped: usize,
}

impl RequestLog {
    /// Gives the request its id.
    pub(super) fn add(&mut self, mut request: Logged) {
        self.last_id += 1;
        request.summary.id = self.last_id;
        request.summary.url = text::shorten(&request.summary.url, MAX_URL_CHARS);
        if self.requests.len() == KEPT_REQUESTS {
            self.requests.pop_front();
            self.dropped += 1;
        }
        self.requests.push_back(request);
    }

    pub(super) fn latest_hop(&mut self, request_id: &str) -> Option<&mut Logged> {
        self.requests.iter_mut().rfind(|request| request.request_id == request_id)
    }

    pub fn all(&self) -> impl Iterator<Item = &Logged> {
        self.requests.iter()
    }

    pub fn clear(&mut self) {
        (self.requests, self.dropped) = (VecDeque::new(), 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passwords_are_masked_in_every_kind_of_body() {
        assert_eq!(mask_fields("user=a&user_pwd=x%20y&passenger=Li"), "user=a&user_pwd=••••&passenger=Li");
        assert_eq!(mask_fields(r#"{"newPassword": "a\"b", "n": 1}"#), r#"{"newPassword": "••••", "n": 1}"#);
        assert_eq!(mask_fields("name=\"pass\"\r\n\r\nabc\r\n--x"), "name=\"pass\"\r\n\r\n••••\r\n--x");
    }
}
