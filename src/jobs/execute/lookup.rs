//! Looks for a record in the application's own list.

use std::time::Duration;

use super::attempt::{Attempt, StepFailure, failed_at};
use crate::{
    jobs::{
        definition::{stage::Lookup, template::Template},
        input::sheet::MAX_ROWS,
        state::{
            event::LookupResult,
            reason::{Cause, Reason},
        },
    },
    output::{Body, Output},
    page::{
        op::{Op, TableRequest},
        question::{Alarms, FindRows, ShownRows},
        report::{Report, Table},
    },
    text,
};

const ALL_PAGES_TIME: Duration = Duration::from_secs(45);

pub struct LookupOutcome {
    pub result: LookupResult,
    /// Where it is not found.
    pub reasons: Vec<Reason>,
    /// The list's pages were turned, so the steps' own page is no longer shown.
    pub has_turned_pages: bool,
}

impl LookupOutcome {
    pub fn failed(failure: StepFailure) -> Self {
        Self {
            result: LookupResult::Inconclusive,
            reasons: vec![Cause::LookupFailed.into(), *failure.reason],
            has_turned_pages: false,
        }
    }
}

async fn whole_list(attempt: &mut Attempt<'_>) -> Option<Table> {
    let request = TableRequest {
        target: None,
        all: true,
        max_rows: MAX_ROWS,
        columns: Vec::new(),
        links: false,
        file: None,
        timeout: ALL_PAGES_TIME,
    };
    let Ok(Output { body: Body::Page(Report::Table(table)), .. }) = attempt.tab.read(Op::Table(request)).await else {
        return None;
    };
    Some(table)
}

pub fn sought<'t>(
    attempt: &Attempt,
    row: impl Iterator<Item = &'t Template> + Clone,
) -> Result<Vec<String>, StepFailure> {
    Lookup::sought(row, attempt.values(0)).map_err(|cell| Cause::BadCell(cell).at("lookup.row").into())
}

/// On the page as it is.
pub async fn shown_rows(attempt: &mut Attempt<'_>, cells: &[String]) -> Result<ShownRows, StepFailure> {
    let answers = attempt.tab.ask_all(FindRows { cells: cells.into() }).await.map_err(failed_at("lookup.row"))?;
    Ok(answers.into_iter().min_by_key(|rows| rows.matches == 0).unwrap_or_default())
}

/// `counts_all` reads the later pages even where the first has a match.
pub async fn find<'t>(
    attempt: &mut Attempt<'_>,
    lookup: &Lookup,
    row: impl Iterator<Item = &'t Template> + Clone,
    counts_all: bool,
) -> Result<LookupOutcome, StepFailure> {
    attempt.tab.observations = Default::default();
    attempt.run(&lookup.steps).await?;
    let cells = sought(attempt, row)?;
    let shown = shown_rows(attempt, &cells).await?;
    let needs_list = if shown.matches == 0 { !shown.asks_for_password } else { counts_all };
    let list = if needs_list && shown.has_records { whole_list(attempt).await } else { None };
    let is_match = |row: &&Vec<String>| {
        cells.iter().all(|wanted| row.iter().any(|cell| text::squeeze(cell) == text::squeeze(wanted)))
            && !shown.echoes.contains(row)
    };
    let paged = list.as_ref().filter(|list| list.left_at.is_some());
    let count = paged.map_or(0, |list| list.rows.iter().filter(is_match).count()).max(shown.matches);
    let outcome = |result, cause: Option<Cause>| LookupOutcome {
        result,
        reasons: cause.into_iter().map(Reason::from).collect(),
        has_turned_pages: paged.is_some(),
    };
    if count > 0 {
        return Ok(outcome(LookupResult::Found(count), None));
    }
    // A list that failed or was cut is no proof of absence. Some applications say "nothing matched" with a 404.
    let observed = &attempt.tab.observations;
    let is_error_page = observed.error_page.as_ref().is_some_and(|page| page.status != Some(404) || !shown.shows_none);
    let is_sound = shown.is_at_rest && !shown.asks_for_password && observed.failed_request.is_none() && !is_error_page;
    let is_whole = list.as_ref().map_or(shown.shows_none, |list| list.complete);
    let is_notice = |alarm: &String| shown.notices.iter().any(|notice| alarm.contains(notice.as_str()));
    let is_absent = is_sound
        && is_whole
        && attempt.tab.ask_all(Alarms {}).await.is_ok_and(|alarms| alarms.concat().iter().all(is_notice));
    Ok(if is_absent {
        outcome(LookupResult::Absent, Some(Cause::NotFound))
    } else {
        outcome(LookupResult::Inconclusive, Some(Cause::ListUnread))
    })
}
