//! Our entry in a client's list of servers.

use std::path::Path;

/// Why a file cannot be edited.
pub type Edit<T> = Result<T, String>;

pub struct Entry {
    pub name: &'static str,
    pub command: String,
    pub args: &'static [&'static str],
    pub variables: Vec<(&'static str, String)>,
}

/// An entry of our name, as a file has it.
pub struct Found<T> {
    pub command: Option<String>,
    pub whole: T,
}

impl Entry {
    /// False for another program of the same purpose, such as a Python launcher, whose arguments would be wrong for ours.
    pub fn runs_like(&self, command: Option<&str>) -> bool {
        command.is_some_and(|command| Path::new(command).file_stem() == Path::new(&self.command).file_stem())
    }

    /// What the user had under our name before `setup`, from what the backups have there, the oldest first.
    pub fn former<T>(&self, in_backups: Vec<Option<Found<T>>>) -> Option<T> {
        let is_not_ours =
            |found: &Option<Found<T>>| found.as_ref().is_none_or(|found| !self.runs_like(found.command.as_deref()));
        let before_setup = in_backups.iter().rposition(is_not_ours).unwrap_or(0);
        Some(in_backups.into_iter().nth(before_setup)??.whole)
    }
}
