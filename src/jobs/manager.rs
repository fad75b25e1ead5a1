//! What a front end calls tools on: a client, with the jobs that it runs and the actions that a job is drafted from.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use serde_json::{Map, Value};
use tokio::time::{Instant, sleep, timeout};

use super::{
    authoring::{
        self,
        history::History,
        recorder::{self, RecordOrder, Recording},
    },
    definition::{job::Job, step::Setting},
    execute::{self, Order, RunHandle},
    input::sheet::Sheet,
    report::wording,
    state::reason::StopReason,
    store::{
        folder::{self, JobsFolder},
        run_status::RunStatus,
    },
};
use crate::{
    action_log::Call,
    client::Client,
    error::{Code, Error, Result},
    files::{folders, paths},
    html::Language,
    output::{
        Body, CallResult,
        job::{JobOutput, Recorded, Summary},
    },
    progress::CALL_LIMIT,
    request::{JobRequest, Request, RowSource, RunOptions},
    settings,
    sync::Shared,
};

const MAX_RUNNING: usize = 8;
/// A run in another process raises no event here.
const STATUS_GAP: Duration = Duration::from_millis(200);

pub struct JobManager {
    pub client: Arc<Client>,
    history: History,
    /// Those that are running, and the latest of each job.
    runs: Shared<Vec<Arc<RunHandle>>>,
    /// The one that is running or was the last, until its job is run.
    recording: Shared<Option<Arc<Recording>>>,
}

async fn recorded_within(recording: &Recording, wait: Duration) -> Result<JobOutput> {
    let (columns, unused) = Default::default();
    let notes = vec![format!("The user is to enter row {} in the window, save it and press Finish.", recording.row)];
    Ok(JobOutput::Recorded(match timeout(wait, recording.ended()).await {
        Ok(outcome) => outcome?.recorded,
        Err(_) => Recorded { running: true, path: None, columns, unused, notes },
    }))
}

impl JobManager {
    pub fn new(client: Arc<Client>) -> Arc<Self> {
        Arc::new(Self { client, history: History::default(), runs: Shared::default(), recording: Shared::default() })
    }

    /// `caller` is the MCP client's name, where there is one.
    pub async fn call(&self, caller: &str, tool: &str, arguments: Map<String, Value>) -> CallResult {
        let call = Call::new(caller, self.client.mode(), tool, &arguments);
        let result = self.client.logged(call, Box::pin(self.answer(caller, tool, &arguments))).await;
        self.history.note(self.client.mode(), tool, arguments, &result);
        result
    }

    async fn answer(&self, caller: &str, tool: &str, arguments: &Map<String, Value>) -> CallResult {
        self.client.load_secrets().await?;
        let unmasked = match self.client.request(tool, arguments.clone()) {
            Ok(Request::Job(request)) => {
                self.job(request).await.map(|output| Body::Job(output).into()).map_err(Into::into)
            }
            Ok(request) => {
                if matches!(request, Request::Close) {
                    self.halt_all().await;
                }
                return self.client.run_for(caller, request, arguments).await;
            }
            Err(refused) => Err(refused),
        };
        self.client.masked(unmasked).await
    }

    /// A model may name only what it could upload, or has downloaded or saved.
    async fn confined(&self, file: &str) -> Result<PathBuf> {
        let settings = &self.client.settings;
        let (download_dir, cache_dir) = self.client.folders().await?;
        let own_folders: Vec<_> = download_dir.into_iter().chain([cache_dir]).collect();
        let allowed: Vec<_> = settings.upload_dir.iter().chain(&own_folders).collect();
        let file = settings::expand(file, &settings.places);
        let is_allowed = |path: &PathBuf| {
            folders::require_readable(path, &own_folders, settings.upload_dir.as_deref(), &settings.places).is_ok()
        };
        let found = allowed.iter().map(|folder| folder.join(&file)).find(|path| is_allowed(path) && path.is_file());
        let listed: Vec<_> = allowed.iter().map(|folder| folder.to_string_lossy()).collect();
        paths::resolve(&found.ok_or_else(|| {
            Error::invalid("rows", format!("must be a file in the upload, download or cache folder ({}). Ask the user to put it there, or give values.", listed.join(", ")))
        })?)
    }

