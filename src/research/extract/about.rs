//! What a page holds beside its article's text: its heading, details, attachments, and what cannot be read.

use dom_query::{Document, NodeRef};
use percent_encoding::percent_decode_str;
use url::Url;

use super::{
    details::{self, Card},
    furniture::ASIDE_NAMES,
    measure::{self, Amounts, is_named},
};
use crate::{
    research::reading::{About, Link, Unread},
    text, web_url,
};

const FILE_ENDINGS: [&str; 17] = [
    ".pdf", ".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx", ".wps", ".et", ".ofd", ".rtf", ".zip", ".rar", ".7z",
    ".csv", ".odt", ".ods",
];
const ATTACHMENT_WORDS: [&str; 4] = ["附件", "附表", "attachment", "annex "];
const MAX_ATTACHMENTS: usize = 100;
const MAX_PICTURES: usize = 20;
/// A card with details lies within this many lines before the heading, or after the start of the article.
const CARD_LINES: usize = 30;
const OPENING_LINES: usize = 12;
/// With less prose than this, a large picture is the body, and no illustration.
const CAPTION_PROSE: usize = 600;
/// In pixels. A picture of this width that is higher than wide is a scanned page, whatever text stands beside it.
const PAGE_WIDTH: f64 = 550.0;
const MIN_BODY_SIDE: f64 = 300.0;
pub const EMBEDDED: &str = "a file that the page shows in a frame";

pub fn names_a_file(name: &str) -> bool {
    let name = name.to_lowercase();
    FILE_ENDINGS.iter().any(|ending| name.trim_end_matches([')', '）', '》', ' ']).ends_with(ending))
}

/// The name of the file that an address gives, in its path or as a parameter.
fn file_name_in(url: &Url) -> Option<String> {
    let path = percent_decode_str(url.path()).decode_utf8_lossy();
    let mut names = [path].into_iter().chain(url.query_pairs().map(|(_, value)| value));
    Some(names.find(|name| names_a_file(name))?.rsplit('/').next()?.into())
}

fn is_in_frame(node: &NodeRef) -> bool {
    let is_frame = |outer: &NodeRef| {
        outer.is("nav, footer, aside, [role=navigation]")
            || (!outer.is("body, html") && is_named(outer, "footer sidebar nav banner"))
    };
    node.ancestors_it(None).any(|outer| is_frame(&outer) && !outer.is(":has(h1)"))
}

fn address(node: &NodeRef, attribute: &str, base: &Url) -> Option<Url> {
    base.join(node.attr(attribute)?.trim()).ok().filter(|url| web_url::is_web(url.as_str()))
}

/// Those that frames show. They must be sought before what is not text is removed.
pub fn embedded_files(page: &Document, base: &Url) -> Vec<Link> {
    let file_of = |node: &NodeRef| {
        let url = ["src", "data", "href"].iter().find_map(|attribute| address(node, attribute, base))?;
        // A viewer is given the file's address as a parameter.
        let viewed = url
            .query_pairs()
            .find(|(_, value)| names_a_file(value) && !names_a_file(url.path()) && url.path().ends_with(".html"));
        let url = viewed.and_then(|(_, file)| url.join(&file).ok()).unwrap_or_else(|| url.clone());
        let name =
            file_name_in(&url).or_else(|| node.is("a, [type='application/pdf']").then(|| "embedded file".into()))?;
        Some(Link { href: url.into(), text: name }).filter(|link| web_url::is_web(&link.href))
    };
    let frames = page.select("iframe, embed, object, a[rel=embedded]");
    let files = frames.nodes().iter().filter(|node| !node.is("[hidden], [hidden] *")).filter_map(file_of).collect();
    page.select("a[rel=embedded], embed").remove();
    files
}

