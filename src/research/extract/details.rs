//! The labelled values that stand with an article, such as its issuer, number, validity and date.

use std::{collections::BTreeMap, sync::LazyLock};

use dom_query::Document;
use regex::Regex;

use crate::{page::Date, text};

const MAX_DETAILS: usize = 20;
const MAX_VALUE_CHARS: usize = 150;
const MAX_LABEL_CHARS: usize = 24;
const MAX_LABEL_WORDS: usize = 4;

/// In the order in which they are believed.
const PUBLISHED_LABELS: &str = "发布日期|发布时间|發布日期|發佈日期|發布時間|公开日期|发表时间|published on|published|date published|publication date|posted on|posted|日期|时间|date";
/// These count also where several share a line, or have no colon.
const OTHER_LABELS: &str = "索引号|发文字号|发文文号|文件编号|文号|發文字號|发布机构|发文机关|发文机构|发布单位|发文单位|制定机关|發文機關|有效性|时效性|效力状态|效力级别|文件状态|是否有效|\
    有效期|成文日期|发文日期|印发日期|实施日期|施行日期|生效日期|废止日期|失效日期|主题分类|信息来源|来源|作者|status|validity|issuer|issued by|issued|reference|document number|effective date|last updated|source";
/// These are about the site, and not the article.
const SITE_LABELS: &str = "当前位置|您的位置|您现在的位置|所在位置|字号|字体大小|字体|浏览次数|浏览量|阅读次数|访问量|点击数|点击量|点击|分享到|分享|视力保护色|热门搜索|热词|you are here|share|views|font size|search|menu";
const VALIDITY: &str = "validity";
const PUBLISHED_META: [&str; 8] = [
    "pubdate",
    "article:published_time",
    "datepublished",
    "publishdate",
    "citation_publication_date",
    "dcterms.issued",
    "dc.date.issued",
    "firstpublishedtime",
];

struct Patterns {
    /// A known label with its colon, anywhere in a line.
    label: Regex,
    /// A line that only says that the document no longer holds.
    repealed: Regex,
    date: Regex,
    in_linked_data: Regex,
}

static PATTERNS: LazyLock<Option<Patterns>> = LazyLock::new(|| {
    // Chinese labels are spaced out to one width.
    let spaced = |label: &str| match label.is_ascii() {
        true => format!(r"\b{label}"),
        false => label.chars().map(String::from).collect::<Vec<_>>().join(" ?"),
    };
    let labels: Vec<_> =
        [OTHER_LABELS, PUBLISHED_LABELS, SITE_LABELS].iter().flat_map(|list| list.split('|')).map(spaced).collect();
    let month = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?";
    let date = format!(
        r"(?i)[0-9]{{4}} ?[-/.年] ?[0-9]{{1,2}} ?[-/.月] ?[0-9]{{1,2}}|[0-9]{{1,2}}(?:st|nd|rd|th)? {month},? [0-9]{{4}}|{month} [0-9]{{1,2}}(?:st|nd|rd|th)?,? [0-9]{{4}}|[0-9]{{1,2}}[/.][0-9]{{1,2}}[/.][0-9]{{4}}"
    );
    Some(Patterns {
        label: Regex::new(&format!(r"(?i)(?:^|[\s\[【(（|])({})\s*[:：\]】]", labels.join("|"))).ok()?,
        repealed: Regex::new(r"(?i)^[\[【(（]?(?:(?:[此本该]文件?)?已?(?:废止|失效|廢止)|(?:this \w+ (?:was|is|has been) )?(?:repealed|withdrawn|superseded|revoked)\b.{0,60})[\]】)）]?$").ok()?,
        date: Regex::new(&date).ok()?,
        in_linked_data: Regex::new(r#""datePublished"\s*:\s*"([^"]{8,40})""#).ok()?,
    })
});

fn bare(label: &str) -> String {
    let label = text::squeeze(label.trim_matches(|c: char| c.is_whitespace() || ":：[]【】".contains(c)));
    if label.is_ascii() { label } else { label.replace(' ', "") }
}

fn is_among(list: &str, label: &str) -> bool {
    list.split('|').any(|known| known.eq_ignore_ascii_case(label))
}

fn is_known(label: &str) -> bool {
    [PUBLISHED_LABELS, OTHER_LABELS, SITE_LABELS].iter().any(|list| is_among(list, label))
}

fn may_be_label(label: &str) -> bool {
    let is_short = label.chars().map(|c| if c.is_ascii() { 1 } else { 3 }).sum::<usize>() <= MAX_LABEL_CHARS;
    is_short
        && label.split(' ').count() <= MAX_LABEL_WORDS
        && label.starts_with(char::is_alphabetic)
        && label.chars().all(|c| c.is_alphabetic() || " ./".contains(c))
}

/// The lines of a page around the start of its article.
pub struct Card<'a> {
    pub lines: &'a [&'a str],
    /// Those that lie just before the article, where any label counts.
    pub heading_lines: std::ops::Range<usize>,
    /// The terms of the page's definition lists.
    pub terms: Vec<String>,
}

