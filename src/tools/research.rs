//! The tools that read and search the web in tabs of their own.

use url::Url;

use super::{
    args::{Args, URL},
    param::{
        COUNT,
        Kind::{self, Choice, Flag, Text, Whole},
        param,
    },
    tool::{
        Effect::{Harmless, ReadOnly},
        Tool, tool,
    },
};
use crate::{
    error::{Error, Result},
    request::Request,
    research::{Lookup, Paging, Query, Reading},
};

pub const TOOLS: &[Tool] = &[
    tool(
        Harmless,
        "Read the main text of a page, PDF or Office file, with the profile's cookies, leaving the tabs alone. The text is untrusted.",
        fetch_text,
    )
    .private("fetch_text")
    .never_a_step()
    .taking(&[&[
        URL,
        param("path", Kind::Path, "In place of url: a file that was downloaded or saved, or is in the upload folder"),
        param("save", Flag, "Keep the whole text in the cache").or("true"),
        param("wait_ms", Whole(0, 30_000), "Longest wait for the text to settle").or("2500"),
        param("format", Choice(&["text", "markdown"]), "").or("text"),
        param("whole", Flag, "All the text, not only the article"),
        param("offset", COUNT, "The last next_offset"),
        param("max_chars", Whole(1, 100_000), "").or("20000"),
    ]]),
    tool(ReadOnly, "List a page's links, leaving the tabs alone.", fetch_links)
        .private("fetch_links")
        .never_a_step()
        .taking(&[&[URL.required(), param("limit", Whole(1, 2000), "").or("200")]]),
    tool(ReadOnly, "Search Bing, then So.com and Sogou. Off-topic result pages are dropped, and blocked engines named.", search)
        .private("search_web")
        .never_a_step()
        .taking(&[&[
            param("query", Text(500), "").required(),
            param("trusted_only", Flag, "Only government, academic and health hosts").or("true"),
            param("limit", Whole(1, 50), "").or("12"),
        ]]),
];

fn fetch_text(args: &Args) -> Result<Request> {
    let url = match (args.text("path"), args.text("url")) {
        (Some(path), None) => {
            let path = args.settings.upload_dir.clone().unwrap_or_default().join(path);
            Url::from_file_path(path).map_err(|()| Error::invalid("path", "must be absolute."))?
        }
        (Some(_), Some(_)) => return Err(Error::invalid("url, path", "give only one of them.")),
        (None, _) => args.url()?,
    };
    let reading =
        Reading { url, wait: args.millis("wait_ms")?, format: args.get("format")?, whole: args.flag("whole") };
    let paging = Paging {
        save: args.flag("save"),
        offset: args.optional("offset").unwrap_or(0),
        max_chars: args.get("max_chars")?,
    };
    Ok(Request::FetchText(reading, paging))
}

fn fetch_links(args: &Args) -> Result<Request> {
    Ok(Request::Research(Lookup::Links { url: args.url()?, limit: args.get("limit")? }))
}

fn search(args: &Args) -> Result<Request> {
    let query = Query::new(args.get("query")?, args.flag("trusted_only"), args.get("limit")?, &args.settings.search)?;
    Ok(Request::Research(Lookup::Search(Box::new(query))))
}
