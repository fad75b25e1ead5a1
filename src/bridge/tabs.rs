//! The everyday browser's tabs. One is attached only while an agent uses it.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use serde_json::{Value, json};
use tokio::time::Instant;

use crate::{
    cdp::Session,
    controller::steps::{Lease, TabLock},
    error::{Code, Error, Result},
    page::{Home, Page, RefCounter, TargetInfo},
    progress::Progress,
    request::Pin,
    sync::{OnDrop, Shared},
    text,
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
    refs: Arc<RefCounter>,
    state: Shared<State>,
}

pub fn closed(id: u64) -> Error {
    Code::TabClosed.because(format!("Tab {id} was closed. List the tabs, then switch to one or open a new one."))
}

fn paused() -> Error {
    Code::Paused.because("The user has paused all agents, in the extension's popup or by cancelling the debugging bar. Ask them to resume there.")
}

pub fn summary(tab: &Value) -> Value {
    let field = |name: &str, limit| text::shorten(tab[name].as_str().unwrap_or_default(), limit);
    let url = Some(field("url", 2000)).filter(|url| !url.is_empty()).unwrap_or_else(|| field("pendingUrl", 2000));
    json!({"id": tab["id"], "title": field("title", 300), "url": url})
}

impl Tabs {
    pub fn new(extension: Session, refs: Arc<RefCounter>, paused: bool) -> Self {
        Self { extension, refs, state: Shared::new(State { paused, ..State::default() }) }
    }

    /// Calls a function of the extension API, such as `tabs.get`. It is sent at once.
    pub fn api(&self, api: &str, args: Value) -> impl Future<Output = Result<Value>> + use<> {
        self.extension.call_named("Bridge.call", json!({"api": api, "args": args}))
    }

    pub fn is_paused(&self) -> bool {
        self.state.lock().paused
    }

    pub async fn pausing(&self) -> Error {
        self.state.until(|state| state.paused.then(paused)).await
    }

    pub async fn get(&self, id: u64) -> Result<Value> {
        self.api("tabs.get", json!([id])).await.map_err(|error| match error.code {
            Code::BrowserError => Code::TabNotFound.because(format!("There is no tab {id}. List the tabs.")),
            _ => error,
        })
    }

    pub async fn active(&self) -> Result<u64> {
        for query in [json!({"active": true, "lastFocusedWindow": true}), json!({"active": true})] {
            if let Some(id) = self.api("tabs.query", json!([query])).await?[0]["id"].as_u64() {
                return Ok(id);
            }
        }
        Err(Code::TabNotFound.because("The browser has no tab. Open one."))
    }

    pub async fn pin(&self, tab: u64) -> Result<Pin> {
        let targets = self.api("debugger.getTargets", json!([])).await?;
        let target =
            targets.as_array().into_iter().flatten().find(|target| target["tabId"] == tab && target["type"] == "page");
        Ok(Pin { tab, target: target.and_then(|target| target["id"].as_str()).unwrap_or_default().into() })
    }

    pub fn page(&self, id: u64) -> Option<Arc<Page>> {
        self.state.lock().tabs.get(&id)?.page.clone().filter(|page| !page.has_ended())
    }

    /// Reloads a discarded tab. The extension relays no event for the end of a load.
    async fn revive(&self, id: u64) -> Result<Value> {
        self.api("tabs.reload", json!([id])).await?;
        let (deadline, mut ticks) = (Instant::now() + ATTACH_LIMIT, tokio::time::interval(Duration::from_millis(25)));
        loop {
            ticks.tick().await;
            let tab = self.get(id).await?;
            if (tab["discarded"] == false && tab["status"] == "complete") || Instant::now() > deadline {
                return Ok(tab);
            }
        }
    }

