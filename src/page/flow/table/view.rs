//! The table as it is on show: finding it again after a redraw, pressing its pager, and waiting for its rows.

use std::time::Duration;

use tokio::time::Instant;

use super::{
    super::settle::settle,
    choice::{self, Candidate},
};
use crate::{
    error::{Code, Result},
    page::{
        ids::ElementId,
        input::{Driver, choose, click, pointer, target::Found},
        op::{Choice, TableRequest},
        script::answers::{Counts, Omission, TableState},
    },
};

/// Where a press may rightly change no text, rows that read as before get this long to show that they are only stale.
const SAME_ROWS_WAIT: Duration = Duration::from_secs(2);
/// A timer that showing the end has set is waited for if it is due within this long.
const LOAD_TIMER_LIMIT: Duration = Duration::from_secs(6);
/// A timer's rows are drawn a moment after it is due.
const DRAW_GRACE: Duration = Duration::from_millis(100);

pub struct View<'a> {
    pub driver: Driver<'a>,
    pub table: Found,
    links: bool,
    /// By which it is found again once it has been drawn anew.
    columns: Vec<String>,
    /// Its place among the page's tables of those columns.
    twins_before: usize,
    pub has_turned: bool,
}

/// Whether a page shows as many rows as its stated range has.
pub fn shows_its_range(state: &TableState) -> bool {
    let Counts { from: Some(from), to: Some(to), .. } = state.counts else { return true };
    state.virtual_height.is_some() || [state.count, state.records].contains(&(to + 1).saturating_sub(from))
}

impl<'a> View<'a> {
    pub async fn open(driver: Driver<'a>, request: &TableRequest) -> Result<Self> {
        let Candidate { found, table } = choice::choose(driver, request.target.as_ref()).await?;
        let twins = choice::on_page(driver).await?.into_iter().filter(|other| other.table.columns == table.columns);
        let is_own = |other: &Found| other.id == found.id && other.script.number == found.script.number;
        let twins_before = twins.map(|other| other.found).position(|other| is_own(&other)).unwrap_or(0);
        driver.call.unless_stalled(found.script.open_table(found.id, false, request.links)).await?;
        Ok(Self { driver, table: found, links: request.links, columns: table.columns, twins_before, has_turned: false })
    }

    /// None while the table is not on the page. A row under the pointer may show actions that are no part of its cells.
    async fn look(&mut self) -> Result<Option<TableState>> {
        let state = self.state().await?;
        let Some(spot) = state.as_ref().and_then(|state| state.spot_beside) else { return Ok(state) };
        match pointer::park(self.driver, &self.table.script, spot).await {
            Err(error) if error.transient => return Ok(None),
            parked => parked?,
        }
        settle(self.driver, Some(&self.table.script)).await;
        self.state().await
    }

    async fn state(&mut self) -> Result<Option<TableState>> {
        let (call, mut all) = (self.driver.call, Vec::new());
        match call.unless_stalled(self.table.script.table_state(self.has_turned)).await {
            Err(error) if error.transient => {}
            Ok(None) => all = choice::in_document(self.driver, &self.table.script).await.unwrap_or_default(),
            state => return state,
        }
        if all.iter().filter(|other| other.table.columns == self.columns).count() != 1 || self.twins_before > 0 {
            all = choice::on_page(self.driver).await?;
        }
        // A sort mark may come or go in a heading, and a card may lack a field.
        let is_like = |other: &Candidate| {
            other.table.columns.iter().filter(|name| self.columns.contains(name)).count() * 2 >= self.columns.len()
        };
        let (same, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|other| other.table.columns == self.columns);
        let likeliest = || others.into_iter().filter(is_like).max_by_key(|other| other.table.size);
        let Some(Candidate { found, .. }) = same.into_iter().nth(self.twins_before).or_else(likeliest) else {
            return Ok(None);
        };
        call.unless_stalled(found.script.open_table(found.id, true, self.links)).await?;
        self.table = found;
        call.unless_stalled(self.table.script.table_state(self.has_turned)).await
    }

    /// `shown` counts the rows on show.
    pub async fn omissions(&self, shown: usize) -> Result<Vec<Omission>> {
        let (call, script) = (self.driver.call, &self.table.script);
        let mut omissions = call.unless_stalled(script.table_omissions()).await?;
        if let Some(parent) = &script.parent {
            omissions.extend(call.unless_stalled(parent.script.frame_omissions(parent.owner_id, shown)).await?);
        }
        Ok(omissions)
    }

