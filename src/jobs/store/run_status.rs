//! A job's latest summary, in a file for other processes.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::lines;
use crate::{files, output::job::Summary};

const MAX_BYTES: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
pub struct RunStatus {
    pub started: String,
    pub ledger: PathBuf,
    pub summary: Summary,
    /// What would hold if the process died now.
    pub if_cut_off: Option<Summary>,
}

impl RunStatus {
    /// Only `status` depends on it, so a run goes on where it cannot be written.
    pub fn write(&self, path: &Path) {
        files::write_atomically(path, serde_json::json!(self).to_string().as_bytes()).ok();
    }

    /// A run whose ledger nobody holds has died, and its summary then has `if_dead` for a reason.
    pub fn read(path: &Path, if_dead: String) -> Option<Self> {
        let read = || serde_json::from_slice::<Self>(&files::read_bytes(path, MAX_BYTES).ok()?).ok();
        let status = read()?;
        if !status.summary.running || lines::is_in_use(&status.ledger) {
            return Some(status);
        }
        // It may have ended since.
        let mut status = read()?;
        if status.summary.running {
            status.summary = Summary {
                running: false,
                stopped: Some(if_dead),
                asking: None,
                ..status.if_cut_off.take().unwrap_or(status.summary)
            };
        }
        Some(status)
    }
}
