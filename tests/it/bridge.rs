//! Bridge mode, with the real extension in a real browser. The engine's own cases are in `cases.rs`.

use serde_json::{Value, json};

use crate::{
    has,
    support::{Agent, Everyday, Home, Site, eventually, ref_in},
};

async fn begin() -> (Home, Site, Everyday, Agent) {
    let home = Home::new();
    let (browser, agent) = Everyday::start(&home).await;
    (home, Site::start().await, browser, agent)
}

fn titled(site: &Site, title: &str) -> String {
    site.page(
        &format!("/{title}"),
        &format!("<title>{title}</title><input id=f aria-label=Field><button onclick='textContent++'>0</button>"),
    )
}

async fn snapshot(agent: &Agent) -> String {
    agent.ok("edge_snapshot", json!({})).await.as_str().unwrap().into()
}

#[tokio::test]
async fn the_pin_stays_whatever_the_user_looks_at() {
    let (_home, site, mut browser, agent) = begin().await;
    let mine = browser.open(&titled(&site, "Mine")).await;
    assert!(snapshot(&agent).await.starts_with(&format!("tab {mine} \"Mine\" {}\n", site.url("/Mine"))));
    let theirs = browser.open(&titled(&site, "Theirs")).await;
    assert_eq!(agent.ok("edge_click", json!({"selector": "button"})).await["tab"]["id"], mine);
    assert_eq!(agent.ok("edge_screenshot", json!({})).await["mimeType"], "image/jpeg");
    assert!(!browser.is_attached(theirs).await && browser.is_attached(mine).await);
    assert_eq!(agent.ok("edge_eval", json!({"code": "document.title", "tabId": theirs})).await["result"], "Theirs");
    has!(snapshot(&agent).await, "Mine");

    let opened = agent.ok("edge_tab_new", json!({"url": titled(&site, "New"), "group": "研究"})).await["tab"].clone();
    assert_eq!((&opened["title"], browser.active().await), (&json!("New"), json!(theirs)));
    assert_eq!(agent.ok("edge_group_list", json!({})).await["groups"][0]["tabIds"], json!([opened["id"]]));
    browser.in_worker(&format!("chrome.tabs.remove({})", opened["id"])).await;
    for _ in 0..2 {
        agent.fails("tab_closed", "edge_click", json!({"selector": "button"})).await;
    }
    agent.fails("tab_not_found", "edge_tab_switch", json!({"tabId": 1})).await;
    agent.ok("edge_tab_switch", json!({"tabId": theirs})).await;
    has!(snapshot(&agent).await, "button \"0\"");
    agent.ok("edge_tab_close", json!({"tabId": mine})).await;
    assert!(!agent.ok("edge_tabs", json!({})).await.to_string().contains("Mine"));
    browser.quit().await;
}

#[tokio::test]
async fn four_agents_never_land_on_the_wrong_tab() {
    let (home, site, mut browser, _) = begin().await;
    let work = async |name: &str| {
        let agent = Agent::spawn(&home, &["bridge", "mcp"]).await;
        agent.ok("edge_tab_new", json!({"url": titled(&site, name)})).await;
        let page = snapshot(&agent).await;
        for round in 0..100 {
            agent.ok("edge_fill", json!({"ref": ref_in(&page, "Field", 0), "text": format!("{name}{round}")})).await;
            agent.ok("edge_click", json!({"ref": ref_in(&page, "button", 0)})).await;
        }
        has!(snapshot(&agent).await, &format!("value=\"{name}99\""), "button \"100\"");
    };
    let flip = "globalThis.flips = 0; setInterval(async () => { const tabs = await chrome.tabs.query({}); chrome.tabs.update(tabs[flips++ % tabs.length].id, {active: true}) }, 150)";
    browser.in_worker(flip).await;
    futures::future::join_all(["A", "B", "C", "D"].map(work)).await;
    assert!(browser.in_worker("flips").await.as_u64().unwrap() > 10);
    browser.quit().await;
}

