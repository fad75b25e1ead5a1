//! Bridge mode as a client sees it: finds the daemon, keeps a session, and backs off from a busy tab.

use std::{io, path::PathBuf, sync::Arc, time::Duration};

use tokio::{sync::Mutex, time::Instant};

use super::{
    endpoint::Endpoint,
    extension,
    messages::{Call, Reply},
};
use crate::{
    error::{Code, Error, Result},
    ipc::Peer,
    output::{Body, CallResult, Failure, everyday::ProfileInfo},
    page::ClientMemory,
    progress::{InputEvent, Progress},
    request::{Pin, Request, SessionCommand},
    runner::remote::{self, FinishedStep},
    settings::Settings,
    sites::SiteRules,
    sync::Shared,
};

const BUSY_RETRIES: u32 = 4;
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
/// The extension starts a new daemon as soon as it loses one.
const RESTART_WAIT: Duration = Duration::from_secs(3);

pub enum Caller {
    /// Has a session of its own.
    Mcp,
    Command {
        token: Option<String>,
    },
}

struct DaemonConnection {
    peer: Peer<Reply, FinishedStep>,
    endpoint: Endpoint,
    token: Option<String>,
    sites: SiteRules,
    memory: ClientMemory,
}

#[derive(Default)]
struct Choices {
    name: Option<String>,
    /// The browser profile that was asked for.
    wanted: Option<String>,
    pin: Option<Pin>,
}

pub struct Client {
    home: PathBuf,
    sites: SiteRules,
    caller: Caller,
    connection: Mutex<Option<Arc<DaemonConnection>>>,
    choices: Shared<Choices>,
    memory: ClientMemory,
}

impl DaemonConnection {
    async fn call(&self, request: Request, progress: &Progress) -> Reply {
        let call = Call {
            session: self.token.clone(),
            request: request.clone(),
            limit: progress.to_lend(),
            standing: self.memory.standing(),
            sites: self.sites.clone(),
        };
        let reply = self.peer.call(call).await;
        reply.unwrap_or_else(|how| Reply { result: Err(remote::unanswered(&request, how, Code::ExtensionOffline.because(
                "The browser or the daemon went away during the call, which may still have happened. Try a snapshot.", ), &self.memory)),
            pin: None,
            memory: None,
        })
    }
}

impl Client {
    pub fn new(settings: &Settings, caller: Caller, wanted: Option<String>, memory: ClientMemory) -> Self {
        Self {
            home: settings.bridge_home.clone(),
            sites: settings.sites.clone(),
            caller,
            connection: Mutex::default(),
            choices: Shared::new(Choices { wanted, ..Choices::default() }),
            memory,
        }
    }

    /// Another session in the same browser profile.
    pub async fn aside(&self, memory: ClientMemory) -> Self {
        let in_use = self.connection.lock().await.as_ref().map(|daemon| daemon.endpoint.profile.clone());
        let choices = self.choices.lock();
        let name = Some(format!("{} (job)", choices.name.as_deref().unwrap_or("command line")));
        Self {
            home: self.home.clone(),
            sites: self.sites.clone(),
            caller: Caller::Mcp,
            connection: Mutex::default(),
            choices: Shared::new(Choices { name, wanted: in_use.or(choices.wanted.clone()), pin: None }),
            memory,
        }
    }

    pub fn introduce(&self, name: &str) {
        self.choices.lock().name.get_or_insert_with(|| name.to_owned());
    }

    fn offline(&self) -> Error {
        let folder = extension::folder(&self.home);
        let advice = match folder.is_dir() {
            true => format!(
                "Open Edge, and check at edge://extensions that the extension in {} is loaded and on.",
                folder.display()
            ),
            false => "Run `edge-profile-mcp bridge setup`.".into(),
        };
        Code::ExtensionOffline
            .because(format!("No daemon is running, so the extension is not connected. {advice}"))
            .with("connected", false)
    }

