//! Processes that die and calls that fail, at any point.

use serde_json::{Value, json};

use crate::{
    has,
    support::{
        Agent, Home, Site, browser, eventually, fixture,
        processes::{listens_on_tcp, of_private_browser, signal},
    },
};

#[tokio::test]
async fn however_the_server_ends_no_browser_remains_and_no_cookie_is_lost() {
    for ending in [libc::SIGTERM, libc::SIGINT, libc::SIGKILL] {
        let (home, site) = (Home::new(), Site::start().await);
        let (sign_in, whoami) = site.with_login();
        let mut agent = Agent::private(&home).await;
        agent.go(sign_in).await;
        let processes: Vec<_> =
            of_private_browser(&home).into_iter().map(|(pid, _)| pid).chain(agent.server.id()).collect();
        assert!(
            processes.len() > 2 && !processes.into_iter().any(listens_on_tcp) && listens_on_tcp(std::process::id())
        );
        let _running = agent.begin("navigate", json!({"url": site.url("/hang")})).await;
        site.asked_for("/hang").await;
        signal(agent.server.id().unwrap(), ending);
        agent.server.wait().await.unwrap();

        let agent = Agent::private(&home).await;
        agent.go(whoami).await;
        has!(agent.snapshot().await, "session=1", "lasting=1");
        agent.end().await;
        eventually("no browser remains", async || of_private_browser(&home).is_empty()).await;
    }
}

#[tokio::test]
async fn a_dead_renderer_or_browser_is_reported_and_the_next_call_works() {
    let (home, site) = (Home::new(), Site::start().await);
    let agent = Agent::private(&home).await;
    let page = site.page("/", "<button onclick=\"fetch('/clicked')\">Alive</button>");
    let kill = |renderers: bool| {
        let is_wanted =
            |line: &str| if renderers { line.contains("--type=renderer") } else { !line.contains("--type=") };
        of_private_browser(&home)
            .into_iter()
            .filter(|(_, line)| is_wanted(line))
            .for_each(|(pid, _)| signal(pid, libc::SIGKILL));
    };
    for (round, (renderers, code)) in [(true, "tab_crashed"), (false, "browser_closed")].into_iter().enumerate() {
        agent.go(&page).await;
        let steps = json!({"steps": [{"action": "click", "css": "button"}, {"action": "wait", "text": "never"}]});
        tokio::join!(agent.fails(code, "batch", steps), async {
            eventually("the batch has begun", async || site.requests("/clicked").len() > round).await;
            kill(renderers);
        });
        agent.go(&page).await;
        has!(agent.snapshot().await, "Alive");
    }
    kill(false);
    eventually("the browser has gone", async || of_private_browser(&home).is_empty()).await;
    agent.fails("browser_closed", "snapshot", json!({})).await;
    agent.fails("tab_not_found", "snapshot", json!({"tab_id": "tab-1"})).await;
    agent.go(&page).await;
    agent.end().await;
}

/// It tells the server of each input as it comes, and waits until that has heard.
pub const TASK_PAGE: &str = "<input id=f><select id=s><option>Fig<option>Pear</select><button>Go</button>\
    <table><tr><th>Text<th>Fruit<tr id=r></table><script>\
    const saw = (what) => { const told = new XMLHttpRequest(); told.open('GET', `/saw/${location.search.slice(1)}/${what}`, false); told.send() };\
    f.oninput = () => saw(f.value); s.onchange = () => saw(s.value);\
    document.querySelector('button').onclick = () => { saw('click'); r.innerHTML = `<td>${f.value}<td>${s.value}` }</script>";

/// The page of round `nth` saw the inputs that were `reported`, each once, and at most the one that failed besides.
pub fn assert_page_agrees(site: &Site, nth: usize, reported: usize) {
    let inputs = ["it", "in", "Pear", "click"].map(|input| format!("/saw/{nth}/{input}"));
    let seen = site.requests(&format!("/saw/{nth}/"));
    assert!(inputs.starts_with(&seen), "call {nth}: {seen:?}");
    assert!(
        (reported.min(inputs.len())..=reported + 1).contains(&seen.len()),
        "call {nth}: {reported} reported, {seen:?}"
    );
}

