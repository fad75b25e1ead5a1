//! A job's file: how it is read and checked.

use std::{collections::BTreeSet, path::Path};

use serde_json::{Map, Value};

use super::{
    stage::{self, Lookup, Stage, StageId, part},
    step::{JobStep, Setting},
    steps::{Part, Steps},
    template::{Names, Template},
    value,
};
use crate::{
    error::{Code, Result},
    files,
};

pub const FORMAT: u64 = 1;
pub const MAX_BYTES: u64 = 1 << 20;
const MAX_STAGES: usize = 10;
pub const PARTS: [&str; 13] = [
    "format", "about", "key", "once", "setup", "prepare", "commit", "confirm", "rejected", "request", "lookup",
    "existing", "then",
];

/// What becomes of a record that the application has already.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Existing {
    Skip,
    Update,
}

pub struct Job {
    pub about: String,
    pub columns: Vec<String>,
    /// Positions in `columns`, in the order of their folded names, so that a job's columns may move.
    pub key: Vec<usize>,
    pub has_stated_key: bool,
    /// The columns that are used only inside a `for_each`. None without one.
    pub line_columns: Option<BTreeSet<usize>>,
    /// The names of the results' columns that steps fill.
    pub kept_columns: Vec<String>,
    pub setup: Steps,
    /// The first, any update, and then the further ones.
    pub stages: Vec<Stage>,
    pub existing: Option<Existing>,
    once: bool,
}

fn require_known(place: &str, parts: &Map<String, Value>, what: &str, known: &[&str]) -> Result<(), String> {
    match parts.keys().find(|name| !known.contains(&name.as_str())) {
        Some(other) => {
            Err(format!("{place}{}: is no part of {what}, which has {}.", value::quoted(other), known.join(", ")))
        }
        None => Ok(()),
    }
}

