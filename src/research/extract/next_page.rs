//! Finds where an article goes on. The next article is not its next page.

use dom_query::{Document, NodeRef};
use regex::Regex;
use url::Url;

use crate::text;

const NEXT_PAGE: [&str; 5] = ["next page", "下一页", "下页", "下一頁", "次のページ"];
const OTHER_TURNS: [&str; 11] =
    ["next", "previous", "prev", "first", "last", "上一页", "上页", "上一頁", "首页", "尾页", "末页"];
const PAGE_KEYS: [&str; 9] = ["page", "paged", "pg", "pn", "pageno", "pagenum", "pageindex", "start", "offset"];

/// The address without the page's number in its query, and then without one at the end of its path too.
fn stems(url: &Url, numbered: &Regex) -> (String, String) {
    let query: Vec<_> =
        url.query_pairs().filter(|(key, _)| !PAGE_KEYS.contains(&key.to_lowercase().as_str())).collect();
    let with_path = |path: &str| format!("{:?} {} {query:?}", url.host_str(), path.trim_end_matches('/'));
    (with_path(url.path()), with_path(&numbered.replace(url.path(), "$1")))
}

fn label_of(text: &str) -> String {
    text::squeeze(text).to_lowercase().trim_matches(|c: char| !c.is_alphanumeric()).into()
}

/// The links that say that they lead on, each with whether it says "page".
fn onward_links(page: &Document, own: &Url, base: &Url) -> Vec<(Url, bool)> {
    let onward = |link: &NodeRef| {
        let label = label_of(&link.text());
        let says_page = NEXT_PAGE.contains(&label.as_str());
        if !says_page && label != "next" && !link.is("[rel~=next]") {
            return None;
        }
        let mut next = base.join(&link.attr("href")?).ok().filter(|next| next.origin() == own.origin())?;
        next.set_fragment(None);
        (own.as_str().split('#').next() != Some(next.as_str())).then_some((next, says_page))
    };
    page.select("a[href], link[rel=next]").nodes().iter().filter_map(onward).collect()
}

pub fn find(page: &Document, own: &Url, base: &Url) -> Option<String> {
    let numbered = Regex::new(r"(?:[/_-]page[/_-]?|[/_-]p?)\d{1,3}(\.\w+|/)?$").ok()?;
    let (own_path, own_stem) = stems(own, &numbered);
    let goes_on = |(next, says_page): &(Url, bool)| {
        let (path, stem) = stems(next, &numbered);
        *says_page || path == own_path || stem == own_path || (stem == own_stem && next.path().contains("page"))
    };
    onward_links(page, own, base).into_iter().find(goes_on).map(|(next, _)| next.into())
}

/// Under a list, "Next" can only mean its next page.
pub fn of_list(page: &Document, own: &Url, base: &Url) -> Option<String> {
    onward_links(page, own, base).into_iter().next().map(|(next, _)| next.into())
}

/// Whether a control that is not turned off leads to a next page without an address.
pub fn is_scripted(page: &Document) -> bool {
    let leads_on = |control: &NodeRef| {
        let label = label_of(&control.text());
        (label == "next" || NEXT_PAGE.contains(&label.as_str()))
            && !control.is("[class*=disabled], [class*=disabled] > *")
    };
    page.select("a[href^='javascript:'], a[href$='#'], button").nodes().iter().any(leads_on)
}

/// Whether a link with this text belongs to a pager.
pub fn turns_page(text: &str) -> bool {
    let label = label_of(text);
    let is_number = label.len() <= 3 && label.chars().all(|c| c.is_ascii_digit()) && !text.trim().is_empty();
    is_number || NEXT_PAGE.iter().chain(&OTHER_TURNS).any(|word| *word == label)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_article_goes_on() {
        let next = |own: &str, link: &str| {
            let own = Url::parse("http://a.test").unwrap().join(own).unwrap();
            find(&Document::from(link), &own, &own)
        };
        assert_eq!(next("/n/123.html", "<a href=123_2.html>下一页</a>").unwrap(), "http://a.test/n/123_2.html");
        assert!(next("/story?id=4", "<a href='?id=4&page=2'>Next »</a>").is_some());
        assert!(next("/story/", "<a rel=next href=2/>2</a>").is_some());
        assert_eq!(next("/post/12", "<a rel=next href=13>Next</a>"), None);
        assert_eq!(next("/n/1_3.html", "<a href=#>下一页</a>"), None);
    }
}
