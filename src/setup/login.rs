//! `login`: the private profile in a plain browser, with nothing attached.

use std::process::Stdio;

use super::{Finding, Level};
use crate::{
    error::Result,
    files::folders,
    launch::{
        self, Plan,
        flags::Purpose,
        profile::{self, Holder, Profile, Role},
    },
    platform,
    settings::Settings,
    web_url,
};

pub async fn run(settings: &Settings, url: Option<&str>) -> Result<Vec<Finding>> {
    let url = url.map(|url| web_url::parse("URL", url)).transpose()?;
    let path = folders::profile(&settings.profile_dir, &settings.places)?;
    let plan = Plan::new(settings, &path, Purpose::Login);
    let mut profile =
        Profile::try_lock(&path)?.ok_or_else(|| profile::in_use(&path, Holder::of(&path).as_ref(), false))?;
    let plan = plan?;
    profile.announce(Role::Login, None)?;
    launch::wait_until_free(&profile).await?;
    profile.prepare(Purpose::Login)?;
    let mut command = tokio::process::Command::new(&plan.program);
    platform::shield_from_console(&mut command);
    command
        .args(&plan.arguments)
        .args(url.map(String::from))
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let mut browser = command.spawn().map_err(|cause| plan.failed(cause))?;
    profile.keep();
    eprintln!("Sign in or pass the challenge, then close the browser.");
    match browser.wait().await {
        Ok(status) if status.success() => {
            let done = Level::Ok
                .on("login", format!("the browser is closed; the next run on {} has what you did.", path.display()));
            Ok([done].into_iter().chain(super::doctor::second_profile(settings)).collect())
        }
        Ok(status) => Err(plan.failed(format!("it ended with {status}"))),
        Err(cause) => Err(plan.failed(cause)),
    }
}
