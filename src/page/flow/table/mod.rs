//! Collects a table's rows, through its pages. What was collected is kept, whatever stops it.

mod choice;
mod collected;
mod pages;

use tokio::time::timeout_at;

use self::{collected::Collected, pages::Pages};
use crate::{
    error::Result,
    files::sheet,
    page::{input::Driver, op::TableRequest, report::Table},
    sync::off_thread,
};

/// With a file, the result shows only the first rows.
const SAMPLE_ROWS: usize = 10;
const MAX_RESULT_CHARS: usize = 100_000;

pub async fn table(driver: Driver<'_>, request: &TableRequest) -> Result<Table> {
    let deadline = driver.call.progress.after(request.timeout);
    let mut pages = Pages::open(driver, request).await?;
    let mut collected = Collected::default();
    let mut reason = match timeout_at(deadline, Box::pin(pages.collect(&mut collected))).await {
        Ok(Ok(reason)) => reason,
        Ok(Err(error)) if collected.rows.is_empty() => return Err(error),
        Ok(Err(error)) => Some(format!("It stopped early: {error}")),
        Err(_) => {
            pages.keep_scanned(&mut collected).await.ok();
            Some("Time ran out. Give a larger timeout_ms.".into())
        }
    };
    if collected.rows.len() > request.max_rows {
        collected.rows.truncate(request.max_rows);
        reason = Some(format!("There are more rows than max_rows ({}). Raise it, or give a file.", request.max_rows));
    }
    collected.tidy();
    let (mut total, mut path) = (collected.rows.len(), None);
    if let Some(file) = request.file.clone() {
        let secrets = driver.tab.secrets();
        let write = move || {
            collected.rows.iter_mut().flatten().for_each(|cell| *cell = secrets.mask(cell));
            (sheet::write(&file, &collected.columns, &collected.rows), collected)
        };
        let saved;
        (saved, collected) = off_thread(write).await;
        path = Some(saved?.path);
        collected.rows.truncate(SAMPLE_ROWS);
    }
    let mut chars = 0;
    let fitting = collected.rows.iter().take_while(|row| {
        chars += row.iter().map(|cell| cell.chars().count() + 3).sum::<usize>();
        chars <= MAX_RESULT_CHARS
    });
    let fitting = fitting.count();
    if fitting < total && path.is_none() {
        (total, reason) = (fitting, Some("The rows are too long for one result. Give a file.".into()));
    }
    let Collected { columns, mut rows } = collected;
    rows.truncate(fitting);
    Ok(Table { columns, rows, total, complete: reason.is_none(), reason, path, news: driver.tab.take_news() })
}
