//! One write: what the control should hold, what it does hold, and what to report of that.

use super::echo;
use crate::{
    error::{Error, Result},
    page::{
        compare::{self, Match, Spelling},
        input::{Driver, SentInput, target::Found, watched::Watched},
        op::{Entry, Place, Write},
        report::{Detail, Known, WriteReport},
        script::answers::{Around, ControlKind, Field, WatchKind},
        watch::TabWatch,
    },
    secrets::MASK,
};

/// Up to this length, a write's whole value is shown.
const MAX_WHOLE_ECHO: usize = 10_000;
/// A mask holds a short value. Nothing longer is typed out in place of a fill.
const MAX_TYPED_FILL: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Holds(Match),
    /// It holds the text, and tags besides.
    HoldsMore,
    /// It holds the text, and its open list may take that for no more than a search.
    Searches,
    /// The page took the text for itself.
    Consumed,
    /// Nothing could be read back.
    Unread,
    Different,
}

pub struct Written {
    pub found: Found,
    pub field: Field,
    pub readback: Option<String>,
    /// The tags that the field holds beside its text.
    pub tags: Vec<String>,
    /// A typed final newline in a one-line field is pressed only once the text before it is known to be right.
    pub holds_back_enter: bool,
    echoes_a_part: bool,
}

impl Written {
    pub(super) fn new(found: Found, field: Field, write: &Write) -> Self {
        let is_typed = matches!(write.entry, Entry::Keys { .. });
        Self {
            holds_back_enter: is_typed && field.is_single_line && field.text.ends_with('\n'),
            echoes_a_part: write.entry == Entry::Paste || matches!(write.place, Place::Edit { .. }),
            readback: None,
            tags: Vec::new(),
            found,
            field,
        }
    }

    /// The text that goes in.
    pub fn text(&self) -> &str {
        if self.holds_back_enter { self.field.text.trim_end_matches('\n') } else { &self.field.text }
    }

    /// Whether a fill could go in as keys instead.
    pub fn may_be_typed(&self, write: &Write) -> bool {
        write.secret.is_none()
            && (&write.place, write.entry, self.field.kind) == (&Place::Replace, Entry::Whole, ControlKind::Native)
            && (1..=MAX_TYPED_FILL).contains(&self.text().chars().count())
            && !self.text().contains('\n')
    }

    /// The text that stays on either side of it.
    fn kept(&self) -> (&str, &str) {
        self.field.around.as_ref().map_or(("", ""), |around| (&around.prefix, &around.suffix))
    }

    pub fn expected(&self) -> String {
        let (prefix, suffix) = self.kept();
        [prefix, self.text(), suffix].concat()
    }

    /// What the control held before.
    pub fn previous(&self) -> Option<String> {
        self.field.around.as_ref().map(|Around { prefix, selected, suffix }| format!("{prefix}{selected}{suffix}"))
    }

    pub fn spelling(&self) -> Spelling {
        match self.field.kind {
            _ if self.field.is_password => Spelling::Exact,
            ControlKind::Rich | ControlKind::Drawn => Spelling::Editor,
            ControlKind::Native if !self.field.is_single_line => Spelling::Lines,
            _ => Spelling::Value {
                decimal_comma: self.field.uses_decimal_comma,
                is_number: self.field.is_number || self.field.kind == ControlKind::Slider,
            },
        }
    }

    /// None where what it held before is not known.
    pub fn to_watch(&self) -> Option<Watched> {
        let written = Some((self.expected(), self.previous()?, self.spelling()));
        let (script, target) = (self.found.script.clone(), self.field.description.clone());
        let verified = self.readback.clone().filter(|_| self.field.kind == ControlKind::Native);
        Some(Watched { script, id: self.found.id, kind: WatchKind::Text, target, verified, written })
    }

    fn compare(&self, readback: &str) -> Option<Match> {
        let loses_percent = self.text().contains('%') && !readback.contains(['%', '％']) && !self.field.shows_percent;
        compare::compare(&self.expected(), readback, self.spelling()).filter(|_| !loses_percent)
    }

    /// Where the control has gone, what it was last seen to hold stands.
    pub async fn read(&mut self, driver: Driver<'_>) -> Result<()> {
        let script = &self.found.script;
        let mut now = driver.call.unless_left(script, script.read_field()).await?.flatten();
        // A block editor puts each further line into a block of its own.
        if self.field.kind == ControlKind::Rich
            && self.text().contains('\n')
            && now.as_ref().is_none_or(|now| self.compare(now).is_none())
            && let Some(blocks) = driver.call.unless_left(script, script.read_new_blocks()).await?.flatten()
        {
            now = Some(now.into_iter().chain([blocks]).collect::<Vec<_>>().join("\n"));
        }
        self.readback = now.or(self.readback.take());
        Ok(())
    }

    /// The text that has left the field, where what remains is its end: `a,b` may leave `b`.
    fn vanished_text(&self) -> Option<String> {
        let (expected, left) = (self.expected(), self.readback.as_ref()?.trim());
        let gone = expected.trim_end().strip_suffix(left)?;
        (left.is_empty() || gone.ends_with(|c: char| !c.is_alphanumeric())).then(|| gone.to_owned())
    }

