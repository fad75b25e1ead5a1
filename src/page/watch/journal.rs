//! What has happened in a tab since its last result: popups, dialogs, downloads and remarks.

use std::{collections::VecDeque, sync::Arc};

use super::downloads::Download;
use crate::{
    page::report::{DialogAnswer, DialogReport, RequestSummary},
    text,
};

/// Of each kind of event, a result tells at most this many.
const MAX_OF_A_KIND: usize = 20;
const MAX_FAILED_REQUESTS: usize = 5;

/// A tab that the page has asked for.
pub struct ExpectedPopup {
    pub url: String,
    /// It is a window without the browser's bars, and no plain tab.
    pub is_window: bool,
}

#[derive(Default)]
pub struct Journal {
    pub(super) dialogs: Vec<DialogReport>,
    pub(super) downloads: Vec<Arc<Download>>,
    /// Each with the address of the document that made it.
    pub(super) failed_requests: Vec<(RequestSummary, String)>,
    pub(super) notes: Vec<String>,
    /// What the page answered to the latest submit.
    pub last_errors: Vec<String>,
    /// A blob that the page tried to open in a window. It is a file, and no page.
    pub opened_blob: Option<String>,
    /// The windows that the page has asked for, until their tabs appear.
    expected_popups: VecDeque<ExpectedPopup>,
}

pub(super) fn push_bounded<T>(list: &mut Vec<T>, item: T) {
    if list.len() < MAX_OF_A_KIND {
        list.push(item);
    }
}

pub fn blocked_note(url: &str) -> String {
    format!("A move to {} was blocked: private tabs stay on http and https.", text::shorten(url, 100))
}

impl Journal {
    pub fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            push_bounded(&mut self.notes, note);
        }
    }

    pub fn has_note(&self, note: &str) -> bool {
        self.notes.iter().any(|own| own == note)
    }

    pub fn withdraw_note(&mut self, note: &str) {
        self.notes.retain(|known| known != note);
    }

    /// The latest are the likeliest to be an action's.
    pub(super) fn add_failed_request(&mut self, request: RequestSummary, maker: String) {
        self.failed_requests.retain(|(known, _)| known.url != request.url);
        self.failed_requests.push((request, maker));
        self.failed_requests.drain(..self.failed_requests.len().saturating_sub(MAX_FAILED_REQUESTS));
    }

    pub(super) fn add_dialog(&mut self, dialog: DialogReport) {
        push_bounded(&mut self.dialogs, dialog);
    }

    pub fn has_dialogs(&self) -> bool {
        !self.dialogs.is_empty()
    }

    /// How often the page asked before being left, and was told to stay.
    pub fn refusals_to_leave(&self) -> usize {
        let stayed =
            |dialog: &&DialogReport| dialog.r#type == "beforeunload" && dialog.answer == Some(DialogAnswer::Dismissed);
        self.dialogs.iter().filter(stayed).count()
    }

    pub(super) fn add_download(&mut self, download: Arc<Download>) {
        push_bounded(&mut self.downloads, download);
    }

    pub(super) fn has_room_for_download(&self) -> bool {
        self.downloads.len() < MAX_OF_A_KIND
    }

    pub fn downloads(&self) -> &[Arc<Download>] {
        &self.downloads
    }

    /// For a call that reports the download itself.
    pub fn take_download(&mut self, index: usize) -> Option<Arc<Download>> {
        (index < self.downloads.len()).then(|| self.downloads.remove(index))
    }

    pub(super) fn expect_popup(&mut self, popup: ExpectedPopup) {
        if popup.url.starts_with("blob:") {
            self.opened_blob = Some(popup.url.clone());
        }
        if self.expected_popups.len() < MAX_OF_A_KIND {
            self.expected_popups.push_back(popup);
        }
    }

    pub fn expects_popup(&self) -> bool {
        !self.expected_popups.is_empty()
    }

    pub(super) fn expects_popup_at(&self, url: &str) -> bool {
        self.expected_popups.iter().any(|popup| popup.url == url)
    }

    pub(super) fn take_expected_popup(&mut self) -> Option<ExpectedPopup> {
        self.expected_popups.pop_front()
    }

    pub(super) fn forget_expected_popups(&mut self) {
        self.expected_popups.clear();
    }
}
