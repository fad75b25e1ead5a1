//! Bing's RSS feed, which needs no browser.

use url::Url;

use super::{Query, ask};
use crate::{
    decode,
    error::{Code, Error, Result},
    research::engines::{
        Engine,
        results::{self, Answer, Hit},
    },
    text,
};

const MAX_FEED_BYTES: usize = 2_000_000;
/// Also bounds the parser's depth.
const MAX_FEED_NODES: u32 = 3000;

fn unreachable(cause: reqwest::Error) -> Error {
    let root = std::iter::successors(Some(&cause as &dyn std::error::Error), |cause| cause.source()).last();
    Code::NavigationFailed.because(root.map(ToString::to_string).unwrap_or_default())
}

fn parse(feed: &str) -> Answer {
    let options = roxmltree::ParsingOptions { nodes_limit: MAX_FEED_NODES, ..Default::default() };
    let Some(feed) = roxmltree::Document::parse_with_options(feed.trim_start(), options)
        .ok()
        .filter(|feed| feed.root_element().has_tag_name("rss"))
    else {
        return if feed.to_lowercase().contains("captcha") {
            Answer::Challenge
        } else {
            Answer::Hits(Vec::new(), None)
        };
    };
    let hit = |item: roxmltree::Node| {
        let field = |name| {
            text::squeeze(
                item.children()
                    .find(|child| child.has_tag_name(name))
                    .and_then(|child| child.text())
                    .unwrap_or_default(),
            )
        };
        let url = Url::parse(&field("link"))
            .ok()
            .and_then(|link| results::unwrap_bing(&link))
            .unwrap_or_else(|| field("link"));
        Hit {
            title: text::shorten(&field("title"), 300),
            url,
            snippet: text::shorten(&field("description"), 300),
            engine: None,
        }
    };
    Answer::Hits(
        results::keep_real(
            feed.descendants().filter(|node| node.has_tag_name("item")).map(hit).collect(),
            Engine::BingRss,
        ),
        None,
    )
}

pub async fn ask(query: &Query) -> Result<Answer> {
    #[cfg(not(any(windows, target_os = "macos")))]
    #[allow(deprecated, reason = "the other provider needs more than a C compiler to build")]
    rustls::crypto::ring::default_provider().install_default().ok();
    let url = ask::address(&query.settings.bing, "search", &[("format", "rss"), ("q", &query.text)]);
    let client = reqwest::Client::builder().user_agent(concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION")));
    let is_loopback = matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
    let client = if is_loopback { client.no_proxy() } else { client };
    let mut response = client.build().map_err(unreachable)?.get(url).send().await.map_err(unreachable)?;
    match response.status().as_u16() {
        403 | 429 => return Ok(Answer::Challenge),
        status @ 400.. => return Err(Code::NavigationFailed.because(format!("HTTP {status}"))),
        _ => {}
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
        body.extend(chunk);
        if body.len() > MAX_FEED_BYTES {
            return Err(Code::TooLarge.because("the feed is over 2 MB"));
        }
    }
    Ok(parse(&decode::decode(&body, "").text))
}