/// Spoils every `stride`th call of a task in turn, from the launch to a fetch, until the task gets through untouched.
async fn spoil_each_call(kind: &str, stride: usize) {
    let (mut home, site) = (Home::new(), Site::start().await);
    home.set("EDGE_AUTOMATION_BROWSER", fixture("browsers/faulty.mjs"))
        .set("REAL_BROWSER", browser())
        .set("FAULT", "fault");
    let page = site.page("/task", TASK_PAGE);
    let agent = Agent::private(&home).await;
    let mut was_interrupted = false;
    for nth in (1..).step_by(stride) {
        let task = [
            ("start", json!({"timeout_ms": 3000})),
            ("navigate", json!({"url": format!("{page}?{nth}")})),
            ("fill", json!({"css": "#f", "value": "it"})),
            ("edit", json!({"css": "#f", "old": "t", "new": "n"})),
            ("select", json!({"css": "select", "option": "Pear"})),
            ("click", json!({"css": "button"})),
            ("table", json!({})),
            ("save", json!({"file": "page.pdf"})),
            ("fetch_text", json!({"url": page})),
        ];
        let fault = home.write("fault", format!("{kind} {nth}"));
        let mut results = Vec::<Value>::new();
        for (tool, arguments) in &task {
            match agent.call(tool, arguments.clone()).await {
                Ok(result) => results.push(result),
                Err(error) => {
                    assert!(error["code"] != "internal" && error["code"] != "deadline_exceeded", "call {nth}: {error}");
                    was_interrupted = true;
                    break;
                }
            }
        }
        assert_page_agrees(&site, nth, results.len().saturating_sub(2));
        if let Some(table) = results.get(6) {
            assert_eq!(table["rows"], json!([["in", "Pear"]]), "call {nth}");
        }
        if let Some(saved) = results.get(7) {
            assert!(std::fs::read(saved["path"].as_str().unwrap()).unwrap().trim_ascii_end().ends_with(b"%%EOF"));
        }
        if std::fs::remove_file(fault).is_ok() {
            assert!(nth > 40 && was_interrupted && results.len() == task.len());
            break;
        }
        if agent.call("new_tab", json!({"url": page})).await.is_err() {
            assert_eq!(kind, "die", "call {nth}");
            agent.ok("new_tab", json!({"url": page})).await;
        }
        agent.ok("close", json!({})).await;
    }
    agent.end().await;
    eventually("no browser remains", async || of_private_browser(&home).is_empty()).await;
    assert!(home.list("cache").iter().all(|name| name.ends_with(".txt") || name.ends_with(".pdf")));
}

pub fn stride(usual: usize) -> usize {
    if std::env::var_os("EVERY_FAULT").is_some() { 1 } else { usual }
}

#[tokio::test]
async fn any_call_may_be_refused() {
    spoil_each_call("refuse", stride(5)).await;
}

#[tokio::test]
async fn the_browser_may_die_at_any_call() {
    spoil_each_call("die", stride(11)).await;
}

#[tokio::test]
async fn the_user_may_close_the_window_at_any_call() {
    spoil_each_call("close", stride(11)).await;
}

#[tokio::test]
async fn a_file_that_cannot_be_written_whole_is_not_written_at_all() {
    let (home, site) = (Home::new(), Site::start().await);
    let (host, url) = (Agent::private(&home).await, site.page("/", &"words ".repeat(5000)));
    host.ok("start", json!({})).await;
    // A limit on file size fails a write part-way, as a full disk does.
    let limited =
        ["-c", "trap '' XFSZ; ulimit -f 8; exec \"$0\" \"$@\"", crate::support::PROGRAM, "fetch", "text", &url];
    has!(home.run_as("sh", &limited, b"").await.exits(1).err, "io_error", "Free some space");
    assert!(home.list("cache").is_empty());
    host.end().await;
}