    /// Reads the control, and says what has become of the text.
    pub async fn judge(&mut self, driver: Driver<'_>, entry: Entry) -> Result<Verdict> {
        let script = self.found.script.clone();
        let beside = self.field.is_single_line.then(|| script.read_beside_text());
        self.read(driver).await?;
        let mut is_searching = false;
        if let Some(beside) = beside {
            let beside = driver.call.unless_left(&script, beside).await?.unwrap_or_default();
            (self.tags, is_searching) = (beside.tags, beside.is_searching && entry == Entry::Whole);
        }
        let Some(readback) = &self.readback else {
            return Ok(if self.field.kind == ControlKind::Sink { Verdict::Consumed } else { Verdict::Unread });
        };
        if let Some(found) = self.compare(readback) {
            return Ok(match () {
                () if !self.tags.is_empty() => Verdict::HoldsMore,
                () if is_searching && !readback.is_empty() => Verdict::Searches,
                () => Verdict::Holds(found),
            });
        }
        if self.field.around.is_none() {
            return Ok(Verdict::Unread);
        }
        let Some(gone) = self.vanished_text() else { return Ok(Verdict::Different) };
        let effects = driver.call.unless_left(&script, script.effects_of_write(&gone)).await?;
        let got_enter = matches!(entry, Entry::Keys { .. }) && self.text().contains('\n');
        let is_taken = got_enter || effects.is_some_and(|effects| effects.is_shown_elsewhere);
        Ok(if is_taken { Verdict::Consumed } else { Verdict::Different })
    }

    /// Whether the write provably did nothing to the page.
    pub async fn left_no_trace(&self, driver: Driver<'_>) -> Result<bool> {
        let script = &self.found.script;
        let effects = driver.call.unless_left(script, script.effects_of_write("")).await?;
        Ok(self.readback == self.previous() && effects.is_some_and(|effects| !effects.has_set_going))
    }

    /// As much of a value as a result shows: all of it, or the part around the write.
    pub fn shown(&self, value: &str) -> String {
        let (prefix, suffix) = self.kept();
        match value {
            "" => String::new(),
            _ if self.field.is_password => MASK.into(),
            _ if self.echoes_a_part || value.chars().count() > MAX_WHOLE_ECHO => {
                echo::around(value, prefix.chars().count(), suffix.chars().count())
            }
            _ => value.into(),
        }
    }

    pub fn mismatch(&self, attempts: u32) -> Error {
        let advice = match self.field.kind {
            ControlKind::Rich | ControlKind::Drawn if !self.echoes_a_part => {
                " To keep an editor from indenting or completing, use fill, edit or paste."
            }
            _ => "",
        };
        let message =
            format!("{} does not hold what was written: the page changed or refused it.", self.field.description);
        let expected = self.expected();
        let [expected, readback] = match self.readback.as_deref().unwrap_or("") {
            readback
                if !self.field.is_password
                    && (self.echoes_a_part || expected.len().max(readback.len()) > MAX_WHOLE_ECHO) =>
            {
                echo::around_difference(&expected, readback)
            }
            readback => [self.shown(&expected), self.shown(readback)],
        };
        Error::mismatch(message, expected, readback, attempts)
            .advising(&format!("Do not repeat the write; see readback.{advice}"))
    }

    /// For an `edit` that only selects.
    pub fn selected(&self) -> SentInput {
        let selected = self.field.around.as_ref().map_or("", |around| &around.selected);
        let selected_text = if self.field.is_password { MASK.into() } else { echo::around(selected, 0, 0) };
        self.found.done(&self.field.description).with(Detail::TextSelected { selected_text })
    }

    pub fn done(&self, tab: &TabWatch, verdict: Verdict) -> SentInput {
        match verdict {
            Verdict::Consumed if self.field.kind == ControlKind::Sink => {
                tab.note("This control keeps no text to read back. See changes for what it made of it.")
            }
            Verdict::Consumed => tab.note("The page took the text out of the field. Do not write it again."),
            Verdict::HoldsMore => tab.note("The field also holds the tags in readback. To replace those, use select."),
            Verdict::Searches => tab.note("Its list is open, so the text may be only a search. To choose, use select."),
            Verdict::Unread => {
                tab.note("The text was sent once, but could not be read back: the control is gone, or does not tell.")
            }
            _ => {}
        }
        self.found.done(&self.field.description).with(Detail::Wrote(WriteReport {
            written: self.shown(&self.expected()),
            readback: self.readback.as_ref().map(|text| {
                let text = Some(self.shown(text)).filter(|text| !text.is_empty());
                self.tags.iter().cloned().chain(text).collect::<Vec<_>>().join(", ")
            }),
            matches: if matches!(verdict, Verdict::Holds(_)) { Known::Is(true) } else { Known::Unknown },
            reformatted: verdict == Verdict::Holds(Match::Reformatted),
            consumed: verdict == Verdict::Consumed,
        }))
    }
}
