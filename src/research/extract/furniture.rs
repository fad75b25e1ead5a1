//! Removes what surrounds an article. A name is only a hint, so nothing goes that holds much of the page's prose.

use std::collections::HashSet;

use dom_query::{Document, NodeRef};

use super::measure::{Amounts, is_named, is_within, main_block};

const NEVER_TEXT: &str = "script, style, noscript, template, svg, canvas, select, textarea, object, video, audio";
const LINE_NUMBERS: &str = "pre :is(.lineno, .linenos, .ln, .lnt, .line-number, .linenumber, .line-numbers-rows, .gutter), td:is(.gutter, .linenos, .rouge-gutter, .hljs-ln-numbers)";
const FRAME: &str = "nav, footer, aside, dialog, button, label, [data-fixed], [role=navigation], [role=banner], [role=contentinfo], [role=complementary], [role=dialog], [role=search], [role=menu]";
const FRAME_NAMES: &str = "footer foot nav navbar navigation menu breadcrumb breadcrumbs crumb crumbs cookie cookies consent modal popup share sharing social newsletter subscribe signature pagination pager login copyright toolbar";
const EXTRA_NAMES: &str = "comment comments respond disqus related recommend recommended sidebar promo advert advertisement ad ads sponsor sponsored tags byline author bio meta caption credit teaser popular trending";
/// The main block is never sought under these.
pub const ASIDE_NAMES: &str = "comment comments footer related recommend recommended cookie consent modal popup";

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
    page.select(LINE_NUMBERS).remove();
    if is_rendered {
        return page.select("[hidden]").remove();
    }
    // In the source, the article itself may be hidden until a script shows it.
    let is_hidden = |node: &NodeRef| {
        node.has_attr("hidden")
            || node.attr("style").is_some_and(|style| style.replace(' ', "").contains("display:none"))
    };
    remove_minor(page, 0.5, is_hidden);
    page.select("[hidden]").remove_attr("hidden");
}

/// Code has comments and tables have authors: inside running text, a name means nothing.
fn is_box_named(node: &NodeRef, names: &str) -> bool {
    let is_in_text = || {
        node.is("td, th, h1, h2, h3, h4, pre, code, pre *, code *")
            || node.parent().is_some_and(|outer| outer.has_name("p") && outer.immediate_text().trim().len() > 20)
    };
    is_named(node, names) && !is_in_text()
}

pub fn remove_frame(page: &Document) {
    let frame: HashSet<_> = page.select(FRAME).nodes().iter().map(|node| node.id).collect();
    remove_minor(page, 0.3, |node| frame.contains(&node.id) || is_box_named(node, FRAME_NAMES));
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
    remove_minor(page, 1.0, |node| is_box_named(node, ASIDE_NAMES));
    remove_minor(page, 0.3, |node| node.has_name("figcaption") || is_box_named(node, EXTRA_NAMES));
    remove_teasers(page);
}

pub fn remove_beside_list(page: &Document) {
    remove_minor(page, 0.3, |node| {
        node.is("header:not(article *, li *)") || is_box_named(node, "header sidebar banner friend")
    });
}
