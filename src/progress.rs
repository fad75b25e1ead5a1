//! One value for each call: its deadline, what it is waiting for, and whether its input has reached the page.

use std::{
    panic::AssertUnwindSafe,
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use futures::FutureExt;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::{
    error::{Code, Error},
    sync::Shared,
};

/// Clients give up at 60 s.
pub const CALL_LIMIT: Duration = Duration::from_secs(55);

/// Whether the page got any of an action's input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Delivery {
    /// Nothing was sent, or what was sent was seen to be kept from the page.
    #[default]
    None,
    /// It is on its way, and nothing shows what became of it.
    Unknown,
    /// It was seen to arrive.
    Sent,
}

/// What can be observed of one piece of input.
#[derive(Clone, Copy)]
pub enum InputEvent {
    Dispatched,
    Arrived,
    /// Our guard swallowed it, or the script refused before it did anything.
    Stopped,
}

impl Delivery {
    /// Once any piece has arrived, later ones change nothing.
    fn after(self, event: InputEvent) -> Self {
        match (self, event) {
            (Delivery::Sent, _) | (_, InputEvent::Arrived) => Delivery::Sent,
            (_, InputEvent::Dispatched) => Delivery::Unknown,
            (_, InputEvent::Stopped) => Delivery::None,
        }
    }
}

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
    is_batch: bool,
    /// In a batch, that of the running step.
    delivery: Delivery,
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

    pub fn begin_step(&self) {
        *self.notes.lock() = Notes { is_batch: true, ..Notes::default() };
    }

    pub fn is_batch(&self) -> bool {
        self.notes.lock().is_batch
    }

    pub fn input(&self, event: InputEvent) {
        let delivery = &mut self.notes.lock().delivery;
        *delivery = delivery.after(event);
    }

    pub fn delivery(&self) -> Delivery {
        self.notes.lock().delivery
    }

    /// Ends `work` at the deadline, and turns its panic into an answer. Dropping the future cancels it.
    pub async fn bound<T, E: From<Error>>(&self, work: impl Future<Output = Result<T, E>>) -> Result<T, E> {
        let error = match tokio::time::timeout_at(self.deadline, AssertUnwindSafe(work).catch_unwind()).await {
            Ok(Ok(result)) => return result,
            Ok(Err(_)) => Code::Internal.because("The call hit a bug, logged on stderr. Please report it."),
            Err(_) => {
                let awaited = &self.notes.lock().waiting_for;
                let reason = if awaited.is_empty() { String::new() } else { format!(" ({awaited})") };
                Code::DeadlineExceeded.because(format!(
                    "The call ran out of time{reason}. The action may still have happened: take a snapshot before repeating it."
                ))
            }
        };
        Err(error.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_deadline_says_what_was_awaited() {
        let progress = Progress::new(Duration::ZERO);
        progress.waiting_for("the cover to go");
        let error = progress.bound::<(), Error>(std::future::pending()).await.unwrap_err();
        assert_eq!(error.code, Code::DeadlineExceeded);
        assert!(error.message.contains("the cover to go") && error.message.contains("may still have happened"));
    }

    #[tokio::test]
    async fn a_panic_is_answered() {
        let error = Progress::new(CALL_LIMIT).bound::<(), Error>(async { panic!("on purpose") }).await.unwrap_err();
        assert_eq!(error.code, Code::Internal);
    }

    #[test]
    fn input_is_sent_only_once_it_was_seen_to_arrive_and_then_stays_so() {
        use InputEvent::*;
        let after = |events: &[InputEvent]| events.iter().copied().fold(Delivery::None, Delivery::after);
        assert_eq!(after(&[Dispatched]), Delivery::Unknown);
        assert_eq!(after(&[Dispatched, Stopped]), Delivery::None);
        assert_eq!(after(&[Dispatched, Arrived, Dispatched, Stopped]), Delivery::Sent);
    }
}
