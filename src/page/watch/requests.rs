//! A tab's requests in flight, and how those for its latest documents ended.

use std::{
    collections::{HashMap, VecDeque},
    time::Duration,
};

use tokio::time::Instant;

/// An answer of which nothing more has come for this long is taken to be whole.
const UNREAD_AFTER: Duration = Duration::from_secs(1);
const MAX_IN_FLIGHT: usize = 1000;
/// Enough to know the status of any page that the history cache brings back.
const KEPT_DOCUMENTS: usize = 30;

pub struct Request {
    pub url: String,
    pub frame: String,
    /// The address of the document that made it.
    pub maker: String,
    pub loader: String,
    pub since: Instant,
    /// Data, scripts and styles can change what a snapshot shows; images and beacons cannot.
    pub redraws: bool,
    /// When the last of its answer came. A page that never reads the answer leaves its request open.
    pub heard_at: Option<Instant>,
}

impl Request {
    pub(super) fn may_redraw(&self) -> bool {
        self.redraws && self.heard_at.is_none_or(|at| at.elapsed() < UNREAD_AFTER)
    }
}

pub struct DocumentAnswer {
    /// A document's request has its loader's id.
    loader: String,
    pub status: Option<u16>,
    pub error: Option<String>,
}

#[derive(Default)]
pub struct Requests {
    in_flight: HashMap<String, Request>,
    documents: VecDeque<DocumentAnswer>,
    /// The address of the main frame's latest document that was a PDF.
    pub last_pdf: Option<String>,
    last_event_at: Option<Instant>,
    last_redrawing_at: Option<Instant>,
    /// Of any request or socket message.
    last_sent_at: Option<Instant>,
    /// Of one that may store something: a socket message, or any method but GET.
    last_data_at: Option<Instant>,
    last_socket_message_at: Option<Instant>,
    /// The latest request for data that failed, and when it did.
    last_failure: Option<(Instant, String)>,
}

impl Requests {
    pub(super) fn note_event(&mut self) {
        self.last_event_at = Some(Instant::now());
    }

    pub(super) fn note_sending(&mut self) {
        self.last_sent_at = Some(Instant::now());
    }

    pub(super) fn note_data(&mut self) {
        self.note_sending();
        self.last_data_at = self.last_sent_at;
    }

    pub(super) fn note_socket_message(&mut self) {
        self.note_data();
        self.last_socket_message_at = self.last_sent_at;
    }

    pub(super) fn last_socket_message_at(&self) -> Option<Instant> {
        self.last_socket_message_at
    }

    pub(super) fn last_data_at(&self) -> Option<Instant> {
        self.last_data_at
    }

    pub(super) fn note_answer(&mut self, id: &str) {
        if let Some(request) = self.in_flight.get_mut(id) {
            request.heard_at = Some(Instant::now());
        }
    }

    pub(super) fn note_failure(&mut self, description: String) {
        self.last_failure = Some((Instant::now(), description));
    }

    pub fn failure_since(&self, moment: Instant) -> Option<String> {
        self.last_failure.clone().filter(|(at, _)| *at >= moment).map(|(_, description)| description)
    }

    pub(super) fn last_sent_at(&self) -> Option<Instant> {
        self.last_sent_at
    }

    pub(super) fn begin(&mut self, id: String, request: Request) {
        self.note_sending();
        if self.in_flight.len() < MAX_IN_FLIGHT {
            if request.redraws {
                self.last_redrawing_at = Some(request.since);
            }
            self.in_flight.insert(id, request);
        }
    }

    pub(super) fn end(&mut self, id: &str) -> Option<Request> {
        self.in_flight.remove(id)
    }

    /// Drops the requests that `is_gone` picks by their frame and loader.
    pub(super) fn forget(&mut self, is_gone: impl Fn(&str, &str) -> bool) {
        self.in_flight.retain(|_, request| !is_gone(&request.frame, &request.loader));
    }

    pub(super) fn document(&mut self, loader: String) -> &mut DocumentAnswer {
        let known = self.documents.iter().position(|document| document.loader == loader);
        let index = known.unwrap_or_else(|| {
            if self.documents.len() == KEPT_DOCUMENTS {
                self.documents.pop_front();
            }
            self.documents.push_back(DocumentAnswer { loader, status: None, error: None });
            self.documents.len() - 1
        });
        &mut self.documents[index]
    }

    /// Its status, and its network error.
    pub(super) fn answer_to_document(&self, loader: &str) -> (Option<u16>, Option<String>) {
        let answer = self.documents.iter().rfind(|document| document.loader == loader);
        answer.map_or((None, None), |answer| (answer.status, answer.error.clone()))
    }

    pub(super) fn in_flight(&self) -> impl Iterator<Item = &Request> {
        self.in_flight.values()
    }

    /// The address and start of each request in flight that may redraw the page.
    pub fn redrawing(&self) -> impl Iterator<Item = (&str, Instant)> {
        self.in_flight
            .values()
            .filter(|request| request.may_redraw())
            .map(|request| (request.url.as_str(), request.since))
    }

    pub fn last_redrawing_at(&self) -> Option<Instant> {
        self.last_redrawing_at
    }

    pub fn is_drawing_page(&self) -> bool {
        /// A request that has been open for longer waits for news, and is not what the page is being drawn from.
        const LONG_POLL: Duration = Duration::from_secs(5);
        self.redrawing().any(|(_, since)| since.elapsed() < LONG_POLL)
    }

    pub fn has_been_idle_for(&self, gap: Duration) -> bool {
        self.in_flight.is_empty() && self.last_event_at.is_none_or(|at| at.elapsed() >= gap)
    }
}
