//! The native host that the browser starts. It lives as long as the extension's port, and serves clients.

use std::{
    io,
    path::PathBuf,
    sync::Arc,
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    browser::BrowserApi,
    call::BridgeCall,
    endpoint::{self, Endpoint},
    extension::{Setup, StoreSetup},
    messages::{Call, Reply},
    native,
    sessions::Sessions,
    state::DaemonState,
    tabs::{TabEvent, Tabs},
    upgrade,
};
use crate::{
    cdp::{Connection, Event},
    error::{Code, Error, Result},
    files,
    ipc::{self, Notices},
    log,
    output::{Failure, Output},
    page::{RefCounter, op::Answer},
    platform::{self, Listener},
    progress::{Delivery, Progress},
    research::Research,
    runner::{self, remote::FinishedStep},
    settings::Settings,
    sync::{OnDrop, Shared, off_thread},
};

const HELLO_LIMIT: Duration = Duration::from_secs(10);
/// A tab is let go after this long unused, which also takes the browser's debugging bar away.
const IDLE_SECONDS: u32 = 120;
/// A session lasts this many times longer.
const SESSION_LIFE: u32 = 15;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Hello {
    version: String,
    profile: String,
    browser: String,
    paused: bool,
    blocked_sites: Vec<String>,
    /// What an earlier daemon left with the extension: the dialog policy of callers without a session.
    kept: Option<Kept>,
    #[serde(flatten)]
    setup: Setup,
}

#[derive(Serialize, Deserialize)]
struct Kept {
    policy: (Answer, Option<String>),
}

struct Daemon {
    state: DaemonState,
    home: PathBuf,
    program: Option<PathBuf>,
    is_superseded: Shared<bool>,
}

impl Daemon {
    fn on_event(&self, event: &Event) {
        let Some(fields) = event.read::<TabEvent>() else { return };
        match event.method {
            "Bridge.focused" => {
                drop(Endpoint { focused_at: SystemTime::now(), ..self.state.endpoint.clone() }.publish(&self.home))
            }
            "Bridge.tabReplaced" => self.state.sessions.move_pins(fields.tab_id, fields.new_tab_id),
            _ => {}
        }
        self.state.tabs.on_event(event.method, &fields);
    }

    /// `connection` lives as long as the client's connection does.
    async fn answer(
        &self,
        Call { session, request, limit, sites, standing }: Call,
        connection: &Arc<()>,
        notices: Notices<FinishedStep>,
    ) -> Reply {
        let call = match BridgeCall::new(&self.state, session.as_deref(), connection, sites) {
            Ok(call) => call,
            Err(error) => {
                let failure = Failure { input: request.is_action().then_some(Delivery::None), ..error.into() };
                return Reply { result: Err(failure), pin: None, memory: None };
            }
        };
        call.memory().set_standing(standing);
        let secrets = call.memory().secrets.clone();
        log::mask_with(move |line| secrets.mask(line));
        let (progress, common) = (Progress::new(limit), &self.state.sessions.common.policy);
        let former_policy = common.get();
        let on_step = |output: &Output| notices.send(FinishedStep::new(output, call.memory()));
        let result = runner::bounded(&progress, request.is_action(), call.run(request, &progress, &on_step)).await;
        if common.get() != former_policy {
            self.state.browser.0.tell("Bridge.keep", Kept { policy: common.get() }).await.ok();
        }
        Reply { result, pin: call.pin(), memory: Some(call.memory().export()) }
    }

    async fn serve(self: &Arc<Self>, mut listener: Listener) {
        while let Ok(stream) = listener.accept().await {
            let (daemon, connection) = (self.clone(), Arc::new(()));
            tokio::spawn(async move {
                let answer = |call, notices| {
                    let (daemon, connection) = (daemon.clone(), connection.clone());
                    async move { daemon.answer(call, &connection, notices).await }
                };
                if ipc::serve(stream, answer).await.is_err_and(|cause| cause.kind() == io::ErrorKind::Unsupported) {
                    daemon.make_way_if_upgraded().await;
                }
            });
        }
    }

    /// The extension starts another daemon at once, from the new file.
    async fn make_way_if_upgraded(&self) {
        let (Some(program), home) = (self.program.clone(), self.home.clone()) else { return };
        if off_thread(move || upgrade::make_way(&program, &home)).await {
            self.is_superseded.update(|is_superseded| *is_superseded = true);
        }
    }

    async fn tidy(&self, idle: Duration) {
        let mut ticks = tokio::time::interval(idle / 4);
        loop {
            ticks.tick().await;
            self.state.tabs.release_idle(idle);
            self.state.sessions.expire(idle * SESSION_LIFE);
        }
    }
}

pub async fn run(extension_id: String, settings: Settings) -> Result<()> {
    let offline = Code::ExtensionOffline.because(
        "The browser or the extension went away during the call, which may still have happened. Check edge_status.",
    );
    let connection = Connection::open(io::stdin(), io::stdout(), native::FRAMING, offline.clone());
    let extension = connection.session("");
    let hello = tokio::time::timeout(HELLO_LIMIT, extension.ask_named("Bridge.hello", json!({})))
        .await
        .map_err(|_| offline)??;
    let Hello { version, profile, browser, paused, blocked_sites, kept, setup } = hello;
    let of_store = StoreSetup::read(&settings.places).filter(|store| store.id == extension_id);
    let setup = of_store.map_or(setup, |store| store.setup);
    let program = setup.program.or_else(|| std::env::current_exe().ok());
    let home = setup.home.unwrap_or(settings.bridge_home);
    files::create_private_dir(&endpoint::folder(&home))?;
    log::to_file(&home.join("daemon.log"), setup.log.as_deref().or(settings.log.as_deref()))?;

    let pid = std::process::id();
    let socket = endpoint::folder(&home).join(format!("{pid}.sock"));
    let listener = Listener::bind(&socket)
        .map_err(|cause| Error::io("listen at", &socket, cause))
        .inspect_err(|error| tracing::error!("{error}"))?;
    let refs = Arc::new(RefCounter::default());
    refs.keep_in(home.join("refs")).await;
    let endpoint = Endpoint { pid, address: listener.address(), profile, browser, focused_at: SystemTime::now() };
    tracing::info!("process {pid} serves profile {} with extension {version}", endpoint.profile);
    let browser = BrowserApi(extension.clone());
    let tabs = Arc::new(Tabs::new(browser.clone(), refs, paused, blocked_sites));
    let research = Research::new(Arc::downgrade(&tabs));
    let sessions = Sessions::default();
    sessions.common.policy.set(kept.map(|kept| kept.policy).unwrap_or_default());
    let state = DaemonState { browser, tabs, research, sessions, endpoint, extension_id, extension_version: version };
    let daemon = Arc::new(Daemon { state, home, program, is_superseded: Shared::default() });
    let listening = daemon.clone();
    extension.listen(move |event| listening.on_event(event));
    daemon.state.endpoint.publish(&daemon.home)?;
    let _withdraw = OnDrop(|| daemon.state.endpoint.withdraw(&daemon.home));
    tokio::select! {
        () = daemon.serve(listener) => tracing::error!("the endpoint failed"),
        () = daemon.tidy(Duration::from_secs(setup.idle_seconds.unwrap_or(IDLE_SECONDS).max(1).into())) => {}
        _ = connection.closed() => tracing::info!("the extension has gone"),
        () = daemon.is_superseded.until(|is_superseded| is_superseded.then_some(())) => tracing::info!("the program was upgraded"),
        _ = platform::stop_signal() => {}
    }
    Ok(())
}
