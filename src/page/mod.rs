//! The page engine: one tab, whichever transport reaches it.

mod capture;
mod changes;
mod choose;
mod click;
mod console;
mod dialog;
mod download;
mod drag;
mod driver;
mod eval;
mod events;
mod geometry;
mod inject;
mod keyboard;
mod keys;
mod navigate;
mod network;
pub mod op;
mod outcome;
mod pointer;
mod readback;
mod reading;
mod refs;
mod screenshot;
mod script;
mod secrets;
mod settle;
mod snapshot;
mod state;
mod survey;
mod target;
mod tree;
mod upload;
mod wait;
mod world;
mod write;

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use chromiumoxide::cdp::browser_protocol::page::StartScreencastParams;
pub use dialog::DialogPolicy;
pub use download::Download;
pub use driver::Driver;
pub use events::{TargetInfo, auto_attach, blocked_note, release};
pub use keys::Chord;
pub use refs::RefCounter;
use serde_json::{Value, json};

use self::state::{Popup, State};
use crate::{cdp::Session, error::Error, sync::Shared, text};

/// A frozen page never answers, and can still be navigated away from.
const WATCH_LIMIT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq)]
pub enum Home {
    Private {
        headless: bool,
    },
    /// The user's own browser, where we are a guest.
    Everyday,
}

pub struct Page {
    /// `"tab-1"`, or the everyday browser's own integer.
    pub id: Value,
    pub session: Session,
    pub main_frame: String,
    me: Weak<Page>,
    home: Home,
    refs: Arc<RefCounter>,
    state: Shared<State>,
}

impl Page {
    pub fn attach(
        id: Value,
        session: Session,
        main_frame: &TargetInfo,
        home: Home,
        refs: Arc<RefCounter>,
    ) -> Arc<Self> {
        let mut state = State { title: main_frame.title.clone(), ..State::default() };
        state.location.url = if main_frame.url.is_empty() { "about:blank".into() } else { main_frame.url.clone() };
        let page = Arc::new_cyclic(|me| Self {
            me: me.clone(),
            id,
            session,
            main_frame: main_frame.target_id.clone(),
            home,
            refs,
            state: Shared::new(state),
        });
        let (watched, weak) = (page.watch(&page.session), Arc::downgrade(&page));
        tokio::spawn(async move {
            tokio::time::timeout(WATCH_LIMIT, watched).await.ok();
            weak.upgrade().into_iter().for_each(|page| page.state.update(|state| state.is_watched = true));
        });
        page
    }

    /// A navigation that overtakes the first commands goes unreported, or crashes the tab.
    pub async fn watched(&self) {
        self.state.until(|state| state.is_watched.then_some(())).await;
    }

    /// A tab in the background draws no frames unless something is watching, however small.
    pub fn keep_drawing(&self) {
        if std::mem::replace(&mut self.state.lock().keeps_drawing, true) {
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
        self.state.lock().location.url.clone()
    }

    pub fn title(&self) -> String {
        self.state.lock().title.clone()
    }

    pub fn summary(&self) -> Value {
        json!({"id": self.id, "title": self.title(), "url": text::shorten(&self.url(), 2000)})
    }

    pub fn mask_secrets(&self, value: &mut Value) {
        self.state.lock().secrets.mask_all(value);
    }

    pub fn set_dialog_policy(&self, policy: &DialogPolicy) {
        self.state.lock().dialogs.policy = policy.clone();
    }

    pub fn has_frame(&self, frame: &str) -> bool {
        frame == self.main_frame || self.state.lock().frames.contains_key(frame)
    }

    pub fn has_document(&self) -> bool {
        self.state.lock().commits > 0
    }

    pub fn note(&self, note: String) {
        self.state.update(|state| state.journal.note(note));
    }

    pub fn expects_popup(&self) -> bool {
        !self.state.lock().expected_popups.is_empty()
    }

    /// The address of the next window that this page asked for, now that it has come.
    pub fn take_expected_popup(&self) -> Option<String> {
        self.state.update(|state| state.expected_popups.pop_front())
    }

    pub fn add_popup(&self, id: Value, url: String, page: Weak<Page>) {
        self.state.update(|state| state::push_bounded(&mut state.journal.popups, Popup { id, url, page }));
    }

    /// Resolves when a new tab has its first page, or has gone again.
    async fn arrived(&self) {
        self.state
            .until(|state| {
                (state.ended.is_some() || (state.commits > 0 && state.navigating(&self.main_frame).is_none()))
                    .then_some(())
            })
            .await;
    }

    /// Ends every call on the page, and all later ones, with `reason`.
    pub fn end(&self, reason: Error) {
        let frames = self.state.update(|state| {
            state.ended.get_or_insert(reason);
            std::mem::take(&mut state.frames)
        });
        frames
            .into_values()
            .filter_map(|frame| frame.session)
            .chain([self.session.clone()])
            .for_each(|session| session.end());
    }

    /// Resolves with the reason once the tab, or the whole browser, has gone.
    pub async fn ended(&self) -> Error {
        tokio::select! { biased; error = self.session.connection.closed() => error, error = self.state.until(|state| state.ended.clone()) => error }
    }

    pub fn has_ended(&self) -> bool {
        self.state.lock().ended.is_some()
    }
}
