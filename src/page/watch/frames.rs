//! A tab's frames, the document in each, and the navigations under way.

use std::collections::HashMap;

use tokio::time::Instant;

use super::origins::Origins;
use crate::{cdp::Session, page::ids::DocumentId};

/// The isolated world of our start-up script. In the main frame the page script lives there too.
pub const WORLD_NAME: &str = "edge-profile-mcp";

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// The page asked; a script may yet cancel it.
    Requested,
    Started,
    /// The new document is there, and is being parsed.
    Committed,
}

#[derive(Clone, Copy)]
pub struct Navigating {
    pub phase: Phase,
    pub since: Instant,
    /// When the server's last answer was let through, where answers are paused.
    pub answered_at: Option<Instant>,
}

pub struct Frame {
    pub document: DocumentId,
    /// Set for a frame in another process.
    pub session: Option<Session>,
    pub parent: Option<String>,
    /// The execution context of the page's own scripts.
    pub page_context: Option<i64>,
    /// The context of our start-up script, in the main frame of a private tab.
    pub startup_context: Option<i64>,
    pub navigating: Option<Navigating>,
}

pub struct FrameTree {
    main: String,
    by_id: HashMap<String, Frame>,
    last_document: u64,
    pub origins: Origins,
}

impl FrameTree {
    pub(super) fn new(main: &str) -> Self {
        Self { main: main.into(), by_id: HashMap::new(), last_document: 0, origins: Origins::default() }
    }

    /// Adds the frame if it is new: those that were there before we attached raise no event.
    pub fn entry(&mut self, id: &str) -> &mut Frame {
        self.by_id.entry(id.to_owned()).or_insert_with(|| {
            self.last_document += 1;
            let document = DocumentId(self.last_document);
            Frame { document, session: None, parent: None, page_context: None, startup_context: None, navigating: None }
        })
    }

    pub fn contains(&self, id: &str) -> bool {
        self.by_id.contains_key(id)
    }

    /// Rises whenever any frame gets a new document.
    pub fn latest_document(&self) -> u64 {
        self.last_document
    }

    pub fn has_children(&self) -> bool {
        self.by_id.keys().any(|id| *id != self.main)
    }

    /// Whether `document` is still the one in its frame.
    pub fn shows(&self, frame: &str, document: DocumentId) -> bool {
        self.by_id.get(frame).is_some_and(|frame| frame.document == document)
    }

    /// Whether the page's own scripts run in this execution context, and not ours.
    pub(super) fn is_page_context(&self, context: i64) -> bool {
        self.by_id.values().any(|frame| frame.page_context == Some(context))
    }

    pub fn navigation(&self, frame: &str) -> Option<Navigating> {
        self.by_id.get(frame)?.navigating
    }

    pub fn main_navigation(&self) -> Option<Navigating> {
        self.navigation(&self.main)
    }

    pub fn main_phase(&self) -> Option<Phase> {
        Some(self.main_navigation()?.phase)
    }

    pub fn navigations(&self) -> impl Iterator<Item = (&str, Navigating)> {
        self.by_id.iter().filter_map(|(id, frame)| Some((id.as_str(), frame.navigating?)))
    }

    pub(super) fn begin_navigation(&mut self, frame: &str, phase: Phase) {
        self.entry(frame).navigating = Some(Navigating { phase, since: Instant::now(), answered_at: None });
    }

    pub(super) fn note_answer(&mut self, frame: &str) {
        if let Some(navigating) = &mut self.entry(frame).navigating {
            navigating.answered_at = Some(Instant::now());
        }
    }

    pub(super) fn end_navigation(&mut self, frame: &str) {
        if let Some(frame) = self.by_id.get_mut(frame) {
            frame.navigating = None;
        }
    }

    pub(super) fn end_all_navigations(&mut self) {
        self.by_id.values_mut().for_each(|frame| frame.navigating = None);
    }

    /// Those of the frames in other processes.
    pub(super) fn sessions(&self) -> impl Iterator<Item = (&str, &Session)> {
        self.by_id.iter().filter_map(|(id, frame)| Some((id.as_str(), frame.session.as_ref()?)))
    }

    /// Forgets a frame's document, and gives the frames that went with it.
    pub(super) fn replace_document(&mut self, frame: &str) -> Vec<String> {
        self.last_document += 1;
        self.entry(frame).document = DocumentId(self.last_document);
        let children = self.by_id.iter().filter(|(_, child)| child.parent.as_deref() == Some(frame));
        let children: Vec<String> = children.map(|(id, _)| id.clone()).collect();
        children.iter().flat_map(|child| self.remove(child)).collect()
    }

    /// Gives the frames that went. One in another process may come back from the history cache, so its session is kept
    /// until it detaches.
    pub(super) fn remove(&mut self, frame: &str) -> Vec<String> {
        let mut gone = self.replace_document(frame);
        self.end_navigation(frame);
        self.origins.forget_frame(frame);
        self.by_id.retain(|id, entry| id != frame || entry.session.is_some());
        gone.push(frame.to_owned());
        gone
    }

    pub(super) fn clear(&mut self) {
        self.by_id.clear();
    }
}
