//! A profile, a cache and a bridge folder, as each release left them.

use std::{fs, path::Path};

use serde_json::json;

use crate::{
    has,
    support::{Agent, Everyday, Home, Site, fixture, ref_in},
};

pub fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

/// A home for each release.
fn stored_homes() -> Vec<Home> {
    let releases = fs::read_dir(fixture("released/stored")).unwrap();
    let home_with = |release: fs::DirEntry| {
        let home = Home::new();
        copy(&release.path(), &home.path);
        home
    };
    let homes: Vec<_> = releases.map(Result::unwrap).map(home_with).collect();
    assert!(homes.len() >= 2);
    homes
}

fn first_ref_number(snapshot: &str) -> u64 {
    ref_in(snapshot, "button", 0).unwrap()[1..].parse().unwrap()
}

#[tokio::test]
async fn a_stored_profile_and_cache_open_whole() {
    for home in stored_homes() {
        open_profile_and_cache(home).await;
    }
}

async fn open_profile_and_cache(mut home: Home) {
    let site = Site::start().await;
    let rule = format!("--host-resolver-rules=MAP stored.test 127.0.0.1:{}, MAP * ~NOTFOUND", site.port);
    home.set_browser_flags(&[&rule]);
    site.page("/", "<title>Stored</title><button>Go</button><script>document.write(navigator.languages)</script>");
    site.page("/article", "<title>Stored</title><p>Words that were saved.");
    let (names, last_ref) = (home.list("cache"), home.read("profile/edge-profile-mcp.refs").parse::<u64>().unwrap());
    let saved = home.read(format!("cache/{}", names[0]));

    let agent = Agent::private(&home).await;
    agent.go("http://stored.test/").await;
    let snapshot = agent.snapshot().await;
    has!(snapshot, "zh-CN");
    assert!(first_ref_number(&snapshot) > last_ref, "{snapshot}");
    let fetched = agent.ok("fetch_text", json!({"url": "http://stored.test/article"})).await;
    assert_eq!((home.list("cache"), home.read(fetched["path"].as_str().unwrap())), (names, saved));
    agent.end().await;
}

#[tokio::test]
async fn a_stored_bridge_folder_works_without_a_new_setup() {
    for home in stored_homes() {
        use_bridge_folder(home).await;
    }
}

async fn use_bridge_folder(home: Home) {
    let site = Site::start().await;
    let host = "io.github.edge_profile_mcp.bridge.json";
    let here = |name: &str| {
        home.read(name).replace("{home}", home.path.to_str().unwrap()).replace("{program}", crate::support::PROGRAM)
    };
    home.write("bridge/extension/setup.json", here("bridge/extension/setup.json"));
    home.write(&format!("everyday/NativeMessagingHosts/{host}"), here(&format!("bridge/{host}")));
    let last_ref: u64 = home.read("bridge/refs").parse().unwrap();

    let browser = Everyday::launch(&home, "everyday", &[]).await;
    let agent = Agent::spawn(&home, &["bridge", "mcp"]).await;
    agent.ok("edge_tab_new", json!({"url": site.page("/", "<button onclick='this.after(`Done`)'>Go</button>")})).await;
    let snapshot = agent.ok("edge_snapshot", json!({})).await;
    assert!(first_ref_number(snapshot.as_str().unwrap()) > last_ref, "{snapshot}");
    has!(agent.ok("edge_click", json!({"target": "Go"})).await["changes"], "Done");
    agent.end().await;
    browser.quit().await;
}
