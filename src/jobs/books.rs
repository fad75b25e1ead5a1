//! All that a run writes down as it goes: the ledger, the summary and the pictures of rows that failed.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc, time::SystemTime};

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{
    board::{Board, CUT_OFF, Notice},
    ledger::{Entry, Identity, Ledger, RowState},
    runs::RunHandle,
    workplace::Stopped,
};
use crate::{
    files,
    output::job::{Status, Summary},
    text,
};

pub struct Books {
    pub board: Board,
    pub ledger: Ledger,
    pub handle: Arc<RunHandle>,
    /// The job's.
    pub columns: Vec<String>,
    pub pictures: PathBuf,
    pub notice: PathBuf,
    /// The row whose commit has begun, and has no verdict yet.
    pub in_hand: Option<usize>,
}

impl Books {
    pub fn post(&self, summary: Summary, if_cut_off: Option<Summary>) {
        let (started, ledger) = (self.handle.started.clone(), self.handle.ledger.clone());
        Notice { started, ledger, summary, if_cut_off }.post(&self.notice);
    }

    async fn record(&mut self, at: usize, state: RowState) -> Result<(), Stopped> {
        let row = &self.board.rows.rows[at];
        let identity = Identity::new(self.board.plan[at].key.clone(), &self.columns, &self.board.rows.used_cells(row));
        let entry = Entry {
            state,
            row: row.number,
            job: self.handle.name.clone(),
            at: text::timestamp(SystemTime::now()),
            identity,
        };
        self.ledger.record(&entry).await.map_err(|error| format!("{error}. Without its ledger, a run sends nothing."))
    }

    /// Nothing of the row may be sent unless this has worked.
    pub async fn begin_commit(&mut self, at: usize, kept: BTreeMap<String, String>) -> Result<(), Stopped> {
        let if_cut_off = self.board.summary_if_cut_off(at);
        self.post(self.board.summary(), Some(if_cut_off));
        self.in_hand = Some(at);
        let recorded = self.record(at, RowState { kept, ..RowState::new(Status::Unknown, "commit", CUT_OFF) }).await;
        recorded.inspect_err(|_| self.in_hand = None)
    }

    /// For a state that the ledger need not know.
    pub fn show(&mut self, at: usize, state: RowState) {
        self.board.set(at, state);
        self.in_hand = None;
        let summary = self.board.summary();
        self.post(summary.clone(), None);
        self.handle.summary.update(|shown| *shown = summary);
    }

    /// Where the ledger cannot take it, it goes on saying `unknown`, which is safe.
    pub async fn settle(&mut self, at: usize, state: RowState) -> Result<(), Stopped> {
        let recorded = self.record(at, state.clone()).await;
        if state.status == Status::Done {
            self.keep_picture(at, None);
        }
        self.show(at, state);
        recorded
    }

    pub fn picture_of(&self, at: usize) -> PathBuf {
        self.pictures.join(format!("{}.jpg", self.board.plan[at].key))
    }

    /// A report can do without a picture, but must not show that of an earlier try.
    pub fn keep_picture(&self, at: usize, base64: Option<String>) {
        let path = self.picture_of(at);
        std::fs::remove_file(&path).ok();
        if let Some(bytes) = base64.and_then(|base64| BASE64_STANDARD.decode(base64).ok()) {
            files::create_private_dir(&self.pictures).and_then(|()| files::write_atomically(&path, &bytes)).ok();
        }
    }
}
