//! Some pages poll their fields, which no event shows. They get a moment to undo a write, unless seen not to poll.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::{
    error::Result,
    page::{input::Driver, op::Pace, script::FrameScript},
    sync::OnDrop,
};

const POLLING_GRACE: Duration = Duration::from_millis(100);

#[derive(Deserialize)]
struct Metrics {
    metrics: Vec<Metric>,
}

#[derive(Deserialize)]
struct Metric {
    name: String,
    value: f64,
}

/// None where the browser cannot tell.
async fn seconds_of_script(driver: Driver<'_>, script: &FrameScript) -> Result<Option<f64>> {
    let asked = async { Ok(script.session.ask_named::<Metrics>("Performance.getMetrics", json!({})).await.ok()) };
    let metrics = driver.call.unless_left(script, asked).await?.flatten().map_or(Vec::new(), |all| all.metrics);
    Ok(metrics.iter().find(|metric| metric.name == "ScriptDuration").map(|metric| metric.value))
}

/// Waits out the grace. True where the browser ran no script in all of it.
async fn stays_idle(driver: Driver<'_>, script: &FrameScript) -> Result<bool> {
    drop(script.session.tell("Performance.enable", json!({})));
    let _disable = OnDrop(|| drop(script.session.tell("Performance.disable", json!({}))));
    let before = seconds_of_script(driver, script).await?;
    sleep(POLLING_GRACE).await;
    Ok(before.is_some() && before == seconds_of_script(driver, script).await?)
}

pub async fn await_pollers(driver: Driver<'_>, script: &FrameScript, written_at: Instant) -> Result<()> {
    if written_at.elapsed() >= POLLING_GRACE {
        return Ok(());
    }
    // An answer through a socket comes as unannounced as a poll.
    let may_be_answered = driver.tab.state.lock().has_used_socket();
    // In the middle of a form, the script leaves the wait for a poll to the last value.
    let may_poll = driver.pace != Pace::MidForm
        && !driver.is_compared
        && driver.call.unless_left(script, script.may_poll()).await? != Some(false);
    let has_sent = driver.pace != Pace::MidForm && driver.tab.state.lock().has_reacted_to_input();
    if (may_be_answered || may_poll || has_sent) && stays_idle(driver, script).await? {
        drop(script.note_idle());
    }
    Ok(())
}
