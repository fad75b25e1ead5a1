//! Checks every record before the first one runs, and finds each in the ledger.

use std::collections::{HashMap, HashSet};

use super::{
    event::{Event, Progress},
    machine::{self, State},
    reason::{Cause, Reason},
    standing::{self, Standing},
};
use crate::{
    error::{Error, Result},
    jobs::{
        definition::{
            job::Job,
            steps::Cells,
            template::{Kept, placeholder},
            value::{self, BadCell},
        },
        input::{
            key::{self, Fingerprint, Spellings},
            record::{self, Kind, MAX_LINES, Record},
            sheet::{Row, Sheet},
        },
    },
    output::job::Status,
    request::{HiddenRows, RunOptions},
};

/// What a ledger says of one key.
#[derive(Default)]
pub struct Known {
    pub state: State,
    /// As it was numbered then.
    pub row: usize,
    pub job: String,
    pub spellings: Spellings,
}

/// The last line about a key in a ledger of format 1.
pub struct Former {
    pub progress: Progress,
    pub row: usize,
    pub job: String,
    pub cells: Fingerprint,
    pub reasons: Vec<Reason>,
    pub kept: Kept,
}

#[derive(Default)]
pub struct History {
    pub known: HashMap<String, Known>,
    pub former: HashMap<String, Former>,
}

pub struct Planned {
    pub record: Record,
    pub state: State,
    /// Where the sheet alone decides, and nothing is run.
    pub fixed: Option<Standing>,
    /// It lies before `from_row`.
    pub is_left_out: bool,
    /// The job that sent it, where that is another.
    pub other_job: Option<String>,
    /// The key of format 1 under which it was found.
    pub former_key: Option<String>,
    /// Those that the run's options and the carrying over have caused, for the ledger.
    pub events: Vec<Event>,
}

impl Planned {
    pub fn standing(&self, job: &Job) -> Standing {
        let mut standing = self.fixed.clone().unwrap_or_else(|| standing::of(job, &self.state));
        if standing.status == Status::Done && standing.reasons.is_empty() {
            standing.reasons.extend(self.other_job.clone().map(|name| Cause::OtherJob(name).into()));
        }
        standing
    }

    pub fn apply(&mut self, event: Event) {
        self.state = machine::apply(std::mem::take(&mut self.state), event);
    }

    fn add(&mut self, event: Event) {
        self.events.push(event.clone());
        self.apply(event);
    }
}

/// A reason as the ledger keeps it, with a placeholder wherever it quotes a cell.
pub fn without_cells(reason: &mut Reason, job: &Job, cells: &Cells) {
    let mut quoted: Vec<_> =
        [&cells.head].into_iter().chain(&cells.lines).flat_map(|row| row.iter().zip(&job.columns)).collect();
    quoted.retain(|(cell, _)| cell.len() > 1);
    quoted.sort_by_key(|(cell, _)| std::cmp::Reverse(cell.len()));
    for text in reason.texts_mut() {
        let (mut rest, mut replaced) = (text.as_str(), String::new());
        while let Some(first) = rest.chars().next() {
            let found = quoted.iter().find(|(cell, _)| rest.starts_with(cell.as_str()));
            replaced += &found.map_or(first.to_string(), |(_, column)| placeholder(column));
            rest = &rest[found.map_or(first.len_utf8(), |(cell, _)| cell.len())..];
        }
        *text = replaced;
    }
}

/// Puts back the cells that are still what they were.
fn with_cells(state: &mut State, job: &Job, cells: &Cells) {
    for stage in state.stages.values_mut().filter(|stage| !stage.reasons.is_empty()) {
        let changed = state.visit.cells.changed_since(&stage.cells);
        let is_of_lines =
            |at| cells.lines.len() > 1 && job.line_columns.as_ref().is_some_and(|columns| columns.contains(&at));
        for (at, column) in job.columns.iter().enumerate().filter(|(at, _)| !changed.contains(at) && !is_of_lines(*at))
        {
            for text in stage.reasons.iter_mut().flat_map(Reason::texts_mut) {
                *text = text.replace(&placeholder(column), &cells.head[at]);
            }
        }
    }
}

struct Planner<'a> {
    job: &'a Job,
    name: &'a str,
    sheet: &'a Sheet,
    options: &'a RunOptions,
    retry: HashSet<usize>,
    skip: HashSet<usize>,
    history: History,
    /// The row of each key that may be stored and that this file lacks, by its spellings.
    missing: HashMap<u64, usize>,
    /// The same for format 1, by the key itself.
    missing_former: HashMap<String, usize>,
    /// The first row of each key, and its cells.
    firsts: HashMap<String, (usize, Fingerprint)>,
}

