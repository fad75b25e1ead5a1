//! Where each row of a run stands, as a summary for this process and, in a file, for others.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    ledger::{self, RowState},
    plan::Planned,
    rows::Rows,
};
use crate::{
    files,
    output::job::{Counts, Problem, Status, Summary},
    text,
};

const MAX_PROBLEMS: usize = 10;
const MAX_PROBLEM_CHARS: usize = 400;
const MAX_SUMMARY_BYTES: u64 = 1 << 20;
pub const REHEARSED: &str = "The dry run stopped it before its commit.";
pub const CUT_OFF: &str = "The commit began, and the run ended before anything showed what became of it.";

pub struct Board {
    pub rows: Rows,
    pub plan: Vec<Planned>,
    counts: Counts,
    /// The positions of the rows that the user should hear of.
    problems: BTreeSet<usize>,
    rehearsed: Option<usize>,
}

fn is_problem(state: &RowState) -> bool {
    !state.message.is_empty() && state.message != REHEARSED
}

impl Board {
    pub fn new(rows: Rows, plan: Vec<Planned>, is_dry_run: bool) -> Self {
        let mut counts = Counts::default();
        plan.iter().for_each(|row| *counts.of_mut(row.state.status) += 1);
        let problems = (0..plan.len()).filter(|&at| is_problem(&plan[at].state)).collect();
        Self { rows, plan, counts, problems, rehearsed: is_dry_run.then_some(0) }
    }

    /// Gives what it replaces.
    pub fn set(&mut self, at: usize, state: RowState) -> RowState {
        *self.counts.of_mut(self.plan[at].state.status) -= 1;
        *self.counts.of_mut(state.status) += 1;
        self.rehearsed = self.rehearsed.map(|count| count + usize::from(state.message == REHEARSED));
        self.problems.remove(&at);
        self.problems.extend(is_problem(&state).then_some(at));
        std::mem::replace(&mut self.plan[at].state, state)
    }

    pub fn summary(&self) -> Summary {
        let problem = |&at: &usize| Problem {
            row: self.rows.rows[at].number,
            status: self.plan[at].state.status,
            message: text::shorten(&self.plan[at].state.message_with_step(), MAX_PROBLEM_CHARS),
        };
        Summary {
            running: true,
            total: self.plan.len(),
            counts: self.counts.clone(),
            problems: self.problems.iter().take(MAX_PROBLEMS).map(problem).collect(),
            rehearsed: self.rehearsed,
            ..Summary::default()
        }
    }

    /// What would hold if the process died while this row is being sent.
    pub fn summary_if_cut_off(&mut self, at: usize) -> Summary {
        let now = self.set(at, RowState::new(Status::Unknown, "commit", CUT_OFF));
        let summary = self.summary();
        self.set(at, now);
        summary
    }
}

/// A job's latest summary, on the disk.
#[derive(Serialize, Deserialize)]
pub struct Notice {
    pub started: String,
    pub ledger: PathBuf,
    pub summary: Summary,
    pub if_cut_off: Option<Summary>,
}

impl Notice {
    /// Only `status` depends on it, so a run goes on where it cannot be written.
    pub fn post(&self, path: &Path) {
        files::write_atomically(path, serde_json::json!(self).to_string().as_bytes()).ok();
    }

    /// A run whose ledger nobody holds has died.
    pub fn read(path: &Path) -> Option<Self> {
        let read = || serde_json::from_slice::<Self>(&files::read_bytes(path, MAX_SUMMARY_BYTES).ok()?).ok();
        let notice = read()?;
        if !notice.summary.running || ledger::is_in_use(&notice.ledger) {
            return Some(notice);
        }
        // It may have ended since.
        let mut notice = read()?;
        if notice.summary.running {
            let stopped = Some("The process that ran it ended. Run it again to go on from there.".into());
            notice.summary = Summary { running: false, stopped, ..notice.if_cut_off.take().unwrap_or(notice.summary) };
        }
        Some(notice)
    }
}
