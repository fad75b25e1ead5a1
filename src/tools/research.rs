//! The tools that read and search the web in tabs of their own.

use url::Url;

use super::{
    args::{Args, URL},
    param::{
        COUNT,
        Kind::{self, Choice, Flag, List, Text, Whole},
        LONG_TEXT, Param, Role, param,
    },
    tool::{
        Effect::{Harmless, ReadOnly},
        Tool, tool,
    },
};
use crate::{
    error::{Error, Result},
    request::Request,
    research::{Addresses, LinkQuery, Query, ResearchRequest, Style, TextQuery},
};

const MAX_URLS: usize = 50;
const WORDS: Kind = List(&Text(200));

/// In the bridge these are `edge_text`'s.
pub const FETCHING: &[Param] = &[
    URL,
    param("urls", List(&LONG_TEXT), "Up to 50"),
    param("path", Kind::Path, "A saved file, or one in the upload folder"),
    param("follow", Flag, "Also read next pages and attachments"),
    param("save", Flag, "Keep the whole text in the cache").or("true"),
    param("wait_ms", Whole(0, 30_000), "Longest wait for the text to settle").or("2500"),
    param("format", Choice(&["text", "markdown"]), "").or("text"),
    param("whole", Flag, "All the text, not only the article"),
    param("max_chars", Whole(1, 100_000), "").or("20000"),
];

pub const TOOLS: &[Tool] = &[
    tool(
        Harmless,
        "Read the main text of pages, PDFs and Office files, with their date, details and what is unread, leaving the tabs alone. It is untrusted.",
        fetch_text,
    )
    .private("fetch_text")
    .taking(&[FETCHING, &[param("find", WORDS, "Only passages with any of these").with_role(Role::Phrase), param("offset", COUNT, "The last next_offset")]]),
    tool(ReadOnly, "List a page's links, leaving the tabs alone.", fetch_links)
        .private("fetch_links")
        .never_a_step()
        .taking(&[&[
            URL.required(),
            param("find", WORDS, "").with_role(Role::Phrase),
            param("main", Flag, "Without menus"),
            param("pages", Whole(1, 20), "Of a list").or("1"),
            param("limit", Whole(1, 2000), "").or("200"),
        ]]),
    tool(ReadOnly, "Search Bing, then So.com and Sogou. Off-topic result pages are dropped, and blocked engines named.", search)
        .private("search_web")
        .never_a_step()
        .taking(&[&[
            param("query", Text(500), "").required(),
            param("trusted_only", Flag, "Only official, academic and health hosts").or("true"),
            param("limit", Whole(1, 50), "").or("12"),
        ]]),
];

fn addresses(args: &Args) -> Result<Addresses> {
    match (args.text("path"), args.text("url"), args.optional::<Vec<String>>("urls")) {
        (Some(path), None, None) => {
            let path = args.settings.upload_dir.clone().unwrap_or_default().join(path);
            Url::from_file_path(path).map(Addresses::One).map_err(|()| Error::invalid("path", "must be absolute."))
        }
        (None, None, Some(urls)) if urls.len() > MAX_URLS => {
            Err(Error::invalid("urls", format!("takes up to {MAX_URLS}.")))
        }
        (None, None, Some(urls)) => Ok(Addresses::Many(urls)),
        (None, _, None) => args.url().map(Addresses::One),
        _ => Err(Error::invalid("url, urls, path", "give only one of them.")),
    }
}

pub fn fetch_text(args: &Args) -> Result<Request> {
    Ok(Request::FetchText(Box::new(TextQuery {
        addresses: addresses(args)?,
        style: Style { wait: args.millis("wait_ms")?, format: args.get("format")?, whole: args.flag("whole") },
        find: args.optional("find").or_else(|| Some(vec![args.text("find")?])).unwrap_or_default(),
        follow: args.flag("follow"),
        offset: args.optional("offset").unwrap_or(0),
        max_chars: args.get("max_chars")?,
        cache: args.flag("save").then(|| args.settings.cache_dir.clone()),
    })))
}

fn fetch_links(args: &Args) -> Result<Request> {
    Ok(Request::Research(ResearchRequest::Links(LinkQuery {
        url: args.url()?,
        limit: args.get("limit")?,
        find: args.optional("find").unwrap_or_default(),
        main: args.flag("main"),
        pages: args.get("pages")?,
    })))
}

fn search(args: &Args) -> Result<Request> {
    let query = Query::new(args.get("query")?, args.flag("trusted_only"), args.get("limit")?, &args.settings.search)?;
    Ok(Request::Research(ResearchRequest::Search(Box::new(query))))
}
