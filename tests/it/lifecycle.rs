//! Starting, tabs, the profile, and closing.

use serde_json::json;

use crate::{
    has,
    support::{Agent, Home, Site, ref_in},
};

#[tokio::test]
async fn start_and_close_in_any_order() {
    let (home, site) = (Home::new(), Site::start().await);
    let agent = Agent::private(&home).await;
    agent.ok("close", json!({})).await;
    agent.go(site.page("/", "<h1>Kept</h1>")).await;
    assert_eq!(agent.ok("start", json!({"max_tabs": "2", "headless": null})).await, "tab-1");
    has!(agent.snapshot().await, "Kept");
    agent.fails("already_started", "start", json!({})).await;
    assert_eq!(agent.ok("new_tab", json!({})).await, "tab-2");
    agent.fails("too_many_tabs", "new_tab", json!({})).await;
    for _ in 0..2 {
        agent.ok("close", json!({})).await;
    }
    assert_eq!(agent.ok("start", json!({})).await, "tab-1");
    assert_eq!(agent.ok("list_tabs", json!({})).await.as_array().unwrap().len(), 1);
    agent.end().await;
}

#[tokio::test]
async fn calls_go_to_the_tab_last_opened_or_named() {
    let (home, site) = (Home::new(), Site::start().await);
    let agent = Agent::private(&home).await;
    let [one, two] = ["One", "Two"].map(|name| {
        site.page(
            &format!("/{name}"),
            &format!("<title>{name}</title><button onclick=\"window.open('/closer')\">Pop</button>"),
        )
    });
    site.page("/closer", "<button onclick='window.close()'>Close</button>");
    agent.go(&one).await;
    agent.ok("new_tab", json!({"url": two})).await;
    assert_eq!(
        agent.ok("list_tabs", json!({})).await,
        json!([{"id": "tab-1", "url": one, "title": "One"}, {"id": "tab-2", "url": two, "title": "Two"}])
    );
    has!(agent.snapshot().await, "Two");
    assert_eq!(agent.ok("click", json!({"css": "button", "tab_id": "tab-1"})).await["new_tabs"][0]["id"], "tab-3");
    has!(agent.snapshot().await, "One");
    agent.ok("click", json!({"css": "button", "tab_id": "tab-3"})).await;
    agent.ok("close_tab", json!({"tab_id": "tab-1"})).await;
    agent.fails("tab_not_found", "snapshot", json!({"tab_id": "tab-1"})).await;
    agent.fails("navigation_failed", "new_tab", json!({"url": "http://unknown.invalid/"})).await;
    assert_eq!(agent.ok("list_tabs", json!({})).await.as_array().unwrap().len(), 1);
    agent.ok("close_tab", json!({"tab_id": "tab-2"})).await;
    assert_eq!(agent.go(&one).await["status"], 200);
    agent.end().await;
}

#[tokio::test]
async fn logins_survive_a_restart_but_tabs_and_refs_do_not() {
    let (home, site) = (Home::new(), Site::start().await);
    let (sign_in, whoami) = site.with_login();
    let agent = Agent::private(&home).await;
    agent.go(sign_in).await;
    let old_ref = ref_in(&agent.snapshot().await, "button", 0).unwrap();
    agent.end().await;

    let agent = Agent::private(&home).await;
    agent.go(whoami).await;
    has!(agent.snapshot().await, "session=1", "lasting=1");
    agent.fails("stale_snapshot", "click", json!({"ref": old_ref})).await;
    assert_eq!(
        (agent.ok("list_tabs", json!({})).await.as_array().unwrap().len(), site.requests("/sign-in").len()),
        (1, 1)
    );
    agent.end().await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn daily_profiles_are_refused_by_every_spelling() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let mut home = Home::in_temp();
    let daily = home.write(".config/microsoft-edge/Local State", "{}").parent().unwrap().to_owned();
    symlink(&daily, home.path.join("link")).unwrap();
    let agent = Agent::private(&home).await;
    for spelling in [
        "~/.config/microsoft-edge",
        "~/link",
        "~/link/Default",
        "~/x/../.config/Microsoft-Edge",
        "%HOME%/.config",
        "~",
        "~/.mozilla/firefox/a",
    ] {
        agent.fails("profile_rejected", "start", json!({"profile_dir": spelling})).await;
    }
    home.write("documents/a.txt", "");
    agent.fails("invalid_argument", "start", json!({"profile_dir": "~/documents"})).await;
    agent.ok("start", json!({"profile_dir": "~/own"})).await;
    assert_eq!(home.path.join("own").metadata().unwrap().permissions().mode() & 0o777, 0o700);
    agent.end().await;
    home.set("EDGE_AUTOMATION_PROFILE_DIR", "~/link");
    Agent::private(&home).await.fails("profile_rejected", "snapshot", json!({})).await;
    assert_eq!(home.list(".config/microsoft-edge"), ["Local State"]);
}

