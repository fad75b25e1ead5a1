//! Key presses, sent only while the right element has the focus.

use std::{sync::Arc, time::Duration};

use chromiumoxide::cdp::browser_protocol::input::{DispatchKeyEventParams, InsertTextParams};

use super::{
    Chord, Driver, SentInput,
    keys::Activator,
    target::{self, Found},
};
use crate::{
    error::{Code, Result},
    page::{
        ids::ElementId,
        op::Press,
        report::ActionResult,
        script::{
            FrameScript,
            answers::{FocusHolder, Moment},
        },
    },
    platform::Os,
    progress::InputEvent,
    sync::{OnDrop, Undo},
};

pub async fn send_chord(driver: Driver<'_>, chord: &Chord) -> Result<()> {
    repeat_chord(driver, chord, 1).await
}

/// As a key that is held: it goes down so many times, and comes up once.
pub async fn repeat_chord(driver: Driver<'_>, chord: &Chord, times: u32) -> Result<()> {
    let events = chord.events(Os::CURRENT);
    let (down, up) = events.split_at(events.len() / 2);
    let repeat = down.last().map(|key| DispatchKeyEventParams { auto_repeat: Some(true), ..key.clone() });
    let repeats = (1..times).filter_map(|_| repeat.as_ref());
    let sent = down.iter().chain(repeats).chain(up).map(|event| driver.tab.session.call(event.clone()));
    driver.call.acknowledged(sent.collect()).await
}

async fn hold_chord(driver: Driver<'_>, chord: &Chord, hold: Duration) -> Result<()> {
    if hold.is_zero() {
        return send_chord(driver, chord).await;
    }
    let events = chord.events(Os::CURRENT);
    let (down, up) = events.split_at(events.len() / 2);
    let send = |keys: &[DispatchKeyEventParams]| keys.iter().map(|key| driver.tab.session.call(key.clone())).collect();
    let let_go = Undo::new(|| drop::<Vec<_>>(send(up)));
    driver.call.acknowledged(send(down)).await?;
    tokio::time::sleep(hold).await;
    let_go.disarm();
    driver.call.acknowledged(send(up)).await
}

pub async fn insert_text(driver: Driver<'_>, text: &str) -> Result<()> {
    driver.call.unless_stalled(driver.tab.session.call(InsertTextParams::new(text))).await
}

/// The frame that has the focus, and the element in it if one does.
pub async fn focused(driver: Driver<'_>) -> Result<(Arc<FrameScript>, Option<ElementId>)> {
    let call = driver.call;
    let mut script = call.main_script().await?;
    loop {
        match call.unless_stalled(script.focus_holder()).await? {
            Some(FocusHolder { id, is_frame: true }) => {
                script = call.unless_stalled(call.child_script(&script, id)).await?
            }
            holder => return Ok((script, holder.map(|holder| holder.id))),
        }
    }
}

/// Fails where the last press of `chord` took the focus into a forbidden frame, or may still do so.
async fn require_allowed_focus(driver: Driver<'_>, chord: &Chord) -> Result<()> {
    let (_, holder) = focused(driver).await?;
    if holder.is_some() || !chord.is_tab() {
        return Ok(());
    }
    // Tab leaves nothing focused until another process's frame has taken the focus, which it does before it answers us.
    let (_, unread_frames) = driver.reader.scripts().await?;
    let (_, holder) = focused(driver).await?;
    if holder.is_none() && unread_frames > 0 {
        return Err(Code::SiteBlocked.because(
            "The focus may be on its way into a frame that does not answer, and the site rules may forbid that frame. The rest of the presses were not sent.",
        ));
    }
    Ok(())
}

/// Sends a key that may send a form, unless that would send a value which the page has changed.
/// Gives whether it may have sent one.
pub async fn send_guarding_submit(
    driver: Driver<'_>,
    script: &FrameScript,
    chord: &Chord,
    hold: Duration,
) -> Result<bool> {
    let (call, writes) = (driver.call, driver.writes);
    let may_submit = match chord.activates() {
        Some(key) => {
            call.unless_stalled(script.guard_submit_key(key == Activator::Enter, key == Activator::Shortcut)).await?
        }
        None => false,
    };
    let drop_submit = Undo::new(|| drop(script.lift_submit_guard(false)));
    if may_submit && writes.is_watching() {
        writes.review(call, Moment::Before, false).await;
        writes.withhold("key").map_or(Ok(()), Err)?;
    }
    call.note_input();
    call.progress.input(InputEvent::Dispatched);
    hold_chord(driver, chord, hold).await?;
    if may_submit && writes.is_watching() && call.unless_left(script, script.is_submit_held()).await? == Some(true) {
        writes.review(call, Moment::Before, false).await;
        if let Some(withheld) = writes.withhold("key") {
            call.progress.input(InputEvent::Stopped);
            return Err(withheld);
        }
    }
    drop_submit.disarm();
    if may_submit {
        drop(script.lift_submit_guard(true));
    }
    Ok(may_submit)
}

pub async fn press(driver: Driver<'_>, press: &Press) -> Result<SentInput> {
    let (call, chord, target) = (driver.call, Chord::parse(&press.chord)?, press.target.as_ref());
    let _caught = driver.tab.catch_file_choosers();
    let mut sent = match target {
        Some(target) => {
            let focus = |found: Found, _| call.unless_stalled(found.script.focus_for_key(found.id, target.highlight));
            let (found, description) = target::retry(driver, target, focus).await?;
            found.done(&description)
        }
        None => {
            let (script, _) = focused(driver).await?;
            call.unless_stalled(script.begin_action()).await?;
            SentInput::new(script, ActionResult::default())
        }
    };
    let script = sent.script.clone();
    let _lift_guard = OnDrop(|| drop(script.lift_guard()));
    let documents = driver.tab.mark().documents;
    sent.may_submit = send_guarding_submit(driver, &script, &chord, press.hold).await?;
    if target.is_some() && call.unless_left(&script, script.lift_key_guard()).await? == Some(true) {
        call.progress.input(InputEvent::Stopped);
        return Err(Code::FocusLost.because(
            "The focus moved before the key arrived, so the key was withheld. Take a snapshot and try again.",
        ));
    }
    call.progress.input(InputEvent::Arrived);
    for count in 1..press.count {
        if driver.tab.mark().documents != documents || driver.tab.state.lock().frames.main_navigation().is_some() {
            driver.tab.note(format!("The page was left after {count} of the presses, so the rest were not sent."));
            break;
        }
        if call.has_site_rules() {
            require_allowed_focus(driver, &chord).await?;
        }
        hold_chord(driver, &chord, press.hold).await?;
    }
    Ok(sent)
}
