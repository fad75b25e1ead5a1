//! The action log: a line for each call and step, so that a person can see what an agent did while they were away.

mod entry;
mod folder;
pub mod report;

use std::{
    fs::File,
    io::{self, Write},
    path::PathBuf,
    time::SystemTime,
};

pub use self::entry::Call;
use self::entry::Entry;
use crate::{
    error::Result,
    files::{self, folders},
    output::CallResult,
    secrets::Secrets,
    settings::Settings,
    sync::Shared,
    text,
};

/// A file is begun anew once it has this share of the folder's bound, so that the oldest lines can go by themselves.
const FILES_IN_BOUND: usize = 100;
/// As much as a picture takes, by which it is known when to look at the folder's size again.
const PICTURE_BYTES: usize = 50_000;

pub struct ActionLog {
    pub folder: PathBuf,
    max_bytes: usize,
    /// With how much has been written since it was begun.
    file: Shared<Option<(File, usize)>>,
}

impl ActionLog {
    /// None where none is set.
    pub fn open(settings: &Settings) -> Result<Option<Self>> {
        let Some(folder) = &settings.action_log else { return Ok(None) };
        let folder = folders::outside_daily_profiles("EDGE_AUTOMATION_ACTION_LOG", folder, &settings.places)?;
        files::create_private_dir(&folder)?;
        Ok(Some(Self { folder, max_bytes: settings.action_log_bytes, file: Shared::default() }))
    }

    fn append(&self, entry: &Entry) -> io::Result<()> {
        let mut current = self.file.lock();
        let (mut file, written) = match current.take().filter(|(_, written)| *written < self.max_bytes / FILES_IN_BOUND)
        {
            Some(open) => open,
            None => {
                folder::prune(&self.folder, self.max_bytes as u64);
                let name = folder::name_of_lines(&text::timestamp(SystemTime::now()));
                (File::options().create(true).append(true).open(self.folder.join(name))?, 0)
            }
        };
        let line = format!("{}\n", serde_json::json!(entry));
        file.write_all(line.as_bytes())?;
        *current = Some((file, written + line.len() + entry.picture.as_ref().map_or(0, |_| PICTURE_BYTES)));
        Ok(())
    }

    /// `result` has been masked. The call has happened, so a log that cannot be written does not fail it.
    pub fn write(&self, call: &Call, result: &CallResult, secrets: &Secrets) {
        if let Err(cause) = call.entries(result, secrets).iter().try_for_each(|entry| self.append(entry)) {
            tracing::warn!("the action log in {} could not be written: {cause}", self.folder.display());
        }
    }
}