    pub fn patience(&self) -> Instant {
        self.driver.call.progress.after(self.driver.call.limits.timeout)
    }

    /// The table once it has loaded, or as it is when the time runs out.
    pub async fn at_rest(&mut self) -> Result<TableState> {
        let deadline = self.patience();
        loop {
            let is_fetching = self.driver.is_fetching();
            match self.look().await? {
                Some(state) if (!state.is_loading && !is_fetching) || Instant::now() >= deadline => return Ok(state),
                None if Instant::now() >= deadline => {
                    return Err(Code::TargetNotFound.because("the table is no longer on the page."));
                }
                _ => self.driver.call.pause().await?,
            }
        }
    }

    /// Presses a control of the pager. Gives the table once it shows other rows, or None if it never does.
    /// With `may_be_spent`, a press that does nothing is no surprise, and is not waited on for long.
    pub async fn turn(
        &mut self,
        control: ElementId,
        before: &TableState,
        may_be_spent: bool,
    ) -> Result<Option<TableState>> {
        click::on_part(self.driver, &self.table, control, 1).await?;
        self.await_other_rows(control, before, may_be_spent).await
    }

    /// Sets the list of page sizes, and gives the table as `turn` does.
    pub async fn resize(&mut self, list: ElementId, value: &str, before: &TableState) -> Result<Option<TableState>> {
        let target = self.table.leading_to(list).as_target(self.driver).await?;
        Box::pin(choose::begin(self.driver, &target, &Choice::Value(value.into()))).await?;
        self.await_other_rows(list, before, true).await
    }

    async fn await_other_rows(
        &mut self,
        control: ElementId,
        before: &TableState,
        may_be_spent: bool,
    ) -> Result<Option<TableState>> {
        let (driver, script) = (self.driver, self.table.script.clone());
        self.has_turned = true;
        let (pressed_at, deadline) = (Instant::now(), self.patience());
        settle(driver, Some(&script)).await;
        loop {
            let is_fetching = self.driver.is_fetching();
            let has_failed = driver.tab.state.lock().requests.failure_since(pressed_at - DRAW_GRACE).is_some();
            let is_late =
                !is_fetching && (Instant::now() >= deadline || (has_failed && pressed_at.elapsed() > SAME_ROWS_WAIT));
            if let Some(now) = self.look().await?.filter(|now| !now.is_loading || is_late) {
                let is_new = now.sample != before.sample
                    || now.count != before.count
                    || now.virtual_height != before.virtual_height;
                let has_moved = (now.counts.page, now.counts.from) != (before.counts.page, before.counts.from);
                let is_quiet = !is_fetching && pressed_at.elapsed() > SAME_ROWS_WAIT;
                // A row across the table may be no more than a notice that the next are loading.
                let is_drawn = now.records > 0 && shows_its_range(&now);
                let was_last_press = before.more == Some(control) && now.more.is_none();
                if (is_new && (is_late || (is_drawn && !is_fetching)))
                    || (is_quiet && ((has_moved && now.are_alike && now.count > 1) || was_last_press))
                {
                    return Ok(Some(now));
                }
                if is_quiet && may_be_spent && !is_new && !has_moved {
                    return Ok(None);
                }
            }
            if is_late {
                return Ok(None);
            }
            driver.call.pause().await?;
        }
    }

    /// Shows the table's end, where some lists load more, and gives the table once it has had its chance to.
    pub async fn after_showing_end(&mut self, before: &TableState) -> Result<TableState> {
        let call = self.driver.call;
        call.note_input();
        let timer = Duration::from_millis(call.unless_stalled(self.table.script.show_table_end()).await?);
        let due = Instant::now()
            + if timer.is_zero() || timer > LOAD_TIMER_LIMIT { Duration::ZERO } else { timer + DRAW_GRACE };
        settle(self.driver, Some(&self.table.script)).await;
        loop {
            let now = self.at_rest().await?;
            if Instant::now() >= due || now.sample != before.sample || now.virtual_height != before.virtual_height {
                return Ok(now);
            }
            call.pause().await?;
        }
    }
}

impl Drop for View<'_> {
    fn drop(&mut self) {
        drop(self.table.script.close_table(!self.has_turned));
    }
}
