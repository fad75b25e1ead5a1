//! A page as a list of links: which are its main content, and where it goes on.

use dom_query::{Document, NodeRef};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{base_of, furniture, measure::Amounts, next_page};

#[derive(Default, Serialize, Deserialize)]
pub struct Listing {
    pub main_links: Vec<String>,
    pub next_page: Option<String>,
    /// It has a link to a next page, which only a script can follow.
    pub is_paged_by_script: bool,
}

/// The innermost box with most of the linked text. Menus have short labels, and a list of documents long titles.
fn main_list<'a>(within: NodeRef<'a>, amounts: &Amounts) -> NodeRef<'a> {
    let all = amounts.of(&within).linked;
    let holds_most = |child: &NodeRef| amounts.of(child).linked * 4 >= all * 3 && amounts.of(child).links > 2;
    within.element_children().into_iter().find(holds_most).map_or(within, |inner| main_list(inner, amounts))
}

pub fn listing(html: &str, url: &str, is_rendered: bool) -> Listing {
    let (page, Ok(own)) = (Document::from(html), Url::parse(url)) else { return Listing::default() };
    let base = base_of(&page, &own);
    furniture::remove_undrawn(&page, is_rendered);
    let next_page = next_page::of_list(&page, &own, &base);
    let is_paged_by_script = next_page.is_none() && next_page::is_scripted(&page);
    furniture::remove_frame(&page);
    furniture::remove_beside_list(&page);
    let amounts = Amounts::of_page(&page);
    let content = page.select_single("main, [role=main]").nodes().first().copied().unwrap_or(page.root());
    let is_list = amounts.of(&content).linked > amounts.of(&content).prose;
    let content = if is_list { main_list(content, &amounts) } else { content };
    let anchors = content.descendants_it().filter(|node| node.has_name("a") && !next_page::turns_page(&node.text()));
    let main_links = anchors.filter_map(|anchor| Some(base.join(&anchor.attr("href")?).ok()?.into())).collect();
    Listing { main_links, next_page, is_paged_by_script }
}
