//! The notes by which clients find the daemons, one for each browser profile.

use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::{Deserialize, Serialize};

use crate::{error::Result, files};

#[derive(Clone, Serialize, Deserialize)]
pub struct Endpoint {
    pub pid: u32,
    pub address: String,
    pub profile: String,
    pub browser: String,
    /// When the user last turned to one of its windows.
    pub focused_at: SystemTime,
}

pub fn folder(home: &Path) -> PathBuf {
    home.join("run")
}

impl Endpoint {
    fn path(&self, home: &Path) -> PathBuf {
        folder(home).join(format!("{}.json", self.pid))
    }

    pub fn publish(&self, home: &Path) -> Result<()> {
        files::write_atomically(&self.path(home), serde_json::json!(self).to_string().as_bytes())
    }

    pub fn withdraw(&self, home: &Path) {
        for path in [self.path(home), self.path(home).with_extension("sock")] {
            fs::remove_file(path).ok();
        }
    }

    /// The one that the user looked at last comes first.
    pub fn all(home: &Path) -> Vec<Self> {
        let notes = fs::read_dir(folder(home)).into_iter().flatten().flatten().map(|entry| entry.path());
        let read = |path: PathBuf| serde_json::from_slice::<Self>(&fs::read(path).ok()?).ok();
        let mut all: Vec<_> = notes
            .filter(|path| path.extension().is_some_and(|extension| extension == "json"))
            .filter_map(read)
            .collect();
        all.sort_by_key(|endpoint| std::cmp::Reverse(endpoint.focused_at));
        all
    }
}
