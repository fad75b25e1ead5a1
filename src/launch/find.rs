//! Finding the browser.

use std::path::{Path, PathBuf};

use crate::{
    error::{Code, Result},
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
