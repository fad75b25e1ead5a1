//! A write, verified after the page has had its say.

use tokio::time::Instant;

use super::{polling::await_pollers, settle::settle};
use crate::{
    error::Result,
    page::{
        input::{
            Chord, Driver, keyboard,
            write::{self, Verdict, Written},
        },
        op::{Entry, Place, Write},
        report::ActionResult,
        script::answers::ControlKind,
    },
};

async fn verify(driver: Driver<'_>, written: &mut Written, entry: Entry) -> Result<Verdict> {
    let written_at = Instant::now();
    // The write may take its field away, so it is read at once as well. Reading an editor moves its selection.
    if !matches!(written.field.kind, ControlKind::Drawn | ControlKind::Rich) {
        written.read(driver).await?;
    }
    settle(driver, Some(&written.found.script)).await;
    await_pollers(driver, &written.found.script, written_at).await?;
    written.read(driver).await?;
    written.judge(driver, entry).await
}

/// Whether a fill may be tried once more, as keys: only where the first try provably did nothing.
async fn was_ignored(driver: Driver<'_>, written: &Written, wanted: &Write) -> Result<bool> {
    let is_short_fill = written.may_be_typed(wanted) && !written.field.takes_only_keys;
    Ok(is_short_fill && !driver.tab.state.lock().has_reacted_to_input() && written.left_no_trace(driver).await?)
}

/// Presses the Enter that was held back. The text was right until then, and the page may now take it.
async fn press_enter(driver: Driver<'_>, written: &mut Written, before: Verdict) -> Result<Verdict> {
    let (call, script) = (driver.call, written.found.script.clone());
    write::require_focus_for_enter(driver, written).await?;
    call.unless_stalled(script.begin_action()).await?;
    keyboard::send_chord(driver, &Chord::typing('\n')).await?;
    drop(script.lift_guard());
    settle(driver, Some(&script)).await;
    let now = call.unless_left(&script, script.read_field()).await?.flatten();
    if now.as_deref() == Some("") && !written.expected().is_empty() {
        written.readback = now;
        return Ok(Verdict::Consumed);
    }
    Ok(before)
}

pub async fn write(driver: Driver<'_>, wanted: &Write) -> Result<ActionResult> {
    let mut written = write::open(driver, wanted).await?;
    write::send(driver, &written, wanted).await?;
    if matches!(wanted.place, Place::Edit { new: None, .. }) {
        settle(driver, Some(&written.found.script)).await;
        return Ok(written.selected().result);
    }
    let (mut verdict, mut attempts) = (verify(driver, &mut written, wanted.entry).await?, 1);
    if verdict == Verdict::Different && was_ignored(driver, &written, wanted).await? {
        write::send_as_keys(driver, &written).await?;
        (verdict, attempts) = (verify(driver, &mut written, wanted.entry).await?, 2);
    }
    if verdict == Verdict::Different {
        return Err(written.mismatch(attempts));
    }
    driver.writes.forgive(&written.field.description);
    if matches!((verdict, written.field.kind), (Verdict::Holds(_), ControlKind::Native | ControlKind::Valued)) {
        written.to_watch().into_iter().for_each(|watched| driver.writes.watch(watched));
    }
    if written.holds_back_enter {
        verdict = press_enter(driver, &mut written, verdict).await?;
    }
    Ok(written.done(driver.tab, verdict).result)
}
