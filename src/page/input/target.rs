//! Turns a target into an element, and tries a step on it until it works or the time runs out.

use std::{sync::Arc, time::Duration};

use tokio::time::Instant;

use super::{Done, Driver, search};
use crate::{
    error::{Code, Error, Result},
    page::{
        ids::ElementId,
        op::{Locator, Target},
        report::{Deed, Recovered},
        script::FrameScript,
    },
};

/// In a frame each attempt tries another way to reach the element, so the first ones wait for no change.
const QUICK_ATTEMPTS: u32 = 30;

#[derive(Clone)]
pub struct Found {
    pub script: Arc<FrameScript>,
    pub id: ElementId,
    pub recovered: Option<Recovered>,
}

impl Found {
    pub fn new(script: Arc<FrameScript>, id: ElementId) -> Self {
        Self { script, id, recovered: None }
    }

    /// Another element of the same document, reached by way of this one.
    pub fn leading_to(&self, id: ElementId) -> Self {
        Self { id, ..self.clone() }
    }

    /// For an action on an element that the script has found by itself.
    pub async fn as_target(&self, driver: Driver<'_>) -> Result<Target> {
        let reference = driver.reader.snapshots.ref_of(&self.script, self.id).await;
        let reference = reference.ok_or_else(|| Code::Internal.because("An element could not be given a ref."))?;
        Ok(Target { fallback: false, ..Target::new(Locator::Ref(reference)) })
    }

    pub fn done(&self, description: &str) -> Done {
        let deed = Deed { target: Some(description.into()), recovered: self.recovered.clone(), detail: None };
        Done { script: self.script.clone(), deed }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Attempt {
    pub number: u32,
    pub waited: Duration,
}

/// A refusal that `retry` tries again.
pub fn not_yet(reason: impl Into<String>) -> Error {
    Code::NotActionable.because(reason).transient()
}

/// Runs `step` on the target's element, again after each transient refusal.
pub async fn retry<T, F: Future<Output = Result<T>>>(
    driver: Driver<'_>,
    target: &Target,
    step: impl Fn(Found, Attempt) -> F,
) -> Result<(Found, T)> {
    let call = driver.call;
    let (started, deadline) = (Instant::now(), call.progress.after(call.limits.timeout));
    let (mut attempt, mut on_trust) = (Attempt::default(), true);
    loop {
        let found = Box::pin(search::find(driver, target, on_trust)).await;
        let is_missing = found.is_err();
        let (error, is_framed) = match found {
            Ok(found) => match step(found.clone(), attempt).await {
                Ok(result) => return Ok((found, result)),
                Err(error) => (error, found.script.parent.is_some()),
            },
            Err(error) => (error, false),
        };
        if !error.transient {
            return Err(error);
        }
        if std::mem::take(&mut on_trust) && error.code == Code::StaleRef {
            continue;
        }
        if Instant::now() >= deadline {
            let nearest = if is_missing { Box::pin(search::nearest(driver, target)).await } else { Vec::new() };
            return Err(gave_up(error, started.elapsed(), &nearest));
        }
        call.progress.waiting_for(&error.message);
        if is_framed && attempt.number < QUICK_ATTEMPTS {
            call.next_frame().await?;
        } else {
            call.pause().await?;
        }
        attempt = Attempt { number: attempt.number + 1, waited: started.elapsed() };
    }
}

fn gave_up(error: Error, waited: Duration, nearest: &[String]) -> Error {
    let advice = match error.code {
        Code::StaleSnapshot => return error.code.because(error.message),
        Code::TargetNotFound if !nearest.is_empty() => &format!("The nearest are: {}", nearest.join("; ")),
        Code::TargetNotFound => "Take a snapshot to see what is there",
        _ => "Deal with that first, or take a new snapshot",
    };
    error.code.because(format!("Gave up after {} ms: {}. {advice}.", waited.as_millis(), error.message))
}
