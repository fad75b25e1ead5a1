//! What the user or the agent chose outlasts an idle tab, a daemon and a browser.

use serde_json::json;

use crate::{
    has,
    support::{Agent, Everyday, Home, Site, eventually, processes, ref_in},
};

#[tokio::test]
async fn refs_passwords_writes_and_dialogs_outlast_an_idle_tab() {
    let (home, site) = (Home::new(), Site::start().await);
    let (mut browser, agent) = Everyday::start_impatient(&home).await;
    let inner = site.page("/inner", "<button onclick='textContent += `!`'>Inner</button>");
    let page = format!(
        "<input id=p type=password aria-label=Key value=theirs><button onclick='p.type = `text`'>Show</button>\
         <input aria-label=Sum onblur='value = 5'><button onclick='textContent = confirm(`Sure?`)'>Ask</button>\
         <iframe src={inner}></iframe><iframe src={}></iframe>",
        inner.replace("127.0.0.1", "localhost")
    );
    let tab = browser.open(&site.page("/", &page)).await;
    let before = agent.ok("edge_snapshot", json!({})).await;
    let by_ref = |name, nth| json!({"ref": ref_in(before.as_str().unwrap(), name, nth).unwrap()});
    agent.ok("edge_click", by_ref("Show", 0)).await;
    for nth in 0..2 {
        browser.let_go_of(tab).await;
        has!(agent.ok("edge_click", by_ref("Inner", nth)).await, "Inner!");
    }
    browser.let_go_of(tab).await;
    agent.ok("edge_eval", json!({"code": "1"})).await;
    browser.let_go_of(tab).await;
    assert_eq!(agent.ok("edge_snapshot", json!({})).await, before.as_str().unwrap().replace("Inner", "Inner!"));

    agent.ok("edge_fill", json!({"target": "Sum", "text": "9"})).await;
    browser.let_go_of(tab).await;
    agent.fails("write_undone", "edge_click", by_ref("Ask", 0)).await;
    agent.ok("edge_dialog", json!({"policy": "manual"})).await;
    agent.fails("dialog_open", "edge_click", by_ref("Ask", 0)).await;
    // Once a tab that was used later has been let go, this one has been idle for longer.
    let later = browser.open(&inner).await;
    agent.ok("edge_snapshot", json!({"tabId": later})).await;
    browser.let_go_of(later).await;
    has!(agent.ok("edge_dialog", json!({"policy": "accept"})).await, "accepted", "true");

    browser.let_go_of(tab).await;
    browser.in_worker(&format!("chrome.tabs.update({tab}, {})", json!({"url": inner}))).await;
    eventually("the tab has moved", async || {
        agent.ok("edge_tabs", json!({})).await.to_string().matches("/inner\"").count() > 2
    })
    .await;
    agent.fails("stale_snapshot", "edge_click", by_ref("Show", 0)).await;
    browser.quit().await;
}

#[tokio::test]
async fn the_dialog_policy_and_passwords_outlast_the_daemon() {
    let (home, site) = (Home::new(), Site::start().await);
    let (mut browser, agent) = Everyday::start(&home).await;
    let page = "<input type=password id=p oninput='o.textContent = value'><p id=o></p><button onclick='confirm(`Delete?`)'>Ask</button>";
    browser.open(&site.page("/", page)).await;
    agent.ok("edge_fill", json!({"selector": "#p", "text": "tiger-lily-7"})).await;
    agent.ok("edge_dialog", json!({"policy": "dismiss"})).await;
    home.run(&["bridge", "dialog", "dismiss"]).await.exits(0);
    agent.restart_daemon().await;
    has!(agent.ok("edge_click", json!({"target": "Ask"})).await, "dismissed");
    has!(home.run(&["bridge", "click", "Ask"]).await.exits(0).out, "dismissed");
    assert_eq!(agent.ok("edge_text", json!({"target": "#o"})).await["text"], "••••");
    browser.quit().await;
}

