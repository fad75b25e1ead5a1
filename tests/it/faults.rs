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

/// Spoils every `stride`th call of a task in turn, from the launch to a fetch, until the task gets through untouched.
async fn spoil_each_call(kind: &str, stride: usize) {
    let (mut home, site) = (Home::new(), Site::start().await);
    home.set("EDGE_AUTOMATION_BROWSER", fixture("browsers/faulty.mjs"))
        .set("REAL_BROWSER", browser())
        .set("FAULT", "fault");
    let page = site.page("/", "<input id=f><button onclick=\"document.title = 'Got ' + f.value\">Go</button>");
    let task = [
        ("start", json!({"timeout_ms": 3000})),
        ("navigate", json!({"url": page})),
        ("fill", json!({"css": "#f", "value": "it"})),
        ("click", json!({"css": "button"})),
        ("fetch_text", json!({"url": page})),
    ];
    let agent = Agent::private(&home).await;
    let mut was_interrupted = false;
    for nth in (1..).step_by(stride) {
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
        if std::fs::remove_file(fault).is_ok() {
            assert!(nth > 40 && was_interrupted && results.len() == task.len());
            break;
        }
        // A click that was reported must have happened.
        if results.len() > 3 && kind == "refuse" {
            has!(agent.ok("list_tabs", json!({})).await, "Got it");
        }
        if agent.call("new_tab", json!({"url": page})).await.is_err() {
            assert_eq!(kind, "die", "call {nth}");
            agent.ok("new_tab", json!({"url": page})).await;
        }
        agent.ok("close", json!({})).await;
    }
    agent.end().await;
    eventually("no browser remains", async || of_private_browser(&home).is_empty()).await;
    assert!(home.list("cache").iter().all(|name| name.ends_with(".txt")));
}

fn stride(usual: usize) -> usize {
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
