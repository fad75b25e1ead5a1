//! Turns a target into an element, and tries a step on it until it works or the time runs out.

use std::{sync::Arc, time::Duration};

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    Driver,
    op::{Locator, Ref, Target},
    world::World,
};
use crate::error::{Code, Error, Result};

/// In a frame each attempt tries another way to reach the element, so the first ones wait for no change.
const QUICK_ATTEMPTS: u32 = 30;

#[derive(Clone)]
pub struct Found {
    pub world: Arc<World>,
    pub id: u64,
    /// The step of the ladder that found a lost ref's twin.
    pub recovered: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Attempt {
    pub number: u32,
    pub waited: Duration,
}

#[derive(Deserialize)]
struct Located {
    id: u64,
    recovered: Option<String>,
}

impl Driver<'_> {
    pub(super) fn world_of(&self, reference: Ref) -> Result<(Arc<World>, u64)> {
        let owner = |world: &Arc<World>| Some((world.clone(), world.cache.lock().refs.id_of(reference.number)?));
        let found = self.state().frames.values().filter_map(|frame| frame.world.get()).find_map(owner);
        found.ok_or_else(|| {
            Code::StaleSnapshot.because(format!(
                "The ref {reference} is from an earlier document or another tab. Take a new snapshot."
            ))
        })
    }

    pub(super) fn ref_of(&self, found: &Found) -> Option<Ref> {
        let ranges = &mut found.world.cache.lock().refs;
        ranges.cover(found.id, &self.page.refs);
        Some(Ref { frame: found.world.number, number: ranges.number_of(found.id)? })
    }

    /// With `on_trust` a ref is not looked up: every step checks its element anyway.
    async fn find(&self, target: &Target, on_trust: bool) -> Result<Found> {
        let (world, method, request) = match target.locator {
            Locator::Ref(reference) => {
                let (world, id) = self.world_of(reference)?;
                if on_trust {
                    return Ok(Found { world, id, recovered: None });
                }
                (world, "resolveRef", json!({"id": id, "fallback": target.fallback}))
            }
            _ => (self.main_world().await?, "locate", json!(target.locator)),
        };
        match self.ask(&world, method, request).await {
            Ok(Located { id, recovered }) => Ok(Found { world, id, recovered }),
            Err(error) => Err(self.list_matches(&world, error)),
        }
    }

    fn list_matches(&self, world: &World, mut error: Error) -> Error {
        let Some(Value::String(encoded)) = error.details.remove("matches") else { return error };
        let lines: Vec<_> = self.decode(world, &encoded).into_iter().map(|line| line.text).collect();
        error.message = format!("{}. Use the ref of the one you mean: {}", error.message, lines.join("; "));
        error
    }

    pub(super) async fn on_target<T, F: Future<Output = Result<T>>>(
        &self,
        target: &Target,
        step: impl Fn(Found, Attempt) -> F,
    ) -> Result<(Found, T)> {
        let (started, deadline) = (Instant::now(), self.progress.after(self.limits.timeout));
        let mut attempt = Attempt { number: 0, waited: Duration::ZERO };
        let mut on_trust = true;
        loop {
            let mut is_framed = false;
            let tried = async {
                let found = self.find(target, on_trust).await?;
                is_framed = found.world.parent.is_some();
                Ok((found.clone(), step(found, attempt).await?))
            };
            let error: Error = match tried.await {
                Ok(done) => return Ok(done),
                Err(error) => error,
            };
            if !error.transient {
                return Err(error);
            }
            if std::mem::take(&mut on_trust) && error.code == Code::StaleRef {
                continue;
            }
            if Instant::now() >= deadline {
                return Err(gave_up(error, started.elapsed()));
            }
            self.progress.waiting_for(&error.message);
            self.pause_by(if is_framed && attempt.number < QUICK_ATTEMPTS { "nextFrame" } else { "pause" }).await?;
            // The script may have been looking for something inside a root that it cannot see.
            if error.code == Code::TargetNotFound {
                self.capture(super::capture::Effort::Quick, false).await?;
            }
            attempt = Attempt { number: attempt.number + 1, waited: started.elapsed() };
        }
    }

    /// Waits for the page to change, or a moment.
    pub(super) async fn pause(&self) -> Result<()> {
        self.pause_by("pause").await
    }

    async fn pause_by(&self, method: &str) -> Result<()> {
        match async { self.ask(&*self.main_world().await?, method, Value::Null).await }.await {
            Err(error) if error.transient => Ok(()),
            result => result,
        }
    }
}

fn gave_up(error: Error, waited: Duration) -> Error {
    if error.code == Code::StaleSnapshot {
        return error.code.because(error.message);
    }
    let advice = match error.code {
        Code::TargetNotFound => "Take a snapshot to see what is there; only refs reach into frames",
        _ => "Deal with that first, or take a new snapshot",
    };
    error.code.because(format!("Gave up after {} ms: {}. {advice}.", waited.as_millis(), error.message))
}
