//! A page's links: from its source, and tidied however they were found.

use std::collections::HashMap;

use scraper::{ElementRef, Html, Selector};
use serde::{Deserialize, Serialize};
use url::Url;

use super::reading::Source;
use crate::{page::Link, text, web_url};

/// The result of `fetch_links`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LinkList {
    pub url: String,
    pub status: u16,
    pub title: String,
    pub source: Source,
    pub total: usize,
    pub truncated: bool,
    pub links: Vec<Link>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub blocked: bool,
}

#[derive(Serialize, Deserialize)]
pub struct PageLinks {
    pub title: String,
    pub links: Vec<Link>,
}

pub fn select<'a>(scope: ElementRef<'a>, selector: &str) -> Vec<ElementRef<'a>> {
    Selector::parse(selector).map(|selector| scope.select(&selector).collect()).unwrap_or_default()
}

pub fn text_of(element: ElementRef) -> String {
    text::shorten(&text::squeeze(&element.text().collect::<String>()), 300)
}

pub fn from_source(html: &str, url: &str) -> PageLinks {
    let page = Html::parse_document(html);
    let root = page.root_element();
    let own = Url::parse(url).ok();
    let base = select(root, "base[href]").first().and_then(|base| own.as_ref()?.join(base.attr("href")?).ok()).or(own);
    let link = |anchor: ElementRef| {
        Some(Link { href: base.as_ref()?.join(anchor.attr("href")?).ok()?.into(), text: text_of(anchor) })
    };
    let title = select(root, "title").pop().map(text_of).unwrap_or_default();
    PageLinks { title, links: select(root, "a[href],area[href]").into_iter().filter_map(link).collect() }
}

/// Web addresses only, each once, with the first text that any link gave it.
pub fn tidy(links: Vec<Link>) -> Vec<Link> {
    let (mut kept, mut places) = (Vec::<Link>::new(), HashMap::new());
    for link in links.into_iter().filter(|link| web_url::is_web(&link.href) && link.href.len() <= 8192) {
        let place = *places.entry(link.href.clone()).or_insert(kept.len());
        match kept.get_mut(place) {
            Some(first) if first.text.is_empty() => *first = link,
            Some(_) => {}
            None => kept.push(link),
        }
    }
    kept
}