enum Token {
    Label(String),
    Value(String),
}

impl Card<'_> {
    fn tokens_in(&self, cell: &str, takes_any_label: bool, patterns: &Patterns) -> Vec<Token> {
        let label = bare(cell);
        let is_marked = cell.ends_with([':', '：']) || self.terms.iter().any(|term| term == cell);
        if is_known(&label) || (takes_any_label && is_marked && may_be_label(&label)) {
            return vec![Token::Label(label)];
        }
        let (mut tokens, mut read) = (Vec::new(), 0);
        let opening = cell
            .split_once(['：'])
            .or(cell.split_once(": "))
            .filter(|(label, _)| takes_any_label && may_be_label(&bare(label)));
        if let Some((label, rest)) = opening {
            tokens.push(Token::Label(bare(label)));
            read = cell.len() - rest.len();
        }
        while let Some(found) = patterns.label.captures(&cell[read..]) {
            let whole = found.get_match();
            tokens.extend([Token::Value(cell[read..read + whole.start()].into()), Token::Label(bare(&found[1]))]);
            read += whole.end();
        }
        tokens.push(Token::Value(cell[read..].into()));
        tokens
    }

    pub fn details(&self) -> BTreeMap<String, String> {
        let (mut details, mut label) = (BTreeMap::new(), None::<String>);
        let Some(patterns) = PATTERNS.as_ref() else { return details };
        for (at, line) in self.lines.iter().enumerate() {
            let (cells, takes_any_label): (Vec<_>, _) =
                (line.trim_start_matches("- ").split(" | ").map(str::trim).collect(), self.heading_lines.contains(&at));
            // In a card's table, labels and values take turns.
            let is_card_row = cells.len() > 1
                && cells.len() <= 4
                && takes_any_label
                && cells.iter().step_by(2).all(|cell| may_be_label(&bare(cell)));
            if cells.len() > 1 {
                label = None;
            }
            let tokens = cells.iter().enumerate().flat_map(|(nth, cell)| match is_card_row && nth % 2 == 0 {
                true => vec![Token::Label(bare(cell))],
                false => self.tokens_in(cell, takes_any_label && !is_card_row, patterns),
            });
            for token in tokens {
                match token {
                    Token::Label(name) => label = Some(name),
                    Token::Value(value) => {
                        let value = value.trim_matches(|c: char| c.is_whitespace() || "|·[【".contains(c));
                        let name = label
                            .take_if(|_| !value.is_empty())
                            .or_else(|| patterns.repealed.is_match(value).then(|| VALIDITY.into()));
                        if let Some(name) = name.filter(|name| {
                            !is_among(SITE_LABELS, name)
                                && value.chars().count() <= MAX_VALUE_CHARS
                                && details.len() < MAX_DETAILS
                        }) {
                            details.entry(name).or_insert_with(|| value.into());
                        }
                    }
                }
            }
            // In a table's row, a label with no value beside it has none.
            label.take_if(|_| cells.len() > 1);
        }
        details
    }

    /// A date in a line such as "Published 10 July 2026".
    fn unlabelled_date(&self) -> Option<String> {
        let is_byline = |line: &&&str| {
            ["published", "posted", "发布于", "发表于"]
                .iter()
                .any(|word| text::prefix(line, 12).to_lowercase().contains(word))
        };
        self.lines.iter().filter(is_byline).find_map(|line| year_first(text::prefix(line, 60)))
    }
}

/// None where the text holds no date, or one that can be read two ways.
fn year_first(text: &str) -> Option<String> {
    let date = Date::read(PATTERNS.as_ref()?.date.find(text)?.as_str()).filter(|date| !date.is_ambiguous())?;
    let (year, month, day) = date.day();
    Some(format!("{year}-{month:02}-{day:02}"))
}

/// What the page shows comes before what its markup says. The label that gave the date is taken out of `details`.
pub fn published(card: &Card, details: &mut BTreeMap<String, String>, page: &Document, source: &str) -> Option<String> {
    let labelled = PUBLISHED_LABELS.split('|').find_map(|wanted| {
        let (label, value) = details.iter().find(|(label, _)| label.eq_ignore_ascii_case(wanted))?;
        Some((label.clone(), year_first(value)?))
    });
    if let Some((label, date)) = labelled {
        details.remove(&label);
        return Some(date);
    }
    let in_meta = || {
        page.select("meta[content]").nodes().iter().find_map(|meta| {
            let name = ["name", "property", "itemprop"].iter().find_map(|name| meta.attr(name))?.to_lowercase();
            year_first(&meta.attr("content").filter(|_| PUBLISHED_META.contains(&name.as_str()))?)
        })
    };
    card.unlabelled_date()
        .or_else(in_meta)
        .or_else(|| year_first(&PATTERNS.as_ref()?.in_linked_data.captures(source)?[1]))
}
