//! Waits until conditions hold.

use std::time::Duration;

use futures::future::join_all;
use tokio::time::{Instant, timeout, timeout_at};

use super::{errors, outcome::Before};
use crate::{
    cdp::Pending,
    error::{Code, Error, Result},
    page::{
        input::{Driver, search},
        op::{Condition, Locator, Target, Wait},
        read::Look,
        report::{ActionResult, Outcome},
        script::FrameScript,
        watch::Phase,
    },
};

/// The network counts as idle after this long without a request.
const IDLE_GAP: Duration = Duration::from_millis(500);
/// The call's deadline may be no further off than this once the wait is over.
const LAST_LOOK: Duration = Duration::from_millis(400);
const SEARCH_GAP: Duration = Duration::from_secs(1);
/// Even the shortest wait gets one look.
const FIRST_LOOK: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
enum Effort {
    /// Asks the main frame as our script knows it, which can show that something is there, but not that it has gone.
    Glance,
    /// Also finds new frames and closed shadow roots. Done at every change, this would slow a page that is loading.
    Search,
}

async fn is_as_wanted(
    driver: Driver<'_>,
    shown: bool,
    effort: Effort,
    ask: impl Fn(&FrameScript) -> Pending<bool>,
) -> Result<bool> {
    let main = driver.call.main_script().await?;
    if driver.call.unless_stalled(ask(&main)).await? {
        return Ok(shown);
    }
    if shown && effort == Effort::Glance && !driver.tab.state.lock().frames.has_children() {
        return Ok(false);
    }
    Ok(in_any_frame(driver, ask).await? == Some(shown))
}

/// None where no frame says yes, and one gave no answer: that cannot vouch that something is gone.
async fn in_any_frame(driver: Driver<'_>, ask: impl Fn(&FrameScript) -> Pending<bool>) -> Result<Option<bool>> {
    let (scripts, unread) = driver.reader.scripts().await?;
    let answers = join_all(scripts.iter().map(|script| timeout(FIRST_LOOK, ask(script)))).await;
    let mut is_sure = unread == 0;
    for answer in answers {
        match answer {
            Ok(Ok(true)) => return Ok(Some(true)),
            Ok(Ok(false)) => {}
            Ok(Err(error)) if error.code == Code::InvalidArgument => return Err(error),
            _ => is_sure = false,
        }
    }
    Ok(is_sure.then_some(false))
}

async fn holds(driver: Driver<'_>, condition: &Condition, effort: Effort) -> Result<bool> {
    let Driver { tab, call, reader, .. } = driver;
    Ok(match condition {
        Condition::Text { text, shown: true } if tab.state.lock().dialogs.has_alerted(text) => true,
        Condition::Text { text, shown } => {
            is_as_wanted(driver, *shown, effort, |script| script.shows_text(text)).await?
        }
        Condition::Element { locator: Locator::Ref(reference), shown } => match reader.snapshots.element_of(*reference)
        {
            Err(_) if !shown && reader.snapshots.went_with_its_document(*reference) => true,
            found => {
                let (script, id) = found?;
                call.unless_stalled(script.is_ref_shown(id)).await? == *shown
            }
        },
        Condition::Element { locator, shown } => {
            is_as_wanted(driver, *shown, effort, |script| script.is_shown(locator)).await?
        }
        Condition::Url(pattern) => {
            let url = tab.url();
            url.contains(pattern) || regex::Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(&url))
        }
        Condition::Loaded => {
            let is_leaving = tab.state.lock().frames.main_phase() == Some(Phase::Started);
            !is_leaving && call.unless_stalled(call.main_script().await?.is_loaded()).await?
        }
        Condition::Idle => tab.state.lock().requests.has_been_idle_for(IDLE_GAP),
    })
}

pub async fn holds_now(driver: Driver<'_>, condition: &Condition) -> Result<bool> {
    holds(driver, condition, Effort::Search).await
}

async fn first_unmet<'c>(
    driver: Driver<'_>,
    conditions: &'c [Condition],
    effort: Effort,
) -> Result<Option<&'c Condition>> {
    for condition in conditions {
        match holds(driver, condition, effort).await {
            Ok(true) => {}
            Err(error) if !error.transient => return Err(error),
            _ => return Ok(Some(condition)),
        }
    }
    Ok(None)
}

pub async fn until(driver: Driver<'_>, conditions: &[Condition], deadline: Instant) -> Result<()> {
    let mut awaited = conditions.first();
    let looking = async {
        let mut next_search = Instant::now();
        loop {
            let effort = if Instant::now() < next_search { Effort::Glance } else { Effort::Search };
            let Some(unmet) = first_unmet(driver, conditions, effort).await? else { return Ok(true) };
            awaited = Some(unmet);
            if Instant::now() >= deadline {
                return Ok(false);
            }
            if effort == Effort::Search {
                next_search = (Instant::now() + SEARCH_GAP).min(deadline - SEARCH_GAP / 4);
            }
            driver.call.pause().await?;
        }
    };
    let held: Result<bool> = timeout_at(deadline.max(Instant::now() + FIRST_LOOK), looking).await.unwrap_or(Ok(false));
    match (held?, awaited.map(Condition::describe)) {
        (false, Some(awaited)) => {
            Err(driver.tab.timed_out(&format!("Timed out waiting for {awaited}. Take a snapshot to see the page")))
        }
        _ => Ok(()),
    }
}

pub async fn wait(driver: Driver<'_>, wait: &Wait) -> Result<Outcome> {
    // What was awaited has often come already, so the changes are counted from the last look.
    let before = Before::last_seen(driver);
    let patience = wait.timeout.unwrap_or(driver.call.limits.timeout);
    let driver = driver.with_patience(patience);
    match until(driver, &wait.conditions, driver.call.progress.after(patience)).await {
        Err(error) if error.code == Code::Timeout => {
            let errors = timeout(LAST_LOOK, errors::still_shown(driver)).await.unwrap_or_default();
            return Err(if errors.is_empty() { error } else { error.with("errors", errors) });
        }
        held => held?,
    }
    Ok(before.outcome(driver, ActionResult::default(), Look::IfChanged).await)
}

/// Gives a tab that has just opened time to get its first page, and that page's data.
pub async fn until_drawn(driver: Driver<'_>) -> Result<()> {
    let deadline = driver.call.progress.after(driver.call.limits.timeout);
    let has_page = driver.tab.state.until(|state| state.frames.main_navigation().is_none().then_some(()));
    timeout_at(deadline, has_page).await.ok();
    until(driver, &[Condition::Loaded], deadline).await?;
    let has_data = driver.tab.state.until(|state| state.requests.redrawing().next().is_none().then_some(()));
    timeout(FIRST_LOOK, has_data).await.ok();
    Ok(())
}

/// Whether the page, once it has loaded, has any element that the target may mean. A miss takes a moment.
pub async fn has_target(driver: Driver<'_>, target: &Target) -> Result<bool> {
    let search = async {
        until_drawn(driver).await?;
        driver.reader.main_frame(Look::IfChanged).await?;
        let is_there = search::has_match(driver, target).await?;
        if !is_there {
            driver.call.pause().await?;
        }
        Ok(is_there)
    };
    search.await.or_else(|error: Error| if error.transient { Ok(false) } else { Err(error) })
}
