//! Where browsers, their profiles and programs live on each system.

use std::path::{Path, PathBuf};

use super::Os;
use crate::error::{Code, Result};

const DATA_FOLDER: &str = "edge-automation-mcp";

#[derive(Clone, Debug)]
pub struct Places {
    pub os: Os,
    pub home: PathBuf,
    /// `%LOCALAPPDATA%`, `Application Support` or `~/.local/share`.
    pub local_data: PathBuf,
    /// `%APPDATA%`, `Application Support` or `~/.config`.
    pub config: PathBuf,
    /// Where the system says that it is. OneDrive moves it.
    pub documents: PathBuf,
    /// Both Program Files folders and the Windows folder, or their like.
    pub system: Vec<PathBuf>,
}

impl Places {
    pub fn current() -> Result<Self> {
        let dirs =
            directories::BaseDirs::new().ok_or_else(|| Code::IoError.because("This user has no home folder."))?;
        Ok(Self {
            os: Os::CURRENT,
            home: dirs.home_dir().into(),
            local_data: dirs.data_local_dir().into(),
            config: dirs.config_dir().into(),
            documents: directories::UserDirs::new()
                .and_then(|own| Some(own.document_dir()?.into()))
                .unwrap_or_else(|| dirs.home_dir().join("Documents")),
            system: super::system_folders(),
        })
    }

    pub fn own_data(&self, name: &str) -> PathBuf {
        self.local_data.join(DATA_FOLDER).join(name)
    }

    /// Installed as a Windows package, Claude Desktop and its children make their new AppData folders in here.
    pub fn package_caches(&self) -> Vec<PathBuf> {
        let packages = std::fs::read_dir(self.local_data.join("Packages")).into_iter().flatten().flatten();
        packages
            .filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"))
            .map(|package| package.path().join("LocalCache"))
            .collect()
    }

    fn profile_in_package(&self) -> Option<PathBuf> {
        let mut copies =
            self.package_caches().into_iter().map(|cache| cache.join("Local").join(DATA_FOLDER).join("profile"));
        copies.find(|copy| copy.is_dir())
    }

    /// The usual folder, unless the only profile is one that a package's child made. It sees that at the usual place.
    pub fn default_profile(&self) -> PathBuf {
        let usual = self.own_data("profile");
        self.profile_in_package().filter(|_| !usual.is_dir()).unwrap_or(usual)
    }

    /// The profile that a package's children get when they ask for `path`, if that is another.
    pub fn hidden_profile(&self, path: &Path) -> Option<PathBuf> {
        let real = |path: &Path| dunce::canonicalize(path).ok();
        self.profile_in_package().filter(|copy| path == self.own_data("profile") && real(copy) != real(path))
    }

    /// Edge's channels first, then the browsers that can stand in for it. A bare name is looked up in `PATH`.
    pub fn browsers(&self) -> Vec<PathBuf> {
        match self.os {
            Os::Windows => {
                let edges = ["Edge", "Edge Beta", "Edge Dev", "Edge SxS"]
                    .map(|edge| format!(r"Microsoft\{edge}\Application\msedge.exe"));
                let others = [r"Google\Chrome", "Chromium"].map(|other| format!(r"{other}\Application\chrome.exe"));
                let roots = || self.system.iter().chain([&self.local_data]);
                edges.iter().chain(&others).flat_map(|program| roots().map(move |root| root.join(program))).collect()
            }
            Os::Mac => [
                "Microsoft Edge",
                "Microsoft Edge Beta",
                "Microsoft Edge Dev",
                "Microsoft Edge Canary",
                "Google Chrome",
                "Chromium",
            ]
            .iter()
            .flat_map(|app| {
                [Path::new("/"), &self.home]
                    .map(|root| root.join(format!("Applications/{app}.app/Contents/MacOS/{app}")))
            })
            .collect(),
            Os::Linux => [
                "/opt/microsoft/msedge/msedge",
                "microsoft-edge",
                "/opt/microsoft/msedge-beta/msedge",
                "/opt/microsoft/msedge-dev/msedge",
                "/opt/microsoft/msedge-canary/msedge",
                "google-chrome",
                "/opt/google/chrome/chrome",
                "chromium",
                "chromium-browser",
                "/usr/bin/chromium",
            ]
            .map(PathBuf::from)
            .into(),
        }
    }

