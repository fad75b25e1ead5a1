//! A file that a tool makes. It appears whole or not at all, and never in another's place.

use std::{
    fs,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::rename::{long_form, publish};
use crate::error::{Error, Result};

const DRAFT_PREFIX: &str = ".edge-profile-mcp-draft-";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewFile {
    pub folder: PathBuf,
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Saved {
    pub path: String,
    pub bytes: u64,
    /// What the file leaves out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// Removes what a killed process was writing. A draft that is in use is locked.
pub fn remove_abandoned_drafts(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX)) {
        if fs::File::open(entry.path()).is_ok_and(|draft| draft.try_lock().is_ok()) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

impl NewFile {
    /// In lower case, without the dot.
    pub fn extension(&self) -> String {
        Path::new(&self.name).extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    pub fn failed(&self, cause: io::Error) -> Error {
        Error::io("write", &self.folder.join(&self.name), cause)
    }

    /// It removes itself unless it is finished.
    pub fn draft(&self) -> Result<NamedTempFile> {
        let draft = fs::create_dir_all(&self.folder)
            .and_then(|()| NamedTempFile::with_prefix_in(DRAFT_PREFIX, long_form(&self.folder)));
        let draft = draft.map_err(|cause| self.failed(cause))?;
        // Some network drives know no locks, and there no draft counts as abandoned either.
        draft.as_file().try_lock().ok();
        Ok(draft)
    }

    pub fn finish(&self, draft: NamedTempFile) -> Result<Saved> {
        let bytes = draft.as_file().metadata().map_err(|cause| self.failed(cause))?.len();
        let path = publish(draft.into_temp_path(), &self.folder, &self.name).map_err(|cause| self.failed(cause))?;
        Ok(Saved { path: path.to_string_lossy().into_owned(), bytes, note: None })
    }

    pub fn write_with(&self, write: impl FnOnce(&mut BufWriter<&fs::File>) -> io::Result<()>) -> Result<Saved> {
        let draft = self.draft()?;
        let mut out = BufWriter::new(draft.as_file());
        write(&mut out).and_then(|()| out.flush()).map_err(|cause| self.failed(cause))?;
        drop(out);
        self.finish(draft)
    }

    pub fn write(&self, bytes: &[u8]) -> Result<Saved> {
        self.write_with(|out| out.write_all(bytes))
    }
}
