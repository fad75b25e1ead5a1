//! Several of our processes on one profile.

use serde_json::json;

use crate::{
    has,
    support::{Agent, Home, PROGRAM, Site, eventually},
};

#[tokio::test]
async fn a_second_client_shares_the_browser_in_tabs_of_its_own() {
    let (home, site) = (Home::new(), Site::start().await);
    let (sign_in, whoami) = site.with_login();
    let (host, guest) = (Agent::private(&home).await, Agent::private(&home).await);
    host.go(&sign_in).await;
    host.ok("new_tab", json!({})).await;
    has!(guest.fails("profile_in_use", "start", json!({})).await, "profile_dir is already in use", "share");
    Agent::spawn(&home, &["--no-share"]).await.fails("profile_in_use", "snapshot", json!({})).await;

    guest.go(&whoami).await;
    has!(guest.snapshot().await, "session=1");
    assert_eq!(guest.ok("list_tabs", json!({})).await.as_array().unwrap().len(), 1);
    guest.fails("tab_not_found", "close_tab", json!({"tab_id": "tab-2"})).await;
    has!(home.run(&["fetch", "get", &whoami]).await.exits(0).out, "session=1");
    guest.ok("close", json!({})).await;
    let tabs = host.ok("list_tabs", json!({})).await;
    assert_eq!((tabs.as_array().unwrap().len(), &tabs[0]["url"]), (2, &json!(sign_in)));

    guest.go(&whoami).await;
    host.end().await;
    guest.fails("browser_closed", "snapshot", json!({})).await;
    guest.go(&whoami).await;
    has!(guest.snapshot().await, "session=1");
    guest.end().await;
}

#[tokio::test]
async fn a_command_hands_the_profile_to_a_server_and_carries_on() {
    let (home, site) = (Home::new(), Site::start().await);
    let slow = site.page("/slow", "<p>Worth the wait") + "?late=3000";
    let command = home.command(PROGRAM).args(["fetch", "get", &slow]).spawn().unwrap();
    site.asked_for("/slow").await;
    let server = Agent::private(&home).await;
    assert_eq!(server.ok("start", json!({})).await, "tab-1");
    eventually("the command asks again, as a guest", async || site.requests("/slow").len() == 2).await;
    server.end().await;
    let output = command.wait_with_output().await.unwrap();
    assert_eq!((output.status.code(), String::from_utf8(output.stdout).unwrap().trim()), (Some(0), "Worth the wait"));
}

#[tokio::test]
async fn commands_started_together_all_finish() {
    let (home, site) = (Home::new(), Site::start().await);
    let arguments = ["fetch", "get", &site.page("/", "<p>Shared")];
    for ran in futures::future::join_all((0..4).map(|_| home.run(&arguments))).await {
        assert_eq!(ran.exits(0).out, "Shared\n");
    }
}
