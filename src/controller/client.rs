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
    research::ResearchRequest,
    settings::Settings,
};

/// Research has no tabs to lose, so it goes on in the next browser. A shared one may well close several times.
const RESEARCH_TRIES: usize = 20;
const RESEARCH_CRASHES: usize = 2;

pub struct PrivateClient {
    owner: Owner,
    places: Places,
    /// A job's own tabs. They are in one browser, and go with it.
    aside: Option<(Access, ClientOptions)>,
}

fn downloads_anything(request: &Request) -> bool {
    match request {
        Request::Batch { steps, .. } => steps.iter().any(|step| downloads_anything(&step.request)),
        request => {
            matches!(
                request,
                Request::Page { op: Op::Download { .. }, .. } | Request::Research(ResearchRequest::Save { .. })
            )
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
        Self { places: settings.places.clone(), owner: Owner::spawn(settings, role, memory), aside: None }
    }

    pub async fn aside(&self, memory: ClientMemory) -> Result<Self> {
        let (access, options) = self.owner.access(Need::Browser).await?;
        Ok(Self {
            owner: self.owner.clone(),
            places: self.places.clone(),
            aside: Some((access.aside(options.clone(), memory).await?, options)),
        })
    }

    /// The download folder and the cache, which `start` may have chosen.
    pub async fn folders(&self) -> Result<(Option<PathBuf>, PathBuf)> {
        let start = self.owner.choices().await?;
        Ok((start.options.download_dir, start.cache_dir))
    }

    /// A browser that another process runs is used as it is.
    pub async fn open_window(&self) -> Result<()> {
        let start = self.owner.choices().await?;
        if start.headless == Some(true) {
            self.owner.start(crate::request::Start { headless: Some(false), ..start }).await.ok();
        }
        Ok(())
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

    async fn research(&self, lookup: ResearchRequest, progress: &Progress) -> CallResult {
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

    pub async fn run(&self, request: Request, progress: &Progress) -> CallResult {
        match request {
            Request::Start(start) => Ok(Body::Started(self.owner.start(start).await?).into()),
            Request::Close => self.close().await,
            Request::Research(lookup) => self.research(lookup, progress).await,
            request => self.forward(request, progress).await,
        }
    }
}
