//! What a front end calls tools on, in either mode.

use std::{path::PathBuf, sync::Arc, time::SystemTime};

use futures::FutureExt;
use serde_json::{Map, Value};

use crate::{
    action_log::{ActionLog, Call},
    bridge,
    controller::PrivateClient,
    error::{Code, Error, Result},
    files::folders,
    launch::profile::Role,
    log,
    output::{
        Body, CallResult, Failure,
        fit::{self, Capacity},
    },
    page::{
        ClientMemory, Standing,
        ids::TabId,
        op::{ImageFormat, Op},
        pictures_are_written,
        question::Ask,
        report::{Location, News, Report},
    },
    platform,
    progress::{Delivery, Progress},
    request::Request,
    research::{Addresses, Document, Reading, ResearchRequest, ResearchResult, TextCache, TextReader},
    runner,
    secrets::{Store, StoredSecret},
    settings::Settings,
    sync::{Shared, Undo, off_thread},
    tools::{Effect, Mode},
};

/// A screenshot that is too large for the client is taken again as a JPEG of each.
const SMALLER_QUALITIES: [u8; 3] = [80, 50, 25];

enum Backend {
    Private(Box<PrivateClient>),
    Bridge(Box<bridge::Client>),
}

pub struct Client {
    pub settings: Settings,
    backend: Backend,
    memory: ClientMemory,
    texts: TextCache,
    /// Which state of the stored secrets `memory` has. None until it has been looked at.
    store_version: Shared<Option<StoreVersion>>,
    /// A log that cannot be opened refuses every call, since the user has asked for a record.
    action_log: Arc<Result<Option<ActionLog>>>,
}

type StoreVersion = Option<(SystemTime, u64)>;

impl Client {
    fn new(settings: Settings, backend: Backend, memory: ClientMemory) -> Arc<Self> {
        let (action_log, secrets) = (Arc::new(ActionLog::open(&settings)), memory.secrets.clone());
        log::mask_with(move |line| secrets.mask(line));
        Self::logging_to(action_log, settings, backend, memory)
    }

    fn logging_to(
        action_log: Arc<Result<Option<ActionLog>>>,
        settings: Settings,
        backend: Backend,
        memory: ClientMemory,
    ) -> Arc<Self> {
        Arc::new(Self {
            settings,
            backend,
            memory,
            texts: TextCache::default(),
            store_version: Shared::default(),
            action_log,
        })
    }

    pub fn private(settings: Settings, role: Role) -> Arc<Self> {
        let memory = ClientMemory::default();
        let backend = Backend::Private(Box::new(PrivateClient::new(settings.clone(), role, memory.clone())));
        Self::new(settings, backend, memory)
    }

    pub fn bridge(settings: Settings, caller: bridge::Caller, profile: Option<String>) -> Arc<Self> {
        let memory = ClientMemory::default();
        let backend = Backend::Bridge(Box::new(bridge::Client::new(&settings, caller, profile, memory.clone())));
        Self::new(settings, backend, memory)
    }

    /// A client for a job: the same browser and passwords, but tabs and a dialog policy of its own.
    pub async fn aside(&self) -> Result<Arc<Self>> {
        let memory = self.memory.beside();
        let backend = match &self.backend {
            Backend::Private(client) => Backend::Private(Box::new(client.aside(memory.clone()).await?)),
            Backend::Bridge(client) => Backend::Bridge(Box::new(client.aside(memory.clone()).await)),
        };
        Ok(Self::logging_to(self.action_log.clone(), self.settings.clone(), backend, memory))
    }

    /// The download folder, if there is one, and the cache.
    pub async fn folders(&self) -> Result<(Option<PathBuf>, PathBuf)> {
        let (download_dir, cache_dir) = match &self.backend {
            Backend::Private(client) => client.folders().await?,
            Backend::Bridge(_) => (self.settings.download_dir.clone(), self.settings.cache_dir.clone()),
        };
        let checked = |name, folder: PathBuf| folders::outside_daily_profiles(name, &folder, &self.settings.places);
        Ok((download_dir.map(|folder| checked("download_dir", folder)).transpose()?, checked("cache_dir", cache_dir)?))
    }

    pub fn mode(&self) -> Mode {
        match self.backend {
            Backend::Private(_) => Mode::Private,
            Backend::Bridge(_) => Mode::Bridge,
        }
    }

    /// The name under which the extension's popup shows this agent.
    pub fn introduce(&self, name: &str) {
        if let Backend::Bridge(client) = &self.backend {
            client.introduce(name);
        }
    }

    pub fn request(&self, tool: &str, arguments: Map<String, Value>) -> Result<Request, Failure> {
        let may_act = self.mode().find(tool)?.effect != Effect::ReadOnly;
        let refused = |error| Failure { input: may_act.then_some(Delivery::None), ..Failure::from(error) };
        self.mode().request(tool, arguments, &self.settings).map_err(refused)
    }

    /// Does a call's work, and writes it into the action log, also where it is refused or cancelled.
    pub async fn logged(&self, call: Call<'_>, work: impl Future<Output = CallResult>) -> CallResult {
        let Ok(Some(log)) = &*self.action_log else { return work.await };
        let write = |result: &CallResult| log.write(&call, result, &self.memory.secrets);
        let cancelled = Undo::new(|| {
            write(&Err(Code::Cancelled.because("The call was cancelled, and may still have happened.").into()))
        });
        let result = work.await;
        cancelled.disarm();
        write(&result);
        result
    }

