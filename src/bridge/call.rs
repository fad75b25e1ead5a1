//! One call in the everyday browser: finds the tab that it means, and keeps its session's pin.

use std::{sync::Arc, time::Duration};

use serde_json::json;
use tokio::time::timeout;
use url::Url;

use super::{browser::TabInfo, organize, sessions::Session, state::DaemonState};
use crate::{
    error::{Code, Error, Result},
    output::{
        About, Body, CallResult, Failure, Output,
        everyday::{ListedTab, Organized, TabList},
    },
    page::{
        ClientMemory, Page,
        ids::TabId,
        op::{Destination, Limits, Navigation, Op},
        report::{Failed, Report, TabSummary},
    },
    progress::Progress,
    request::{Organize, Pin, Placement, Request, SessionCommand},
    research::ResearchRequest,
    runner::{self, Host, Lease, StepListener},
    sites::SiteRules,
};

const TARGET_LIMIT: Duration = Duration::from_secs(5);
const LOAD_LIMIT: Duration = Duration::from_secs(30);
const CLOSE_LIMIT: Duration = Duration::from_secs(5);
/// The debugger leaves a closing tab a moment before the tab is gone.
const CLOSE_GRACE: Duration = Duration::from_millis(500);
const MAX_LISTED_TABS: usize = 300;

pub struct BridgeCall<'a> {
    daemon: &'a DaemonState,
    session: Option<Arc<Session>>,
    /// Lives as long as the client's connection does.
    connection: &'a Arc<()>,
    /// The client's own. The user's list in the popup comes on top.
    sites: SiteRules,
}

fn number(tab: &TabId) -> Result<u64> {
    match tab {
        TabId::Everyday(number) => Ok(*number),
        TabId::Private(_) => Err(Error::invalid("tabId", "must be a tab's number.")),
    }
}

impl<'a> BridgeCall<'a> {
    pub fn new(
        daemon: &'a DaemonState,
        token: Option<&str>,
        connection: &'a Arc<()>,
        sites: SiteRules,
    ) -> Result<Self> {
        Ok(Self { daemon, session: token.map(|token| daemon.sessions.find(token)).transpose()?, connection, sites })
    }

    pub fn pin(&self) -> Option<Pin> {
        self.session.as_ref()?.pin.lock().clone()
    }

    async fn pin_to(&self, tab: u64) -> Result<()> {
        if let Some(session) = &self.session {
            *session.pin.lock() = Some(self.daemon.browser.pin(tab).await?);
            *session.is_pin_unchecked.lock() = false;
        }
        Ok(())
    }

    pub fn memory(&self) -> &ClientMemory {
        self.session.as_ref().map_or(&self.daemon.sessions.common, |session| &session.memory)
    }

    /// A pin from before a restart holds only if its number still means the same tab.
    async fn check_pin(&self) -> Result<()> {
        let (Some(session), Some(old)) =
            (self.session.as_ref().filter(|session| *session.is_pin_unchecked.lock()), self.pin())
        else {
            return Ok(());
        };
        let now = self.daemon.browser.pin(old.tab).await?;
        if std::mem::take(&mut *session.is_pin_unchecked.lock()) && now.target != old.target {
            *session.pin.lock() = Some(Pin::CLOSED);
        }
        Ok(())
    }

    /// The pinned tab. The first call of a session pins the active one.
    async fn own_tab(&self) -> Result<u64> {
        self.check_pin().await?;
        if let Some(pin) = self.pin() {
            return Ok(pin.tab);
        }
        let active = self.daemon.browser.active_tab().await?;
        let Some(session) = &self.session else { return Ok(active) };
        let pin = self.daemon.browser.pin(active).await?;
        Ok(session.pin.lock().get_or_insert(pin).tab)
    }

    pub async fn run(&self, request: Request, progress: &Progress, on_step: StepListener<'_>) -> CallResult {
        if !matches!(request, Request::Session(_)) {
            self.daemon.require_same_protocol()?;
        }
        if matches!(request, Request::Status { .. } | Request::Session(_)) {
            return self.manage(request, progress).await;
        }
        let work = async {
            if self.session.is_some() {
                self.own_tab().await.ok();
            }
            // A fetch is made of several calls, and tells nothing of the pinned tab.
            let is_told = !matches!(request, Request::Research(_));
            let result = runner::run(self, request, progress, Some(on_step)).await;
            match (
                result,
                self.session.as_ref().filter(|_| is_told).and_then(|own| self.daemon.sessions.news_of_sharing(own)),
            ) {
                (Ok(output), note) => Ok(Output { notes: note.into_iter().collect(), ..output }),
                (Err(failure), Some(note)) => Err(failure.reworded(|cause| format!("{cause} {note}"))),
                (failed, None) => failed,
            }
        };
        tokio::select! { biased; error = self.daemon.tabs.pausing() => Err(error.into()), result = work => result }
    }

