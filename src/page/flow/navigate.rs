//! Going to an address, and back and forth.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::page::{
    GetNavigationHistoryParams, NavigateParams, NavigateToHistoryEntryParams, ReloadParams, StopLoadingParams,
};
use serde::Deserialize;
use tokio::time::{timeout, timeout_at};

use super::{settle::settle, wait};
use crate::{
    error::{Code, Error, Result},
    page::{
        input::Driver,
        op::{Condition, Destination, Navigation, Readiness},
        report::{Location, Navigated, News},
        watch::{BrowserKind, Phase, TabState, TabWatch, load_failure, site_needs},
    },
    sync::OnDrop,
};

/// The browser says that an address is a download a moment before it says which.
const DOWNLOAD_WAIT: Duration = Duration::from_secs(1);
/// A page that was answered this lately is about to show. Stopping it then would leave it blank, or cut short.
const COMMIT_WAIT: Duration = Duration::from_secs(3);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Started {
    /// None for a move within the document.
    loader_id: Option<String>,
    error_text: Option<String>,
    is_download: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct History {
    current_index: usize,
    entries: Vec<HistoryEntry>,
}

#[derive(Deserialize)]
struct HistoryEntry {
    id: i64,
}

/// Returns once the browser has taken the navigation on; for an address, once it has an answer.
async fn start(tab: &TabWatch, to: &Destination) -> Result<Started> {
    let (step, direction) = match to {
        Destination::Url(url) => return tab.session.ask(NavigateParams::new(url.as_str())).await,
        Destination::Reload => return tab.session.ask(ReloadParams::default()).await,
        Destination::Back => (-1, "earlier"),
        Destination::Forward => (1, "later"),
    };
    let History { current_index, entries } = tab.session.ask(GetNavigationHistoryParams::default()).await?;
    let entry = current_index.checked_add_signed(step).and_then(|index| entries.get(index));
    let entry = entry.ok_or_else(|| {
        Code::NavigationFailed.because(format!("There is no {direction} page in this tab's history."))
    })?;
    tab.session.ask(NavigateToHistoryEntryParams::new(entry.id)).await
}

pub async fn navigate(driver: Driver<'_>, Navigation { to, until }: &Navigation) -> Result<Navigated> {
    let (tab, call) = (driver.tab, driver.call);
    let (mark, refusals) = (tab.mark(), tab.state.lock().journal.refusals_to_leave());
    call.note_input();
    if let (Readiness::None, Destination::Url(url)) = (until, to) {
        tab.session.send(NavigateParams::new(url.as_str()));
        let location = Location { url: url.to_string(), status: None, error: None };
        return Ok(Navigated { location, loading: true, news: News::default() });
    }
    // An unanswered navigation would hold back every later command, unless a dialog is what it waits for.
    let _stop_unanswered = OnDrop(|| {
        let state = tab.state.lock();
        let is_stuck = state.frames.main_navigation().is_some_and(|going| {
            going.phase == Phase::Started && going.answered_at.is_none_or(|at| at.elapsed() > COMMIT_WAIT)
        });
        if state.dialogs.blocking().is_none() && is_stuck {
            tab.session.send(StopLoadingParams::default());
        }
    });
    let is_revisit = !matches!(to, Destination::Url(_));
    tab.set_revisiting(is_revisit);
    let _end_revisit = OnDrop(|| tab.set_revisiting(false));
    let kept_form_back = |state: &TabState| state.interception.has_kept_form_back();
    let has_stayed = |state: &TabState| state.journal.refusals_to_leave() > refusals;
    let arrive = async {
        let started = start(tab, to).await?;
        if started.is_download || started.error_text.as_deref() == Some("net::ERR_ABORTED") {
            return Ok(Some(started));
        }
        // Going to the very fragment that is shown changes nothing.
        let stays_put = matches!(to, Destination::Url(url) if started.loader_id.is_none() && url.as_str() == tab.url());
        let has_arrived =
            |state: &TabState| (stays_put || state.address.mark() != mark) && state.frames.main_phase().is_none();
        tab.state.until(|state| (has_stayed(state) || kept_form_back(state) || has_arrived(state)).then_some(())).await;
        Ok(None)
    };
    let deadline = call.progress.after(call.limits.timeout);
    let aborted: Option<Started> = timeout_at(deadline, arrive).await.unwrap_or_else(|_| {
        let unanswered = "The server did not answer in time, and the tab stays where it was";
        let problem = match to {
            _ if tab.mark().documents != mark.documents => {
                "The page is still loading. A snapshot shows what has arrived".into()
            }
            // No event tells that the browser is asking for one.
            Destination::Url(url) if url.scheme() == "https" => {
                format!("{unanswered}. It may want a client certificate. {}", site_needs::CLIENT_CERTIFICATE)
            }
            _ => unanswered.into(),
        };
        Err(tab.with_notes(tab.timed_out(&problem)))
    })?;
    if kept_form_back(&tab.state.lock()) {
        return Err(Code::NavigationFailed
            .because("That page is the answer to a form, and loading it would send the form again. Nothing was sent, and the tab stays where it was.")
            .advising("Navigate to an address instead, or press the form's button again."));
    }
    if has_stayed(&tab.state.lock()) {
        // The page's own refusal is still on its way, and would cancel the next navigation. Any answer comes after it.
        refresh_title(driver).await;
        return Err(Code::NavigationFailed.because(
            "The page asked before leaving, and the dialog policy dismissed that. Set it to accept to leave.",
        ));
    }
    match aborted {
        Some(Started { is_download: true, .. }) => return Err(turned_into_download(driver).await),
        Some(_) => {
            return Err(Code::NavigationFailed.because(
                "The address gave no page (an empty answer, or the load was stopped), and the tab stays where it was.",
            ));
        }
        None => {}
    }
    let location = || tab.state.lock().address.location().clone();
    if let Location { url, error: Some(cause), .. } = location() {
        return Err(tab.with_notes(load_failure(&url, &cause)));
    }
    if *until == Readiness::Load {
        wait::until(driver, &[Condition::Loaded], deadline).await?;
    }
    if tab.kind == BrowserKind::Everyday {
        refresh_title(driver).await;
    }
    Ok(Navigated { location: location(), loading: false, news: tab.take_news() })
}

async fn turned_into_download(driver: Driver<'_>) -> Error {
    let tab = driver.tab;
    let begun = tab.state.until(|state| state.journal.downloads().first().map(drop));
    if tab.kind != BrowserKind::Everyday && timeout(DOWNLOAD_WAIT, begun).await.is_ok() {
        settle(driver, None).await;
    }
    let downloads = Some(tab.take_news().downloads).filter(|downloads| !downloads.is_empty());
    Code::NavigationFailed
        .because("The address is a download, not a page, and the tab stays where it was.")
        .with("downloads", downloads)
}

async fn refresh_title(driver: Driver<'_>) {
    let call = driver.call;
    if let Ok(title) = async { call.unless_stalled(call.main_script().await?.page_title()).await }.await {
        driver.tab.set_title(&title);
    }
}
