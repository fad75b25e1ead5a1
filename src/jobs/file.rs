//! A job's file: how it is read and checked, and what it becomes for a row.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    cells::Flaw,
    signs,
    step::{JobStep, ReadyStep},
    template::{Columns, Template},
};
use crate::{
    error::{Code, Result},
    files,
    page::op::{Condition, Locator, Op},
    settings::Settings,
    tools::Mode,
};

pub const FORMAT: u64 = 1;
pub const MAX_BYTES: u64 = 1 << 20;
const MAX_STEPS: usize = 200;
pub const PARTS: [&str; 9] = ["format", "about", "key", "setup", "prepare", "commit", "confirm", "rejected", "lookup"];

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

struct Lookup {
    steps: Vec<JobStep>,
    row: Vec<Template>,
}

pub struct Job {
    pub about: String,
    pub columns: Vec<String>,
    /// Positions in `columns`.
    pub key: Vec<usize>,
    setup: Vec<JobStep>,
    prepare: Vec<JobStep>,
    commit: Vec<JobStep>,
    confirm: Vec<JobStep>,
    rejected: Option<Refusal>,
    lookup: Option<Lookup>,
}

/// The job with one row's cells in it.
pub struct ReadyRow {
    pub prepare: Vec<ReadyStep>,
    pub commit: Vec<ReadyStep>,
    pub confirm: Vec<ReadyStep>,
    pub rejected: Option<Condition>,
    pub lookup: Option<ReadyLookup>,
}

pub struct ReadyLookup {
    pub steps: Vec<ReadyStep>,
    pub row: Vec<String>,
}

/// Why a row cannot be run, and the step that needs the cell.
pub struct BadCell {
    pub step: String,
    pub flaw: Flaw,
}

fn in_step(step: &str) -> impl Fn(Flaw) -> BadCell {
    move |flaw| BadCell { step: step.into(), flaw }
}

fn steps_of(part: &str, steps: Option<&Value>, columns: &mut Columns) -> Result<Vec<JobStep>, String> {
    let steps = match steps {
        None | Some(Value::Null) => &[][..],
        Some(Value::Array(steps)) if steps.len() <= MAX_STEPS => steps,
        Some(_) => return Err(format!("{part}: must be a list of up to {MAX_STEPS} steps.")),
    };
    steps.iter().enumerate().map(|(at, step)| JobStep::parse(&format!("{part}[{at}]"), step, columns)).collect()
}

fn part<T: for<'a> Deserialize<'a>>(job: &Map<String, Value>, name: &str, form: &str) -> Result<Option<T>, String> {
    Option::deserialize(job.get(name).unwrap_or(&Value::Null)).map_err(|_| format!("{name}: must be {form}."))
}

fn refusal_of(job: &Map<String, Value>, columns: &mut Columns) -> Result<Option<Refusal>, String> {
    Ok(match part(job, "rejected", r#"{"text": "..."} or {"css": "..."}"#)? {
        None => None,
        Some(WrittenRefusal::Text(text) | WrittenRefusal::Css(text)) if text.trim().is_empty() => {
            return Err("rejected: must not be empty.".into());
        }
        Some(WrittenRefusal::Css(css)) if css.contains("{{") => {
            return Err("rejected.css: takes no placeholder.".into());
        }
        Some(WrittenRefusal::Css(css)) => Some(Refusal::Css(css)),
        Some(WrittenRefusal::Text(text)) => Some(Refusal::Text(
            Template::parse(&text, columns).map_err(|problem| format!("rejected.text: {problem}."))?,
        )),
    })
}

