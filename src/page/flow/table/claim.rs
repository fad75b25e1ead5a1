//! Whether the rows that were read are the whole table. Only what was observed can say so.

use std::{collections::BTreeSet, ops::RangeInclusive};

use crate::page::script::answers::{Omission, TableState};

/// A count in the markup may take in a footer.
const DECLARED_SLACK: usize = 1;

/// Something that was seen to go wrong.
#[derive(Clone, Debug, PartialEq)]
pub enum Flaw {
    NotAskedForAll,
    NoFirstPage,
    PagerStuck,
    PagerJumped,
    /// A page showed no records, or not as many as it stated.
    ShortPage,
    RowsRepeated,
    RowsChanged,
    RowsNotDrawn,
    GapInRows,
    BlankRows,
    Redrawn,
    ColumnsLeftOut,
    StillLoading,
    FailedRequest(String),
    PendingRequest,
    OverMaxRows(usize),
    OverMaxBytes(usize),
    OverResultSize,
    TimeRanOut,
    Stopped(String),
}

#[derive(Default)]
pub struct Evidence {
    pub saw_first_row: bool,
    pub saw_last_row: bool,
    /// All rows, and those that are no group's name, notice or footer.
    pub rows: usize,
    pub records: usize,
    /// Every total that the page has stated meanwhile.
    pub stated_totals: BTreeSet<usize>,
    pub declared_rows: usize,
    /// How many records the count of its pages allowed, before their size was changed.
    pub paged_records: Option<RangeInclusive<usize>>,
    /// A control beside the table's end that may lead on.
    pub lead: Option<String>,
    pub omissions: Vec<Omission>,
    /// The page that was read last, and how many the page says there are.
    pub last_page: Option<(usize, usize)>,
    pub flaws: Vec<Flaw>,
}

impl Evidence {
    pub fn note(&mut self, state: &TableState) {
        self.stated_totals.extend(state.counts.total);
        self.declared_rows = state.declared;
        self.last_page = state.counts.page.zip(state.counts.pages);
    }
}

impl Flaw {
    fn reason(&self) -> String {
        match self {
            Flaw::NotAskedForAll => "These are only the rows on show. Give all for the rest.".into(),
            Flaw::NoFirstPage => "The pager would not go to its first page.".into(),
            Flaw::PagerStuck => "The pager was pressed, and the rows did not change.".into(),
            Flaw::PagerJumped => "The pager did not lead to the next page.".into(),
            Flaw::ShortPage => "A page did not show all of its rows.".into(),
            Flaw::RowsRepeated => {
                "A page repeated rows of an earlier one, so the table may have changed meanwhile.".into()
            }
            Flaw::RowsChanged => "The rows changed while they were read.".into(),
            Flaw::RowsNotDrawn => "The list did not draw the rows that were scrolled to.".into(),
            Flaw::GapInRows => "The rows that were scrolled to did not follow on those before.".into(),
            Flaw::BlankRows => "Some rows stayed empty, and may not have loaded.".into(),
            Flaw::Redrawn => "The table was drawn anew while it was read.".into(),
            Flaw::ColumnsLeftOut => "The grid has columns that it does not draw. Try a wider viewport.".into(),
            Flaw::StillLoading => "The table still shows that it is loading.".into(),
            Flaw::FailedRequest(url) => format!("A request failed while the table was read: {url}"),
            Flaw::PendingRequest => "A request that may bring more rows has not been answered.".into(),
            Flaw::OverMaxRows(limit) => {
                format!("There are more rows than max_rows ({limit}). Raise it, or give a file.")
            }
            Flaw::OverMaxBytes(limit) => {
                format!("The rows hold more than {} MB of text. Give columns, or filter the table.", limit >> 20)
            }
            Flaw::OverResultSize => "The rows are too long for one result. Give a file.".into(),
            Flaw::TimeRanOut => "Time ran out. Give a larger timeout_ms.".into(),
            Flaw::Stopped(cause) => format!("It stopped early: {cause}"),
        }
    }
}

/// Why the rows cannot be called the whole table. None where both ends were seen, and nothing contradicts it.
pub fn doubt(evidence: &Evidence) -> Option<String> {
    let Evidence { rows, records, stated_totals, .. } = evidence;
    if let Some(flaw) = evidence.flaws.first() {
        return Some(flaw.reason());
    }
    let total = stated_totals.last();
    if let (Some(least), Some(most)) = (stated_totals.first(), total)
        && least != most
    {
        return Some(format!("The stated total changed between {least} and {most} while the table was read."));
    }
    if let Some(total) = total.filter(|&total| total != rows && total != records) {
        return Some(format!("The page states a total of {total}, and {records} rows were found."));
    }
    if evidence.declared_rows > rows + DECLARED_SLACK
        || evidence.paged_records.as_ref().is_some_and(|range| range.start() > rows)
    {
        return Some("The table says that it has more rows.".into());
    }
    let applies = |omission: &&Omission| {
        (omission.least_rows..=omission.most_rows.unwrap_or(usize::MAX)).contains(records)
            && (omission.is_stated || total.is_none())
    };
    if let Some(Omission { sign, .. }) = evidence.omissions.iter().find(applies) {
        return Some(format!("The table may show only some of its rows, going by {sign}."));
    }
    // A total that agrees has counted every row, whatever else stands beside the table.
    if total.is_some() {
        return None;
    }
    if let Some((page, pages)) = evidence.last_page.filter(|(page, pages)| page < pages) {
        return Some(format!("This is page {page} of {pages}, and no way on was found."));
    }
    let is_counted = evidence.paged_records.as_ref().is_some_and(|range| range.contains(records));
    match (evidence.lead.as_ref().filter(|_| !is_counted), evidence.saw_first_row, evidence.saw_last_row) {
        (Some(lead), ..) => {
            Some(format!("Beside the table, {lead} may lead to more rows, and was too unclear to press."))
        }
        (None, false, _) => Some("There may be rows before these, and no way back to them was found.".into()),
        (None, _, false) => Some("The table's end was not seen.".into()),
        (None, true, true) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_whole_only_with_both_ends_and_nothing_against_it() {
        let seen =
            || Evidence { saw_first_row: true, saw_last_row: true, rows: 10, records: 10, ..Evidence::default() };
        assert_eq!(doubt(&seen()), None);
        assert_eq!(doubt(&Evidence { lead: Some("a button".into()), stated_totals: [10].into(), ..seen() }), None);
        let cut_after = |least_rows| Omission { least_rows, is_stated: true, ..Omission::default() };
        assert_eq!(doubt(&Evidence { omissions: vec![cut_after(1000)], last_page: Some((3, 3)), ..seen() }), None);
        for doubtful in [
            Evidence::default(),
            Evidence { saw_last_row: false, ..seen() },
            Evidence { saw_first_row: false, ..seen() },
            Evidence { stated_totals: [50].into(), ..seen() },
            Evidence { stated_totals: [8, 10].into(), ..seen() },
            Evidence { last_page: Some((1, 3)), ..seen() },
            Evidence { omissions: vec![Omission { most_rows: Some(22), ..Omission::default() }], ..seen() },
            Evidence { omissions: vec![cut_after(10)], stated_totals: [10].into(), ..seen() },
            Evidence { declared_rows: 12, ..seen() },
            Evidence { paged_records: Some(11..=15), ..seen() },
            Evidence { lead: Some("a button".into()), ..seen() },
            Evidence { flaws: vec![Flaw::StillLoading], stated_totals: [10].into(), ..seen() },
        ] {
            assert!(doubt(&doubtful).is_some());
        }
    }
}
