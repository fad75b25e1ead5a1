//! Goes through a table: back to its first page, then on by its pager, its "load more" or its scrolling.

use std::{collections::HashSet, time::Duration};

use tokio::time::Instant;

use super::{
    super::settle::settle,
    choice::{self, Candidate},
    collected::Collected,
};
use crate::{
    error::{Code, Result},
    page::{
        ids::ElementId,
        input::{Driver, click, target::Found},
        op::{Click, Spot, TableRequest},
        script::answers::{Scan, ScannedRows, TableState},
    },
};

const ROWS_AT_ONCE: usize = 2000;
/// A page whose rows read as the last one's gets this long to show that they are only stale.
const SAME_ROWS_WAIT: Duration = Duration::from_secs(2);

pub struct Pages<'a> {
    driver: Driver<'a>,
    request: &'a TableRequest,
    table: Found,
    /// By which it is found again once it has been drawn anew.
    columns: Vec<String>,
    /// Its place among the page's tables of those columns.
    twins_before: usize,
    /// How many of the scanned rows have been kept.
    taken: usize,
    has_unkept_rows: bool,
}

/// Why the rows are not the whole table. None where they are.
type Shortfall = Option<String>;

fn short(reason: &str) -> Result<Shortfall> {
    Ok(Some(reason.into()))
}

impl<'a> Pages<'a> {
    pub async fn open(driver: Driver<'a>, request: &'a TableRequest) -> Result<Self> {
        let Candidate { found, table } = choice::choose(driver, request.target.as_ref()).await?;
        let twins = choice::on_page(driver).await?.into_iter().filter(|other| other.table.columns == table.columns);
        let is_own = |other: &Found| other.id == found.id && other.script.number == found.script.number;
        let twins_before = twins.map(|other| other.found).position(|other| is_own(&other)).unwrap_or(0);
        driver.call.unless_stalled(found.script.open_table(found.id, false)).await?;
        Ok(Self {
            driver,
            request,
            table: found,
            columns: table.columns,
            twins_before,
            taken: 0,
            has_unkept_rows: false,
        })
    }

    /// None while the table is not on the page.
    async fn look(&mut self) -> Result<Option<TableState>> {
        let call = self.driver.call;
        match call.unless_stalled(self.table.script.table_state()).await {
            Err(error) if error.transient => {}
            Ok(None) => {}
            state => return state,
        }
        let all = choice::on_page(self.driver).await?;
        // A sort mark may come or go in a heading, and a card may lack a field.
        let is_like = |other: &Candidate| {
            other.table.columns.iter().filter(|name| self.columns.contains(name)).count() * 2 >= self.columns.len()
        };
        let (same, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|other| other.table.columns == self.columns);
        let likeliest = || others.into_iter().filter(is_like).max_by_key(|other| other.table.size);
        let Some(Candidate { found, .. }) = same.into_iter().nth(self.twins_before).or_else(likeliest) else {
            return Ok(None);
        };
        call.unless_stalled(found.script.open_table(found.id, true)).await?;
        self.table = found;
        call.unless_stalled(self.table.script.table_state()).await
    }

    async fn state(&mut self) -> Result<TableState> {
        self.look().await?.ok_or_else(|| Code::TargetNotFound.because("the table is no longer on the page."))
    }

    fn is_fetching(&self) -> bool {
        self.driver.tab.state.lock().pending_requests().next().is_some()
    }

    /// Presses a control of the pager. Gives the table once it shows other rows, or None if it never does.
    async fn turn(&mut self, control: ElementId, before: &TableState) -> Result<Option<TableState>> {
        let (driver, script) = (self.driver, self.table.script.clone());
        let target = self.table.leading_to(control).as_target(driver).await?;
        Box::pin(click::click(driver, &Spot::On(target), &Click::PLAIN)).await?;
        settle(driver, Some(&script)).await;
        let (started, deadline) = (Instant::now(), driver.call.progress.after(driver.call.limits.timeout));
        loop {
            let is_fetching = self.is_fetching();
            let now = self.look().await?;
            let is_quiet = !is_fetching && started.elapsed() > SAME_ROWS_WAIT;
            if let Some(now) = now.filter(|now| now.count > 0) {
                let is_redrawn = now.first_row != before.first_row || self.table.script.document != script.document;
                let is_new = now.sample != before.sample || now.count != before.count;
                // One row may be no more than a notice that the next are loading.
                let is_settled = is_quiet || (!is_fetching && (now.count > 1 || now.forward.is_none()));
                if (is_new && is_settled) || (is_quiet && is_redrawn && now.page != before.page) {
                    return Ok(Some(now));
                }
                if is_quiet && now.page == before.page && now.more.is_none() && before.more.is_some() {
                    return Ok(Some(now));
                }
            }
            if Instant::now() >= deadline && !is_fetching {
                return Ok(None);
            }
            driver.call.pause().await?;
        }
    }