    /// No debugger may touch the new tab page, but the tab can be sent elsewhere.
    async fn leave_browser_page(&self, id: u64) -> Result<()> {
        self.daemon.browser.tell("tabs.update", json!([id, {"url": "about:blank"}])).await?;
        self.daemon.browser.await_blank(id).await
    }

    async fn list(&self) -> Result<TabList> {
        let mut all = self.daemon.browser.all_tabs().await?;
        all.retain(|tab| self.site_rules().allows(tab.address()));
        let describe = |tab: &TabInfo| ListedTab {
            summary: tab.summary(),
            active: tab.active,
            window_id: tab.window_id,
            group_id: tab.group_id,
            held_by: self.daemon.sessions.holders_of(tab.id, self.session.as_deref()),
        };
        Ok(TabList { tabs: all.iter().take(MAX_LISTED_TABS).map(describe).collect(), total: all.len() })
    }

    async fn describe(&self, id: u64) -> Result<TabSummary> {
        Ok(self.allowed_tab(id).await?.summary())
    }

    async fn allowed_tab(&self, id: u64) -> Result<TabInfo> {
        let tab = self.daemon.browser.tab(id).await?;
        self.site_rules().check(tab.address()).map(|()| tab)
    }

    async fn organize(&self, work: Organize) -> Result<Organized> {
        match &work {
            Organize::DeleteHistory(url) => self.site_rules().check(url.as_str())?,
            Organize::Group { tabs, .. } | Organize::Ungroup(tabs) if !self.site_rules().is_empty() => {
                for &id in tabs {
                    self.allowed_tab(id).await?;
                }
            }
            _ => {}
        }
        let mut organized = organize::run(&self.daemon.browser, work).await?;
        if let Organized::History { items } = &mut organized {
            items.retain(|item| item.url.as_ref().is_none_or(|url| self.site_rules().allows(url)));
        }
        Ok(organized)
    }

    async fn done_with(&self, id: u64) -> CallResult {
        Ok(Output::about(Body::Done, About::Tab(self.describe(id).await?)))
    }

    async fn new_tab(&self, url: Option<Url>, placement: Placement, progress: &Progress) -> CallResult {
        url.iter().try_for_each(|url| self.site_rules().check(url.as_str()))?;
        let tab = self.daemon.browser.open_tab(placement.own_window, placement.active).await?;
        let id = tab.id;
        self.pin_to(id).await?;
        let rest = async {
            if let Some(title) = placement.group {
                organize::join_titled_group(&self.daemon.browser, &tab, title).await?;
            }
            self.daemon.browser.await_blank(id).await?;
            let Some(visit) = url.map(Op::visit) else { return self.done_with(id).await };
            let lease = self.lease(Some(&TabId::Everyday(id)), &visit, progress).await?;
            runner::run_on(self, &lease.page, visit, progress).await
        };
        rest.await.map_err(|failure| failure.reworded(|cause| format!("Tab {id} was opened, and then: {cause}")))
    }

    async fn switch(&self, id: u64, show: bool) -> CallResult {
        let browser = &self.daemon.browser;
        let window = self.allowed_tab(id).await?.window_id;
        if show {
            browser.tell("tabs.update", json!([id, {"active": true}])).await?;
        }
        // Without a session, being the active tab is all that a switch can mean.
        if show && self.session.is_none() && browser.active_tab().await? != id {
            browser.tell("windows.update", json!([window, {"focused": true}])).await?;
        }
        self.pin_to(id).await?;
        self.done_with(id).await
    }

    async fn close(&self, id: u64) -> CallResult {
        let (done, page) = (self.done_with(id).await?, self.daemon.tabs.page(id));
        let mut removed = self.daemon.browser.tell("tabs.remove", [id]);
        let interruption = async {
            match &page {
                Some(page) => page.interruption_while_acting().await,
                None => std::future::pending().await,
            }
        };
        let interruption = tokio::select! {
            biased;
            result = &mut removed => return Ok(result.map(|()| done)?),
            interruption = timeout(CLOSE_LIMIT, interruption) => interruption.ok(),
        };
        match (timeout(CLOSE_GRACE, removed).await, interruption) {
            (Ok(result), _) => Ok(result.map(|()| done)?),
            (_, Some(dialog)) if dialog.code == Code::DialogOpen => Err(dialog.into()),
            _ => Err(Code::DialogOpen
                .because(format!("Tab {id} has not closed: its page is probably asking the user about unsaved work."))
                .into()),
        }
    }

