//! What has happened in a tab since its last result: popups, dialogs, downloads and remarks.

use std::{
    collections::VecDeque,
    mem::take,
    sync::{Arc, Weak},
};

use super::{Download, TabWatch};
use crate::{
    error::Error,
    page::{
        ids::TabId,
        report::{DialogAnswer, DialogReport, NewTab, News, RequestSummary},
    },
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

pub struct Popup {
    pub id: TabId,
    pub asked: ExpectedPopup,
    pub tab: Option<Weak<TabWatch>>,
}

impl Popup {
    /// None for one that has closed again.
    fn report(self) -> Option<NewTab> {
        let ExpectedPopup { url, is_window: popup } = self.asked;
        let Some(tab) = self.tab else { return Some(NewTab { id: self.id, url, popup }) };
        let tab = tab.upgrade().filter(|tab| !tab.has_ended())?;
        Some(NewTab { id: self.id, url: if tab.has_document() { tab.summary().url } else { url }, popup })
    }
}

#[derive(Default)]
pub struct Journal {
    dialogs: Vec<DialogReport>,
    popups: Vec<Popup>,
    downloads: Vec<Arc<Download>>,
    /// Each with the address of the document that made it.
    failed_requests: Vec<(RequestSummary, String)>,
    notes: Vec<String>,
    /// What the page answered to the latest submit.
    pub last_errors: Vec<String>,
    /// A blob that the page tried to open in a window. It is a file, and no page.
    pub opened_blob: Option<String>,
    /// The windows that the page has asked for, until their tabs appear.
    expected_popups: VecDeque<ExpectedPopup>,
}

fn push_bounded<T>(list: &mut Vec<T>, item: T) {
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

    pub(super) fn add_popup(&mut self, popup: Popup) {
        push_bounded(&mut self.popups, popup);
    }

    pub fn popup_tabs(&self) -> Vec<Arc<TabWatch>> {
        self.popups.iter().filter_map(|popup| popup.tab.as_ref()?.upgrade()).collect()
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

impl TabWatch {
    /// A failed load has no outcome, so its error takes the notes, which may hold its cause.
    pub fn with_notes(&self, error: Error) -> Error {
        let notes = take(&mut self.state.lock().journal.notes);
        Error { message: notes.iter().fold(error.message, |message, note| format!("{message} {note}")), ..error }
    }

    /// Empties the journal. A download that is still running stays, to be told again when it has ended.
    pub(in crate::page) fn take_news(&self) -> News {
        let mut state = self.state.lock();
        let journal = &mut state.journal;
        let mut downloads = Vec::new();
        journal.downloads.retain(|download| {
            let is_running = download.is_running();
            downloads.push(download.report());
            is_running
        });
        let (popups, dialogs, notes) =
            (take(&mut journal.popups), take(&mut journal.dialogs), take(&mut journal.notes));
        let failed = take(&mut journal.failed_requests).into_iter();
        let failed_requests = failed
            .filter(|(request, maker)| state.sites.allows_all([&request.url, maker]))
            .map(|(request, _)| request)
            .collect();
        drop(state);
        // Whether the browser stops it before or after the popup is ours is chance, so both are told alike.
        let stopped = popups.iter().find_map(|popup| popup.tab.as_ref()?.upgrade()?.require_no_stopped_move().err());
        stopped.into_iter().for_each(|refusal| self.note_stopped_move(refusal));
        News {
            new_tabs: popups.into_iter().filter_map(Popup::report).collect(),
            dialogs,
            downloads,
            failed_requests,
            notes,
        }
    }
}
