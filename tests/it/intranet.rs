//! Sites that want what only the user can give: the Windows account, a proxy's sign-in, IE mode, a helper on this computer.

use serde_json::json;

use crate::{
    has,
    support::{Agent, Home, Site, reply},
};

const SETTING: &str = "EDGE_AUTOMATION_WINDOWS_SIGN_IN";

#[tokio::test]
async fn a_site_that_wants_the_windows_account_gets_none_and_the_setting_is_named() {
    let (mut home, site) = (Home::new(), Site::start().await);
    home.set("EDGE_AUTOMATION_DOWNLOAD_DIR", "~/downloads");
    let agent = Agent::private(&home).await;
    for scheme in ["NTLM", "Negotiate"] {
        let url = site.route(&format!("/{scheme}"), move |request| match request.headers().get("authorization") {
            Some(_) => reply(200, &[], "Welcome"),
            None => reply(401, &[("www-authenticate", scheme), ("content-type", "text/html")], "Unauthorized"),
        });
        let page = agent.go(&url).await;
        assert_eq!((&page["status"], page["notes"].as_array().map(Vec::len)), (&json!(401), Some(1)), "{page}");
        has!(page["notes"], SETTING, "add 127.0.0.1");
        has!(agent.fails("navigation_failed", "fetch_text", json!({"url": url})).await, SETTING);
        has!(agent.fails("navigation_failed", "save", json!({"url": url, "file": "a.txt"})).await, SETTING);
    }
    assert!(!agent.go(site.url("/auth")).await.to_string().contains(SETTING));
    agent.end().await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn only_the_hosts_that_the_user_names_may_have_the_windows_account() {
    for (hosts, flag) in [("", "=_ "), ("OA, *.corp.test，https://内网.test/", "=oa,*.corp.test,xn--v6q792i.test ")]
    {
        let mut home = Home::new();
        let agent = Agent::private(home.set(SETTING, hosts)).await;
        agent.ok("start", json!({})).await;
        let lines: Vec<_> =
            crate::support::processes::of_private_browser(&home).into_iter().map(|(_, line)| line).collect();
        has!(lines.concat(), &format!("--auth-server-allowlist{flag}"), "msSSOBrowserHint");
        agent.end().await;
    }
    has!(Home::new().set(SETTING, "*").run(&["doctor"]).await.exits(3).err, SETTING, "is not a host");
}

#[tokio::test]
async fn a_proxy_that_wants_a_sign_in_is_named() {
    let (mut home, proxy) = (Home::new(), Site::start().await);
    proxy.route("/far", |_| reply(407, &[("proxy-authenticate", "NTLM"), ("content-type", "text/html")], "Who is it?"));
    home.set_browser_flags(&[&format!("--proxy-server={}", proxy.url(""))]);
    let agent = Agent::private(&home).await;
    for tool in ["navigate", "fetch_text"] {
        let (Ok(told) | Err(told)) = agent.call(tool, json!({"url": "http://site.test/far"})).await;
        has!(told, "The proxy asks for a sign-in");
    }
    agent.end().await;
}

#[tokio::test]
async fn a_page_that_needs_ie_mode_or_a_local_helper_says_what_to_do() {
    let (mut home, site, helper) = (Home::new(), Site::start().await, Site::start().await);
    home.set_browser_flags(&[&format!("--ip-address-space-overrides=127.0.0.1:{}=public", site.port)]);
    let agent = Agent::private(&home).await;
    has!(agent.go(site.page("/old", "<script>new ActiveXObject('Key.Reader')</script>")).await["notes"], "IE mode");
    assert_eq!(agent.go(site.page("/broken", "<script>missing()</script>")).await.get("notes"), None);
    let key = helper.file("/key", &[("access-control-allow-origin", "*")], "1234");
    agent
        .go(site
            .page("/", &format!("<button onclick=\"fetch('{key}').catch(() => this.after('No key'))\">Read</button>")))
        .await;
    let steps = json!([{"action": "click", "target": "Read"}, {"action": "wait", "text": "No key"}]);
    has!(agent.ok("batch", json!({"steps": steps})).await, "allow local network access", "login URL");
    agent.end().await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_paused_request_or_a_challenge_that_cannot_be_read_goes_on() {
    use crate::support::{browser, fixture};
    for (event, path, status) in [("Fetch.requestPaused", "/data", 200), ("Fetch.authRequired", "/auth", 401)] {
        let (mut home, site) = (Home::new(), Site::start().await);
        home.set("EDGE_AUTOMATION_BROWSER", fixture("browsers/faulty.mjs")).set("REAL_BROWSER", browser());
        let agent = Agent::private(home.set("FAULT", "none").set("GARBLE", event)).await;
        assert_eq!(agent.go(site.url(path)).await["status"], status);
        agent.end().await;
    }
}

/// Linux has a mark of its own, which the same code sets.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn every_file_from_a_site_is_marked_as_one() {
    for is_bridge in [false, true] {
        let (mut home, site) = (Home::in_temp(), Site::start().await);
        let caller =
            crate::support::Caller::start(home.set("EDGE_AUTOMATION_DOWNLOAD_DIR", "~/downloads"), is_bridge).await;
        let with_length = site.file("/sized", &[], "macros");
        let chunks = || futures::stream::iter([Ok::<_, std::convert::Infallible>("macros")]);
        let without_length = site.route("/chunked", move |_| reply(200, &[], axum::body::Body::from_stream(chunks())));
        caller.go(&site.page("/", "<a href=/sized download=b.xlsm>Get</a>")).await;
        let mut files = Vec::new();
        for url in [with_length, without_length] {
            files.push(caller.ok("save", json!({"url": format!("{url}?token=1"), "file": "a.xlsm"})).await);
        }
        if !is_bridge {
            files.push(caller.ok("click_and_wait_download", json!({"target": "Get"})).await);
        }
        for file in files {
            let mark = xattr::get(file["path"].as_str().unwrap(), "user.xdg.origin.url").unwrap();
            assert_eq!(mark, Some(site.url("/").into_bytes()), "{file}");
        }
        caller.end().await;
    }
}
