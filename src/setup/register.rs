//! Changes a client's config so that nothing is lost, even while the client writes it too.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{
    clients::{self, Client},
    entry::Entry,
    finding::{Finding, Level, RunFlags},
};
use crate::{
    error::{Code, Error, Result},
    files::{self, paths},
    platform::places::Places,
};

const MAX_CONFIG_BYTES: u64 = 200_000_000;
const MAX_BACKUPS: usize = 1000;
const TRIES: usize = 20;

fn backup_paths(file: &Path) -> impl Iterator<Item = PathBuf> {
    let ending =
        |number| if number == 0 { "edge-profile-mcp.bak".into() } else { format!("edge-profile-mcp.{number}.bak") };
    (0..MAX_BACKUPS).map(move |number| file.with_added_extension(ending(number)))
}

/// Empty where there is no file yet.
fn bytes_of(file: &Path) -> Result<Vec<u8>> {
    if file.exists() { files::read_bytes(file, MAX_CONFIG_BYTES) } else { Ok(Vec::new()) }
}

/// Gives the backup, or None where the file no longer holds `before` and was left alone. No backup is ever replaced,
/// and that of a new file is empty, which tells `--undo` that the entry is ours.
fn replace(file: &Path, before: &[u8], after: &str) -> Result<Option<PathBuf>> {
    let backup = backup_paths(file).find(|path| !path.exists());
    let backup = backup.ok_or_else(|| Error::io("back up", file, "it has too many backups. Delete some"))?;
    let (old, new) = (files::draft_like(file, before)?, files::draft_like(file, after.as_bytes())?);
    new.as_file().sync_all().map_err(|cause| Error::io("write", file, cause))?;
    let stamp = || fs::metadata(file).and_then(|file| Ok((file.len(), file.modified()?))).ok();
    let as_compared = stamp();
    // The client may write at any time, so as little as possible comes between the last look and the swap.
    if bytes_of(file)? != before || stamp() != as_compared {
        return Ok(None);
    }
    files::replace(new.into_temp_path(), file).map_err(|cause| Error::io("write", file, cause))?;
    old.persist_noclobber(&backup).map_err(|cause| Error::io("back up", file, cause))?;
    Ok(Some(backup))
}

fn change(client: &Client, entry: &Entry, RunFlags { dry_run, undo }: RunFlags) -> Result<String> {
    // A file that is a link stays one.
    let (file, shown) = (paths::resolve(&client.file)?, client.file.display());
    let (done, doing) = if undo { ("removed from", "remove it from") } else { ("registered in", "register it in") };
    for _ in 0..TRIES {
        let bytes = bytes_of(&file)?;
        let before = files::text_of(&bytes, &file)?;
        let backups = backup_paths(&file).filter_map(|backup| files::read_text(&backup, MAX_CONFIG_BYTES).ok());
        let after = match if undo {
            client.dialect.remove(&before, entry, backups)
        } else {
            client.dialect.add(&before, entry)
        } {
            Ok(after) if after == before && undo => return Ok(format!("nothing of setup's is in {shown}")),
            Ok(after) if after == before => return Ok(format!("already registered in {shown}")),
            Ok(after) => after,
            Err(_) if bytes_of(&file)? != bytes => continue,
            Err(problem) => {
                return Err(Code::IoError.because(format!(
                    "{shown} was left alone, because it does not parse: {problem}. Mend it, or use `setup --print {}`.",
                    client.name
                )));
            }
        };
        if fs::metadata(&file).is_ok_and(|file| file.permissions().readonly()) {
            return Err(Error::io("change", &file, "it is read-only"));
        }
        if dry_run {
            return Ok(format!("would {doing} {shown}"));
        }
        if let Some(backup) = replace(&file, &bytes, &after)? {
            return Ok(format!(
                "{done} {shown} (backup: {}). Restart the client.",
                backup.file_name().unwrap_or_default().display()
            ));
        }
    }
    Err(Error::io("change", &file, "its client keeps writing it. Close the client, and try again"))
}

pub fn in_all_clients(entry: &Entry, flags: RunFlags, places: &Places) -> Vec<Finding> {
    let mut findings: Vec<_> = clients::installed(places)
        .iter()
        .map(|client| Finding::of(client.name, change(client, entry, flags)))
        .collect();
    if findings.is_empty() {
        let command = [&[entry.command.as_str()], entry.args].concat().join(" ");
        findings.push(Level::Note.on(
            "clients",
            format!("none was found, so nothing was changed. In your client, add a stdio server that runs: {command}"),
        ));
    }
    findings
}
