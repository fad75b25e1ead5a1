//! The user's site rules. Here `localhost` is the forbidden site, and `127.0.0.1` the allowed one.

use serde_json::json;

use crate::{
    has,
    support::{Agent, Caller, Everyday, Home, Site, eventually, reply},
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

#[tokio::test]
async fn in_the_bridge_nothing_of_a_forbidden_frame_comes_out_and_nothing_goes_in() {
    let (mut home, site) = (Home::new(), Site::start().await);
    home.set("EDGE_AUTOMATION_BLOCKED_SITES", "localhost");
    let caller = Caller::start(&home, true).await;
    let script = format!(
        "<input autofocus style='width: 100%; height: 100vh' onkeydown=\"fetch('/reached')\" onmousedown=\"fetch('/reached')\"><script>\
        console.log('classified'); fetch('/ready'); onmessage = () => {{ console.error('classified'); fetch('/classified'); \
        fetch('{}', {{mode: 'no-cors'}}); fetch('/hang?classified'); fetch(confirm('classified') ? '/reached' : '/declined'); throw Error('classified') }}</script>",
        site.url("/hang?classified")
    );
    let forbidden = site.page("/frame", &script).replace("127.0.0.1", "localhost");
    for (nth, holder) in ["iframe src", "object data", "embed src"].into_iter().enumerate() {
        let page = format!(
            "<button onclick=\"frames[0].postMessage(1, '*')\">Ask</button><div id=around style='width: 300px'><{holder}={forbidden} id=holder>"
        );
        caller.go(&site.page("/", &page)).await;
        eventually("the frame has loaded", async || site.requests("/ready").len() > nth).await;
        caller.fails("site_blocked", "screenshot", json!({})).await;
        let mut calls = vec![("click", json!({"target": "Ask"})), ("wait", json!({"text": "never", "timeout": 500}))];
        calls.extend(
            [json!({"key": "Tab", "count": 3}), json!({"key": "a"}), json!({"target": "#holder", "key": "a"})]
                .map(|key| ("press", key)),
        );
        calls.extend([
            ("click", json!({"target": "#holder"})),
            ("click", json!({"target": "#around"})),
            ("type", json!({"text": "a"})),
        ]);
        calls.extend(["console", "network", "snapshot", "text"].map(|tool| (tool, json!({}))));
        calls.extend((1..12).map(|id| ("network", json!({"id": id + 12 * nth}))));
        for (tool, arguments) in calls {
            let result = caller.call(tool, arguments.clone()).await.unwrap_or_else(|error| error);
            assert!(!result.to_string().contains("classified"), "{holder} {tool}: {result}");
            assert!(site.requests("/reached").is_empty(), "{holder} {tool} {arguments}: {result}");
        }
    }
    assert_eq!(site.requests("/declined").len(), 3);
    caller.end().await;
}

#[tokio::test]
async fn a_repeated_tab_does_not_follow_the_focus_into_a_forbidden_frame_that_is_slow_to_take_it() {
    let (mut home, site) = (Home::new(), Site::start().await);
    home.set("EDGE_AUTOMATION_BLOCKED_SITES", "localhost");
    let caller = Caller::start(&home, true).await;
    let busy = "<input onkeydown=\"fetch('/reached')\"><script>fetch('/ready');\
        setInterval(() => { for (const end = Date.now() + 40; Date.now() < end; ); })</script>";
    let forbidden = site.page("/frame", busy).replace("127.0.0.1", "localhost");
    caller.go(&site.page("/", &format!("<button>Start</button><iframe src={forbidden}></iframe>"))).await;
    eventually("the frame has loaded", async || !site.requests("/ready").is_empty()).await;
    for _ in 0..10 {
        caller.fails("site_blocked", "press", json!({"target": "Start", "key": "Tab", "count": 20})).await;
    }
    assert_eq!(site.requests("/reached"), [""; 0]);
    caller.end().await;
}
