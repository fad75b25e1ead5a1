//! Writes text into a field, and reads it back.

use super::{
    Chord, Done, Driver, keyboard,
    readback::{self, Match},
    target::{self, Found},
};
use crate::{
    error::{Code, Error, Result},
    page::{
        op::Write,
        report::{Detail, WriteReport},
        script::answers::{Field, Place},
        watch::MASK,
    },
    sync::OnDrop,
    text,
};

const MAX_ECHO_CHARS: usize = 10_000;

/// A write that has yet to be verified.
pub struct Written {
    pub found: Found,
    field: Field,
    expected: String,
    readback: Option<String>,
    pub attempts: u32,
    /// A typed final newline is pressed only once the text before it is known to be right.
    pub then_enter: bool,
}

impl Written {
    fn shown(&self, text: &str) -> String {
        if self.field.is_password && !text.is_empty() { MASK.into() } else { text::shorten(text, MAX_ECHO_CHARS) }
    }

    fn verdict(&self) -> Option<Match> {
        Some(readback::compare(&self.expected, self.readback.as_ref()?, self.field.is_editor))
    }

    pub fn mismatch(&self) -> Error {
        let message = format!(
            "{} does not hold what was written: the page changed or refused it. Do not repeat the write; see readback.",
            self.field.description
        );
        let readback = self.readback.as_deref().map(|readback| self.shown(readback));
        Error::mismatch(message, self.shown(&self.expected), readback, self.attempts)
    }

    /// False where the field holds something else.
    pub async fn holds(&mut self, driver: Driver<'_>) -> Result<bool> {
        let script = &self.found.script;
        let now = driver.call.unless_left(script, script.read_field(self.field.id)).await?.flatten();
        self.readback = now.or(self.readback.take());
        Ok(self.verdict() != Some(Match::Different))
    }

    pub async fn write_again(self, driver: Driver<'_>) -> Result<Self> {
        let again = Write { target: None, text: self.expected.clone(), replace: true, key_delay: None };
        let found =
            self.found.leading_to(driver.call.unless_stalled(self.found.script.written_id(self.field.id)).await?);
        let field = open(driver, &found, &again).await.map_err(|_| self.mismatch())?;
        Ok(Self { attempts: 2, then_enter: self.then_enter, ..send(driver, found, field, &again).await? })
    }

    pub fn done(&self) -> Done {
        self.found.done(&self.field.description).with(Detail::Wrote(WriteReport {
            written: self.shown(&self.expected),
            readback: self.readback.as_ref().map(|readback| self.shown(readback)),
            matches: self.readback.as_ref().map(|_| true).into(),
            reformatted: self.verdict() == Some(Match::Reformatted),
        }))
    }
}

async fn open(driver: Driver<'_>, found: &Found, write: &Write) -> Result<Field> {
    let place = match (write.replace, &write.target) {
        (true, _) => Place::Replace,
        (false, Some(_)) => Place::End,
        (false, None) => Place::Caret,
    };
    let highlight = write.target.as_ref().is_some_and(|target| target.highlight);
    let text = write.text.replace("\r\n", "\n");
    driver.call.note_input();
    driver
        .call
        .unless_stalled(found.script.open_field(found.id, &text, place, write.key_delay.is_some(), highlight))
        .await
}

async fn send(driver: Driver<'_>, found: Found, field: Field, write: &Write) -> Result<Written> {
    let script = found.script.clone();
    let _lift = OnDrop(|| drop(script.lift_guard()));
    let typed_line = write.key_delay.and(field.value.strip_suffix('\n')).filter(|_| field.is_single_line);
    let text = typed_line.unwrap_or(&field.value);
    let expected = format!("{}{text}{}", field.prefix, field.suffix);
    if field.is_password {
        driver.tab.state.lock().secrets.add(&expected);
    }
    match write.key_delay {
        _ if field.is_set => {}
        Some(_) if field.is_single_line && text.contains('\n') => {
            let problem = format!("{} holds one line, so only the last character may be a newline.", field.description);
            return Err(Error::invalid("text", problem));
        }
        Some(delay) => keyboard::type_text(driver, &script, text, delay, field.is_password).await?,
        None => {
            // An editor may draw only part of its text, and only its own shortcut selects the rest.
            if field.is_editor && write.replace && !field.is_empty {
                keyboard::send_chord(driver, &Chord::parse("ControlOrMeta+a")?).await?;
                driver.call.unless_stalled(script.next_frame()).await?;
            }
            if !text.is_empty() {
                keyboard::insert_text(driver, text).await?;
            } else if write.replace && !field.is_empty {
                keyboard::send_chord(driver, &Chord::parse("Backspace")?).await?;
            }
        }
    }
    let then_enter = typed_line.is_some();
    if driver.call.unless_left(&script, script.lift_key_guard()).await? == Some(true) && write.key_delay.is_none() {
        return Err(Code::FocusLost.because(format!(
            "The focus left {} before the text arrived, so the text was withheld. Take a snapshot and try again.",
            field.description
        )));
    }
    Ok(Written { then_enter, readback: None, found, field, expected, attempts: 1 })
}

pub async fn write(driver: Driver<'_>, write: &Write) -> Result<Written> {
    let (found, field) = match &write.target {
        Some(target) => {
            target::retry(driver, target, |found, _| async move { open(driver, &found, write).await }).await?
        }
        None => {
            let (script, Some(id)) = keyboard::focused(driver).await? else {
                return Err(Code::FocusLost.because("No element has the focus, so nothing was typed. Give a target."));
            };
            let found = Found::new(script, id);
            let field = open(driver, &found, write).await?;
            (found, field)
        }
    };
    send(driver, found, field, write).await
}
