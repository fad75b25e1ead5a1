//! Where each record of a run stands, and the summary of that.

use std::{collections::BTreeSet, sync::Arc};

use super::wording;
use crate::{
    html::Language,
    jobs::{
        definition::job::Job,
        input::{record::Record, sheet::Sheet},
        state::{plan::Planned, reason::StopReason, standing::Standing},
    },
    output::job::{Counts, Problem, Summary},
    secrets::{MASK, Secrets, fields},
    text,
};

const MAX_PROBLEMS: usize = 10;
const MAX_PROBLEM_CHARS: usize = 400;

pub struct Board {
    pub job: Arc<Job>,
    pub sheet: Arc<Sheet>,
    pub records: Vec<Planned>,
    /// That of a record in hand stays as it was, until the record is finished.
    pub standings: Vec<Standing>,
    /// Of rows.
    counts: Counts,
    /// The positions of the records that the user should hear of.
    problems: BTreeSet<usize>,
    rehearsed: Option<usize>,
    /// The columns that a held request has carried. None until a row is done.
    pub checked: Option<BTreeSet<usize>>,
    /// The columns that are named like a password, or were written into a password field.
    pub password_columns: BTreeSet<usize>,
}

impl Board {
    pub fn new(job: Arc<Job>, sheet: Arc<Sheet>, records: Vec<Planned>, is_dry_run: bool) -> Self {
        let mut board = Self {
            standings: records.iter().map(|record| record.standing(&job)).collect(),
            password_columns: (0..job.columns.len()).filter(|&at| fields::names_password(&job.columns[at])).collect(),
            counts: Counts::default(),
            problems: BTreeSet::new(),
            rehearsed: is_dry_run.then_some(0),
            checked: None,
            job,
            sheet,
            records,
        };
        (0..board.records.len()).for_each(|at| board.count(at));
        board
    }

    fn count(&mut self, at: usize) {
        let (standing, rows) = (&self.standings[at], self.records[at].record.rows.len());
        *self.counts.of_mut(standing.status) += rows;
        self.rehearsed = self.rehearsed.map(|count| count + rows * usize::from(standing.is_rehearsed()));
        self.problems.extend(standing.is_problem().then_some(at));
    }

    /// Gives what it replaces.
    fn set(&mut self, at: usize, standing: Standing) -> Standing {
        let (before, rows) = (std::mem::replace(&mut self.standings[at], standing), self.records[at].record.rows.len());
        *self.counts.of_mut(before.status) -= rows;
        self.rehearsed = self.rehearsed.map(|count| count - rows * usize::from(before.is_rehearsed()));
        self.problems.remove(&at);
        self.count(at);
        before
    }

    /// Shows a record's state as it is now, and gives what was shown before.
    pub fn show(&mut self, at: usize) -> Standing {
        self.set(at, self.records[at].standing(&self.job))
    }

    pub fn message(&self, at: usize, language: Language) -> String {
        let (record, standing) = (&self.records[at].record, &self.standings[at]);
        if standing.reasons.is_empty() && standing.stage.is_none() {
            return String::new();
        }
        let lines: Vec<_> =
            record.line_rows(&self.job, &self.sheet).iter().map(|&row| self.sheet.rows[row].number).collect();
        self.masked(record, &wording::of_standing(standing, &lines, language))
    }

    pub fn stop_message(&self, reason: &StopReason, language: Language) -> String {
        let is_quoted = |record: &&Record| matches!(reason, StopReason::ThreeFailures { row, .. } if *row == record.first_number(&self.sheet));
        let message = wording::of_stop(reason, language);
        self.records
            .iter()
            .map(|planned| &planned.record)
            .find(is_quoted)
            .map_or(message.clone(), |record| self.masked(record, &message))
    }

    /// A reason may quote the record's passwords.
    fn masked(&self, record: &Record, message: &str) -> String {
        let passwords = Secrets::default();
        for cells in record.rows.iter().map(|&row| self.sheet.used(&self.sheet.rows[row]).enumerate()) {
            cells
                .filter(|(column, _)| self.password_columns.contains(column))
                .for_each(|(_, cell)| passwords.add_stored(&cell.text));
        }
        passwords.mask(message)
    }

    /// For the report.
    pub fn shown_cell<'a>(&self, column: usize, cell: &'a str) -> &'a str {
        if self.password_columns.contains(&column) && !cell.is_empty() { MASK } else { cell }
    }

    /// The columns that the job writes or chooses, and that no request was held with.
    fn unchecked(&self) -> Option<Vec<String>> {
        let (checked, given) = (self.checked.as_ref()?, self.job.given_columns());
        Some(given.difference(checked).map(|&at| self.job.columns[at].clone()).collect())
    }

    pub fn summary(&self) -> Summary {
        let problem = |&at: &usize| Problem {
            row: self.records[at].record.first_number(&self.sheet),
            status: self.standings[at].status,
            message: text::shorten(&self.message(at, Language::English), MAX_PROBLEM_CHARS),
        };
        Summary {
            running: true,
            total: self.counts.total(),
            counts: self.counts.clone(),
            problems: self.problems.iter().take(MAX_PROBLEMS).map(problem).collect(),
            rehearsed: self.rehearsed,
            unchecked: self.unchecked(),
            ..Summary::default()
        }
    }

    /// What would hold if the process died with these records in hand.
    pub fn summary_if_cut_off(&mut self, in_hand: &BTreeSet<usize>) -> Summary {
        let shown: Vec<_> = in_hand.iter().map(|&at| (at, self.show(at))).collect();
        let summary = self.summary();
        shown.into_iter().for_each(|(at, standing)| drop(self.set(at, standing)));
        summary
    }
}
