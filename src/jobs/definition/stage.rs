//! The parts of a job from `prepare` to `lookup`, which commit at most once for a record.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use super::{
    request::RequestPart,
    step::{JobStep, Setting},
    steps::{Cells, Part, Steps},
    template::{Kept, Names, Template, Values},
    value::{BadCell, Flaw},
};
use crate::{
    page::op::{Condition, Locator},
    text,
};

pub const PARTS: [&str; 6] = ["prepare", "commit", "confirm", "rejected", "request", "lookup"];

/// A further stage goes by its name, so that stages may be added and moved.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StageId {
    First,
    /// The steps of `existing`.
    Update,
    Then(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum WrittenRefusal {
    Text(String),
    Css(String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenLookup {
    steps: Value,
    row: Vec<String>,
}

/// What appears when the application has refused a row.
enum Refusal {
    Text(Template),
    Css(String),
}

pub struct Lookup {
    pub steps: Steps,
    pub row: Vec<Template>,
}

pub struct Stage {
    pub id: StageId,
    /// What goes before the name of a part, such as `then[0].`.
    pub place: String,
    /// Of the parts that decide what is sent. What was learned of its request holds for this version alone.
    pub version: String,
    pub prepare: Steps,
    pub commit: Steps,
    pub confirm: Steps,
    rejected: Option<Refusal>,
    pub request: RequestPart,
    pub lookup: Option<Lookup>,
}

/// A cell that cannot be used, and where it is needed.
pub struct Unusable {
    pub step: String,
    pub line: usize,
    pub cell: BadCell,
}

pub fn part<T: for<'a> Deserialize<'a>>(
    parts: &Map<String, Value>,
    name: &str,
    form: &str,
) -> Result<Option<T>, String> {
    Option::deserialize(parts.get(name).unwrap_or(&Value::Null)).map_err(|_| format!("{name}: must be {form}."))
}

fn refusal_of(parts: &Map<String, Value>, names: &mut Names) -> Result<Option<Refusal>, String> {
    Ok(match part(parts, "rejected", r#"{"text": "..."} or {"css": "..."}"#)? {
        None => None,
        Some(WrittenRefusal::Text(text) | WrittenRefusal::Css(text)) if text.trim().is_empty() => {
            return Err("rejected: must not be empty.".into());
        }
        Some(WrittenRefusal::Css(css)) if css.contains("{{") => {
            return Err("rejected.css: takes no placeholder.".into());
        }
        Some(WrittenRefusal::Css(css)) => Some(Refusal::Css(css)),
        Some(WrittenRefusal::Text(text)) => {
            Some(Refusal::Text(Template::parse(&text, names).map_err(|problem| format!("rejected.text: {problem}."))?))
        }
    })
}

impl Lookup {
    fn parse(place: &str, parts: &Map<String, Value>, names: &mut Names) -> Result<Option<Self>, String> {
        let written = part(parts, "lookup", r#"{"steps": [...], "row": ["{{Column}}", ...]}"#);
        let Some(WrittenLookup { steps, row }) = written.map_err(|problem| format!("{place}{problem}"))? else {
            return Ok(None);
        };
        let place = format!("{place}lookup");
        let steps = Steps::parse(&format!("{place}.steps"), Some(&steps), Part::Other, names)?;
        let row = row.iter().map(|cell| Template::parse(cell, names)).collect::<Result<Vec<_>, _>>();
        let row = row.map_err(|problem| format!("{place}.row: {problem}."))?;
        if steps.is_empty() {
            return Err(format!(
                "{place}.steps: must have a step that brings the records up afresh, such as a navigate."
            ));
        }
        if !row.iter().any(Template::has_cells) {
            return Err(format!("{place}.row: must hold a placeholder, or any record would pass for this row's."));
        }
        Ok(Some(Self { steps, row }))
    }

    /// A blank cell shows as nothing, or as a dash, and is not looked for.
    pub fn sought<'a>(row: impl Iterator<Item = &'a Template> + Clone, values: Values) -> Result<Vec<String>, BadCell> {
        let mut cells = row.clone().map(|cell| cell.fill(values)).collect::<Result<Vec<_>, _>>()?;
        let mut filled = row.clone().zip(&cells).filter(|(template, _)| template.has_cells());
        if filled.all(|(_, cell)| cell.trim().is_empty()) {
            row.flat_map(Template::placeholders).take(1).try_for_each(|cell| Err(cell.blame(values, Flaw::Blank)))?;
        }
        cells.retain(|cell| !cell.trim().is_empty());
        Ok(cells)
    }
}

impl Stage {
    pub fn parse(id: StageId, place: &str, parts: &Map<String, Value>, names: &mut Names) -> Result<Self, String> {
        let steps =
            |name, part, names: &mut Names| Steps::parse(&format!("{place}{name}"), parts.get(name), part, names);
        let (prepare, commit) = (steps("prepare", Part::Prepare, names)?, steps("commit", Part::Other, names)?);
        let request = RequestPart::parse(&format!("{place}request"), parts.get("request"), names)?;
        let confirm = steps("confirm", Part::Confirm, names)?;
        let rejected = refusal_of(parts, names).map_err(|problem| format!("{place}{problem}"))?;
        let lookup = Lookup::parse(place, parts, names)?;
        let sending = serde_json::json!([id, parts.get("prepare"), parts.get("commit")]).to_string();
        let version = text::hex(&Sha256::digest(sending)[..8]);
        Ok(Self { id, place: place.into(), version, prepare, commit, confirm, rejected, request, lookup })
    }

    pub fn commits(&self) -> bool {
        !self.commit.is_empty()
    }

    fn parts(&self) -> impl Iterator<Item = &Steps> {
        [&self.prepare, &self.commit, &self.confirm].into_iter().chain(self.lookup.as_ref().map(|lookup| &lookup.steps))
    }

    pub fn steps(&self) -> impl Iterator<Item = &JobStep> {
        self.parts().flat_map(Steps::all)
    }

    pub fn check(&self, setting: Setting) -> Result<(), String> {
        self.steps().try_for_each(|step| step.sample(setting).map(drop))?;
        let shows_success = |step: &JobStep| {
            !step.optional && matches!(step.sample(setting), Ok(Some(step)) if step.may_show_success())
        };
        let problem = if self.prepare.is_empty() && (self.id == StageId::First || !self.commits()) {
            "prepare: is required: the steps that fill in one row, and change nothing lasting."
        } else if !self.commits() && self.rejected.is_some() {
            "rejected: needs a commit, since a job without one sends nothing."
        } else if !self.commits() && self.request.stated().is_some() {
            "request: needs a commit, since a job without one sends nothing."
        } else if !self.commits() && self.id == StageId::Update {
            "commit: is required: the step that stores the change."
        } else if self.commits() && !self.confirm.all().any(shows_success) {
            "confirm: is needed with commit, and must show that it worked: a wait for a text, css, url or gone."
        } else {
            return Ok(());
        };
        Err(format!("{}{problem}", self.place))
    }

    pub fn rejected(&self, values: Values) -> Result<Option<Condition>, BadCell> {
        Ok(match &self.rejected {
            None => None,
            Some(Refusal::Css(css)) => Some(Condition::Element { locator: Locator::Css(css.clone()), shown: true }),
            Some(Refusal::Text(text)) => Some(Condition::Text { text: text.fill_name(values)?, shown: true }),
        })
    }

    fn keeps(&self, name: &str) -> bool {
        let of_answer = self.request.stated().into_iter().flat_map(|stated| &stated.keep).map(|(column, _)| column);
        self.steps().filter_map(|step| step.keep.as_ref()).chain(of_answer).any(|kept| kept == name)
    }

    /// Without `kept` it is quick enough for every row of a large file. With it, it also looks at the files that a
    /// row names, and asks for what earlier stages were to keep.
    pub fn check_cells(&self, cells: &Cells, running: Option<(&Kept, Setting)>) -> Result<(), Unusable> {
        let nothing = Kept::new();
        let kept = running.map_or(&nothing, |(kept, _)| kept);
        let judged = |step: &str, line, checked: Result<(), BadCell>| match checked {
            Err(cell) if cell.flaw != Flaw::NotKept || (running.is_some() && !self.keeps(&cell.column)) => {
                Err(Unusable { step: step.into(), line, cell })
            }
            _ => Ok(()),
        };
        for turn in self.parts().flat_map(|steps| steps.turns(cells.lines.len())) {
            let values = cells.values(turn.line, kept);
            let checked = match running {
                Some((_, setting)) => turn.step.ready(values, setting).map(drop),
                None if turn.step.has_cells() => turn.step.arguments(values).map(drop),
                None => Ok(()),
            };
            judged(&turn.step.place, turn.line, checked)?;
        }
        let head = cells.values(0, kept);
        for sent in self.request.stated().into_iter().flat_map(|stated| &stated.sends) {
            let mut lines = if sent.is_of_line() { 1..=cells.lines.len() } else { 0..=0 };
            lines.try_for_each(|line| {
                judged("request.sends", line, sent.value.fill(cells.values(line, kept)).map(drop))
            })?;
        }
        judged("rejected", 0, self.rejected(head).map(drop))?;
        self.lookup
            .iter()
            .try_for_each(|lookup| judged("lookup.row", 0, Lookup::sought(lookup.row.iter(), head).map(drop)))
    }
}
