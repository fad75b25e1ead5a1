//! A write, verified after the page has had its say.

use std::time::Duration;

use futures::{FutureExt, future::join};
use tokio::time::Instant;

use super::{
    calendar, cell,
    polling::await_pollers,
    settle::{await_refetched_form, settle},
};
use crate::{
    error::{Code, Result},
    page::{
        input::{
            Chord, Driver, SentInput, click, keyboard,
            write::{self, Verdict, Written},
        },
        op::{Entry, Place, Write},
        script::answers::ControlKind,
    },
    sync::OnDrop,
};

async fn judge_at_rest(driver: Driver<'_>, written: &mut Written, entry: Entry) -> Result<Verdict> {
    let written_at = Instant::now();
    // The write may take its field away, so it is read at once as well. Reading an editor moves its selection.
    let (script, reads_at_once) =
        (written.found.script.clone(), !matches!(written.field.kind, ControlKind::Drawn | ControlKind::Rich));
    let first_read = async { if reads_at_once { written.read(driver).await } else { Ok(()) } };
    join(first_read, settle(driver, Some(&script))).await.0?;
    await_pollers(driver, written, written_at).await?;
    written.judge(driver, entry).await
}

async fn verify(driver: Driver<'_>, written: &mut Written, entry: Entry) -> Result<Verdict> {
    let verdict = judge_at_rest(driver, written, entry).await?;
    // Only a plain field is watched closely enough to be left early.
    let may_be_left = matches!(verdict, Verdict::Holds(_)) && written.field.kind == ControlKind::Native;
    match driver.if_hurried().filter(|_| !may_be_left) {
        Some(patient) => judge_at_rest(patient, written, entry).await,
        None => Ok(verdict),
    }
}

/// Whether a fill may be tried once more, as keys: only where the first try provably did nothing.
async fn was_ignored(driver: Driver<'_>, written: &Written, wanted: &Write) -> Result<bool> {
    let is_short_fill = written.may_be_typed(wanted) && !written.field.takes_only_keys;
    Ok(is_short_fill && !driver.tab.state.lock().has_reacted_to_input() && written.left_no_trace(driver).await?)
}

/// Presses the Enter that was held back. The text was right until then, and the page may now take it.
/// Also gives whether that may have sent a form.
async fn press_enter(driver: Driver<'_>, written: &mut Written, before: Verdict) -> Result<(Verdict, bool)> {
    let (call, script) = (driver.call, written.found.script.clone());
    write::require_focus_for_enter(driver, written).await?;
    call.unless_stalled(script.begin_action()).await?;
    let _lift_guard = OnDrop(|| drop(script.lift_guard()));
    let may_submit = keyboard::send_guarding_submit(driver, &script, &Chord::typing('\n'), Duration::ZERO).await?;
    drop(script.lift_guard());
    settle(driver, Some(&script)).await;
    let now = call.unless_left(&script, script.read_field()).await?.flatten();
    if now.as_deref() == Some("") && !written.expected().is_empty() {
        written.readback = now;
        return Ok((Verdict::Consumed, may_submit));
    }
    Ok((before, may_submit))
}

/// Leaving the last field may make the page fetch its form anew, which would wipe out what is written meanwhile.
async fn open_after_redraw(driver: Driver<'_>, wanted: &Write) -> Result<Written> {
    driver.call.note_input();
    let written = write::open(driver, wanted).await?;
    if !written.field.leaves_watched || !driver.is_fetching() {
        return Ok(written);
    }
    drop(written.found.script.lift_guard());
    await_refetched_form(driver, &written.found.script).await;
    write::open(driver, wanted).await
}

/// A page that has just loaded may move the focus to its first field as the text is on its way. A plain field's text
/// goes in one piece, so none of it arrived, and the field is focused once more.
async fn send_refocusing(driver: Driver<'_>, written: Written, wanted: &Write) -> Result<Written> {
    let is_one_piece = written.field.kind == ControlKind::Native
        && wanted.entry == Entry::Whole
        && !written.field.takes_only_keys
        && !written.text().is_empty();
    let replaces_target = wanted.target.is_some() && wanted.place == Place::Replace;
    match write::send(driver, &written, wanted).await {
        Err(error) if error.code == Code::FocusLost && is_one_piece && replaces_target => {
            let again = write::open(driver, wanted).await?;
            write::send(driver, &again, wanted).await.map(|()| again)
        }
        sent => sent.map(|()| written),
    }
}

async fn write_by_clicks(driver: Driver<'_>, mut written: Written) -> Result<SentInput> {
    let is_date = written.field.kind != ControlKind::Cell;
    let verdict =
        if is_date { calendar::fill(driver, &mut written).await? } else { cell::fill(driver, &mut written).await? };
    if verdict == Verdict::Different {
        return Err(written.mismatch(1));
    }
    // Many calendars act on the press alone, and the date has been read back.
    driver.tab.state.lock().journal.withdraw_note(click::NO_CLICK_EVENT);
    if let Some(watched) = written.to_watch().filter(|_| is_date) {
        driver.writes.watch(driver.call, watched).await;
    }
    Ok(written.done(driver.tab, verdict))
}

pub async fn write(driver: Driver<'_>, wanted: &Write) -> Result<SentInput> {
    let written = open_after_redraw(driver, wanted).await?;
    if matches!(written.field.kind, ControlKind::Calendar | ControlKind::Sections | ControlKind::Cell) {
        return write_by_clicks(driver, written).boxed().await;
    }
    let mut written = send_refocusing(driver, written, wanted).boxed().await?;
    if matches!(wanted.place, Place::Edit { new: None, .. }) {
        settle(driver, Some(&written.found.script)).await;
        return Ok(written.selected());
    }
    let (mut verdict, mut attempts) = (verify(driver, &mut written, wanted.entry).await?, 1);
    if written.may_be_typed(wanted)
        && let Some(as_date) = calendar::check_typed(driver, &mut written, wanted).boxed().await?
    {
        driver.tab.state.lock().journal.withdraw_note(click::NO_CLICK_EVENT);
        verdict = as_date;
    }
    if verdict == Verdict::Different && was_ignored(driver, &written, wanted).await? {
        write::send_as_keys(driver, &written).await?;
        (verdict, attempts) = (verify(driver, &mut written, wanted.entry).await?, 2);
    }
    if verdict == Verdict::Different {
        return Err(written.mismatch(attempts));
    }
    let is_readable = !matches!(written.field.kind, ControlKind::Drawn | ControlKind::Boxes);
    if let (Verdict::Holds(_) | Verdict::Searches, Some(watched)) =
        (verdict, written.to_watch().filter(|_| is_readable))
    {
        driver.writes.watch(driver.call, watched).await;
    }
    let mut may_submit = false;
    if written.holds_back_enter {
        (verdict, may_submit) = press_enter(driver, &mut written, verdict).await?;
    }
    Ok(SentInput { may_submit, ..written.done(driver.tab, verdict) })
}
