//! The everyday browser's tabs. One is attached only while an agent uses it.

use std::{collections::HashMap, sync::Arc, time::Duration};

use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::browser::{BrowserApi, TabInfo};
use crate::{
    cdp::Session,
    error::{Code, Error, Result},
    page::{BrowserKind, Page, RefCounter, TargetInfo, ids::TabId, report::TabSummary},
    progress::Progress,
    runner::{Lease, TabLock},
    sync::{OnDrop, Shared},
};

const ATTACH_LIMIT: Duration = Duration::from_secs(10);

struct Tab {
    lock: TabLock,
    page: Option<Arc<Page>>,
    holder: String,
    used_at: Instant,
}

#[derive(Default)]
struct State {
    tabs: HashMap<u64, Tab>,
    attaches: u64,
    paused: bool,
}

pub struct Tabs {
    extension: Session,
    browser: BrowserApi,
    refs: Arc<RefCounter>,
    state: Shared<State>,
}

fn closed(id: u64) -> Error {
    Code::TabClosed.because(format!("Tab {id} was closed. List the tabs, then switch to one or open a new one."))
}

fn paused() -> Error {
    Code::Paused.because("The user has paused all agents, in the extension's popup or by cancelling the debugging bar. Ask them to resume there.")
}

/// The fields of the extension's events, each of which has a few of them.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TabEvent {
    pub tab_id: u64,
    pub new_tab_id: u64,
    opener_tab_id: Option<u64>,
    session_id: String,
    closed: bool,
    paused: bool,
}

impl Tabs {
    pub fn new(browser: BrowserApi, refs: Arc<RefCounter>, paused: bool) -> Self {
        Self { extension: browser.0.clone(), browser, refs, state: Shared::new(State { paused, ..State::default() }) }
    }

    /// With the passwords that were written into the tab masked.
    pub fn summary(&self, tab: &TabInfo) -> TabSummary {
        match self.page(tab.id) {
            Some(page) => page.tab.summary_of(&tab.title, tab.address()),
            None => TabSummary::new(TabId::Everyday(tab.id), &tab.title, tab.address()),
        }
    }

    pub fn is_paused(&self) -> bool {
        self.state.lock().paused
    }

    pub async fn pausing(&self) -> Error {
        self.state.until(|state| state.paused.then(paused)).await
    }

    pub fn page(&self, id: u64) -> Option<Arc<Page>> {
        self.state.lock().tabs.get(&id)?.page.clone().filter(|page| !page.tab.has_ended())
    }

    /// Reloads a discarded tab. The extension relays no event for the end of a load.
    async fn revive(&self, id: u64) -> Result<TabInfo> {
        self.browser.tell("tabs.reload", [id]).await?;
        let (deadline, mut ticks) = (Instant::now() + ATTACH_LIMIT, tokio::time::interval(Duration::from_millis(25)));
        loop {
            ticks.tick().await;
            let tab = self.browser.tab(id).await?;
            if (!tab.discarded && tab.has_loaded()) || Instant::now() > deadline {
                return Ok(tab);
            }
        }
    }

    async fn attach(&self, id: u64) -> Result<Arc<Page>> {
        let tab = self.browser.tab(id).await?;
        let was_discarded = tab.discarded;
        let tab = if was_discarded { self.revive(id).await? } else { tab };
        let unavailable = |problem: String| {
            Code::TabUnavailable.because(format!("Tab {id} {problem}.")).with("tab", self.summary(&tab))
        };
        let session = self.state.update(|state| {
            state.attaches += 1;
            format!("tab-{id}-{}", state.attaches)
        });
        match tokio::time::timeout(
            ATTACH_LIMIT,
            self.extension.tell("Bridge.attach", json!({"tabId": id, "sessionId": session})),
        )
        .await
        {
            Ok(Err(error)) if error.code == Code::BrowserError => {
                let cause = error.cause();
                return Err(unavailable(format!(
                    "cannot be driven ({cause}): it is a browser page, or holds another extension's frame. Navigate it, or use another tab"
                )));
            }
            Ok(attached) => attached?,
            Err(_) => return Err(unavailable("is asleep and did not wake. Switch to it".into())),
        }
        let target_id = self.browser.pin(id).await?.target.ok_or_else(|| unavailable("shows no page".into()))?;
        let target = TargetInfo { target_id, url: tab.url.clone(), title: tab.title.clone(), ..TargetInfo::default() };
        let session = self.extension.connection.session(&session);
        let page = Page::attach(TabId::Everyday(id), session, &target, BrowserKind::Everyday, self.refs.clone());
        page.tab.keep_drawing();
        if was_discarded {
            page.tab.note("The browser had discarded this tab, so it was reloaded and unsaved input is gone.");
        }
        Ok(page)
    }

