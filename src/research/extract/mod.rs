//! Takes the article out of a page. Readability finds it; what the browser drew, and the page's shape, correct it.

mod about;
mod article;
mod details;
mod formulas;
mod furniture;
mod listing;
mod measure;
mod next_page;
mod thread;
mod voices;
mod write;

use dom_query::{Document, NodeRef};
use serde::{Deserialize, Serialize};
use url::Url;

use self::write::Writer;
pub use self::{
    about::{EMBEDDED, names_a_file},
    listing::{Listing, listing},
};
use super::reading::{About, Format};
use crate::text;

/// A drawn page with less text than this is compared with its source.
const THIN_PAGE: usize = 300;
/// With less prose than this, the page is a list, a form or a table, and no article.
const MIN_ARTICLE: usize = 200;
/// Readability's time grows with the square of the depth.
const MAX_DEPTH: usize = 200;

#[derive(Serialize, Deserialize)]
pub struct Sources {
    pub url: String,
    /// As `drawnHtml` gave it.
    pub drawn: Option<String>,
    pub source: String,
}

#[derive(Serialize, Deserialize)]
pub struct Extracted {
    pub title: String,
    pub text: String,
    pub is_rendered: bool,
    pub next_page: Option<String>,
    pub about: About,
}

fn base_of(page: &Document, own: &Url) -> Url {
    page.select_single("base[href]").attr("href").and_then(|href| own.join(&href).ok()).unwrap_or_else(|| own.clone())
}

/// The article, or the posts. `everything` is the page's whole text.
fn main_text(page: &Document, everything: String, write: impl Fn(&[NodeRef]) -> String) -> String {
    let signs = voices::signs(page);
    furniture::remove_frame(page);
    if let Some(posts) = thread::posts(page, &voices::Voices::of_page(page, &signs)) {
        return write(&posts);
    }
    let unframed = write(&[page.root()]);
    furniture::remove_extras(page);
    let found = article::find(page);
    let core = article::core(page, &found);
    let prose: usize = core.iter().map(|part| measure::Amounts::within(part).of(part).prose).sum();
    match write(&core) {
        text if prose >= MIN_ARTICLE => text,
        _ if measure::weight(&unframed) * 10 > measure::weight(&everything) => unframed,
        _ => everything,
    }
}

fn read(
    html: &str,
    Sources { url, source, .. }: &Sources,
    format: Format,
    whole: bool,
    is_rendered: bool,
) -> Extracted {
    let page = Document::from(html);
    let title = text::shorten(&text::squeeze(&page.select_single("title").text()), 300);
    let addresses = Url::parse(url).ok().map(|own| (base_of(&page, &own), own));
    let base = addresses.as_ref().map(|(base, _)| base);
    let write = |nodes: &[NodeRef]| Writer::write(nodes, format, base);
    formulas::flatten(&page);
    let embedded = base.map(|base| about::embedded_files(&page, base)).unwrap_or_default();
    furniture::remove_undrawn(&page, is_rendered);
    let next_page = addresses.as_ref().and_then(|(base, own)| next_page::find(&page, own, base));
    let (plain, is_shallow) = (Writer::write(&[page.root()], Format::Text, None), measure::depth(&page) <= MAX_DEPTH);
    let about = addresses.as_ref().filter(|_| is_shallow).map(|(base, url)| {
        about::read(about::Page { drawn: &page, text: &plain, source, title: &title, url, base }, embedded)
    });
    let everything = if format == Format::Text { plain } else { write(&[page.root()]) };
    let text = if whole || !is_shallow { everything } else { main_text(&page, everything, write) };
    Extracted { title, text, is_rendered, next_page, about: about.unwrap_or_default() }
}

/// For a document that has no furniture.
pub fn all_text(html: &str, format: Format) -> String {
    let document = Document::from(html);
    Writer::write(&[document.root()], format, None)
}

pub fn extract(sources: &Sources, format: Format, whole: bool) -> Extracted {
    let Sources { drawn, source, .. } = sources;
    let from_source = || read(source, sources, format, whole, false);
    let Some(drawn) = drawn.as_ref().map(|drawn| read(drawn, sources, format, whole, true)) else {
        return from_source();
    };
    let shown = measure::weight(&drawn.text);
    let to_beat = 3 * shown + if shown == 0 { 0 } else { THIN_PAGE };
    // Counting what lies between the tags saves parsing a source that cannot win.
    let between_tags = || {
        source
            .split('<')
            .map(|piece| measure::weight(piece.split_once('>').map_or(piece, |(_, text)| text)))
            .sum::<usize>()
    };
    if shown >= THIN_PAGE || between_tags() <= to_beat {
        return drawn;
    }
    Some(from_source()).filter(|source| measure::weight(&source.text) > to_beat).unwrap_or(drawn)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text_of(drawn: String) -> String {
        extract(
            &Sources { url: "http://a.test/".into(), drawn: Some(drawn), source: String::new() },
            Format::Text,
            false,
        )
        .text
    }

    #[test]
    fn replies_are_known_by_their_dates_and_are_only_comments_under_an_article() {
        let page = |opening: &str| {
            let reply = |day, words| {
                format!(
                    "<div class=k1><div class=k2><a href=/u>Lin</a> <i>2026-03-0{day}</i> <b>Quote</b></div><div class=k3>{words}</div></div>"
                )
            };
            let replies = [
                reply(1, "Tie a bag over the overflow pipe for a day."),
                reply(2, "Thanks"),
                reply(3, "It was the expansion vessel here."),
            ];
            text_of(format!(
                "<title>Boiler loses pressure</title><h1>Boiler loses pressure</h1><div class=k0>{opening}</div><div>{}</div>",
                replies.concat()
            ))
        };
        assert_eq!(
            page("It drops every night, and I find no leak.").replace("\n\n", "\n"),
            "Boiler loses pressure\nIt drops every night, and I find no leak.\nTie a bag over the overflow pipe for a day.\nThanks\nIt was the expansion vessel here."
        );
        let article: String = (1..20)
            .map(|nth| format!("<p>Cause {nth} of a falling pressure is common, and an engineer finds it quickly.</p>"))
            .collect();
        assert!(page(&article).contains("Cause 19") && !page(&article).contains("Tie a bag"));
    }

    #[test]
    fn parts_of_the_article_that_are_named_like_furniture_stay() {
        let prose =
            "<p>The committee met on Monday, heard the experts, and agreed on the wording of the new guideline.</p>"
                .repeat(4);
        let drawn = format!(
            "<title>A new guideline is agreed</title><article><h2 id=related-work>Related work</h2>{prose}<p>As <span class=author>Li Lei</span> wrote, and as others confirmed later on, the dose matters most.</p>\
             <pre><span class=hljs-comment>// why</span></pre><table><tr><th>Drug<th class=comment>Remark<tr><td>A<td class=comment>With food</table>\
             <p>附件：<a href=/plan.pdf>实施方案与任务分工表（二〇二六年版）</a></p></article><div hidden>{}</div>",
            "<p>A long hidden draft, which says far more than the page that is shown and is never drawn at all.</p>"
                .repeat(30)
        );
        let text = text_of(drawn);
        for part in ["Related work", "As Li Lei wrote", "// why", "A | With food", "实施方案"] {
            assert!(text.contains(part), "{part} is not in {text}");
        }
        assert!(!text.contains("hidden draft"));
    }
}
