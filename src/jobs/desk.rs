//! What a front end calls tools on: a client, with the jobs that it runs and the actions that a job is drafted from.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use serde_json::{Map, Value};
use tokio::time::Instant;

use super::{
    draft,
    file::Job,
    folder::{self, JobsFolder},
    history::History,
    rows::Rows,
    runs::{Order, RunHandle, Runs},
};
use crate::{
    action_log::Call,
    client::Client,
    error::{Error, Result},
    files::{folders, paths},
    output::{
        Body, CallResult,
        job::{JobOutput, Summary},
    },
    request::{JobRequest, Request, RowSource, RunOptions},
    settings,
};

pub struct Desk {
    pub client: Arc<Client>,
    history: History,
    runs: Runs,
}

/// A run that the command line has begun.
pub struct Running(Arc<RunHandle>);

impl Running {
    /// The summary at the end, or after `wait`.
    pub async fn summary_within(&self, wait: Duration) -> Summary {
        self.0.summary_within(wait).await
    }

    /// The row in hand is finished first.
    pub fn stop(&self) {
        self.0.tell(Order::Stop);
    }
}

impl Desk {
    pub fn new(client: Arc<Client>) -> Arc<Self> {
        Arc::new(Self { client, history: History::default(), runs: Runs::default() })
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
                    self.runs.halt_all().await;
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

    fn load(&self, path: &Path) -> Result<Job> {
        Job::load(path, self.client.mode(), &self.client.settings)
    }

    /// For the command line, where both files may be anywhere.
    pub async fn run_files(&self, job: &str, rows: &Path, options: RunOptions) -> Result<Running> {
        self.client.load_secrets().await?;
        let settings = &self.client.settings;
        let path = match job.contains(['/', '\\']) || job.to_lowercase().ends_with(".json") {
            true => settings::expand(job, &settings.places),
            false => JobsFolder::of(settings)?.existing(job)?,
        };
        let job = self.load(&path)?;
        let rows = Rows::read(rows, options.sheet.clone(), job.columns.clone()).await?;
        self.runs.start(&self.client, folder::name_of(&path), job, rows, options).await.map(Running)
    }

    pub async fn job(&self, request: JobRequest) -> Result<JobOutput> {
        let (mode, settings) = (self.client.mode(), &self.client.settings);
        let jobs = JobsFolder::of(settings)?;
        Ok(match request {
            JobRequest::Draft { example } => JobOutput::Draft(draft::draft(self.history.actions(), &example)),
            JobRequest::Save { name, job } => JobOutput::Saved(jobs.save(&name, job, mode, settings)?),
            JobRequest::List => JobOutput::List { jobs: jobs.list(mode, settings) },
            JobRequest::Status { name, wait } => JobOutput::Summary(self.runs.status(&jobs, &name, wait).await?),
            JobRequest::Stop { name, wait } => JobOutput::Summary(self.runs.stop(&jobs, &name, wait).await?),
            JobRequest::Run { name, rows, options, wait } => {
                let deadline = Instant::now() + wait;
                let job = self.load(&jobs.existing(&name)?)?;
                let rows = match rows {
                    RowSource::Values(values) => Rows::from_values(&values, &job.columns)?,
                    RowSource::File(file) => {
                        Rows::read(&self.confined(&file).await?, options.sheet.clone(), job.columns.clone()).await?
                    }
                };
                let run = self.runs.start(&self.client, name, job, rows, options).await?;
                JobOutput::Summary(run.summary_within(deadline.saturating_duration_since(Instant::now())).await)
            }
        })
    }

    /// Ends the runs, and then a browser of our own, so that it saves its cookies.
    pub async fn finish(&self) {
        self.runs.halt_all().await;
        self.client.finish().await;
    }
}
