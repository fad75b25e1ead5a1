//! One client's tabs in a private browser. It sees and closes no others.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use chromiumoxide::cdp::browser_protocol::target::GetTargetsParams;
use serde_json::{Value, json};
use url::Url;

use super::{
    steps::{self, Host, Lease, TabLock},
    targets::{Attached, Targets},
};
use crate::{
    error::{Code, Error, Result},
    output::Output,
    page::{
        DialogPolicy, Page,
        op::{Destination, Limits, Navigation, Op, Readiness},
    },
    progress::Progress,
    request::{Request, SeatOptions},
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

struct State {
    options: SeatOptions,
    last_number: u32,
    tabs: Vec<Tab>,
    /// Tab ids, the current one last. A closed one stays until the client has been told.
    used: Vec<Value>,
}

pub struct Seat {
    me: Weak<Seat>,
    targets: Arc<Targets>,
    policy: DialogPolicy,
    /// Keeps calls in order while a tab is being opened for them.
    turn: tokio::sync::Mutex<()>,
    state: Shared<State>,
}

impl Seat {
    /// Tab ids go on from `last_number`, so that an id from before a crash never means a new tab.
    pub async fn take(targets: &Arc<Targets>, options: SeatOptions, last_number: u32) -> Result<Arc<Self>> {
        let state = Shared::new(State { options: options.clone(), last_number, tabs: Vec::new(), used: Vec::new() });
        let seat = Arc::new_cyclic(|me| Self {
            me: me.clone(),
            targets: targets.clone(),
            policy: DialogPolicy::default(),
            turn: Default::default(),
            state,
        });
        targets.add_seat(&seat);
        seat.configure(options).await?;
        Ok(seat)
    }

    pub async fn configure(&self, options: SeatOptions) -> Result<()> {
        self.state.lock().options = options;
        let anyone_saves = self.targets.seats().iter().any(|seat| seat.options().download_dir.is_some());
        self.targets.downloads.allow(anyone_saves).await
    }

    pub fn options(&self) -> SeatOptions {
        self.state.lock().options.clone()
    }

    pub fn last_number(&self) -> u32 {
        self.state.lock().last_number
    }

    fn tab_of(&self, page: &Page) -> Option<Tab> {
        self.state.lock().tabs.iter().find(|tab| std::ptr::eq(&*tab.page, page)).cloned()
    }

    pub fn owns(&self, page: &Page) -> bool {
        self.tab_of(page).is_some()
    }

    pub fn opener_of(&self, page: &Page) -> Option<Arc<Page>> {
        self.tab_of(page)?.opener.upgrade()
    }

    fn open_tabs(&self) -> Vec<Tab> {
        self.state.lock().tabs.iter().filter(|tab| !tab.page.has_ended()).cloned().collect()
    }

    fn require_room(&self) -> Result<()> {
        let max_tabs = self.options().max_tabs;
        if self.open_tabs().len() < max_tabs {
            Ok(())
        } else {
            Err(Code::TooManyTabs.because(format!("max_tabs ({max_tabs}) are open. Close one first.")))
        }
    }

    pub fn admit(&self, attached: &Attached, opener: Option<&Arc<Page>>) -> Result<Arc<Page>> {
        self.require_room()?;
        let mut state = self.state.lock();
        state.last_number += 1;
        let page = self.targets.attach(json!(format!("tab-{}", state.last_number)), attached);
        page.set_dialog_policy(&self.policy);
        let State { tabs, used, .. } = &mut *state;
        tabs.retain(|tab| !tab.page.has_ended() || used.last() == Some(&tab.page.id));
        used.retain(|id| tabs.iter().any(|tab| tab.page.id == *id));
        tabs.push(Tab {
            page: page.clone(),
            lock: TabLock::default(),
            opener: opener.map(Arc::downgrade).unwrap_or_default(),
        });
        Ok(page)
    }

    fn make_current(&self, page: &Page) {
        let used = &mut self.state.lock().used;
        used.retain(|id| *id != page.id);
        used.push(page.id.clone());
    }

    fn forget(&self, page: &Page) {
        let mut state = self.state.lock();
        state.used.retain(|id| *id != page.id);
        state.tabs.retain(|tab| tab.page.id != page.id);
    }

    async fn open(&self) -> Result<Arc<Page>> {
        self.require_room()?;
        let seat = self.me.upgrade().ok_or_else(|| Code::Cancelled.because("The client has gone."))?;
        let page = self.targets.create(false, move |attached| seat.admit(attached, None)).await?;
        self.make_current(&page);
        Ok(page)
    }

    fn named(&self, id: &str) -> Result<Tab> {
        let found = self.state.lock().tabs.iter().find(|tab| tab.page.id == id).cloned();
        found.ok_or_else(|| {
            let open: Vec<_> =
                self.open_tabs().iter().filter_map(|tab| tab.page.id.as_str().map(str::to_owned)).collect();
            Code::TabNotFound.because(format!(
                "There is no tab {}. Open tabs: {}.",
                text::quote(text::prefix(id, 40)),
                if open.is_empty() { "none".into() } else { open.join(", ") }
            ))
        })
    }

    async fn choose(&self, id: Option<&str>) -> Result<Tab> {
        let _turn = self.turn.lock().await;
        // A client may name the first tab before anything has opened it.
        let id = id.filter(|id| *id != "tab-1" || self.last_number() > 0);
        let current = self.state.lock().used.last().cloned();
        let id = match id.map(Value::from).or(current).or_else(|| Some(self.open_tabs().pop()?.page.id.clone())) {
            Some(id) => id,
            None => self.open().await?.id.clone(),
        };
        let tab = self.named(id.as_str().unwrap_or_default())?;
        self.make_current(&tab.page);
        Ok(tab)
    }

    /// The current tab's id, which is opened if there is none.
    pub async fn first_tab(&self) -> Result<Value> {
        loop {
            let Tab { page, .. } = self.choose(None).await?;
            if !page.has_ended() {
                return Ok(page.id.clone());
            }
            self.forget(&page);
        }
    }

    async fn list(&self) -> Result<Value> {
        if self.last_number() == 0 {
            self.first_tab().await?;
        }
        // The browser knows the titles even of frozen tabs.
        let known = self.targets.browser.call(GetTargetsParams::default()).await?;
        let describe = |Tab { page, .. }: &Tab| {
            let info =
                known["targetInfos"].as_array().into_iter().flatten().find(|info| info["targetId"] == page.main_frame);
            let title = info.and_then(|info| info["title"].as_str()).unwrap_or_default();
            let mut entry =
                json!({"id": page.id, "url": text::shorten(&page.url(), 2000), "title": text::shorten(title, 300)});
            page.mask_secrets(&mut entry);
            entry
        };
        Ok(self.open_tabs().iter().map(describe).collect())
    }

    async fn new_tab(&self, url: Option<Url>, progress: &Progress) -> Result<Value> {
        let (page, _held) = {
            let _turn = self.turn.lock().await;
            let page = self.open().await?;
            let held = self.named(page.id.as_str().unwrap_or_default())?.lock.take(progress).await?;
            (page, held)
        };
        let Some(url) = url else { return Ok(page.id.clone()) };
        match steps::run_on(
            self,
            &page,
            Op::Navigate(Navigation { to: Destination::Url(url), until: Readiness::DomContentLoaded }),
            progress,
        )
        .await
        {
            Ok(_) => Ok(page.id.clone()),
            // A tab that shows part of its page, or a dialog, is still of use.
            Err(error) if matches!(error.code, Code::Timeout | Code::DialogOpen) && page.has_document() => {
                Err(error.with("tab_id", &page.id))
            }
            Err(error) => {
                self.close_tab(&page).await.ok();
                Err(Error { message: format!("No tab was kept. {error}"), ..error })
            }
        }
    }

    async fn close_tab(&self, page: &Page) -> Result<()> {
        if !page.has_ended() {
            self.targets.close(page).await?;
            let gone = tokio::time::timeout(CLOSE_LIMIT, page.ended()).await;
            gone.map_err(|_| {
                Code::Timeout
                    .because("The tab has not closed yet. Try again.")
                    .with("url", page.url())
                    .with("inflight", json!([]))
            })?;
        }
        self.forget(page);
        Ok(())
    }

    pub async fn close_all(&self) {
        for tab in self.open_tabs() {
            self.close_tab(&tab.page).await.ok();
        }
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.open_tabs().iter().for_each(|tab| drop(self.targets.close(&tab.page)));
    }
}

impl Host for Seat {
    async fn lease(&self, tab: Option<&str>, _: &Op, progress: &Progress) -> Result<Lease> {
        let Tab { page, lock, .. } = self.choose(tab).await?;
        let held = lock.take(progress).await?;
        if page.has_ended() {
            self.forget(&page);
            return Err(page.ended().await);
        }
        Ok(Lease { page, _held: held })
    }

    fn limits(&self, _: &Op) -> Limits {
        self.options().limits
    }

    fn shape(&self, page: &Page, result: Result<Value>) -> Result<Value> {
        if result.as_ref().map_or_else(|error| error.code == Code::TabClosed, |value| value["tab_closed"] == true) {
            self.forget(page);
        }
        result.map(|mut value| value.get_mut("values").map(Value::take).unwrap_or(value))
    }

    async fn manage(&self, request: Request, progress: &Progress) -> Result<Output> {
        let value = match request {
            Request::ListTabs => self.list().await?,
            Request::NewTab { url, .. } => self.new_tab(url, progress).await?,
            Request::CloseTab(id) => {
                self.close_tab(&self.named(&id)?.page).await.map(|()| json!({"success": true, "closed": id}))?
            }
            Request::Research(lookup) => self.targets.research.look_up(lookup, progress).await?,
            _ => return Err(Error::invalid("tool", "is not one of private mode's.")),
        };
        Ok(value.into())
    }
}
