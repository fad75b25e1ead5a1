//! A download as its page sees it. The controller saves the file.

use std::{path::PathBuf, sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::time::timeout_at;

use super::{
    Driver, Page,
    op::{Button, Spot, Target},
    state::push_bounded,
};
use crate::{
    error::{Code, Error, Result},
    sync::{OnDrop, Shared},
};

pub struct Download {
    pub suggested_filename: String,
    pub result: Shared<Option<Result<PathBuf>>>,
    pub cancel: Box<dyn Fn() + Send + Sync>,
}

impl Download {
    pub async fn finished(&self) -> Result<PathBuf> {
        self.result.until(|result| result.clone()).await
    }

    pub fn stop(&self, reason: Error) {
        (self.cancel)();
        self.result.update(|result| *result = Some(Err(reason)));
    }

    pub fn report(&self) -> Value {
        match &*self.result.lock() {
            Some(Ok(path)) => {
                json!({"path": path.to_string_lossy(), "filename": path.file_name().unwrap_or_default().to_string_lossy(), "suggested_filename": self.suggested_filename})
            }
            Some(Err(error)) => {
                json!({"suggested_filename": self.suggested_filename, "code": error.code, "error": error.message})
            }
            None => json!({"suggested_filename": self.suggested_filename, "state": "in_progress"}),
        }
    }
}

impl Page {
    pub fn add_download(&self, download: Arc<Download>, frame: &str) {
        self.state.update(|state| {
            push_bounded(&mut state.journal.downloads, download);
            state.frames.get_mut(frame).into_iter().for_each(|frame| frame.navigating = None);
        });
    }
}

impl Driver<'_> {
    pub(super) async fn download(&self, target: Target, patience: Duration) -> Result<Value> {
        let earlier = self.state().journal.downloads.len();
        self.click(&Spot::On(target), Button::Left, 1).await?;
        let deadline = self.progress.after(patience);
        let begun = self
            .page
            .state
            .until(|state| (state.journal.downloads.len() > earlier).then(|| state.journal.downloads.remove(earlier)));
        let download = timeout_at(deadline, begun).await.map_err(|_| {
            self.timed_out("The click landed, but no download began. Take a snapshot to see what it did")
        })?;
        let _cancel_unfinished = OnDrop(|| {
            if download.result.lock().is_none() {
                (download.cancel)();
            }
        });
        self.progress.waiting_for("a download to finish");
        match timeout_at(deadline, download.finished()).await {
            Ok(result) => result.map(|_| download.report()),
            Err(_) => Err(Code::Timeout
                .because("The download did not finish in time and was cancelled. Try a larger timeout_ms.")
                .with("url", self.page.url())
                .with("inflight", [&download.suggested_filename])),
        }
    }
}
