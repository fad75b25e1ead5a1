//! Key presses, sent only while the right element has the focus.

use std::{sync::Arc, time::Duration};

use chromiumoxide::cdp::browser_protocol::input::InsertTextParams;
use unicode_segmentation::UnicodeSegmentation;

use super::{
    Chord, Done, Driver,
    target::{self, Found},
};
use crate::{
    error::{Code, Result},
    page::{
        ids::ElementId,
        op::Target,
        report::Deed,
        script::{
            FrameScript,
            answers::{FocusCheck, FocusHolder},
        },
        watch::MASK,
    },
    platform::Os,
};

pub async fn send_chord(driver: Driver<'_>, chord: &Chord) -> Result<()> {
    let events = chord.events(Os::CURRENT).into_iter().map(|event| driver.tab.session.call(event));
    driver.call.acknowledged(events.collect()).await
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

pub async fn press(driver: Driver<'_>, target: Option<&Target>, chord: &str) -> Result<Done> {
    let (call, chord) = (driver.call, Chord::parse(chord)?);
    let _caught = driver.tab.catch_file_choosers();
    let done = match target {
        Some(target) => {
            let focus = |found: Found, _| call.unless_stalled(found.script.focus_for_key(found.id, target.highlight));
            let (found, description) = target::retry(driver, target, focus).await?;
            found.done(&description)
        }
        None => {
            let (script, _) = focused(driver).await?;
            call.unless_stalled(script.begin_action()).await?;
            Done { script, deed: Deed::default() }
        }
    };
    call.note_input();
    send_chord(driver, &chord).await?;
    if target.is_some() && call.unless_left(&done.script, done.script.lift_key_guard()).await? == Some(true) {
        return Err(Code::FocusLost.because(
            "The focus moved before the key arrived, so the key was withheld. Take a snapshot and try again.",
        ));
    }
    Ok(done)
}

/// Types into the field that `open_field` guards, and stops as soon as the focus leaves it.
pub async fn type_text(
    driver: Driver<'_>,
    script: &FrameScript,
    text: &str,
    delay: Duration,
    is_password: bool,
) -> Result<()> {
    let mut last = 0;
    for (at, grapheme) in text.grapheme_indices(true).chain([(text.len(), "")]) {
        if at > 0 && !grapheme.is_empty() && !delay.is_zero() {
            tokio::time::sleep(delay).await;
        }
        let focus = driver.call.unless_left(script, script.check_focus()).await?;
        let typed = if focus.as_ref().is_some_and(|focus| focus.blocked) { last } else { at };
        if typed < text.len() && focus.as_ref().is_none_or(|focus| !focus.focused || focus.blocked) {
            let count = text[..typed].chars().count();
            let error = match focus {
                Some(FocusCheck { holder, .. }) => Code::FocusStolen.because(format!("The focus moved to {holder} after {count} characters, and no more were sent. Take a snapshot, then type `remaining` where it belongs.")),
                None => Code::FocusUnverifiable.because(format!("The field's document went away after {count} characters. Take a new snapshot.")),
            };
            return Err(error
                .with("typedSoFar", count)
                .with("remaining", if is_password { MASK } else { &text[typed..] }));
        }
        let mut chars = grapheme.chars();
        match (chars.next(), chars.next()) {
            (None, _) => {}
            (Some(c), None) if c == '\n' || (!c.is_control() && c.len_utf16() == 1) => {
                send_chord(driver, &Chord::typing(c)).await?
            }
            // Emoji and combining sequences come from an input method, not from one key.
            _ => insert_text(driver, grapheme).await?,
        }
        last = at;
    }
    Ok(())
}
