//! One watched tab, from attaching to its end.

use std::sync::{Arc, Weak};

use chromiumoxide::cdp::browser_protocol::page::StartScreencastParams;

use super::{
    browser_kind::BrowserKind,
    downloads::Download,
    journal::{ExpectedPopup, push_bounded},
    state::{Mark, TabState},
};
use crate::{
    cdp::Session,
    error::{Code, Error, Result},
    files::NewFile,
    page::{ids::TabId, report::TabSummary},
    secrets::Secrets,
    sync::Shared,
    text,
};

/// What runs at the start of each document in a private tab.
#[derive(Clone, Copy)]
pub struct StartupScripts {
    pub in_own_process: &'static str,
    pub in_other_processes: &'static str,
}

pub(super) struct Popup {
    pub id: TabId,
    pub asked: ExpectedPopup,
    pub tab: Option<Weak<TabWatch>>,
}

impl Popup {
    pub fn tab(&self) -> Option<Arc<TabWatch>> {
        self.tab.as_ref()?.upgrade()
    }
}

pub struct TabWatch {
    pub id: TabId,
    pub session: Session,
    pub main_frame: String,
    pub kind: BrowserKind,
    pub(in crate::page) state: Shared<TabState>,
    pub(super) startup: Option<StartupScripts>,
    /// Those that it has opened since its last result.
    pub(super) popups: Shared<Vec<Popup>>,
}

impl TabWatch {
    /// Resolves when the tab has taken our first commands. A navigation that overtakes them goes unreported, or crashes it.
    pub async fn watched(&self) {
        self.state.until(|state| state.life.is_watched.then_some(())).await;
    }

    /// A tab in the background draws no frames unless something is watching, however small.
    pub fn keep_drawing(&self) {
        if std::mem::replace(&mut self.state.lock().life.keeps_drawing, true) {
            return;
        }
        self.session.send(StartScreencastParams {
            max_width: Some(16),
            max_height: Some(16),
            every_nth_frame: Some(1000),
            ..Default::default()
        });
    }

    pub fn has_reacted_to_input(&self) -> bool {
        self.state.lock().has_reacted_to_input()
    }

    pub fn url(&self) -> String {
        self.state.lock().address.location.url.clone()
    }

    pub fn status(&self) -> Option<u16> {
        self.state.lock().address.location.status
    }

    pub fn title(&self) -> String {
        self.state.lock().address.title.clone()
    }

    pub(in crate::page) fn set_title(&self, title: &str) {
        self.state.lock().address.title = text::shorten(title, 300);
    }

    pub fn mark(&self) -> Mark {
        self.state.lock().address.mark
    }

    pub fn summary(&self) -> TabSummary {
        self.summary_of(&self.title(), &self.url())
    }

    /// For a title and an address that the browser gave.
    pub fn summary_of(&self, title: &str, url: &str) -> TabSummary {
        if self.check_site(url).is_err() {
            return TabSummary::new(self.id.clone(), "A blocked site", "");
        }
        TabSummary::new(self.id.clone(), title, url)
    }

    /// For text that is about to be cut into parts or written to a file. Results are masked as they leave the program.
    pub(in crate::page) fn secrets(&self) -> Secrets {
        self.state.lock().client.secrets.clone()
    }

    pub fn has_open_dialog(&self) -> bool {
        self.state.lock().dialogs.blocking().is_some()
    }

    /// Takes over what an earlier attachment to this tab has logged, and has not told yet.
    pub(in crate::page) fn inherit(&self, former: &TabWatch) {
        let popups = std::mem::take(&mut *former.popups.lock());
        let (mut own, mut former) = (self.state.lock(), former.state.lock());
        own.request_log = std::mem::take(&mut former.request_log);
        own.journal = std::mem::take(&mut former.journal);
        own.journal.forget_expected_popups();
        *self.popups.lock() = popups;
    }

    pub fn has_frame(&self, frame: &str) -> bool {
        frame == self.main_frame || self.state.lock().frames.contains(frame)
    }

    pub fn shows_pdf(&self) -> bool {
        self.state.lock().shows_pdf()
    }

    pub fn has_document(&self) -> bool {
        self.mark().documents > 0
    }

    /// Adds a remark to the next outcome.
    pub fn note(&self, note: impl Into<String>) {
        self.state.update(|state| state.journal.note(note));
    }

    pub fn expects_popup(&self) -> bool {
        self.state.lock().journal.expects_popup()
    }

    /// The next window that this page asked for, now that it has come.
    pub fn take_expected_popup(&self) -> Option<ExpectedPopup> {
        self.state.update(|state| state.journal.take_expected_popup())
    }

    /// `tab` is None for a popup that we do not attach to.
    pub fn add_popup(&self, id: TabId, asked: ExpectedPopup, tab: Option<Weak<TabWatch>>) {
        self.popups.update(|popups| push_bounded(popups, Popup { id, asked, tab }));
    }

    pub fn popup_tabs(&self) -> Vec<Arc<TabWatch>> {
        self.popups.lock().iter().filter_map(Popup::tab).collect()
    }

    pub async fn latest_popup(&self) -> Arc<TabWatch> {
        self.popups.until(|popups| popups.iter().rev().find_map(Popup::tab)).await
    }

    /// The tab's next download is to become this file.
    pub fn expect_download(&self, file: NewFile) {
        self.state.lock().expected_download = Some(file);
    }

    pub fn take_expected_download(&self) -> Option<NewFile> {
        self.state.lock().expected_download.take()
    }

    pub async fn next_download(&self) -> Arc<Download> {
        self.state.until(|state| state.journal.take_download(0)).await
    }

    /// The navigation of `frame` has turned out to be this download.
    pub fn add_download(&self, download: Arc<Download>, frame: &str) {
        self.state.update(|state| {
            state.journal.add_download(download);
            state.frames.end_navigation(frame);
        });
    }

    pub fn check_site(&self, url: &str) -> Result<()> {
        self.state.lock().sites.rules.check(url)
    }

    /// Resolves when a new tab has its first page, or has gone again.
    pub(in crate::page) async fn arrived(&self) {
        let is_over = |state: &mut TabState| state.life.ended.is_some() || state.has_parsed_after(Mark::default());
        self.state.until(|state| is_over(state).then_some(())).await;
    }

    /// Resolves when the main frame is on its way to no other page.
    pub async fn stays_put(&self) {
        self.state.until(|state| state.frames.main_navigation().is_none().then_some(())).await;
    }

    pub(in crate::page) fn timed_out(&self, problem: &str) -> Error {
        let inflight = self.state.lock().shown_requests(|_| true);
        Code::Timeout.because(format!("{problem}.")).with("url", self.url()).with("inflight", inflight)
    }

    /// Ends every call on the tab, and all later ones, with `reason`.
    pub fn end(&self, reason: Error) {
        let sessions: Vec<Session> = self.state.update(|state| {
            state.life.ended.get_or_insert(reason);
            let sessions = state.frames.sessions().map(|(_, session)| session.clone()).collect();
            state.frames.clear();
            sessions
        });
        sessions.iter().chain([&self.session]).for_each(Session::end);
    }

    /// Resolves with the reason once the tab, or the whole browser, has gone.
    pub async fn ended(&self) -> Error {
        tokio::select! {
            biased;
            error = self.session.connection.closed() => error,
            error = self.state.until(|state| state.life.ended.clone()) => error,
        }
    }

    pub fn has_ended(&self) -> bool {
        self.state.lock().life.ended.is_some()
    }
}
