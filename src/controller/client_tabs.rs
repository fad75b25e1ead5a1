//! One client's tabs in a private browser. It sees and closes no others.

use std::{
    path::PathBuf,
    sync::{Arc, Weak},
    time::Duration,
};

use chromiumoxide::cdp::browser_protocol::storage::ClearDataForOriginParams;
use url::Url;

use super::registry::{Attached, TabOwner, TabRegistry};
use crate::{
    error::{Code, Error, Result},
    output::{Body, CallResult, Failure},
    page::{
        ClientMemory, Page,
        ids::TabId,
        op::{Limits, Op},
        report::{Detail, Failed, Report, TabSummary},
    },
    progress::Progress,
    request::{ClientOptions, Request},
    research::Researcher,
    runner::{self, Host, Lease, TabLock},
    sites::SiteRules,
    sync::Shared,
    text,
};

const CLOSE_LIMIT: Duration = Duration::from_secs(5);

#[derive(Clone)]
struct Tab {
    page: Arc<Page>,
    lock: TabLock,
    opener: Weak<Page>,
}

impl Tab {
    fn id(&self) -> &TabId {
        &self.page.tab.id
    }

    fn is_open(&self) -> bool {
        !self.page.tab.has_ended()
    }
}

struct State {
    options: ClientOptions,
    last_number: u32,
    tabs: Vec<Tab>,
    /// The current one last. A closed one stays until the client has been told.
    used: Vec<TabId>,
}

pub struct ClientTabs {
    pub registry: Arc<TabRegistry>,
    me: Weak<Self>,
    pub memory: ClientMemory,
    /// Keeps calls in order while a tab is being opened for them.
    turn: tokio::sync::Mutex<()>,
    state: Shared<State>,
}

impl ClientTabs {
    /// Tab ids go on from `last_number`.
    pub async fn join(
        registry: &Arc<TabRegistry>,
        options: ClientOptions,
        last_number: u32,
        memory: ClientMemory,
    ) -> Result<Arc<Self>> {
        let state = Shared::new(State { options, last_number, tabs: Vec::new(), used: Vec::new() });
        let tabs = Arc::new_cyclic(|me| Self {
            me: me.clone(),
            registry: registry.clone(),
            memory,
            turn: Default::default(),
            state,
        });
        registry.add_owner(tabs.me.clone());
        registry.allow_wanted_downloads().await?;
        Ok(tabs)
    }

    pub async fn configure(&self, options: ClientOptions) -> Result<()> {
        self.state.lock().options = options;
        self.registry.allow_wanted_downloads().await
    }

    pub fn last_number(&self) -> u32 {
        self.state.lock().last_number
    }

    fn tab_of(&self, page: &Page) -> Option<Tab> {
        self.state.lock().tabs.iter().find(|tab| std::ptr::eq(&*tab.page, page)).cloned()
    }

    fn open_tabs(&self) -> Vec<Tab> {
        self.state.lock().tabs.iter().filter(|tab| tab.is_open()).cloned().collect()
    }

    fn require_room(&self) -> Result<()> {
        let max_tabs = self.state.lock().options.max_tabs;
        if self.open_tabs().len() >= max_tabs {
            return Err(Code::TooManyTabs.because(format!("max_tabs ({max_tabs}) are open. Close one first.")));
        }
        Ok(())
    }

    fn make_current(&self, id: &TabId) {
        let used = &mut self.state.lock().used;
        used.retain(|other| other != id);
        used.push(id.clone());
    }

    fn forget(&self, id: &TabId) {
        let mut state = self.state.lock();
        state.used.retain(|other| other != id);
        state.tabs.retain(|tab| tab.id() != id);
    }

    async fn open(&self) -> Result<Tab> {
        self.require_room()?;
        let me = self.me.upgrade().ok_or_else(|| Code::Cancelled.because("The client has gone."))?;
        let page = self.registry.create(false, move |attached| me.admit(attached, None)).await?;
        self.make_current(&page.tab.id);
        self.named(&page.tab.id)
    }

