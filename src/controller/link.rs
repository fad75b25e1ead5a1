//! A client's way to a private browser: its own, or one that another process of ours shares.

use std::{path::Path, sync::Arc, time::Duration};

use tokio::{sync::mpsc, task::JoinSet, time::Instant};

use super::{
    client_tabs::ClientTabs,
    registry::TabRegistry,
    sharing::{self, HandOver, SharedBrowser},
};
use crate::{
    error::{Code, Error, Result},
    files::{self, folders},
    launch::{
        Browser, Plan,
        flags::Purpose,
        profile::{self, Holder, Profile, Role},
    },
    output::{CallResult, Failure},
    page::{ClientMemory, RefCounter, ids::TabId},
    platform::{self, Listener},
    progress::Progress,
    request::{ClientOptions, Request, Start},
    runner,
    settings::Settings,
};

const SOCKET_FILE: &str = "edge-profile-mcp.sock";
/// A holder that is starting or ending has the lock, and no endpoint that answers.
const HOLDER_WAIT: Duration = Duration::from_secs(12);

/// Only the owner task holds this.
pub enum Link {
    Own(Box<OwnBrowser>),
    Guest(Arc<SharedBrowser>),
}

pub struct OwnBrowser {
    browser: Browser,
    tabs: Arc<ClientTabs>,
    sharing: JoinSet<()>,
    hand_overs: mpsc::Receiver<HandOver>,
}

/// What a call may do with a browser: run requests in it.
#[derive(Clone)]
pub enum Access {
    Own(Arc<ClientTabs>),
    Guest(Arc<SharedBrowser>),
}

impl Access {
    pub async fn run(&self, request: Request, options: ClientOptions, progress: &Progress) -> CallResult {
        match self {
            Access::Own(tabs) => {
                let explain =
                    |failure: Failure| Failure { error: tabs.registry.downloads.explain(failure.error), ..failure };
                runner::run(&**tabs, request, progress, None).await.map_err(explain)
            }
            Access::Guest(shared) => shared.run(request, options, progress).await,
        }
    }

    /// Other tabs in the same browser, which are closed when it is dropped.
    pub async fn aside(&self, options: ClientOptions, memory: ClientMemory) -> Result<Self> {
        Ok(match self {
            Access::Own(tabs) => Access::Own(ClientTabs::join(&tabs.registry, options, 0, memory).await?),
            Access::Guest(shared) => Access::Guest(Arc::new(shared.aside(memory).await?)),
        })
    }

