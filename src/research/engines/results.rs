//! Reads an engine's results page.

use std::collections::HashSet;

use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD};
use scraper::{ElementRef, Html};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Engine, trust};
use crate::{
    research::links::{select, text_of},
    web_url,
};

const MAX_HITS: usize = 100;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hit {
    pub title: String,
    pub url: String,
    pub snippet: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine: Option<Engine>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Answer {
    /// With the address of the next page, where there is one.
    Hits(Vec<Hit>, Option<String>),
    Challenge,
}

struct Layout {
    link: &'static str,
    /// The result's box, around its link.
    block: &'static str,
    snippets: &'static [&'static str],
    challenge: &'static str,
    next_page: &'static str,
}

fn layout(engine: Engine) -> Layout {
    match engine {
        Engine::Bing | Engine::BingRss => Layout {
            link: "#b_results li.b_algo:not(.b_ad, .b_ad *) h2 a[href]",
            block: "li.b_algo",
            snippets: &[".b_caption p", "p"],
            challenge: "#b_captcha, div.captcha",
            next_page: "a.sb_pagN",
        },
        Engine::So360 => Layout {
            link: "h3 a[data-mdurl], li.res-list h3 a[href], a[data-mdurl]:not(li:has(h3) *)",
            block: "li",
            snippets: &[".res-desc", ".res-list-summary", ".res-rich"],
            challenge: "[src*='qcaptcha.'], [action*='qcaptcha.']",
            next_page: "a#snext",
        },
        Engine::Sogou => Layout {
            link: "div.vrwrap h3 a[href], div.rb h3 a[href]",
            block: "div.vrwrap, div.rb",
            snippets: &[".space-txt", ".star-wiki", ".str_info", ".str-text-info", ".ft", ".fz-mid", "p"],
            challenge: "#seccodeForm, #seccodeImage",
            next_page: "a#sogou_next",
        },
    }
}

/// Bing's `/ck/a` links carry their address in `u`.
pub fn unwrap_bing(link: &Url) -> Option<String> {
    let (_, packed) = link.query_pairs().find(|(name, _)| link.path().ends_with("/ck/a") && name == "u")?;
    String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(packed.strip_prefix("a1")?.trim_end_matches('=')).ok()?).ok()
}

/// A link of the engine's own, whose address only a request can tell.
pub fn is_wrapper(link: &str, page: &str) -> bool {
    let (Ok(link), Ok(page)) = (Url::parse(link), Url::parse(page)) else { return false };
    link.origin() == page.origin() && link.path().ends_with("/link")
}

/// Drops what is no web address, is the engine's own, or came before.
pub fn keep_real(mut hits: Vec<Hit>, engine: Engine) -> Vec<Hit> {
    let own: &[&str] = match engine {
        Engine::Bing | Engine::BingRss => &["bing.com"],
        Engine::So360 => &["so.com", "360.cn", "360.com", "n.cn", "360kan.com", "360kuai.com"],
        Engine::Sogou => &["sogou.com"],
    };
    let mut seen = HashSet::new();
    hits.retain(|hit| {
        let is_real =
            web_url::parse("url", &hit.url).is_ok_and(|url| !own.iter().any(|domain| trust::is_under(&url, domain)));
        is_real && !hit.title.is_empty() && seen.insert(hit.url.clone())
    });
    hits
}

fn hit(link: ElementRef, layout: &Layout, page: &Url) -> Option<Hit> {
    let is_block = scraper::Selector::parse(layout.block).ok()?;
    let block = link.ancestors().filter_map(ElementRef::wrap).find(|outer| is_block.matches(outer));
    let inside = |selector| block.map(|block| select(block, selector)).unwrap_or_default();
    let href = page.join(link.attr("href").unwrap_or_default()).ok()?;
    let carriers = [link].into_iter().chain(block).chain(inside("[data-url]"));
    let stated = carriers
        .flat_map(|carrier| ["data-mdurl", "data-url"].map(|name| carrier.attr(name)))
        .flatten()
        .find(|url| web_url::is_web(url));
    let is_inner_link = !web_url::is_web(link.attr("href").unwrap_or_default()) && href.origin() == page.origin();
    let is_wrapped = is_inner_link || href.path().ends_with("/link");
    let url =
        unwrap_bing(&href).or(stated.filter(|_| is_wrapped || link.attr("data-mdurl").is_some()).map(str::to_owned));
    let url = url.or_else(|| (!is_inner_link || href.path().ends_with("/link")).then(|| href.into()))?;
    let snippet =
        layout.snippets.iter().flat_map(|selector| inside(selector)).map(text_of).find(|snippet| !snippet.is_empty());
    Some(Hit { title: text_of(link), url, snippet: snippet.unwrap_or_default(), engine: None })
}

pub fn parse(engine: Engine, html: &str, url: &str) -> Answer {
    let (document, layout) = (Html::parse_document(html), layout(engine));
    let root = document.root_element();
    let Ok(page) = Url::parse(url) else { return Answer::Hits(Vec::new(), None) };
    let hits: Vec<_> =
        select(root, layout.link).into_iter().filter_map(|link| hit(link, &layout, &page)).take(MAX_HITS).collect();
    let is_challenge_address =
        page.path().contains("/antispider") || page.host_str().is_some_and(|host| host.starts_with("qcaptcha."));
    // A results page repeats the query, which may be about these very words.
    let has_query_box = !select(root, "[name=q], [name=query]").is_empty();
    let asks_for_proof = || {
        select(root, "title, p, h1, h2, div:not(:has(*)), label, body:not(:has(*))")
            .into_iter()
            .map(text_of)
            .any(|text| ["访问异常", "请输入验证码"].iter().any(|sign| text.contains(sign)))
    };
    if hits.is_empty()
        && (is_challenge_address || !select(root, layout.challenge).is_empty() || (!has_query_box && asks_for_proof()))
    {
        return Answer::Challenge;
    }
    let next_page = select(root, layout.next_page).first().and_then(|link| page.join(link.attr("href")?).ok());
    Answer::Hits(hits, next_page.filter(|next| next.origin() == page.origin()).map(Into::into))
}
