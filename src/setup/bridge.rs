//! `bridge setup`: unpacks the extension, and tells browsers and clients where to find us.

use std::{
    fs,
    path::{Path, PathBuf},
};

use clap::Args;
use serde_json::json;

use super::{
    entry::Entry,
    finding::{Finding, Level, RunFlags},
    register,
};
use crate::{
    bridge::{
        extension::{self, HOST_NAME, Setup, StoreSetup},
        upgrade,
    },
    error::{Error, Result},
    files,
    launch::policies,
    platform::{self, Os},
    settings::{self, Settings},
};

#[derive(Args)]
#[group(id = "bridge_setup")]
pub struct Options {
    /// Register the host only for the browser that runs on this folder
    #[arg(long, value_name = "DIR")]
    user_data_dir: Option<String>,
    /// Also admit the extension from Edge Add-ons, by the id that edge://extensions shows. Later runs keep it
    #[arg(long, value_name = "ID", value_parser = extension_id)]
    extension_id: Option<String>,
    /// Leave the MCP clients' configs alone
    #[arg(long)]
    no_clients: bool,
    /// Let go of a tab after this long unused; command-line sessions last 15 times as long [default: 120]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..=86_400))]
    idle_seconds: Option<u32>,
    #[command(flatten)]
    flags: RunFlags,
}

fn extension_id(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|id| extension::is_id(id)).ok_or("an id is 32 letters from a to p")
}

/// The one that was given now, or to an earlier run.
fn store_id(options: &Options, settings: &Settings) -> Option<String> {
    options.extension_id.clone().or_else(|| Some(StoreSetup::read(&settings.places)?.id))
}

pub fn manifest_path(folder: &Path) -> PathBuf {
    folder.join(format!("{HOST_NAME}.json"))
}

/// Windows finds a host through the registry, and the others by a file in the browser's own folder.
fn browser_manifests(options: &Options, settings: &Settings) -> Vec<PathBuf> {
    let folders = match &options.user_data_dir {
        _ if Os::CURRENT == Os::Windows => Vec::new(),
        Some(folder) => vec![settings::expand(folder, &settings.places)],
        None => settings
            .places
            .chromium_profiles()
            .into_iter()
            .enumerate()
            .filter(|(rank, folder)| *rank == 0 || folder.is_dir())
            .map(|(_, folder)| folder)
            .collect(),
    };
    folders.iter().map(|folder| manifest_path(&folder.join("NativeMessagingHosts"))).collect()
}

fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    if fs::read(path).is_ok_and(|bytes| bytes == contents.as_ref()) {
        return Ok(());
    }
    path.parent().map_or(Ok(()), files::create_private_dir)?;
    files::write_atomically(path, contents.as_ref())
}

fn install(options: &Options, settings: &Settings, program: &Path, manifests: &[PathBuf]) -> Result<Vec<String>> {
    let home = &settings.bridge_home;
    files::create_private_dir(home)?;
    let folder = extension::folder(home);
    extension::FILES.iter().try_for_each(|(name, bytes)| write(&folder.join(name), bytes))?;
    let setup = Setup {
        home: Some(home.into()),
        program: Some(program.into()),
        idle_seconds: options.idle_seconds,
        log: settings.log.clone(),
    };
    let unwritable = |cause| Error::io("record", home, cause);
    write(&folder.join(extension::SETUP_FILE), serde_json::to_string(&setup).map_err(unwritable)?)?;
    let mut origins = vec![extension::origin(extension::ID)];
    if let Some(id) = store_id(options, settings) {
        origins.push(extension::origin(&id));
        write(
            &StoreSetup::path(&settings.places),
            serde_json::to_string(&StoreSetup { id, setup }).map_err(unwritable)?,
        )?;
    }
    upgrade::install_host(program, home).map_err(|cause| Error::io("copy the program into", home, cause))?;
    let host = upgrade::host_path(program, home);
    let manifest = json!({"name": HOST_NAME, "description": "The edge-profile-mcp bridge", "path": host.to_string_lossy(), "type": "stdio", "allowed_origins": origins});
    let own = manifest_path(home);
    manifests.iter().chain([&own]).try_for_each(|path| write(path, format!("{manifest:#}\n")))?;
    platform::register_native_host(HOST_NAME, Some(&own)).map_err(|cause| Error::io("register", &own, cause))
}

fn uninstall(settings: &Settings, manifests: &[PathBuf]) -> Result<Vec<String>> {
    let own = manifest_path(&settings.bridge_home);
    manifests
        .iter()
        .chain([&own, &StoreSetup::path(&settings.places)])
        .filter(|path| path.exists())
        .try_for_each(|path| fs::remove_file(path).map_err(|cause| Error::io("remove", path, cause)))?;
    platform::register_native_host(HOST_NAME, None).map_err(|cause| Error::io("unregister", &own, cause))
}

pub fn run(options: &Options, settings: &Settings) -> Result<Vec<Finding>> {
    let (home, program, manifests) = (&settings.bridge_home, super::program()?, browser_manifests(options, settings));
    let (verb, mut places) = match options.flags {
        RunFlags { dry_run: true, .. } => ("would change", vec![home.display().to_string()]),
        RunFlags { undo: true, .. } => ("no longer in", uninstall(settings, &manifests)?),
        RunFlags { undo: false, .. } => ("registered in", install(options, settings, &program, &manifests)?),
    };
    places.extend(manifests.iter().map(|path| path.display().to_string()));
    let mut findings = vec![Level::Ok.on("native host", format!("{verb} {}", places.join(", ")))];
    if !options.no_clients {
        let mut variables = vec![("EDGE_BRIDGE_HOME", home.to_string_lossy().into_owned())];
        variables.extend(super::variables(settings)?);
        let entry = Entry {
            name: "edge-bridge",
            command: program.to_string_lossy().into_owned(),
            args: &["bridge", "mcp"],
            variables,
        };
        findings.extend(register::in_all_clients(&entry, options.flags, &settings.places));
    }
    findings.extend((!options.flags.undo).then(|| super::keep_settings(settings, options.flags)).flatten());
    findings.extend(host_policy());
    let folder = extension::folder(home);
    let step = match options.flags.undo {
        true => "One step is left: remove the extension at edge://extensions.".into(),
        false if store_id(options, settings).is_some() => "One step is left: turn the extension from Edge Add-ons off and on at edge://extensions. Then run `edge-profile-mcp bridge status`.".into(),
        false => format!(
            "One step is left: open edge://extensions, turn on Developer mode, choose Load unpacked, and pick\n  {}\nIf it is loaded already, press Reload. Then run `edge-profile-mcp bridge status`.",
            folder.display()
        ),
    };
    findings.extend((!options.flags.dry_run).then(|| Level::Text.on("next", step)));
    Ok(findings)
}

pub fn host_policy() -> Option<Finding> {
    let name = policies::OF_EDGE.against_bridge(extension::ID, HOST_NAME)?;
    Some(
        Level::Fault
            .on("policies", format!("Edge's {name} policy forbids the bridge. Ask your administrator to lift it.")),
    )
}
