//! A long table is read in the largest pages that it offers, and then gets its own size back.

use std::ops::RangeInclusive;

use super::view::View;
use crate::{
    error::Result,
    page::script::answers::{PageSize, TableState},
};

/// Changing the size and putting it back cost about as much as turning this many pages.
const TURNS_WORTH: usize = 3;

pub struct Enlarged {
    size: PageSize,
    /// How many there may be, by the pages as they were.
    pub records: RangeInclusive<usize>,
}

impl Enlarged {
    /// None where it is not offered, or not worth it.
    pub async fn offered(view: &View<'_>, state: &TableState, max_rows: usize) -> Result<Option<Self>> {
        let by_total = || Some(state.counts.total?.div_ceil(state.records.max(1)));
        let pages = state.counts.pages.or_else(by_total).unwrap_or(0);
        let least_records = pages.saturating_sub(1).saturating_mul(state.records).saturating_add(1);
        if state.forward.is_none() || least_records.min(max_rows) <= TURNS_WORTH * state.records {
            return Ok(None);
        }
        let size = view.driver.call.unless_stalled(view.table.script.find_page_size(state.records)).await?;
        Ok(size.map(|size| Self { size, records: least_records..=pages.saturating_mul(state.records) }))
    }

    /// None where the rows stayed as they were, as when the list waits for a button.
    pub async fn apply(&self, view: &mut View<'_>, state: &TableState) -> Result<Option<TableState>> {
        view.resize(self.size.id, &self.size.largest, state).await
    }

    /// Gives the table as it then is.
    pub async fn put_back(self, view: &mut View<'_>) -> Result<TableState> {
        let (state, values) = (view.at_rest().await?, [self.size.value, self.size.largest]);
        let list = view.driver.call.unless_stalled(view.table.script.find_size_list(&values)).await?;
        let Some(list) = list else {
            view.driver
                .tab
                .note("The table was read in larger pages, and the list that would set their size back is gone.");
            return Ok(state);
        };
        match view.resize(list, &values[0], &state).await? {
            Some(now) => Ok(now),
            None => view.at_rest().await,
        }
    }
}
