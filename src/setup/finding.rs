//! What `setup` and `doctor` tell the user, and the flags that say whether anything is changed.

use clap::Args;
use serde::Serialize;

use crate::error::Result;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    Note,
    Fault,
    /// Printed as it is.
    Text,
}

#[derive(Serialize)]
pub struct Finding {
    pub level: Level,
    pub subject: String,
    pub message: String,
}

impl Level {
    pub(super) fn on(self, subject: &str, message: impl ToString) -> Finding {
        Finding { level: self, subject: subject.into(), message: message.to_string() }
    }
}

impl Finding {
    pub(super) fn of(subject: &str, result: Result<String>) -> Self {
        result.map_or_else(|error| Level::Fault.on(subject, error), |message| Level::Ok.on(subject, message))
    }
}

#[derive(Args, Clone, Copy)]
pub struct RunFlags {
    /// Say what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Take back what setup added
    #[arg(long)]
    pub undo: bool,
}
