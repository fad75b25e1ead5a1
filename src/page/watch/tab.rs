//! One watched tab, from attaching to its end.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use chromiumoxide::cdp::browser_protocol::page::StartScreencastParams;

use super::{ClientMemory, ExpectedPopup, Mark, StartupScripts, TabState, TargetInfo, attach, journal::Popup, sign_in};
use crate::{
    cdp::Session,
    error::{Code, Error},
    page::{ids::TabId, report::TabSummary},
    secrets::Secrets,
    sync::Shared,
    text,
};

/// A frozen page never takes our first commands, and can still be navigated away from.
const WATCH_LIMIT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq)]
pub enum BrowserKind {
    Private {
        headless: bool,
    },
    /// The user's own browser, where we are a guest.
    Everyday,
}

pub struct TabWatch {
    pub id: TabId,
    pub session: Session,
    pub main_frame: String,
    pub kind: BrowserKind,
    pub(in crate::page) state: Shared<TabState>,
    pub(super) startup: Option<StartupScripts>,
}

impl TabWatch {
    pub(in crate::page) fn attach(
        id: TabId,
        session: Session,
        target: &TargetInfo,
        kind: BrowserKind,
        startup: Option<StartupScripts>,
    ) -> Arc<Self> {
        let url = if target.url.is_empty() { "about:blank".into() } else { target.url.clone() };
        let state = Shared::new(TabState::new(&target.target_id, url, target.title.clone()));
        let tab = Arc::new(Self { id, session, main_frame: target.target_id.clone(), kind, state, startup });
        let (watched, weak) = (attach::watch_session(&tab, &tab.session), Arc::downgrade(&tab));
        tokio::spawn(async move {
            tokio::time::timeout(WATCH_LIMIT, watched).await.ok();
            if let Some(tab) = weak.upgrade() {
                tab.state.update(|state| state.life.is_watched = true);
            }
        });
        tab
    }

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

    pub fn set_client(&self, memory: &ClientMemory) {
        self.state.lock().client = memory.clone();
        sign_in::listen_for_challenges(self);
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
        let (mut own, mut former) = (self.state.lock(), former.state.lock());
        own.request_log = std::mem::take(&mut former.request_log);
        own.journal = std::mem::take(&mut former.journal);
        own.journal.forget_expected_popups();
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
        self.state.update(|state| state.journal.add_popup(Popup { id, asked, tab }));
    }

    /// Resolves when a new tab has its first page, or has gone again.
    pub(in crate::page) async fn arrived(&self) {
        let is_over = |state: &mut TabState| state.life.ended.is_some() || state.has_parsed_after(Mark::default());
        self.state.until(|state| is_over(state).then_some(())).await;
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
