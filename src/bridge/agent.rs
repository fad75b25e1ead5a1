//! One call in the everyday browser: finds the tab that it means, and keeps its session's pin.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::time::timeout;
use url::Url;

use super::{daemon::Daemon, organize, sessions::Session, tabs};
use crate::{
    controller::steps::{self, Host, Lease},
    error::{Code, Error, Result},
    output::Output,
    page::{
        Page,
        op::{Destination, Limits, Navigation, Op, Readiness},
    },
    progress::Progress,
    request::{Organize, Pin, Placement, Request, SessionCommand},
};

const TARGET_LIMIT: Duration = Duration::from_secs(5);
const LOAD_LIMIT: Duration = Duration::from_secs(30);
const CLOSE_LIMIT: Duration = Duration::from_secs(5);
const MAX_LISTED_TABS: usize = 300;

pub struct Agent<'a> {
    daemon: &'a Daemon,
    session: Option<Arc<Session>>,
    connection: &'a Arc<()>,
}

fn number(tab: &str) -> Result<u64> {
    tab.parse().map_err(|_| Error::invalid("tabId", "must be a tab's number."))
}

impl<'a> Agent<'a> {
    pub fn new(daemon: &'a Daemon, token: Option<&str>, connection: &'a Arc<()>) -> Result<Self> {
        Ok(Self { daemon, session: token.map(|token| daemon.sessions.find(token)).transpose()?, connection })
    }

    pub fn pin(&self) -> Option<Pin> {
        self.session.as_ref()?.pin.lock().clone()
    }

    async fn pin_to(&self, tab: u64) -> Result<()> {
        if let Some(session) = &self.session {
            *session.pin.lock() = Some(self.daemon.tabs.pin(tab).await?);
        }
        Ok(())
    }

    /// The pinned tab. The first call of a session pins the active one.
    async fn own_tab(&self) -> Result<u64> {
        if let Some(pin) = self.pin() {
            return Ok(pin.tab);
        }
        let active = self.daemon.tabs.active().await?;
        let Some(session) = &self.session else { return Ok(active) };
        let pin = self.daemon.tabs.pin(active).await?;
        Ok(session.pin.lock().get_or_insert(pin).tab)
    }

    async fn tab(&self, named: Option<&str>) -> Result<u64> {
        match named {
            Some(named) => number(named),
            None => self.own_tab().await,
        }
    }

    pub async fn run(&self, request: Request, progress: &Progress) -> Result<Output> {
        self.daemon
            .require_same_protocol()
            .or_else(|error| if matches!(request, Request::Session(_)) { Ok(()) } else { Err(error) })?;
        if matches!(request, Request::Status { .. } | Request::Session(_)) {
            return self.manage(request, progress).await;
        }
        let work = async {
            if self.session.is_some() {
                self.own_tab().await.ok();
            }
            steps::run(self, request, progress).await
        };
        tokio::select! { biased; error = self.daemon.tabs.pausing() => Err(error), result = work => result }
    }

    /// No debugger may touch the new tab page, but the tab can be sent elsewhere.
    async fn leave_browser_page(&self, id: u64) -> Result<()> {
        self.daemon.tabs.api("tabs.update", json!([id, {"url": "about:blank"}])).await?;
        self.await_blank(id).await
    }

    async fn await_blank(&self, id: u64) -> Result<()> {
        let mut ticks = tokio::time::interval(Duration::from_millis(10));
        let blank = async {
            while self
                .daemon
                .tabs
                .get(id)
                .await
                .map(|tab| tab["url"] != "about:blank" || tab["status"] != "complete")?
            {
                ticks.tick().await;
            }
            Ok(())
        };
        timeout(TARGET_LIMIT, blank).await.unwrap_or(Ok(()))
    }

    async fn list(&self) -> Result<Value> {
        let all = self.daemon.tabs.api("tabs.query", json!([{}])).await?;
        let all = all.as_array().map_or(&[][..], Vec::as_slice);
        let describe = |tab: &Value| {
            let mut entry = tabs::summary(tab);
            for field in ["active", "windowId", "groupId"] {
                entry[field] = tab[field].clone();
            }
            self.mask(&mut entry);
            entry
        };
        Ok(json!({"tabs": all.iter().take(MAX_LISTED_TABS).map(describe).collect::<Value>(), "total": all.len()}))
    }