    fn named(&self, id: &TabId) -> Result<Tab> {
        let found = self.state.lock().tabs.iter().find(|tab| tab.id() == id).cloned();
        found.ok_or_else(|| {
            let open: Vec<_> = self.open_tabs().iter().map(|tab| tab.id().to_string()).collect();
            Code::TabNotFound.because(format!(
                "There is no tab {}. Open tabs: {}.",
                text::quote(text::prefix(&id.to_string(), 40)),
                if open.is_empty() { "none".into() } else { open.join(", ") }
            ))
        })
    }

    async fn choose(&self, id: Option<&TabId>) -> Result<Tab> {
        let _turn = self.turn.lock().await;
        // A client may name the first tab before anything has opened it.
        let named = id.filter(|id| **id != TabId::private(1) || self.last_number() > 0).cloned();
        let current = self.state.lock().used.last().cloned();
        let tab = match named.or(current).or_else(|| Some(self.open_tabs().pop()?.id().clone())) {
            Some(id) => self.named(&id)?,
            None => self.open().await?,
        };
        self.make_current(tab.id());
        Ok(tab)
    }

    /// The current tab, which is opened if there is none.
    pub async fn first_tab(&self) -> Result<TabId> {
        loop {
            let tab = self.choose(None).await?;
            if tab.is_open() {
                return Ok(tab.id().clone());
            }
            self.forget(tab.id());
        }
    }

    async fn list(&self) -> Result<Vec<TabSummary>> {
        if self.last_number() == 0 {
            self.first_tab().await?;
        }
        let titles = self.registry.titles().await?;
        let describe = |Tab { page, .. }: &Tab| {
            let title = titles.get(&page.tab.main_frame).cloned().unwrap_or_else(|| page.tab.title());
            page.tab.summary_of(&title, &page.tab.url())
        };
        Ok(self.open_tabs().iter().map(describe).collect())
    }

    async fn new_tab(&self, url: Option<Url>, progress: &Progress) -> Result<TabId, Failure> {
        let (page, _held) = {
            let _turn = self.turn.lock().await;
            let Tab { page, lock, .. } = self.open().await?;
            (page, lock.take(progress).await?)
        };
        let id = page.tab.id.clone();
        let Some(url) = url else { return Ok(id) };
        match runner::run_on(self, &page, Op::visit(url), progress).await {
            Ok(_) => Ok(id),
            // A tab that shows part of its page, or a dialog, is still of use.
            Err(failure)
                if matches!(failure.error.code, Code::Timeout | Code::DialogOpen) && page.tab.has_document() =>
            {
                Err(Failure { error: failure.error.with("tab_id", id), ..failure })
            }
            Err(failure) => {
                self.close_tab(&page).await.ok();
                Err(failure.reworded(|cause| format!("No tab was kept. {cause}")))
            }
        }
    }

    async fn close_tab(&self, page: &Page) -> Result<()> {
        if !page.tab.has_ended() {
            self.registry.close(page).await?;
            tokio::time::timeout(CLOSE_LIMIT, page.tab.ended()).await.map_err(|_| {
                Code::Timeout
                    .because("The tab has not closed yet. Try again.")
                    .with("url", page.tab.url())
                    .with("inflight", [""; 0])
            })?;
        }
        self.forget(&page.tab.id);
        Ok(())
    }

    fn researcher(&self) -> Researcher<'_> {
        let current = self.state.lock().used.last().cloned();
        let current = current.and_then(|id| self.named(&id).ok());
        let mut researcher = self.registry.research.for_client(self.site_rules(), &self.memory);
        researcher.open_page = current.and_then(|tab| Url::parse(&tab.page.tab.url()).ok());
        researcher
    }

    pub async fn close_all(&self) {
        for tab in self.open_tabs() {
            self.close_tab(&tab.page).await.ok();
        }
    }
}