fn linked_file(anchor: &NodeRef, own: &Url, base: &Url) -> Option<Link> {
    let mut url = address(anchor, "href", base)?;
    url.set_fragment(None);
    let (label, name) = (text::shorten(&text::squeeze(&anchor.text()), 200), file_name_in(&url));
    let is_called_so =
        names_a_file(&label) || ATTACHMENT_WORDS.iter().any(|word| label.to_lowercase().starts_with(word));
    let is_file = (name.is_some() || is_called_so)
        && own.as_str().split('#').next() != Some(url.as_str())
        && !is_in_frame(anchor);
    is_file.then(|| Link {
        text: Some(label).filter(|label| !label.is_empty()).or(name).unwrap_or_default(),
        href: url.into(),
    })
}

fn picture_as_body(image: &NodeRef, base: &Url, prose: usize) -> Option<Unread> {
    let side = |name| image.attr(name)?.trim_end_matches("px").parse::<f64>().ok();
    let (width, height) = (side("width")?, side("height")?);
    let is_page = width >= PAGE_WIDTH && height > 1.25 * width;
    let is_large = width.min(height) >= MIN_BODY_SIDE && width < 3.0 * height;
    let is_body = (is_page || (is_large && prose < CAPTION_PROSE)) && !is_in_frame(image);
    is_body.then(|| Unread { what: "a picture".into(), href: address(image, "src", base).map(Into::into), page: None })
}

fn heading_of(page: &Document, amounts: &Amounts) -> Option<String> {
    let stated = page.select_single("meta[name=ArticleTitle i]").attr("content");
    let heading = stated.or_else(|| Some(measure::headline(page, amounts)?.text()))?;
    Some(text::shorten(&text::squeeze(&heading), 300)).filter(|heading| !heading.is_empty())
}

pub struct Page<'a> {
    /// Without what is not drawn.
    pub drawn: &'a Document,
    /// All of that, as plain text.
    pub text: &'a str,
    pub source: &'a str,
    pub title: &'a str,
    pub url: &'a Url,
    pub base: &'a Url,
}

