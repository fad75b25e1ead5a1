//! A record is a key and its rows: one, or as many as it has lines.

use std::collections::HashMap;

use super::{
    key::{self, Fingerprint},
    sheet::Sheet,
    totals,
};
use crate::jobs::definition::{
    job::Job,
    stage::Unusable,
    steps::Cells,
    value::{BadCell, Flaw},
};

pub const MAX_LINES: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Keyed,
    Totals,
    /// Its key's cells are all blank, and it continues no record.
    Keyless,
}

pub struct Record {
    pub kind: Kind,
    pub key: String,
    /// Positions in the sheet.
    pub rows: Vec<usize>,
}

/// Every row of the sheet is in one record. They come in the order of their first rows.
pub fn group(job: &Job, sheet: &Sheet) -> Vec<Record> {
    let (mut records, mut by_key) = (Vec::<Record>::new(), HashMap::new());
    let mut above: Option<usize> = None;
    for (at, (row, is_total)) in sheet.rows.iter().zip(totals::find(job, sheet)).enumerate() {
        let cells: Vec<_> = sheet.used(row).map(|cell| cell.text.as_str()).collect();
        let key_cells: Vec<_> = job.key.iter().map(|&at| cells[at]).collect();
        let (key, is_blank) = (key::key_of(&key_cells), key_cells.iter().all(|cell| cell.is_empty()));
        let kind = match () {
            () if is_total => Kind::Totals,
            () if is_blank && (job.keeps_ledger() || job.line_columns.is_some()) => Kind::Keyless,
            () => Kind::Keyed,
        };
        let owner = job.line_columns.as_ref().and_then(|columns| match kind {
            Kind::Keyed => Some(*by_key.entry(key.clone()).or_insert(records.len())),
            Kind::Keyless if columns.iter().any(|&at| !cells[at].is_empty()) => above,
            _ => None,
        });
        above = owner.or(above);
        match owner.and_then(|owner| records.get_mut(owner)) {
            Some(record) => record.rows.push(at),
            None => records.push(Record { kind, key, rows: vec![at] }),
        }
    }
    records
}

impl Record {
    pub fn first_number(&self, sheet: &Sheet) -> usize {
        sheet.rows[self.rows[0]].number
    }

    pub fn key_cells<'a>(&self, job: &Job, sheet: &'a Sheet) -> Vec<&'a str> {
        let cells: Vec<_> = sheet.used(&sheet.rows[self.rows[0]]).collect();
        job.key.iter().map(|&at| cells[at].text.as_str()).collect()
    }

    /// The key and the fingerprint that it has in a ledger of format 1.
    pub fn in_format_1(&self, job: &Job, sheet: &Sheet) -> (String, Fingerprint) {
        let cells: Vec<_> = sheet.used(&sheet.rows[self.rows[0]]).map(|cell| cell.former_text().to_owned()).collect();
        let key = key::key_of(&job.key.iter().map(|&at| &cells[at]).collect::<Vec<_>>());
        let fingerprint = Fingerprint::new(&key, &job.columns, &[cells]);
        (key, fingerprint)
    }

    fn texts(&self, sheet: &Sheet) -> impl Iterator<Item = Vec<String>> {
        self.rows.iter().map(|&at| sheet.used(&sheet.rows[at]).map(|cell| cell.text.clone()).collect())
    }

    /// The positions of its rows that are lines. One that has only the head's cells is none.
    pub fn line_rows(&self, job: &Job, sheet: &Sheet) -> Vec<usize> {
        let Some(columns) = &job.line_columns else { return Vec::new() };
        let is_line =
            |(_, cells): &(_, Vec<String>)| columns.is_empty() || columns.iter().any(|&at| !cells[at].is_empty());
        self.rows.iter().copied().zip(self.texts(sheet)).filter(is_line).map(|(at, _)| at).collect()
    }

    /// A cell of the head may stand in any of its rows.
    pub fn cells(&self, job: &Job, sheet: &Sheet) -> Cells {
        let rows: Vec<_> = self.texts(sheet).collect();
        let first_filled =
            |at: usize| rows.iter().map(|row| &row[at]).find(|cell| !cell.is_empty()).cloned().unwrap_or_default();
        let head: Vec<_> = (0..job.columns.len()).map(first_filled).collect();
        let is_of_line = |at| job.line_columns.as_ref().is_some_and(|columns| columns.contains(&at));
        let line = |row: usize| {
            let cells = sheet.used(&sheet.rows[row]).enumerate();
            cells.map(|(at, cell)| if is_of_line(at) { cell.text.clone() } else { head[at].clone() }).collect()
        };
        Cells { lines: self.line_rows(job, sheet).into_iter().map(line).collect(), head }
    }

    /// Sorting the sheet may move a record's lines, which changes nothing.
    pub fn fingerprint(&self, job: &Job, cells: &Cells) -> Fingerprint {
        let mut rows = if cells.lines.is_empty() { vec![cells.head.clone()] } else { cells.lines.clone() };
        rows.sort();
        Fingerprint::new(&self.key, &job.columns, &rows)
    }

    /// A cell that is used outside the lines, and that another of its rows gives otherwise.
    pub fn disagreement(&self, job: &Job, sheet: &Sheet, cells: &Cells) -> Option<Unusable> {
        let of_lines = job.line_columns.as_ref()?;
        let differs = |row: Vec<String>| {
            let is_other = |(at, cell): &(usize, String)| {
                !of_lines.contains(at) && !cell.is_empty() && key::key_of(&[cell]) != key::key_of(&[&cells.head[*at]])
            };
            row.into_iter().enumerate().find(is_other)
        };
        let (at, cell) = self.texts(sheet).find_map(differs)?;
        Some(Unusable {
            step: String::new(),
            line: 0,
            cell: BadCell { column: job.columns[at].clone(), cell, flaw: Flaw::LinesDisagree },
        })
    }
}
