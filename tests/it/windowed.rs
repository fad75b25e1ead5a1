//! What only a browser with a window does: start other programs, and print.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::{
    has,
    support::{Agent, Home, Screen, Site, reply},
};

const ROUTES: [&str; 9] = [
    "open('/away')",
    "location = '/away'",
    "frame({src: '/away'})",
    "frame({src: to})",
    "open(to)",
    "open('').location = to",
    "frame({sandbox: 'allow-scripts allow-popups', srcdoc: `<script>location = '${to}'</scr` + 'ipt>'})",
    "frame({sandbox: 'allow-scripts allow-top-navigation', srcdoc: `<script>top.location = '${to}'</scr` + 'ipt>'})",
    "Object.assign(document.createElement('a'), {href: to, target: '_blank'}).click()",
];

#[tokio::test]
async fn no_route_lets_a_page_start_another_program() {
    let (mut home, site) = (Home::new(), Site::start().await);
    let screen = Screen::start(&mut home).await;
    for opener in ["bin/xdg-email", "bin/xdg-open"] {
        let script = home.write(opener, "#!/bin/sh\necho \"$@\" >> \"$HOME/launched\"\n");
        std::fs::set_permissions(script, PermissionsExt::from_mode(0o755)).unwrap();
    }
    home.write("launched", "");
    home.set("PATH", format!("{}:{}", home.path.join("bin").display(), std::env::var("PATH").unwrap()));
    site.route("/away", |_| reply(302, &[("location", "mailto:a@b.test")], ""));
    let agent = Agent::private(&home).await;
    for route in ROUTES {
        let page = format!(
            "<button>Go</button><script>const to = 'mailto:a@b.test', frame = (how) => document.body.append(Object.assign(document.createElement('iframe'), how)); onclick = () => {route}</script>"
        );
        agent.ok("new_tab", json!({"url": site.page("/", &page)})).await;
        agent.ok("click", json!({"css": "button"})).await;
    }
    has!(agent.fails("navigation_failed", "navigate", json!({"url": site.url("/away")})).await, "stays where it was");
    agent.end().await;
    screen.end().await;
    assert_eq!(home.read("launched"), "");
}

#[tokio::test]
async fn a_page_is_saved_as_a_pdf() {
    let (mut home, site) = (Home::new(), Site::start().await);
    let screen = Screen::start(&mut home).await;
    let agent = Agent::private(&home).await;
    agent.go(site.page("/", "<h1>Quarterly report</h1><script>print()</script>")).await;
    let path = agent.ok("save", json!({"file": "report.pdf"})).await["path"].clone();
    has!(agent.ok("fetch_text", json!({"path": path})).await, "Quarterly report");
    agent.end().await;
    screen.end().await;
}
