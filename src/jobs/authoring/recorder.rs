//! A recording from its window to its saved job.

use std::{path::PathBuf, sync::Arc, time::Duration};

use serde_json::{Map, Value, json};
use tokio::time::{sleep, timeout};
use url::Url;

use super::{
    demonstration::Demonstration,
    recorded::{Author, RecordedJob},
    request,
    shown_row::ShownRow,
};
use crate::{
    client::Client,
    error::{Code, Error, Result},
    html::Language,
    jobs::{
        definition::{job::Job, step::Setting},
        execute::{self, JobTab, Order},
        input::sheet::Sheet,
        report::notes::{self, Note},
        store::folder::JobsFolder,
    },
    output::job::Recorded,
    page::{
        op::{Answer, Op},
        question::{FindRows, GuardRequests, GuardedRequests, Record},
        recording::{Panel, What},
        wire::{Fate, Guard},
    },
    request::{HiddenRows, Placement, RunOptions},
    sync::Shared,
};

/// Each of its tabs is attended to this often, and is free for others in between.
const TURN: Duration = Duration::from_millis(150);
/// For the answer to a row that was saved just before Finish.
const ANSWER_TURNS: usize = 30;
const MAX_HAPPENINGS: usize = 20_000;
const MAX_LENGTH: Duration = Duration::from_secs(2 * 3600);

/// What to record.
pub struct RecordOrder {
    pub name: String,
    pub rows: PathBuf,
    pub sheet: Option<String>,
    pub from_row: Option<usize>,
    pub url: Url,
}

/// By which a recording is finished, and its result is had.
pub struct Recording {
    pub order: RecordOrder,
    /// The number of the row that is shown.
    pub row: usize,
    is_finishing: Shared<bool>,
    result: Shared<Option<Result<Outcome>>>,
}

#[derive(Clone)]
pub struct Outcome {
    pub recorded: Recorded,
    pub job: Map<String, Value>,
    pub notes: Vec<Note>,
}

impl Recording {
    pub fn finish(&self) {
        self.is_finishing.update(|is_finishing| *is_finishing = true);
    }

    pub fn is_running(&self) -> bool {
        self.result.lock().is_none()
    }

    pub async fn ended(&self) -> Result<Outcome> {
        self.result.until(|result| result.clone()).await
    }
}

struct Recorder {
    client: Arc<Client>,
    handle: Arc<Recording>,
    row: ShownRow,
    tab: JobTab,
    shown: Demonstration,
    panel: Panel,
    language: Language,
}

impl Recorder {
    fn job(&self) -> RecordedJob {
        let (url, secrets) = (self.handle.order.url.as_str(), self.client.stored_secrets());
        Author { shown: &self.shown, row: &self.row, url, secrets: &secrets, language: self.language }.job()
    }

    /// Hears each tab once. Gives whether anything has happened.
    async fn listen(&mut self, panel: Option<Panel>) -> bool {
        let (known, guard) = (self.shown.happenings.len(), request::guard_for(&self.row.examples()));
        for tab in self.tab.with_popups() {
            let guard = Some(Guard { is_commit: true, ..guard.clone() });
            let asked = async {
                self.tab.ask_while_open(&tab, GuardRequests { guard, afresh: false }).await?;
                self.tab.ask_while_open(&tab, Record { panel: panel.clone(), patience: TURN }).await
            };
            match asked.await {
                Some(happenings) => self.shown.happenings.extend(happenings),
                // It shows a dialog, which is the person's to answer, or it has gone.
                None => sleep(TURN).await,
            }
        }
        let (home, all) = (self.tab.with_popups().remove(0), GuardedRequests { known: None, patience: Duration::ZERO });
        if let Some(seen) = self.tab.ask_while_open(&home, all).await {
            (self.shown.requests, self.shown.last_url) = (seen.requests, self.tab.page.clone());
        }
        if self.shown.happenings.iter().all(|each| matches!(each.what, What::Said(_)))
            && self.shown.first_url.is_empty()
        {
            self.shown.first_url.clone_from(&self.shown.last_url);
        }
        self.shown.happenings.len() > known
    }

    async fn follow_person(&mut self) {
        let is_over = |recorder: &Self| {
            let happenings = &recorder.shown.happenings;
            let has_finished = happenings.iter().any(|each| matches!(each.what, What::Finish));
            has_finished || *recorder.handle.is_finishing.lock() || happenings.len() > MAX_HAPPENINGS
        };
        while self.tab.lost.is_none() && !is_over(self) {
            if self.listen(Some(self.panel.clone())).await {
                self.panel.used = self.job().used;
            }
        }
        for _ in 0..ANSWER_TURNS {
            let has_news = self.tab.lost.is_none() && self.listen(Some(self.panel.clone())).await;
            let is_open = self.shown.requests.iter().any(|seen| seen.carries_row && seen.fate == Fate::Unanswered);
            if self.tab.lost.is_some() || !(has_news || is_open) {
                break;
            }
        }
    }

