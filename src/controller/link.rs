//! A client's way to a private browser: its own, or one that another process of ours shares.

use std::{path::Path, sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use tokio::{
    sync::{Mutex, OnceCell, mpsc, oneshot},
    task::JoinSet,
    time::Instant,
};

use super::{seat::Seat, steps, targets::Targets};
use crate::{
    error::{Code, Error, Result},
    files::folders,
    ipc::{self, Peer},
    launch::{
        Browser, Plan,
        flags::Purpose,
        profile::{self, Holder, Profile, Role},
    },
    output::Output,
    page::RefCounter,
    platform::{self, Listener},
    progress::Progress,
    request::{Request, SeatOptions, Start},
    settings::Settings,
};

const SOCKET_FILE: &str = "edge-profile-mcp.sock";
/// A holder that is starting or ending has the lock, and no endpoint that answers.
const HOLDER_WAIT: Duration = Duration::from_secs(12);

#[derive(Serialize, Deserialize)]
enum Call {
    Run {
        request: Box<Request>,
        options: SeatOptions,
        last_tab: u32,
        limit: Duration,
    },
    /// Closes the guest's tabs.
    Leave,
    /// A server asks a command for the profile.
    HandOver,
}

/// A result, and the number of the client's latest tab.
type Reply = (Result<Output>, u32);

/// Asks the owner to close its browser, and to stay away from the profile until `taken` ends.
pub struct HandOver {
    pub released: oneshot::Sender<()>,
    pub taken: oneshot::Receiver<()>,
}

pub struct Own {
    pub seat: Arc<Seat>,
    pub headless: bool,
    targets: Arc<Targets>,
    running: Mutex<Option<(JoinSet<()>, Browser)>>,
}

pub enum Link {
    Own(Box<Own>),
    Guest(Peer<Reply>),
}

pub struct Opening<'a> {
    pub settings: &'a Settings,
    pub start: &'a Start,
    pub role: Role,
    pub may_be_guest: bool,
    pub last_tab: u32,
    pub refs: Arc<RefCounter>,
    pub hand_overs: mpsc::Sender<HandOver>,
}

pub fn is_headless(start: &Start, role: Role) -> bool {
    start.headless.unwrap_or(role == Role::Command || !platform::has_display())
}

impl Opening<'_> {
    pub async fn open(self) -> Result<Link> {
        let path = folders::profile(&self.start.profile_dir, &self.settings.places)?;
        let deadline = Instant::now() + HOLDER_WAIT;
        let headless = is_headless(self.start, self.role);
        let plan = Plan::new(self.settings, &path, if headless { Purpose::Headless } else { Purpose::Windowed });
        let mut giver = None;
        loop {
            if let Some(profile) = Profile::try_lock(&path)? {
                drop(giver);
                return self.launch(&plan?, profile, headless).await.map(|own| Link::Own(Box::new(own)));
            }
            let holder = Holder::of(&path);
            match self.approach(&path, holder.as_ref()).await? {
                Some((peer, false)) => return Ok(Link::Guest(peer)),
                Some((peer, true)) => {
                    plan.as_ref().map_err(Error::clone)?;
                    tokio::time::timeout_at(deadline, peer.call(Call::HandOver)).await.ok();
                    giver = Some(peer);
                }
                // A released lock raises no event.
                None => tokio::time::sleep(Duration::from_millis(20)).await,
            }
            if Instant::now() > deadline {
                return Err(profile::in_use(&path, holder.as_ref(), false));
            }
        }
    }

    /// A connection to the holder, and whether it should give way. None where it is starting or ending.
    async fn approach(&self, path: &Path, holder: Option<&Holder>) -> Result<Option<(Peer<Reply>, bool)>> {
        let Some(holder) = holder else { return Ok(None) };
        let gives_way = holder.role == Role::Command && self.role == Role::Server;
        let endpoint = holder.endpoint.as_ref().filter(|_| gives_way || (self.may_be_guest && self.settings.share));
        match Peer::connect(endpoint.ok_or_else(|| profile::in_use(path, Some(holder), true))?).await {
            Ok(peer) => Ok(Some((peer, gives_way))),
            Err(cause) if cause.kind() == std::io::ErrorKind::Unsupported => Err(Code::ProfileInUse
                .because(format!("profile_dir is already in use by process {}, and {cause}. Restart it.", holder.pid))),
            Err(_) => Ok(None),
        }
    }

    async fn launch(self, plan: &Plan, profile: Profile, headless: bool) -> Result<Own> {
        let socket = profile.path.join(SOCKET_FILE);
        let listener = self
            .settings
            .share
            .then(|| {
                Listener::bind(&socket)
                    .inspect_err(|cause| tracing::warn!("the browser cannot be shared: {cause}"))
                    .ok()
            })
            .flatten();
        profile.announce(self.role, listener.as_ref().map(Listener::address))?;
        let browser = Browser::launch(plan, profile).await?;
        let seated = async {
            let targets = Targets::watch(&browser, headless, self.refs).await?;
            Ok((Seat::take(&targets, self.start.seat.clone(), self.last_tab).await?, targets))
        };
        let (seat, targets) = match seated.await {
            Ok(seated) => seated,
            Err(error) => {
                browser.close().await;
                return Err(error);
            }
        };
        let mut sharing = JoinSet::new();
        if let Some(listener) = listener {
            sharing.spawn(share(listener, targets.clone(), self.hand_overs));
        }
        Ok(Own { seat, headless, targets, running: Mutex::new(Some((sharing, browser))) })
    }
}

