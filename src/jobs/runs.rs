//! A process's runs: how one begins, is watched, and ends.

use std::{
    panic::AssertUnwindSafe,
    path::PathBuf,
    sync::Arc,
    time::{Duration, SystemTime},
};

use futures::FutureExt;
use tokio::time::{Instant, sleep, timeout};

use super::{
    board::{Board, CUT_OFF, Notice},
    books::Books,
    file::Job,
    folder::{self, JobsFolder},
    ledger::{Ledger, RowState},
    plan::{self, Planner},
    report,
    rows::Rows,
    run::Run,
    workplace::Workplace,
};
use crate::{
    client::Client,
    error::{Code, Error, Result},
    output::job::{Status, Summary},
    platform,
    progress::CALL_LIMIT,
    request::RunOptions,
    sync::{Shared, off_thread},
    text,
};

const MAX_RUNNING: usize = 8;
/// A run in another process raises no event here.
const NOTICE_GAP: Duration = Duration::from_millis(200);
const CLOSE_LIMIT: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    GoOn,
    /// Once the row in hand is finished.
    Stop,
    /// At once.
    Halt,
}

pub struct RunHandle {
    pub name: String,
    pub ledger: PathBuf,
    pub started: String,
    pub summary: Shared<Summary>,
    pub order: Shared<Order>,
}

impl RunHandle {
    /// The summary at the end, or after `wait`.
    pub async fn summary_within(&self, wait: Duration) -> Summary {
        timeout(wait, self.summary.until(|summary| (!summary.running).then_some(()))).await.ok();
        self.summary.lock().clone()
    }

    pub fn tell(&self, order: Order) {
        self.order.update(|given| *given = if *given == Order::Halt { Order::Halt } else { order });
    }

    fn is_running(&self) -> bool {
        self.summary.lock().running
    }
}

async fn run_to_its_end(mut run: Run, files_folder: PathBuf) {
    let handle = run.books.handle.clone();
    let stopped = tokio::select! {
        ended = AssertUnwindSafe(run.all_rows()).catch_unwind() => {
            ended.unwrap_or_else(|_| Err("The run hit a bug, logged on stderr. Please report it.".into())).err()
        }
        () = handle.order.until(|order| (*order == Order::Halt).then_some(())) => {
            Some("The program or its browser was closed. Run it again to go on from there.".into())
        }
    };
    let Run { client, job, mut books, mut workplace, .. } = run;
    if let Some(at) = books.in_hand {
        books.board.set(at, RowState::new(Status::Unknown, "commit", CUT_OFF));
    }
    let written = off_thread(move || {
        let summary = Summary { running: false, stopped, ..books.board.summary() };
        let summary = report::write(&books, &job, summary, &files_folder, &client);
        books.post(summary.clone(), None);
        summary
    });
    let (summary, _) = tokio::join!(written, timeout(CLOSE_LIMIT, workplace.close()));
    platform::release_free_memory();
    // The ledger is free by now, so whoever hears of the end can run again.
    handle.summary.update(|shown| *shown = summary);
}

/// Those that are running, and the latest of each job.
#[derive(Default)]
pub struct Runs(Shared<Vec<Arc<RunHandle>>>);

impl Runs {
    pub async fn start(
        &self,
        client: &Arc<Client>,
        name: String,
        job: Job,
        mut rows: Rows,
        options: RunOptions,
    ) -> Result<Arc<RunHandle>> {
        if self.0.lock().iter().filter(|run| run.is_running()).count() >= MAX_RUNNING {
            return Err(Code::JobRunning.because(format!("{MAX_RUNNING} jobs are running. Wait for one, or stop it.")));
        }
        let (jobs, ledger_name) = (JobsFolder::of(&client.settings)?, options.ledger.clone().unwrap_or(name.clone()));
        options.ledger.iter().try_for_each(|name| folder::require_name("ledger", name))?;
        let setup = job.setup(client.mode(), &client.settings).map_err(|bad| Error::invalid(&bad.step, bad.flaw))?;
        let (download_dir, cache_dir) = client.folders().await?;
        rows.rows.retain(|row| options.from_row.is_none_or(|first| row.number >= first));
        let (is_dry, limit) = (options.dry_run, options.limit);
        let (job, books) = off_thread(move || {
            jobs.create()?;
            let key = job.commits().then(|| plan::key_columns(&job).into_iter().map(|(name, _)| name).collect());
            let (ledger, entries) = Ledger::open(jobs.ledger(&ledger_name), key)?;
            let plan = Planner { job: &job, name: &name, rows: &rows, entries, retry: &options.retry }.plan()?;
            let (board, notice) = (Board::new(rows, plan, is_dry), jobs.summary(&name));
            let handle = Arc::new(RunHandle {
                name,
                ledger: jobs.ledger(&ledger_name),
                started: text::timestamp(SystemTime::now()),
                summary: Shared::new(board.summary()),
                order: Shared::new(Order::GoOn),
            });
            let (columns, pictures) = (job.columns.clone(), jobs.pictures(&ledger_name));
            let books = Books { board, ledger, handle, columns, pictures, notice, in_hand: None };
            books.post(books.board.summary(), None);
            Ok::<_, Error>((job, books))
        })
        .await?;
        let handle = books.handle.clone();
        self.0.update(|runs| {
            runs.retain(|run| run.is_running() || run.name != handle.name);
            runs.push(handle.clone());
        });
        let workplace = Workplace::new(client.clone(), setup);
        let run = Run { client: client.clone(), job, books, workplace, limit, is_dry };
        tokio::spawn(run_to_its_end(run, download_dir.unwrap_or(cache_dir)));
        Ok(handle)
    }

    fn of(&self, name: &str) -> Vec<Arc<RunHandle>> {
        self.0.lock().iter().filter(|run| run.name == name).cloned().collect()
    }

    pub async fn status(&self, jobs: &JobsFolder, name: &str, wait: Duration) -> Result<Summary> {
        folder::require_name("name", name)?;
        let (deadline, own) = (Instant::now() + wait, self.of(name).into_iter().max_by_key(|run| run.is_running()));
        loop {
            match (&own, Notice::read(&jobs.summary(name))) {
                (Some(own), notice)
                    if own.is_running() || notice.as_ref().is_none_or(|notice| notice.started <= own.started) =>
                {
                    return Ok(own.summary_within(wait).await);
                }
                (_, Some(notice)) if !notice.summary.running || Instant::now() >= deadline => return Ok(notice.summary),
                (_, Some(_)) => sleep(NOTICE_GAP).await,
                (_, None) => {
                    jobs.existing(name)?;
                    return Err(Error::invalid("name", format!("the job {name} has not been run.")));
                }
            }
        }
    }

    pub async fn stop(&self, jobs: &JobsFolder, name: &str, wait: Duration) -> Result<Summary> {
        let own: Vec<_> = self.of(name).into_iter().filter(|run| run.is_running()).collect();
        own.iter().for_each(|run| run.tell(Order::Stop));
        match self.status(jobs, name, if own.is_empty() { Duration::ZERO } else { wait }).await? {
            summary if summary.running && own.is_empty() => {
                Err(Code::JobRunning.because("Another process is running this job. It can only be stopped there."))
            }
            summary => Ok(summary),
        }
    }

    /// Returns once each has written its results.
    pub async fn halt_all(&self) {
        let runs = self.0.lock().clone();
        runs.iter().for_each(|run| run.tell(Order::Halt));
        for run in runs {
            run.summary_within(CALL_LIMIT).await;
        }
    }
}