#[tokio::test]
async fn a_failed_start_leaves_nothing_behind() {
    for (variable, value, code) in [
        ("EDGE_AUTOMATION_BROWSER", "no-such-browser", "browser_not_found"),
        ("EDGE_AUTOMATION_BROWSER", "node", "launch_failed"),
        ("EDGE_AUTOMATION_BROWSER_ARGS", "--remote-debugging-port=0", "invalid_argument"),
    ] {
        let mut home = Home::new();
        home.set(variable, value);
        let agent = Agent::private(&home).await;
        for tool in ["start", "snapshot"] {
            agent.fails(code, tool, json!({})).await;
        }
        assert_eq!(home.list(""), [""; 0], "{value}");
    }
}

#[tokio::test]
async fn refusals_to_leave_cancel_no_later_navigation_and_are_no_loop() {
    let (home, site) = (Home::new(), Site::start().await);
    let page = site.page("/", "<button onclick='onbeforeunload = (e) => e.preventDefault()'>Edit</button>");
    let agent = Agent::private(&home).await;
    // The refusal is late only now and then. These are also more dialogs than one action may open.
    for round in 0..30 {
        agent.ok("dialog", json!({"policy": "accept"})).await;
        agent.go(format!("{page}?{round}")).await;
        agent.ok("click", json!({"css": "button"})).await;
        agent.ok("dialog", json!({"policy": "dismiss"})).await;
        agent.fails("navigation_failed", "navigate", json!({"url": page})).await;
    }
    agent.end().await;
}

#[tokio::test]
async fn a_cancelled_call_stops() {
    let (home, site) = (Home::new(), Site::start().await);
    let agent = Agent::private(&home).await;
    agent.go(site.page("/", "<input id=f oninput=\"fetch('/typed')\">")).await;
    let typing = agent.begin("type", json!({"css": "#f", "text": "abc", "delay": 10_000})).await;
    site.asked_for("/typed").await;
    typing.cancel(None).await.unwrap();
    has!(agent.snapshot().await, "value=\"a\"");
    agent.end().await;
}

#[tokio::test]
async fn a_navigation_that_is_cancelled_as_its_page_arrives_leaves_that_page_whole() {
    let (home, site) = (Home::new(), Site::start().await);
    let agent = Agent::private(&home).await;
    let lingers = "<script>onpagehide = () => { navigator.sendBeacon('/leaving'); for (const end = Date.now() + 300; Date.now() < end; ); }</script>";
    agent.go(site.page("/", lingers)).await;
    let next = site.page("/next", &format!("<script src={}></script><p>The end", site.page("/script", "")));
    let going = agent.begin("navigate", json!({"url": next})).await;
    site.asked_for("/leaving").await;
    going.cancel(None).await.unwrap();
    agent.ok("wait", json!({"text": "The end"})).await;
    agent.end().await;
}

#[tokio::test]
async fn a_frozen_tab_stops_no_other_and_can_be_closed() {
    let (home, site) = (Home::new(), Site::start().await);
    let agent = Agent::private(&home).await;
    agent.go(site.page("/", "<button onclick=\"navigator.sendBeacon('/frozen'); for (;;);\">Freeze</button>")).await;
    let meanwhile = async {
        site.asked_for("/frozen").await;
        agent.ok("new_tab", json!({"url": site.page("/other", "<h1>Alive</h1>")})).await;
        has!(agent.snapshot().await, "Alive");
    };
    let (error, ()) = tokio::join!(agent.fails("timeout", "click", json!({"css": "button"})), meanwhile);
    has!(error, "not responding");
    agent.ok("close_tab", json!({"tab_id": "tab-1"})).await;
    has!(agent.snapshot().await, "Alive");
    agent.end().await;
}

#[tokio::test]
async fn a_public_site_without_https_loads_and_is_not_tried_over_it() {
    let (mut home, site) = (Home::new(), Site::start().await);
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    silent.set_nonblocking(true).unwrap();
    let (name, secure_port) = ("www.example.com", silent.local_addr().unwrap().port());
    let rules = format!(
        "MAP {name}:80 127.0.0.1:{}, MAP {name}:443 127.0.0.1:{secure_port}, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        site.port
    );
    home.set_browser_flags(&[&format!("--host-resolver-rules={rules}"), "--no-proxy-server"]);
    home.write("profile/edge-profile-mcp.lock", "");
    home.write("profile/Default/Preferences", r#"{"https_first_balanced_mode_enabled": true}"#);
    site.page("/", "<a href=/next>Notices</a>");
    site.page("/next", "<p>Opening hours");
    let agent = Agent::private(&home).await;
    assert_eq!(agent.go(format!("http://{name}/")).await["status"], 200);
    has!(agent.ok("click", json!({"target": "Notices"})).await, "Opening hours");
    has!(agent.ok("fetch_text", json!({"url": format!("http://{name}/next")})).await, "Opening hours");
    agent.end().await;
    assert!(silent.accept().is_err());
}
