//! Files and folders: which may be used, what they may be called, and how they are written.

pub mod folders;
pub mod kind;
pub mod names;
mod new_file;
pub mod paths;
mod rename;
pub mod sheet;
mod web_mark;

use std::{
    borrow::Cow,
    fs,
    io::{Read, Write},
    path::Path,
};

pub use new_file::{NewFile, Saved, remove_abandoned_drafts};
pub use rename::{long_form, once_free, publish, replace};
pub use web_mark::mark_as_from_web;

use tempfile::NamedTempFile;

use crate::{
    error::{Error, Result},
    platform,
};

/// A file beside `path`, with its owner and permissions, that is deleted unless it is given a name.
pub fn draft_like(path: &Path, bytes: &[u8]) -> Result<NamedTempFile> {
    let write = || -> std::io::Result<NamedTempFile> {
        let folder = long_form(path.parent().unwrap_or(path));
        let mut draft = NamedTempFile::new_in(&folder)?;
        draft.write_all(bytes)?;
        let existing = fs::metadata(path);
        if let Ok(existing) = &existing {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        // Some file systems know no owners.
        platform::copy_owner(&existing.or_else(|_| fs::metadata(folder))?, draft.as_file()).ok();
        Ok(draft)
    };
    write().map_err(|cause| Error::io("write", path, cause))
}

/// Replaces `path` whole or not at all.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(draft_like(path, bytes)?.into_temp_path(), path).map_err(|cause| Error::io("write", path, cause))
}

pub fn create_private_dir(path: &Path) -> Result<()> {
    platform::create_private_dir(path).map_err(|cause| Error::io("create", path, cause))
}

pub fn read_bytes(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs::File::open(path)
        .and_then(|file| file.take(max_bytes + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::io("read", path, cause))?;
    if bytes.len() as u64 > max_bytes {
        return Err(Error::io("read", path, format!("it is over {max_bytes} bytes")));
    }
    Ok(bytes)
}

/// Text as an editor saved it: UTF-8, or whatever its byte-order mark says.
pub fn text_of<'a>(bytes: &'a [u8], path: &Path) -> Result<Cow<'a, str>> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        _ => Err(Error::io("read", path, "it is neither UTF-8 nor UTF-16. Save it as UTF-8")),
    }
}

pub fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    text_of(&read_bytes(path, max_bytes)?, path).map(Cow::into_owned)
}
