//! Secrets in the Secret Service, on a session bus and a keyring of the test's own.

use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::{
    has,
    support::{Agent, Home, PROGRAM, Site, eventually},
};

/// It starts no service by itself, so the keyring is the one that the test has unlocked.
const BUS: &str = r#"<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
    <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"#;

#[tokio::test]
async fn a_secret_goes_into_the_secret_service_and_no_file() {
    let (mut home, site) = (Home::new(), Site::start().await);
    home.write("bus.conf", BUS);
    let mut bus = home.command("dbus-daemon").args(["--config-file=bus.conf", "--print-address"]).spawn().unwrap();
    let address = BufReader::new(bus.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    home.set("DBUS_SESSION_BUS_ADDRESS", address);
    let arguments = ["--foreground", "--unlock", "--components=secrets"];
    let mut keyring = home.command("gnome-keyring-daemon").args(arguments).spawn().unwrap();
    keyring.stdin.take().unwrap().write_all(b"unlock").await.unwrap();

    let set = ["secret", "set", "crm", "--site", &site.url("")];
    let is_taken =
        async || home.run_as(PROGRAM, &set, "pa55-密码".as_bytes()).await.out.ends_with("in the Secret Service.\n");
    eventually("the keyring takes it", is_taken).await;
    assert!(!home.read(".local/share/edge-automation-mcp/.secrets/secrets.json").contains("pa55"));
    home.set_browser_flags(&["--password-store=basic"]);
    let agent = Agent::private(&home).await;
    agent.go(site.page("/", "<input type=password aria-label=Key oninput='this.after(value == `pa55-密码`)'>")).await;
    has!(agent.ok("fill", json!({"target": "Key", "secret": "crm"})).await["changes"], "true");
    agent.end().await;
    home.run(&["secret", "remove", "crm"]).await.exits(0);
}
