//! The native host that the browser starts. It lives as long as the extension's port, and serves clients.

use std::{
    fs, io,
    path::PathBuf,
    sync::Arc,
    time::{Duration, SystemTime},
};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Call, Reply,
    agent::Agent,
    endpoint::{self, Endpoint},
    extension::{self, Setup},
    native,
    sessions::Sessions,
    tabs::Tabs,
};
use crate::{
    cdp::{Connection, Event},
    error::{Code, Error, Result},
    files, ipc,
    page::RefCounter,
    platform::{self, Listener},
    progress::Progress,
    sync::OnDrop,
};

const HELLO_LIMIT: Duration = Duration::from_secs(10);
/// A tab is let go after this long unused, which also takes the browser's debugging bar away.
const IDLE_SECONDS: u32 = 120;
/// A session lasts this many times longer.
const SESSION_LIFE: u32 = 15;
const MAX_LOG_BYTES: u64 = 1 << 20;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Hello {
    version: String,
    profile: String,
    browser: String,
    paused: bool,
    #[serde(flatten)]
    setup: Setup,
}

pub struct Daemon {
    pub tabs: Tabs,
    pub sessions: Sessions,
    endpoint: Endpoint,
    extension_version: String,
    home: PathBuf,
}

impl Daemon {
    pub fn status(&self) -> Value {
        json!({
            "connected": true, "paused": self.tabs.is_paused(), "profile": self.endpoint.profile, "browser": self.endpoint.browser,
            "daemon": {"pid": self.endpoint.pid, "version": env!("CARGO_PKG_VERSION")},
            "extension": {"id": extension::ID, "version": self.extension_version},
        })
    }

    pub fn require_same_protocol(&self) -> Result<()> {
        if self.extension_version.split('.').next() == Some(extension::PROTOCOL) {
            return Ok(());
        }
        let (has, wants) = (&self.extension_version, extension::PROTOCOL);
        Err(Code::ExtensionOutdated.because(format!("The extension is version {has}, and this program needs {wants}.x. Run `edge-profile-mcp bridge setup`, then reload it at edge://extensions.")))
    }

    fn on_event(&self, event: &Event) {
        let fields: Value = event.read().unwrap_or_default();
        match (event.method, fields["tabId"].as_u64(), fields["newTabId"].as_u64()) {
            ("Bridge.focused", ..) => {
                drop(Endpoint { focused_at: SystemTime::now(), ..self.endpoint.clone() }.publish(&self.home))
            }
            ("Bridge.tabReplaced", Some(old), Some(new)) => self.sessions.move_pins(old, new),
            _ => {}
        }
        self.tabs.on_event(event.method, &fields);
    }

    /// `connection` lives as long as the client's connection does.
    async fn answer(&self, Call { session, request, limit }: Call, connection: &Arc<()>) -> Reply {
        let agent = match Agent::new(self, session.as_deref(), connection) {
            Ok(agent) => agent,
            Err(error) => return (Err(error), None),
        };
        let progress = Progress::new(limit);
        (progress.bound(agent.run(request, &progress)).await, agent.pin())
    }

    async fn serve(self: &Arc<Self>, mut listener: Listener) {
        while let Ok(stream) = listener.accept().await {
            let (daemon, connection) = (self.clone(), Arc::new(()));
            tokio::spawn(ipc::serve(stream, move |call| {
                let (daemon, connection) = (daemon.clone(), connection.clone());
                async move { daemon.answer(call, &connection).await }
            }));
        }
    }

    async fn tidy(&self, idle: Duration) {
        let mut ticks = tokio::time::interval(idle / 4);
        loop {
            ticks.tick().await;
            self.tabs.release_idle(idle);
            self.sessions.expire(idle * SESSION_LIFE);
        }
    }
}

fn log_to(path: PathBuf) {
    let is_long = fs::metadata(&path).is_ok_and(|log| log.len() > MAX_LOG_BYTES);
    if let Ok(log) = fs::File::options().create(true).write(true).append(!is_long).truncate(is_long).open(path) {
        tracing_subscriber::fmt().with_writer(Arc::new(log)).with_target(false).try_init().ok();
    }
}

pub async fn run(default_home: PathBuf) -> Result<()> {
    let offline = Code::ExtensionOffline.because(
        "The browser or the extension went away during the call, which may still have happened. Check edge_status.",
    );
    let connection = Connection::open(io::stdin(), io::stdout(), native::FRAMING, offline.clone());
    let extension = connection.session("");
    let hello = tokio::time::timeout(HELLO_LIMIT, extension.call_named("Bridge.hello", json!({})))
        .await
        .map_err(|_| offline)??;
    let Hello { version, profile, browser, paused, setup } = serde_json::from_value(hello).unwrap_or_default();
    let home = setup.home.unwrap_or(default_home);
    files::create_private_dir(&endpoint::folder(&home))?;
    log_to(home.join("daemon.log"));

    let pid = std::process::id();
    let socket = endpoint::folder(&home).join(format!("{pid}.sock"));
    let listener = Listener::bind(&socket)
        .map_err(|cause| Error::io("listen at", &socket, cause))
        .inspect_err(|error| tracing::error!("{error}"))?;
    let refs = Arc::new(RefCounter::default());
    refs.keep_in(home.join("refs"));
    let endpoint = Endpoint { pid, address: listener.address(), profile, browser, focused_at: SystemTime::now() };
    let daemon = Arc::new(Daemon {
        tabs: Tabs::new(extension.clone(), refs, paused),
        sessions: Sessions::default(),
        endpoint,
        extension_version: version,
        home,
    });
    let listening = daemon.clone();
    extension.listen(move |event| listening.on_event(event));
    daemon.endpoint.publish(&daemon.home)?;
    let _withdraw = OnDrop(|| daemon.endpoint.withdraw(&daemon.home));
    tracing::info!(
        "process {pid} serves profile {} with extension {}",
        daemon.endpoint.profile,
        daemon.extension_version
    );
    tokio::select! {
        () = daemon.serve(listener) => tracing::error!("the endpoint failed"),
        () = daemon.tidy(Duration::from_secs(setup.idle_seconds.unwrap_or(IDLE_SECONDS).max(1).into())) => {}
        _ = connection.closed() => tracing::info!("the extension has gone"),
        () = platform::stop_signal() => {}
    }
    Ok(())
}
