//! Takes the article out of a page. Readability finds it; what the browser drew, and the page's shape, correct it.

mod furniture;
mod measure;
mod thread;
mod write;

use dom_query::Document;
use dom_smoothie::{Config, Readability};
use serde::{Deserialize, Serialize};
use url::Url;

use self::write::Writer;
use super::Format;
use crate::text;

/// A drawn page with less text than this is compared with its source.
const THIN_PAGE: usize = 300;
/// With less prose than this, the page is a list, a form or a table, and no article.
const MIN_ARTICLE: usize = 200;
/// Readability's time grows with the square of the depth.
const MAX_DEPTH: usize = 200;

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

fn read(html: &str, url: &str, format: Format, whole: bool, is_rendered: bool) -> Extracted {
    let page = Document::from(html);
    let title = text::shorten(&text::squeeze(&page.select_single("title").text()), 300);
    let base = Url::parse(url)
        .ok()
        .map(|own| page.select_single("base[href]").attr("href").and_then(|href| own.join(&href).ok()).unwrap_or(own));
    let write = |nodes: &[_]| Writer::write(nodes, format, base.as_ref());
    furniture::remove_undrawn(&page, is_rendered);
    let everything = write(&[page.root()]);
    if whole || measure::depth(&page) > MAX_DEPTH {
        return Extracted { title, text: everything, is_rendered };
    }
    furniture::remove_frame(&page);
    if let Some(posts) = thread::posts(&page) {
        return Extracted { title, text: write(&posts), is_rendered };
    }
    let unframed = write(&[page.root()]);
    furniture::remove_extras(&page);
    let config = Config { keep_classes: true, char_threshold: 200, ..Config::default() };
    let article = Readability::with_document(page.clone(), None, Some(config)).and_then(|mut reader| reader.parse());
    let article = Document::from(article.map(|article| article.content).unwrap_or_default());
    furniture::trim_article(&article);
    let core = furniture::core(&page, &article);
    let prose: usize = core.iter().map(|part| measure::Amounts::within(part).of(part).prose).sum();
    let text = match Writer::write(&core, format, base.as_ref()) {
        text if prose >= MIN_ARTICLE => text,
        _ if measure::weight(&unframed) * 10 > measure::weight(&everything) => unframed,
        _ => everything,
    };
    Extracted { title, text, is_rendered }
}

pub fn extract(Sources { url, drawn, source }: &Sources, format: Format, whole: bool) -> Extracted {
    let from_source = || read(source, url, format, whole, false);
    match drawn.as_ref().map(|drawn| read(drawn, url, format, whole, true)) {
        None => from_source(),
        Some(drawn) if measure::weight(&drawn.text) >= THIN_PAGE => drawn,
        Some(drawn) => Some(from_source())
            .filter(|source| {
                measure::weight(&source.text)
                    > 3 * measure::weight(&drawn.text) + if drawn.text.is_empty() { 0 } else { THIN_PAGE }
            })
            .unwrap_or(drawn),
    }
}