impl Planner<'_> {
    fn rows<'a>(&'a self, record: &'a Record) -> impl Iterator<Item = &'a Row> {
        record.rows.iter().map(|&at| &self.sheet.rows[at])
    }

    fn flaw_of(&self, record: &Record, cells: &Cells) -> Option<Reason> {
        if let Some(row) = self.rows(record).find(|row| self.sheet.overflows(row)) {
            return Some(Cause::Overflow { row: row.number }.into());
        }
        if cells.lines.len() > MAX_LINES {
            return Some(Cause::TooManyLines.into());
        }
        let of_key = self.job.key.iter().filter(|_| self.job.keeps_ledger()).find_map(|&at| {
            let flaw = value::require_value(&cells.head[at]).err()?;
            Some(
                Cause::BadCell(BadCell { column: self.job.columns[at].clone(), cell: cells.head[at].clone(), flaw })
                    .into(),
            )
        });
        let of_steps = || self.job.stages.iter().find_map(|stage| stage.check_cells(cells, None).err());
        record.disagreement(self.job, self.sheet, cells).or_else(of_steps).map(Reason::from).or(of_key)
    }

    /// The row that had this key in another spelling.
    fn respelled(&self, record: &Record) -> Option<usize> {
        let cells = record.key_cells(self.job, self.sheet);
        let in_new = || Spellings::of(&cells).0.iter().find_map(|digest| self.missing.get(digest)).copied();
        let in_former = || key::earlier_keys(&cells).iter().find_map(|key| self.missing_former.get(key)).copied();
        (!self.missing.is_empty())
            .then(in_new)
            .flatten()
            .or_else(|| (!self.missing_former.is_empty()).then(in_former).flatten())
    }

    fn recall(&mut self, planned: &mut Planned, now: &Fingerprint) {
        let other = |job: String| Some(job).filter(|job| job != self.name && !job.is_empty());
        if let Some(known) = self.history.known.remove(&planned.record.key) {
            (planned.state, planned.other_job) = (known.state, other(known.job));
        } else if !self.history.former.is_empty() {
            let (former_key, former_cells) = planned.record.in_format_1(self.job, self.sheet);
            let found =
                [&former_key, &planned.record.key].into_iter().find_map(|key| self.history.former.remove_entry(key));
            let Some((key, Former { progress, job, cells, reasons, kept, .. })) = found else { return };
            // Cells that are only read better now have not changed.
            let cells = if former_cells.changed_since(&cells).is_empty() && progress != Progress::Refused {
                now.clone()
            } else {
                cells
            };
            (planned.former_key, planned.other_job) = (Some(key), other(job));
            planned.add(Event::CarriedOver { progress, cells, reasons, kept });
        }
    }

    fn outside_ledger(&mut self, record: &Record, cells: &Fingerprint) -> Option<Standing> {
        let skips_hidden = self.options.hidden != Some(HiddenRows::Run);
        if record.kind == Kind::Totals {
            return Some(Standing::new(Status::Skipped, Cause::Totals));
        }
        if skips_hidden && self.rows(record).all(|row| row.is_hidden) {
            return Some(Standing::new(Status::Skipped, Cause::Hidden));
        }
        if record.kind == Kind::Keyless {
            let is_named = self.rows(record).any(|row| self.skip.contains(&row.number));
            return Some(if is_named {
                Standing::new(Status::Skipped, Cause::ByHand)
            } else {
                Standing::new(Status::NotSent, Cause::BlankKey)
            });
        }
        let number = record.first_number(self.sheet);
        let (row, first) = self.firsts.entry(record.key.clone()).or_insert((number, cells.clone()));
        // Keys that have lost their digits look alike, and are no duplicates.
        let is_whole = record.key_cells(self.job, self.sheet).iter().all(|cell| value::require_value(cell).is_ok());
        let is_duplicate = *row != number && self.job.keeps_ledger() && is_whole;
        is_duplicate.then(|| Standing::new(Status::Duplicate, Cause::Duplicate { row: *row, differs: first != cells }))
    }

    fn plan(&mut self, record: Record) -> Planned {
        let (job, cells) = (self.job, record.cells(self.job, self.sheet));
        let (now, is_left_out) = (record.fingerprint(job, &cells), is_before_start(&record, self.sheet, self.options));
        let names = |numbers: &HashSet<usize>| self.rows(&record).any(|row| numbers.contains(&row.number));
        let (is_retried, is_skipped) = (names(&self.retry), names(&self.skip));
        let hidden_line = self
            .rows(&record)
            .find(|row| row.is_hidden && self.options.hidden != Some(HiddenRows::Run))
            .map(|row| row.number);
        let fixed = self.outside_ledger(&record, &now);
        let mut planned = Planned {
            record,
            state: State::default(),
            fixed,
            is_left_out,
            other_job: None,
            former_key: None,
            events: Vec::new(),
        };
        if planned.fixed.is_some() {
            return planned;
        }
        self.recall(&mut planned, &now);
        planned.apply(Event::RunBegan { cells: now });
        with_cells(&mut planned.state, job, &cells);
        let is_new = planned.state.stages.values().all(|stage| stage.progress == Progress::Unsent);
        let is_open = planned.state.current_stage(job).is_some();
        if is_open && !planned.state.is_set_aside && (is_skipped || (is_left_out && is_new)) {
            planned.add(Event::SetAside);
        }
        if !is_open || is_left_out || (planned.state.is_set_aside && !is_retried) {
            return planned;
        }
        let is_own = planned.state.may_be_stored() || is_retried;
        let respelled =
            (!is_own).then(|| self.respelled(&planned.record)).flatten().map(|row| Cause::Respelled { row }.into());
        let flaw = hidden_line
            .map(|row| Cause::HiddenLine { row }.into())
            .or_else(|| self.flaw_of(&planned.record, &cells))
            .or(respelled);
        if is_retried {
            planned.add(Event::Retry);
        }
        if let Some(flaw) = flaw {
            planned.apply(Event::Failed { reasons: vec![flaw], is_final: true });
        }
        planned
    }
}

