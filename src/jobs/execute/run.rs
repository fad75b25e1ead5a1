//! A run from its start to its report: which record each of its tabs takes next, and when it stops.

use std::{
    panic::AssertUnwindSafe,
    path::PathBuf,
    sync::Arc,
    time::{Duration, SystemTime},
};

use futures::{FutureExt, future::join_all};
use tokio::{sync::Mutex, time::timeout};

use super::{
    handle::{RunHandle, Wish},
    run_log::RunLog,
    sign_in::SignIn,
    worker::Worker,
};
use crate::{
    client::Client,
    error::{Code, Error, Result},
    html::Language,
    jobs::{
        definition::{job::Job, step::Setting},
        input::sheet::Sheet,
        report::{Ended, summary::Board, wording},
        state::{
            machine::{self, Action},
            plan::{self, Planned},
            reason::StopReason,
        },
        store::{
            folder::{self, JobsFolder},
            ledger::{Claim, Ledger},
            screenshots::Screenshots,
        },
    },
    platform,
    request::RunOptions,
    sync::{Shared, off_thread},
    text,
};

const MAX_FAILURES_IN_A_ROW: usize = 3;
/// They run alone, so that the request is learned before several are on their way.
const FIRST_RECORDS: usize = 2;
const CLOSE_LIMIT: Duration = Duration::from_secs(2);

/// What to run.
pub struct Order {
    pub file: PathBuf,
    pub job: Job,
    pub sheet: Sheet,
    pub options: RunOptions,
}

#[derive(Default)]
struct Queue {
    next: usize,
    tried: usize,
    failures_in_a_row: usize,
    stopped: Option<StopReason>,
}

/// What a run's tabs share.
pub struct Run {
    pub client: Arc<Client>,
    pub job: Arc<Job>,
    pub sheet: Arc<Sheet>,
    pub options: RunOptions,
    pub handle: Arc<RunHandle>,
    pub log: Mutex<RunLog>,
    pub screenshots: Screenshots,
    pub sign_in: SignIn,
    queue: Shared<Queue>,
}

impl Run {
    pub fn setting(&self) -> Setting<'_> {
        Setting { mode: self.client.mode(), settings: &self.client.settings }
    }

    pub async fn set_asking(&self, text: Option<String>) {
        self.handle.summary.update(|summary| summary.asking = text);
        self.log.lock().await.post().await;
    }

    fn stop(&self, reason: StopReason) {
        self.queue.lock().stopped.get_or_insert(reason);
    }

    /// The next record that there is something to do for, and whether it counts towards the limit.
    async fn take_record(&self) -> Option<(usize, bool)> {
        let (log, queue) = (self.log.lock().await, &mut *self.queue.lock());
        while queue.stopped.is_none() {
            let planned = log.board.records.get(queue.next)?;
            let action =
                if planned.fixed.is_some() { Action::Finish } else { machine::next(&self.job, &planned.state) };
            let only_looks = matches!(action, Action::LookUp(_)) && !planned.state.visit.may_resend;
            queue.next += 1;
            match () {
                () if action == Action::Finish || (self.options.dry_run && matches!(action, Action::LookUp(_))) => {}
                () if self.handle.is_to_stop() => queue.stopped = Some(StopReason::Asked),
                () if self.options.limit == Some(queue.tried) && !only_looks => {
                    queue.stopped = Some(StopReason::Limit(queue.tried))
                }
                () => {
                    queue.tried += usize::from(!only_looks);
                    return Some((queue.next - 1, !only_looks));
                }
            }
        }
        None
    }

    async fn count_failure(&self, at: usize) {
        let (log, queue) = (self.log.lock().await, &mut *self.queue.lock());
        let (planned, standing) = (&log.board.records[at], &log.board.standings[at]);
        // So that a rerun always reaches the records that are waiting.
        let is_news = !planned.state.visit.had_failed;
        queue.failures_in_a_row =
            if standing.is_failure() { queue.failures_in_a_row + usize::from(is_news) } else { 0 };
        if queue.failures_in_a_row >= MAX_FAILURES_IN_A_ROW {
            let (row, reasons) = (planned.record.first_number(&self.sheet), standing.reasons.clone());
            queue.stopped.get_or_insert(StopReason::ThreeFailures { row, reasons });
        }
    }

    async fn work(&self, worker: &mut Worker<'_>, most: usize) {
        for _ in 0..most {
            let Some((at, is_tried)) = self.take_record().await else { return };
            let worked = worker.take(at).await;
            let finished = self.log.lock().await.finish_record(at).await;
            match worked.and(finished) {
                Err(reason) => self.stop(reason),
                Ok(()) if is_tried => self.count_failure(at).await,
                Ok(()) => {}
            }
        }
    }

    async fn all_records(&self, workers: &mut [Worker<'_>], left_out: &[Planned]) {
        if let Err(reason) = self.log.lock().await.record_plan(left_out, self.options.moved).await {
            return self.stop(reason);
        }
        for first in workers.iter_mut().take(1) {
            self.work(first, FIRST_RECORDS).await;
        }
        join_all(workers.iter_mut().map(|worker| self.work(worker, usize::MAX))).await;
    }
}

