//! One value for each call: its deadline, and what it is waiting for.

use std::{
    panic::AssertUnwindSafe,
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use futures::FutureExt;
use serde_json::Value;
use tokio::time::Instant;

use crate::{
    error::{Code, Result},
    sync::Shared,
};

/// Clients give up at 60 s.
pub const CALL_LIMIT: Duration = Duration::from_secs(55);

static CALLS: AtomicU64 = AtomicU64::new(1);

pub struct Progress {
    /// Tells this call from every other. The steps of a batch share it.
    pub serial: u64,
    deadline: Instant,
    notes: Shared<Notes>,
}

#[derive(Default)]
struct Notes {
    waiting_for: String,
    /// In a batch, the results so far.
    finished_steps: Option<Vec<Value>>,
}

impl Progress {
    pub fn new(limit: Duration) -> Self {
        let serial = CALLS.fetch_add(1, Ordering::Relaxed);
        Self { serial, deadline: Instant::now() + limit.min(Duration::from_secs(3600)), notes: Shared::default() }
    }

    pub fn deadline(&self) -> Instant {
        self.deadline
    }

    /// When a wait of `patience` must end so that its own error still beats the deadline.
    pub fn after(&self, patience: Duration) -> Instant {
        (Instant::now() + patience).min(self.deadline - Duration::from_millis(500))
    }

    /// What another process may take, so that its own answer still arrives in time.
    pub fn to_lend(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now() + Duration::from_millis(300))
    }

    pub fn waiting_for(&self, reason: &str) {
        reason.clone_into(&mut self.notes.lock().waiting_for);
    }

    pub fn begin_steps(&self) {
        self.notes.lock().finished_steps = Some(Vec::new());
    }

    pub fn is_batch(&self) -> bool {
        self.notes.lock().finished_steps.is_some()
    }

    pub fn finished_step(&self, result: Value) {
        self.notes.lock().finished_steps.get_or_insert_default().push(result);
    }

    /// Ends `work` at the deadline, and turns its panic into an answer. Dropping the future cancels it.
    pub async fn bound<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let Ok(outcome) = tokio::time::timeout_at(self.deadline, AssertUnwindSafe(work).catch_unwind()).await else {
            let notes = self.notes.lock();
            let reason = if notes.waiting_for.is_empty() { String::new() } else { format!(" ({})", notes.waiting_for) };
            let Some(steps) = &notes.finished_steps else {
                return Err(Code::DeadlineExceeded.because(format!(
                    "The call ran out of time{reason}. The action may still have happened: take a snapshot before repeating it."
                )));
            };
            let at = steps.len();
            let message = format!(
                "The call ran out of time in steps[{at}]{reason}, after {at} that worked. That step may still have happened, and none after it was begun."
            );
            return Err(Code::DeadlineExceeded.because(message).with("failed_step", at).with("results", steps));
        };
        outcome
            .unwrap_or_else(|_| Err(Code::Internal.because("The call hit a bug, logged on stderr. Please report it.")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_deadline_says_what_was_awaited() {
        let progress = Progress::new(Duration::ZERO);
        progress.waiting_for("the cover to go");
        let error = progress.bound::<()>(std::future::pending()).await.unwrap_err();
        assert_eq!(error.code, Code::DeadlineExceeded);
        assert!(error.message.contains("the cover to go") && error.message.contains("may still have happened"));
    }

    #[tokio::test]
    async fn a_panic_is_answered() {
        let error = Progress::new(CALL_LIMIT).bound::<()>(async { panic!("on purpose") }).await.unwrap_err();
        assert_eq!(error.code, Code::Internal);
    }
}