impl Drop for ClientTabs {
    fn drop(&mut self) {
        self.open_tabs().iter().for_each(|tab| drop(self.registry.close(&tab.page)));
    }
}

impl TabOwner for ClientTabs {
    fn owns(&self, page: &Page) -> bool {
        self.tab_of(page).is_some()
    }

    fn opener_of(&self, page: &Page) -> Option<Arc<Page>> {
        self.tab_of(page)?.opener.upgrade()
    }

    fn download_dir(&self) -> Option<PathBuf> {
        self.state.lock().options.download_dir.clone()
    }

    fn admit(&self, attached: &Attached, opener: Option<&Arc<Page>>) -> Result<Arc<Page>> {
        self.require_room()?;
        let State { tabs, used, last_number, options } = &mut *self.state.lock();
        *last_number += 1;
        let page = self.registry.attach(TabId::private(*last_number), attached);
        page.tab.set_client(&self.memory);
        page.tab.set_site_rules(options.sites.clone());
        tabs.retain(|tab| tab.is_open() || used.last() == Some(tab.id()));
        used.retain(|id| tabs.iter().any(|tab| tab.id() == id));
        tabs.push(Tab {
            page: page.clone(),
            lock: TabLock::default(),
            opener: opener.map_or(Weak::new(), Arc::downgrade),
        });
        Ok(page)
    }
}

/// The browser writes cookies to disk only every 30 s, and a client that kills our whole process tree would lose a
/// fresh login. It also writes them after any deletion, even one that finds nothing.
fn save_cookies(page: &Page) {
    page.tab.session.send(ClearDataForOriginParams::new("https://nothing.invalid", "cookies"));
}

impl Host for ClientTabs {
    async fn lease(&self, tab: Option<&TabId>, _: &Op, progress: &Progress) -> Result<Lease> {
        let Tab { page, lock, .. } = self.choose(tab).await?;
        let held = lock.take(progress).await?;
        if page.tab.has_ended() {
            self.forget(&page.tab.id);
            return Err(page.tab.ended().await);
        }
        Ok(Lease { page, _held: held })
    }

    fn limits(&self, _: &Op) -> Limits {
        self.state.lock().options.limits
    }

    fn site_rules(&self) -> SiteRules {
        self.state.lock().options.sites.clone()
    }

    fn present(&self, page: &Page, report: Result<Report, Failed>) -> CallResult {
        let may_have_signed_in = match &report {
            Ok(Report::Outcome(outcome)) => {
                outcome.result.verified_target().is_none() || page.tab.has_reacted_to_input()
            }
            report => matches!(report, Ok(Report::Navigated(_))),
        };
        if may_have_signed_in {
            save_cookies(page);
        }
        let is_closed = match &report {
            Err(failed) => failed.error.code == Code::TabClosed,
            Ok(report) => matches!(report, Report::Outcome(outcome) if outcome.tab_closed),
        };
        if is_closed {
            self.forget(&page.tab.id);
        }
        Ok(match report? {
            Report::Outcome(outcome) if matches!(outcome.result.detail, Some(Detail::Selected { .. })) => {
                Body::SelectedValues(outcome)
            }
            report => Body::Page(report),
        }
        .into())
    }

    async fn manage(&self, request: Request, progress: &Progress) -> CallResult {
        let body = match request {
            Request::ListTabs => Body::Tabs(self.list().await?),
            Request::NewTab { url, .. } => Body::TabOpened(self.new_tab(url, progress).await?),
            Request::CloseTab(id) => self.close_tab(&self.named(&id)?.page).await.map(|()| Body::TabClosed(id))?,
            Request::Research(request) => Body::Research(self.researcher().run(request, progress).await?),
            Request::FetchText(query) => Body::Fetched(self.researcher().fetch_text(&query, progress).await?),
            _ => return Err(Error::invalid("tool", "is not one of private mode's.").into()),
        };
        Ok(body.into())
    }
}
