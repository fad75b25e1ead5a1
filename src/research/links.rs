//! A page's links: from its source, and tidied however they were found.

use std::collections::HashMap;

use scraper::{ElementRef, Html, Selector};
use serde::{Deserialize, Serialize};
use url::Url;

use super::reading::{Link, Source};
use crate::{page::Anchor, text, web_url};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LinkQuery {
    pub url: Url,
    pub limit: usize,
    pub find: Vec<String>,
    pub main: bool,
    pub pages: usize,
}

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
    /// How many were read, where more than one was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pages: Option<usize>,
    /// Where the list goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_page: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct PageLinks {
    pub title: String,
    pub links: Vec<Anchor>,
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
        Some(Anchor {
            href: base.as_ref()?.join(anchor.attr("href")?).ok()?.into(),
            text: text_of(anchor),
            title: text::shorten(&text::squeeze(anchor.attr("title").unwrap_or_default()), 300),
            is_shown: !anchor.ancestors().filter_map(ElementRef::wrap).any(|outer| outer.attr("hidden").is_some()),
        })
    };
    let title = select(root, "title").pop().map(text_of).unwrap_or_default();
    PageLinks { title, links: select(root, "a[href],area[href]").into_iter().filter_map(link).collect() }
}

/// Lists cut their long titles, with or without dots, and keep the whole as the link's `title`.
fn whole_text(Anchor { text, title, .. }: &Anchor) -> String {
    let kept = text.split(['…']).next().and_then(|text| text.split("...").next()).unwrap_or(text).trim_end();
    let was_cut =
        title.len() > kept.len() && (title.starts_with(kept) || (kept.len() < text.len() && title.len() > text.len()));
    if was_cut { title.clone() } else { text.clone() }
}

/// Web addresses only, each once, with the first text that any link gave it. Those on show come first.
pub fn tidy(mut anchors: Vec<Anchor>) -> Vec<Link> {
    anchors.sort_by_key(|anchor| !anchor.is_shown);
    let (mut kept, mut places) = (Vec::<Link>::new(), HashMap::new());
    for anchor in anchors.into_iter().filter(|anchor| web_url::is_web(&anchor.href) && anchor.href.len() <= 8192) {
        let link = Link { text: whole_text(&anchor), href: anchor.href };
        let place = *places.entry(link.href.clone()).or_insert(kept.len());
        match kept.get_mut(place) {
            Some(first) if first.text.is_empty() => *first = link,
            Some(_) => {}
            None => kept.push(link),
        }
    }
    kept
}