#[tokio::test]
async fn eval_history_groups_and_large_messages() {
    let (_home, site, mut browser, agent) = begin().await;
    let url = site.page("/visited", "<title>Visited</title>");
    let tab = browser.open(&url).await;
    let eval = async |code: &str| agent.ok("edge_eval", json!({"code": code})).await;
    assert_eq!(eval("fetch('/data').then((r) => r.text())").await["result"], "data arrived");
    assert_eq!(
        eval("const a = await Promise.resolve([1, {b: null}]); return a").await["result"],
        json!([1, {"b": null}])
    );
    assert_eq!(eval(&format!("'{}'.length", "中".repeat(900_000))).await["result"], 900_000);
    assert_eq!(eval("'x'.repeat(3e6)").await["truncated"], true);
    has!(agent.fails("script_error", "edge_eval", json!({"code": "missing()"})).await, "ReferenceError");

    assert_eq!(agent.ok("edge_history_search", json!({"text": "visited"})).await["items"][0]["url"], url);
    assert_eq!(agent.ok("edge_history_delete", json!({"url": url})).await["deleted_visits"], 1);
    assert_eq!(agent.ok("edge_history_search", json!({"text": "visited"})).await["items"], json!([]));
    let group = agent.ok("edge_group_move", json!({"tabIds": [tab], "title": "T", "color": "red"})).await;
    assert_eq!((&group["color"], &group["tab"]["id"]), (&json!("red"), &json!(tab)));
    agent.ok("edge_group_ungroup", json!({"tabIds": [tab]})).await;
    agent.fails("group_failed", "edge_group_move", json!({"tabIds": [tab], "groupId": group["groupId"]})).await;
    browser.quit().await;
}