    fn setting(&self) -> Setting<'_> {
        Setting { mode: self.client.mode(), settings: &self.client.settings }
    }

    async fn start(&self, order: Order) -> Result<Arc<RunHandle>> {
        if self.runs.lock().iter().filter(|run| run.is_running()).count() >= MAX_RUNNING {
            return Err(Code::JobRunning.because(format!("{MAX_RUNNING} jobs are running. Wait for one, or stop it.")));
        }
        let handle = execute::start(&self.client, order).await?;
        self.recording.lock().take_if(|recording| !recording.is_running() && recording.order.name == handle.name);
        self.runs.update(|runs| {
            runs.retain(|run| run.is_running() || run.name != handle.name);
            runs.push(handle.clone());
        });
        Ok(handle)
    }

    /// For the command line, where both files may be anywhere.
    pub async fn run_files(&self, job: &str, rows: &Path, options: RunOptions) -> Result<Arc<RunHandle>> {
        self.client.load_secrets().await?;
        let settings = &self.client.settings;
        let file = match job.contains(['/', '\\']) || job.to_lowercase().ends_with(".json") {
            true => settings::expand(job, &settings.places),
            false => JobsFolder::of(settings)?.existing(job)?,
        };
        let job = Job::load(&file, self.setting())?;
        let sheet = Sheet::read(rows, options.sheet.clone(), job.columns.clone()).await?;
        if job.steps().any(|step| step.asking.is_some()) {
            self.client.open_window().await?;
        }
        self.start(Order { file, job, sheet, options }).await
    }

    pub async fn record(&self, order: RecordOrder) -> Result<Arc<Recording>> {
        if self.recording.lock().as_ref().is_some_and(|recording| recording.is_running()) {
            return Err(Code::JobRunning.because("A job is being recorded. Finish that first."));
        }
        self.client.load_secrets().await?;
        let recording = recorder::start(&self.client, order).await?;
        Ok(self.recording.lock().insert(recording).clone())
    }

    fn recording_of(&self, name: &str) -> Option<Arc<Recording>> {
        self.recording.lock().clone().filter(|recording| recording.order.name == name)
    }

    fn runs_of(&self, name: &str) -> Vec<Arc<RunHandle>> {
        self.runs.lock().iter().filter(|run| run.name == name).cloned().collect()
    }

    async fn status(&self, jobs: &JobsFolder, name: &str, wait: Duration) -> Result<Summary> {
        folder::require_name("name", name)?;
        let (deadline, own) =
            (Instant::now() + wait, self.runs_of(name).into_iter().max_by_key(|run| run.is_running()));
        loop {
            match (
                &own,
                RunStatus::read(&jobs.summary(name), wording::of_stop(&StopReason::ProcessEnded, Language::English)),
            ) {
                (Some(own), posted)
                    if own.is_running() || posted.as_ref().is_none_or(|posted| posted.started <= own.started) =>
                {
                    return Ok(own.summary_within(wait).await);
                }
                (_, Some(posted)) if !posted.summary.running || Instant::now() >= deadline => return Ok(posted.summary),
                (_, Some(_)) => sleep(STATUS_GAP).await,
                (_, None) => {
                    jobs.existing(name)?;
                    return Err(Error::invalid("name", format!("the job {name} has not been run.")));
                }
            }
        }
    }

    async fn stop(&self, jobs: &JobsFolder, name: &str, wait: Duration) -> Result<Summary> {
        let own: Vec<_> = self.runs_of(name).into_iter().filter(|run| run.is_running()).collect();
        own.iter().for_each(|run| run.stop());
        match self.status(jobs, name, if own.is_empty() { Duration::ZERO } else { wait }).await? {
            summary if summary.running && own.is_empty() => {
                Err(Code::JobRunning.because("Another process is running this job. It can only be stopped there."))
            }
            summary => Ok(summary),
        }
    }

    pub async fn job(&self, request: JobRequest) -> Result<JobOutput> {
        let jobs = JobsFolder::of(&self.client.settings)?;
        Ok(match request {
            JobRequest::Draft { example } => {
                JobOutput::Draft(authoring::draft(&self.client, self.history.actions(), &example).await)
            }
            JobRequest::Save { name, job } => JobOutput::Saved(jobs.save(&name, job, self.setting())?),
            JobRequest::List => JobOutput::List { jobs: jobs.list(self.setting()) },
            JobRequest::Record { name, rows, sheet, from_row, url, wait } => {
                let order = RecordOrder { name, rows: self.confined(&rows).await?, sheet, from_row, url };
                recorded_within(&*self.record(order).await?, wait).await?
            }
            JobRequest::Status { name, wait } if let Some(recording) = self.recording_of(&name) => {
                recorded_within(&recording, wait).await?
            }
            JobRequest::Stop { name, wait } if let Some(recording) = self.recording_of(&name) => {
                recording.finish();
                recorded_within(&recording, wait.max(CALL_LIMIT)).await?
            }
            JobRequest::Status { name, wait } => JobOutput::Summary(self.status(&jobs, &name, wait).await?),
            JobRequest::Stop { name, wait } => JobOutput::Summary(self.stop(&jobs, &name, wait).await?),
            JobRequest::Run { name, rows, options, wait } => {
                let (deadline, file) = (Instant::now() + wait, jobs.existing(&name)?);
                let job = Job::load(&file, self.setting())?;
                let sheet = match rows {
                    RowSource::Values(values) => Sheet::from_values(&values, &job.columns)?,
                    RowSource::File(rows) => {
                        Sheet::read(&self.confined(&rows).await?, options.sheet.clone(), job.columns.clone()).await?
                    }
                };
                let run = self.start(Order { file, job, sheet, options }).await?;
                JobOutput::Summary(run.summary_within(deadline.saturating_duration_since(Instant::now())).await)
            }
        })
    }

    /// Returns once each has written its results.
    async fn halt_all(&self) {
        let runs = self.runs.lock().clone();
        runs.iter().for_each(|run| run.halt());
        let recording = self.recording.lock().clone();
        if let Some(recording) = recording {
            recording.finish();
            timeout(CALL_LIMIT, recording.ended()).await.ok();
        }
        for run in runs {
            timeout(CALL_LIMIT, run.ended()).await.ok();
        }
    }

    /// Ends the runs, and then a browser of our own, so that it saves its cookies.
    pub async fn finish(&self) {
        self.halt_all().await;
        self.client.finish().await;
    }
}
