//! Goes through a table: back to its first page, then on by its pager, its "load more" or its scrolling.
//! It notes what it sees as evidence, and claims nothing.

use std::{collections::HashSet, time::Duration};

use tokio::time::Instant;

use super::{
    claim::{Evidence, Flaw},
    collected::Collected,
    page_size::Enlarged,
    view::{View, shows_its_range},
};
use crate::{
    error::Result,
    page::{
        op::TableRequest,
        script::answers::{Scan, ScannedRows, TableState},
    },
};

const ROWS_AT_ONCE: usize = 2000;
/// One scan may wait for rows and for columns several times.
const SCAN_LIMIT: Duration = Duration::from_secs(20);
const MAX_BYTES: usize = 64 << 20;

pub struct Pages<'a> {
    view: View<'a>,
    request: &'a TableRequest,
    collected: &'a mut Collected,
    pub evidence: Evidence,
    started: Instant,
    /// How many of the rows that the script holds have been kept, and whether it may have more.
    taken: usize,
    has_unkept_rows: bool,
    /// Where the records of the page on show, and of the one before, stand among the collected rows.
    page_records: Vec<usize>,
    former_page_records: Vec<usize>,
    left_at: Option<String>,
    enlarged: Option<Enlarged>,
}

/// Whether the rows of a page begin with the last ones of the page before, as when rows were added above them meanwhile.
fn overlaps(before: &[&Vec<String>], page: &[&Vec<String>]) -> bool {
    let begins_at = |at: usize| page.iter().zip(&before[at..]).all(|(a, b)| a == b);
    !page.is_empty() && (0..before.len()).any(begins_at)
}

fn follows(before: &TableState, now: &TableState) -> bool {
    let is_next = |last: Option<usize>, next: Option<usize>| last.zip(next).is_none_or(|(last, next)| next == last + 1);
    is_next(before.counts.page, now.counts.page) && is_next(before.counts.to, now.counts.from)
}

impl<'a> Pages<'a> {
    pub fn new(view: View<'a>, request: &'a TableRequest, collected: &'a mut Collected) -> Self {
        Self {
            view,
            request,
            collected,
            evidence: Evidence::default(),
            started: Instant::now(),
            taken: 0,
            has_unkept_rows: false,
            page_records: Vec::new(),
            former_page_records: Vec::new(),
            left_at: None,
            enlarged: None,
        }
    }

    /// Also gives where paging has left the table.
    pub fn finish(mut self) -> (Evidence, Option<String>) {
        let failure = self.view.driver.tab.state.lock().requests.failure_since(self.started);
        // A total that agrees shows that the request was about something else.
        let is_counted = self.evidence.flaws.is_empty() && self.evidence.stated_totals.contains(&self.evidence.records);
        if let Some(url) = failure.filter(|_| !is_counted) {
            self.evidence.flaws.insert(0, Flaw::FailedRequest(url));
        }
        (self.evidence, self.left_at)
    }

    fn flaw(&mut self, flaw: Flaw) -> Result<()> {
        self.evidence.flaws.push(flaw);
        Ok(())
    }

    fn is_over(&self) -> bool {
        !self.evidence.flaws.is_empty() || self.collected.rows.len() > self.request.max_rows
    }

    /// Gives whether the grid lacks columns.
    pub async fn keep_scanned(&mut self) -> Result<bool> {
        let mut lacks_any = false;
        while self.has_unkept_rows && self.collected.bytes <= MAX_BYTES {
            let part = self.view.table.script.scanned_rows(self.taken, ROWS_AT_ONCE);
            let ScannedRows { columns, rows, lacks_columns } = self.view.driver.call.unless_stalled(part).await?;
            if columns.len() > self.collected.columns.len() {
                self.collected.columns = columns;
            }
            (self.has_unkept_rows, lacks_any) = (rows.len() == ROWS_AT_ONCE, lacks_columns);
            self.taken += rows.len();
            for row in rows {
                if row.cells.iter().all(String::is_empty) {
                    self.evidence.flaws.extend(self.evidence.flaws.is_empty().then_some(Flaw::BlankRows));
                    continue;
                }
                self.page_records.extend(row.is_record.then_some(self.collected.rows.len()));
                self.evidence.rows += 1;
                self.evidence.records += usize::from(row.is_record);
                self.collected.add(row);
            }
        }
        if self.collected.bytes > MAX_BYTES {
            self.evidence.flaws.insert(0, Flaw::OverMaxBytes(MAX_BYTES));
        }
        Ok(lacks_any)
    }