#[tokio::test]
async fn a_wait_answers_no_dialog_and_an_unseen_one_is_not_called_answered() {
    let (home, site) = (Home::new(), Site::start().await);
    let (mut browser, agent) = Everyday::start(&home).await;
    browser.open(&site.page("/theirs", "<p>Mail")).await;
    agent.ok("edge_snapshot", json!({})).await;
    let ask = json!({"in": "/theirs", "code": "setTimeout(() => confirm('Delete all?'), 300)"});
    let (error, _) = tokio::join!(
        agent.fails("dialog_open", "edge_wait", json!({"text": "never", "timeout": 30_000})),
        browser.order(ask)
    );
    has!(error, "left to them");
    agent.restart_daemon().await;
    has!(agent.fails("dialog_open", "edge_dialog", json!({"policy": "dismiss"})).await, "nothing was answered");
    browser.quit().await;
}

#[tokio::test]
async fn a_client_keeps_to_its_profile_and_checks_its_pin_once_it_can() {
    let (home, site) = (Home::new(), Site::start().await);
    let (mut first, agent) = Everyday::start(&home).await;
    let pinned = first.open(&site.page("/", "<title>Pinned</title>")).await;
    agent.ok("edge_snapshot", json!({})).await;
    // After a restart the same number may mean another tab, which only its target's id shows.
    let renumber = format!(
        "chrome.debugger.getTargets = async () => [{{tabId: {pinned}, type: 'page', id: 'another'}}]; chrome.storage.local.set({{paused: true}})"
    );
    first.in_worker(&renumber).await;
    agent.restart_daemon().await;
    first.in_worker("chrome.storage.local.set({paused: false})").await;
    eventually("agents may go on", async || agent.call("edge_tabs", json!({})).await.is_ok()).await;
    agent.fails("tab_closed", "edge_snapshot", json!({})).await;

    Everyday::set_up(&home, "second", &[]).await;
    let second = Everyday::launch(&home, "second", &[]).await;
    first.quit().await;
    for _ in 0..2 {
        agent.fails("extension_offline", "edge_history_delete", json!({"url": site.url("/")})).await;
    }
    second.quit().await;
}

#[tokio::test]
async fn a_sleeping_tab_is_woken_and_the_users_stays_in_front() {
    let (home, site) = (Home::new(), Site::start().await);
    let (mut browser, agent) = Everyday::start(&home).await;
    let asleep = browser
        .open(&site.page("/asleep", "<button onclick='setTimeout(() => textContent = `Awake`)'>Go</button>"))
        .await;
    let theirs = browser.open(&site.page("/theirs", "<p>Mail")).await;
    browser.order(json!({"in": "/asleep", "method": "Page.setWebLifecycleState", "params": {"state": "frozen"}})).await;
    let tab = format!("chrome.tabs.get({asleep})");
    eventually("the tab is frozen", async || browser.in_worker(&tab).await["frozen"] == true).await;
    has!(agent.ok("edge_click", json!({"target": "Go", "tabId": asleep})).await, "Awake");
    assert_eq!(browser.active().await, theirs);
    browser.quit().await;
}

#[tokio::test]
async fn no_call_works_on_a_blank_tab_after_the_browser_died() {
    let (home, site) = (Home::new(), Site::start().await);
    let agent = Agent::private(&home).await;
    let page = site.page("/", "<button onclick='confirm(`Delete?`)'>Ask</button>");
    agent.go(&page).await;
    agent.ok("dialog", json!({"policy": "dismiss"})).await;
    for (pid, _) in processes::of_private_browser(&home).into_iter().filter(|(_, line)| !line.contains("--type=")) {
        processes::signal(pid, libc::SIGKILL);
    }
    eventually("the browser has gone", async || processes::of_private_browser(&home).is_empty()).await;
    agent.ok("fetch_text", json!({"url": page})).await;
    let press = || agent.fails("browser_closed", "press", json!({"key": "Enter"}));
    tokio::join!(press(), press(), agent.fails("browser_closed", "wait", json!({"text": "Ask", "gone": true})));
    has!(agent.snapshot().await, "about:blank");
    press().await;
    agent.go(&page).await;
    has!(agent.ok("click", json!({"target": "Ask"})).await, "dismissed");
    agent.end().await;
}
