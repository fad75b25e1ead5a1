//! Files and folders: which may be used, what they may be called, and how they are written.

pub mod folders;
pub mod names;
mod new_file;
pub mod paths;
pub mod sheet;

use std::{fs, io::Write, path::Path};

pub use new_file::{NewFile, Saved, publish};

use crate::error::{Error, Result};

/// Replaces `path` whole or not at all, keeping its permissions.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(bytes)?;
        if let Ok(existing) = fs::metadata(path) {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        draft.persist(path)?;
        Ok(())
    };
    write().map_err(|cause| Error::io("write", path, cause))
}

pub fn create_private_dir(path: &Path) -> Result<()> {
    crate::platform::create_private_dir(path).map_err(|cause| Error::io("create", path, cause))
}

/// Text as an editor saved it: UTF-8, or whatever its byte-order mark says.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    use std::io::Read;
    let mut bytes = Vec::new();
    fs::File::open(path)
        .and_then(|file| file.take(max_bytes + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::io("read", path, cause))?;
    if bytes.len() as u64 > max_bytes {
        return Err(Error::io("read", path, format!("it is over {max_bytes} bytes")));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::io("read", path, "it is neither UTF-8 nor UTF-16. Save it as UTF-8")),
    }
}
