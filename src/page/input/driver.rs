//! What every action works with, and what it hands back.

use std::{sync::Arc, time::Duration};

use super::watched::WatchedWrites;
use crate::error::Result;
use crate::page::{
    op::{Limits, Pace},
    read::Reader,
    report::{ActionResult, Detail},
    script::{FrameScript, PageCall},
    watch::TabWatch,
};

/// What one call needs to work on a page: the tab's events, its script, its snapshots and its earlier writes.
#[derive(Clone, Copy)]
pub struct Driver<'a> {
    pub tab: &'a Arc<TabWatch>,
    pub call: PageCall<'a>,
    pub reader: Reader<'a>,
    pub writes: &'a WatchedWrites,
    pub pace: Pace,
    /// The value that it sets will be compared with the request before that leaves.
    pub is_compared: bool,
}

impl Driver<'_> {
    pub fn at(self, pace: Pace) -> Self {
        Self { pace, ..self }
    }

    /// For a second look at a value that did not hold at once: what was left to later steps may yet bring it about.
    pub fn if_hurried(self) -> Option<Self> {
        (self.pace == Pace::MidForm).then(|| self.at(Pace::Last))
    }

    /// Whether a request that followed the input is still unanswered.
    pub fn is_fetching(&self) -> bool {
        self.tab.state.lock().pending_requests().next().is_some()
    }

    /// Waits for the timers and frames that the action has started in one document.
    pub async fn await_redraws(&self, script: &FrameScript, budget: Duration) -> Result<()> {
        let page = if script.parent.is_some() { format!("a frame in {}", self.tab.url()) } else { self.tab.url() };
        let habits = self.tab.state.lock().habits.of(&page);
        let rested = script.settle(budget.as_millis(), self.pace, self.is_compared, habits);
        if let Some(kinds) = self.call.unless_left(script, rested).await? {
            self.tab.state.lock().habits.keep(&page, kinds);
        }
        Ok(())
    }

    /// For an operation that was given a time of its own, for all of which a page may be busy.
    pub fn with_patience(self, patience: Duration) -> Self {
        let limits = Limits { timeout: self.call.limits.timeout.max(patience), ..self.call.limits };
        let call = PageCall { limits, ..self.call };
        Self { call, reader: Reader { call, ..self.reader }, ..self }
    }
}

/// Input that has been sent, before its effects are known.
pub struct SentInput {
    /// The script of the document that took it.
    pub script: Arc<FrameScript>,
    pub result: ActionResult,
    /// It pressed a button, or Enter in a field, so the page may answer with errors.
    pub may_submit: bool,
}

impl SentInput {
    pub fn new(script: Arc<FrameScript>, result: ActionResult) -> Self {
        Self { script, result, may_submit: false }
    }

    pub fn with(self, detail: Detail) -> Self {
        Self { result: self.result.with(detail), ..self }
    }
}