    pub async fn lease(&self, id: u64, holder: &str, progress: &Progress) -> Result<Lease> {
        let fresh = || Tab { lock: TabLock::default(), page: None, holder: String::new(), used_at: Instant::now() };
        let lock = self.state.lock().tabs.entry(id).or_insert_with(fresh).lock.clone();
        let held = lock.take(progress).await?;
        let (page, is_new) = match self.page(id) {
            Some(page) => (page, false),
            None => {
                let _detach_unless_kept = OnDrop(|| {
                    if self.page(id).is_none() {
                        self.detach(id);
                    }
                });
                let page = self.attach(id).await?;
                self.state.lock().tabs.entry(id).or_insert_with(fresh).page = Some(page.clone());
                (page, true)
            }
        };
        let former = self.state.lock().tabs.get_mut(&id).map(|tab| std::mem::replace(&mut tab.holder, holder.into()));
        self.touch(id);
        if is_new || former.as_deref() != Some(holder) {
            self.show_holders();
        }
        Ok(Lease { page, _held: held })
    }

    pub fn touch(&self, id: u64) {
        if let Some(tab) = self.state.lock().tabs.get_mut(&id) {
            tab.used_at = Instant::now();
        }
    }

    fn detach(&self, id: u64) {
        drop(self.extension.tell("Bridge.detach", json!({"tabId": id})));
    }

    fn show_holders(&self) {
        let in_use = |(id, tab): (&u64, &Tab)| {
            tab.page.as_ref().filter(|page| !page.tab.has_ended()).map(|_| json!({"agent": tab.holder, "tabId": id}))
        };
        let holders: Vec<_> = self.state.lock().tabs.iter().filter_map(in_use).collect();
        drop(self.extension.tell("Bridge.holders", json!({"holders": holders})));
    }

    /// Lets go of the free tabs that `is_done` picks, by their holder and the time since their last use.
    pub fn release(&self, is_done: impl Fn(&str, Duration) -> bool) {
        let released: Vec<_> = self
            .state
            .lock()
            .tabs
            .extract_if(|_, tab| tab.lock.is_free() && is_done(&tab.holder, tab.used_at.elapsed()))
            .collect();
        for (id, tab) in &released {
            if let Some(page) = &tab.page {
                page.tab.end(Code::TabUnavailable.because("The tab was let go. Try again."));
            }
            self.detach(*id);
        }
        if !released.is_empty() {
            self.show_holders();
        }
    }

    pub fn release_idle(&self, idle: Duration) {
        self.release(|_, unused| unused >= idle);
    }

    pub fn on_event(&self, method: &str, event: &TabEvent) {
        let id = event.tab_id;
        let tabs: Vec<_> =
            self.state.lock().tabs.values().filter_map(|tab| Some(tab.page.as_ref()?.tab.clone())).collect();
        let own = tabs.iter().find(|tab| tab.id == TabId::Everyday(id));
        let taken = || {
            Code::TabUnavailable.because(format!("The browser took the debugger off tab {id}: it was discarded, went to a browser page, or got another extension's frame. The action may still have happened. Take a new snapshot."))
        };
        match (method, own) {
            ("Bridge.tabRemoved", Some(tab)) => tab.end(closed(id)),
            ("Bridge.tabReplaced", Some(tab)) => tab.end(taken()),
            ("Bridge.detached", Some(tab)) if event.session_id == *tab.session.id => {
                tab.end(if event.closed { closed(id) } else { taken() })
            }
            ("Bridge.paused", _) => {
                self.state.update(|state| state.paused = event.paused);
                tabs.iter().filter(|_| event.paused).for_each(|tab| tab.end(paused()));
            }
            ("Bridge.tabCreated", _) => {
                let expecting = || tabs.iter().filter(|tab| tab.expects_popup());
                let named = expecting().find(|tab| Some(&tab.id) == event.opener_tab_id.map(TabId::Everyday).as_ref());
                if let Some(opener) = named.or_else(|| expecting().next())
                    && let Some(url) = opener.take_expected_popup()
                {
                    opener.add_popup(TabId::Everyday(id), url, None);
                }
                return;
            }
            _ => return,
        }
        self.show_holders();
    }
}
