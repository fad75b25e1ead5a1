//! The private profile: its lock, and the note that says who holds it.

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    time::{SystemTime, UNIX_EPOCH},
};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{flags::Purpose, preferences};
use crate::{
    error::{Code, Error, Result},
    files::{self, folders::PROFILE_LOCK},
    platform::{self, Os},
    surrogates,
};

/// Apart from the lock, because Windows lets nobody read a locked file.
const HOLDER_NOTE: &str = "edge-profile-mcp.json";
const SECONDS_FROM_1601_TO_1970: u64 = 11_644_473_600;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The MCP server, or the `cli` session.
    Server,
    /// `fetch`, `search` or `doctor`, which give way to a server.
    Command,
    Login,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Holder {
    pub pid: u32,
    pub role: Role,
    /// Where it shares its browser, if it does.
    pub endpoint: Option<String>,
}

impl Holder {
    pub fn of(profile: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(profile.join(HOLDER_NOTE)).ok()?).ok()
    }
}

pub fn in_use(profile: &Path, holder: Option<&Holder>, could_share: bool) -> Error {
    let detail = match holder {
        Some(Holder { pid, role: Role::Login, .. }) => {
            format!("`edge-profile-mcp login` (process {pid}). Close its window first")
        }
        Some(Holder { pid, endpoint: Some(_), .. }) if could_share => format!(
            "edge-profile-mcp (process {pid}). To share its browser, call tools without start and without --no-share; otherwise have that client call close, or use another profile_dir"
        ),
        Some(Holder { pid, .. }) => format!(
            "edge-profile-mcp (process {pid}). Have its client call close, end that process, or use another profile_dir"
        ),
        None => "a browser that is still running. Close it, or use another profile_dir".into(),
    };
    Code::ProfileInUse.because(format!("profile_dir is already in use: {} is held by {detail}.", profile.display()))
}

pub struct Profile {
    pub path: PathBuf,
    _lock: File,
    /// The outermost folder that we made, until a browser has run in it.
    made: Option<PathBuf>,
}

impl Profile {
    /// None where another process of ours holds it.
    pub fn try_lock(path: &Path) -> Result<Option<Self>> {
        let made = path.ancestors().take_while(|folder| !folder.exists()).last().map(Path::to_owned);
        files::create_private_dir(path)?;
        let lock_path = path.join(PROFILE_LOCK);
        let lock = File::options()
            .create(true)
            .truncate(false)
            .write(true)
            .open(&lock_path)
            .map_err(|cause| Error::io("open", &lock_path, cause))?;
        match lock.try_lock() {
            Ok(()) => {
                fs::remove_file(path.join(HOLDER_NOTE)).ok();
                Ok(Some(Self { path: path.to_owned(), _lock: lock, made }))
            }
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(Error::io("lock", &lock_path, cause)),
        }
    }

    pub fn announce(&self, role: Role, endpoint: Option<String>) -> Result<()> {
        let holder = Holder { pid: std::process::id(), role, endpoint };
        files::write_atomically(&self.path.join(HOLDER_NOTE), json!(holder).to_string().as_bytes())
    }

    pub fn prepare(&self, purpose: Purpose) -> Result<()> {
        // The flag that keeps session cookies would also bring back the last run's tabs.
        for sessions in ["Sessions", "Sessions_Encrypted"] {
            fs::remove_dir_all(self.path.join("Default").join(sessions)).ok();
        }
        preferences::set(&self.path, purpose)?;
        self.seed()
    }

    /// Without this, Edge tests a new profile's Windows account for a blank password, which counts as a failed logon.
    fn seed(&self) -> Result<()> {
        let local_state = self.path.join("Local State");
        if Os::CURRENT != Os::Windows || local_state.exists() {
            return Ok(());
        }
        let seconds =
            SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() + SECONDS_FROM_1601_TO_1970;
        let state = json!({"password_manager": {"os_password_blank": false, "os_password_last_changed": (seconds * 1_000_000).to_string()}});
        files::write_atomically(&local_state, state.to_string().as_bytes())
    }

    /// From now on the folder stays, even though we made it.
    pub fn keep(&mut self) {
        self.made = None;
    }

    pub fn has_running_browser(&self) -> bool {
        platform::browser_holds(&self.path)
    }
}

impl Drop for Profile {
    fn drop(&mut self) {
        fs::remove_file(self.path.join(HOLDER_NOTE)).ok();
        if let Some(made) = &self.made {
            fs::remove_dir_all(&self.path).ok();
            for parent in self.path.ancestors().skip(1).take_while(|parent| parent.starts_with(made)) {
                fs::remove_dir(parent).ok();
            }
        }
    }
}

/// Which Microsoft or Google account a profile has.
#[derive(Debug, PartialEq)]
pub enum Account {
    None,
    /// One of the maker's sites is signed in.
    OfSite,
    /// The browser itself is, and may sync.
    OfBrowser,
}

pub fn account(profile: &Path) -> Account {
    let read = |name: &str| {
        let mut bytes = fs::read(profile.join(name)).unwrap_or_default();
        surrogates::mend(&mut bytes);
        serde_json::from_slice::<Value>(&bytes).unwrap_or_default()
    };
    let known = &read("Local State")["profile"]["info_cache"]["Default"];
    if ["gaia_id", "user_name"].iter().any(|name| known[name].as_str().is_some_and(|text| !text.is_empty())) {
        return Account::OfBrowser;
    }
    if read("Default/Preferences")["account_info"].get(0).is_some() { Account::OfSite } else { Account::None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_holder_at_a_time() {
        let scratch = tempfile::tempdir().unwrap();
        let first = Profile::try_lock(scratch.path()).unwrap().unwrap();
        first.announce(Role::Login, None).unwrap();
        assert!(Profile::try_lock(scratch.path()).unwrap().is_none());
        assert_eq!(Holder::of(scratch.path()).unwrap().role, Role::Login);
        drop(first);
        assert!(Holder::of(scratch.path()).is_none() && Profile::try_lock(scratch.path()).unwrap().is_some());
    }
}
