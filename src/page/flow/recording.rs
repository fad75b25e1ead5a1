//! Keeps the recorder running in each document of a tab, and hands over what it has told.

use std::time::Duration;

use futures::future::join_all;
use tokio::time::{Instant, timeout};

use crate::{
    error::Result,
    page::{
        input::Driver,
        question::Record,
        recording::{Happening, Panel},
        watch::{
            Phase,
            recorded::{BINDING, Recorded},
        },
    },
};

const FRAME_PATIENCE: Duration = Duration::from_secs(2);
/// A hidden frame may come to be shown without any event.
const LOOK_GAP: Duration = Duration::from_secs(1);
/// For this long after a new document, frames are still being laid out, and are looked for at every turn.
const LAYOUT_TIME: Duration = Duration::from_secs(2);

async fn keep_running(driver: Driver<'_>, panel: &Panel) -> Result<()> {
    let is_due = {
        let state = &mut *driver.tab.state.lock();
        let (document, happenings) = (state.frames.latest_document(), state.client.happenings.clone());
        let fresh = Recorded { happenings, last_look: None, document, new_document_at: Instant::now() };
        state.recorded.take_if(|recorded| recorded.document != document);
        let recorded = state.recorded.get_or_insert(fresh);
        let is_new = recorded.new_document_at.elapsed() < LAYOUT_TIME;
        recorded.last_look.is_none_or(|at| state.frames.has_children() && (is_new || at.elapsed() > LOOK_GAP))
    };
    let main = driver.call.main_script().await?;
    if is_due {
        main.add_binding(BINDING);
    }
    driver.call.unless_stalled(main.record(BINDING, panel)).await?;
    if is_due {
        driver.tab.state.lock().recorded.iter_mut().for_each(|each| each.last_look = Some(Instant::now()));
        let (scripts, _) = driver.reader.scripts().await?;
        let start = scripts.iter().skip(1).map(|script| {
            script.add_binding(BINDING);
            timeout(FRAME_PATIENCE, script.record(BINDING, panel))
        });
        join_all(start).await;
    }
    Ok(())
}

pub async fn record(driver: Driver<'_>, Record { panel, patience }: &Record) -> Result<Vec<Happening>> {
    let happenings = driver.tab.state.lock().client.happenings.clone();
    let Some(panel) = panel else {
        let scripts = driver.reader.snapshots.scripts();
        join_all(scripts.iter().map(|script| timeout(FRAME_PATIENCE, script.stop_recording()))).await;
        driver.tab.state.lock().recorded = None;
        return Ok(std::mem::take(&mut happenings.lock()));
    };
    let documents = driver.tab.state.lock().frames.latest_document();
    // A page that waits for the next one answers no script, and what it has told is not kept waiting for that.
    let is_leaving = driver.tab.state.lock().frames.main_phase() == Some(Phase::Started);
    if !is_leaving {
        match keep_running(driver, panel).await {
            Err(error) if !error.transient => return Err(error),
            _ => {}
        }
    }
    let has_news = happenings.until(|all| (!all.is_empty()).then_some(()));
    let has_moved = driver.tab.state.until(|state| (state.frames.latest_document() != documents).then_some(()));
    timeout(*patience, async { tokio::select!(() = has_news => {}, () = has_moved => {}) }).await.ok();
    Ok(std::mem::take(&mut happenings.lock()))
}
