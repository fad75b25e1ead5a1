//! `EDGE_AUTOMATION_LOG`.

use serde_json::json;

use crate::{
    has,
    support::{Everyday, Home, PROGRAM, Site},
};

const FORM: &str = "<form><input id=a name=a oninput='console.log(document.title = value)'></form>";

#[track_caller]
fn assert_traced_discreetly(log: &str) {
    has!(log, "-> ", "<- ", "Page.navigate", "Input.dispatchKeyEvent", "Network.responseReceived");
    for private in ["quince", "medlar", "KeyQ", "\"q\"", "session=1", "lasting"] {
        assert!(!log.contains(private), "{:?}", log.lines().find(|line| line.contains(private)));
    }
}

#[tokio::test]
async fn a_trace_shows_the_protocol_without_cookies_or_written_text() {
    let (mut home, site) = (Home::new(), Site::start().await);
    let (sign_in, form) = (site.with_login().0, site.page("/form", FORM));
    let lines = [
        format!("navigate {}", json!({"url": sign_in})),
        format!("navigate {}", json!({"url": form})),
        r##"fill {"css": "#a", "value": "medlar"}"##.into(),
        r##"type {"css": "#a", "text": "quince\n"}"##.into(),
    ]
    .join("\n");
    assert!(!home.run_as(PROGRAM, &["cli"], lines.as_bytes()).await.exits(0).err.contains("Page.navigate"));
    home.set("EDGE_AUTOMATION_LOG", "cdp=trace");
    let ran = home.run_as(PROGRAM, &["cli"], lines.as_bytes()).await.exits(0);
    has!(ran.out, "?a=medlarquince");
    assert_traced_discreetly(&ran.err);
    has!(home.run(&["--log", "cdp=loud", "cli"]).await.exits(3).err, "EDGE_AUTOMATION_LOG");
}

#[tokio::test]
async fn the_daemon_traces_into_its_log_where_setup_asked_for_that() {
    let (home, site) = (Home::new(), Site::start().await);
    Everyday::set_up(&home, "everyday", &["--log", "cdp=trace"]).await;
    let browser = Everyday::launch(&home, "everyday", &[]).await;
    for command in [
        &["nav", &site.with_login().0][..],
        &["nav", &site.page("/form", FORM)],
        &["fill", "#a", "medlar"],
        &["type", "quince\n"],
    ] {
        home.run(&[&["bridge"], command].concat()).await.exits(0);
    }
    browser.quit().await;
    assert_traced_discreetly(&home.read("bridge/daemon.log"));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn an_event_that_cannot_be_read_is_logged() {
    use crate::support::{browser, fixture};

    let (mut home, site) = (Home::new(), Site::start().await);
    home.set("EDGE_AUTOMATION_BROWSER", fixture("browsers/faulty.mjs"))
        .set("REAL_BROWSER", browser())
        .set("GARBLE", "Network.responseReceived");
    let navigate = format!("navigate {}", json!({"url": site.page("/", "<p>Here")}));
    has!(
        home.run_as(PROGRAM, &["cli"], navigate.as_bytes()).await.exits(0).err,
        "cannot read Network.responseReceived"
    );
}