struct Guest {
    targets: Arc<Targets>,
    seat: OnceCell<Arc<Seat>>,
    hand_overs: mpsc::Sender<HandOver>,
    /// Dropped with the connection, which tells a former owner that the profile has been taken.
    taking: OnceCell<oneshot::Sender<()>>,
}

impl Guest {
    async fn answer(&self, call: Call) -> Result<Output> {
        match call {
            Call::Run { request, options, last_tab, limit } => {
                let progress = Progress::new(limit);
                let seat = self.seat.get_or_try_init(|| Seat::take(&self.targets, options, last_tab)).await?;
                return progress.bound(steps::run(&**seat, *request, &progress)).await;
            }
            Call::Leave => {
                if let Some(seat) = self.seat.get() {
                    seat.close_all().await;
                }
            }
            Call::HandOver => {
                let ((released, is_released), (taking, taken)) = (oneshot::channel(), oneshot::channel());
                self.taking.set(taking).ok();
                self.hand_overs.send(HandOver { released, taken }).await.ok();
                is_released.await.ok();
            }
        }
        Ok(Output::default())
    }
}

async fn share(mut listener: Listener, targets: Arc<Targets>, hand_overs: mpsc::Sender<HandOver>) {
    while let Ok(stream) = listener.accept().await {
        let guest = Arc::new(Guest {
            targets: targets.clone(),
            seat: OnceCell::new(),
            hand_overs: hand_overs.clone(),
            taking: OnceCell::new(),
        });
        tokio::spawn(async move {
            let answer = |call| {
                let guest = guest.clone();
                async move { (guest.answer(call).await, guest.seat.get().map_or(0, |seat| seat.last_number())) }
            };
            // A guest goes with the browser, unless it is the one that takes the profile over.
            let dismissed = async {
                guest.targets.browser.connection.closed().await;
                if guest.taking.initialized() {
                    std::future::pending::<()>().await;
                }
            };
            tokio::select! { () = ipc::serve(stream, answer) => {}, () = dismissed => {} }
        });
    }
}

impl Link {
    pub fn is_closed(&self) -> bool {
        match self {
            Link::Own(own) => own.targets.browser.connection.is_closed(),
            Link::Guest(peer) => peer.is_closed(),
        }
    }

    /// Resolves when our own browser has gone.
    pub fn browser_exit(&self) -> Option<impl Future<Output = Error> + use<>> {
        let Link::Own(own) = self else { return None };
        let connection = own.targets.browser.connection.clone();
        Some(async move { connection.closed().await })
    }

    pub async fn run(&self, request: Request, options: SeatOptions, last_tab: u32, progress: &Progress) -> Reply {
        match self {
            Link::Own(own) => {
                let result = steps::run(&*own.seat, request, progress).await;
                (result.map_err(|error| own.targets.downloads.explain(error)), own.seat.last_number())
            }
            Link::Guest(peer) => {
                let reply = peer
                    .call(Call::Run { request: Box::new(request), options, last_tab, limit: progress.to_lend() })
                    .await;
                reply
                    .filter(|(result, _)| !result.as_ref().is_err_and(|error| error.code == Code::BrowserClosed))
                    .unwrap_or_else(|| {
                        let message =
                            "The shared browser was closed, and its tabs are gone. The next call starts a browser.";
                        (Err(Code::BrowserClosed.because(message).with("shared", true)), 0)
                    })
            }
        }
    }

    pub async fn close(&self) {
        match self {
            Link::Guest(peer) => drop(tokio::time::timeout(HOLDER_WAIT, peer.call(Call::Leave)).await),
            Link::Own(own) => {
                let mut running = own.running.lock().await;
                let Some((mut sharing, browser)) = running.take() else { return };
                sharing.shutdown().await;
                own.targets.downloads.cancel_all();
                browser.close().await;
            }
        }
    }
}
