//! What a tool gives back.

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Output {
    pub value: Value,
    pub images: Vec<Image>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Image {
    pub mime: String,
    pub base64: String,
}

impl From<Value> for Output {
    fn from(value: Value) -> Self {
        Self { value, images: Vec::new() }
    }
}

impl Output {
    /// The bridge shows a snapshot as plain text, so a cut has to be told in words.
    pub fn snapshot_text(snapshot: &Value) -> String {
        let text = snapshot["text"].as_str().unwrap_or_default();
        snapshot.get("next_offset").map_or_else(
            || text.to_owned(),
            |next| format!("{text}\n… truncated: go on with offset={next}, or narrow it with find"),
        )
    }
}
