//! The picture of the page at which each record last failed, for the report.

use std::path::PathBuf;

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::files;

const MAX_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub struct Screenshots(pub(super) PathBuf);

impl Screenshots {
    fn path_of(&self, key: &str) -> PathBuf {
        self.0.join(format!("{key}.jpg"))
    }

    /// A report can do without a picture, but must not show that of an earlier try.
    pub fn replace(&self, key: &str, base64: Option<String>) {
        let path = self.path_of(key);
        std::fs::remove_file(&path).ok();
        if let Some(bytes) = base64.and_then(|base64| BASE64_STANDARD.decode(base64).ok()) {
            files::create_private_dir(&self.0).and_then(|()| files::write_atomically(&path, &bytes)).ok();
        }
    }

    /// As Base64.
    pub fn read(&self, key: &str) -> Option<String> {
        files::read_bytes(&self.path_of(key), MAX_BYTES).ok().map(|bytes| BASE64_STANDARD.encode(bytes))
    }
}
