//! Writes text into fields, and reads it back.

use std::time::Duration;

use futures::{FutureExt, future::try_join};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    Driver,
    capture::{Capture, Effort},
    keys::Chord,
    op::Write,
    readback::{self, Match},
    secrets::MASK,
    target::Found,
};
use crate::{
    error::{Code, Error, Result},
    sync::OnDrop,
    text,
};

/// How long a page's scripts get to undo a write before it is read back.
const READBACK_DELAY: Duration = Duration::from_millis(100);
const MAX_ECHO_CHARS: usize = 10_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Field {
    id: u64,
    description: String,
    /// The text that stays on either side of what is written.
    prefix: String,
    suffix: String,
    value: String,
    is_empty: bool,
    /// The script has already set the value.
    is_set: bool,
    is_editor: bool,
    is_password: bool,
    is_single_line: bool,
    is_listened_to: bool,
}

#[derive(Default, Deserialize)]
struct Closed {
    blocked: bool,
    readback: Option<String>,
    capture: Option<Capture>,
}

/// A write that has yet to be verified.
struct Written {
    found: Found,
    field: Field,
    expected: String,
    readback: Option<String>,
    read_again_at: Option<Instant>,
    attempts: u32,
    /// A typed final newline is pressed only once the text before it is known to be right.
    then_enter: bool,
    /// Nothing can follow from it, and the main frame's lines have been taken.
    has_lines: bool,
}

impl Written {
    fn shown(&self, text: &str) -> String {
        if self.field.is_password && !text.is_empty() { MASK.into() } else { text::shorten(text, MAX_ECHO_CHARS) }
    }

    fn verdict(&self) -> Option<Match> {
        Some(readback::compare(&self.expected, self.readback.as_ref()?, self.field.is_editor))
    }

    fn mismatch(&self) -> Error {
        let message = format!(
            "{} does not hold what was written: the page changed or refused it. Do not repeat the write; see readback.",
            self.field.description
        );
        let readback = self.shown(self.readback.as_deref().unwrap_or_default());
        Code::WriteMismatch
            .because(message)
            .with("expected", self.shown(&self.expected))
            .with("readback", readback)
            .with("attempts", self.attempts)
    }
}

