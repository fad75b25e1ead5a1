//! The bridge under a fault at any call. Whatever it reported is what the page saw, and no input comes twice.

use serde_json::{Value, json};

use crate::{
    faults::{TASK_PAGE, assert_page_agrees, stride},
    support::{Agent, Everyday, Home, Site, eventually},
};

/// Does `globalThis.fault` in place of the `globalThis.left`th command from now.
const SABOTAGE: &str = "const send = chrome.debugger.sendCommand; chrome.debugger.sendCommand = (debuggee, ...rest) => --globalThis.left === 0 ? fault(debuggee, () => send(debuggee, ...rest)) : send(debuggee, ...rest)";

fn task(url: &str) -> Vec<(&'static str, Value)> {
    vec![
        ("edge_tab_new", json!({"url": url})),
        ("edge_fill", json!({"selector": "#f", "text": "it"})),
        ("edge_edit", json!({"selector": "#f", "old": "t", "new": "n"})),
        ("edge_select", json!({"selector": "select", "option": "Pear"})),
        ("edge_click", json!({"selector": "button"})),
        ("edge_table", json!({})),
        ("edge_network", json!({})),
    ]
}

/// Gives the results, up to the first failure.
async fn run_task(agent: &Agent, url: &str) -> Vec<Value> {
    let mut results = Vec::new();
    for (tool, arguments) in task(url) {
        match agent.call(tool, arguments).await {
            Ok(result) => results.push(result),
            Err(error) => {
                assert!(error["code"] != "internal" && error["code"] != "deadline_exceeded", "{url}: {error}");
                break;
            }
        }
    }
    results
}

async fn spoil_each_command(fault: &str, stride: usize) {
    let (home, site) = (Home::new(), Site::start().await);
    let (mut browser, agent) = Everyday::start(&home).await;
    site.page("/task", TASK_PAGE);
    browser.in_worker(&format!("{SABOTAGE}; globalThis.fault = {fault}; 0")).await;
    for nth in (1..).step_by(stride) {
        let url = site.url(&format!("/task?{nth}"));
        let daemon = agent.daemon_id().await;
        browser.in_worker(&format!("globalThis.left = {nth}; globalThis.killsDaemon = false")).await;
        let kill_when_told = async {
            eventually("the task ends", async || browser.in_worker("killsDaemon").await == true).await;
            crate::support::processes::signal(daemon, libc::SIGKILL);
            std::future::pending().await
        };
        let results = tokio::select! { results = run_task(&agent, &url) => results, never = kill_when_told => never };
        let is_untouched = browser.in_worker("[left, left = 0][0] > 0").await == true;
        assert_page_agrees(&site, nth, results.len().saturating_sub(1));
        if let Some(table) = results.get(5) {
            assert_eq!(table["rows"], json!([["in", "Pear"]]), "command {nth}");
        }
        if is_untouched {
            assert!(nth > 40 && results.len() == task("").len());
            break;
        }
        eventually("the bridge works again", async || agent.call("edge_tab_new", json!({})).await.is_ok()).await;
        browser
            .in_worker("chrome.tabs.query({active: false}).then((tabs) => chrome.tabs.remove(tabs.map(({id}) => id)))")
            .await;
    }
    browser.quit().await;
}

#[tokio::test]
async fn any_command_may_be_refused() {
    spoil_each_command("() => Promise.reject(new Error('Spoilt on purpose'))", stride(7)).await;
}

#[tokio::test]
async fn the_debugger_may_be_taken_at_any_command() {
    spoil_each_command("({tabId}, send) => chrome.debugger.detach({tabId}).then(send)", stride(11)).await;
}

#[tokio::test]
async fn the_user_may_close_the_tab_at_any_command() {
    spoil_each_command("({tabId}, send) => (chrome.tabs.remove(tabId), send())", stride(13)).await;
}

#[tokio::test]
async fn the_daemon_may_die_at_any_command() {
    spoil_each_command("(_, send) => (send().catch(() => {}), killsDaemon = true, new Promise(() => {}))", stride(11))
        .await;
}

#[tokio::test]
async fn the_tab_may_be_let_go_between_any_two_calls() {
    let (home, site) = (Home::new(), Site::start().await);
    let (mut browser, agent) = Everyday::start_impatient(&home).await;
    site.page("/task", TASK_PAGE);
    let mut last = Value::Null;
    for (tool, arguments) in task(&site.url("/task?1")) {
        last = agent.ok(tool, arguments).await;
        browser.let_go_of(last["tab"]["id"].as_u64().unwrap()).await;
    }
    assert_page_agrees(&site, 1, 4);
    crate::has!(last, "/task?1", "/saw/1/click");
    browser.quit().await;
}
