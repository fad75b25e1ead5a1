//! Checks every row before the first one runs, and decides by the ledger what this run does with each.

use std::collections::HashMap;

use super::{
    cells,
    file::{BadCell, Job},
    ledger::{self, Entry, Identity, RowState},
    rows::{Row, Rows},
};
use crate::{
    error::{Error, Result},
    output::job::Status,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Task {
    Skip,
    Try,
    /// It may have been sent.
    LookUp,
    /// It may have been sent, and the user wants it sent again unless it is found.
    Retry,
}

pub struct Planned {
    pub key: String,
    pub task: Task,
    /// Where it stands before this run does anything.
    pub state: RowState,
}

impl From<BadCell> for RowState {
    fn from(BadCell { step, flaw }: BadCell) -> Self {
        RowState::new(Status::NotSent, &step, flaw)
    }
}

/// The folded names of the key's columns with their positions, in the order of those names.
pub fn key_columns(job: &Job) -> Vec<(String, usize)> {
    let mut columns: Vec<_> = job.key.iter().map(|&at| (cells::folded(&job.columns[at]), at)).collect();
    columns.sort();
    columns.dedup();
    columns
}

pub struct Planner<'a> {
    pub job: &'a Job,
    pub name: &'a str,
    pub rows: &'a Rows,
    pub entries: HashMap<String, Entry>,
    pub retry: &'a [usize],
}

impl Planner<'_> {
    fn identity(&self, key: &str, row: &Row) -> Identity {
        Identity::new(key.into(), &self.job.columns, &self.rows.used_cells(row))
    }

    fn flaw_of(&self, row: &Row) -> Option<RowState> {
        if self.rows.overflows(row) {
            let message = "The row has more cells than the header has columns. A cell with a separator needs quotes.";
            return Some(RowState::new(Status::NotSent, "", message));
        }
        self.job.check_cells(&self.rows.used_cells(row)).err().map(Into::into)
    }

    fn afresh(&self, row: &Row) -> (Task, RowState) {
        self.flaw_of(row).map_or((Task::Try, RowState::new(Status::Waiting, "", "")), |flaw| (Task::Skip, flaw))
    }

    fn after(&self, entry: Entry, row: &Row) -> (Task, RowState) {
        let (now, is_retried) = (self.identity(&entry.identity.key, row), self.retry.contains(&row.number));
        match entry.state.status {
            Status::Done => {
                let changed: Vec<_> =
                    now.changed_since(&entry.identity).iter().map(|&at| cells::quoted(&self.job.columns[at])).collect();
                let message = if !changed.is_empty() {
                    format!(
                        "Its cells have changed since it was sent ({}), and it was not sent again.",
                        changed.join(", ")
                    )
                } else if entry.job != self.name {
                    format!("It was sent by the job {}, which has the same ledger.", entry.job)
                } else {
                    String::new()
                };
                (Task::Skip, RowState { message, ..entry.state })
            }
            Status::Unknown if self.flaw_of(row).is_some() => (Task::Skip, entry.state),
            Status::Unknown if is_retried => (Task::Retry, entry.state),
            Status::Unknown => (if self.job.has_lookup() { Task::LookUp } else { Task::Skip }, entry.state),
            Status::Rejected if !is_retried && !now.has_news_since(&entry.identity) => (Task::Skip, entry.state),
            _ => self.afresh(row),
        }
    }

    fn duplicate(&self, key: &str, row: &Row, first: &Row) -> RowState {
        let is_same = self.identity(key, row) == self.identity(key, first);
        let difference = if is_same { "" } else { ", but other cells" };
        RowState::new(Status::Duplicate, "", format!("Row {} has the same key{difference}.", first.number))
    }

    pub fn plan(mut self) -> Result<Vec<Planned>> {
        if let Some(number) = self.retry.iter().find(|&&number| self.rows.rows.iter().all(|row| row.number != number)) {
            return Err(Error::invalid("retry", format!("there is no row {number}.")));
        }
        let (key_columns, mut first_rows, mut plan) =
            (key_columns(self.job), HashMap::<String, &Row>::new(), Vec::new());
        for row in &self.rows.rows {
            let cells = self.rows.used_cells(row);
            let key_cells: Vec<_> = key_columns.iter().map(|&(_, at)| cells[at]).collect();
            let key = ledger::key_of(&key_cells);
            let (task, state) = if !self.job.commits() {
                self.afresh(row)
            } else if key_cells.iter().all(|cell| cell.is_empty()) {
                (
                    Task::Skip,
                    RowState::new(Status::NotSent, "key", "The cells that tell this record from others are blank."),
                )
            } else if let Some(first) = first_rows.get(&key) {
                (Task::Skip, self.duplicate(&key, row, first))
            } else {
                first_rows.insert(key.clone(), row);
                match self.entries.remove(&key) {
                    Some(entry) => self.after(entry, row),
                    None => self.afresh(row),
                }
            };
            plan.push(Planned { key, task, state });
        }
        Ok(plan)
    }
}
