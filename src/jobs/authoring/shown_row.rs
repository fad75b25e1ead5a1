//! The row that a person is shown, and what the rest of its sheet tells of the columns.

use std::collections::HashSet;

use serde_json::{Map, json};

use super::{
    example::{Example, SEPARATORS},
    parts::names_key,
};
use crate::{
    error::{Error, Result},
    jobs::{
        definition::value,
        input::sheet::{Row, Sheet},
    },
    text,
};

const MAX_SHOWN_LINES: usize = 30;

pub struct ShownRow {
    sheet: Sheet,
    pub number: usize,
    pub has_rows_above: bool,
    /// Each column with its cell: of the row, and of those under it that may be its record's further lines.
    pub lines: Vec<Vec<(String, String)>>,
}

/// A 1 may be the first order's number.
fn is_word_for_yes_or_no(cell: &str) -> bool {
    cell.contains(char::is_alphabetic) && value::yes_or_no(cell).is_ok()
}

impl ShownRow {
    pub fn of(sheet: Sheet, from_row: Option<usize>) -> Result<Self> {
        let is_filled = |row: &&Row| !row.is_hidden && !row.cells.is_empty();
        let first = sheet.rows.iter().filter(is_filled).find(|row| Some(row.number) >= from_row);
        let first = first.ok_or_else(|| Error::invalid("rows", "there is no row to show."))?;
        let end = sheet.status_column.unwrap_or(sheet.columns.len());
        let columns: Vec<_> = sheet.columns[..end].iter().enumerate().filter(|(_, name)| !name.is_empty()).collect();
        let first_telling = || columns.iter().find(|(at, _)| !is_word_for_yes_or_no(first.text(*at)));
        let key = columns.iter().find(|(_, name)| names_key(name)).or_else(first_telling).map_or(0, |(at, _)| *at);
        let below = sheet.rows.iter().filter(is_filled).skip_while(|row| row.number <= first.number);
        let further = below.take_while(|row| ["", first.text(key)].contains(&row.text(key)));
        let cells = |row: &Row| columns.iter().map(|(at, name)| (text::squeeze(name), row.text(*at).into())).collect();
        let lines = [first].into_iter().chain(further).take(MAX_SHOWN_LINES).map(cells).collect();
        let has_rows_above = sheet.rows.iter().find(is_filled).is_some_and(|row| row.number < first.number);
        Ok(Self { number: first.number, has_rows_above, lines, sheet })
    }

    pub fn examples(&self) -> Vec<Example> {
        let example = |line: &Vec<(String, String)>| {
            Example::new(&line.iter().map(|(column, cell)| (column.clone(), json!(cell))).collect::<Map<_, _>>())
        };
        self.lines.iter().map(example).collect()
    }

    /// A further line has only what differs from the first.
    pub fn cells(&self) -> Vec<(String, String)> {
        let differs = |at: usize| self.lines.iter().any(|line| !["", &self.lines[0][at].1].contains(&&*line[at].1));
        let further = self.lines[1..].iter().flat_map(|line| line.iter().enumerate().filter(|(at, _)| differs(*at)));
        self.lines[0].iter().chain(further.map(|(_, cell)| cell)).cloned().collect()
    }

    pub fn columns(&self) -> impl Iterator<Item = &String> {
        self.lines[0].iter().map(|(column, _)| column)
    }

    pub fn column(&self, name: &str) -> impl Iterator<Item = &str> {
        let at = self.sheet.columns.iter().position(|column| text::squeeze(column) == name);
        self.sheet.rows.iter().filter(|row| !row.cells.is_empty()).filter_map(move |row| Some(row.text(at?)))
    }

    pub fn has_blanks(&self, column: &str) -> bool {
        self.column(column).any(str::is_empty)
    }

    pub fn has_repeats(&self, column: &str) -> bool {
        let mut seen = HashSet::new();
        !self.column(column).filter(|cell| !cell.is_empty()).all(|cell| seen.insert(cell))
    }

    pub fn separator_in(&self, column: &str) -> Option<&'static str> {
        SEPARATORS.into_iter().find(|sign| self.column(column).any(|cell| cell.contains(sign)))
    }
}
