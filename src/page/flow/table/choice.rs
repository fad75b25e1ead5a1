//! Which of a page's tables is meant.

use std::{cmp::Reverse, sync::Arc};

use crate::{
    error::{Code, Result},
    page::{
        input::{
            Driver,
            target::{self, Found},
        },
        op::Target,
        script::{FrameScript, answers::FoundTable},
    },
    text,
};

/// The main table has at least this many times the cells of any other.
const CLEAR_LEAD: usize = 3;
const LISTED_TABLES: usize = 10;

pub struct Candidate {
    pub found: Found,
    pub table: FoundTable,
}

async fn tables_of(driver: Driver<'_>, script: &Arc<FrameScript>) -> Result<Vec<Candidate>> {
    let tables = driver.call.unless_stalled(script.find_tables(None)).await?;
    Ok(tables.into_iter().map(|table| Candidate { found: Found::new(script.clone(), table.id), table }).collect())
}

/// Spares the walk over the page. A pager that was drawn anew may be known by its listeners alone.
pub async fn in_document(driver: Driver<'_>, script: &Arc<FrameScript>) -> Result<Vec<Candidate>> {
    driver.call.unless_stalled(script.scan()).await?;
    tables_of(driver, script).await
}

pub async fn on_page(driver: Driver<'_>) -> Result<Vec<Candidate>> {
    let mut all = Vec::new();
    for script in driver.reader.scripts().await?.0 {
        all.extend(tables_of(driver, &script).await?);
    }
    Ok(all)
}

pub async fn choose(driver: Driver<'_>, target: Option<&Target>) -> Result<Candidate> {
    let mut all = on_page(driver).await?;
    if let Some(target) = target {
        let near = |found: Found, _| driver.call.unless_stalled(found.script.find_tables(Some(found.id)));
        let (found, tables) = target::retry(driver, target, near).await?;
        all = tables.into_iter().map(|table| Candidate { found: found.leading_to(table.id), table }).collect();
    }
    all.sort_by_key(|candidate| Reverse(candidate.table.size));
    match &all[..] {
        [] => Err(Code::TargetNotFound.because(
            "There is no table, grid or list of cards there. If it is still loading, wait for one of its texts.",
        )),
        [first, second, ..] if first.table.size < second.table.size * CLEAR_LEAD => {
            let mut listed = Vec::new();
            for Candidate { found, table } in all.iter().take(LISTED_TABLES) {
                let reference = driver.reader.snapshots.ref_of(&found.script, found.id).await;
                let columns = text::shorten(&table.columns.join(", "), 100);
                listed.extend(reference.map(|reference| format!("[{reference}] {} rows of {columns}", table.rows)));
            }
            Err(Code::AmbiguousTarget.because(format!(
                "There are {} tables. Give one's ref as target: {}",
                all.len(),
                listed.join("; ")
            )))
        }
        _ => Ok(all.swap_remove(0)),
    }
}
