//! Waits until conditions hold.

use std::time::Duration;

use futures::future::join_all;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::{
    Driver,
    capture::Effort,
    op::{Condition, Locator, Wait},
};
use crate::{error::Result, text};

/// The network counts as idle after this long without a request.
const IDLE_GAP: Duration = Duration::from_millis(500);
/// Even the shortest wait gets one look.
const FIRST_LOOK: Duration = Duration::from_secs(1);

fn describe(condition: &Condition) -> String {
    let state = |shown: &bool| if *shown { "to appear" } else { "to go" };
    match condition {
        Condition::Text { text, shown } => {
            format!("the text {} {}", text::quote(text::prefix(text, 100)), state(shown))
        }
        Condition::Element { shown, .. } => format!("the element {}", state(shown)),
        Condition::Url(pattern) => format!("the URL to match {}", text::quote(text::prefix(pattern, 100))),
        Condition::Loaded => "the page to load".into(),
        Condition::Idle => "the network to be idle".into(),
    }
}

impl Driver<'_> {
    async fn holds(&self, condition: &Condition) -> Result<bool> {
        Ok(match condition {
            Condition::Text { text, shown } => {
                let worlds = self.worlds().await?;
                let answers = join_all(worlds.iter().map(|world| {
                    tokio::time::timeout(FIRST_LOOK, world.call::<bool>("showsText", json!({"text": text})))
                }))
                .await;
                // A frame that gave no answer cannot vouch that the text is gone.
                if *shown {
                    answers.iter().any(|answer| matches!(answer, Ok(Ok(true))))
                } else {
                    answers.iter().all(|answer| matches!(answer, Ok(Ok(false))))
                }
            }
            Condition::Element { locator: Locator::Ref(reference), shown } => match self.world_of(*reference) {
                Err(_) if !shown => true,
                found => {
                    let (world, id) = found?;
                    self.ask::<bool>(&world, "isRefShown", json!({"id": id})).await? == *shown
                }
            },
            Condition::Element { locator, shown } => {
                self.capture(Effort::Quick, false).await?;
                self.ask::<bool>(&*self.main_world().await?, "isShown", json!(locator)).await? == *shown
            }
            Condition::Url(pattern) => {
                let url = self.page.url();
                url.contains(pattern) || regex::Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(&url))
            }
            Condition::Loaded => {
                let is_leaving = self
                    .state()
                    .navigating(&self.page.main_frame)
                    .is_some_and(|going| going.phase == super::state::Phase::Started);
                !is_leaving && self.ask(&*self.main_world().await?, "isLoaded", Value::Null).await?
            }
            Condition::Idle => {
                let state = self.state();
                state.requests.is_empty() && state.network_busy_at.is_none_or(|at| at.elapsed() >= IDLE_GAP)
            }
        })
    }

    async fn first_unmet<'c>(&self, conditions: &'c [Condition]) -> Result<Option<&'c Condition>> {
        for condition in conditions {
            match self.holds(condition).await {
                Ok(true) => {}
                Err(error) if !error.transient => return Err(error),
                _ => return Ok(Some(condition)),
            }
        }
        Ok(None)
    }

    pub(super) async fn await_conditions(&self, conditions: &[Condition], deadline: Instant) -> Result<()> {
        let mut awaited = conditions.first().map(describe).unwrap_or_default();
        let looking = async {
            while let Some(unmet) = self.first_unmet(conditions).await? {
                awaited = describe(unmet);
                if Instant::now() >= deadline {
                    return Ok(false);
                }
                self.pause().await?;
            }
            Ok(true)
        };
        let held: Result<bool> =
            timeout_at(deadline.max(Instant::now() + FIRST_LOOK), looking).await.unwrap_or(Ok(false));
        if held? {
            Ok(())
        } else {
            Err(self.timed_out(&format!("Timed out waiting for {awaited}. Take a snapshot to see the page")))
        }
    }

    pub(super) async fn wait(&self, wait: &Wait) -> Result<Value> {
        let mark = self.mark();
        // What was awaited has often come already, so the changes are counted from the last look.
        let before = self.state().last_lines.clone();
        self.await_conditions(&wait.conditions, self.progress.after(wait.timeout.unwrap_or(self.limits.timeout)))
            .await?;
        Ok(self.outcome(&mark, before.as_deref().map(|lines| (lines, Effort::Quick)), json!({})).await)
    }
}
