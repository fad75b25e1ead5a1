//! What the daemon knows of its browser, which every call shares.

use std::sync::Arc;

use super::{browser::BrowserApi, endpoint::Endpoint, extension, sessions::Sessions, tabs::Tabs};
use crate::{
    error::{Code, Result},
    output::everyday::{BridgeStatus, DaemonInfo, ExtensionInfo},
    research::Research,
};

pub struct DaemonState {
    pub browser: BrowserApi,
    pub tabs: Arc<Tabs>,
    pub research: Research,
    pub sessions: Sessions,
    pub endpoint: Endpoint,
    pub extension_id: String,
    pub extension_version: String,
}

impl DaemonState {
    pub fn status(&self) -> BridgeStatus {
        let paused = self.tabs.is_paused();
        BridgeStatus {
            connected: true,
            paused,
            profile: self.endpoint.profile.clone(),
            browser: self.endpoint.browser.clone(),
            daemon: DaemonInfo { pid: self.endpoint.pid, version: env!("CARGO_PKG_VERSION").into() },
            extension: ExtensionInfo { id: self.extension_id.clone(), version: self.extension_version.clone() },
            profiles: Vec::new(),
            advice: paused.then(|| "The user has paused all agents. They can resume in the extension's popup.".into()),
        }
    }

    pub fn require_same_protocol(&self) -> Result<()> {
        if self.extension_version.split('.').next() == Some(extension::PROTOCOL) {
            return Ok(());
        }
        let (has, wants) = (&self.extension_version, extension::PROTOCOL);
        Err(Code::ExtensionOutdated.because(format!("The extension is version {has}, and this program needs {wants}.x. Run `edge-profile-mcp bridge setup`, then reload it at edge://extensions.")))
    }
}
