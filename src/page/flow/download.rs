//! A click, and the download that it starts.

use std::time::Duration;

use tokio::time::timeout_at;

use crate::{
    error::{Code, Result},
    page::{
        input::{Driver, click},
        op::{Click, Spot, Target},
        read::Look,
        report::DownloadReport,
    },
    sync::OnDrop,
};

pub async fn click_and_wait(driver: Driver<'_>, target: &Target, patience: Duration) -> Result<DownloadReport> {
    let (tab, progress) = (driver.tab, driver.call.progress);
    let earlier = tab.state.lock().journal.downloads().len();
    // A target is found among what the last look made known to the script.
    driver.reader.main_frame(Look::IfChanged).await?;
    click::click(driver, &Spot::On(target.clone()), &Click::PLAIN).await?;
    let deadline = progress.after(patience);
    let download = timeout_at(deadline, tab.state.until(|state| state.journal.take_download(earlier)))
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
