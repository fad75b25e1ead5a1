//! Tells what has happened in a tab since its last result.

use std::mem::take;

use super::{
    journal::ExpectedPopup,
    tab::{Popup, TabWatch},
};
use crate::{
    error::Error,
    page::report::{NewTab, News},
};

impl Popup {
    /// None for one that has closed again.
    fn report(self) -> Option<NewTab> {
        let ExpectedPopup { url, is_window: popup } = self.asked;
        let Some(tab) = self.tab else { return Some(NewTab { id: self.id, url, popup }) };
        let tab = tab.upgrade().filter(|tab| !tab.has_ended())?;
        Some(NewTab { id: self.id, url: if tab.has_document() { tab.summary().url } else { url }, popup })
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
            (take(&mut *self.popups.lock()), take(&mut journal.dialogs), take(&mut journal.notes));
        let failed = take(&mut journal.failed_requests).into_iter();
        let failed_requests = failed
            .filter(|(request, maker)| state.sites.allows_all([&request.url, maker]))
            .map(|(request, _)| request)
            .collect();
        drop(state);
        // Whether the browser stops it before or after the popup is ours is chance, so both are told alike.
        let stopped = popups.iter().find_map(|popup| popup.tab()?.require_no_stopped_move().err());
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