fn lookup_of(job: &Map<String, Value>, columns: &mut Columns) -> Result<Option<Lookup>, String> {
    let Some(WrittenLookup { steps, row }) = part(job, "lookup", r#"{"steps": [...], "row": ["{{Column}}", ...]}"#)?
    else {
        return Ok(None);
    };
    let steps = steps_of("lookup.steps", Some(&steps), columns)?;
    let row = row.iter().map(|cell| Template::parse(cell, columns)).collect::<Result<Vec<_>, _>>();
    let row = row.map_err(|problem| format!("lookup.row: {problem}."))?;
    if steps.is_empty() {
        return Err("lookup.steps: must have a step that brings the records up afresh, such as a navigate.".into());
    }
    if !row.iter().any(Template::has_cells) {
        return Err("lookup.row: must hold a placeholder, or any record would pass for this row's.".into());
    }
    Ok(Some(Lookup { steps, row }))
}

impl Job {
    fn parse(job: &Value) -> Result<Self, String> {
        let job = job.as_object().ok_or("the job must be an object with a prepare.")?;
        if part(job, "format", "a number")?.is_some_and(|format: u64| format != FORMAT) {
            return Err(format!("format: this program reads format {FORMAT}. Update it to run this job."));
        }
        if let Some(unknown) = job.keys().find(|name| !PARTS.contains(&name.as_str())) {
            return Err(format!(
                "{}: is no part of a job, which has {}.",
                super::cells::quoted(unknown),
                PARTS.join(", ")
            ));
        }
        let columns = &mut Columns::default();
        let key: Vec<String> = part(job, "key", "a list of columns' names")?.unwrap_or_default();
        let key: Vec<_> =
            key.iter().map(|name| columns.number_of(name.trim_start_matches("{{").trim_end_matches("}}"))).collect();
        let mut steps = |part| steps_of(part, job.get(part), columns);
        let (setup, prepare, commit, confirm) =
            (steps("setup")?, steps("prepare")?, steps("commit")?, steps("confirm")?);
        let (rejected, lookup) = (refusal_of(job, columns)?, lookup_of(job, columns)?);
        let columns = std::mem::take(&mut columns.0);
        let key = if key.is_empty() { (0..columns.len()).collect() } else { key };
        let about = part(job, "about", "a text")?.unwrap_or_default();
        Ok(Self { about, columns, key, setup, prepare, commit, confirm, rejected, lookup })
    }

    fn check(&self, mode: Mode, settings: &Settings) -> Result<(), String> {
        self.setup.iter().chain(self.row_steps()).try_for_each(|step| step.sample(mode, settings).map(drop))?;
        let shows_success =
            |step: &JobStep| matches!(step.sample(mode, settings), Ok(Some(step)) if signs::may_show_success(&step));
        if let Some(step) = self.setup.iter().find(|step| step.has_cells() || step.keep.is_some()) {
            return Err(format!(
                "{}: setup runs for no row, so it takes no placeholder and keeps nothing.",
                step.place
            ));
        }
        let problem = if self.prepare.is_empty() {
            "prepare: is required: the steps that fill in one row, and change nothing lasting."
        } else if !self.commits() && self.rejected.is_some() {
            "rejected: needs a commit, since a job without one sends nothing."
        } else if self.commits() && self.columns.is_empty() {
            "prepare: uses no column, so every row would be the same. Put {{Column}} in place of each value."
        } else if self.commits() && !self.confirm.iter().any(shows_success) {
            "confirm: is needed with commit, and must show that it worked: a wait for a text, css, url or gone."
        } else {
            return Ok(());
        };
        Err(problem.into())
    }

    pub fn checked(job: &Value, mode: Mode, settings: &Settings) -> Result<Self> {
        let job = Self::parse(job).and_then(|job| job.check(mode, settings).map(|()| job));
        job.map_err(|problem| Code::InvalidArgument.because(problem))
    }

    pub fn load(path: &Path, mode: Mode, settings: &Settings) -> Result<Self> {
        let in_file = |problem: String| Code::InvalidArgument.because(format!("{}: {problem}", path.display()));
        let text = files::read_text(path, MAX_BYTES)?;
        // A missing comma is more likely a slip than meant.
        let options = jsonc_parser::ParseOptions { allow_missing_commas: false, ..Default::default() };
        let job: Value =
            jsonc_parser::parse_to_serde_value(&text, &options).map_err(|cause| in_file(format!("{cause}.")))?;
        Self::checked(&job, mode, settings).map_err(|error| in_file(error.message))
    }

    pub fn commits(&self) -> bool {
        !self.commit.is_empty()
    }

    pub fn has_lookup(&self) -> bool {
        self.lookup.is_some()
    }

    fn row_steps(&self) -> impl Iterator<Item = &JobStep> {
        let lookup = self.lookup.iter().flat_map(|lookup| &lookup.steps);
        self.prepare.iter().chain(&self.commit).chain(&self.confirm).chain(lookup)
    }

    /// The names of the results' columns that steps fill.
    pub fn kept_columns(&self) -> Vec<String> {
        let mut columns = Vec::new();
        for name in self.row_steps().filter_map(|step| step.keep.clone()) {
            columns.extend((!columns.contains(&name)).then_some(name));
        }
        columns
    }

    fn rejected_for(&self, row: &[&str]) -> Result<Option<Condition>, BadCell> {
        Ok(match &self.rejected {
            None => None,
            Some(Refusal::Css(css)) => Some(Condition::Element { locator: Locator::Css(css.clone()), shown: true }),
            Some(Refusal::Text(text)) => {
                Some(Condition::Text { text: text.fill_name(row).map_err(in_step("rejected"))?, shown: true })
            }
        })
    }

    /// A blank cell shows as nothing, or as a dash, and is not looked for.
    fn sought_cells(lookup: &Lookup, row: &[&str]) -> Result<Vec<String>, BadCell> {
        let cells = lookup.row.iter().map(|cell| cell.fill(row)).collect::<Result<Vec<_>, _>>();
        let mut cells = cells.map_err(in_step("lookup.row"))?;
        if lookup.row.iter().zip(&cells).all(|(template, cell)| !template.has_cells() || cell.trim().is_empty()) {
            return Err(in_step("lookup.row")("Every cell that the lookup goes by is blank.".into()));
        }
        cells.retain(|cell| !cell.trim().is_empty());
        Ok(cells)
    }

    /// Quick enough for every row of a large file. `for_row` also looks at the files that a row names.
    pub fn check_cells(&self, row: &[&str]) -> Result<(), BadCell> {
        for step in self.row_steps().filter(|step| step.has_cells()) {
            step.arguments(row).map_err(in_step(&step.place))?;
        }
        self.rejected_for(row)?;
        self.lookup.iter().try_for_each(|lookup| Self::sought_cells(lookup, row).map(drop))
    }

    pub fn setup(&self, mode: Mode, settings: &Settings) -> Result<Vec<ReadyStep>, BadCell> {
        ready(&self.setup, &[], mode, settings)
    }

    pub fn for_row(&self, row: &[&str], mode: Mode, settings: &Settings) -> Result<ReadyRow, BadCell> {
        let ready = |steps| ready(steps, row, mode, settings);
        let lookup = match &self.lookup {
            Some(lookup) => Some(ReadyLookup { steps: ready(&lookup.steps)?, row: Self::sought_cells(lookup, row)? }),
            None => None,
        };
        let (prepare, commit, confirm) = (ready(&self.prepare)?, ready(&self.commit)?, ready(&self.confirm)?);
        Ok(ReadyRow { prepare, commit, confirm, rejected: self.rejected_for(row)?, lookup }.paced())
    }
}

impl ReadyRow {
    /// Lets each step overlap with the next. A value is settled in full before the next part begins.
    fn paced(mut self) -> Self {
        let borders = [self.prepare.len(), self.prepare.len() + self.commit.len()];
        let mut steps: Vec<_> = self.prepare.iter_mut().chain(&mut self.commit).chain(&mut self.confirm).collect();
        for at in 1..steps.len() {
            let Ok([step, next]) = steps.get_disjoint_mut([at - 1, at]) else { continue };
            let is_value_of_next_part = borders.contains(&at) && next.op().is_some_and(Op::sets_value);
            if !next.optional && !is_value_of_next_part {
                step.step.request.lead_to(&next.step.request);
            }
        }
        self
    }
}

fn ready(steps: &[JobStep], row: &[&str], mode: Mode, settings: &Settings) -> Result<Vec<ReadyStep>, BadCell> {
    steps
        .iter()
        .filter_map(|step| step.for_row(row, mode, settings).map_err(in_step(&step.place)).transpose())
        .collect()
}