#[tokio::test]
async fn commands_mirror_the_tools_and_sessions_keep_a_pin() {
    let (home, site, mut browser, _) = begin().await;
    let bridge = async |arguments: &[&str]| home.run(&[&["bridge"], arguments].concat()).await;
    let first = browser.open(&titled(&site, "First")).await.to_string();
    let started = bridge(&["session", "start"]).await.exits(0).out;
    let token = started.trim().strip_prefix("sessionToken=").unwrap();
    has!(bridge(&["snapshot", "--compact", "--session", token]).await.exits(0).out, "First");
    browser.open(&titled(&site, "Second")).await;
    bridge(&["fill", "#f", "-5", "--session", token]).await.exits(0);
    bridge(&["fill", "--x", "20", "--y", "15", "你好"]).await.exits(0);
    assert_eq!(bridge(&["eval", "f.value"]).await.out, "你好\n");
    has!(bridge(&["snapshot", "--json", "--tab", &first]).await.json()[0]["text"].as_str().unwrap(), "value=\"-5\"");
    bridge(&["batch", r#"[{"action": "click", "target": "button"}, {"action": "key", "key": "Enter"}]"#])
        .await
        .exits(0);
    assert_eq!(bridge(&["text", "button"]).await.out, "2\n");
    bridge(&["screenshot", "shot.png"]).await.exits(0);
    assert!(std::fs::read(home.path.join("shot.png")).unwrap().starts_with(b"\x89PNG"));
    has!(bridge(&["wait", "--text", "never", "--timeout", "50"]).await.exits(1).err, "timeout");
    has!(bridge(&["group", "move", &first, "--title", "T"]).await.exits(0).out, "groupId");
    has!(bridge(&["session", "list"]).await.out, token);
    bridge(&["session", "stop", "--session", token]).await.exits(0);
    assert_eq!(bridge(&["tabs", "--json", "--session", token]).await.exits(1).json()[0]["code"], "unknown_session");
    has!(bridge(&["status"]).await.exits(0).out, "extension: connected (version 2.");
    browser.quit().await;
}

#[tokio::test]
async fn a_busy_tab_is_waited_for_and_a_dead_client_frees_it() {
    let (home, site, mut browser, mut holder) = begin().await;
    browser.open(&titled(&site, "Shared")).await;
    let other = Agent::spawn(&home, &["bridge", "mcp"]).await;
    let _outlasts_the_lock_wait = holder
        .begin("edge_eval", json!({"code": "fetch('/first'); fetch('/data?late=11000').then(() => f.value = 'after')"}))
        .await;
    site.asked_for("/first").await;
    has!(snapshot(&other).await, "after");
    let _endless = holder.begin("edge_eval", json!({"code": "fetch('/hang')"})).await;
    site.asked_for("/hang").await;
    holder.server.kill().await.unwrap();
    other.ok("edge_click", json!({"selector": "button"})).await;
    browser.quit().await;
}

#[tokio::test]
async fn the_popup_shows_who_holds_what_and_pauses_everyone() {
    let (home, site, mut browser, agent) = begin().await;
    let tab = browser.open(&titled(&site, "Held")).await;
    snapshot(&agent).await;
    let popup = browser.in_worker("chrome.runtime.getURL('popup.html')").await;
    browser.open(popup.as_str().unwrap()).await;
    let in_popup = |code: &str| json!({"in": "popup.html", "code": code});
    eventually("the popup names the holder", async || {
        browser.order(in_popup("document.body.innerText")).await.to_string().contains("→ Held")
    })
    .await;
    browser.shows_icon("An agent is at work").await;
    tokio::join!(agent.fails("paused", "edge_eval", json!({"code": "fetch('/hang')"})), async {
        site.asked_for("/hang").await;
        browser.order(in_popup("pause.click()")).await;
    });
    agent.fails("paused", "edge_tabs", json!({})).await;
    assert!(!browser.is_attached(tab).await);
    browser.shows_icon("Paused").await;
    browser.quit().await;

    let mut browser = Everyday::launch(&home, "everyday", &[]).await;
    assert_eq!(agent.ok("edge_status", json!({})).await["paused"], true);
    browser.in_worker("chrome.storage.local.set({paused: false})").await;
    eventually("agents may go on", async || agent.call("edge_tabs", json!({})).await.is_ok()).await;
    // No test can press the debugging bar's button, so its event is raised in its place.
    browser.in_worker("chrome.debugger.onDetach.dispatch({tabId: 1}, 'canceled_by_user')").await;
    agent.fails("paused", "edge_tabs", json!({})).await;
    browser.quit().await;
}

#[tokio::test]
async fn the_users_dialogs_are_left_alone_and_idle_tabs_let_go() {
    let (home, site) = (Home::new(), Site::start().await);
    let (mut browser, agent) = Everyday::start_impatient(&home).await;
    let token = home.run(&["bridge", "session", "start", "--json"]).await.json()[0]["sessionToken"]
        .as_str()
        .unwrap()
        .to_owned();
    let tab = browser.open(&titled(&site, "Idle")).await;
    snapshot(&agent).await;
    browser.let_go_of(tab).await;
    eventually("the session expires", async || !home.run(&["bridge", "session", "list"]).await.out.contains(&token))
        .await;
    browser.open(&titled(&site, "Other")).await;
    has!(snapshot(&agent).await, "Idle");
    browser.in_worker(&format!("chrome.tabs.update({tab}, {{active: true}})")).await;
    // The snapshots also keep the tab attached until the dialog comes.
    let is_left_open = async || {
        agent
            .call("edge_snapshot", json!({}))
            .await
            .is_err_and(|error| error["error"].to_string().contains("The user caused it"))
    };
    snapshot(&agent).await;
    let users_doing = json!({"in": "/Idle", "code": "setTimeout(() => confirm('Mine?'), 100)"});
    tokio::join!(eventually("the dialog is left open", is_left_open), browser.order(users_doing));
    browser.quit().await;
}

#[tokio::test]
async fn a_tab_with_unsaved_work_closes_only_when_that_is_accepted() {
    let (_home, site, mut browser, agent) = begin().await;
    let tab =
        browser.open(&site.page("/", "<input id=f><script>onbeforeunload = (e) => e.preventDefault()</script>")).await;
    agent.ok("edge_click", json!({"selector": "#f"})).await;
    agent.ok("edge_type", json!({"text": "draft"})).await;
    has!(agent.fails("dialog_open", "edge_tab_close", json!({"tabId": tab})).await, "unsaved work");
    agent.ok("edge_dialog", json!({"policy": "dismiss"})).await;
    has!(snapshot(&agent).await, "draft");
    agent.fails("dialog_open", "edge_tab_close", json!({"tabId": tab})).await;
    agent.ok("edge_dialog", json!({"policy": "accept"})).await;
    let is_closed =
        async || agent.call("edge_snapshot", json!({})).await.is_err_and(|error| error["code"] == "tab_closed");
    eventually("the tab closes", is_closed).await;
    browser.quit().await;
}

async fn works_again(agent: &Agent, expected: &[&str]) -> Value {
    match agent.call("edge_snapshot", json!({})).await {
        Ok(page) => page,
        Err(error) => {
            assert!(expected.iter().any(|code| error["code"] == *code), "{error}");
            agent.ok("edge_snapshot", json!({})).await
        }
    }
}

#[tokio::test]
async fn it_recovers_from_a_lost_daemon_tab_or_browser() {
    let (home, site, mut browser, agent) = begin().await;
    let kept = browser.open(&titled(&site, "Kept")).await;
    snapshot(&agent).await;
    browser.open(&titled(&site, "Front")).await;
    #[cfg(target_os = "linux")]
    {
        let old_ref = ref_in(&snapshot(&agent).await, "button", 0);
        let daemon = agent.daemon_id().await;
        assert!(!crate::support::processes::listens_on_tcp(daemon));
        tokio::join!(agent.fails("extension_offline", "edge_eval", json!({"code": "fetch('/hang')"})), async {
            site.asked_for("/hang").await;
            crate::support::processes::signal(daemon, libc::SIGKILL);
        });
        has!(snapshot(&agent).await, "Kept");
        agent.fails("stale_snapshot", "edge_click", json!({"ref": old_ref})).await;
    }
    browser.in_worker(&format!("chrome.tabs.discard({kept})")).await;
    works_again(&agent, &["tab_unavailable"]).await;
    has!(agent.ok("edge_wait", json!({"selector": "button"})).await, "Kept");

    let internal = browser.open("chrome://version").await;
    agent.ok("edge_tab_switch", json!({"tabId": internal})).await;
    has!(agent.fails("tab_unavailable", "edge_snapshot", json!({})).await, "browser page");
    assert_eq!(agent.ok("edge_navigate", json!({"url": site.url("/Kept")})).await["tab"]["title"], "Kept");
    let steps = json!([{"action": "tab_switch", "tabId": browser.open("chrome://version").await}, {"action": "navigate", "url": site.url("/Kept")}]);
    assert_eq!(agent.ok("edge_batch", json!({"steps": steps})).await["tab"]["title"], "Kept");

    browser.quit().await;
    agent.fails("extension_offline", "edge_snapshot", json!({})).await;
    let browser = Everyday::launch(&home, "everyday", &[]).await;
    agent.fails("tab_closed", "edge_snapshot", json!({})).await;
    agent.ok("edge_tab_new", json!({})).await;
    snapshot(&agent).await;
    browser.quit().await;
}

#[tokio::test]
async fn it_recovers_from_another_extensions_frame() {
    let (home, site) = (Home::new(), Site::start().await);
    Everyday::set_up(&home, "everyday", &[]).await;
    let both = format!(
        "--load-extension={},{}",
        home.path.join("bridge/extension").display(),
        crate::support::fixture("other-extension").display()
    );
    let mut browser = Everyday::launch(&home, "everyday", &[&both]).await;
    let agent = Agent::spawn(&home, &["bridge", "mcp"]).await;
    browser.open(&titled(&site, "Kept")).await;
    snapshot(&agent).await;
    let show = "document.dispatchEvent(new Event('show-frame')); new Promise((loaded) => document.querySelector('iframe').onload = () => loaded())";
    browser.order(json!({"in": "/Kept", "code": show})).await;
    has!(agent.fails("tab_unavailable", "edge_snapshot", json!({})).await, "another extension's frame");
    agent.ok("edge_navigate", json!({"url": site.url("/Kept")})).await;
    has!(snapshot(&agent).await, "textbox \"Field\"");
    browser.quit().await;
}

#[tokio::test]
async fn it_outlasts_a_reload_and_uploads_without_file_access() {
    let (home, site, mut browser, agent) = begin().await;
    browser.open(&site.page("/", "<title>Kept</title><input type=file id=f>")).await;
    let id = agent.ok("edge_status", json!({})).await["extension"]["id"].clone();
    browser.open("chrome://extensions").await;
    let manage = |code: String| json!({"in": "://extensions", "code": code});
    browser.order(manage("chrome.developerPrivate.updateProfileConfiguration({inDeveloperMode: true})".into())).await;
    browser.order(manage(format!("chrome.management.setEnabled({id}, false)"))).await;
    eventually("the daemon ends", async || home.list("bridge/run").is_empty()).await;
    agent.fails("extension_offline", "edge_snapshot", json!({})).await;
    browser.order(manage(format!("chrome.management.setEnabled({id}, true)"))).await;
    let daemon = async || agent.call("edge_status", json!({})).await.ok().map(|status| status["daemon"]["pid"].clone());
    eventually("a daemon serves", async || daemon().await.is_some()).await;
    has!(snapshot(&agent).await, "Kept");

    let before = daemon().await;
    browser
        .order(manage(format!(
            "chrome.developerPrivate.updateExtensionConfiguration({{extensionId: {id}, fileAccess: false}})"
        )))
        .await;
    eventually("the extension reloads", async || daemon().await.is_some_and(|now| Some(now) != before)).await;
    assert_eq!(browser.in_worker("chrome.extension.isAllowedFileSchemeAccess()").await, false);
    agent.ok("edge_upload", json!({"selector": "#f", "files": [home.write("big.bin", vec![7; 8_000_000])]})).await;
    let sevens = "f.files[0].bytes().then((bytes) => bytes.reduce((count, byte) => count + (byte == 7), 0))";
    assert_eq!(agent.ok("edge_eval", json!({"code": sevens})).await["result"], 8_000_000);
    browser.quit().await;
}

#[tokio::test]
async fn two_profiles_are_listed_and_can_be_chosen() {
    let (home, site, mut first, agent) = begin().await;
    first.open(&titled(&site, "First")).await;
    let own = agent.ok("edge_status", json!({})).await["profile"].clone();
    Everyday::set_up(&home, "second", &[]).await;
    let mut second = Everyday::launch(&home, "second", &[]).await;
    second.open(&titled(&site, "Second")).await;
    let profiles = agent.ok("edge_status", json!({})).await["profiles"].clone();
    let other =
        profiles.as_array().unwrap().iter().map(|entry| &entry["profile"]).find(|profile| **profile != own).unwrap();
    has!(snapshot(&agent).await, "First");
    agent.ok("edge_status", json!({"profile": other})).await;
    has!(snapshot(&agent).await, "Second");
    has!(home.run(&["bridge", "snapshot", "--profile", own.as_str().unwrap()]).await.exits(0).out, "First");
    first.quit().await;
    second.quit().await;
}

#[tokio::test]
async fn an_extension_of_another_version_is_named() {
    let home = Home::new();
    Everyday::set_up(&home, "everyday", &[]).await;
    home.write(
        "bridge/extension/manifest.json",
        home.read("bridge/extension/manifest.json").replace("\"version\": \"2.", "\"version\": \"1."),
    );
    let browser = Everyday::launch(&home, "everyday", &[]).await;
    let agent = Agent::spawn(&home, &["bridge", "mcp"]).await;
    agent.fails("extension_outdated", "edge_tabs", json!({})).await;
    has!(home.run(&["bridge", "status"]).await.exits(2).err, "bridge setup");
    browser.quit().await;
}

#[tokio::test]
async fn navigating_keeps_the_user_signed_in() {
    let (_home, site, mut browser, agent) = begin().await;
    let cookie = [("content-type", "text/html"), ("set-cookie", "strict=1; SameSite=Strict")];
    browser.open(&site.file("/strict", &cookie, "Welcome")).await;
    agent.ok("edge_wait", json!({"text": "Welcome"})).await;
    for tool in ["edge_navigate", "edge_tab_new"] {
        agent.ok(tool, json!({"url": site.with_login().1})).await;
        has!(agent.ok("edge_text", json!({})).await["text"], "strict=1");
    }
    agent.end().await;
    browser.quit().await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn an_extension_from_a_store_is_admitted_by_its_own_id() {
    use sha2::{Digest, Sha256};
    let (home, site) = (Home::new(), Site::start().await);
    // Without a key, an unpacked extension gets its id from its path.
    let folder = home.path.join("bridge/extension");
    let halves = Sha256::digest(folder.to_str().unwrap()).into_iter().take(16).flat_map(|byte| [byte >> 4, byte & 15]);
    let id: String = halves.map(|half| char::from(b'a' + half)).collect();
    has!(home.run(&["bridge", "setup", "--extension-id", "ours"]).await.exits(3).err, "32 letters");
    Everyday::set_up(&home, "everyday", &["--extension-id", &id]).await;
    Everyday::set_up(&home, "everyday", &[]).await;
    let mut manifest: serde_json::Value = serde_json::from_str(&home.read(folder.join("manifest.json"))).unwrap();
    manifest.as_object_mut().unwrap().remove("key");
    home.write("bridge/extension/manifest.json", manifest.to_string());
    std::fs::remove_file(folder.join("setup.json")).unwrap();

    let browser = Everyday::launch(&home, "everyday", &[]).await;
    let agent = Agent::spawn(&home, &["bridge", "mcp"]).await;
    assert_eq!(agent.ok("edge_status", json!({})).await["extension"]["id"], id);
    agent.ok("edge_tab_new", json!({"url": site.page("/", "<title>Store</title>")})).await;
    agent.end().await;
    browser.quit().await;
}
