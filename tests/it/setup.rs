//! `setup`, `doctor` and `login`, in a scratch home.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{
    has,
    support::{Agent, Home, PROGRAM},
};

pub const CONFIG: &str = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };

/// Links are made beside the program, so it is moved out of the build folder. `cp` holds no file open in this process.
pub fn install(home: &Home) -> PathBuf {
    let program = home.write("bin/edge-profile-mcp", "");
    std::fs::remove_file(&program).unwrap();
    assert!(std::process::Command::new("cp").arg(PROGRAM).arg(&program).status().unwrap().success());
    program
}

#[tokio::test]
async fn setup_keeps_what_was_there_and_can_be_undone() {
    let home = Home::new();
    let program = install(&home);
    let run = async |arguments: &[&str]| home.run_as(&program, arguments, b"").await;
    let originals = [
        (
            format!("{CONFIG}/Code/User/mcp.json"),
            "{\r\n\t// 我的服务器\r\n\t\"servers\": {\r\n\t\t\"z\": {\"command\": \"z\"}, /* last */\r\n\t},\r\n\t\"inputs\": []\r\n}\r\n",
        ),
        (".claude.json".into(), "{\n  \"z\": 1.50,\n  \"a\": 12345678901234567890\n}\n"),
        (".codex/config.toml".into(), "# mine\r\nmodel = \"m\"\r\n\r\n[mcp_servers.z]\r\ncommand = \"z\" # last\r\n"),
        (".gemini/settings.json".into(), "{ \"broken\": "),
    ];
    originals.iter().for_each(|(path, text)| drop(home.write(path, text)));
    home.write(".cursor/other", "");
    let all = || originals.each_ref().map(|(path, _)| home.read(path));
    let before = all();

    has!(run(&["setup", "--dry-run"]).await.out, "would register");
    assert_eq!((all(), home.list("bin").len(), home.list(".cursor").len()), (before.clone(), 1, 1));
    has!(run(&["setup", "--download-dir", "下载"]).await.exits(1).out, "settings.json was left alone");
    let after = all();
    has!(after[0], "// 我的服务器", "/* last */", "\"type\": \"stdio\"");
    assert!(
        after[1].starts_with("{\n  \"z\": 1.50,\n  \"a\": 12345678901234567890,")
            && after[2].starts_with(originals[2].1)
            && after[3] == before[3]
    );
    has!(after[2], "[mcp_servers.edge-profile-mcp]\r\n");
    let entry =
        json!({"command": program, "args": [], "env": {"EDGE_AUTOMATION_DOWNLOAD_DIR": home.path.join("下载")}});
    assert_eq!(
        serde_json::from_str::<Value>(&home.read(".cursor/mcp.json")).unwrap(),
        json!({"mcpServers": {"edge-profile-mcp": entry}})
    );
    assert_eq!((home.read(".claude.json.edge-profile-mcp.bak"), home.list(".codeium").len()), (before[1].clone(), 0));
    assert!(!after.concat().contains("bridge"));
    has!(home.run_as(home.path.join("bin/edge-fetch"), &["--help"], b"").await.exits(0).out, "Read the text or links");

    has!(run(&["setup"]).await.out, "already registered");
    assert_eq!((all(), home.list(".codex").len(), home.list("bin").len()), (after, 2, 6));
    run(&["setup", "--undo"]).await;
    assert_eq!((all(), home.list("bin").len()), (before, 1));
    assert_eq!(
        serde_json::from_str::<Value>(&run(&["setup", "--print", "vscode"]).await.exits(0).out).unwrap()["servers"]["edge-profile-mcp"]
            ["command"],
        json!(program)
    );

    has!(run(&["bridge", "setup"]).await.out, "edge://extensions");
    assert_eq!(
        serde_json::from_str::<Value>(&home.read(".cursor/mcp.json")).unwrap()["mcpServers"]["edge-bridge"]["args"],
        json!(["bridge", "mcp"])
    );
}

