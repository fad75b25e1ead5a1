//! How a page is to be read, and the text that comes of it.

use std::{collections::BTreeMap, time::Duration};

use serde::{Deserialize, Serialize};
use url::Url;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Text,
    Markdown,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Style {
    pub wait: Duration,
    pub format: Format,
    pub whole: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reading {
    pub url: Url,
    pub style: Style,
    /// The page that links to it. Some servers give a file to no other.
    pub referrer: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Rendered,
    #[default]
    Static,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub href: String,
    pub text: String,
}

/// A part of a document that its text lacks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unread {
    pub what: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub href: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<usize>,
}

impl Unread {
    pub fn at(what: impl Into<String>, href: impl Into<String>) -> Self {
        Self { what: what.into(), href: Some(href.into()), page: None }
    }
}

/// What a document says of itself, beside its text.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    /// The article's own, where the page's title lacks it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heading: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub published: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub details: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Link>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<Unread>,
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
    pub(super) about: About,
}

impl Document {
    /// Why it is not what was asked for.
    pub(super) fn refusal(&self) -> Option<String> {
        let by_status = (self.status >= 400).then(|| format!("status {}", self.status));
        self.blocked.then(|| "a challenge".into()).or(by_status)
    }
}

/// The lines that tell, in a text, where a page or an attachment begins.
pub mod marks {
    pub fn page(number: usize) -> String {
        format!("[page {number}]")
    }

    pub const ATTACHMENT: &str = "[attachment: ";

    pub fn attachment(name: &str) -> String {
        format!("{ATTACHMENT}{}]", crate::text::squeeze(name))
    }

    /// `text` under a mark of its own, which the marks of the files inside it repeat.
    pub fn as_attachment(name: &str, text: &str) -> String {
        let inner = format!("\n{text}")
            .replace(&format!("\n{ATTACHMENT}"), &format!("\n{ATTACHMENT}{} / ", crate::text::squeeze(name)));
        format!("{}{inner}", attachment(name))
    }
}
