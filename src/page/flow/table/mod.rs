//! Collects a table's rows, through its pages. What was collected is kept, whatever stops it.

mod choice;
mod claim;
mod collected;
mod page_size;
mod pages;
mod view;

use std::{
    mem::{replace, take},
    time::Duration,
};

use tokio::time::{timeout, timeout_at};

use self::{claim::Flaw, collected::Collected, pages::Pages, view::View};
use crate::{
    error::{Code, Result},
    files::{NewFile, Saved, sheet},
    page::{input::Driver, op::TableRequest, report::Table},
    platform,
    secrets::Secrets,
    sync::off_thread,
};

/// With a file, the result shows only the first rows.
const SAMPLE_ROWS: usize = 10;
const MAX_RESULT_CHARS: usize = 100_000;
/// A call has 5 s more than the table was given.
const PUTTING_BACK_LIMIT: Duration = Duration::from_secs(4);

/// Writes the rows, and keeps only a sample of them.
fn save(collected: &mut Collected, file: &NewFile, secrets: &Secrets) -> Result<Saved> {
    if !secrets.is_empty() {
        collected.rows.iter_mut().flatten().chain(&mut collected.columns).for_each(|cell| *cell = secrets.mask(cell));
    }
    let sample = collected.rows.iter().take(SAMPLE_ROWS).cloned().collect();
    let saved = sheet::write(file, &collected.columns, replace(&mut collected.rows, sample).into_iter());
    platform::release_free_memory();
    saved
}

/// Holds the rows while they are collected. Where the call is cancelled or its tab is lost, they still reach the file.
struct Rescue<'a> {
    collected: Collected,
    request: &'a TableRequest,
    secrets: Secrets,
}

impl Drop for Rescue<'_> {
    fn drop(&mut self) {
        let Some(file) = self.request.file.clone().filter(|_| !self.collected.rows.is_empty()) else { return };
        let (mut collected, secrets, columns) =
            (take(&mut self.collected), self.secrets.clone(), self.request.columns.clone());
        tokio::task::spawn_blocking(move || {
            collected.tidy(&columns);
            save(&mut collected, &file, &secrets).inspect_err(|error| tracing::warn!("{error}")).ok();
        });
    }
}

pub async fn table(driver: Driver<'_>, request: &TableRequest) -> Result<Table> {
    let deadline = driver.call.progress.after(request.timeout);
    let mut rescue = Rescue { collected: Collected::default(), request, secrets: driver.tab.secrets() };
    let mut pages = Pages::new(View::open(driver, request).await?, request, &mut rescue.collected);
    match timeout_at(deadline, Box::pin(pages.collect())).await {
        Ok(Ok(())) => {}
        Ok(Err(error)) if error.code == Code::InvalidArgument || pages.evidence.rows == 0 => {
            drop(pages);
            rescue.collected = Collected::default();
            return Err(error);
        }
        Ok(Err(error)) => pages.evidence.flaws.push(Flaw::Stopped(error.message)),
        Err(_) => {
            pages.keep_scanned().await.ok();
            pages.evidence.flaws.insert(0, Flaw::TimeRanOut);
        }
    }
    if !matches!(timeout(PUTTING_BACK_LIMIT, Box::pin(pages.put_size_back())).await, Ok(Ok(()))) {
        driver.tab.note("The table was read in larger pages, and may still have that size.");
    }
    let (mut evidence, left_at) = pages.finish();
    let mut collected = take(&mut rescue.collected);
    if collected.rows.len() > request.max_rows {
        collected.rows.truncate(request.max_rows);
        evidence.flaws.insert(0, Flaw::OverMaxRows(request.max_rows));
    }
    collected.tidy(&request.columns);
    let (mut total, mut path) = (collected.rows.len(), None);
    if let Some(file) = request.file.clone() {
        let secrets = rescue.secrets.clone();
        let saved;
        (saved, collected) = off_thread(move || (save(&mut collected, &file, &secrets), collected)).await;
        path = Some(saved?.path);
    }
    let Collected { columns, mut rows, .. } = collected;
    let mut chars = 0;
    let fits = |row: &&Vec<String>| {
        chars += row.iter().map(|cell| cell.chars().count() + 3).sum::<usize>();
        chars <= MAX_RESULT_CHARS
    };
    rows.truncate(rows.iter().take_while(fits).count());
    if rows.len() < total && path.is_none() {
        total = rows.len();
        evidence.flaws.insert(0, Flaw::OverResultSize);
    }
    let reason = claim::doubt(&evidence);
    Ok(Table { columns, rows, total, complete: reason.is_none(), reason, left_at, path, news: driver.tab.take_news() })
}