async fn run_to_its_end(run: Run, left_out: Vec<Planned>, files_folder: PathBuf) {
    let _awake = platform::keep_awake();
    let mut workers: Vec<_> = (0..run.options.tabs.max(1)).map(|_| Worker::new(&run)).collect();
    tokio::select! {
        ended = AssertUnwindSafe(run.all_records(&mut workers, &left_out)).catch_unwind() => ended.unwrap_or_else(|_| run.stop(StopReason::Bug)),
        () = run.handle.wish.until(|wish| (*wish == Wish::Halt).then_some(())) => run.stop(StopReason::Closed),
    }
    let tabs: Vec<_> = workers.into_iter().filter_map(Worker::into_tab).collect();
    let (stopped, handle) = (run.queue.lock().stopped.take(), run.handle.clone());
    let written = off_thread(move || {
        let mut log = run.log.into_inner();
        std::mem::take(&mut log.in_hand).into_iter().for_each(|at| drop(log.board.show(at)));
        let RunHandle { name, started, .. } = &*run.handle;
        let summary =
            Ended { name, started, board: &log.board, stopped, screenshots: &run.screenshots, client: &run.client }
                .write(&files_folder);
        log.status(summary.clone(), None).write(&log.status_path);
        summary
    });
    let (summary, _) = tokio::join!(written, timeout(CLOSE_LIMIT, join_all(tabs.into_iter().map(|tab| tab.close()))));
    platform::release_free_memory();
    // The ledger is free by now, so whoever hears of the end can run again.
    handle.summary.update(|shown| *shown = summary);
}

/// Takes the ledger, and checks every record. Also gives the records that are left out.
async fn open(client: &Arc<Client>, Order { file, job, sheet, options }: Order) -> Result<(Run, Vec<Planned>)> {
    let (jobs, name) = (JobsFolder::of(&client.settings)?, folder::name_of(&file));
    options.ledger.iter().try_for_each(|name| folder::require_name("ledger", name))?;
    let ledger_name = options.ledger.clone().unwrap_or(name.clone());
    let (job, sheet, client) = (Arc::new(job), Arc::new(sheet), client.clone());
    off_thread(move || {
        jobs.create()?;
        let (folder, ledger_path) = (jobs.place_of(&file), jobs.ledger(&ledger_name));
        let claim = Claim {
            name: name.clone(),
            folder,
            key: job.key_names(),
            site: job.site(),
            is_moved: options.moved,
            keeps_records: job.keeps_ledger(),
        };
        let (ledger, history) = Ledger::open(ledger_path.clone(), &claim)?;
        let (left_out, records) = plan::plan(&job, &name, &sheet, &options, history)?
            .into_iter()
            .partition::<Vec<_>, _>(|planned| planned.is_left_out);
        let (board, status_path) =
            (Board::new(job.clone(), sheet.clone(), records, options.dry_run), jobs.summary(&name));
        let started = text::timestamp(SystemTime::now());
        let handle =
            Arc::new(RunHandle { name, started, summary: Shared::new(board.summary()), wish: Shared::new(Wish::GoOn) });
        let log = RunLog {
            board,
            ledger,
            handle: handle.clone(),
            ledger_path,
            status_path,
            is_dry: options.dry_run,
            in_hand: Default::default(),
        };
        let (screenshots, sign_in, queue) = (jobs.screenshots(&ledger_name), SignIn::default(), Shared::default());
        Ok::<_, Error>((
            Run { client, job, sheet, options, handle, log: Mutex::new(log), screenshots, sign_in, queue },
            left_out,
        ))
    })
    .await
}

/// Writes what the options settle by hand into the ledger, and sends nothing.
pub async fn settle(client: &Arc<Client>, order: Order) -> Result<()> {
    let (run, left_out) = open(client, order).await?;
    let recorded = run.log.into_inner().record_plan(&left_out, false).await;
    recorded.map_err(|reason| Code::IoError.because(wording::of_stop(&reason, Language::English)))
}

/// Returns once the ledger is this run's, and every record has been checked.
pub async fn start(client: &Arc<Client>, order: Order) -> Result<Arc<RunHandle>> {
    let (download_dir, cache_dir) = client.folders().await?;
    let (mut run, left_out) = open(client, order).await?;
    run.log.get_mut().post().await;
    let handle = run.handle.clone();
    tokio::spawn(run_to_its_end(run, left_out, download_dir.unwrap_or(cache_dir)));
    Ok(handle)
}
