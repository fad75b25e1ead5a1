//! Saves downloads. The browser writes each under a made-up name inside the profile; only whole files leave it.

use std::{
    collections::HashMap,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use chromiumoxide::cdp::browser_protocol::browser::{
    CancelDownloadParams, SetDownloadBehaviorBehavior, SetDownloadBehaviorParams,
};
use serde::Deserialize;

use crate::{
    cdp::Session,
    error::{Code, Error, Result},
    files::{self, kind, names},
    launch::Browser,
    page::{Download, MAX_DOWNLOAD_BYTES},
    sync::Shared,
    text,
};

const STAGING_FOLDER: &str = "edge-profile-mcp downloads";
const CRASHING_VERSIONS: [&str; 3] = ["Edg/152.", "Edg/153.", "Edg/154."];
const MAX_RUNNING: usize = 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Begun {
    guid: String,
    pub frame_id: String,
    #[serde(default)]
    pub url: String,
    pub suggested_filename: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Progressed {
    guid: String,
    state: String,
    received_bytes: f64,
    total_bytes: f64,
}

pub struct Downloads {
    browser: Session,
    staging: PathBuf,
    may_crash: bool,
    running: Shared<HashMap<String, (Arc<Download>, Route)>>,
}

pub fn refused() -> Error {
    Code::DownloadRefused
        .because("Downloads are refused without download_dir. Give it to start, or set EDGE_AUTOMATION_DOWNLOAD_DIR.")
}

/// Where a download goes, and where it is from.
struct Route {
    folder: PathBuf,
    source: String,
}

fn save(staged: &Path, Route { folder, source }: &Route, suggested: &str) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let draft = tempfile::NamedTempFile::new_in(files::long_form(folder))?.into_temp_path();
    fs::rename(staged, &draft).or_else(|_| files::once_free(|| fs::copy(staged, &draft)).map(drop))?;
    // The browser marks no file from the intranet.
    if let Some(note) = files::mark_as_from_web(&draft, source) {
        tracing::warn!("{}: {note}", folder.display());
    }
    files::publish(draft, folder, &names::legal(suggested))
}

impl Downloads {
    pub fn new(browser: &Browser) -> Self {
        let staging = browser.profile.path.join(STAGING_FOLDER);
        fs::remove_dir_all(&staging).ok();
        let may_crash = CRASHING_VERSIONS.iter().any(|version| browser.product.starts_with(version));
        Self { browser: browser.connection.session(""), staging, may_crash, running: Shared::default() }
    }

    pub fn explain(&self, error: Error) -> Error {
        if error.code != Code::BrowserClosed || !self.may_crash {
            return error;
        }
        Error {
            message: format!("{error} If a download had just begun: Edge 152 to 154 can crash on one, so update Edge."),
            ..error
        }
    }

    pub async fn allow(&self, allowed: bool) -> Result<()> {
        if allowed {
            files::create_private_dir(&self.staging)?;
        }
        let behavior =
            if allowed { SetDownloadBehaviorBehavior::AllowAndName } else { SetDownloadBehaviorBehavior::Deny };
        let download_path = allowed.then(|| self.staging.to_string_lossy().into_owned());
        self.browser
            .call(SetDownloadBehaviorParams {
                download_path,
                events_enabled: Some(true),
                ..SetDownloadBehaviorParams::new(behavior)
            })
            .await
    }

    pub fn begin(&self, begun: &Begun, folder: Option<PathBuf>) -> Arc<Download> {
        let (browser, guid) = (self.browser.clone(), begun.guid.clone());
        let cancel = move || browser.send(CancelDownloadParams::new(guid.clone()));
        let download = Download::new(text::shorten(&begun.suggested_filename, 300), cancel);
        let mut running = self.running.lock();
        match folder {
            Some(folder) if running.len() < MAX_RUNNING => {
                running.insert(
                    begun.guid.clone(),
                    (download.clone(), Route { folder, source: text::shorten(&begun.url, 300) }),
                );
            }
            Some(_) => download.stop(
                Code::DownloadFailed.because(format!("{MAX_RUNNING} downloads are running already. Try again later.")),
            ),
            None => download.stop(refused()),
        }
        download
    }

    pub fn refuse(&self, begun: &Begun, reason: Error) {
        if let Some((download, _)) = self.running.lock().remove(&begun.guid) {
            download.stop(reason);
        }
    }

    pub fn on_progress(&self, event: Progressed) {
        let (guid, is_too_large) =
            (&event.guid, event.received_bytes.max(event.total_bytes) > MAX_DOWNLOAD_BYTES as f64);
        if event.state == "inProgress" && !is_too_large {
            return;
        }
        let staged = self.staging.join(names::legal(guid));
        let Some((download, route)) = self.running.lock().remove(guid) else { return drop(fs::remove_file(staged)) };
        if is_too_large {
            return download.stop(Code::TooLarge.because("The download is over 2 GB, and was cancelled."));
        }
        if event.state != "completed" {
            return download.stop(Code::DownloadFailed.because(
                "The download was interrupted or blocked, and nothing was saved. Check the disk space, and try again.",
            ));
        }
        tokio::task::spawn_blocking(move || {
            let name = &download.suggested_filename;
            let saved = match fs::File::open(&staged).ok().and_then(|file| kind::mismatch(&file, name)) {
                Some(mismatch) => Err(mismatch),
                None => {
                    save(&staged, &route, name).map_err(|cause| Error::io("save a download in", &route.folder, cause))
                }
            };
            fs::remove_file(staged).ok();
            download.finish(saved);
        });
    }

    /// Some versions of Edge crash on a profile that was closed in mid-download.
    pub fn cancel_all(&self) {
        for (download, _) in std::mem::take(&mut *self.running.lock()).into_values() {
            download.stop(Code::DownloadFailed.because("The browser was closed."));
        }
    }
}
