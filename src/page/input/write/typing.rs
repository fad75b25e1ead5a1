//! Types key by key, and stops as soon as the focus leaves the control or the time runs out.

use std::time::Duration;

use tokio::time::Instant;
use unicode_segmentation::UnicodeSegmentation;

use super::Written;
use crate::{
    error::{Code, Error, Result},
    page::{
        input::{Chord, Driver, keyboard},
        script::answers::{ControlKind, FocusCheck},
    },
    progress::InputEvent,
    secrets::MASK,
};

/// Left of a call's time, to say how far the typing got and what came of it.
const TIME_TO_ANSWER: Duration = Duration::from_millis(2500);

async fn send_grapheme(driver: Driver<'_>, grapheme: &str) -> Result<()> {
    let mut chars = grapheme.chars();
    match (chars.next(), chars.next()) {
        (Some(c), None) if c == '\n' || (!c.is_control() && c.len_utf16() == 1) => {
            keyboard::send_chord(driver, &Chord::typing(c)).await
        }
        // Emoji and combining sequences come from an input method, not from one key.
        _ => keyboard::insert_text(driver, grapheme).await,
    }
}

pub async fn type_text(driver: Driver<'_>, written: &Written, delay: Duration) -> Result<()> {
    let (call, script, text) = (driver.call, &*written.found.script, written.text());
    let count = |typed: usize| text[..typed].chars().count();
    let stopped = |error: Error, typed: usize| {
        // A final newline that was held back has not been sent either.
        let remaining = if written.field.is_password { MASK } else { &written.field.text[typed..] };
        error.with("typedSoFar", count(typed)).with("remaining", remaining)
    };
    let last_start = call.progress.deadline() - TIME_TO_ANSWER;
    let mut previous = 0;
    for (nth, (at, grapheme)) in text.grapheme_indices(true).chain([(text.len(), "")]).enumerate() {
        if at > 0 && !grapheme.is_empty() {
            if Instant::now() + delay > last_start {
                let message =
                    format!("The time ran out after {} characters. Type `remaining` to go on, or paste it.", count(at));
                return Err(stopped(Code::DeadlineExceeded.because(message), at));
            }
            if !delay.is_zero() {
                tokio::time::sleep(delay).await;
            }
        }
        let focus = call.unless_left(script, script.check_focus(nth, text[..at].ends_with('\n'))).await;
        let (typed, error) = match focus.map_err(|error| stopped(error, at))? {
            Some(FocusCheck { focused: true, blocked: false, .. }) => (at, None),
            Some(FocusCheck { blocked, holder, .. }) => {
                let typed = if blocked { previous } else { at };
                let message = format!(
                    "The focus moved to {holder} after {} characters, and no more were sent. Take a snapshot, then type `remaining` where it belongs.",
                    count(typed)
                );
                (typed, Some(Code::FocusStolen.because(message)))
            }
            None => {
                let message =
                    format!("The field's document went away after {} characters. Take a new snapshot.", count(at));
                (at, Some(Code::FocusUnverifiable.because(message)))
            }
        };
        if typed > 0 {
            call.progress.input(InputEvent::Arrived);
        }
        match error {
            _ if typed == text.len() => break,
            Some(error) => return Err(stopped(error, typed)),
            None => send_grapheme(driver, grapheme).await.map_err(|error| stopped(error, at))?,
        }
        previous = at;
    }
    Ok(())
}

/// Guards the Enter that was held back, since the focus may have moved while the text was verified.
pub async fn require_focus_for_enter(driver: Driver<'_>, written: &Written) -> Result<()> {
    let FocusCheck { focused, holder, .. } =
        driver.call.unless_stalled(written.found.script.check_focus(0, false)).await?;
    if focused || written.field.kind == ControlKind::Boxes {
        return Ok(());
    }
    let message = format!("The text is in, but the focus then moved to {holder}, so Enter was not pressed.");
    Err(Code::FocusStolen.because(message).with("typedSoFar", written.text().chars().count()).with("remaining", "\n"))
}