    /// Connects to every live daemon, and clears away the notes of dead ones.
    async fn live_daemons(&self) -> Result<Vec<DaemonConnection>> {
        let mut daemons = Vec::new();
        for endpoint in Endpoint::all(&self.home) {
            match Peer::connect(&endpoint.address).await {
                Ok(peer) => daemons.push(DaemonConnection {
                    peer,
                    endpoint,
                    token: None,
                    sites: self.sites.clone(),
                    memory: self.memory.clone(),
                }),
                Err(cause) if cause.kind() == io::ErrorKind::Unsupported => {
                    return Err(Code::ExtensionOutdated.because("The daemon is another version of this program. After an upgrade, restart this client. Otherwise run `edge-profile-mcp bridge setup`, then reload the extension at edge://extensions."));
                }
                Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused) => {
                    endpoint.withdraw(&self.home)
                }
                Err(_) => {}
            }
        }
        Ok(daemons)
    }

    /// The daemons that may be used. `former` is the profile that was in use.
    async fn candidates(&self, wanted: Option<&str>, former: Option<&str>) -> Result<Vec<DaemonConnection>> {
        let expects_one = former.is_some() || !Endpoint::all(&self.home).is_empty();
        let deadline = Instant::now() + if expects_one { RESTART_WAIT } else { Duration::ZERO };
        let mut ticks = tokio::time::interval(Duration::from_millis(25));
        loop {
            ticks.tick().await;
            let mut daemons = match self.live_daemons().await {
                // A daemon that has been greeted by its successor's client makes way.
                Err(_) if Instant::now() < deadline => {
                    tokio::time::sleep(FIRST_BACKOFF).await;
                    continue;
                }
                daemons => daemons?,
            };
            let is_former = |daemon: &DaemonConnection| former.is_none_or(|former| daemon.endpoint.profile == former);
            if Instant::now() < deadline && !daemons.iter().any(is_former) {
                continue;
            }
            if daemons.is_empty() {
                return Err(self.offline());
            }
            let known: Vec<_> = daemons.iter().map(|daemon| daemon.endpoint.profile.clone()).collect();
            daemons.retain(|daemon| wanted.is_none_or(|wanted| daemon.endpoint.profile == wanted));
            // Another profile has other accounts and another history, so only the caller may choose it.
            daemons.retain(is_former);
            if daemons.is_empty() {
                return Err(Code::ExtensionOffline.because(format!(
                    "That browser profile is not connected. Choose one with edge_status: {}.",
                    known.join(", ")
                )));
            }
            return Ok(daemons);
        }
    }

    async fn connect(&self, former: Option<&str>, progress: &Progress) -> Result<DaemonConnection> {
        let wanted = self.choices.lock().wanted.clone();
        let mut daemons = self.candidates(wanted.as_deref(), former).await?;
        if let Caller::Command { token } = &self.caller {
            daemons.iter_mut().for_each(|daemon| daemon.token.clone_from(token));
            // A token belongs to one of the daemons.
            while token.is_some()
                && daemons.len() > 1
                && daemons[0].call(Request::Session(SessionCommand::Status), progress).await.result.is_err()
            {
                daemons.remove(0);
            }
            return Ok(daemons.remove(0));
        }
        let mut daemon = daemons.remove(0);
        let (name, pin) = self
            .choices
            .update(|choices| (choices.name.clone().unwrap_or_else(|| "MCP client".into()), choices.pin.clone()));
        let start = SessionCommand::Start { name, live: true, pin, memory: self.memory.export() };
        let started = daemon.call(Request::Session(start), progress).await.result.map_err(|failure| failure.error)?;
        let Body::Session(session) = started.body else {
            return Err(Code::Internal.because("The daemon gave no session."));
        };
        daemon.token = Some(session.session_token);
        Ok(daemon)
    }

    async fn connection(
        &self,
        stale: Option<&Arc<DaemonConnection>>,
        progress: &Progress,
    ) -> Result<Arc<DaemonConnection>> {
        let mut slot = self.connection.lock().await;
        if let Some(daemon) = slot
            .clone()
            .filter(|daemon| !daemon.peer.is_closed() && stale.is_none_or(|stale| !Arc::ptr_eq(stale, daemon)))
        {
            return Ok(daemon);
        }
        let former = slot.as_ref().map(|daemon| daemon.endpoint.profile.clone());
        Ok(slot.insert(Arc::new(self.connect(former.as_deref(), progress).await?)).clone())
    }

    async fn choose_profile(&self, profile: &str) -> Result<()> {
        self.candidates(Some(profile), None).await?;
        let mut slot = self.connection.lock().await;
        let has_moved = slot.take_if(|daemon| daemon.endpoint.profile != profile).is_some();
        self.choices.update(|choices| {
            choices.wanted = Some(profile.into());
            choices.pin.take_if(|_| has_moved);
        });
        Ok(())
    }

    async fn send(&self, request: Request, progress: &Progress) -> CallResult {
        let mut daemon = self.connection(None, progress).await?;
        let (mut retries, mut may_mint) = (0, matches!(self.caller, Caller::Mcp));
        loop {
            progress.input(InputEvent::Dispatched);
            let Reply { result, pin, memory } = daemon.call(request.clone(), progress).await;
            self.choices.update(|choices| choices.pin = pin.or(choices.pin.take()));
            if let Some(memory) = memory {
                self.memory.import(memory);
            }
            match &result {
                Err(Failure { error, .. }) if error.code == Code::UnknownSession && std::mem::take(&mut may_mint) => {
                    progress.input(InputEvent::Stopped);
                    daemon = self.connection(Some(&daemon), progress).await?
                }
                // A batch that has begun must not begin again.
                Err(Failure { error, batch, .. })
                    if error.code == Code::TabBusy
                        && retries < BUSY_RETRIES
                        && batch.as_ref().is_none_or(|batch| batch.finished.is_empty()) =>
                {
                    progress.input(InputEvent::Stopped);
                    progress.waiting_for("another call on the tab");
                    tokio::time::sleep((FIRST_BACKOFF * (1 << retries)).mul_f64(0.8 + 0.25 * fastrand::f64())).await;
                    retries += 1;
                }
                _ => return result,
            }
        }
    }

    pub async fn run(&self, request: Request, progress: &Progress) -> CallResult {
        if let Request::Status { profile: Some(profile) } = &request {
            self.choose_profile(profile).await?;
        }
        let mut output = self.send(request, progress).await?;
        if let Body::Status(status) = &mut output.body {
            let describe = |DaemonConnection { endpoint: Endpoint { profile, browser, pid, .. }, .. }| ProfileInfo {
                profile,
                browser,
                pid,
            };
            status.profiles = self.live_daemons().await?.into_iter().map(describe).collect();
        }
        Ok(output)
    }
}
