//! A download as its page sees it. The controller saves the file.

use std::{path::PathBuf, sync::Arc};

use super::TabWatch;
use crate::{
    error::{Error, Result},
    files::NewFile,
    page::report::DownloadReport,
    sync::Shared,
};

pub const MAX_DOWNLOAD_BYTES: u64 = 2_000_000_000;

pub struct Download {
    pub suggested_filename: String,
    result: Shared<Option<Result<PathBuf>>>,
    cancel: Box<dyn Fn() + Send + Sync>,
}

impl Download {
    pub fn new(suggested_filename: String, cancel: impl Fn() + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self { suggested_filename, result: Shared::default(), cancel: Box::new(cancel) })
    }

    pub fn is_running(&self) -> bool {
        self.result.lock().is_none()
    }

    pub async fn finished(&self) -> Result<PathBuf> {
        self.result.until(|result| result.clone()).await
    }

    pub fn finish(&self, saved: Result<PathBuf>) {
        self.result.update(|result| *result = Some(saved));
    }

    pub fn cancel(&self) {
        (self.cancel)();
    }

    pub fn stop(&self, reason: Error) {
        self.cancel();
        self.finish(Err(reason));
    }

    pub fn report(&self) -> DownloadReport {
        let suggested_filename = self.suggested_filename.clone();
        match &*self.result.lock() {
            Some(Ok(path)) => DownloadReport::Saved {
                path: path.to_string_lossy().into_owned(),
                filename: path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned(),
                suggested_filename,
            },
            Some(Err(error)) => {
                DownloadReport::Failed { suggested_filename, code: error.code, error: error.message.clone() }
            }
            None => DownloadReport::Running { suggested_filename, state: "in_progress".into() },
        }
    }
}

impl TabWatch {
    /// The tab's next download is to become this file.
    pub fn expect_download(&self, file: NewFile) {
        self.state.lock().expected_download = Some(file);
    }

    pub fn take_expected_download(&self) -> Option<NewFile> {
        self.state.lock().expected_download.take()
    }

    pub async fn next_download(&self) -> Arc<Download> {
        self.state.until(|state| state.journal.take_download(0)).await
    }

    /// The navigation of `frame` has turned out to be this download.
    pub fn add_download(&self, download: Arc<Download>, frame: &str) {
        self.state.update(|state| {
            state.journal.add_download(download);
            state.frames.end_navigation(frame);
        });
    }
}
