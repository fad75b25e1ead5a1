//! `doctor`: tries what a first call would need, and names the remedy for each fault.

use std::{fs, path::Path};

use super::{
    Finding, Level, bridge,
    links::{self, State},
};
use crate::{
    bridge::{Caller, extension},
    client::Client,
    error::{Code, Error, Result},
    files::folders,
    launch::{
        Browser, Plan, find,
        flags::Purpose,
        profile::{self, Holder, Profile},
    },
    output::{Body, Output},
    platform,
    request::Request,
    settings::Settings,
};

/// On a scratch profile, so that it works while a server runs, and disturbs nothing.
async fn launch(settings: &Settings) -> Result<Finding> {
    let scratch = tempfile::tempdir().map_err(|cause| Error::io("write in", &std::env::temp_dir(), cause))?;
    let plan = Plan::new(settings, scratch.path(), Purpose::Headless)?;
    let profile = Profile::try_lock(scratch.path())?.ok_or_else(|| profile::in_use(scratch.path(), None, false))?;
    let browser = Browser::launch(&plan, profile).await?;
    let message = format!("{} started and answered ({})", browser.product, plan.program.display());
    browser.close().await;
    Ok(if find::is_edge(&plan.program) {
        Level::Ok.on("browser", message)
    } else {
        Level::Note.on("browser", format!("{message}. It stands in for Edge."))
    })
}

fn writable(folder: &Path, variable: &str) -> Result<String> {
    let existing = folder.ancestors().find(|folder| folder.exists()).unwrap_or(folder);
    tempfile::tempfile_in(existing).map_err(|cause| {
        Error::io("write in", folder, format!("{cause}. Mend its permissions, or set {variable} to another folder"))
    })?;
    Ok(folder.display().to_string())
}

fn check_folders(settings: &Settings) -> Vec<Finding> {
    let places = &settings.places;
    let ordinary = |name, folder: &Path, variable| {
        Finding::of(
            name,
            folders::outside_daily_profiles(variable, folder, places).and_then(|folder| writable(&folder, variable)),
        )
    };
    vec![
        Finding::of(
            "profile",
            folders::profile(&settings.profile_dir, places)
                .and_then(|folder| writable(&folder, "EDGE_AUTOMATION_PROFILE_DIR")),
        ),
        ordinary("cache", &settings.cache_dir, "EDGE_AUTOMATION_CACHE_DIR"),
        match &settings.download_dir {
            Some(folder) => ordinary("downloads", folder, "EDGE_AUTOMATION_DOWNLOAD_DIR"),
            None => Level::Note.on(
                "downloads",
                "no folder is set in this shell. Clients use the one in their own config, from `setup --download-dir DIR`.",
            ),
        },
        match &settings.upload_dir {
            Some(folder) if folder.is_dir() => Level::Ok.on("uploads", folder.display()),
            Some(folder) => Level::Fault.on(
                "uploads",
                format!("{} is not a folder. Create it, or change EDGE_AUTOMATION_UPLOAD_DIR.", folder.display()),
            ),
            None => Level::Note.on("uploads", "refused, unless a client's config sets EDGE_AUTOMATION_UPLOAD_DIR."),
        },
    ]
}

fn check_profile(path: &Path) -> Vec<Finding> {
    let is_held =
        path.join(folders::PROFILE_LOCK).exists() && Profile::try_lock(path).is_ok_and(|profile| profile.is_none());
    let holder = match is_held || platform::browser_holds(path) {
        true => Level::Note.on("profile lock", profile::in_use(path, Holder::of(path).as_ref(), false)),
        false => Level::Ok.on("profile lock", "free"),
    };
    let account = match profile::is_signed_in(path) {
        true => Level::Fault.on("account", "the private profile is signed in to an account, and may hold its synced passwords. Run `login` and sign out, or delete the profile folder."),
        false => Level::Ok.on("account", "the private profile is signed in to no browser account"),
    };
    vec![holder, account]
}

fn check_links() -> Result<Finding> {
    let links = links::survey(&super::program()?);
    Ok(match (links::names_in(&links, &[State::Stale]), links::names_in(&links, &[State::Missing, State::Foreign])) {
        (stale, _) if !stale.is_empty() => {
            Level::Fault.on("commands", format!("stale links: {stale}. Run `edge-profile-mcp setup`."))
        }
        (_, absent) if !absent.is_empty() => {
            Level::Note.on("commands", format!("not linked: {absent}. `edge-profile-mcp setup` links them."))
        }
        _ => Level::Ok.on("commands", "the five other names are linked"),
    })
}

pub fn host_policy() -> Option<Finding> {
    let message = "Edge's NativeMessagingUserLevelHosts policy forbids the bridge. Ask your administrator to lift it.";
    platform::edge_policies().forbids_user_hosts.then(|| Level::Fault.on("policies", message))
}

async fn check_bridge(settings: &Settings) -> Finding {
    let Ok(manifest) = fs::read(bridge::manifest_path(&settings.bridge_home)) else {
        return Level::Note.on("bridge", "not set up. It is optional: see `edge-profile-mcp bridge --help`.");
    };
    let host = serde_json::from_slice::<serde_json::Value>(&manifest)
        .ok()
        .and_then(|manifest| Some(Path::new(manifest["path"].as_str()?).is_file()));
    let is_current = extension::FILES.iter().all(|(name, text)| {
        fs::read(extension::folder(&settings.bridge_home).join(name)).is_ok_and(|bytes| bytes == text.as_bytes())
    });
    if host != Some(true) || !is_current {
        return Level::Fault.on("bridge", "its host has moved, or its extension is of another version. Run `edge-profile-mcp bridge setup`, then reload the extension.");
    }
    if let Some(forbidden) = host_policy() {
        return forbidden;
    }
    match Client::bridge(settings.clone(), Caller::Command { token: None }, None)
        .run(Request::Status { profile: None })
        .await
    {
        Ok(Output { body: Body::Status(status), .. }) if status.paused => {
            Level::Note.on("bridge", "connected, and paused. Resume in the extension's popup.")
        }
        Ok(_) => Level::Ok.on("bridge", "connected"),
        Err(error) if error.code == Code::ExtensionOffline => Level::Note.on("bridge", error),
        Err(error) => Level::Fault.on("bridge", error),
    }
}

pub async fn examine(settings: &Settings) -> Vec<Finding> {
    let browser = launch(settings).await.unwrap_or_else(|error| {
        Level::Fault.on(
            "browser",
            error
                .message
                .replace(crate::launch::ASK_DOCTOR, "Reinstall it, or set EDGE_AUTOMATION_BROWSER to another."),
        )
    });
    let policies = match find::check_policies(&platform::edge_policies(), true) {
        Ok(()) => Level::Ok.on("policies", "no Edge policy is in the way"),
        Err(error) if browser.level == Level::Fault => Level::Fault.on("policies", error),
        Err(error) => Level::Note.on("policies", error),
    };
    let mut findings = vec![browser, policies];
    findings.extend(check_folders(settings));
    findings
        .extend(folders::profile(&settings.profile_dir, &settings.places).iter().flat_map(|path| check_profile(path)));
    findings.push(check_links().unwrap_or_else(|error| Level::Fault.on("commands", error)));
    findings.push(check_bridge(settings).await);
    findings
}
