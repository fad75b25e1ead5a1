//! All that is known of a tab from its events. One lock holds it, so that a wait can look at several parts at once.

use std::{collections::VecDeque, time::Duration};

use tokio::time::Instant;

use super::{
    console::Console,
    dialogs::Dialogs,
    frames::{FrameTree, Navigating},
    habits::Habits,
    input_events::InputEvents,
    interception::Interception,
    journal::Journal,
    memory::ClientMemory,
    page_tools::{OfferedTool, PageTools},
    recorded::Recorded,
    request_log::{Logged, RequestLog},
    requests::{Request, Requests},
    site_guard::SiteGuard,
};
use crate::{
    error::Error,
    files::NewFile,
    page::report::{Location, SentRequest},
    secrets::fields,
    text,
};

/// Enough for a password that begins in the part that is kept, in its longest spelling.
const MASKED_CHARS: usize = 5000;
const MAX_SHOWN_REQUESTS: usize = 10;
const MAX_SENT_URL_CHARS: usize = 200;

pub struct TabState {
    pub address: Address,
    pub frames: FrameTree,
    pub requests: Requests,
    pub request_log: RequestLog,
    pub console: Console,
    pub dialogs: Dialogs,
    pub journal: Journal,
    pub(super) expected_download: Option<NewFile>,
    /// A link has asked for a download in the user's browser, which has not begun yet.
    pub awaits_download: bool,
    pub input: InputEvents,
    pub client: ClientMemory,
    pub sites: SiteGuard,
    pub page_tools: PageTools,
    pub habits: Habits,
    pub recorded: Option<Recorded>,
    /// The requests whose challenge was answered. A second one means that the password is wrong.
    pub(super) answered_challenges: VecDeque<String>,
    pub(super) life: Life,
    pub interception: Interception,
}

/// Counts the main frame's moves, to tell later whether it has made another.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Mark {
    pub documents: u64,
    /// Changes of URL within one document.
    pub soft_navigations: u64,
}

/// Where the main frame is.
pub struct Address {
    pub(super) location: Location,
    pub(super) title: String,
    pub(super) mark: Mark,
}

impl Address {
    pub fn location(&self) -> &Location {
        &self.location
    }

    pub fn mark(&self) -> Mark {
        self.mark
    }
}

#[derive(Default)]
pub(super) struct Life {
    pub is_watched: bool,
    pub keeps_drawing: bool,
    pub has_crashed: bool,
    /// Why the tab can no longer be used.
    pub ended: Option<Error>,
}

impl TabState {
    pub(super) fn new(main_frame: &str, url: String, title: String) -> Self {
        Self {
            expected_download: None,
            awaits_download: false,
            address: Address { location: Location { url, status: None, error: None }, title, mark: Mark::default() },
            frames: FrameTree::new(main_frame),
            requests: Requests::default(),
            request_log: RequestLog::default(),
            console: Console::default(),
            dialogs: Dialogs::default(),
            journal: Journal::default(),
            input: InputEvents::default(),
            client: ClientMemory::default(),
            sites: SiteGuard::default(),
            page_tools: PageTools::default(),
            habits: Habits::default(),
            recorded: None,
            answered_challenges: VecDeque::new(),
            life: Life::default(),
            interception: Interception::default(),
        }
    }

    /// Whether the main frame's document is a PDF that came while we were watching.
    pub fn shows_pdf(&self) -> bool {
        self.requests.last_pdf.as_deref().is_some_and(|pdf| self.address.location.url.split('#').next() == Some(pdf))
    }

    pub(super) fn say_in_console(&mut self, kind: &str, message: &str, sources: &[&str]) {
        // Masked before it is cut, so that no part of a password is left over.
        let message = self.client.secrets.mask(text::prefix(message, MASKED_CHARS));
        self.console.add(kind, &message, sources);
    }

    pub fn offered_tools(&self) -> Vec<OfferedTool> {
        self.page_tools.on_offer(&self.frames, &self.sites)
    }

    pub fn has_crashed(&self) -> bool {
        self.life.has_crashed
    }

    /// Whether the main frame has parsed a document later than `mark`'s, with no other on its way.
    pub fn has_parsed_after(&self, mark: Mark) -> bool {
        self.address.mark.documents > mark.documents && self.frames.main_navigation().is_none()
    }

    /// Whether the running call's input started this.
    pub fn is_our_doing(&self, navigating: &Navigating) -> bool {
        self.input.was_sent_before(navigating.since)
    }

    /// The unfinished requests that followed the running call's input, and may redraw the page.
    pub fn pending_requests(&self) -> impl Iterator<Item = &str> {
        self.requests.redrawing().filter(|(_, since)| self.input.was_sent_before(*since)).map(|(url, _)| url)
    }

    /// The addresses of some requests in flight, as a result may show them.
    pub(super) fn shown_requests(&self, is_wanted: impl Fn(&Request) -> bool) -> Vec<String> {
        let shown = self
            .requests
            .in_flight()
            .filter(|request| is_wanted(request) && self.sites.allows_all([&request.url, &request.maker]));
        shown.take(MAX_SHOWN_REQUESTS).map(|request| fields::mask(&request.url)).collect()
    }

    pub fn shown_pending_requests(&self) -> Vec<String> {
        self.shown_requests(|request| request.may_redraw() && self.input.was_sent_before(request.since))
    }

    /// The requests, other than a GET, that followed the running call's input.
    pub fn sent_requests(&self) -> impl Iterator<Item = SentRequest> {
        let is_sent = |logged: &&Logged| {
            !["GET", "OPTIONS"].contains(&logged.summary.method.as_str())
                && self.input.was_sent_before(logged.since)
                && self.sites.allows_all([&logged.summary.url, &logged.maker])
        };
        self.request_log.all().filter(is_sent).map(|logged| logged.summary(MAX_SENT_URL_CHARS).into())
    }

    /// Whether the page has sent anything or opened a dialog since the running call's input.
    pub fn has_reacted_to_input(&self) -> bool {
        let reactions = [self.requests.last_sent_at(), self.dialogs.last_opened_at()];
        reactions.into_iter().flatten().any(|at| self.input.was_sent_before(at))
    }

    /// How long ago it last sent a request or a message, where that was after the input.
    pub fn since_sending(&self) -> Option<Duration> {
        self.requests.last_sent_at().filter(|&at| self.input.was_sent_before(at)).map(|at| at.elapsed())
    }

    /// Whether it has sent a message through a socket, whose answer nothing waits for.
    pub fn has_used_socket(&self) -> bool {
        self.requests.last_socket_message_at().is_some_and(|at| self.input.was_sent_before(at))
    }

    /// Whether it has sent something that a server may store.
    pub fn has_sent_data(&self) -> bool {
        self.requests.last_data_at().is_some_and(|at| self.input.was_sent_before(at))
    }

    /// From now on, what the page does counts as the running call's doing.
    pub fn note_input(&mut self) {
        self.input.sent_at = Some(Instant::now());
        self.input.last_sent_at = self.input.sent_at;
        self.journal.forget_expected_popups();
        self.dialogs.alert = None;
    }

    /// Forgets the requests of frames that have gone.
    pub(super) fn drop_orphans(&mut self, frames: &[String]) {
        self.requests.forget(|frame, _| frames.iter().any(|gone| gone == frame));
    }
}
