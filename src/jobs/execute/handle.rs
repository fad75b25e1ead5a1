//! By which a run is watched and ended.

use std::time::Duration;

use tokio::time::timeout;

use crate::{output::job::Summary, sync::Shared};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Wish {
    GoOn,
    Stop,
    Halt,
}

pub struct RunHandle {
    pub name: String,
    pub started: String,
    pub(super) summary: Shared<Summary>,
    pub(super) wish: Shared<Wish>,
}

impl RunHandle {
    /// The summary at the end, once a person is asked for something, or after `wait`.
    pub async fn summary_within(&self, wait: Duration) -> Summary {
        let asked = self.summary.lock().asking.clone();
        let has_news = |summary: &Summary| !summary.running || (summary.asking.is_some() && summary.asking != asked);
        timeout(wait, self.summary.until(|summary| has_news(summary).then_some(()))).await.ok();
        self.summary.lock().clone()
    }

    pub async fn ended(&self) {
        self.summary.until(|summary| (!summary.running).then_some(())).await;
    }

    /// Once the records in hand are finished.
    pub fn stop(&self) {
        self.wish.update(|wish| *wish = if *wish == Wish::Halt { Wish::Halt } else { Wish::Stop });
    }

    /// At once.
    pub fn halt(&self) {
        self.wish.update(|wish| *wish = Wish::Halt);
    }

    pub fn is_running(&self) -> bool {
        self.summary.lock().running
    }

    pub(super) fn is_to_stop(&self) -> bool {
        *self.wish.lock() != Wish::GoOn
    }
}
