//! Takes the article out of a page.

mod write;

use dom_query::Document;
use serde::{Deserialize, Serialize};
use url::Url;

use self::write::Writer;
use super::Format;
use crate::text;

#[derive(Serialize, Deserialize)]
pub struct Sources {
    pub url: String,
    /// As `drawnHtml` gave it.
    pub drawn: Option<String>,
    pub source: String,
}

#[derive(Serialize, Deserialize)]
pub struct Extracted {
    pub title: String,
    pub text: String,
    pub is_rendered: bool,
}

pub fn extract(sources: &Sources, format: Format, whole: bool) -> Extracted {
    let page = Document::from(sources.drawn.as_deref().unwrap_or(&sources.source));
    let title = text::shorten(&text::squeeze(&page.select_single("title").text()), 300);
    let _ = whole;
    Extracted {
        title,
        text: Writer::write(&[page.root()], format, Url::parse(&sources.url).ok().as_ref()),
        is_rendered: sources.drawn.is_some(),
    }
}