pub fn read(Page { drawn: page, text, source, title, url, base }: Page, embedded: Vec<Link>) -> About {
    let amounts = Amounts::of_page(page);
    let (heading, main) = (heading_of(page, &amounts), measure::main_block(page, &amounts, ASIDE_NAMES));
    let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let opening = main.and_then(|main| main.descendants_it().find(|node| node.is_text() && amounts.of(node).prose > 0));
    let opening = opening.map(|node| text::squeeze(&node.text()));
    let body_at = opening.and_then(|opening| lines.iter().position(|line| line.contains(&opening)));
    let heading_at = lines[..body_at.unwrap_or(lines.len())].iter().rposition(|line| Some(*line) == heading.as_deref());
    let body_at = body_at.or(heading_at.map(|at| at + OPENING_LINES)).unwrap_or(CARD_LINES).min(lines.len());
    let heading_at = heading_at.unwrap_or(body_at);
    let first = heading_at.saturating_sub(CARD_LINES);
    let card = Card {
        lines: &lines[first..lines.len().min(body_at + OPENING_LINES)],
        heading_lines: heading_at.saturating_sub(OPENING_LINES).max(first) - first..body_at - first,
        terms: page.select("dt").nodes().iter().map(|term| text::squeeze(&term.text())).collect(),
    };
    let mut details = card.details();
    details.retain(|label, value| {
        Some(&*value) != heading.as_ref() && heading.as_ref().is_none_or(|heading| !heading.starts_with(label.as_str()))
    });
    let published = details::published(&card, &mut details, page, source);

    let (mut attachments, mut unread) = (Vec::<Link>::new(), Vec::new());
    let linked =
        page.select("a[href]").nodes().iter().filter_map(|anchor| linked_file(anchor, url, base)).collect::<Vec<_>>();
    for (nth, file) in embedded.iter().cloned().chain(linked).enumerate() {
        if attachments.len() == MAX_ATTACHMENTS {
            unread.push(Unread::at(
                format!("the attachments after the first {MAX_ATTACHMENTS}, which fetch_links lists"),
                url.as_str(),
            ));
            break;
        }
        if attachments.iter().all(|known| known.href != file.href) {
            unread.extend((nth < embedded.len()).then(|| Unread::at(EMBEDDED, &file.href)));
            attachments.push(file);
        }
    }
    let prose = main.map_or(0, |main| amounts.of(&main).prose);
    unread.extend(
        page.select("img").nodes().iter().filter_map(|image| picture_as_body(image, base, prose)).take(MAX_PICTURES),
    );
    About {
        heading: heading.filter(|heading| !title.contains(heading.as_str())),
        published,
        details,
        attachments,
        unread,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::research::{
        extract::{Sources, extract},
        reading::Format,
    };

    fn about(before: &str, after: &str) -> Value {
        let clauses =
            "<p>申报单位应当对材料的真实性负责，弄虚作假的，一经查实取消申报资格，追回已拨付资金。</p>".repeat(15);
        let source = format!(
            "<title>补贴通知</title><nav>当前位置：首页 <a href=/guide.pdf>指南</a></nav>{before}<div>{clauses}</div>{after}"
        );
        json!(extract(&Sources { url: "http://a.test/n/1".into(), drawn: None, source }, Format::Text, false).about)
    }

    #[test]
    fn a_card_is_read_however_it_is_marked_up() {
        for card in [
            "<table><tr><td>文 号<td>发〔2021〕21号<td>有效性<td>已废止<tr><td>发布日期<td>2021年6月28日<td>主题词<td></table><h1>补贴通知</h1>",
            "<h1>补贴通知</h1><div>文号：发〔2021〕21号 有效性：已废止 发布时间：2021-06-28 10:00 浏览次数：12 【字号：大 中 小】</div>",
            "<dl><dt>文号<dd>发〔2021〕21号<dt>有效性<dd>已废止<dt>发布日期<dd>2021/6/28</dl><h1>补贴通知</h1>",
            "<meta name=PubDate content='2021-06-28 10:00'><ul><li><b>[文号]</b> 发〔2021〕21号<li><b>[有效性]</b> 已废止</ul><h1>补贴通知</h1>",
        ] {
            assert_eq!(
                about(card, ""),
                json!({"published": "2021-06-28", "details": {"文号": "发〔2021〕21号", "有效性": "已废止"}}),
                "{card}"
            );
        }
        let english =
            about("<h1>Charging: new rules</h1><p>Published 3 March 2026<p>Issuing body: The Council<p>Withdrawn", "");
        let details = json!({"Issuing body": "The Council", "validity": "Withdrawn"});
        assert_eq!(english, json!({"heading": "Charging: new rules", "published": "2026-03-03", "details": details}));
    }

    #[test]
    fn a_date_that_can_be_read_two_ways_is_only_quoted() {
        assert_eq!(about("<p>Published: 03/04/2026", ""), json!({"details": {"Published": "03/04/2026"}}));
    }

    #[test]
    fn files_and_scans_are_named_and_illustrations_are_not() {
        let after = "<a href='/get?name=a.docx'>细则</a><a href=/get?id=7>附件2</a><a href=#top>附件</a><iframe src='/js/viewer.html?file=/b.pdf'></iframe>\
            <img src=scan.jpg width=800 height=1100><img src=photo.jpg width=800 height=600>";
        let found = about("", after);
        let hrefs = |list: &str| {
            found[list]
                .as_array()
                .unwrap()
                .iter()
                .map(|each| each["href"].as_str().unwrap()[13..].to_owned())
                .collect::<Vec<_>>()
        };
        assert_eq!(hrefs("attachments"), ["/b.pdf", "/get?name=a.docx", "/get?id=7"]);
        assert_eq!(hrefs("unread"), ["/b.pdf", "/n/scan.jpg"]);
    }
}
