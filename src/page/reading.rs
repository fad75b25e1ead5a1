//! What research needs of a page: its responses as they arrive, and to know when it has come to rest.

use chromiumoxide::cdp::browser_protocol::{
    fetch::RequestStage, network::SetBypassServiceWorkerParams, page::NavigateParams,
};
use serde_json::{Value, json};
use tokio::{sync::mpsc, time::Instant};

use super::{Driver, Page, events, state::State};
use crate::error::Result;

impl Page {
    /// Hands the main frame's paused responses to the caller, for as long as it listens.
    pub fn intercept(&self) -> mpsc::Receiver<Value> {
        let (sender, receiver) = mpsc::channel(8);
        if self.state.lock().interceptor.replace(sender).is_none() {
            self.session.send(events::pause_requests(Some(RequestStage::Response)));
            // What a service worker answers is never paused.
            self.session.send(SetBypassServiceWorkerParams::new(true));
        }
        receiver
    }

    /// Counts the main frame's documents.
    pub fn commits(&self) -> u64 {
        self.state.lock().commits
    }

    /// Whether a document later than the `commits`th has been parsed, with no other on its way.
    pub fn has_parsed_after(&self, commits: u64) -> bool {
        let state = self.state.lock();
        state.commits > commits
            && state.navigating(&self.main_frame).is_none()
            && state.location.error.is_none()
            && !state.crashed
    }

    pub async fn parsed_after(&self, commits: u64) {
        self.state
            .until(|state| (state.commits > commits && state.navigating(&self.main_frame).is_none()).then_some(()))
            .await;
    }

    pub async fn frames_parsed(&self) {
        self.state.until(|state| state.frames.values().all(|frame| frame.navigating.is_none()).then_some(())).await;
    }

    pub fn status(&self) -> Option<u16> {
        self.state.lock().location.status
    }

    pub async fn blank(&self) {
        let commits = self.commits();
        self.session.send(NavigateParams::new("about:blank"));
        self.state
            .until(|state| {
                (state.commits > commits
                    && state.location.url == "about:blank"
                    && state.navigating(&self.main_frame).is_none())
                .then_some(())
            })
            .await;
        self.state.lock().journal = Default::default();
    }
}

impl Driver<'_> {
    /// Resolves once a document later than the `commits`th has stopped loading data and changing its text.
    pub async fn text_settles(&self, commits: u64, deadline: Instant) -> Result<()> {
        let activity = |state: &mut State| {
            let is_quiet = state.commits > commits
                && state.navigating(&self.page.main_frame).is_none()
                && !state.requests.values().any(|request| request.redraws);
            is_quiet.then_some((state.commits, state.redrawing_request_at))
        };
        loop {
            let before = self.page.state.until(activity).await;
            let budget = json!({"budgetMs": deadline.saturating_duration_since(Instant::now()).as_millis() as u64});
            match async { self.ask(&*self.main_world().await?, "textSettles", budget).await }.await {
                Ok(true) if activity(&mut self.state()) == Some(before) => return Ok(()),
                Err(error) if !error.transient => return Err(error),
                _ => {}
            }
        }
    }

    /// Calls a method of the page script in the main frame.
    pub async fn read<T: serde::de::DeserializeOwned>(&self, method: &str) -> Result<T> {
        self.guarded(false, false, async { self.ask(&*self.main_world().await?, method, Value::Null).await }).await
    }
}