#[tokio::test]
async fn a_login_is_on_disk_long_before_the_browser_would_write_it() {
    let (home, site) = (Home::new(), Site::start().await);
    let (sign_in, whoami) = site.with_login();
    let mut agent = Agent::private(&home).await;
    agent.go(sign_in).await;
    let read = |name: &str| std::fs::read(home.path.join("profile/Default").join(name)).unwrap_or_default();
    let is_written = |file: &str| {
        read(file).windows(7).any(|name| name == b"lasting")
            && read(&format!("{file}-journal")).iter().take(8).all(|byte| *byte == 0)
    };
    let written = eventually("the cookie is written", async || is_written("Cookies") || is_written("Network/Cookies"));
    // Left to itself, the browser takes 30 s.
    tokio::time::timeout(std::time::Duration::from_secs(20), written).await.unwrap();
    for pid in of_private_browser(&home).into_iter().map(|(pid, _)| pid).chain(agent.server.id()) {
        signal(pid, libc::SIGKILL);
    }
    agent.server.wait().await.unwrap();

    let agent = Agent::private(&home).await;
    agent.go(whoami).await;
    has!(agent.snapshot().await, "session=1", "lasting=1");
    agent.end().await;
}

#[tokio::test]
async fn a_click_whose_browser_dies_never_says_that_nothing_was_sent() {
    let (home, site) = (Home::new(), Site::start().await);
    let agent = Agent::private(&home).await;
    let order = "const order = new XMLHttpRequest(); order.open('GET', '/hang', false); order.send()";
    agent.go(site.page("/", &format!("<button onclick=\"{order}\">Order</button>"))).await;
    let (failure, ()) = tokio::join!(agent.fails("browser_closed", "click", json!({"target": "Order"})), async {
        site.asked_for("/hang").await;
        of_private_browser(&home).into_iter().for_each(|(pid, _)| signal(pid, libc::SIGKILL));
    });
    assert!(failure["input"] == "sent" || failure["input"] == "unknown", "{failure}");
    agent.end().await;
}

#[tokio::test]
async fn a_guest_whose_owner_dies_gets_its_results_so_far() {
    let (home, site) = (Home::new(), Site::start().await);
    let (owner, guest) = (Agent::private(&home).await, Agent::private(&home).await);
    owner.ok("start", json!({})).await;
    let order = "const order = new XMLHttpRequest(); order.open('GET', '/hang', false); order.send()";
    guest.go(site.page("/", &format!("<input aria-label=Item><button onclick=\"{order}\">Order</button>"))).await;
    let steps = json!([{"action": "fill", "target": "Item", "value": "Tea"}, {"action": "click", "target": "Order"}]);
    let (result, ()) = tokio::join!(guest.call("batch", json!({"steps": steps})), async {
        site.asked_for("/hang").await;
        signal(owner.server.id().unwrap(), libc::SIGKILL);
    });
    let failure = result.unwrap_err();
    assert_eq!((&failure["results"][0]["match"], &failure["failed_step"]), (&json!(true), &json!(1)), "{failure}");
    assert_eq!(failure["input"], "unknown");
    guest.end().await;
}

#[tokio::test]
async fn a_start_that_hangs_does_not_block_close() {
    use std::os::unix::fs::PermissionsExt;

    let mut home = Home::new();
    let silent =
        home.write("silent-browser", "#!/bin/sh\n[ \"$1\" = --version ] && exit\ntouch \"$0.ran\"\nexec sleep 600\n");
    std::fs::set_permissions(&silent, std::fs::Permissions::from_mode(0o755)).unwrap();
    home.set("EDGE_AUTOMATION_BROWSER", &silent);
    let agent = Agent::private(&home).await;
    let (started, ()) = tokio::join!(agent.call("start", json!({})), async {
        eventually("the browser has been launched", async || silent.with_extension("ran").exists()).await;
        agent.ok("close", json!({})).await;
    });
    has!(started.unwrap_err()["error"].to_string(), "close");
    agent.end().await;
}