    async fn attach(&self, id: u64) -> Result<Arc<Page>> {
        let tab = self.get(id).await?;
        let was_discarded = tab["discarded"] == true;
        let tab = if was_discarded { self.revive(id).await? } else { tab };
        let unavailable =
            |problem: String| Code::TabUnavailable.because(format!("Tab {id} {problem}.")).with("tab", summary(&tab));
        let session = self.state.update(|state| {
            state.attaches += 1;
            format!("tab-{id}-{}", state.attaches)
        });
        match tokio::time::timeout(
            ATTACH_LIMIT,
            self.extension.call_named("Bridge.attach", json!({"tabId": id, "sessionId": session})),
        )
        .await
        {
            Ok(Err(error)) if error.code == Code::BrowserError => {
                let cause = error.cause();
                return Err(unavailable(format!(
                    "cannot be driven ({cause}): it is a browser page, or holds another extension's frame. Navigate it, or use another tab"
                )));
            }
            Ok(attached) => drop(attached?),
            Err(_) => return Err(unavailable("is asleep and did not wake. Switch to it".into())),
        }
        let (pin, shown) = (self.pin(id).await?, summary(&tab));
        let text = |field: &Value| field.as_str().unwrap_or_default().to_owned();
        let info = TargetInfo {
            target_id: pin.target,
            url: text(&tab["url"]),
            title: text(&shown["title"]),
            ..TargetInfo::default()
        };
        let page = Page::attach(
            json!(id),
            self.extension.connection.session(&session),
            &info,
            Home::Everyday,
            self.refs.clone(),
        );
        page.keep_drawing();
        if was_discarded {
            page.note("The browser had discarded this tab, so it was reloaded and unsaved input is gone.".into());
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
        self.state.lock().tabs.get_mut(&id).into_iter().for_each(|tab| tab.used_at = Instant::now());
    }

    fn detach(&self, id: u64) {
        drop(self.extension.call_named("Bridge.detach", json!({"tabId": id})));
    }

    fn show_holders(&self) {
        let in_use = |(id, tab): (&u64, &Tab)| {
            tab.page.as_ref().filter(|page| !page.has_ended()).map(|_| json!({"agent": tab.holder, "tabId": id}))
        };
        let holders: Vec<_> = self.state.lock().tabs.iter().filter_map(in_use).collect();
        drop(self.extension.call_named("Bridge.holders", json!({"holders": holders})));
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
            tab.page.iter().for_each(|page| page.end(Code::TabUnavailable.because("The tab was let go. Try again.")));
            self.detach(*id);
        }
        if !released.is_empty() {
            self.show_holders();
        }
    }

    pub fn release_idle(&self, idle: Duration) {
        self.release(|_, unused| unused >= idle);
    }

    pub fn on_event(&self, method: &str, event: &Value) {
        let id = event["tabId"].as_u64().unwrap_or_default();
        let pages: Vec<_> = self.state.lock().tabs.values().filter_map(|tab| tab.page.clone()).collect();
        let own = pages.iter().filter(|page| page.id == id);
        let taken = || {
            Code::TabUnavailable.because(format!("The browser took the debugger off tab {id}: it was discarded, went to a browser page, or got another extension's frame. The action may still have happened. Take a new snapshot."))
        };
        match method {
            "Bridge.tabRemoved" => own.for_each(|page| page.end(closed(id))),
            "Bridge.tabReplaced" => own.for_each(|page| page.end(taken())),
            "Bridge.detached" => own
                .filter(|page| event["sessionId"] == *page.session.id)
                .for_each(|page| page.end(if event["closed"] == true { closed(id) } else { taken() })),
            "Bridge.paused" => {
                self.state.update(|state| state.paused = event["paused"] == true);
                pages.iter().filter(|_| event["paused"] == true).for_each(|page| page.end(paused()));
            }
            "Bridge.tabCreated" => {
                let expecting = || pages.iter().filter(|page| page.expects_popup());
                if let Some(opener) =
                    expecting().find(|page| page.id == event["openerTabId"]).or_else(|| expecting().next())
                {
                    opener.add_popup(json!(id), opener.take_expected_popup().unwrap_or_default(), Weak::new());
                }
                return;
            }
            _ => return,
        }
        self.show_holders();
    }
}
