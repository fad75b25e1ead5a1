//! Tells what people say on a page from what its software puts around that: dates, names, buttons and links.

use std::{
    collections::{HashMap, HashSet},
    iter::Sum,
    ops::Range,
    sync::LazyLock,
};

use dom_query::{Document, NodeId, NodeRef};
use regex::Regex;

use super::measure::{is_named, weight};

const AUTHOR_NAMES: &str = "author user username avatar poster";
const MAX_BYLINE: usize = 70;
/// A shorter text is as likely a label, and counts for less.
const PHRASE: usize = 20;
/// A link this long leads to another page's article.
const HEADLINE: usize = 30;

static DATE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let month = "(?:jan|feb|mar|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*";
    let forms = [
        r"[0-9]:[0-5][0-9]",
        r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{2}|[0-9] ?[年月] ?[0-9]|^[01][0-9]-[0-3][0-9]",
        &format!(r"{month}[.,]? [0-9]|[0-9] {month}"),
        r"(?:^| )ago(?:$|[ ,.])|[秒钟鐘时時天周月年]前|昨天|前天|yesterday|^[0-9]{1,2} ?(?:[mhdwy]|mo|yr)$",
    ];
    Regex::new(&forms.join("|")).ok()
});

#[derive(Clone, Copy, Default)]
pub struct Voice {
    pub text: usize,
    /// After the headline, outside links, and nowhere else on the page.
    pub said: usize,
    /// Dates and authors.
    pub signs: usize,
    pub headlines: usize,
}

impl Sum for Voice {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            text: a.text + b.text,
            said: a.said + b.said,
            signs: a.signs + b.signs,
            headlines: a.headlines + b.headlines,
        })
    }
}

pub struct Voices<'a> {
    pub headline: Option<NodeRef<'a>>,
    spans: HashMap<NodeId, Range<usize>>,
    /// All that comes before each node, in the page's order.
    totals: Vec<Voice>,
}

fn is_date(text: &str) -> bool {
    weight(text) <= MAX_BYLINE && DATE.as_ref().is_some_and(|date| date.is_match(&text.trim().to_lowercase()))
}

/// The elements that hold a date or an author, which may be in a part of the page that is about to be removed.
pub fn signs(page: &Document) -> Vec<Vec<NodeId>> {
    let is_sign = |node: &NodeRef| {
        if node.is_text() {
            is_date(&node.text())
        } else {
            node.has_name("time") || (is_named(node, AUTHOR_NAMES) && weight(&node.text()) <= MAX_BYLINE)
        }
    };
    let way_out = |node: NodeRef| [node].into_iter().chain(node.ancestors_it(None)).map(|outer| outer.id).collect();
    page.root().descendants_it().filter(is_sign).map(way_out).collect()
}

/// What the page's title repeats: a heading, if one does.
fn headline<'a>(page: &'a Document) -> Option<NodeRef<'a>> {
    let bare = |text: &str| text.split_whitespace().collect::<String>();
    let title = bare(&page.select_single("title").text());
    let is_in_title = |node: &&NodeRef| {
        Some(bare(&node.text())).is_some_and(|text| weight(&text) * 4 > weight(&title) && title.contains(&text))
    };
    let longest = |selector| {
        page.select(selector).nodes().iter().rev().filter(is_in_title).max_by_key(|node| weight(&node.text())).copied()
    };
    longest("h1, h2, h3")
        .or_else(|| page.select("h1").nodes().iter().rfind(|heading| weight(&heading.text()) > PHRASE).copied())
        .or_else(|| longest("body :not(:has(*))"))
}

impl<'a> Voices<'a> {
    pub fn of_page(page: &'a Document, signs: &[Vec<NodeId>]) -> Self {
        let (nodes, headline) = (page.root().descendants(), headline(page));
        let subject = headline.map(|headline| headline.text().trim().to_owned()).unwrap_or_default();
        let present: HashSet<_> = nodes.iter().map(|node| node.id).collect();
        let mut signs_at = HashMap::<NodeId, usize>::new();
        for id in signs.iter().filter_map(|way_out| way_out.iter().find(|id| present.contains(id))) {
            *signs_at.entry(*id).or_default() += 1;
        }
        let mut copies = HashMap::<String, usize>::new();
        for node in nodes.iter().filter(|node| node.is_text()) {
            *copies.entry(node.text().trim().into()).or_default() += 1;
        }
        let mut heard = HashSet::new();
        let (mut totals, mut has_begun) = (vec![Voice::default()], headline.is_none());
        for node in &nodes {
            has_begun |= headline.is_some_and(|headline| headline.id == node.id);
            let mut own = Voice { signs: signs_at.get(&node.id).copied().unwrap_or(0), ..Voice::default() };
            if node.is_text() {
                let words = node.text();
                own.text = weight(&words);
                let is_echo = !subject.is_empty() && words.contains(&subject) && own.text < weight(&subject) + PHRASE;
                let is_own = has_begun
                    && own.signs == 0
                    && !is_echo
                    && copies[words.trim()] <= 1 + own.text / PHRASE
                    && heard.insert(words.trim().to_owned());
                match node
                    .ancestors_it(None)
                    .any(|outer| outer.has_name("head") || (outer.has_name("a") && outer.has_attr("href")))
                {
                    true => own.headlines = usize::from(is_own && own.text >= HEADLINE && !words.contains('/')),
                    false if is_own => own.said = if own.text < PHRASE { own.text / 3 } else { own.text },
                    false => {}
                }
            }
            totals.push(totals.last().copied().into_iter().chain([own]).sum());
        }
        let mut spans = HashMap::from([(page.root().id, 0..nodes.len())]);
        for (at, node) in nodes.iter().enumerate().rev() {
            let end = node.last_child().and_then(|last| Some(spans.get(&last.id)?.end));
            spans.insert(node.id, at..end.unwrap_or(at + 1));
        }
        Self { headline, spans, totals }
    }

    /// A node and all inside it, as places in the page's order.
    pub fn span(&self, node: &NodeRef) -> Range<usize> {
        self.spans.get(&node.id).cloned().unwrap_or_default()
    }

    pub fn of(&self, node: &NodeRef) -> Voice {
        let span = self.span(node);
        let (before, after) = (self.totals[span.start], self.totals[span.end]);
        Voice {
            text: after.text - before.text,
            said: after.said - before.said,
            signs: after.signs - before.signs,
            headlines: after.headlines - before.headlines,
        }
    }

    /// As the teaser of another page does.
    pub fn opens_with_headline(&self, node: &NodeRef) -> bool {
        let span = self.span(node);
        let before = self.totals[span.start];
        self.totals[span.start..=span.end]
            .iter()
            .take_while(|so_far| so_far.said == before.said)
            .any(|so_far| so_far.headlines > before.headlines)
    }

    pub fn said_before(&self, node: &NodeRef, place: usize) -> usize {
        let span = self.span(node);
        self.totals[span.end.min(place)].said - self.totals[span.start.min(place)].said
    }
}
