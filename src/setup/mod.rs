//! Getting from a download to a working installation.

pub mod bridge;
mod clients;
pub mod doctor;
mod entry;
mod finding;
mod json_config;
pub mod links;
pub mod login;
mod register;
mod toml_config;

use std::path::PathBuf;

use clap::Args;
pub use finding::{Finding, Level};

use self::{entry::Entry, finding::RunFlags};
use crate::{
    error::{Code, Error, Result},
    files::{self, folders},
    settings::{self, Settings},
};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    flags: RunFlags,
    /// Print one client's entry, to paste by hand
    #[arg(long, value_name = "CLIENT", value_parser = clients::names(), ignore_case = true, conflicts_with = "undo")]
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

/// The settings that were given to `setup`, and that it passes on in the clients' configs.
fn variables(settings: &Settings) -> Result<Vec<(&'static str, String)>> {
    if let Some(folder) = &settings.download_dir {
        folders::outside_daily_profiles("download_dir", folder, &settings.places)?;
    }
    if let Some(folder) = settings.upload_dir.as_ref().filter(|folder| !folder.is_dir()) {
        return Err(Error::invalid("upload_dir", format!("{} is not a folder. Create it first.", folder.display())));
    }
    let path = |folder: &Option<PathBuf>| {
        folder.as_ref().map(|folder| folder.to_string_lossy().into_owned()).unwrap_or_default()
    };
    let all = [
        ("EDGE_AUTOMATION_DOWNLOAD_DIR", path(&settings.download_dir)),
        ("EDGE_AUTOMATION_UPLOAD_DIR", path(&settings.upload_dir)),
        ("EDGE_AUTOMATION_ACTION_LOG", path(&settings.action_log)),
        ("EDGE_AUTOMATION_ALLOWED_SITES", settings.sites.allowed.join(",")),
        ("EDGE_AUTOMATION_BLOCKED_SITES", settings.sites.blocked.join(",")),
        ("EDGE_AUTOMATION_WINDOWS_SIGN_IN", settings.windows_sign_in.join(",")),
    ];
    Ok(all.into_iter().filter(|(_, value)| !value.is_empty()).collect())
}

/// Keeps the settings where the server and the commands both read them. None where there is nothing to do.
fn keep_settings(settings: &Settings, RunFlags { dry_run, undo }: RunFlags) -> Option<Finding> {
    let file = settings::kept_file(&settings.places);
    let (shown, is_removed) = (file.display(), undo || settings.given.is_empty());
    let change = || match (is_removed, dry_run) {
        (true, true) => Ok(format!("would remove {shown}")),
        (true, false) => std::fs::remove_file(&file)
            .map(|()| format!("removed {shown}"))
            .map_err(|cause| Error::io("remove", &file, cause)),
        (false, true) => Ok(format!("would keep them in {shown}")),
        (false, false) => {
            file.parent().into_iter().try_for_each(files::create_private_dir)?;
            files::write_atomically(&file, format!("{:#}\n", serde_json::json!(settings.given)).as_bytes())
                .map(|()| format!("kept in {shown}"))
        }
    };
    (!is_removed || file.exists()).then(|| Finding::of("settings", change()))
}

pub fn private(options: &Options, settings: &Settings) -> Result<Vec<Finding>> {
    let program = program()?;
    let command = program.to_string_lossy().into_owned();
    let entry = Entry { name: env!("CARGO_PKG_NAME"), command, args: &[], variables: variables(settings)? };
    if let Some((client, dialect)) =
        options.print.as_ref().and_then(|client| Some((client, clients::dialect_of(client)?)))
    {
        let snippet = dialect.add("", &entry).map_err(|problem| Code::Internal.because(problem))?;
        return Ok(vec![Level::Text.on(client, snippet.trim_end())]);
    }
    let places = &settings.places;
    if !places.package_caches().is_empty() && !options.flags.dry_run && !options.flags.undo {
        // A package's children write into a folder that is there, where they would make a copy of a new one.
        files::create_private_dir(&places.own_data(""))?;
    }
    let mut findings = register::in_all_clients(&entry, options.flags, places);
    findings.extend(keep_settings(settings, options.flags));
    findings.push(links::arrange(&program, options.flags));
    Ok(findings)
}
