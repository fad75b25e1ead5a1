//! Private mode as a front end sees it. Each call asks the owner task for the browser, and then runs by itself.

use std::path::PathBuf;

use super::{
    downloads,
    link::Access,
    owner::{Need, Owner},
};
use crate::{
    error::{Code, Origin, Result},
    files::folders,
    launch::profile::Role,
    output::{Body, CallResult},
    page::{
        ClientMemory,
        op::{Action, Destination, Navigation, Op},
    },
    platform::places::Places,
    progress::Progress,
    request::{ClientOptions, Request},
    research::{self, FetchedText, Finding, Lookup, Paging, Reading, TextCache},
    secrets::Secrets,
    settings::Settings,
    sync::off_thread,
};

/// Research has no tabs to lose, so it goes on in the next browser. A shared one may well close several times.
const RESEARCH_TRIES: usize = 20;
const RESEARCH_CRASHES: usize = 2;

pub struct PrivateClient {
    owner: Owner,
    places: Places,
    upload_dir: Option<PathBuf>,
    texts: TextCache,
    secrets: Secrets,
    /// A job's own tabs. They are in one browser, and go with it.
    aside: Option<(Access, ClientOptions)>,
}

fn downloads_anything(request: &Request) -> bool {
    match request {
        Request::Batch { steps, .. } => steps.iter().any(|step| downloads_anything(&step.request)),
        request => {
            matches!(request, Request::Page { op: Op::Download { .. }, .. } | Request::Research(Lookup::Save { .. }))
        }
    }
}

fn need_of(request: &Request) -> Need {
    match request {
        Request::Research(_) => Need::Browser,
        Request::NewTab { .. } | Request::Page { op: Op::Navigate(Navigation { to: Destination::Url(_), .. }), .. } => {
            Need::NewPage
        }
        Request::Page { op: Op::Snapshot(_) | Op::Dialog { .. } | Op::Act(Action::Resize(_), _), .. } => Need::Tabs,
        Request::Page { .. } => Need::OpenPage,
        Request::Batch { steps, .. } => steps
            .iter()
            .map(|step| need_of(&step.request))
            .find(|need| matches!(need, Need::NewPage | Need::OpenPage))
            .unwrap_or(Need::Tabs),
        _ => Need::Tabs,
    }
}

impl PrivateClient {
    pub fn new(settings: Settings, role: Role, memory: ClientMemory) -> Self {
        Self {
            places: settings.places.clone(),
            upload_dir: settings.upload_dir.clone(),
            secrets: memory.secrets.clone(),
            owner: Owner::spawn(settings, role, memory),
            texts: TextCache::default(),
            aside: None,
        }
    }

    pub async fn aside(&self, memory: ClientMemory) -> Result<Self> {
        let (access, options) = self.owner.access(Need::Browser).await?;
        Ok(Self {
            owner: self.owner.clone(),
            secrets: self.secrets.clone(),
            places: self.places.clone(),
            upload_dir: self.upload_dir.clone(),
            texts: TextCache::default(),
            aside: Some((access.aside(options.clone(), memory).await?, options)),
        })
    }

    /// The download folder and the cache, which `start` may have chosen.
    pub async fn folders(&self) -> Result<(Option<PathBuf>, PathBuf)> {
        let start = self.owner.choices().await?;
        Ok((start.options.download_dir, start.cache_dir))
    }

    pub async fn close(&self) -> CallResult {
        Ok(Body::Closed { message: self.owner.close().await?.into() }.into())
    }

    async fn forward(&self, mut request: Request, progress: &Progress) -> CallResult {
        let need = need_of(&request);
        progress.waiting_for("the browser to start");
        let (access, options) = match &self.aside {
            Some(aside) => aside.clone(),
            None => self.owner.access(need).await?,
        };
        progress.waiting_for("");
        if options.download_dir.is_none() && downloads_anything(&request) {
            return Err(downloads::refused().into());
        }
        // `start` may have chosen other folders than the settings.
        for file in request.files_to_write() {
            file.folder = match &options.download_dir {
                Some(folder) => folder.clone(),
                None => self.cache_dir().await?,
            };
        }
        let result = access.run(request, options, progress).await;
        if self.aside.is_none() && result.as_ref().is_err_and(|failure| failure.error.code == Code::BrowserClosed) {
            self.owner.report_loss(access, need != Need::Browser).await;
        }
        result
    }

    async fn research(&self, lookup: Lookup, progress: &Progress) -> CallResult {
        let (mut tries, mut crashes) = (0, 0);
        loop {
            let result = self.forward(Request::Research(lookup.clone()), progress).await;
            let Some(lost) =
                result.as_ref().err().map(|failure| &failure.error).filter(|error| error.code == Code::BrowserClosed)
            else {
                return result;
            };
            tries += 1;
            crashes += usize::from(lost.origin != Origin::SharedBrowser);
            if tries == RESEARCH_TRIES || crashes > RESEARCH_CRASHES {
                return result;
            }
        }
    }

    async fn cache_dir(&self) -> Result<PathBuf> {
        folders::outside_daily_profiles("cache_dir", &self.owner.choices().await?.cache_dir, &self.places)
    }

    async fn fetch_text(&self, reading: Reading, paging: Paging, progress: &Progress) -> Result<FetchedText> {
        let cache = self.cache_dir().await?;
        let fetch = async {
            if reading.url.scheme() == "file" {
                let own_folders: Vec<_> =
                    self.owner.choices().await?.options.download_dir.into_iter().chain([cache.clone()]).collect();
                let path = reading.url.to_file_path().unwrap_or_default();
                folders::require_readable(&path, &own_folders, self.upload_dir.as_deref(), &self.places)?;
                return research::text_of_file(&reading).await;
            }
            match self.research(Lookup::Text(reading.clone()), progress).await.map_err(|failure| failure.error)?.body {
                Body::Research(Finding::Text(document)) => Ok(document),
                _ => Err(Code::Internal.because("A fetch gave no text.")),
            }
        };
        // Masked before it is cut into parts, or saved.
        let masked = async {
            let (document, secrets) = (fetch.await?, self.secrets.clone());
            if secrets.is_empty() { Ok(document) } else { off_thread(move || secrets.mask_all(document)).await }
        };
        self.texts.page(&reading, &paging, &cache, masked).await
    }

    pub async fn run(&self, request: Request, progress: &Progress) -> CallResult {
        match request {
            Request::Start(start) => Ok(Body::Started(self.owner.start(start).await?).into()),
            Request::Close => self.close().await,
            Request::Research(lookup) => self.research(lookup, progress).await,
            Request::FetchText(reading, paging) => {
                Ok(Body::Fetched(self.fetch_text(reading, paging, progress).await?).into())
            }
            request => self.forward(request, progress).await,
        }
    }
}
