//! A scratch "everyday" browser with the real extension, and a user at it.

use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdout},
};

use super::{Agent, Home, LOOPBACK_ONLY, UNUSED_FEATURES, browser, eventually, fixture};

pub struct Everyday {
    user: Child,
    answers: Lines<BufReader<ChildStdout>>,
    unanswered: usize,
}

impl Everyday {
    pub async fn set_up(home: &Home, profile: &str, more: &[&str]) {
        assert!(
            cfg!(unix) || std::env::var_os("CI").is_some(),
            "this would replace your own bridge's registry entry; set CI=1 to allow it"
        );
        home.run(
            &[&["bridge", "setup", "--no-clients", "--user-data-dir", home.path.join(profile).to_str().unwrap()], more]
                .concat(),
        )
        .await
        .exits(0);
    }

    pub async fn launch(home: &Home, profile: &str, flags: &[&str]) -> Self {
        let mut command = home.command("node");
        // The browser does not have its clients' environment.
        command
            .env_remove("EDGE_BRIDGE_HOME")
            .kill_on_drop(false)
            .arg(fixture("browsers/everyday.mjs"))
            .arg(browser())
            .args(LOOPBACK_ONLY);
        command.args([
            "--headless",
            "--no-sandbox",
            "--no-first-run",
            "--disable-sync",
            &format!("--disable-features=msImplicitSignin,AutoDeElevate,{UNUSED_FEATURES}"),
            "--edge-skip-compat-layer-relaunch",
            "--do-not-de-elevate",
            "--window-size=1280,860",
            "about:blank",
        ]);
        command
            .arg(format!("--user-data-dir={}", home.path.join(profile).display()))
            .arg(format!("--load-extension={}", home.path.join("bridge").join("extension").display()));
        let mut user = command.args(flags).spawn().unwrap();
        let mut everyday = Self { answers: BufReader::new(user.stdout.take().unwrap()).lines(), user, unanswered: 0 };
        eventually("the extension connects", async || {
            everyday.in_worker("chrome.storage.session.get('connected')").await["connected"] == true
        })
        .await;
        eventually("the daemon listens", async || {
            !home.run(&["bridge", "status"]).await.err.contains("extension_offline")
        })
        .await;
        everyday
    }

    pub async fn start(home: &Home) -> (Self, Agent) {
        Self::start_with(home, &[]).await
    }

    pub async fn start_with(home: &Home, flags: &[&str]) -> (Self, Agent) {
        Self::set_up(home, "everyday", &[]).await;
        (Self::launch(home, "everyday", flags).await, Agent::spawn(home, &["bridge", "mcp"]).await)
    }

    /// Its daemon lets go of a tab after one idle second.
    pub async fn start_impatient(home: &Home) -> (Self, Agent) {
        Self::set_up(home, "everyday", &["--idle-seconds", "1"]).await;
        (Self::launch(home, "everyday", &[]).await, Agent::spawn(home, &["bridge", "mcp"]).await)
    }

    pub async fn is_attached(&mut self, tab: u64) -> bool {
        let probe = format!(
            "chrome.debugger.sendCommand({{tabId: {tab}}}, 'Page.getNavigationHistory').then(() => true, () => false)"
        );
        self.in_worker(&probe).await == true
    }

    pub async fn let_go_of(&mut self, tab: u64) {
        eventually("the tab is let go", async || !self.is_attached(tab).await).await;
    }

    pub async fn shows_icon(&mut self, title: &str) {
        eventually(title, async || self.in_worker("chrome.action.getTitle({})").await.to_string().contains(title))
            .await;
    }

    pub async fn order(&mut self, order: Value) -> Value {
        self.user.stdin.as_mut().unwrap().write_all(format!("{order}\n").as_bytes()).await.unwrap();
        // The answers to orders that were given up come first.
        self.unanswered += 1;
        loop {
            let answer = self.answers.next_line().await.unwrap().unwrap();
            self.unanswered -= 1;
            if self.unanswered == 0 {
                return serde_json::from_str(&answer).unwrap();
            }
        }
    }

    pub async fn in_worker(&mut self, code: &str) -> Value {
        self.order(json!({"in": "relay.js", "code": code})).await
    }

    /// Opens a tab in front, and gives its id once it has loaded.
    pub async fn open(&mut self, url: &str) -> u64 {
        let id = self.in_worker(&format!("chrome.tabs.create({})", json!({"url": url}))).await["id"].as_u64().unwrap();
        eventually("the tab loads", async || {
            self.in_worker(&format!("chrome.tabs.get({id})")).await["status"] == "complete"
        })
        .await;
        id
    }

    pub async fn active(&mut self) -> Value {
        self.in_worker("chrome.tabs.query({active: true, lastFocusedWindow: true})").await[0]["id"].clone()
    }

    pub async fn quit(mut self) {
        self.user.wait().await.unwrap();
    }
}
