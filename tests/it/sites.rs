//! The user's site rules. Here `localhost` is the forbidden site, and `127.0.0.1` the allowed one.

use serde_json::json;

use crate::{
    has,
    support::{Agent, Everyday, Home, Site, eventually, reply},
};

/// Gives the forbidden page, an allowed address that redirects to it, and an allowed page that leads to it.
fn bank_and_shop(site: &Site) -> [String; 3] {
    let bank = site.page("/bank", "<title>Savings</title><button>Transfer</button>").replace("127.0.0.1", "localhost");
    let location = format!("{bank}?detour");
    let detour = site.route("/detour", move |_| reply(302, &[("location", &location)], ""));
    let shop = format!(
        "<a href={bank}?link>Link</a> <a href={bank}?popup target=_blank>Popup</a><button onclick=\"window.open('').location = '{bank}?blank'\">Blank</button><iframe src={bank}?frame></iframe>"
    );
    [bank, detour, site.page("/shop", &shop)]
}

#[tokio::test]
async fn a_forbidden_page_is_not_even_requested() {
    let (mut home, site) = (Home::new(), Site::start().await);
    home.set("EDGE_AUTOMATION_ALLOWED_SITES", "127.0.0.1");
    home.set("EDGE_AUTOMATION_DOWNLOAD_DIR", home.path.join("out"));
    let [bank, detour, shop] = bank_and_shop(&site);
    let agent = Agent::private(&home).await;
    agent.go(&shop).await;
    for url in [&bank, &detour] {
        for tool in ["navigate", "fetch_text", "fetch_links"] {
            assert_eq!(agent.fails("site_blocked", tool, json!({"url": url})).await["host"], "localhost");
        }
        agent.fails("site_blocked", "save", json!({"url": url, "file": "a.html"})).await;
    }
    for target in ["Link", "Popup", "Blank"] {
        agent.fails("site_blocked", "click", json!({"target": target})).await;
    }
    has!(agent.snapshot().await, "Popup");
    agent.end().await;
    assert_eq!(site.requests("/bank"), [""; 0]);
}

#[tokio::test]
async fn the_bridge_neither_reads_nor_lists_a_forbidden_site() {
    let (mut home, site) = (Home::new(), Site::start().await);
    home.set("EDGE_AUTOMATION_BLOCKED_SITES", "localhost");
    let [bank, detour, shop] = bank_and_shop(&site);
    let (mut browser, agent) = Everyday::start(&home).await;
    let theirs = browser.open(&bank).await;
    for tool in ["edge_snapshot", "edge_screenshot", "edge_tab_switch", "edge_tab_close"] {
        agent.fails("site_blocked", tool, json!({"tabId": theirs})).await;
    }
    agent.ok("edge_tab_new", json!({"url": shop})).await;
    agent.ok("edge_wait", json!({"load": true})).await;
    has!(agent.ok("edge_snapshot", json!({})).await, "iframe blocked");
    agent.fails("site_blocked", "edge_screenshot", json!({})).await;
    agent.fails("target_not_found", "edge_click", json!({"target": "Transfer"})).await;
    let told = [
        agent.fails("site_blocked", "edge_navigate", json!({"url": detour})).await,
        agent.fails("site_blocked", "edge_text", json!({})).await,
        agent.ok("edge_tabs", json!({})).await,
        agent.ok("edge_history_search", json!({"text": "bank"})).await,
    ];
    assert!(!json!(told).to_string().contains("/bank"), "{told:?}");
    agent.ok("edge_navigate", json!({"url": shop})).await;
    agent.end().await;
    browser.quit().await;
}

#[tokio::test]
async fn the_popup_keeps_agents_off_a_site_until_the_user_allows_it_again() {
    let (home, site) = (Home::new(), Site::start().await);
    let [bank, _, shop] = bank_and_shop(&site);
    let (mut browser, agent) = Everyday::start(&home).await;
    let popup = browser.in_worker("chrome.runtime.getURL('popup.html')").await;
    let popup = browser.open(popup.as_str().unwrap()).await;
    let theirs = browser.open(&bank).await;
    agent.ok("edge_snapshot", json!({})).await;
    let press = async |browser: &mut Everyday, selector: &str| {
        let code = format!("[...document.querySelectorAll('{selector}')].map((button) => button.click()).length");
        eventually(selector, async || browser.order(json!({"in": "popup.html", "code": code})).await == 1).await;
    };
    tokio::join!(agent.fails("site_blocked", "edge_eval", json!({"code": "fetch('/hang')"})), async {
        site.asked_for("/hang").await;
        press(&mut browser, "#block:not([hidden])").await;
    });
    browser.let_go_of(theirs).await;
    agent.fails("site_blocked", "edge_snapshot", json!({})).await;
    agent.fails("tab_unavailable", "edge_eval", json!({"tabId": popup, "code": "chrome.storage.local.clear()"})).await;
    #[cfg(target_os = "linux")]
    agent.restart_daemon().await;
    agent.fails("site_blocked", "edge_tab_new", json!({"url": bank})).await;
    agent.ok("edge_tab_new", json!({"url": shop})).await;

    press(&mut browser, "#blocked button").await;
    eventually("the site is open again", async || agent.call("edge_snapshot", json!({"tabId": theirs})).await.is_ok())
        .await;
    browser.quit().await;
}
