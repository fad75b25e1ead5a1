//! Finds the header among a sheet's titles and notes.

use std::cmp::Reverse;

use super::cell::Row;
use crate::jobs::definition::value::folded;

/// Titles and notes may fill this many rows above the header.
pub const MAX_TITLE_ROWS: usize = 50;
const MAX_HEADER_ROWS: usize = 4;

#[derive(Default)]
pub struct Header {
    pub columns: Vec<String>,
    /// The position of the first row under it.
    pub end: usize,
    /// How many of the needed columns it has.
    pub found: usize,
}

/// A column is called by the lowest of its headings, unless the job uses a higher one.
fn spanning(rows: &[Row], end: usize, needed: &[String]) -> Header {
    let name_of = |at| {
        let headings = || rows.iter().rev().map(move |row| row.text(at)).filter(|text| !text.is_empty());
        let used = headings().find(|heading| needed.contains(&folded(heading)));
        used.or(headings().next()).unwrap_or_default().to_owned()
    };
    let columns: Vec<_> = (0..rows.iter().map(|row| row.cells.len()).max().unwrap_or(0)).map(name_of).collect();
    let names: Vec<_> = columns.iter().map(|name| folded(name)).collect();
    Header { found: needed.iter().filter(|name| names.contains(name)).count(), columns, end }
}

/// The likeliest one. It goes on over the rows that are merged with it, or that hold the columns which it lacks.
pub fn find(rows: &[Row], needed: &[String]) -> Header {
    let needed: Vec<_> = needed.iter().map(|name| folded(name)).collect();
    let from = |first: usize, least: usize| {
        let merged = rows.iter().skip(first + least).take_while(|row| row.is_merged_up).count();
        let end = rows.len().min(first + MAX_HEADER_ROWS.min(least + merged));
        (first, least, spanning(&rows[first..end], end, &needed))
    };
    let fit = |(first, least, header): &(usize, usize, Header)| {
        // Where none has any, the first row of several cells is what the user hears of.
        let has_several = header.found == 0 && header.columns.iter().filter(|name| !name.is_empty()).count() > 1;
        (header.found, Reverse(*least), has_several, Reverse(*first))
    };
    let candidates = (0..rows.len().min(MAX_TITLE_ROWS)).flat_map(|first| [from(first, 1), from(first, 2)]);
    candidates.max_by_key(fit).map(|(.., header)| header).unwrap_or_default()
}

/// The first of several readings or sheets that has the most of the needed columns.
pub fn best_of<T>(candidates: impl Iterator<Item = (T, Vec<Row>)>, needed: &[String]) -> Option<(T, Vec<Row>)> {
    candidates.min_by_key(|(_, rows)| Reverse(find(rows, needed).found))
}