fn is_before_start(record: &Record, sheet: &Sheet, options: &RunOptions) -> bool {
    options.from_row.is_some_and(|first| record.first_number(sheet) < first)
}

fn require_sense(sheet: &Sheet, records: &[Record], options: &RunOptions) -> Result<()> {
    let in_run = || {
        records
            .iter()
            .filter(|record| !is_before_start(record, sheet, options))
            .flat_map(|record| &record.rows)
            .map(|&at| &sheet.rows[at])
    };
    let numbers: HashSet<_> = in_run().map(|row| row.number).collect();
    if let Some(number) = options.retry.iter().find(|number| !numbers.contains(number)) {
        return Err(Error::invalid("retry", format!("there is no row {number}.")));
    }
    // A range may take in blank rows.
    let (first, last) = (sheet.rows.first().map_or(0, |row| row.number), sheet.rows.last().map_or(0, |row| row.number));
    if let Some(number) = options.skip.iter().find(|number| !(first..=last).contains(number)) {
        return Err(Error::invalid("skip", format!("there is no row {number}.")));
    }
    if let Some(number) = options.skip.iter().find(|number| options.retry.contains(number)) {
        return Err(Error::invalid("skip, retry", format!("both name row {number}.")));
    }
    match (in_run().filter(|row| row.is_hidden).count(), options.hidden) {
        (count @ 1.., None) => Err(Error::invalid(
            "hidden",
            format!(
                "{count} of the rows are hidden or filtered out. Give hidden as skip to leave them out, or as run to send them too."
            ),
        )),
        _ => Ok(()),
    }
}

pub fn plan(job: &Job, name: &str, sheet: &Sheet, options: &RunOptions, history: History) -> Result<Vec<Planned>> {
    let records = record::group(job, sheet);
    require_sense(sheet, &records, options)?;
    let former_keys =
        records.iter().filter(|_| !history.former.is_empty()).map(|record| record.in_format_1(job, sheet).0);
    let in_file: HashSet<_> = records.iter().map(|record| record.key.clone()).chain(former_keys).collect();
    let missing = history.known.iter().filter(|(key, known)| !in_file.contains(*key) && known.state.may_be_stored());
    let missing = missing.flat_map(|(_, known)| known.spellings.0.iter().map(|digest| (*digest, known.row))).collect();
    let is_stored = |former: &Former| matches!(former.progress, Progress::Sent | Progress::Done);
    let missing_former = history.former.iter().filter(|(key, former)| !in_file.contains(*key) && is_stored(former));
    let missing_former = missing_former.map(|(key, former)| (key.clone(), former.row)).collect();
    let [retry, skip] = [&options.retry, &options.skip].map(|numbers| numbers.iter().copied().collect());
    let mut planner =
        Planner { job, name, sheet, options, retry, skip, history, missing, missing_former, firsts: HashMap::new() };
    Ok(records.into_iter().map(|record| planner.plan(record)).collect())
}
