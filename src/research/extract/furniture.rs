//! Removes what surrounds an article. A name is only a hint, so nothing goes that holds much of the page's prose.

use dom_query::{Document, NodeRef};

use super::measure::{Amounts, is_named, is_within, main_block};

const NEVER_TEXT: &str = "script, style, noscript, template, svg, canvas, select, textarea, object, video, audio";
const FRAME: &str = "nav, footer, aside, dialog, button, label, [data-fixed], [role=navigation], [role=banner], [role=contentinfo], [role=complementary], [role=dialog], [role=search], [role=menu]";
const FRAME_NAMES: &str = "footer foot nav navbar navigation menu breadcrumb breadcrumbs crumb crumbs cookie cookies consent modal popup share sharing social newsletter subscribe signature pagination pager login copyright toolbar";
const EXTRA_NAMES: &str = "comment comments respond disqus related recommend recommended sidebar promo advert advertisement ad ads sponsor sponsored tags byline author bio meta caption credit teaser popular trending";

const ASIDE_NAMES: &str = "comment comments footer related recommend recommended cookie consent modal popup";

fn remove_minor(page: &Document, share: f64, is_furniture: impl Fn(&NodeRef) -> bool) {
    let amounts = Amounts::of_page(page);
    let whole = amounts.of(&page.root());
    let main = main_block(page, &amounts, ASIDE_NAMES);
    for node in page.select("body *").nodes().iter().filter(|node| is_furniture(node)) {
        let own = amounts.of(node);
        if !main.is_some_and(|main| is_within(&main, node))
            && own.prose as f64 <= whole.prose as f64 * share
            && (whole.prose > 0 || own.text * 2 < whole.text)
        {
            node.remove_from_parent();
        }
    }
}

pub fn remove_undrawn(page: &Document, is_rendered: bool) {
    page.select(NEVER_TEXT).remove();
    let is_hidden = |node: &NodeRef| {
        node.has_attr("hidden")
            || (!is_rendered && node.attr("style").is_some_and(|style| style.replace(' ', "").contains("display:none")))
    };
    remove_minor(page, if is_rendered { 0.6 } else { 0.5 }, is_hidden);
    page.select("[hidden]").remove_attr("hidden");
}

pub fn remove_frame(page: &Document) {
    let frame: Vec<_> = page.select(FRAME).nodes().iter().map(|node| node.id).collect();
    remove_minor(page, 0.3, |node| frame.contains(&node.id) || is_named(node, FRAME_NAMES));
}

/// A linked headline with a few lines under it.
fn is_teaser(node: &NodeRef, amounts: &Amounts) -> bool {
    let own = amounts.of(node);
    let first_text = node.descendants_it().find(|inner| inner.is_text() && amounts.of(inner).text >= 15);
    own.text < 700 && first_text.is_some_and(|text| text.ancestors_it(Some(4)).any(|outer| outer.has_name("a")))
}

fn remove_teasers(page: &Document) {
    let amounts = Amounts::of_page(page);
    let Some(main) = main_block(page, &amounts, ASIDE_NAMES) else { return };
    for list in page.select("div, ul, ol, section").nodes() {
        let items: Vec<_> = list.element_children().into_iter().filter(|item| amounts.of(item).text > 0).collect();
        let teasers = items.iter().filter(|item| !item.has_name("p") && is_teaser(item, &amounts)).count();
        if teasers >= 3 && teasers * 10 >= items.len() * 7 && !is_within(&main, list) && !is_within(list, &main) {
            list.remove_from_parent();
        }
    }
    // Readability drops whatever has an unlikely name, even around the article.
    main.ancestors(None)
        .iter()
        .filter(|outer| !outer.has_name("body"))
        .for_each(|outer| outer.remove_attrs(&["class", "id"]));
}

pub fn remove_extras(page: &Document) {
    remove_minor(page, 1.0, |node| is_named(node, ASIDE_NAMES));
    remove_minor(page, 0.3, |node| node.has_name("figcaption") || is_named(node, EXTRA_NAMES));
    remove_teasers(page);
}

pub fn trim_article(article: &Document) {
    let amounts = Amounts::of_page(article);
    let nodes = article.root().descendants();
    let Some(last_prose) = nodes.iter().rposition(|node| {
        node.is_text() && amounts.of(node).prose > 0 && !node.ancestors_it(None).any(|outer| outer.has_name("a"))
    }) else {
        return;
    };
    for node in &nodes[last_prose + 1..] {
        let own = amounts.of(node);
        if node.is("ul, ol, div, table, section, p") && own.links > 0 && own.linked * 10 >= own.text * 7 {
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
        article.select("table, pre").nodes().iter().any(|part| !is_within(part, inner) && !is_within(inner, part))
    };
    vec![
        inner
            .filter(|inner| {
                in_article.of(inner).text * 2 > found.text && !inner.has_name("p") && !loses_structure(inner)
            })
            .unwrap_or(article.root()),
    ]
}