fn update_of(job: &Map<String, Value>, names: &mut Names) -> Result<(Option<Existing>, Option<Stage>), String> {
    match job.get("existing") {
        None | Some(Value::Null) => Ok((None, None)),
        Some(word) if word == "skip" => Ok((Some(Existing::Skip), None)),
        Some(Value::Object(parts)) => {
            require_known("existing.", parts, "an update", &stage::PARTS[..5])?;
            let mut parts = parts.clone();
            parts.extend(
                job.get("rejected")
                    .filter(|_| !parts.contains_key("rejected"))
                    .map(|sign| ("rejected".into(), sign.clone())),
            );
            Ok((Some(Existing::Update), Some(Stage::parse(StageId::Update, "existing.", &parts, names)?)))
        }
        Some(_) => Err(r#"existing: must be "skip", or {prepare, commit, confirm} that update the record."#.into()),
    }
}

fn further_stages(job: &Map<String, Value>, names: &mut Names) -> Result<Vec<Stage>, String> {
    let written: Vec<Map<String, Value>> = part(job, "then", "a list of stages")?.unwrap_or_default();
    if written.len() > MAX_STAGES {
        return Err(format!("then: takes up to {MAX_STAGES} stages."));
    }
    let mut stages: Vec<Stage> = Vec::new();
    for (at, parts) in written.iter().enumerate() {
        let place = format!("then[{at}].");
        require_known(&place, parts, "a stage", &[&["name"], &stage::PARTS[..]].concat())?;
        let name = parts.get("name").and_then(Value::as_str).map(str::trim).filter(|name| !name.is_empty());
        let id = StageId::Then(
            name.ok_or_else(|| format!("{place}name: is required. The ledger knows a stage by it."))?.into(),
        );
        if stages.iter().any(|earlier| earlier.id == id) {
            return Err(format!("{place}name: an earlier stage has that name."));
        }
        stages.push(Stage::parse(id, &place, parts, names)?);
    }
    Ok(stages)
}

impl Job {
    pub fn parse(job: &Value) -> Result<Self, String> {
        let job = job.as_object().ok_or("the job must be an object with a prepare.")?;
        if part(job, "format", "a number")?.is_some_and(|format: u64| format != FORMAT) {
            return Err(format!("format: this program reads format {FORMAT}. Update it to run this job."));
        }
        require_known("", job, "a job", &PARTS)?;
        let mut names = Names::default();
        let key: Vec<String> = part(job, "key", "a list of columns' names")?.unwrap_or_default();
        let key: Vec<_> =
            key.iter().map(|name| names.column(name.trim_start_matches("{{").trim_end_matches("}}"))).collect();
        let setup = Steps::parse("setup", job.get("setup"), Part::Other, &mut names)?;
        let first = Stage::parse(StageId::First, "", job, &mut names)?;
        let (existing, update) = update_of(job, &mut names)?;
        let stages = [first].into_iter().chain(update).chain(further_stages(job, &mut names)?).collect();
        let Names { columns, kept, of_head, has_lines, .. } = names;
        let has_stated_key = !key.is_empty();
        let mut key = if has_stated_key { key } else { (0..columns.len()).collect() };
        key.sort_by_key(|&at| value::folded(&columns[at]));
        key.dedup();
        Ok(Self {
            about: part(job, "about", "a text")?.unwrap_or_default(),
            once: part(job, "once", "true or false")?.unwrap_or_default(),
            line_columns: has_lines.then(|| (0..columns.len()).filter(|at| !of_head.contains(at)).collect()),
            kept_columns: kept,
            columns,
            key,
            has_stated_key,
            setup,
            stages,
            existing,
        })
    }

    fn check(&self, setting: Setting) -> Result<(), String> {
        self.setup.all().try_for_each(|step| step.sample(setting).map(drop))?;
        if let Some(step) = self.setup.all().find(|step| step.has_cells() || step.keep.is_some()) {
            return Err(format!(
                "{}: setup runs for no row, so it takes no placeholder and keeps nothing.",
                step.place
            ));
        }
        self.stages.iter().try_for_each(|stage| stage.check(setting))?;
        let goes_by_key = || {
            self.key_in_lookup().flat_map(Template::columns).collect::<BTreeSet<_>>()
                == self.key.iter().copied().collect()
        };
        let is_for_search =
            |step: &JobStep| step.templates().flat_map(Template::placeholders).all(|cell| cell.column().is_some());
        let problem = if self.keeps_ledger() && self.columns.is_empty() {
            "prepare: uses no column, so every row would be the same. Put {{Column}} in place of each value."
        } else if self.line_columns.is_some() && !self.has_stated_key {
            "key: is needed with for_each: the rows that have the same key are the lines of one record."
        } else if self.existing.is_none() {
            return Ok(());
        } else if !self.has_stated_key || self.search().is_none() || !self.stages[0].commits() {
            "existing: needs a key, a commit and a lookup, by which it finds the record."
        } else if !goes_by_key() {
            "lookup.row: must have each column of the key as a cell of its own, for existing to find the record by."
        } else if !self.search().is_some_and(|search| search.steps.all().all(is_for_search)) {
            "lookup.steps: run first with existing, so they cannot use what is kept later."
        } else {
            return Ok(());
        };
        Err(problem.into())
    }

    pub fn checked(job: &Value, setting: Setting) -> Result<Self> {
        let job = Self::parse(job).and_then(|job| job.check(setting).map(|()| job));
        job.map_err(|problem| Code::InvalidArgument.because(problem))
    }

    pub fn load(path: &Path, setting: Setting) -> Result<Self> {
        let in_file = |problem: String| Code::InvalidArgument.because(format!("{}: {problem}", path.display()));
        let text = files::read_text(path, MAX_BYTES)?;
        // A missing comma is more likely a slip than meant.
        let options = jsonc_parser::ParseOptions { allow_missing_commas: false, ..Default::default() };
        let job: Value =
            jsonc_parser::parse_to_serde_value(&text, &options).map_err(|cause| in_file(format!("{cause}.")))?;
        Self::checked(&job, setting).map_err(|error| in_file(error.message))
    }

    pub fn commits(&self) -> bool {
        self.stages.iter().any(Stage::commits)
    }

    /// Otherwise every run does every row.
    pub fn keeps_ledger(&self) -> bool {
        self.once || self.commits()
    }

    pub fn stage(&self, id: &StageId) -> Option<&Stage> {
        self.stages.iter().find(|stage| stage.id == *id)
    }

    /// The lookup by which `existing` finds a record, and which confirms an update.
    pub fn search(&self) -> Option<&Lookup> {
        self.stages.first()?.lookup.as_ref()
    }

    pub fn lookup_of(&self, id: &StageId) -> Option<&Lookup> {
        if *id == StageId::Update { self.search() } else { self.stage(id)?.lookup.as_ref() }
    }

    /// The cells of that lookup's row that are made of the key's alone.
    pub fn key_in_lookup(&self) -> impl Iterator<Item = &Template> + Clone {
        let is_of_key = |cell: &&Template| {
            cell.has_cells() && cell.placeholders().all(|each| each.column().is_some_and(|at| self.key.contains(&at)))
        };
        self.search().map_or(&[][..], |search| &search.row).iter().filter(is_of_key)
    }

    pub fn key_names(&self) -> Vec<String> {
        self.key.iter().map(|&at| value::folded(&self.columns[at])).collect()
    }

    pub fn steps(&self) -> impl Iterator<Item = &JobStep> {
        self.setup.all().chain(self.stages.iter().flat_map(Stage::steps))
    }

    /// The columns that steps write, choose, tick or upload.
    pub fn given_columns(&self) -> BTreeSet<usize> {
        let steps = self
            .stages
            .iter()
            .filter(|stage| stage.commits())
            .flat_map(|stage| stage.prepare.all().chain(stage.commit.all()));
        steps.flat_map(JobStep::given_columns).collect()
    }

    /// The origin of the first address that it goes to, whatever the row.
    pub fn site(&self) -> Option<String> {
        self.steps().find_map(JobStep::origin)
    }
}
