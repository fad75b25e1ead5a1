//! Downloads in the user's own browser. It saves them itself, and only its list of downloads tells where.
//! Those that follow no action of ours are never looked at.

use std::{fs::File, path::PathBuf, sync::Arc, time::Duration};

use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, interval, timeout};

use crate::{
    cdp::Session,
    error::{Code, Result},
    files::kind,
    page::watch::{BrowserKind, Download, TabState, TabWatch},
    sync::off_thread,
    text,
};

const POLL: Duration = Duration::from_millis(50);
/// An action waits this long for a link's download to begin. One that begins later is told by a later call.
const LINK_WAIT: Duration = Duration::from_secs(1);
const NEW_TAB_WAIT: Duration = Duration::from_secs(10);
/// One that takes longer stays `in_progress`.
const FOLLOW_LIMIT: Duration = Duration::from_secs(600);
/// What a page asks for later than this after our input is the user's doing.
const OUR_DOING: Duration = Duration::from_secs(30);
/// The browser may list a download a moment before the tab tells of the request.
const CLOCK_SLACK_MS: u128 = 1000;

/// A data address may be a whole file.
const COMPARED_CHARS: usize = 300;

#[derive(Deserialize)]
struct Listed {
    id: u64,
    state: String,
    filename: PathBuf,
    error: Option<String>,
}

#[derive(Deserialize)]
struct Found {
    download: Option<Listed>,
}

/// Asks until the download is as wanted. None where the extension has gone.
async fn poll(browser: &Session, url: &str, since: Instant, is_wanted: fn(&Listed) -> bool) -> Option<Listed> {
    let (mut ticks, mut id) = (interval(POLL), None);
    loop {
        ticks.tick().await;
        let wanted = json!({"id": id, "url": text::prefix(url, COMPARED_CHARS), "withinMs": since.elapsed().as_millis() + CLOCK_SLACK_MS});
        let Some(listed) = browser.ask_named::<Found>("Bridge.download", wanted).await.ok()?.download else { continue };
        id = Some(listed.id);
        if is_wanted(&listed) {
            return Some(listed);
        }
    }
}

fn saved_as(Listed { filename, error, .. }: Listed) -> Result<PathBuf> {
    if let Some(cause) = error {
        return Err(Code::DownloadFailed.because(format!("The download was interrupted or blocked ({cause}).")));
    }
    let mismatch = File::open(&filename).ok().and_then(|file| kind::mismatch(&file, &filename.to_string_lossy()));
    mismatch.map_or(Ok(filename), Err)
}

async fn follow(browser: Session, url: String, since: Instant, download: Arc<Download>) {
    let ended = timeout(FOLLOW_LIMIT, poll(&browser, &url, since, |listed| listed.state != "in_progress")).await;
    if let Ok(Some(ended)) = ended {
        download.finish(off_thread(move || saved_as(ended)).await);
    }
}

fn is_ours(tab: &TabWatch, state: &TabState) -> bool {
    tab.kind == BrowserKind::Everyday && state.input.last_sent_at.is_some_and(|sent| sent.elapsed() < OUR_DOING)
}

fn add(state: &mut TabState, name: &str) -> Arc<Download> {
    let download = Download::new(text::shorten(name, 300), || ());
    state.journal.add_download(download.clone());
    download
}

/// The action waits for the download that a link has asked for, or says that it has not begun.
pub fn on_link(tab: &Arc<TabWatch>, state: &mut TabState) {
    if !is_ours(tab, state) || std::mem::replace(&mut state.awaits_download, true) {
        return;
    }
    let tab = tab.clone();
    tokio::spawn(async move {
        if timeout(LINK_WAIT, tab.state.until(|state| (!state.awaits_download).then_some(()))).await.is_err() {
            tab.note("A download was asked for, and has not begun. A later outcome will tell of it.");
            tab.state.update(|state| state.awaits_download = false);
        }
    });
}

pub fn on_begun(tab: &TabWatch, state: &mut TabState, url: &str, name: &str) {
    state.awaits_download = false;
    if is_ours(tab, state) && state.journal.has_room_for_download() {
        tokio::spawn(follow(tab.session.connection.session(""), url.into(), Instant::now(), add(state, name)));
    }
}

/// A tab that is opened only to download closes before we could attach to it.
pub fn on_new_tab(tab: &Arc<TabWatch>, state: &TabState, url: &str) {
    if !is_ours(tab, state) {
        return;
    }
    let (tab, url, since) = (tab.clone(), url.to_owned(), Instant::now());
    tokio::spawn(async move {
        let browser = tab.session.connection.session("");
        let named = poll(&browser, &url, since, |listed| listed.filename.file_name().is_some());
        if let Ok(Some(listed)) = timeout(NEW_TAB_WAIT, named).await {
            let name = listed.filename.file_name().unwrap_or_default().to_string_lossy();
            let download = tab.state.update(|state| add(state, &name));
            follow(browser, url, since, download).await;
        }
    });
}