    /// A secret may be stored or removed while we run.
    pub async fn load_secrets(&self) -> Result<()> {
        let log = self.action_log.as_ref().as_ref().map_err(Error::clone)?;
        let store = Store::of(&self.settings.places);
        let version = store.version();
        if *self.store_version.lock() != Some(version) {
            let (memory, action_log) = (self.memory.clone(), log.as_ref().map(|log| log.folder.clone()));
            off_thread(move || store.load().map(|stored| memory.set_standing(Standing { stored, action_log }))).await?;
            *self.store_version.lock() = Some(version);
        }
        Ok(())
    }

    /// `caller` is the MCP client's name, which tells how much it takes.
    pub async fn run_for(&self, caller: &str, mut request: Request, arguments: &Map<String, Value>) -> CallResult {
        let capacity =
            Capacity { text: self.settings.max_text_bytes, image: self.settings.max_image_bytes }.or_that_of(caller);
        let keeps_format = arguments.get("format").is_some_and(|format| !format.is_null() && format != "");

        let offsets = fit::offsets_of(&request);
        let mut qualities = SMALLER_QUALITIES.into_iter();
        let mut output = loop {
            let output = self.run(request.clone()).await?;
            let is_too_large =
                capacity.image.is_some_and(|limit| output.images().iter().any(|image| image.bytes() > limit));
            match (&mut request, qualities.next()) {
                (Request::Page { op: Op::Screenshot(picture), .. }, Some(quality)) if is_too_large && !keeps_format => {
                    (picture.format, picture.quality) = (ImageFormat::Jpeg, quality);
                }
                (Request::Page { .. }, _) if is_too_large => {
                    return Err(Code::TooLarge.because(
                        "The screenshot is larger than this client takes. Leave out format, or take a smaller area.", ).into());
                }
                _ => break output,
            }
        };
        if let Some(max_bytes) = capacity.text {
            fit::fit_text(&mut output, &offsets, max_bytes);
        }
        Ok(output)
    }

    async fn in_browser(&self, request: Request, progress: &Progress) -> CallResult {
        match &self.backend {
            Backend::Private(client) => client.run(request, progress).boxed().await,
            Backend::Bridge(client) => client.run(request, progress).boxed().await,
        }
    }

    async fn document(&self, reading: Reading, progress: &Progress) -> Result<Document> {
        let output = self.in_browser(Request::Research(ResearchRequest::Text(reading)), progress).await;
        match output.map_err(|failure| failure.error)?.body {
            Body::Research(ResearchResult::Text(document)) => Ok(*document),
            _ => Err(Code::Internal.because("A fetch gave no text.")),
        }
    }

    /// Files are read and texts are saved by this client's own folders, whichever process does it.
    async fn dispatch(&self, mut request: Request, progress: &Progress) -> CallResult {
        for query in request.text_queries() {
            let (download_dir, cache_dir) = self.folders().await?;
            if let Addresses::One(url) = &query.addresses
                && url.scheme() == "file"
            {
                let own_folders: Vec<_> = download_dir.into_iter().chain([cache_dir.clone()]).collect();
                let Settings { upload_dir, places, .. } = &self.settings;
                folders::require_readable(
                    &url.to_file_path().unwrap_or_default(),
                    &own_folders,
                    upload_dir.as_deref(),
                    places,
                )?;
            }
            query.cache = query.cache.take().map(|_| cache_dir);
        }
        let Request::FetchText(query) = &request else { return self.in_browser(request, progress).await };
        let load = |reading| self.document(reading, progress).boxed();
        let reader = TextReader { query, kept: &self.texts, secrets: &self.memory.secrets, load: &load, progress };
        Ok(Body::Fetched(reader.read().await?).into())
    }

    /// Every result and failure leaves the program through here, where the client's passwords are masked.
    pub async fn run(&self, request: Request) -> CallResult {
        let progress = Progress::new(request.time_limit());
        let is_action = request.is_action();
        self.load_secrets()
            .await
            .map_err(|error| Failure { input: is_action.then_some(Delivery::None), ..error.into() })?;
        if matches!(request, Request::Close | Request::CloseTab(_)) {
            pictures_are_written().await;
        }
        let work = self.dispatch(request, &progress).boxed();
        self.masked(runner::bounded(&progress, is_action, work).await).await
    }

    /// The answer, with the page's address and the tab's news. Without a tab, the client's current one is asked.
    pub async fn ask<Q: Ask>(&self, tab: Option<TabId>, question: Q) -> Result<(Q::Answer, Location, News)> {
        let output =
            self.run(Request::Page { tab, op: Op::Ask(question.into()) }).await.map_err(|failure| failure.error)?;
        let answer = match output.body {
            Body::Page(Report::Reply { reply, page, news }) => Q::answer_in(reply).map(|answer| (answer, page, news)),
            _ => None,
        };
        answer.ok_or_else(|| Code::Internal.because("A question got no answer."))
    }

    pub fn stored_secrets(&self) -> Vec<StoredSecret> {
        self.memory.standing().stored
    }

    /// For a command in which a person takes part, whatever the settings say. Call it before the browser has started.
    pub async fn open_window(&self) -> Result<()> {
        match &self.backend {
            Backend::Private(client) if platform::has_display() => client.open_window().await,
            _ => Ok(()),
        }
    }

    /// For the user's own text.
    pub fn mask_stored(&self, text: &str) -> String {
        self.memory.secrets.mask_stored(text)
    }

    pub async fn masked(&self, result: CallResult) -> CallResult {
        let secrets = self.memory.secrets.clone();
        if secrets.is_empty() {
            return result;
        }
        off_thread(move || match result {
            Ok(output) => Ok(secrets.mask_all(output)?),
            Err(failure) => Err(secrets.mask_all(failure)?),
        })
        .await
    }

    /// Ends our own browser, if there is one, so that it saves its cookies.
    pub async fn finish(&self) {
        pictures_are_written().await;
        if let Backend::Private(client) = &self.backend {
            client.close().await.ok();
        }
    }
}
