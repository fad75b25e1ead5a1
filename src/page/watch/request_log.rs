//! A tab's latest requests, its frames' included, with their credentials masked.

use std::collections::{BTreeMap, VecDeque};

use tokio::time::Instant;

use crate::{cdp::Session, page::report::RequestSummary, secrets::fields, text};

const KEPT_REQUESTS: usize = 500;
const MAX_HEADERS: usize = 40;
const MAX_HEADER_CHARS: usize = 300;
const MAX_URL_CHARS: usize = 2000;

pub(super) fn bounded(headers: BTreeMap<String, String>) -> BTreeMap<String, String> {
    let cut = |(name, value): (String, String)| (text::shorten(&name, 100), text::shorten(&value, MAX_HEADER_CHARS));
    headers.into_iter().take(MAX_HEADERS).map(cut).collect()
}

pub fn content_type(headers: &BTreeMap<String, String>) -> &str {
    headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type")).map_or("", |(_, value)| value)
}

#[derive(Clone)]
pub struct Logged {
    pub summary: RequestSummary,
    /// The browser's own name for it. A redirect passes it on to the next hop.
    pub request_id: String,
    pub session: Session,
    /// The address of the document that made it.
    pub maker: String,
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
        RequestSummary { url: text::shorten(&fields::mask(&self.summary.url), max_url_chars), ..self.summary.clone() }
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
