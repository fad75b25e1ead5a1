//! A click, and the download that it starts.

use std::{convert::Infallible, time::Duration};

use tokio::time::timeout_at;

use crate::{
    error::{Code, Result},
    page::{
        input::{Driver, click},
        op::{Click, Spot, Target},
        read::Look,
        report::DownloadReport,
        script::{PageCall, Scripts},
        watch::{Mark, TabState},
    },
    sync::OnDrop,
};

/// The browser shows a PDF and refuses a blob where the caller wants the file, so the page is made to ask for that.
async fn download_what_opens(driver: Driver<'_>, before: Mark) -> Infallible {
    let Driver { tab, call, .. } = driver;
    let shown_pdf = |state: &TabState, before: Mark| {
        (state.address.mark().documents > before.documents && state.shows_pdf())
            .then(|| state.address.location().url.clone())
    };
    let in_own_tab = tab.state.until(|state| state.journal.opened_blob.take().or_else(|| shown_pdf(state, before)));
    let in_popup = async {
        let popup = tab.latest_popup().await;
        let url = popup.state.until(|state| shown_pdf(state, Mark::default())).await;
        (popup, url)
    };
    tokio::select! {
        url = in_own_tab => drop(async { call.main_script().await?.download_address(&url).await }.await),
        (popup, url) = in_popup => {
            let (scripts, earlier) = (Scripts::default(), popup.state.lock().journal.downloads().len());
            let in_popup = PageCall { tab: &popup, scripts: &scripts, ..call };
            async { in_popup.main_script().await?.download_address(&url).await }.await.ok();
            tab.add_download(popup.state.until(|state| state.journal.take_download(earlier)).await, "");
        }
    }
    std::future::pending().await
}

pub async fn click_and_wait(driver: Driver<'_>, target: &Target, patience: Duration) -> Result<DownloadReport> {
    let (tab, progress) = (driver.tab, driver.call.progress);
    let earlier = tab.state.lock().journal.downloads().len();
    // A target is found among what the last look made known to the script.
    driver.reader.main_frame(Look::IfChanged).await?;
    let before = tab.mark();
    tab.state.lock().journal.opened_blob = None;
    click::click(driver, &Spot::On(target.clone()), &Click::PLAIN).await?;
    let deadline = progress.after(patience);
    let begun = async {
        tokio::select! {
            download = tab.state.until(|state| state.journal.take_download(earlier)) => download,
            never = download_what_opens(driver, before) => match never {},
        }
    };
    let download = timeout_at(deadline, begun)
        .await
        .map_err(|_| tab.timed_out("The click landed, but no download began. Take a snapshot to see what it did"))?;
    let _cancel_unfinished = OnDrop(|| {
        if download.is_running() {
            download.cancel();
        }
    });
    progress.waiting_for("a download to finish");
    match timeout_at(deadline, download.finished()).await {
        Ok(result) => result.map(|_| download.report()),
        Err(_) => Err(Code::Timeout
            .because("The download did not finish in time and was cancelled. Try a larger timeout_ms.")
            .with("url", tab.url())
            .with("inflight", [&download.suggested_filename])),
    }
}