    fn mask(&self, tab: &mut Value) {
        tab["id"].as_u64().and_then(|id| self.daemon.tabs.page(id)).into_iter().for_each(|page| page.mask_secrets(tab));
    }

    async fn describe(&self, id: u64) -> Result<Value> {
        let mut tab = tabs::summary(&self.daemon.tabs.get(id).await?);
        self.mask(&mut tab);
        Ok(tab)
    }

    async fn new_tab(
        &self,
        url: Option<Url>,
        Placement { group, own_window, active }: Placement,
        progress: &Progress,
    ) -> Result<Value> {
        let tabs = &self.daemon.tabs;
        let has_window = tabs.active().await.is_ok();
        let tab = match own_window || !has_window {
            true => {
                tabs.api("windows.create", json!([{"url": "about:blank", "focused": active}])).await?["tabs"][0].take()
            }
            false => tabs.api("tabs.create", json!([{"url": "about:blank", "active": active}])).await?,
        };
        let id = tab["id"].as_u64().unwrap_or_default();
        self.pin_to(id).await?;
        let rest = async {
            if let Some(title) = group {
                let known = organize::run(tabs, Organize::ListGroups { window: tab["windowId"].as_u64() }).await?;
                let group = known["groups"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .find(|group| group["title"] == title)
                    .and_then(|group| group["id"].as_u64());
                organize::run(tabs, Organize::Group { tabs: vec![id], group, title: Some(title), color: None }).await?;
            }
            self.await_blank(id).await?;
            let Some(url) = url else { return Ok(json!({"success": true, "tab": self.describe(id).await?})) };
            let navigate = Op::Navigate(Navigation { to: Destination::Url(url), until: Readiness::DomContentLoaded });
            let lease = self.lease(Some(&id.to_string()), &navigate, progress).await?;
            Ok(steps::run_on(self, &lease.page, navigate, progress).await?.value)
        };
        rest.await.map_err(|error: Error| Error { message: format!("Tab {id} was opened, and then: {error}"), ..error })
    }

    async fn switch(&self, id: u64, show: bool) -> Result<Value> {
        let tabs = &self.daemon.tabs;
        let window = tabs.get(id).await?["windowId"].take();
        if show {
            tabs.api("tabs.update", json!([id, {"active": true}])).await?;
        }
        // Without a session, being the active tab is all that a switch can mean.
        if show && self.session.is_none() && tabs.active().await? != id {
            tabs.api("windows.update", json!([window, {"focused": true}])).await?;
        }
        self.pin_to(id).await?;
        Ok(json!({"success": true, "tab": self.describe(id).await?}))
    }

    async fn close(&self, id: u64, progress: &Progress) -> Result<Value> {
        let (tab, page) = (self.describe(id).await?, self.daemon.tabs.page(id));
        let mut removed = std::pin::pin!(self.daemon.tabs.api("tabs.remove", json!([id])));
        let asks = async {
            match &page {
                Some(page) => page
                    .drive(progress, Limits::default())
                    .guarded(true, true, std::future::pending::<Result<()>>())
                    .await
                    .err(),
                None => std::future::pending().await,
            }
        };
        let dialog = tokio::select! {
            biased;
            result = &mut removed => return result.map(|_| json!({"success": true, "tab": tab})),
            dialog = timeout(CLOSE_LIMIT, asks) => dialog.ok().flatten(),
        };
        match (
            timeout(Duration::from_millis(500), removed).await,
            dialog.filter(|error| error.code == Code::DialogOpen),
        ) {
            (Ok(result), _) => result.map(|_| json!({"success": true, "tab": tab})),
            (_, Some(dialog)) => Err(dialog),
            _ => Err(Code::DialogOpen
                .because(format!("Tab {id} has not closed: its page is probably asking the user about unsaved work."))),
        }
    }

    async fn session_command(&self, command: SessionCommand) -> Result<Value> {
        let sessions = &self.daemon.sessions;
        let own = || {
            self.session.as_ref().ok_or_else(|| {
                Error::invalid("session", "is required: pass --session TOKEN, or set EDGE_BRIDGE_SESSION.")
            })
        };
        match command {
            SessionCommand::Start { name, live, mut pin } => {
                if let Some(old) = pin.as_mut().filter(|old| old.tab != 0) {
                    let is_same = self.daemon.tabs.pin(old.tab).await.map_or(true, |now| now.target == old.target);
                    // No tab has the id 0, so the session stays pinned to a closed tab.
                    old.tab *= u64::from(is_same);
                }
                Ok(sessions.start(&name, live.then(|| Arc::downgrade(self.connection)), pin)?.describe())
            }
            SessionCommand::Status => Ok(own()?.describe()),
            SessionCommand::Stop => {
                let session = own()?;
                sessions.stop(&session.token);
                self.daemon.tabs.release(|holder, _| holder == session.name);
                Ok(json!({"success": true}))
            }
            SessionCommand::List => Ok(json!({"sessions": sessions.list()})),
        }
    }
}

impl Host for Agent<'_> {
    async fn lease(&self, tab: Option<&str>, op: &Op, progress: &Progress) -> Result<Lease> {
        let id = self.tab(tab).await?;
        let name = self.session.as_ref().map_or("command line", |session| &session.name);
        let mut lease = self.daemon.tabs.lease(id, name, progress).await;
        let goes_elsewhere = matches!(op, Op::Navigate(Navigation { to: Destination::Url(_), .. }));
        if goes_elsewhere && lease.as_ref().is_err_and(|error| error.code == Code::TabUnavailable) {
            self.leave_browser_page(id).await?;
            lease = self.daemon.tabs.lease(id, name, progress).await;
        }
        let lease = lease.map_err(|error| match error.code {
            Code::TabNotFound if self.pin().is_some_and(|pin| pin.tab == id) => Code::TabClosed
                .because("The pinned tab was closed. List the tabs, then switch to one or open a new one."),
            _ => error,
        })?;
        lease.page.set_dialog_policy(
            self.session.as_ref().map_or(&self.daemon.sessions.common_policy, |session| &session.policy),
        );
        Ok(lease)
    }

