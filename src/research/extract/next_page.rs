//! Finds where an article goes on. The next article is not its next page.

use dom_query::Document;
use regex::Regex;
use url::Url;

use crate::text;

const PAGE_KEYS: [&str; 9] = ["page", "paged", "pg", "pn", "pageno", "pagenum", "pageindex", "start", "offset"];

/// The address without the page's number in its query, and then without one at the end of its path too.
fn stems(url: &Url, numbered: &Regex) -> (String, String) {
    let query: Vec<_> =
        url.query_pairs().filter(|(key, _)| !PAGE_KEYS.contains(&key.to_lowercase().as_str())).collect();
    let with_path = |path: &str| format!("{:?} {} {query:?}", url.host_str(), path.trim_end_matches('/'));
    (with_path(url.path()), with_path(&numbered.replace(url.path(), "$1")))
}

pub fn find(page: &Document, own: &Url, base: &Url) -> Option<String> {
    let numbered = Regex::new(r"(?:[/_-]page[/_-]?|[/_-]p?)\d{1,3}(\.\w+|/)?$").ok()?;
    let (own_path, own_stem) = stems(own, &numbered);
    page.select("a[href], link[rel=next]").nodes().iter().find_map(|link| {
        let label = text::squeeze(&link.text()).to_lowercase();
        let label = label.trim_matches(|c: char| !c.is_alphanumeric());
        let says_page = ["next page", "下一页", "下页", "下一頁", "次のページ"].contains(&label);
        if !says_page && label != "next" && !link.is("[rel~=next]") {
            return None;
        }
        let mut next = base.join(&link.attr("href")?).ok().filter(|next| next.origin() == own.origin())?;
        next.set_fragment(None);
        let (path, stem) = stems(&next, &numbered);
        let goes_on =
            says_page || path == own_path || stem == own_path || (stem == own_stem && next.path().contains("page"));
        (goes_on && own.as_str().split('#').next() != Some(next.as_str())).then(|| next.into())
    })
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