    async fn session_command(&self, command: SessionCommand) -> Result<Body> {
        let sessions = &self.daemon.sessions;
        let own = || {
            self.session.as_ref().ok_or_else(|| {
                Error::invalid("session", "is required: pass --session TOKEN, or set EDGE_BRIDGE_SESSION.")
            })
        };
        Ok(match command {
            SessionCommand::Start { name, live, pin, memory } => Body::Session(
                sessions.start(&name, live.then(|| Arc::downgrade(self.connection)), pin, memory)?.describe(),
            ),
            SessionCommand::Status => {
                self.check_pin().await?;
                let mut session = own()?.describe();
                if let Some(id) = session.tab_id {
                    session.tab_closed =
                        self.daemon.browser.tab(id).await.is_err_and(|error| error.code == Code::TabNotFound);
                }
                Body::Session(session)
            }
            SessionCommand::Stop => {
                let session = own()?;
                sessions.stop(&session.token);
                self.daemon.tabs.release(|holder, _| holder == session.name);
                Body::Done
            }
            SessionCommand::List => Body::Sessions(sessions.list()),
        })
    }
}

impl Host for BridgeCall<'_> {
    async fn lease(&self, tab: Option<&TabId>, op: &Op, progress: &Progress) -> Result<Lease> {
        let id = match tab {
            Some(named) => number(named)?,
            None => self.own_tab().await?,
        };
        // A forbidden tab of the user's is not even attached to. One that an agent led there can be led away.
        if !self.site_rules().is_empty() && self.daemon.tabs.page(id).is_none() {
            self.allowed_tab(id)
                .await
                .map(drop)
                .or_else(|error| if error.code == Code::SiteBlocked { Err(error) } else { Ok(()) })?;
        }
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
        lease.page.tab.set_client(self.memory());
        Ok(lease)
    }

    fn limits(&self, op: &Op) -> Limits {
        let is_slow = match op {
            Op::Text(text) => text.target.is_none(),
            op => matches!(op, Op::Navigate(_) | Op::Eval(_) | Op::Snapshot(_) | Op::Screenshot(_)),
        };
        Limits {
            timeout: if is_slow { LOAD_LIMIT } else { TARGET_LIMIT },
            max_snapshot_chars: 50_000,
            ..Limits::default()
        }
    }

    fn site_rules(&self) -> SiteRules {
        let mut rules = self.sites.clone();
        rules.blocked.extend(self.daemon.tabs.blocked_by_user());
        rules
    }

    fn present(&self, page: &Page, report: Result<Report, Failed>) -> CallResult {
        self.daemon.tabs.touch(number(&page.tab.id)?);
        let tab = page.tab.summary();
        let report = report.map_err(|failed| Failure { tab: Some(Box::new(tab.clone())), ..failed.into() })?;
        Ok(Output::about(Body::Page(report), About::Tab(tab)))
    }

    async fn manage(&self, request: Request, progress: &Progress) -> CallResult {
        let researcher = || self.daemon.research.for_client(self.site_rules(), self.memory());
        let body = match request {
            Request::Session(command) => return Ok(self.session_command(command).await?.into()),
            Request::NewTab { url, placement } => return self.new_tab(url, placement, progress).await,
            Request::SwitchTab { tab, show } => return self.switch(number(&tab)?, show).await,
            Request::CloseTab(tab) => return self.close(number(&tab)?).await,
            Request::Research(request @ ResearchRequest::Text(_)) => {
                return Ok(Body::Research(researcher().run(request, progress).await?).into());
            }
            Request::FetchText(query) => Body::Fetched(researcher().fetch_text(&query, progress).await?),
            Request::Status { .. } => Body::Status(self.daemon.status()),
            Request::ListTabs => Body::EverydayTabs(self.list().await?),
            Request::Organize(work) => Body::Organized(self.organize(work).await?),
            _ => return Err(Error::invalid("tool", "is not one of bridge mode's.").into()),
        };
        let own_tab = async { self.describe(self.own_tab().await?).await };
        Ok(Output::about(body, own_tab.await.map_or(About::NoTab, About::Tab)))
    }
}