    pub fn last_tab(&self) -> u32 {
        match self {
            Access::Own(tabs) => tabs.last_number(),
            Access::Guest(shared) => shared.last_tab(),
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Access::Own(a), Access::Own(b)) => Arc::ptr_eq(a, b),
            (Access::Guest(a), Access::Guest(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl Link {
    pub fn access(&self) -> Access {
        match self {
            Link::Own(own) => Access::Own(own.tabs.clone()),
            Link::Guest(shared) => Access::Guest(shared.clone()),
        }
    }

    /// Resolves when the browser has gone, or with another process's request for the profile.
    pub async fn interrupted(&mut self) -> Option<HandOver> {
        match self {
            Link::Own(own) => tokio::select! {
                _ = own.browser.connection.closed() => None,
                Some(hand_over) = own.hand_overs.recv() => Some(hand_over),
            },
            Link::Guest(shared) => {
                shared.closed().await;
                None
            }
        }
    }

    /// Gives the browser the options of a `start`, and opens a tab if it has none.
    pub async fn first_tab(&self, options: ClientOptions) -> Result<TabId> {
        let Link::Own(own) = self else { return Err(Code::Internal.because("start was given a shared browser.")) };
        own.tabs.configure(options).await?;
        own.tabs.first_tab().await
    }

    pub async fn close(self) {
        match self {
            Link::Guest(shared) => drop(tokio::time::timeout(HOLDER_WAIT, shared.leave()).await),
            Link::Own(mut own) => {
                own.sharing.shutdown().await;
                own.tabs.registry.downloads.cancel_all();
                own.browser.close().await;
            }
        }
    }
}

pub fn is_headless(start: &Start, role: Role) -> bool {
    start.headless.unwrap_or(role == Role::Command || !platform::has_display())
}

pub struct Opening<'a> {
    pub settings: &'a Settings,
    pub start: &'a Start,
    pub role: Role,
    pub may_be_guest: bool,
    pub last_tab: u32,
    pub refs: Arc<RefCounter>,
    pub memory: ClientMemory,
}

/// What can be done about a process that holds the profile.
enum Approach {
    Join(SharedBrowser),
    /// It is a command, which gives way to a server.
    TakeOver(SharedBrowser),
    /// It is starting or ending.
    Wait,
}

impl Opening<'_> {
    pub async fn open(self) -> Result<Link> {
        if let Some(folder) = &self.start.options.download_dir {
            folders::outside_daily_profiles("download_dir", folder, &self.settings.places)?;
            files::remove_abandoned_drafts(folder);
        }
        files::remove_abandoned_drafts(&self.start.cache_dir);
        let path = folders::profile(&self.start.profile_dir, &self.settings.places)?;
        let deadline = Instant::now() + HOLDER_WAIT;
        let headless = is_headless(self.start, self.role);
        let plan = Plan::new(self.settings, &path, if headless { Purpose::Headless } else { Purpose::Windowed });
        // The former holder stays away from the profile for as long as this connection lasts.
        let mut former_holder = None;
        loop {
            if let Some(profile) = Profile::try_lock(&path)? {
                drop(former_holder);
                return Ok(Link::Own(Box::new(self.launch(&plan?, profile, headless).await?)));
            }
            let holder = Holder::of(&path);
            match self.approach(&path, holder.as_ref()).await? {
                Approach::Join(shared) => return Ok(Link::Guest(Arc::new(shared))),
                Approach::TakeOver(shared) => {
                    plan.as_ref().map_err(Error::clone)?;
                    tokio::time::timeout_at(deadline, shared.ask_for_profile()).await.ok();
                    former_holder = Some(shared);
                }
                // A released lock raises no event.
                Approach::Wait => tokio::time::sleep(Duration::from_millis(20)).await,
            }
            if Instant::now() > deadline {
                return Err(profile::in_use(&path, holder.as_ref(), false));
            }
        }
    }

    async fn approach(&self, path: &Path, holder: Option<&Holder>) -> Result<Approach> {
        let Some(holder) = holder else { return Ok(Approach::Wait) };
        let gives_way = holder.role == Role::Command && self.role == Role::Server;
        let endpoint = holder.endpoint.as_ref().filter(|_| gives_way || (self.may_be_guest && self.settings.share));
        let endpoint = endpoint.ok_or_else(|| profile::in_use(path, Some(holder), true))?;
        match SharedBrowser::connect(endpoint, self.last_tab, self.memory.clone()).await {
            Ok(shared) if gives_way => Ok(Approach::TakeOver(shared)),
            Ok(shared) => Ok(Approach::Join(shared)),
            Err(cause) if cause.kind() == std::io::ErrorKind::Unsupported => Err(Code::ProfileInUse
                .because(format!("profile_dir is already in use by process {}, and {cause}. Restart it.", holder.pid))),
            Err(_) => Ok(Approach::Wait),
        }
    }

    async fn launch(self, plan: &Plan, profile: Profile, headless: bool) -> Result<OwnBrowser> {
        let listener =
            self.settings.share.then(|| Listener::bind(&profile.path.join(SOCKET_FILE))).and_then(|bound| {
                bound.inspect_err(|cause| tracing::warn!("the browser cannot be shared: {cause}")).ok()
            });
        profile.announce(self.role, listener.as_ref().map(Listener::address))?;
        let browser = Browser::launch(plan, profile).await?;
        let tabs = async {
            let registry = TabRegistry::watch(&browser, headless, self.refs).await?;
            ClientTabs::join(&registry, self.start.options.clone(), self.last_tab, self.memory).await
        };
        let tabs = match tabs.await {
            Ok(tabs) => tabs,
            Err(error) => {
                browser.close().await;
                return Err(error);
            }
        };
        let ((asks, hand_overs), mut sharing) = (mpsc::channel(1), JoinSet::new());
        if let Some(listener) = listener {
            sharing.spawn(sharing::share(listener, tabs.registry.clone(), asks));
        }
        Ok(OwnBrowser { browser, tabs, sharing, hand_overs })
    }
}
