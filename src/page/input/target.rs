//! Turns a target into an element, and tries a step on it until it works or the time runs out.

use std::{sync::Arc, time::Duration};

use tokio::time::Instant;

use super::{Done, Driver};
use crate::{
    error::{Code, Error, Result},
    page::{
        ids::ElementId,
        op::{Locator, Target},
        read::Look,
        report::{Deed, Recovered},
        script::{FrameScript, answers::Located},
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

/// With `on_trust` a ref is not looked up: every step checks its element anyway.
async fn find(driver: Driver<'_>, target: &Target, on_trust: bool) -> Result<Found> {
    let snapshots = driver.reader.snapshots;
    let (located, script) = match &target.locator {
        Locator::Ref(reference) => {
            let (script, id) = snapshots.element_of(*reference)?;
            if on_trust {
                return Ok(Found::new(script, id));
            }
            (script.resolve_ref(id, target.fallback), script)
        }
        query => {
            let script = driver.call.main_script().await?;
            (script.locate(query), script)
        }
    };
    match driver.call.unless_stalled(located).await? {
        Located::One { id, recovered: None } => Ok(Found::new(script, id)),
        Located::One { id, recovered: Some(step) } => {
            let reference = snapshots.ref_of(&script, id).await.map(|reference| reference.to_string());
            Ok(Found { script, id, recovered: Some(Recovered { step, reference }) })
        }
        Located::Several { count, lines } => {
            let lines: Vec<_> = snapshots.decode(&script, &lines).await.into_iter().map(|line| line.text).collect();
            Err(Code::AmbiguousTarget
                .because(format!("{count} elements match. Use the ref of the one you mean: {}", lines.join("; "))))
        }
    }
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
        let (error, is_framed) = match Box::pin(find(driver, target, on_trust)).await {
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
            return Err(gave_up(error, started.elapsed()));
        }
        call.progress.waiting_for(&error.message);
        if is_framed && attempt.number < QUICK_ATTEMPTS {
            call.next_frame().await?;
        } else {
            call.pause().await?;
        }
        // The element may be inside a closed shadow root, which only a new look makes known to the script.
        if error.code == Code::TargetNotFound {
            driver.reader.main_frame(Look::IfChanged).await?;
        }
        attempt = Attempt { number: attempt.number + 1, waited: started.elapsed() };
    }
}

fn gave_up(error: Error, waited: Duration) -> Error {
    let advice = match error.code {
        Code::StaleSnapshot => return error.code.because(error.message),
        Code::TargetNotFound => "Take a snapshot to see what is there; only refs reach into frames",
        _ => "Deal with that first, or take a new snapshot",
    };
    error.code.because(format!("Gave up after {} ms: {}. {advice}.", waited.as_millis(), error.message))
}