    async fn finds(&mut self, cell: String) -> bool {
        let home = self.tab.with_popups().remove(0);
        self.tab.ask_while_open(&home, FindRows { cells: vec![cell] }).await.is_some_and(|rows| rows.matches > 0)
    }

    /// The ledger gets the row even where the job cannot run yet, since it will once it has its `confirm`.
    async fn mark_row_as_entered(&self, file: PathBuf, mut job: Map<String, Value>) -> Result<()> {
        job.insert("confirm".into(), json!([{"action": "wait", "text": "Saved"}]));
        let (order, job) =
            (&self.handle.order, Job::parse(&job.into()).map_err(|problem| Error::invalid("job", problem))?);
        let sheet = Sheet::read(&order.rows, order.sheet.clone(), job.columns.clone()).await?;
        let options =
            RunOptions { skip: vec![self.row.number], hidden: Some(HiddenRows::Skip), ..RunOptions::default() };
        execute::settle(&self.client, Order { file, job, sheet, options }).await
    }

    async fn run(mut self) -> Result<Outcome> {
        timeout(MAX_LENGTH, self.follow_person()).await.ok();
        let was_closed = self.tab.lost.is_some();
        if !was_closed {
            self.listen(None).await;
        }
        let RecordedJob { mut job, used, mut notes, search } = self.job();
        if let Some((cell, lookup)) = search
            && self.finds(cell).await
        {
            job.insert("lookup".into(), lookup);
            notes.retain(|note| *note != Note::AfterSaving);
            notes.push(Note::Lookup);
        }
        let job = match self.client.mask_stored(&json!(job).to_string()).parse() {
            Ok(Value::Object(masked)) => masked,
            _ => job,
        };
        let (jobs, name) = (JobsFolder::of(&self.client.settings)?, &self.handle.order.name);
        let path =
            if job.contains_key("commit") { jobs.write(name, &job)? } else { jobs.write_unfinished(name, &job)? };
        let row = self.row.number;
        if job.contains_key("commit") {
            let marked = self.mark_row_as_entered(path.clone(), job.clone()).await;
            notes.extend(marked.err().map(|error| Note::RowNotKept { row, cause: error.message }));
            notes.extend(self.row.has_rows_above.then_some(Note::RowsAbove { row }));
        }
        let (columns, unused): (Vec<_>, Vec<_>) = self.row.columns().cloned().partition(|column| used.contains(column));
        let first = was_closed
            .then_some(Note::WindowClosed)
            .into_iter()
            .chain(unused.iter().map(|column| Note::Unused { column: column.clone() }));
        let mut all = Vec::new();
        for note in first.chain(notes) {
            all.extend((!all.contains(&note)).then_some(note));
        }
        let setting = Setting { mode: self.client.mode(), settings: &self.client.settings };
        let flaw = Job::checked(&job.clone().into(), setting)
            .err()
            .filter(|_| !all.contains(&Note::NoSign) && !all.contains(&Note::NotSaved));
        let told =
            all.iter().map(|note| note.for_clerk(self.language)).chain(flaw.map(|error| error.message)).collect();
        self.tab.close().await;
        let recorded =
            Recorded { running: false, path: Some(path.to_string_lossy().into_owned()), columns, unused, notes: told };
        Ok(Outcome { recorded, job, notes: all })
    }
}

/// Returns once the page is open, with the panel on it.
pub async fn start(client: &Arc<Client>, order: RecordOrder) -> Result<Arc<Recording>> {
    JobsFolder::of(&client.settings)?.require_free(&order.name)?;
    let row = ShownRow::of(Sheet::read(&order.rows, order.sheet.clone(), Vec::new()).await?, order.from_row)?;
    client.open_window().await?;
    let mut tab = JobTab::open_at(client, Placement { own_window: true, active: true, ..Placement::default() }).await?;
    // A question that the page asks is the person's to answer.
    tab.read(Op::Dialog { answer: Answer::Manual, prompt_text: None }).await.ok();
    if let Err(failure) = tab.read(Op::visit(order.url.clone())).await
        && failure.error.code != Code::Timeout
    {
        tab.close().await;
        return Err(failure.error);
    }
    let language = Language::of_system();
    let panel = Panel { words: notes::panel_words(row.number, language), cells: row.cells(), used: Vec::new() };
    let handle =
        Arc::new(Recording { order, row: row.number, is_finishing: Shared::new(false), result: Shared::new(None) });
    let mut recorder = Recorder {
        client: client.clone(),
        handle: handle.clone(),
        row,
        tab,
        shown: Demonstration::default(),
        panel,
        language,
    };
    recorder.listen(Some(recorder.panel.clone())).await;
    let ended = handle.clone();
    tokio::spawn(async move {
        let outcome =
            tokio::spawn(recorder.run()).await.unwrap_or_else(|_| Err(Code::Internal.because("The recording failed.")));
        ended.result.update(|result| *result = Some(outcome));
    });
    Ok(handle)
}
