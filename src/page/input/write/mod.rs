//! Writing: the page script tells what kind of control a target is, and each kind gets its input in its own way.
//! Whatever the kind, the text goes in once.

mod echo;
mod slider;
mod typing;

mod written;

pub use typing::require_focus_for_enter;

pub use written::{Verdict, Written};

use super::{
    Chord, Driver, keyboard, secret,
    target::{self, Found},
};
use crate::{
    error::{Code, Error, Origin, Result},
    page::{
        op::{Entry, Place, Write},
        script::answers::{ControlKind, Field},
    },
    progress::InputEvent,
    sync::OnDrop,
};

/// Focuses the control and selects what the text will replace. No input has been sent yet.
pub async fn open(driver: Driver<'_>, write: &Write) -> Result<Written> {
    let call = driver.call;
    let stored = &write.secret.as_deref().map(|name| secret::named(driver, name)).transpose()?;
    let open_field = |found: Found, highlight| async move {
        let text = match stored {
            Some(stored) => {
                secret::admit(driver, stored, &found).await?;
                stored.text_to_type().await?
            }
            None => write.text.replace("\r\n", "\n"),
        };
        call.unless_stalled(found.script.open_field(Some(found.id), &text, &write.place, write.entry.name(), highlight))
            .await
    };
    let (found, field) = match &write.target {
        Some(target) => {
            let step = |found: Found, _| open_field(found, target.highlight);
            target::retry(driver, target, step).await?
        }
        None => {
            let (script, _) = keyboard::focused(driver).await?;
            let text = write.text.replace("\r\n", "\n");
            let field =
                call.unless_stalled(script.open_field(None, &text, &write.place, write.entry.name(), false)).await?;
            (Found::new(script, field.id), field)
        }
    };
    let written = Written::new(found.leading_to(field.id), field, write);
    if written.field.is_password {
        driver.tab.secrets().add(&written.expected());
    }
    Ok(written)
}

pub async fn send(driver: Driver<'_>, written: &Written, write: &Write) -> Result<()> {
    let script = &*written.found.script;
    let _lift = OnDrop(|| drop(script.lift_guard()));
    if matches!(write.place, Place::Edit { new: None, .. }) {
        return Ok(());
    }
    driver.call.note_input();
    driver.call.progress.input(InputEvent::Dispatched);
    let sent = send_by_kind(driver, written, write).await;
    match &sent {
        Ok(()) => driver.call.progress.input(InputEvent::Arrived),
        // The script or the guard kept the text from the page.
        Err(error)
            if error.origin == Origin::Script
                || matches!(error.code, Code::FocusLost | Code::FocusStolen | Code::InvalidArgument) =>
        {
            driver.call.progress.input(InputEvent::Stopped)
        }
        Err(_) => {}
    }
    sent
}

async fn send_by_kind(driver: Driver<'_>, written: &Written, write: &Write) -> Result<()> {
    let script = &*written.found.script;
    let Field { kind, around, .. } = &written.field;
    match (kind, write.entry) {
        // Real input goes wherever the focus is by then, which may be another site's frame.
        (ControlKind::Native, _) if write.secret.is_some() => {
            driver.call.unless_stalled(script.insert_secret(written.text())).await?
        }
        (ControlKind::Slider, _) => slider::slide(driver, written).await?,
        (ControlKind::Valued, _) => enter(driver, written, false).await?,
        (_, Entry::Keys { delay }) => return typing::type_text(driver, written, delay).await,
        (ControlKind::Boxes, _) => return typing::type_text(driver, written, Default::default()).await,
        _ if written.field.takes_only_keys && written.may_be_typed(write) => {
            return send_as_keys(driver, written).await;
        }
        _ if !written.text().is_empty() => enter(driver, written, write.entry == Entry::Paste).await?,
        // `open` has seen that the selection lies inside the control.
        _ if around.as_ref().is_some_and(|around| !around.selected.is_empty()) => backspace(driver).await?,
        (ControlKind::Sink, _) if write.place == Place::Replace => {
            return Err(Error::invalid("value", format!("{} has no text to clear.", written.field.description)));
        }
        _ => {}
    }
    if driver.call.unless_left(script, script.lift_key_guard()).await? == Some(true) {
        return Err(Code::FocusLost.because(format!(
            "The focus left {} before the text arrived, so the text was withheld. Take a snapshot and try again.",
            written.field.description
        )));
    }
    Ok(())
}

async fn enter(driver: Driver<'_>, written: &Written, is_paste: bool) -> Result<()> {
    let script = &written.found.script;
    match driver.call.unless_left(script, script.enter_text(written.text(), is_paste)).await?.flatten() {
        Some(rest) => keyboard::insert_text(driver, &rest).await?,
        None => return Ok(()),
    }
    if written.field.kind == ControlKind::Native {
        drop(script.release_key());
    }
    Ok(())
}

async fn backspace(driver: Driver<'_>) -> Result<()> {
    keyboard::send_chord(driver, &Chord::parse("Backspace")?).await
}

/// For a field that does not take text in one piece. One that keeps its own value may delete a character at a time.
pub async fn send_as_keys(driver: Driver<'_>, written: &Written) -> Result<()> {
    let (call, script) = (driver.call, &*written.found.script);
    let _lift = OnDrop(|| drop(script.lift_guard()));
    call.unless_stalled(script.begin_action()).await?;
    let mut held = call.unless_stalled(script.read_field()).await?;
    while call.unless_stalled(script.check_focus(0, false)).await?.focused
        && call.unless_stalled(script.select_all_again()).await?
    {
        backspace(driver).await?;
        let now = call.unless_stalled(script.read_field()).await?;
        let content = |value: &Option<String>| value.as_ref().map(|value| value.matches(char::is_alphanumeric).count());
        if content(&now) >= content(&held) {
            break;
        }
        held = now;
    }
    typing::type_text(driver, written, Default::default()).await
}