    pub async fn keep_scanned(&mut self, collected: &mut Collected) -> Result<bool> {
        let mut lacks_any = false;
        while self.has_unkept_rows {
            let part = self.table.script.scanned_rows(self.taken, ROWS_AT_ONCE);
            let ScannedRows { columns, rows, lacks_columns } = self.driver.call.unless_stalled(part).await?;
            if columns.len() > collected.columns.len() {
                collected.columns = columns;
            }
            (self.has_unkept_rows, lacks_any) = (rows.len() == ROWS_AT_ONCE, lacks_columns);
            self.taken += rows.len();
            collected.rows.extend(rows);
        }
        Ok(lacks_any)
    }

    async fn read(&mut self, state: &TableState, collected: &mut Collected) -> Result<Shortfall> {
        let limit = self.request.max_rows.saturating_sub(collected.rows.len()) + self.taken;
        let mut scan = Scan::Going;
        while scan == Scan::Going {
            let scrolls = self.request.all && state.is_virtual;
            scan = self.driver.call.unless_stalled(self.table.script.scan_table(scrolls, limit)).await?;
            self.has_unkept_rows = true;
        }
        let lacks_columns = self.keep_scanned(collected).await?;
        match scan {
            Scan::Stuck => short("The list did not draw the rows that were scrolled to."),
            Scan::Lost => short("The table was drawn anew while it was read."),
            _ if lacks_columns => short("The grid has columns that it does not draw. Give all, or a wider viewport."),
            _ => Ok(None),
        }
    }

    pub async fn collect(&mut self, collected: &mut Collected) -> Result<Shortfall> {
        let mut state = self.state().await?;
        if !self.request.all {
            let shortfall = self.read(&state, collected).await?;
            let has_more = [state.back, state.forward, state.more].iter().any(Option::is_some) || state.is_unclear;
            let is_part = has_more || state.is_virtual || lacks_declared_rows(&state, collected);
            return if is_part {
                short("These are only the rows on show. Give all for the rest.")
            } else {
                Ok(shortfall)
            };
        }
        self.driver.call.note_input();
        while let Some(back) = state.back {
            match self.turn(back, &state).await? {
                Some(earlier) => state = earlier,
                // Many a first page has a "previous" that does nothing.
                None if state.page == 0 => break,
                None => {
                    return self.read(&state, collected).await.and(short("The pager would not go to its first page."));
                }
            }
        }
        let mut pages_seen = HashSet::new();
        loop {
            if let shortfall @ Some(_) = self.read(&state, collected).await? {
                return Ok(shortfall);
            }
            if collected.rows.len() > self.request.max_rows {
                return Ok(None);
            }
            // Scrolling has changed which rows are drawn.
            let read = if state.is_virtual { self.state().await? } else { state };
            state = match read.forward.or(read.more) {
                Some(control) => match self.turn(control, &read).await? {
                    Some(next) => next,
                    None => return short("The pager was pressed, and the rows did not change."),
                },
                None => match self.after_showing_end(&read).await? {
                    Some(grown) => grown,
                    None if read.is_unclear => {
                        return short(
                            "Page numbers or a \"Next\" may lead to more rows, and were too unclear to press.",
                        );
                    }
                    None if lacks_declared_rows(&read, collected) => {
                        return short("The table says that it has more rows.");
                    }
                    None => return Ok(None),
                },
            };
            let has_grown =
                read.forward.is_none() && (state.is_virtual || (state.head == read.head && state.count >= read.count));
            if has_grown {
                continue;
            }
            if read.forward.is_none() && read.more.is_none() {
                return short("The rows changed while they were read.");
            }
            self.taken = 0;
            pages_seen.insert((read.page, read.sample));
            if pages_seen.contains(&(state.page, state.sample.clone()))
                || (state.page != 0 && read.page != 0 && state.page != read.page + 1)
            {
                return short("The pager did not lead to the next page.");
            }
        }
    }

    /// Some lists load more once their end is in view. None where this one does not.
    async fn after_showing_end(&mut self, before: &TableState) -> Result<Option<TableState>> {
        self.driver.call.unless_stalled(self.table.script.show_table_end()).await?;
        settle(self.driver, Some(&self.table.script)).await;
        let deadline = self.driver.call.progress.after(self.driver.call.limits.timeout);
        while self.is_fetching() && Instant::now() < deadline {
            self.driver.call.pause().await?;
        }
        self.driver.call.next_frame().await?;
        let now = self.state().await?;
        let has_grown =
            now.count > before.count || now.more.is_some() || (now.is_virtual && now.sample != before.sample);
        Ok(has_grown.then_some(now))
    }
}

fn lacks_declared_rows(state: &TableState, collected: &Collected) -> bool {
    /// A declared count takes in the headings.
    const MAX_HEADING_ROWS: usize = 3;
    state.declared > collected.rows.len() + MAX_HEADING_ROWS
}