    /// The user data folders of Edge (the first is Stable's), Chrome and Chromium.
    pub fn chromium_profiles(&self) -> Vec<PathBuf> {
        let (root, names, suffix) = match self.os {
            Os::Windows => (
                &self.local_data,
                "Microsoft/Edge,Microsoft/Edge Beta,Microsoft/Edge Dev,Microsoft/Edge SxS,Google/Chrome,Google/Chrome Beta,Google/Chrome Dev,Google/Chrome SxS,Chromium",
                "/User Data",
            ),
            Os::Mac => (
                &self.config,
                "Microsoft Edge,Microsoft Edge Beta,Microsoft Edge Dev,Microsoft Edge Canary,Google/Chrome,Google/Chrome Beta,Google/Chrome Dev,Google/Chrome Canary,Chromium",
                "",
            ),
            Os::Linux => (
                &self.config,
                "microsoft-edge,microsoft-edge-beta,microsoft-edge-dev,microsoft-edge-canary,google-chrome,google-chrome-beta,google-chrome-unstable,google-chrome-canary,chromium",
                "",
            ),
        };
        names.split(',').map(|name| root.join(format!("{name}{suffix}"))).collect()
    }

    /// Every folder that holds a daily profile, installed or not.
    pub fn daily_profiles(&self) -> Vec<PathBuf> {
        let mut folders = self.chromium_profiles();
        match self.os {
            Os::Windows => folders.extend([
                self.local_data.join("BraveSoftware"),
                self.local_data.join("Mozilla/Firefox"),
                self.config.join("Mozilla/Firefox"),
            ]),
            Os::Mac => folders.extend(["BraveSoftware", "Firefox"].map(|name| self.config.join(name))),
            Os::Linux => {
                folders.extend(["BraveSoftware", "mozilla"].map(|name| self.config.join(name)));
                // A client may start us with another XDG_CONFIG_HOME than the desktop's.
                let usual: Vec<_> = folders
                    .iter()
                    .filter_map(|folder| Some(self.home.join(".config").join(folder.file_name()?)))
                    .collect();
                folders.extend(usual);
                folders.extend(
                    [".mozilla", "snap/chromium", "snap/firefox", "snap/brave"].map(|name| self.home.join(name)),
                );
                let flatpaks = [
                    "com.microsoft.Edge",
                    "com.google.Chrome",
                    "org.chromium.Chromium",
                    "com.brave.Browser",
                    "org.mozilla.firefox",
                ];
                folders.extend(flatpaks.map(|id| self.home.join(".var/app").join(id)));
            }
        }
        folders
    }

    /// Where programs keep their own data, tokens included. On Linux that is in dot-folders.
    pub fn application_data(&self) -> Vec<PathBuf> {
        match self.os {
            Os::Windows => vec![self.home.join("AppData"), self.local_data.clone(), self.config.clone()],
            Os::Mac => vec![self.home.join("Library")],
            Os::Linux => Vec::new(),
        }
    }

    /// The one part of that where a user's own files lie.
    pub fn temporary_files(&self) -> Option<PathBuf> {
        (self.os == Os::Windows).then(|| self.local_data.join("Temp"))
    }

    /// Folders whose files are run as programs, or at start-up.
    pub fn program_folders(&self) -> Vec<PathBuf> {
        let own = match self.os {
            Os::Windows => vec![
                // It has Office's start-up folders too.
                self.config.join("Microsoft"),
                self.local_data.join("Programs"),
                self.local_data.join("Microsoft/WindowsApps"),
                self.documents.join("PowerShell"),
                self.documents.join("WindowsPowerShell"),
                self.home.join("Documents/PowerShell"),
                self.home.join("Documents/WindowsPowerShell"),
            ],
            Os::Mac => ["Library/LaunchAgents", "Applications", "bin"].map(|name| self.home.join(name)).into(),
            Os::Linux => vec![
                self.config.join("autostart"),
                self.config.join("systemd"),
                self.local_data.join("applications"),
                self.home.join("bin"),
            ],
        };
        own.into_iter().chain(self.system.iter().cloned()).collect()
    }
}
