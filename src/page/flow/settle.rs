//! Waits for what an action started: navigations, requests, redraws, popups and downloads.

use std::{sync::Arc, time::Duration};

use futures::{FutureExt, future::BoxFuture};
use tokio::time::{Instant, timeout_at};

use crate::error::Result;
use crate::page::{
    input::Driver,
    op::Pace,
    script::FrameScript,
    watch::{Phase, TabState},
};

/// All that requests, redraws and popups together may cost an action.
const SETTLE_LIMIT: Duration = Duration::from_millis(1400);
/// A navigation that was asked for and has not started by now was cancelled.
const START_GRACE: Duration = Duration::from_millis(400);
/// A new page gets at least this long to fetch its content.
const NEW_PAGE_GRACE: Duration = Duration::from_millis(300);
/// The script keeps to its budget, and its answer needs a moment to travel.
const ANSWER_GRACE: Duration = Duration::from_millis(100);
/// A form that is being fetched anew is waited for this many times as long as an action's effects.
const REDRAW_ROUNDS: usize = 3;

/// For a request that leaving the last field has started, whose answer may replace the next control.
pub async fn await_refetched_form(driver: Driver<'_>, script: &Arc<FrameScript>) {
    for _ in 0..REDRAW_ROUNDS {
        if settle(driver, Some(script)).await {
            break;
        }
    }
}

/// Waits for the navigations that the input started. True where there were any.
async fn await_navigations(driver: Driver<'_>, frames_until: Instant) -> bool {
    let (tab, progress) = (driver.tab, driver.call.progress);
    let main_until = progress.after(driver.call.limits.timeout);
    let latest_limit = |state: &TabState| {
        let ours = state.frames.navigations().filter(|(_, going)| state.is_our_doing(going));
        let limits = ours.map(|(frame, going)| match going.phase {
            Phase::Requested => going.since + START_GRACE,
            _ if frame == tab.main_frame => main_until,
            _ => frames_until,
        });
        limits.filter(|&limit| limit > Instant::now()).max()
    };
    let mut has_waited = false;
    loop {
        let Some(limit) = latest_limit(&tab.state.lock()) else { return has_waited };
        has_waited = true;
        progress.waiting_for("a page to load");
        timeout_at(limit, tab.state.until(|state| (latest_limit(state) != Some(limit)).then_some(()))).await.ok();
    }
}

/// The script of a page that has just arrived, if it is still fetching its content.
async fn script_of_loading_page(driver: Driver<'_>) -> Option<Arc<FrameScript>> {
    let is_fetching = {
        let state = driver.tab.state.lock();
        state.frames.main_navigation().is_none() && state.pending_requests().next().is_some()
    };
    let script = if is_fetching { driver.call.main_script().await.ok()? } else { return None };
    drop(script.begin_action());
    Some(script)
}

/// Goes round until neither the script nor the network has more to do. Gives the end of the allowance, and whether the
/// page came to rest before it.
async fn await_rest(driver: Driver<'_>, mut script: Option<Arc<FrameScript>>) -> (Instant, bool) {
    let (tab, call) = (driver.tab, driver.call);
    let is_quiet = |state: &TabState| {
        state.pending_requests().next().is_none() && !state.journal.expects_popup() && !state.awaits_download
    };
    let (mut until, mut documents) = (Instant::now() + SETTLE_LIMIT, tab.mark().documents);
    loop {
        let round = Instant::now();
        if let Some(script) = &script {
            timeout_at(until + ANSWER_GRACE, driver.await_redraws(script, until.saturating_duration_since(round)))
                .await
                .ok();
        }
        let has_navigated = await_navigations(driver, until).await;
        if tab.mark().documents != documents {
            documents = tab.mark().documents;
            until = until.max(Instant::now() + NEW_PAGE_GRACE).min(call.progress.after(SETTLE_LIMIT));
            script = script_of_loading_page(driver).await;
        }
        let was_busy = {
            let state = tab.state.lock();
            has_navigated || !is_quiet(&state) || state.requests.last_redrawing_at().is_some_and(|at| at > round)
        };
        timeout_at(until, tab.state.until(|state| is_quiet(state).then_some(()))).await.ok();
        if !was_busy || Instant::now() >= until {
            return (until, !was_busy);
        }
    }
}

/// `script` is that of the document which took the input. False where the page was still busy when the time ran out.
pub fn settle<'a>(driver: Driver<'a>, script: Option<&Arc<FrameScript>>) -> BoxFuture<'a, bool> {
    let script = script.cloned();
    async move {
        let (until, is_at_rest) = await_rest(driver, script.clone()).await;
        // The script cannot see that a timer sent a request.
        let since_sending = driver.tab.state.lock().since_sending();
        if let (Some(script), Some(since), Pace::MidForm) = (script, since_sending, driver.pace) {
            drop(script.distrust_timers(since.as_millis()));
        }
        let (popups, downloads) = (driver.tab.popup_tabs(), driver.tab.state.lock().journal.downloads().to_vec());
        let arrivals = async {
            for popup in popups {
                popup.arrived().await;
            }
            for download in downloads {
                download.finished().await.ok();
            }
        };
        timeout_at(until, arrivals).await.ok();
        is_at_rest
    }
    .boxed()
}

/// Reads a control once the page has had its say. A step in a hurry that finds it not to hold waits in full, and reads again.
pub async fn read_at_rest<T, Reading: Future<Output = Result<T>>>(
    driver: Driver<'_>,
    script: &Arc<FrameScript>,
    read: impl Fn() -> Reading,
    holds: impl Fn(&T) -> bool,
) -> Result<T> {
    settle(driver, Some(script)).await;
    let first = read().await?;
    let Some(patient) = driver.if_hurried().filter(|_| !holds(&first)) else { return Ok(first) };
    settle(patient, Some(script)).await;
    read().await
}
