//! How much text each part of a page holds, and how much of it is links.

use std::collections::HashMap;

use dom_query::{Document, NodeId, NodeRef};

/// About the length that the text would have in English.
pub fn weight(text: &str) -> usize {
    text.chars().filter(|c| !c.is_whitespace()).map(|c| if c >= '\u{2e80}' { 3 } else { 1 }).sum()
}

pub fn depth(page: &Document) -> usize {
    let mut depths = HashMap::new();
    for node in page.root().descendants_it() {
        depths.insert(node.id, node.parent().and_then(|parent| depths.get(&parent.id).copied()).unwrap_or(0) + 1);
    }
    depths.into_values().max().unwrap_or(0)
}

#[derive(Clone, Copy, Default)]
pub struct Amount {
    pub text: usize,
    pub linked: usize,
    pub links: usize,
    /// In pieces long enough to be sentences, outside links.
    pub prose: usize,
}

const SENTENCE: usize = 50;
/// A block this much text away from the headline counts half.
const NEAR: usize = 1000;
const INLINE: [&str; 11] = ["p", "span", "font", "b", "strong", "em", "i", "a", "br", "pre", "blockquote"];

pub struct Amounts(HashMap<NodeId, Amount>);

impl Amounts {
    pub fn of_page(page: &Document) -> Self {
        Self::within(&page.root())
    }

    pub fn within(root: &NodeRef) -> Self {
        let mut amounts = HashMap::<NodeId, Amount>::new();
        for node in root.descendants().iter().rev() {
            let mut own = amounts.get(&node.id).copied().unwrap_or_default();
            if node.is_text() {
                own.text = weight(&node.text());
                own.prose = if own.text >= SENTENCE { own.text } else { 0 };
            } else if node.has_name("a") && node.has_attr("href") {
                own = Amount { linked: own.text, links: 1, prose: 0, ..own };
            } else if node.has_name("head") {
                own = Amount::default();
            }
            amounts.insert(node.id, own);
            if let Some(parent) = node.parent() {
                let outer = amounts.entry(parent.id).or_default();
                *outer = Amount {
                    text: outer.text + own.text,
                    linked: outer.linked + own.linked,
                    links: outer.links + own.links,
                    prose: outer.prose + own.prose,
                };
            }
        }
        Self(amounts)
    }

    pub fn of(&self, node: &NodeRef) -> Amount {
        self.0.get(&node.id).copied().unwrap_or_default()
    }
}

/// The words of a class or an id: `postBody` and `post-body` both give `post`, `body`.
pub fn words_in(names: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut after_lower = false;
    for c in names.chars() {
        if !c.is_ascii_alphabetic() || (c.is_ascii_uppercase() && after_lower) {
            words.push(String::new());
        }
        words
            .last_mut()
            .into_iter()
            .filter(|_| c.is_ascii_alphabetic())
            .for_each(|word| word.push(c.to_ascii_lowercase()));
        after_lower = c.is_ascii_lowercase();
    }
    words.retain(|word| !word.is_empty());
    words
}

pub fn is_named(node: &NodeRef, list: &str) -> bool {
    let names = ["class", "id", "itemprop"].map(|name| node.attr_or(name, "").to_string()).join(" ");
    words_in(&names).iter().any(|word| list.split(' ').any(|listed| listed == word))
}

/// The element with the most prose in its own paragraphs, leaving aside those under the given names.
pub fn main_block<'a>(page: &'a Document, amounts: &Amounts, aside: &str) -> Option<NodeRef<'a>> {
    let is_inline = |node: &NodeRef| node.is_text() || INLINE.iter().any(|name| node.has_name(name));
    let is_paragraph = |child: &NodeRef| {
        is_inline(child)
            || (child.has_name("div")
                && child.children_it(false).all(|inner| inner.is_text() || (is_inline(&inner) && !inner.has_name("p"))))
    };
    let own_prose = |node: &NodeRef| {
        node.children_it(false).filter(is_paragraph).map(|child| amounts.of(&child).prose).sum::<usize>()
    };
    let (headline, mut read) = (headline(page, amounts).map(|heading| heading.id), 0);
    let (mut headline_at, mut blocks) = (None, Vec::new());
    for node in page.root().descendants() {
        headline_at = headline_at.or((Some(node.id) == headline).then_some(read));
        read += if node.is_text() { amounts.of(&node).text } else { 0 };
        // An article begins soon after its headline.
        let distance = headline_at.map_or(if headline.is_some() { NEAR } else { 0 }, |at| read - at);
        blocks.extend(
            Some(own_prose(&node) * NEAR / (NEAR + distance)).filter(|score| *score > 0).map(|score| (score, node)),
        );
    }
    blocks.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    let is_aside = |node: &NodeRef| {
        [*node]
            .into_iter()
            .chain(node.ancestors_it(Some(5)))
            .any(|outer| !outer.has_name("body") && is_named(&outer, aside))
    };
    blocks.iter().find(|(_, node)| !is_aside(node)).or(blocks.first()).map(|(_, node)| *node)
}

pub fn is_within(inner: &NodeRef, outer: &NodeRef) -> bool {
    inner.id == outer.id || inner.ancestors_it(None).any(|ancestor| ancestor.id == outer.id)
}

pub fn headline<'a>(page: &'a Document, amounts: &Amounts) -> Option<NodeRef<'a>> {
    let title = page.select_single("title").text();
    page.select("h1")
        .nodes()
        .iter()
        .copied()
        .filter(|heading| amounts.of(heading).text > 0)
        .max_by_key(|heading| (title.contains(heading.text().trim()), amounts.of(heading).text))
}
