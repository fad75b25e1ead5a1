//! A download as its page sees it. The controller saves the file.

use std::{path::PathBuf, sync::Arc};

use crate::{
    error::{Error, Result},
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
