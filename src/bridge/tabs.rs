//! The everyday browser's tabs. One is attached only while an agent uses it.

use std::{collections::HashMap, sync::Arc, time::Duration};

use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::{attach::attach, browser::BrowserApi};
use crate::{
    cdp::Session,
    error::{Code, Error, Result},
    page::{Page, RefCounter, ids::TabId},
    progress::Progress,
    runner::{Lease, TabLock},
    sites::SiteRules,
    sync::{OnDrop, Shared},
};

/// Of the tabs that were let go, this many keep their refs.
const REMEMBERED_TABS: usize = 50;

struct Tab {
    lock: TabLock,
    /// The latest attachment. One that has ended stays, for the next to go on from.
    page: Option<Arc<Page>>,
    holder: String,
    used_at: Instant,
}

#[derive(Default)]
struct State {
    tabs: HashMap<u64, Tab>,
    attaches: u64,
    paused: bool,
    blocked_sites: Vec<String>,
}

pub struct Tabs {
    extension: Session,
    pub(super) browser: BrowserApi,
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
    blocked_sites: Vec<String>,
}

impl Tabs {
    pub fn new(browser: BrowserApi, refs: Arc<RefCounter>, paused: bool, blocked_sites: Vec<String>) -> Self {
        Self {
            extension: browser.0.clone(),
            browser,
            refs,
            state: Shared::new(State { paused, blocked_sites, ..State::default() }),
        }
    }

    /// The sites that the user has listed in the popup.
    pub fn blocked_by_user(&self) -> Vec<String> {
        self.state.lock().blocked_sites.clone()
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

    async fn attach(&self, id: u64) -> Result<Arc<Page>> {
        let (session, former) = self.state.update(|state| {
            state.attaches += 1;
            (format!("tab-{id}-{}", state.attaches), state.tabs.get(&id).and_then(|tab| tab.page.clone()))
        });
        attach(&self.browser, id, &session, self.refs.clone(), former).await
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

    /// Lets go of the free tabs that `is_done` picks, by their holder and the time since their last use. One with an
    /// open dialog stays attached, for a later attachment would neither see that nor be able to answer it.
    pub fn release(&self, is_done: impl Fn(&str, Duration) -> bool) {
        let to_release = |(id, tab): (&u64, &Tab)| {
            let page = tab
                .page
                .clone()
                .filter(|page| !page.tab.has_ended() && !page.tab.has_open_dialog() && !page.tab.is_for_research())?;
            (tab.lock.is_free() && is_done(&tab.holder, tab.used_at.elapsed())).then_some((*id, page))
        };
        let released: Vec<_> = self.state.lock().tabs.iter().filter_map(to_release).collect();
        for (id, page) in &released {
            page.tab.end(Code::TabUnavailable.because("The tab was let go. Try again."));
            self.detach(*id);
        }
        if !released.is_empty() {
            self.show_holders();
        }
        self.forget_oldest();
    }

    fn forget_oldest(&self) {
        let tabs = &mut self.state.lock().tabs;
        let is_resting = |tab: &Tab| tab.lock.is_free() && tab.page.as_ref().is_none_or(|page| page.tab.has_ended());
        let mut resting: Vec<_> =
            tabs.iter().filter(|(_, tab)| is_resting(tab)).map(|(id, tab)| (tab.used_at.elapsed(), *id)).collect();
        resting.sort();
        for (_, id) in resting.into_iter().skip(REMEMBERED_TABS) {
            tabs.remove(&id);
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
            ("Bridge.tabRemoved", Some(tab)) => {
                tab.end(closed(id));
                self.state.lock().tabs.remove(&id);
            }
            ("Bridge.sites", _) => {
                self.state.lock().blocked_sites.clone_from(&event.blocked_sites);
                let rules = SiteRules { blocked: event.blocked_sites.clone(), ..SiteRules::default() };
                for tab in tabs.iter().filter(|tab| !tab.has_ended()) {
                    tab.block_sites(&rules.blocked);
                    if let (Err(forbidden), TabId::Everyday(id)) = (rules.check(&tab.url()), &tab.id) {
                        tab.end(forbidden);
                        self.detach(*id);
                    }
                }
            }
            ("Bridge.tabReplaced", Some(tab)) => tab.end(taken()),
            ("Bridge.detached", Some(tab)) if event.session_id == *tab.session.id => {
                tab.end(if event.closed { closed(id) } else { taken() })
            }
            ("Bridge.paused", _) => {
                self.state.update(|state| state.paused = event.paused);
                tabs.iter().filter(|_| event.paused).for_each(|tab| tab.end(paused()));
            }
            ("Bridge.tabCreated", _) => {
                let expecting = || tabs.iter().filter(|tab| !tab.has_ended() && tab.expects_popup());
                let named = expecting().find(|tab| Some(&tab.id) == event.opener_tab_id.map(TabId::Everyday).as_ref());
                if let Some(opener) = named.or_else(|| expecting().next())
                    && let Some(asked) = opener.take_expected_popup()
                {
                    opener.add_popup(TabId::Everyday(id), asked, None);
                }
                return;
            }
            _ => return,
        }
        self.show_holders();
    }
}
