//! Sums up a calendar that has opened, which would otherwise fill `changes` with its days. The page script finds it.

use std::ops::Range;

use crate::page::read::tree::Line;

/// Where fewer of a calendar's lines are new, a day was picked in it, and those lines are told.
const MIN_NEW_LINES: usize = 28;

pub struct Calendar {
    pub lines: Range<usize>,
    pub summary: String,
}

/// `came` holds places in `lines`.
pub fn among(lines: &[Line], came: &[usize]) -> Option<Calendar> {
    let own: Vec<_> = came.iter().filter_map(|&at| Some((at, lines[at].calendar.as_deref()?))).collect();
    let (first, last) = (own.first()?.0, own.last()?.0);
    let mut months: Vec<_> = own.iter().map(|(_, summary)| *summary).collect();
    months.dedup();
    let summary = format!("{}. Click a day by its text, or take a snapshot", months.join("; "));
    (own.len() >= MIN_NEW_LINES).then_some(Calendar { lines: first..last + 1, summary })
}
