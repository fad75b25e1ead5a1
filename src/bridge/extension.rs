//! The extension's files, which the binary carries.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Fixed by the public key in the manifest.
pub const ID: &str = "ldjbaememmfhcklaipbjobhjnemkfckl";
pub const HOST_NAME: &str = "io.github.edge_profile_mcp.bridge";
/// The first number of the extension's version. It changes when an older extension would no longer work.
pub const PROTOCOL: &str = "2";
pub const SETUP_FILE: &str = "setup.json";

macro_rules! files {
    ($($name:literal),*) => { [$(($name, include_bytes!(concat!("../../extension/", $name)))),*] };
}

pub const FILES: [(&str, &[u8]); 9] = files![
    "manifest.json",
    "relay.js",
    "icon.js",
    "icon-48.png",
    "icon-128.png",
    "popup.html",
    "popup.js",
    "_locales/en/messages.json",
    "_locales/zh_CN/messages.json"
];

/// The daemon has the browser's environment, so `bridge setup` leaves its settings with the extension.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    pub home: Option<PathBuf>,
    /// The installed program, which an upgrade replaces.
    pub program: Option<PathBuf>,
    pub idle_seconds: Option<u32>,
    pub log: Option<String>,
}

pub fn folder(home: &Path) -> PathBuf {
    home.join("extension")
}

pub fn origin() -> String {
    format!("chrome-extension://{ID}/")
}

#[cfg(test)]
mod tests {
    use base64::{Engine, prelude::BASE64_STANDARD};
    use sha2::{Digest, Sha256};

    use super::*;

    #[test]
    fn the_constants_agree_with_the_files() {
        let manifest: serde_json::Value = serde_json::from_slice(FILES[0].1).unwrap();
        let digest = Sha256::digest(BASE64_STANDARD.decode(manifest["key"].as_str().unwrap()).unwrap());
        let id: String =
            digest[..16].iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|half| char::from(b'a' + half)).collect();
        assert_eq!(id, ID);
        assert_eq!(manifest["version"].as_str().unwrap().split('.').next(), Some(PROTOCOL));
        let relay = String::from_utf8_lossy(FILES[1].1);
        assert!(relay.contains(HOST_NAME) && relay.contains(SETUP_FILE));
        let is_carried =
            |icon: &serde_json::Value| FILES.iter().any(|(name, bytes)| icon == name && bytes.starts_with(b"\x89PNG"));
        assert!(is_carried(&manifest["icons"]["48"]) && is_carried(&manifest["icons"]["128"]));
    }
}