    /// Takes the rows of the page on show that have not been taken yet.
    async fn read(&mut self, state: &TableState) -> Result<()> {
        self.evidence.note(state);
        let scrolls = self.request.all && state.virtual_height.is_some();
        let (mut is_new_page, mut deadline, mut lacks_columns) = (self.taken == 0, self.view.patience(), false);
        let scan = loop {
            let (taken, was_fetching) = (self.taken, self.view.driver.is_fetching());
            let limit = self.request.max_rows.saturating_sub(self.collected.rows.len()) + taken;
            let scanned = self.view.table.script.scan_table(scrolls, is_new_page, limit);
            self.has_unkept_rows = true;
            let scan = self.view.driver.call.unless_stalled_for(SCAN_LIMIT, scanned).await?;
            is_new_page = false;
            if scan != Scan::Lost {
                lacks_columns = self.keep_scanned().await?;
            }
            if self.taken > taken {
                deadline = self.view.patience();
            }
            let awaits_rows =
                scan == Scan::Stuck && (was_fetching || self.view.driver.is_fetching()) && Instant::now() < deadline;
            if (scan != Scan::Going && !awaits_rows) || self.collected.bytes > MAX_BYTES {
                break scan;
            }
        };
        self.collected.places_of(&self.request.columns)?;

        match scan {
            Scan::Stuck => self.flaw(Flaw::RowsNotDrawn),
            Scan::Gap => self.flaw(Flaw::GapInRows),
            Scan::Lost => self.flaw(Flaw::Redrawn),
            _ if lacks_columns => self.flaw(Flaw::ColumnsLeftOut),
            _ if state.is_loading && !scrolls => self.flaw(Flaw::StillLoading),

            _ if self.view.has_turned && (state.records == 0 || !shows_its_range(state)) => self.flaw(Flaw::ShortPage),
            _ => Ok(()),
        }
    }

    /// A page that begins as the one before ended may have alike rows, or rows may have shifted meanwhile. The page
    /// before tells which. Gives this page again where it is as it was.
    async fn confirm_overlap(&mut self, former: &TableState, state: TableState) -> Result<Option<TableState>> {
        let rows_at = |places: &[usize]| places.iter().map(|&at| &self.collected.rows[at]).collect::<Vec<_>>();
        let (before, page) = (rows_at(&self.former_page_records), rows_at(&self.page_records));
        if !overlaps(&before, &page) || (state.are_alike && former.are_alike) {
            return Ok(Some(state));
        }
        // An unsteady sort repeats rows too, and only a table with alike rows elsewhere shows that these may be two.
        let has_alike_rows = [before, page].iter().any(|rows| rows.iter().collect::<HashSet<_>>().len() < rows.len());
        let Some(previous) = state.previous.filter(|_| has_alike_rows) else { return Ok(None) };
        let again = self.view.turn(previous, &state, false).await?.filter(|again| again.sample == former.sample);
        let Some((forward, again)) = again.and_then(|again| again.forward.zip(Some(again))) else { return Ok(None) };
        Ok(self.view.turn(forward, &again, false).await?.filter(|now| now.sample == state.sample))
    }

    async fn rewind(&mut self, mut state: TableState) -> Result<TableState> {
        let mut is_spent = false;
        while let Some(back) = state.back.filter(|_| !is_spent) {
            // Many a first page has a "previous" that does nothing.
            let may_be_first = state.counts.page.or(state.counts.from).is_none();
            match self.view.turn(back, &state, may_be_first).await? {
                Some(earlier) => state = earlier,
                None if may_be_first => is_spent = true,
                None => return self.flaw(Flaw::NoFirstPage).map(|()| state),
            }
        }
        self.evidence.saw_first_row = state.is_first || is_spent;
        Ok(state)
    }

    async fn enlarge(&mut self, first: TableState) -> Result<TableState> {
        let Some(offered) = Enlarged::offered(&self.view, &first, self.request.max_rows).await? else {
            return Ok(first);
        };
        self.evidence.note(&first);
        self.evidence.paged_records = Some(offered.records.clone());
        if let Some(larger) = self.enlarged.insert(offered).apply(&mut self.view, &first).await? {
            return self.rewind(larger).await;
        }
        self.put_size_back().await?;
        self.view.at_rest().await
    }

