//! A scratch home, and the binary run inside it with nothing but loopback in reach.

use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    process::Stdio,
};

use serde_json::{Value, json};
use tokio::{io::AsyncWriteExt, process::Command};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_edge-profile-mcp");
pub const LOOPBACK_ONLY: [&str; 5] = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--use-mock-keychain",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
];

/// The address bar's pop-ups take a process of their own in every browser that starts, and no test looks at them.
pub const UNUSED_FEATURES: &str = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,Translate,MediaRouter";

pub fn browser() -> PathBuf {
    let edges = [
        r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
        "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
        "microsoft-edge",
    ];
    let configured = std::env::var("EDGE_AUTOMATION_BROWSER").ok();
    let mut candidates = configured.as_deref().into_iter().chain(edges).chain(["chromium", "chromium-browser"]);
    candidates.find_map(|name| which::which(name).ok()).expect("the tests need Edge or Chromium")
}

pub struct Home {
    pub path: PathBuf,
    variables: Vec<(String, OsString)>,
    _folder: tempfile::TempDir,
}

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn json(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {line}"))).collect()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout: {}\nstderr: {}", self.out, self.err);
        self
    }
}

impl Home {
    pub fn new() -> Self {
        Self::under(std::env::var_os("TEST_HOMES").map_or_else(std::env::temp_dir, PathBuf::from))
    }

    /// `TEST_HOMES` may be in a system folder, where `start` takes no folder of a caller's.
    #[cfg(target_os = "linux")]
    pub fn in_temp() -> Self {
        Self::under(std::env::temp_dir())
    }

    fn under(parent: PathBuf) -> Self {
        let folder = tempfile::Builder::new().prefix("家 home").tempdir_in(parent).unwrap();
        let path = dunce::canonicalize(folder.path()).unwrap();
        let mut home = Self { path: path.clone(), variables: Vec::new(), _folder: folder };
        home.set("HOME", &path)
            .set("EDGE_AUTOMATION_PROFILE_DIR", path.join("profile"))
            .set("EDGE_AUTOMATION_CACHE_DIR", path.join("cache"));
        home.set("EDGE_BRIDGE_HOME", path.join("bridge"))
            .set("EDGE_AUTOMATION_JOBS_DIR", path.join("jobs"))
            .set("EDGE_AUTOMATION_HEADLESS", "1")
            .set("EDGE_AUTOMATION_BROWSER", browser());
        // The developer's own keyring is out of reach.
        home.set("DBUS_SESSION_BUS_ADDRESS", "unix:path=/nonexistent");
        home.set_browser_flags(&[]);
        for engine in ["BING", "SO360", "SOGOU"] {
            home.set(&format!("EDGE_AUTOMATION_{engine}_URL"), "http://127.0.0.1:1");
        }
        home
    }

    /// Beside those that keep the browser on loopback.
    pub fn set_browser_flags(&mut self, flags: &[&str]) {
        let quoted: Vec<_> = LOOPBACK_ONLY.iter().chain(flags).map(|flag| format!("\"{flag}\"")).collect();
        self.set("EDGE_AUTOMATION_BROWSER_ARGS", quoted.join(" "));
    }

    pub fn set(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.variables.push((name.into(), value.as_ref().into()));
        self
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    /// Zooms every site in a profile that is not in use, as the browser's settings do.
    pub fn zoom(&self, profile: &str, factor: f64) {
        let preferences = json!({"partition": {"default_zoom_level": {"x": factor.log(1.2)}}});
        self.write(&format!("{profile}/Default/Preferences"), preferences.to_string());
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        std::fs::read_to_string(self.path.join(name)).unwrap()
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        let mut names: Vec<_> = std::fs::read_dir(self.path.join(name))
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os().filter(|(name, _)| {
            ["EDGE_", "XDG_", "CLAUDE_", "CODEX_", "COPILOT_", "GEMINI_", "KIMI_", "QWEN_"]
                .iter()
                .any(|prefix| name.to_string_lossy().starts_with(prefix))
        }) {
            command.env_remove(name);
        }
        command
            .envs(self.variables.iter().cloned())
            .current_dir(&self.path)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .kill_on_drop(true);
        command
    }

    pub async fn run_as(&self, program: impl AsRef<OsStr>, arguments: &[&str], input: &[u8]) -> Ran {
        let mut child = self.command(program).args(arguments).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let (_, output) = tokio::join!(async move { stdin.write_all(input).await }, child.wait_with_output());
        let output = output.unwrap();
        Ran {
            code: output.status.code().unwrap(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }

    pub async fn run(&self, arguments: &[&str]) -> Ran {
        self.run_as(PROGRAM, arguments, b"").await
    }
}
