//! Runs Readability, and corrects what it finds.

use dom_query::{Document, NodeRef};
use dom_smoothie::{Config, Readability};

use super::{
    furniture::ASIDE_NAMES,
    measure::{Amounts, is_within, main_block},
};

/// Official notices end with their attachments.
const ATTACHMENTS: &str =
    "a[href$='.pdf' i], a[href*='.doc' i], a[href*='.xls' i], a[href$='.zip' i], a[href$='.wps' i]";

pub fn find(page: &Document) -> Document {
    // Readability judges by names too, even inside running text.
    page.select("h2, h3, h4, th, pre *, code *, p > span").remove_attrs(&["class", "id"]);
    let config = Config { keep_classes: true, char_threshold: 200, ..Config::default() };
    let article = Readability::with_document(page.clone(), None, Some(config)).and_then(|mut reader| reader.parse());
    let article = Document::from(article.map(|article| article.content).unwrap_or_default());
    trim_end(&article);
    article
}

fn trim_end(article: &Document) {
    let amounts = Amounts::of_page(article);
    let nodes = article.root().descendants();
    let Some(last_prose) = nodes.iter().rposition(|node| {
        node.is_text() && amounts.of(node).prose > 0 && !node.ancestors_it(None).any(|outer| outer.has_name("a"))
    }) else {
        return;
    };
    for node in &nodes[last_prose + 1..] {
        let own = amounts.of(node);
        let is_links = node.is("ul, ol, div, table, section, p") && own.links > 0 && own.linked * 10 >= own.text * 7;
        if is_links && !node.descendants().iter().any(|inner| inner.has_name("a") && inner.is(ATTACHMENTS)) {
            node.remove_from_parent();
        }
    }
    // A heading that is left with nothing under it belonged to furniture.
    let last_text = || article.root().descendants().into_iter().rfind(|node| node.is_nonempty_text());
    while let Some(heading) =
        last_text().and_then(|text| text.ancestors_it(None).find(|outer| outer.is("h2, h3, h4, h5, h6")))
    {
        heading.remove_from_parent();
    }
}

/// Corrects Readability where it missed the page's main block, or took little but odds and ends beside it.
pub fn core<'a>(page: &'a Document, article: &'a Document) -> Vec<NodeRef<'a>> {
    let (in_page, in_article) = (Amounts::of_page(page), Amounts::of_page(article));
    let found = in_article.of(&article.root());
    // An article may be split over several blocks of one class.
    let main = main_block(page, &in_page, ASIDE_NAMES);
    let is_part = |node: &NodeRef| {
        main.is_some_and(|main| {
            main.id == node.id
                || (main.class().is_some()
                    && main.class() == node.class()
                    && !is_within(node, &main)
                    && !is_within(&main, node))
        })
    };
    let parts: Vec<_> = page.select("body *").nodes().iter().copied().filter(is_part).collect();
    let margin = if parts.len() > 1 { found.prose / 4 } else { found.prose };
    if parts.iter().map(|part| in_page.of(part).prose).sum::<usize>() > found.prose + margin + 200 {
        return parts;
    }
    let holds_the_prose = |node: &NodeRef| in_article.of(node).prose == found.prose;
    let inner = main_block(article, &in_article, "")
        .and_then(|main| [main].into_iter().chain(main.ancestors_it(None)).find(holds_the_prose));
    let loses_structure = |inner: &NodeRef| {
        article
            .select("table, pre, li:not(:has(a))")
            .nodes()
            .iter()
            .any(|part| !is_within(part, inner) && !is_within(inner, part))
    };
    vec![
        inner
            .filter(|inner| {
                in_article.of(inner).text * 2 > found.text && !inner.has_name("p") && !loses_structure(inner)
            })
            .unwrap_or(article.root()),
    ]
}
