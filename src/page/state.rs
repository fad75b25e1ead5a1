//! What is known of a page from its events.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Weak},
};

use serde::Serialize;
use serde_json::Value;
use tokio::{
    sync::{OnceCell, mpsc},
    time::Instant,
};

use super::{Page, console::Console, dialog::Dialogs, download::Download, secrets::Secrets, tree::Lines, world::World};
use crate::{cdp::Session, error::Error};

/// Of each kind of event, an outcome tells at most this many.
pub const MAX_JOURNAL: usize = 20;
pub const MAX_REQUESTS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// The page asked; a script may yet cancel it.
    Requested,
    Started,
    Committed,
}

#[derive(Clone, Copy)]
pub struct Navigating {
    pub phase: Phase,
    pub since: Instant,
}

pub struct Request {
    pub url: String,
    pub frame: String,
    pub loader: String,
    pub since: Instant,
    /// Data, scripts and styles can change what a snapshot shows; images and beacons cannot.
    pub redraws: bool,
}

#[derive(Clone, Default, Serialize)]
pub struct Location {
    pub url: String,
    pub status: Option<u16>,
    /// Set where the browser shows its own error page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// How a document's request ended.
pub struct Response {
    pub loader: String,
    pub status: Option<u16>,
    pub error: Option<String>,
}

pub struct Popup {
    pub id: Value,
    pub url: String,
    pub page: Weak<Page>,
}

/// What has happened since the last outcome.
#[derive(Default)]
pub struct Journal {
    pub dialogs: Vec<Value>,
    pub popups: Vec<Popup>,
    pub downloads: Vec<Arc<Download>>,
    pub notes: Vec<String>,
}

impl Journal {
    pub fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            push_bounded(&mut self.notes, note);
        }
    }
}

pub fn push_bounded<T>(list: &mut Vec<T>, item: T) {
    if list.len() < MAX_JOURNAL {
        list.push(item);
    }
}

#[derive(Default)]
pub struct Frame {
    /// Set for a frame in another process.
    pub session: Option<Session>,
    pub parent: Option<String>,
    pub main_context: Option<i64>,
    /// The scheme guard's, which our script shares in the main frame.
    pub guard_context: Option<i64>,
    /// Each document has a cell of its own.
    pub world: Arc<OnceCell<Arc<World>>>,
    /// Counts its documents.
    pub generation: u64,
    pub navigating: Option<Navigating>,
}

#[derive(Default)]
pub struct State {
    pub location: Location,
    pub title: String,
    /// Count the main frame's new documents, and its changes of URL within one.
    pub commits: u64,
    pub soft_navigations: u64,
    pub responses: VecDeque<Response>,
    pub frames: HashMap<String, Frame>,
    pub last_frame_number: u32,
    /// The latest whole snapshot of the current document.
    pub last_lines: Option<Arc<Lines>>,
    pub last_looked_at: Option<Instant>,
    pub requests: HashMap<String, Request>,
    pub network_busy_at: Option<Instant>,
    pub redrawing_request_at: Option<Instant>,
    pub console: Console,
    pub dialogs: Dialogs,
    pub secrets: Secrets,
    pub journal: Journal,
    /// Addresses of windows that the page has asked for, until their tabs appear.
    pub expected_popups: VecDeque<String>,
    /// The input whose file chooser was caught.
    pub file_chooser: Option<i64>,
    /// Counts the actions, running or just ended, for whose sake file choosers are caught.
    pub chooser_catchers: u32,
    pub drag_data: Option<Value>,
    /// When the running call last sent input.
    pub input_at: Option<Instant>,
    /// Takes the paused requests, in a tab that research is using.
    pub interceptor: Option<mpsc::Sender<Value>>,
    pub is_watched: bool,
    pub keeps_drawing: bool,
    pub crashed: bool,
    /// Why the page can no longer be used.
    pub ended: Option<Error>,
}

impl State {
    pub fn frame(&mut self, id: &str) -> &mut Frame {
        self.frames.entry(id.to_owned()).or_default()
    }

    pub fn navigating(&self, frame: &str) -> Option<Navigating> {
        self.frames.get(frame)?.navigating
    }

    pub fn inflight(&self) -> Vec<String> {
        self.requests.values().take(10).map(|request| request.url.clone()).collect()
    }

    /// Forgets a frame's document, with the frames inside it.
    pub fn drop_document(&mut self, frame: &str) {
        let entry = self.frame(frame);
        entry.generation += 1;
        entry.world = Arc::default();
        let inside = |(id, child): (&String, &Frame)| (child.parent.as_deref() == Some(frame)).then(|| id.clone());
        for child in self.frames.iter().filter_map(inside).collect::<Vec<_>>() {
            self.drop_frame(&child);
        }
    }

    /// A frame in another process may come back from the history cache, so its session is kept until it detaches.
    pub fn drop_frame(&mut self, frame: &str) {
        self.drop_document(frame);
        self.frame(frame).navigating = None;
        self.frames.retain(|id, entry| id != frame || entry.session.is_some());
        self.requests.retain(|_, request| request.frame != frame);
    }
}