    pub async fn put_size_back(&mut self) -> Result<()> {
        let Some(enlarged) = self.enlarged.take() else { return Ok(()) };
        let state = enlarged.put_back(&mut self.view).await?;
        self.left_at = Some(state.counts.page.map_or("another page".into(), |page| format!("page {page}")));
        Ok(())
    }

    /// Gives the table where showing its end has brought more rows.
    async fn look_at_end(&mut self, before: &TableState) -> Result<Option<TableState>> {
        let now = self.view.after_showing_end(before).await?;
        self.evidence.note(&now);
        let has_grown = match now.virtual_height {
            Some(_) => now.virtual_height > before.virtual_height,
            None => now.count > before.count && now.head == before.head,
        };
        if has_grown || now.more.is_some() {
            return Ok(Some(now));
        }
        self.evidence.saw_last_row = true;
        let flaws = [
            (now.counts.page != before.counts.page, Flaw::PagerStuck),
            (now.is_loading, Flaw::StillLoading),
            (self.view.driver.is_fetching(), Flaw::PendingRequest),
            (now.virtual_height.is_none() && now.sample != before.sample, Flaw::RowsChanged),
        ];
        self.evidence.flaws.extend(flaws.into_iter().filter(|(is_there, _)| *is_there).map(|(_, flaw)| flaw));
        self.evidence.omissions = self.view.omissions(now.records).await?;
        self.evidence.lead = now.lead;
        Ok(None)
    }

    async fn collect_on_show(&mut self, state: TableState) -> Result<()> {
        self.read(&state).await?;
        self.evidence.saw_first_row = state.is_first;
        let has_more =
            [state.back, state.forward, state.more].iter().any(Option::is_some) || state.virtual_height.is_some();
        if has_more || (!self.is_over() && self.look_at_end(&state).await?.is_some()) {
            self.evidence.flaws.insert(0, Flaw::NotAskedForAll);
        }
        Ok(())
    }

    pub async fn collect(&mut self) -> Result<()> {
        self.view.driver.call.note_input();
        let state = self.view.at_rest().await?;
        if !self.request.all {
            return self.collect_on_show(state).await;
        }
        let state = self.rewind(state).await?;
        let mut state = self.enlarge(state).await?;
        let (mut pages_seen, mut page, mut former) = (HashSet::new(), 1, None);
        loop {
            self.left_at = Some(format!("page {}", state.counts.page.unwrap_or(page))).filter(|_| self.view.has_turned);
            self.read(&state).await?;
            if self.is_over() {
                return Ok(());
            }
            if let Some(former) = former.take() {
                let Some(confirmed) = self.confirm_overlap(&former, state).await? else {
                    return self.flaw(Flaw::RowsRepeated);
                };
                state = confirmed;
            }
            // Scrolling has changed which rows are drawn.
            let read = if state.virtual_height.is_some() { self.view.at_rest().await? } else { state };
            // Many a last page has a "next" that does nothing.
            let may_be_last = read.is_last_number
                || self.evidence.stated_totals.contains(&self.evidence.records)
                || (read.forward.is_some() && self.page_records.len() < self.former_page_records.len());
            let turned = match read.forward.or(read.more) {
                Some(control) => self.view.turn(control, &read, may_be_last).await?,
                None => None,
            };
            let is_new_page = turned.is_some() && read.forward.is_some();
            state = match turned {
                Some(next) => next,
                None if read.forward.or(read.more).is_some() && !may_be_last => {
                    return self.flaw(Flaw::PagerStuck);
                }
                None => match self.look_at_end(&read).await? {
                    Some(grown) => grown,
                    None => return Ok(()),
                },
            };
            if !is_new_page {
                if state.virtual_height.is_none() && (state.head != read.head || state.count < read.count) {
                    return self.flaw(Flaw::RowsChanged);
                }
                continue;
            }
            (self.taken, page) = (0, page + 1);
            self.former_page_records = std::mem::take(&mut self.page_records);
            pages_seen.insert(read.sample.clone());
            if !follows(&read, &state) || (pages_seen.contains(&state.sample) && !state.are_alike) {
                return self.flaw(Flaw::PagerJumped);
            }
            former = Some(read);
        }
    }
}
