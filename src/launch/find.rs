//! Finding the browser, and the policies that would defeat a launch.

use std::path::{Path, PathBuf};

use crate::{
    error::{Code, Result},
    platform::Policies,
    settings::Settings,
};

pub fn is_edge(program: &Path) -> bool {
    program.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().contains("edge"))
}

pub fn browser(settings: &Settings) -> Result<PathBuf> {
    if let Some(configured) = &settings.browser {
        return which::which(configured).map_err(|_| {
            Code::BrowserNotFound.because(format!(
                "{} is not a program. Correct or unset EDGE_AUTOMATION_BROWSER.",
                configured.display()
            ))
        });
    }
    let found = settings.places.browsers().into_iter().find_map(|candidate| which::which(candidate).ok()).ok_or_else(|| {
        Code::BrowserNotFound.because("No Edge, Chrome or Chromium was found. Install Edge, or set EDGE_AUTOMATION_BROWSER to a browser's program.")
    })?;
    if !is_edge(&found) {
        tracing::warn!("Edge was not found; using {}", found.display());
    }
    Ok(found)
}

pub fn check_policies(policies: &Policies, automated: bool) -> Result<()> {
    let refuse = |problem: &str| {
        Err(Code::LaunchFailed.because(format!(
            "{problem}. Ask your administrator to lift it, or set EDGE_AUTOMATION_BROWSER to Chrome or Chromium."
        )))
    };
    match &policies.user_data_dir {
        Some(folder) => {
            refuse(&format!("Edge's UserDataDir policy would open {folder} instead of the private profile"))
        }
        None if automated && policies.forbids_debugging => {
            refuse("Edge's RemoteDebuggingAllowed policy forbids automation")
        }
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn policies_that_defeat_a_launch_are_named() {
        let moved = Policies { user_data_dir: Some("D:/daily".into()), ..Policies::default() };
        assert!(check_policies(&moved, false).unwrap_err().message.contains("UserDataDir"));
        let locked = Policies { forbids_debugging: true, ..Policies::default() };
        assert!(check_policies(&locked, true).unwrap_err().message.contains("RemoteDebuggingAllowed"));
        assert!(check_policies(&locked, false).is_ok());
    }
}