#[tokio::test]
async fn doctor_tells_faults_from_notes() {
    let home = Home::new();
    let program = install(&home);
    let server = Agent::private(&home).await;
    server.ok("start", json!({})).await;
    has!(
        home.run_as(&program, &["doctor"], b"").await.exits(0).out,
        "started and answered",
        "a tab was opened and read",
        &format!("process {}", server.server.id().unwrap()),
        "note   bridge: not set up"
    );
    has!(home.run(&["login"]).await.exits(2).err, "already in use", "call close");
    server.end().await;
    home.write("profile/Default/Preferences", r#"{"account_info": [{"email": "a@b.test"}]}"#);
    has!(home.run_as(&program, &["doctor"], b"").await.exits(0).out, "note   account", "one of its maker's sites is");
    home.write("profile/Local State", r#"{"profile": {"info_cache": {"Default": {"user_name": "a@b.test"}}}}"#);
    std::os::unix::fs::symlink("moved-away", home.path.join("bin/edge-search")).unwrap();
    has!(
        home.run_as(&program, &["doctor"], b"").await.exits(1).out,
        "FAULT  account",
        "delete the profile's folder",
        "FAULT  commands: stale links: edge-search. Run"
    );
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_login_by_hand_is_there_for_the_next_run() {
    use crate::support::{Screen, Site, processes};
    let (mut home, site) = (Home::new(), Site::start().await);
    let screen = Screen::start(&mut home).await;
    let (sign_in, whoami) = site.with_login();
    let page = site.page(
        "/by-hand",
        &format!("<script>fetch('{sign_in}').then(() => fetch('/done?' + navigator.webdriver))</script>"),
    );
    let mut login = home.command(PROGRAM).args(["login", &page]).spawn().unwrap();
    site.asked_for("/done?false").await;
    let agent = Agent::private(&home).await;
    has!(agent.fails("profile_in_use", "snapshot", json!({})).await, "login");
    let (browser, flags) =
        processes::of_private_browser(&home).into_iter().find(|(_, line)| !line.contains("--type=")).unwrap();
    assert!(!flags.contains("remote-debugging"));
    // The browser takes this signal as it takes Exit from its menu.
    processes::signal(browser, libc::SIGINT);
    assert!(login.wait().await.unwrap().success());

    agent.ok("start", json!({"headless": false})).await;
    agent.go(whoami).await;
    has!(agent.snapshot().await, "session=1");
    assert_eq!(
        (agent.ok("list_tabs", json!({})).await.as_array().unwrap().len(), site.requests("/by-hand").len()),
        (1, 1)
    );
    agent.end().await;
    screen.end().await;
}

#[tokio::test]
async fn a_browser_that_lets_no_tab_be_driven_is_named_at_once() {
    let home = Home::new();
    home.write("profile/edge-profile-mcp.lock", "");
    home.write("profile/Default/Preferences", r#"{"devtools": {"availability": 2}}"#);
    let agent = Agent::private(&home).await;
    has!(agent.fails("launch_failed", "snapshot", json!({})).await, "DeveloperToolsAvailability");
    agent.end().await;
    has!(home.run(&["doctor"]).await.exits(1).out, "FAULT  page", "DeveloperToolsAvailability");
}

#[tokio::test]
async fn a_profile_inside_a_clients_package_is_used_and_a_second_one_named() {
    let mut home = Home::new();
    home.set("EDGE_AUTOMATION_PROFILE_DIR", "");
    let data = if cfg!(target_os = "macos") { CONFIG } else { ".local/share" };
    let in_package = format!("{data}/Packages/Claude_abc/LocalCache/Local/edge-automation-mcp/profile");
    home.write(&format!("{in_package}/edge-profile-mcp.lock"), "");
    has!(home.run(&["doctor"]).await.exits(0).out, &in_package);
    assert!(
        home.list(&in_package).contains(&"Default".into())
            && home.list(data).iter().all(|name| name != "edge-automation-mcp")
    );
    home.write(&format!("{data}/edge-automation-mcp/profile/edge-profile-mcp.lock"), "");
    has!(home.run(&["doctor"]).await.exits(1).out, "FAULT  profile: Claude Desktop has another one", &in_package);
}

/// On other systems, a program that was changed by hand has lost its signature.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_daemon_makes_way_for_the_program_that_replaced_its_own() {
    let home = Home::new();
    let program = install(&home);
    let profile = home.path.join("everyday");
    home.run_as(&program, &["bridge", "setup", "--no-clients", "--user-data-dir", profile.to_str().unwrap()], b"")
        .await
        .exits(0);
    let browser = crate::support::Everyday::launch(&home, "everyday", &[]).await;
    // `sed` puts a new file in the old one's place, as an installer does.
    let another_build = ["-i", r"s/\(edge-profile-mcp build \)[0-9a-f]\{8\}/\100000000/g", program.to_str().unwrap()];
    home.run_as("sed", &another_build, b"").await.exits(0);
    let is_served = async || home.run_as(&program, &["bridge", "tabs"], b"").await.code == 0;
    crate::support::eventually("the new program has a daemon of its own", is_served).await;
    has!(home.run(&["bridge", "tabs"]).await.exits(2).err, "extension_outdated", "restart this client");
    browser.quit().await;
}
