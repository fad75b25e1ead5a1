//! Puts the debugger on a tab of the everyday browser, which may first have to be woken or reloaded.

use std::{sync::Arc, time::Duration};

use serde_json::json;
use tokio::time::{Instant, timeout};

use super::browser::{BrowserApi, TabInfo};
use crate::{
    error::{Code, Result},
    page::{BrowserKind, Page, RefCounter, TargetInfo, ids::TabId},
    sync::OnDrop,
};

const ATTACH_LIMIT: Duration = Duration::from_secs(10);

/// The tab once `is_ready` holds, or as it is at the limit. The extension relays no event for such changes.
async fn once(browser: &BrowserApi, id: u64, is_ready: fn(&TabInfo) -> bool) -> Result<TabInfo> {
    let (deadline, mut ticks) = (Instant::now() + ATTACH_LIMIT, tokio::time::interval(Duration::from_millis(25)));
    loop {
        ticks.tick().await;
        let tab = browser.tab(id).await?;
        if is_ready(&tab) || Instant::now() > deadline {
            return Ok(tab);
        }
    }
}

/// A sleeping tab answers nothing until it has been shown. The user's own tab is put back in front.
async fn wake(browser: &BrowserApi, tab: &TabInfo) -> Result<TabInfo> {
    let in_front: Vec<TabInfo> =
        browser.ask("tabs.query", json!([{"active": true, "windowId": tab.window_id}])).await?;
    let show = |id: u64| browser.tell("tabs.update", json!([id, {"active": true}]));
    let _put_back = OnDrop(|| drop(in_front.first().map(|theirs| show(theirs.id))));
    show(tab.id).await?;
    once(browser, tab.id, |tab| !tab.frozen).await
}

/// `session` is the name that the extension is to know this attachment by. `former` is the one before it.
pub async fn attach(
    browser: &BrowserApi,
    id: u64,
    session: &str,
    refs: Arc<RefCounter>,
    former: Option<Arc<Page>>,
) -> Result<Arc<Page>> {
    let mut tab = browser.tab(id).await?;
    let was_discarded = tab.discarded;
    if was_discarded {
        browser.tell("tabs.reload", [id]).await?;
        tab = once(browser, id, |tab| !tab.discarded && tab.has_loaded()).await?;
    } else if tab.frozen {
        tab = wake(browser, &tab).await?;
    }
    let unavailable =
        |problem: &str| Code::TabUnavailable.because(format!("Tab {id} {problem}.")).with("tab", tab.summary());
    let asleep = || unavailable("is asleep and did not wake. Ask the user to click on it");
    if tab.frozen {
        return Err(asleep());
    }
    // From the popup's page, the pause and the user's list of sites could be lifted.
    if tab.address().split_once("://").is_some_and(|(scheme, _)| scheme.ends_with("extension")) {
        return Err(unavailable("is an extension's own page, which only the user may use"));
    }
    let attached = browser.0.tell("Bridge.attach", json!({"tabId": id, "sessionId": session}));
    timeout(ATTACH_LIMIT, attached).await.map_err(|_| asleep())?.map_err(|error| match error.code {
        Code::BrowserError if error.cause().contains("policy") => unavailable(&format!(
            "cannot be driven ({}): an administrator's policy, such as DisableScreenshots or runtime_blocked_hosts, keeps extensions from every tab. Tell the user to run `edge-profile-mcp doctor`, or to use private mode",
            error.cause()
        )),
        Code::BrowserError => unavailable(&format!(
            "cannot be driven ({}): it is a browser page, or holds another extension's frame. Navigate it, or use another tab",
            error.cause()
        )),
        _ => error,
    })?;
    let target_id = browser.pin(id).await?.target.ok_or_else(|| unavailable("shows no page"))?;
    let target = TargetInfo { target_id, url: tab.url.clone(), title: tab.title.clone(), ..TargetInfo::default() };
    let page =
        Page::attach(TabId::Everyday(id), browser.0.connection.session(session), &target, BrowserKind::Everyday, refs);
    if let Some(former) = former {
        page.inherit(&former);
    }
    page.tab.keep_drawing();
    if was_discarded {
        page.tab.note("The browser had discarded this tab, so it was reloaded and unsaved input is gone.");
    }
    Ok(page)
}
