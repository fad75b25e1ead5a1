//! Turns a target into an element, and tries a step on it until it works or the time runs out.

use std::time::Duration;

use tokio::time::Instant;

pub use super::found::{Attempt, Found, not_yet};
use super::{Driver, lasting, search};
use crate::{
    error::{Code, Error, Result},
    page::op::Target,
};

/// In a frame each attempt tries another way to reach the element, so the first ones wait for no change.
const QUICK_ATTEMPTS: u32 = 30;
/// A page that has not come to rest in this share of the time never will, and is taken as it is.
const REST_SHARE: f64 = 0.7;

/// Runs `step` on the target's element, again after each transient refusal.
pub async fn retry<T, F: Future<Output = Result<T>>>(
    driver: Driver<'_>,
    target: &Target,
    step: impl Fn(Found, Attempt) -> F,
) -> Result<(Found, T)> {
    let call = driver.call;
    let (started, deadline) = (Instant::now(), call.progress.after(call.limits.timeout));
    let delivery_before = call.progress.delivery();
    let (mut attempt, mut on_trust) = (Attempt::default(), true);
    loop {
        let awaits_rest = started.elapsed() < (deadline - started).mul_f64(REST_SHARE);
        let found = Box::pin(search::find(driver, target, on_trust, awaits_rest)).await;
        if let Ok(found) = &found {
            Box::pin(require_allowed_frame(driver, found)).await?;
            Box::pin(lasting::note(driver, target, found)).await;
        }
        let is_missing = found.is_err();
        let (error, is_framed) = match found {
            Ok(found) => match step(found.clone(), attempt).await {
                Ok(result) => return Ok((found, result)),
                Err(error) => (error, found.script.parent.is_some()),
            },
            Err(error) => (error, false),
        };
        // Input that may have arrived is never sent again.
        if !error.transient || call.progress.delivery() != delivery_before {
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

/// Input that is aimed at a frame goes to the site inside it.
async fn require_allowed_frame(driver: Driver<'_>, found: &Found) -> Result<()> {
    let call = driver.call;
    if !call.has_site_rules() || !call.unless_stalled(found.script.is_frame(found.id)).await.unwrap_or(false) {
        return Ok(());
    }
    call.require_allowed_frame(&found.script, found.id).await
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