    fn limits(&self, op: &Op) -> Limits {
        let timeout = if matches!(op, Op::Navigate(_) | Op::Eval(_) | Op::Snapshot(_) | Op::Screenshot(_)) {
            LOAD_LIMIT
        } else {
            TARGET_LIMIT
        };
        Limits { timeout, max_snapshot_chars: 50_000, ..Limits::default() }
    }

    fn shape(&self, page: &Page, result: Result<Value>) -> Result<Value> {
        self.daemon.tabs.touch(page.id.as_u64().unwrap_or_default());
        let mut tab = page.summary();
        page.mask_secrets(&mut tab);
        let mut value = result.map_err(|error| error.with("tab", &tab))?;
        value["success"] = json!(true);
        value["tab"] = tab;
        Ok(value)
    }

    async fn manage(&self, request: Request, progress: &Progress) -> Result<Output> {
        let mut value = match request {
            Request::Session(command) => return self.session_command(command).await.map(Output::from),
            Request::Status { .. } => self.daemon.status(),
            Request::ListTabs => self.list().await?,
            Request::NewTab { url, placement } => self.new_tab(url, placement, progress).await?,
            Request::SwitchTab { tab, show } => self.switch(number(&tab)?, show).await?,
            Request::CloseTab(tab) => self.close(number(&tab)?, progress).await?,
            Request::Organize(work) => organize::run(&self.daemon.tabs, work).await?,
            _ => return Err(Error::invalid("tool", "is not one of bridge mode's.")),
        };
        if value.get("tab").is_none() {
            value["tab"] = async { self.describe(self.own_tab().await?).await }.await.unwrap_or_default();
        }
        Ok(value.into())
    }
}
