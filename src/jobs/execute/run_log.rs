//! All that a run writes down as it goes: each event in the ledger, and its summary for whoever watches.

use std::{collections::BTreeSet, path::PathBuf, sync::Arc, time::SystemTime};

use super::RunHandle;
use crate::{
    jobs::{
        input::key::Spellings,
        report::summary::Board,
        state::{
            event::Event,
            plan::{self, Planned},
            reason::StopReason,
            witness::Lesson,
        },
        store::{
            ledger::{Entry, Ledger},
            run_status::RunStatus,
        },
    },
    output::job::Summary,
    sync::off_thread,
    text,
};

pub struct RunLog {
    pub board: Board,
    pub ledger: Ledger,
    pub handle: Arc<RunHandle>,
    pub ledger_path: PathBuf,
    pub status_path: PathBuf,
    pub is_dry: bool,
    /// The records that have had an event since they were last shown.
    pub in_hand: BTreeSet<usize>,
}

fn unwritten(error: crate::error::Error) -> StopReason {
    StopReason::Ledger(error.message)
}

impl RunLog {
    /// None for what the ledger does not keep.
    fn entry(&self, planned: &Planned, mut event: Event) -> Option<Entry> {
        let (job, sheet, record) = (&self.board.job, &self.board.sheet, &planned.record);
        if self.is_dry || !(job.keeps_ledger() || matches!(event, Event::Failed { .. })) {
            return None;
        }
        event
            .lasting_reasons()
            .iter_mut()
            .for_each(|reason| plan::without_cells(reason, job, &record.cells(job, sheet)));
        Some(Entry {
            status: planned.standing(job).status,
            row: record.first_number(sheet),
            job: self.handle.name.clone(),
            at: text::timestamp(SystemTime::now()),
            key: record.key.clone(),
            spellings: Spellings::to_keep(&record.key_cells(job, sheet)),
            former_key: planned.former_key.clone().filter(|_| matches!(event, Event::CarriedOver { .. })),
            event,
        })
    }

    /// What the plan itself has settled, also of the rows before `from_row`.
    pub async fn record_plan(&mut self, left_out: &[Planned], is_moved: bool) -> Result<(), StopReason> {
        let of = |planned: &Planned| {
            planned.events.iter().filter_map(|event| self.entry(planned, event.clone())).collect::<Vec<_>>()
        };
        let entries: Vec<_> = left_out.iter().chain(&self.board.records).flat_map(of).collect();
        let has_news = !entries.is_empty() || (is_moved && !self.is_dry);
        if has_news { self.ledger.record(&entries, true).await.map_err(unwritten) } else { Ok(()) }
    }

    /// Where the ledger cannot take it, the run stops. What the ledger still says is safe.
    pub async fn record(&mut self, at: usize, event: Event) -> Result<(), StopReason> {
        let is_commit = matches!(event, Event::CommitBegan { .. });
        let syncs = is_commit || matches!(event, Event::PartlySent { .. });
        self.in_hand.insert(at);
        self.board.records[at].apply(event.clone());
        if is_commit {
            self.post().await;
        }
        let Some(entry) = self.entry(&self.board.records[at], event) else { return Ok(()) };
        let recorded = self.ledger.record(&[entry], syncs).await;
        if recorded.is_err() && is_commit {
            self.board.records[at].apply(Event::CommitWithdrawn);
        }
        recorded.map_err(unwritten)
    }

    pub async fn learn(&mut self, lesson: Lesson) -> Result<(), StopReason> {
        let mut learned = self.ledger.learned.get(&lesson.version).cloned().unwrap_or_default();
        lesson.teach(&mut learned);
        self.board.checked.get_or_insert_default().extend(lesson.checked);
        self.ledger.learn(lesson.version, learned).await.map_err(unwritten)
    }

    pub async fn finish_record(&mut self, at: usize) -> Result<(), StopReason> {
        self.in_hand.remove(&at);
        self.board.show(at);
        self.post().await;
        let is_kept = !self.is_dry && self.board.job.keeps_ledger();
        if is_kept { self.ledger.record(&[], true).await.map_err(unwritten) } else { Ok(()) }
    }

    pub fn status(&self, summary: Summary, if_cut_off: Option<Summary>) -> RunStatus {
        RunStatus { started: self.handle.started.clone(), ledger: self.ledger_path.clone(), summary, if_cut_off }
    }

    pub async fn post(&mut self) {
        let summary = self.handle.summary.update(|shown| {
            *shown = Summary { asking: shown.asking.take(), ..self.board.summary() };
            shown.clone()
        });
        let if_cut_off = (!self.in_hand.is_empty()).then(|| self.board.summary_if_cut_off(&self.in_hand));
        let (status, path) = (self.status(summary, if_cut_off), self.status_path.clone());
        off_thread(move || status.write(&path)).await;
    }
}
