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
        policies,
        profile::{self, Account, Holder, Profile, Role},
    },
    output::Failure,
    output::{Body, Output},
    platform,
    request::Request,
    settings::Settings,
};

fn scratch_folder() -> Result<tempfile::TempDir> {
    tempfile::tempdir().map_err(|cause| Error::io("write in", &std::env::temp_dir(), cause))
}

fn least_disturbing() -> Purpose {
    if policies::OF_EDGE.forbid_headless() { Purpose::Windowed } else { Purpose::Headless }
}

/// In the private profile if that is there and free, since its own preferences may be what is in the way.
async fn read_a_page(settings: &Settings) -> Result<String> {
    let scratch = scratch_folder()?;
    let own = folders::profile(&settings.profile_dir, &settings.places)
        .ok()
        .filter(|path| path.join(folders::PROFILE_LOCK).exists() && !is_held(path));
    let settings = Settings {
        profile_dir: own.unwrap_or_else(|| scratch.path().into()),
        headless: Some(least_disturbing() == Purpose::Headless),
        download_dir: None,
        ..settings.clone()
    };
    let client = Client::private(settings, Role::Command);
    let read = async { client.run(client.request("snapshot", Default::default())?).await }.await;
    client.finish().await;
    read.map(|_| "a tab was opened and read".into()).map_err(|failure| failure.error)
}

/// On a scratch profile, so that it works while a server runs.
async fn launch(settings: &Settings) -> Result<Finding> {
    let scratch = scratch_folder()?;
    let plan = Plan::new(settings, scratch.path(), least_disturbing())?;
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

fn is_held(path: &Path) -> bool {
    let by_us =
        path.join(folders::PROFILE_LOCK).exists() && Profile::try_lock(path).is_ok_and(|profile| profile.is_none());
    by_us || platform::browser_holds(path)
}

/// Where a client that is installed as a Windows package has a profile of its own in place of this one.
pub fn second_profile(settings: &Settings) -> Option<Finding> {
    let copy = settings.places.hidden_profile(&settings.profile_dir)?;
    let message = format!(
        "Claude Desktop has another one, in {0}, and does not see what is signed in here. Sign in to that one with `login --profile-dir \"{0}\"`, or delete one of the two, and all clients use the other.",
        copy.display()
    );
    Some(Level::Fault.on("profile", message))
}

fn check_profile(path: &Path) -> Vec<Finding> {
    let holder = match is_held(path) {
        true => Level::Note.on("profile lock", profile::in_use(path, Holder::of(path).as_ref(), false)),
        false => Level::Ok.on("profile lock", "free"),
    };
    let clearing =
        "To clear it, close your clients, delete the profile's folder, and sign in to your sites again with `login`.";
    let account = match profile::account(path) {
        Account::OfBrowser => Level::Fault.on("account", format!("the browser itself is signed in to an account in the private profile, and may hold its synced passwords. {clearing}")),
        Account::OfSite => Level::Note.on("account", format!("the browser is signed in to no account, but one of its maker's sites is. If you did not sign in there yourself, Windows did. {clearing}")),
        Account::None => Level::Ok.on("account", "the private profile is signed in to no browser account"),
    };
    vec![holder, account]
}

/// Those that let the browser start, and change what it does.
fn check_quiet_policies() -> Vec<Finding> {
    let edge = policies::OF_EDGE;
    let forgetting = edge.against_logins().into_iter().map(|name| {
        format!("Edge's {name} policy makes logins vanish. Store a secret, so that a job or an agent can sign in again, or ask your administrator to lift it.")
    });
    let sharing = edge.windows_sign_in().map(|hosts| {
        format!("Edge's AuthServerAllowlist policy overrides EDGE_AUTOMATION_WINDOWS_SIGN_IN: {hosts} get your Windows account in the private profile too. EDGE_AUTOMATION_BLOCKED_SITES keeps agents off them.")
    });
    let ie_mode = edge.offer_ie_mode().then(|| {
        "your organisation opens some sites in IE mode, which no tool can drive. Use those by hand.".to_owned()
    });
    forgetting.chain(sharing).chain(ie_mode).map(|message| Level::Note.on("policies", message)).collect()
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

async fn check_bridge(settings: &Settings) -> Finding {
    let Ok(manifest) = fs::read(bridge::manifest_path(&settings.bridge_home)) else {
        return Level::Note.on("bridge", "not set up. It is optional: see `edge-profile-mcp bridge --help`.");
    };
    let host = serde_json::from_slice::<serde_json::Value>(&manifest)
        .ok()
        .and_then(|manifest| Some(Path::new(manifest["path"].as_str()?).is_file()));
    let is_current = extension::FILES.iter().all(|(name, own)| {
        fs::read(extension::folder(&settings.bridge_home).join(name)).is_ok_and(|bytes| bytes == *own)
    });
    if host != Some(true) || !is_current {
        return Level::Fault.on("bridge", "its host has moved, or its extension is of another version. Run `edge-profile-mcp bridge setup`, then reload the extension.");
    }
    if let Some(forbidden) = bridge::host_policy() {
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
        Err(Failure { error, .. }) if error.code == Code::ExtensionOffline => Level::Note.on("bridge", error),
        Err(Failure { error, .. }) => Level::Fault.on("bridge", error),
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
    let policies = match policies::OF_EDGE.check_launch(least_disturbing()).and_then(|()| policies::OF_EDGE.check_signing_in()) {
        Ok(()) if least_disturbing() == Purpose::Windowed => Level::Note.on("policies", "Edge's HeadlessModeEnabled policy forbids running without a window: `fetch` and `search` need EDGE_AUTOMATION_HEADLESS=0."),
        Ok(()) => Level::Ok.on("policies", "no Edge policy is in the way"),
        Err(error) if find::browser(settings).is_ok_and(|program| find::is_edge(&program)) => Level::Fault.on("policies", error),
        Err(error) => Level::Note.on("policies", error),
    };
    let has_started = browser.level != Level::Fault;
    let mut findings = vec![browser, policies];
    findings.extend(check_quiet_policies());
    findings.extend(check_folders(settings));
    findings
        .extend(folders::profile(&settings.profile_dir, &settings.places).iter().flat_map(|path| check_profile(path)));
    findings.extend(second_profile(settings));
    if has_started {
        findings.push(Finding::of("page", read_a_page(settings).await));
    }
    findings.push(check_links().unwrap_or_else(|error| Level::Fault.on("commands", error)));
    findings.push(check_bridge(settings).await);
    findings
}
