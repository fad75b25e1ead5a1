//! Getting from a download to a working installation.

pub mod bridge;
mod clients;
mod config;
pub mod doctor;
pub mod links;
pub mod login;

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use self::config::Entry;
use crate::{
    error::{Code, Result},
    files::folders,
    settings::Settings,
};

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
    fn on(self, subject: &str, message: impl ToString) -> Finding {
        Finding { level: self, subject: subject.into(), message: message.to_string() }
    }
}

impl Finding {
    fn of(subject: &str, result: Result<String>) -> Self {
        result.map_or_else(|error| Level::Fault.on(subject, error), |message| Level::Ok.on(subject, message))
    }
}

#[derive(Args, Clone, Copy)]
pub struct Manner {
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take back what setup added
    #[arg(long)]
    undo: bool,
}

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    manner: Manner,
    /// Print one client's entry, to paste by hand
    #[arg(long, value_name = "CLIENT", value_parser = clients::NAMES, ignore_case = true, conflicts_with = "undo")]
    print: Option<String>,
}

fn program() -> Result<PathBuf> {
    let own = std::env::current_exe()
        .and_then(dunce::canonicalize)
        .map_err(|cause| Code::IoError.because(format!("Cannot find this program's own path: {cause}.")))?;
    // Under another of its names, it would run that name's command.
    let is_alias =
        links::ALIASES.iter().any(|(alias, _)| own.file_stem().is_some_and(|name| name.eq_ignore_ascii_case(alias)));
    Ok(if is_alias {
        own.with_file_name(format!("{}{}", env!("CARGO_PKG_NAME"), std::env::consts::EXE_SUFFIX))
    } else {
        own
    })
}

pub fn private(options: &Options, settings: &Settings) -> Result<Vec<Finding>> {
    if let Some(folder) = &settings.download_dir {
        folders::outside_daily_profiles("download_dir", folder, &settings.places)?;
    }
    let program = program()?;
    let variables = settings
        .download_dir
        .iter()
        .map(|folder| ("EDGE_AUTOMATION_DOWNLOAD_DIR", folder.to_string_lossy().into_owned()))
        .collect();
    let entry =
        Entry { name: env!("CARGO_PKG_NAME"), command: program.to_string_lossy().into_owned(), args: &[], variables };
    if let Some(client) = &options.print {
        return Ok(vec![Level::Text.on(client, clients::snippet(client, &entry, &settings.places)?.trim_end())]);
    }
    let mut findings = clients::register(&entry, options.manner, &settings.places);
    findings.push(links::arrange(&program, options.manner));
    Ok(findings)
}
