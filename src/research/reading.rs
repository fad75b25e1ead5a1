//! How a page is to be read, and the text that comes of it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Text,
    Markdown,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reading {
    pub url: Url,
    pub wait: Duration,
    pub format: Format,
    pub whole: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Paging {
    pub save: bool,
    pub offset: usize,
    pub max_chars: usize,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Rendered,
    #[default]
    Static,
}

/// The whole text of one address.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Document {
    pub(super) url: String,
    pub(super) status: u16,
    pub(super) title: String,
    pub(super) text: String,
    pub(super) source: Source,
    pub(super) encoding: String,
    pub(super) blocked: bool,
    pub(super) next_page: Option<String>,
}
