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