impl Driver<'_> {
    async fn open_field(&self, found: &Found, write: &Write) -> Result<Field> {
        let place = match (write.replace, &write.target) {
            (true, _) => "replace",
            (false, Some(_)) => "end",
            (false, None) => "caret",
        };
        let highlight = write.target.as_ref().is_some_and(|target| target.highlight);
        self.note_input();
        let request = json!({"id": found.id, "text": write.text.replace("\r\n", "\n"), "place": place, "byKeys": write.key_delay.is_some(), "highlight": highlight});
        let world = &found.world;
        let listeners = self.answered(try_join(world.survey_listeners(), world.window_listens_to_writes().map(Ok)));
        let (field, listeners) = tokio::join!(self.ask::<Field>(world, "openField", request), listeners);
        let mut field = field?;
        // The script judged before it heard of any new listeners.
        field.is_listened_to |= !matches!(listeners, Ok((false, false)));
        Ok(field)
    }

    async fn write_field(&self, found: Found, field: Field, write: &Write, is_alone: bool) -> Result<Written> {
        let world = &found.world;
        let lift = OnDrop(|| drop(world.call::<bool>("liftKeyGuard", Value::Null)));
        let typed_line = write.key_delay.and(field.value.strip_suffix('\n')).filter(|_| field.is_single_line);
        let text = typed_line.unwrap_or(&field.value);
        let expected = format!("{}{text}{}", field.prefix, field.suffix);
        if field.is_password {
            self.state().secrets.add(&expected);
        }
        match write.key_delay {
            _ if field.is_set => {}
            Some(_) if field.is_single_line && text.contains('\n') => {
                return Err(Error::invalid(
                    "text",
                    format!("{} holds one line, so only the last character may be a newline.", field.description),
                ));
            }
            Some(delay) => self.type_text(world, text, delay, field.is_password).await?,
            None => {
                // An editor may draw only part of its text, and only its own shortcut selects the rest.
                if field.is_editor && write.replace && !field.is_empty {
                    self.send_chord(&Chord::parse("ControlOrMeta+a")?).await?;
                    self.ask::<()>(world, "nextFrame", Value::Null).await?;
                }
                if !text.is_empty() {
                    self.insert_text(text).await?;
                } else if write.replace && !field.is_empty {
                    self.send_chord(&Chord::parse("Backspace")?).await?;
                }
            }
        }
        let read_again_at = field.is_listened_to.then(|| Instant::now() + READBACK_DELAY);
        let then_enter = typed_line.is_some();
        let along = world.capture_along(is_alone && !field.is_listened_to && !then_enter);
        let Closed { blocked, readback, capture } =
            self.ask_after(world, "closeField", json!({"id": field.id, "along": along})).await?.unwrap_or_default();
        lift.disarm();
        let has_lines = capture.is_some_and(|capture| self.absorb(world, capture));
        if blocked && write.key_delay.is_none() {
            return Err(Code::FocusLost.because(format!(
                "The focus left {} before the text arrived, so the text was withheld. Take a snapshot and try again.",
                field.description
            )));
        }
        Ok(Written { then_enter, has_lines, readback, found, field, expected, read_again_at, attempts: 1 })
    }

    async fn read_field(&self, found: &Found, field: &Field) -> Result<Option<String>> {
        Ok(self.ask_after::<Option<String>>(&found.world, "readField", json!({"id": field.id})).await?.flatten())
    }

    async fn write_once(&self, write: &Write, is_alone: bool) -> Result<Written> {
        let (found, field) = match &write.target {
            Some(target) => {
                self.on_target(target, |found, _| async move { self.open_field(&found, write).await }).await?
            }
            None => {
                let found = self.focused().await?;
                if found.id == 0 {
                    return Err(
                        Code::FocusLost.because("No element has the focus, so nothing was typed. Give a target.")
                    );
                }
                let field = self.open_field(&found, write).await?;
                (found, field)
            }
        };
        self.write_field(found, field, write, is_alone).await
    }

    async fn read_again(&self, written: &mut Written) -> Result<()> {
        if let Some(at) = written.read_again_at {
            tokio::time::sleep_until(at).await;
            written.readback = self.read_field(&written.found, &written.field).await?;
        }
        Ok(())
    }

    async fn verify(&self, written: &mut Written) -> Result<()> {
        self.read_again(written).await?;
        if written.verdict() == Some(Match::Different) && written.attempts == 1 {
            let again = Write { target: None, text: written.expected.clone(), replace: true, key_delay: None };
            let found = Found { id: written.field.id, ..written.found.clone() };
            let found = Found { id: self.ask(&found.world, "writtenId", json!({"id": found.id})).await?, ..found };
            let field = self.open_field(&found, &again).await.map_err(|_| written.mismatch())?;
            *written = Written {
                attempts: 2,
                then_enter: written.then_enter,
                ..self.write_field(found, field, &again, false).await?
            };
            self.read_again(written).await?;
        }
        if written.verdict() == Some(Match::Different) { Err(written.mismatch()) } else { Ok(()) }
    }

    /// Verifies once more after the page has come to rest, which catches a slower undoing.
    async fn verify_at_rest(&self, written: &mut Written) -> Result<()> {
        if written.then_enter || written.read_again_at.is_none() {
            return Ok(());
        }
        let held = written.readback.clone();
        self.read_again(written).await?;
        if written.readback.is_none() {
            written.readback = held;
        }
        if written.verdict() != Some(Match::Different) {
            return Ok(());
        }
        // The page may have sent the value off, and a second write would send it twice.
        let has_sent = {
            let state = self.state();
            state.redrawing_request_at >= state.input_at
        };
        if has_sent || written.attempts > 1 {
            return Err(written.mismatch());
        }
        self.verify(written).await?;
        self.settle(Some(&written.found.world)).await;
        self.verify(written).await
    }

    fn report(&self, written: &Written) -> Value {
        let mut fields = self.done(&written.found, &written.field.description).fields;
        fields["written"] = json!(written.shown(&written.expected));
        fields["readback"] = json!(written.readback.as_ref().map(|readback| written.shown(readback)));
        fields["match"] = if written.readback.is_some() { json!(true) } else { json!("unknown") };
        if written.verdict() == Some(Match::Reformatted) {
            fields["reformatted"] = json!(true);
        }
        fields
    }

    /// Does the writes in order and overlaps their waits. Pushes an outcome for each, up to the first failure.
    pub(super) async fn write_all(&self, writes: &[Write], outcomes: &mut Vec<Value>) -> Result<()> {
        let before = self.baseline().await?;
        let mark = self.mark();
        let (mut all, mut failure) = (Vec::<Written>::new(), None);
        for write in writes {
            match self.write_once(write, writes.len() == 1).await {
                Ok(written) => {
                    let is_same = |earlier: &&mut Written| {
                        earlier.field.id == written.field.id && earlier.found.world.frame == written.found.world.frame
                    };
                    all.iter_mut()
                        .filter(is_same)
                        .for_each(|earlier| (earlier.read_again_at, earlier.attempts) = (None, 2));
                    all.push(written);
                }
                Err(error) => {
                    failure = Some(error);
                    break;
                }
            }
        }
        let sent = all.len();
        for at_rest in [false, true] {
            for at in 0..all.len() {
                let verified =
                    if at_rest { self.verify_at_rest(&mut all[at]).await } else { self.verify(&mut all[at]).await };
                if let Err(error) = verified {
                    failure =
                        Some(if sent > at + 1 { error.with("later_fills_written", sent - at - 1) } else { error });
                    all.truncate(at);
                    break;
                }
            }
            if let Some(last) = all.last().filter(|_| !at_rest) {
                if last.then_enter {
                    self.send_chord(&Chord::typing('\n')).await?;
                }
                if last.then_enter || all.iter().any(|written| written.field.is_listened_to) {
                    self.settle(Some(&last.found.world)).await;
                }
            }
        }
        if let Some((last, earlier)) = all.split_last() {
            outcomes.extend(earlier.iter().map(|written| self.plain_outcome(self.report(written))));
            outcomes
                .push(self.outcome(&mark, Some((before, Effort::spared_if(last.has_lines))), self.report(last)).await);
        }
        failure.map_or(Ok(()), Err)
    }
}
