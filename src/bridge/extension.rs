//! The extension's files, which the binary carries.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::platform::places::Places;

/// Fixed by the public key in the manifest. A store gives the extension another.
pub const ID: &str = "ldjbaememmfhcklaipbjobhjnemkfckl";
const SCHEME: &str = "chrome-extension://";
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

pub fn origin(id: &str) -> String {
    format!("{SCHEME}{id}/")
}

/// The browser starts a native host with its extension's origin as the first argument.
pub fn id_in(origin: &str) -> Option<&str> {
    origin.strip_prefix(SCHEME)?.strip_suffix('/').filter(|id| is_id(id))
}

pub fn is_id(text: &str) -> bool {
    text.len() == ID.len() && text.bytes().all(|byte| (b'a'..=b'p').contains(&byte))
}

/// An extension from a store has no folder that `bridge setup` could write in, so its settings lie where the daemon
/// finds them without any.
#[derive(Serialize, Deserialize)]
pub struct StoreSetup {
    pub id: String,
    #[serde(flatten)]
    pub setup: Setup,
}

impl StoreSetup {
    pub fn path(places: &Places) -> PathBuf {
        places.own_data("store-extension.json")
    }

    pub fn read(places: &Places) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(Self::path(places)).ok()?).ok()
    }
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
