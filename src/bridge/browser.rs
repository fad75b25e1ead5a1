//! The everyday browser's own API, which the extension relays. Each call is sent at once.

use std::time::Duration;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;

use crate::{
    cdp::{Pending, Session},
    error::{Code, Result},
    page::{ids::TabId, report::TabSummary},
    request::Pin,
};

const BLANK_LIMIT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct BrowserApi(pub Session);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TabInfo {
    pub id: u64,
    pub title: String,
    pub url: String,
    pending_url: String,
    pub active: bool,
    pub window_id: u64,
    pub group_id: i64,
    pub discarded: bool,
    /// It is asleep.
    pub frozen: bool,
    status: String,
}

impl TabInfo {
    /// A new tab has no address until its first page has arrived.
    pub fn address(&self) -> &str {
        if self.url.is_empty() { &self.pending_url } else { &self.url }
    }

    pub fn summary(&self) -> TabSummary {
        TabSummary::new(TabId::Everyday(self.id), &self.title, self.address())
    }

    pub fn has_loaded(&self) -> bool {
        self.status == "complete"
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DebugTarget {
    id: String,
    r#type: String,
    tab_id: Option<u64>,
}

impl BrowserApi {
    /// Calls a function such as `tabs.get`, with a list of arguments.
    pub fn ask<T: DeserializeOwned + Send + 'static>(&self, function: &str, arguments: impl Serialize) -> Pending<T> {
        self.0.ask_named("Bridge.call", json!({"api": function, "args": arguments}))
    }

    pub fn tell(&self, function: &str, arguments: impl Serialize) -> Pending<()> {
        self.0.tell("Bridge.call", json!({"api": function, "args": arguments}))
    }

    pub async fn tab(&self, id: u64) -> Result<TabInfo> {
        self.ask("tabs.get", [id]).await.map_err(|error| match error.code {
            Code::BrowserError => Code::TabNotFound.because(format!("There is no tab {id}. List the tabs.")),
            _ => error,
        })
    }

    pub fn all_tabs(&self) -> Pending<Vec<TabInfo>> {
        self.ask("tabs.query", json!([{}]))
    }

    pub async fn active_tab(&self) -> Result<u64> {
        for query in [json!({"active": true, "lastFocusedWindow": true}), json!({"active": true})] {
            if let Some(tab) = self.ask::<Vec<TabInfo>>("tabs.query", [query]).await?.first() {
                return Ok(tab.id);
            }
        }
        Err(Code::TabNotFound.because("The browser has no tab. Open one."))
    }

    /// Opens a blank tab, in a window of its own if asked to or if there is no other.
    pub async fn open_tab(&self, own_window: bool, active: bool) -> Result<TabInfo> {
        #[derive(Deserialize)]
        struct Window {
            tabs: (TabInfo,),
        }
        if !own_window && self.active_tab().await.is_ok() {
            return self.ask("tabs.create", json!([{"url": "about:blank", "active": active}])).await;
        }
        Ok(self.ask::<Window>("windows.create", json!([{"url": "about:blank", "focused": active}])).await?.tabs.0)
    }

    /// No event tells when a tab that we are not attached to has loaded.
    pub async fn await_blank(&self, id: u64) -> Result<()> {
        let mut ticks = tokio::time::interval(Duration::from_millis(10));
        let blank = async {
            while !self.tab(id).await.map(|tab| tab.url == "about:blank" && tab.has_loaded())? {
                ticks.tick().await;
            }
            Ok(())
        };
        tokio::time::timeout(BLANK_LIMIT, blank).await.unwrap_or(Ok(()))
    }

    pub async fn pin(&self, tab: u64) -> Result<Pin> {
        let targets: Vec<DebugTarget> = self.ask("debugger.getTargets", [(); 0]).await?;
        let target = targets.into_iter().find(|target| target.tab_id == Some(tab) && target.r#type == "page");
        Ok(Pin { tab, target: target.map(|target| target.id) })
    }
}
