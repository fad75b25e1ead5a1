//! Bridge mode as a client sees it: finds the daemon, keeps a session, and backs off from a busy tab.

use std::{io, path::PathBuf, sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::{sync::Mutex, time::Instant};

use super::{Call, Reply, endpoint::Endpoint, extension};
use crate::{
    error::{Code, Error, Result},
    ipc::Peer,
    output::Output,
    progress::Progress,
    request::{Pin, Request, SessionCommand},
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

struct Line {
    peer: Peer<Reply>,
    endpoint: Endpoint,
    token: Option<String>,
}

#[derive(Default)]
struct Memory {
    name: Option<String>,
    /// The browser profile that was asked for.
    wanted: Option<String>,
    pin: Option<Pin>,
}

pub struct Client {
    home: PathBuf,
    caller: Caller,
    line: Mutex<Option<Arc<Line>>>,
    memory: Shared<Memory>,
}

impl Line {
    async fn call(&self, request: Request, progress: &Progress) -> Reply {
        let reply = self.peer.call(Call { session: self.token.clone(), request, limit: progress.to_lend() }).await;
        reply.unwrap_or_else(|| (Err(Code::ExtensionOffline.because("The browser or the daemon went away during the call, which may still have happened. Try a snapshot.")), None))
    }
}

impl Client {
    pub fn new(home: PathBuf, caller: Caller, wanted: Option<String>) -> Self {
        Self { home, caller, line: Mutex::default(), memory: Shared::new(Memory { wanted, ..Memory::default() }) }
    }

    pub fn introduce(&self, name: &str) {
        self.memory.lock().name.get_or_insert_with(|| name.to_owned());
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
    async fn live_daemons(&self) -> Result<Vec<Line>> {
        let mut lines = Vec::new();
        for endpoint in Endpoint::all(&self.home) {
            match Peer::connect(&endpoint.address).await {
                Ok(peer) => lines.push(Line { peer, endpoint, token: None }),
                Err(cause) if cause.kind() == io::ErrorKind::Unsupported => {
                    return Err(Code::ExtensionOutdated.because("The daemon is another version of this program. Run `edge-profile-mcp bridge setup`, then reload the extension at edge://extensions."));
                }
                Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused) => {
                    endpoint.withdraw(&self.home)
                }
                Err(_) => {}
            }
        }
        Ok(lines)
    }

    /// The daemons that may be used, best first. `former` is the profile that was in use.
    async fn candidates(&self, wanted: Option<&str>, former: Option<&str>) -> Result<Vec<Line>> {
        let expects_one = former.is_some() || !Endpoint::all(&self.home).is_empty();
        let deadline = Instant::now() + if expects_one { RESTART_WAIT } else { Duration::ZERO };
        let mut ticks = tokio::time::interval(Duration::from_millis(25));
        loop {
            ticks.tick().await;
            let mut lines = self.live_daemons().await?;
            let is_former = |line: &Line| former.is_none_or(|former| line.endpoint.profile == former);
            if Instant::now() < deadline && !lines.iter().any(is_former) {
                continue;
            }
            if lines.is_empty() {
                return Err(self.offline());
            }
            let known: Vec<_> = lines.iter().map(|line| line.endpoint.profile.clone()).collect();
            lines.retain(|line| wanted.is_none_or(|wanted| line.endpoint.profile == wanted));
            lines.sort_by_key(|line| !is_former(line));
            if lines.is_empty() {
                return Err(Code::ExtensionOffline
                    .because(format!("That browser profile is not connected. Choose one of: {}.", known.join(", "))));
            }
            return Ok(lines);
        }
    }

    async fn connect(&self, former: Option<&str>, progress: &Progress) -> Result<Line> {
        let wanted = self.memory.lock().wanted.clone();
        let mut lines = self.candidates(wanted.as_deref(), former).await?;
        if let Caller::Command { token } = &self.caller {
            lines.iter_mut().for_each(|line| line.token.clone_from(token));
            // A token belongs to one of the daemons.
            while token.is_some()
                && lines.len() > 1
                && lines[0].call(Request::Session(SessionCommand::Status), progress).await.0.is_err()
            {
                lines.remove(0);
            }
            return Ok(lines.remove(0));
        }
        let mut line = lines.remove(0);
        let (name, pin) = self
            .memory
            .update(|memory| (memory.name.clone().unwrap_or_else(|| "MCP client".into()), memory.pin.clone()));
        let started = line.call(Request::Session(SessionCommand::Start { name, live: true, pin }), progress).await.0?;
        line.token = started.value["sessionToken"].as_str().map(str::to_owned);
        Ok(line)
    }

    async fn line(&self, stale: Option<&Arc<Line>>, progress: &Progress) -> Result<Arc<Line>> {
        let mut slot = self.line.lock().await;
        if let Some(line) =
            slot.clone().filter(|line| !line.peer.is_closed() && stale.is_none_or(|stale| !Arc::ptr_eq(stale, line)))
        {
            return Ok(line);
        }
        let former = slot.as_ref().map(|line| line.endpoint.profile.clone());
        Ok(slot.insert(Arc::new(self.connect(former.as_deref(), progress).await?)).clone())
    }

    async fn choose_profile(&self, profile: &str) -> Result<()> {
        self.candidates(Some(profile), None).await?;
        let mut slot = self.line.lock().await;
        let has_moved = slot.take_if(|line| line.endpoint.profile != profile).is_some();
        self.memory.update(|memory| {
            memory.wanted = Some(profile.into());
            memory.pin.take_if(|_| has_moved);
        });
        Ok(())
    }

    async fn send(&self, request: Request, progress: &Progress) -> Result<Output> {
        let mut line = self.line(None, progress).await?;
        let (mut retries, mut may_mint) = (0, matches!(self.caller, Caller::Mcp));
        loop {
            let (result, pin) = line.call(request.clone(), progress).await;
            self.memory.update(|memory| memory.pin = pin.or(memory.pin.take()));
            match &result {
                Err(error) if error.code == Code::UnknownSession && std::mem::take(&mut may_mint) => {
                    line = self.line(Some(&line), progress).await?
                }
                // A batch that has begun must not begin again.
                Err(error)
                    if error.code == Code::TabBusy
                        && retries < BUSY_RETRIES
                        && error.details.get("failed_step").is_none_or(|step| step == 0) =>
                {
                    progress.waiting_for("another call on the tab");
                    tokio::time::sleep((FIRST_BACKOFF * (1 << retries)).mul_f64(0.8 + 0.25 * fastrand::f64())).await;
                    retries += 1;
                }
                _ => return result,
            }
        }
    }

    pub async fn run(&self, request: Request, progress: &Progress) -> Result<Output> {
        let Request::Status { profile } = &request else {
            let mut output = self.send(request, progress).await?;
            // A batch is about the tab of its last step.
            if let Some(tab) =
                output.value["results"].as_array().and_then(|results| results.last()?.get("tab")).cloned()
            {
                output.value["tab"] = tab;
            }
            return Ok(output);
        };
        if let Some(profile) = profile {
            self.choose_profile(profile).await?;
        }
        let mut status = self.send(request, progress).await?.value;
        let describe = |Line { endpoint, .. }: &Line| json!({"profile": endpoint.profile, "browser": endpoint.browser, "pid": endpoint.pid});
        status["profiles"] = self.live_daemons().await?.iter().map(describe).collect::<Value>();
        if status["paused"] == true {
            status["advice"] = json!("The user has paused all agents. They can resume in the extension's popup.");
        }
        Ok(status.into())
    }
}
