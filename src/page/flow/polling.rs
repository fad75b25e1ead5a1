//! Some pages poll their fields, which no event shows. They get a moment to undo a write, unless seen not to poll.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, sleep, sleep_until};

use crate::{
    error::Result,
    page::{
        input::{Driver, watched::Unpolled, write::Written},
        op::Pace,
        script::{FrameScript, answers::ControlKind},
    },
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

/// The wait of a write that has been left to its click, and that no request can stand in for after all.
pub async fn await_rest_of_grace(written_at: Instant) {
    sleep_until(written_at + POLLING_GRACE).await;
}

/// Whether the request of the click that follows can show that the page has taken the text.
async fn leave_to_request(driver: Driver<'_>, written: &Written, written_at: Instant) -> Result<bool> {
    let is_plain = written.field.kind == ControlKind::Native && written.readback == Some(written.expected());
    let may_hold = !driver.tab.has_outgoing() && !driver.tab.state.lock().habits.has_sent_too_early;
    let Some(watched) = written.to_watch().filter(|_| is_plain && driver.pace == Pace::BeforeClick && may_hold) else {
        return Ok(false);
    };
    let name = driver.call.unless_left(&watched.script, watched.script.posted_name()).await?.flatten();
    let unpolled = &mut *driver.writes.unpolled.lock();
    *unpolled = name.map(|name| Unpolled { watched, name, written_at });
    Ok(unpolled.is_some())
}

pub async fn await_pollers(driver: Driver<'_>, written: &Written, written_at: Instant) -> Result<()> {
    let script = &written.found.script;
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
    let must_wait = may_be_answered || has_sent || (may_poll && !leave_to_request(driver, written, written_at).await?);
    if must_wait && stays_idle(driver, script).await? {
        drop(script.note_idle());
    }
    Ok(())
}
