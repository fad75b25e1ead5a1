//! The `fetch`, `search`, `search-rss` and `probe` commands.

use std::{sync::Arc, time::Duration};

use futures::{StreamExt, stream};
use indicatif::ProgressBar;
use serde_json::json;
use tokio::time::Instant;
use url::Url;

use super::{
    grammar::{Fetch, Search, Style},
    print::{self, Exit, Printer},
};
use crate::{
    client::Client,
    error::{Code, Error, Result},
    files,
    output::{Body, Output},
    request::Request,
    research::{
        self, Addresses, Fetched, Format, HostPace, LinkQuery, Query, ResearchRequest, ResearchResult, SearchResults,
        TextQuery,
        engines::{ENGINES, results::Hit},
        search::{self, Pace},
    },
    settings, text, web_url,
};

const MAX_LIST_BYTES: u64 = 10_000_000;
/// How far the list is read ahead of the result being printed.
const LOOK_AHEAD: usize = 32;

/// Prints each result in the list's order. One failure stops nothing, and shows in the exit code.
async fn report(printer: Printer, count: usize, results: impl futures::Stream<Item = Result<Output>>) -> Exit {
    let bar = if count > 1 { ProgressBar::new(count as u64) } else { ProgressBar::hidden() };
    let exits: Vec<Exit> = results
        .map(|result| {
            bar.inc(1);
            bar.suspend(|| {
                result.map_or_else(
                    |error| printer.failure(error),
                    |output| printer.result(&output.to_json(), || for_people(&output)),
                )
            })
        })
        .collect()
        .await;
    bar.finish_and_clear();
    exits.into_iter().reduce(|all, one| if all == one { all } else { Exit::Failed }).unwrap_or(Exit::Done)
}

/// A challenge or an error page is a failure of the command, which still carries the result's fields.
fn unless_refused(output: Output) -> Result<Output> {
    let (status, blocked) = match &output.body {
        Body::Fetched(Fetched::One(page)) => (page.status, page.blocked),
        Body::Research(ResearchResult::Links(page)) => (page.status, page.blocked),
        _ => return Ok(output),
    };
    let message = match status {
        _ if blocked => "The site showed a challenge. Pass it once with `edge-profile-mcp login URL`.".into(),
        400.. => format!("The server answered with HTTP {status}."),
        _ => return Ok(output),
    };
    Err(Code::NavigationFailed.because(message).with_all(output.to_json()))
}

fn for_people(output: &Output) -> String {
    match &output.body {
        Body::Fetched(Fetched::One(page)) => {
            page.about
                .unread
                .iter()
                .for_each(|part| print::remark(&format!("{}: not read: {}", page.url, json!(part))));
            page.path.clone().unwrap_or_else(|| page.part.text())
        }
        Body::Research(ResearchResult::Search(found)) => list_results(found),
        _ => output.to_json().to_string(),
    }
}

async fn fetch_all(client: &Client, urls: &[String], request: impl Fn(Url) -> Request, printer: Printer) -> Exit {
    let pace = HostPace::default();
    let fetch = async |text: &String| {
        let url = web_url::parse("url", text)?;
        unless_refused(pace.in_turn(&url, client.run(request(url.clone()))).await.map_err(|failure| failure.error)?)
    };
    let named = async |url: &String| {
        fetch(url).await.map_err(|error: Error| {
            Error { message: format!("{}: {error}", text::shorten(url, 200)), ..error }.with("url", url)
        })
    };
    report(printer, urls.len(), stream::iter(urls).map(|url| named(url)).buffered(LOOK_AHEAD)).await
}

/// A `#` after white space starts a comment; one inside an address is its fragment.
fn listed_urls(list: &str) -> Vec<String> {
    let address = |line: &str| {
        line.split(" #").next().and_then(|line| line.split("\t#").next()).unwrap_or_default().trim().to_owned()
    };
    list.split(['\n', '\r']).map(address).filter(|line| !line.is_empty() && !line.starts_with('#')).collect()
}

pub async fn fetch(client: Arc<Client>, command: Fetch, printer: Printer) -> Result<Exit> {
    let text = |flags: Style, save: bool| {
        let format = if flags.markdown { Format::Markdown } else { Format::Text };
        let style = research::Style { wait: Duration::from_millis(flags.wait_ms), format, whole: flags.whole };
        let (cache, max_chars) =
            (save.then(|| client.settings.cache_dir.clone()), if save { 20_000 } else { usize::MAX });
        move |url| {
            let (addresses, find, cache) = (Addresses::One(url), flags.find.clone(), cache.clone());
            Request::FetchText(Box::new(TextQuery {
                addresses,
                style,
                find,
                follow: flags.follow,
                offset: 0,
                max_chars,
                cache,
            }))
        }
    };
    Ok(match command {
        Fetch::Get { urls, style } => fetch_all(&client, &urls, text(style, false), printer).await,
        Fetch::Text { urls, style } => fetch_all(&client, &urls, text(style, true), printer).await,
        Fetch::Links { urls, limit, find, main, pages } => {
            let query = |url| LinkQuery { url, limit: limit.into(), find: find.clone(), main, pages: pages.into() };
            fetch_all(&client, &urls, |url| Request::Research(ResearchRequest::Links(query(url))), printer).await
        }
        Fetch::File { list, style } => {
            let urls =
                listed_urls(&files::read_text(&settings::expand(&list, &client.settings.places), MAX_LIST_BYTES)?);
            if urls.is_empty() {
                print::remark(&format!("{list} lists no address."));
            }
            // A bad line is the file's fault, not the command's.
            Some(fetch_all(&client, &urls, text(style, true), printer).await)
                .filter(|exit| *exit != Exit::Usage)
                .unwrap_or(Exit::Failed)
        }
    })
}

fn reasons(found: &SearchResults) -> Vec<String> {
    found.reasons.iter().map(|(engine, reason)| format!("{engine}: {reason}")).collect()
}

fn list_results(found: &SearchResults) -> String {
    let dropped = (found.dropped > 0 && found.hint.is_none())
        .then(|| format!("{} more are not on a trusted domain. --all shows them.", found.dropped));
    reasons(found).iter().chain(&found.hint).chain(&dropped).for_each(|note| print::remark(note));
    let entry = |(at, hit): (usize, &Hit)| format!("\n{}. {}\n   {}\n   {}", at + 1, hit.title, hit.url, hit.snippet);
    let entries: String = found.results.iter().enumerate().map(entry).collect();
    let source = found.engine.map_or(String::new(), |engine| format!(" from {engine}"));
    format!("{}: {} results{source}{entries}", found.query, found.total)
}

async fn search_in_browser(client: &Client, query: Query) -> Result<SearchResults> {
    match client
        .run(Request::Research(ResearchRequest::Search(Box::new(query))))
        .await
        .map_err(|failure| failure.error)?
        .body
    {
        Body::Research(ResearchResult::Search(found)) => Ok(found),
        _ => Err(Code::Internal.because("A search gave no list of results.")),
    }
}

pub async fn search(
    client: Arc<Client>,
    Search { queries, all, limit }: Search,
    by_rss: bool,
    printer: Printer,
) -> Result<Exit> {
    let pace = Pace::default();
    let ask = async |text: &String| {
        let query = Query::new(text.clone(), !all, limit.into(), &client.settings.search)?;
        let (found, engines) = match by_rss {
            true => (search::without_browser(&pace, &query).await?, 1),
            false => (search_in_browser(&client, query).await?, ENGINES.len()),
        };
        if found.reasons.len() < engines {
            return Ok(Body::Research(ResearchResult::Search(found)).into());
        }
        let message =
            format!("{}: no engine gave usable results ({}).", text::shorten(text, 60), reasons(&found).join("; "));
        Err(Code::NavigationFailed.because(message).with_all(found))
    };
    Ok(report(printer, queries.len(), stream::iter(&queries).then(&ask)).await)
}

pub async fn probe(client: Arc<Client>, text: String, printer: Printer) -> Result<Exit> {
    let query = Query::new(text, false, 10, &client.settings.search)?;
    let mut exit = Exit::Failed;
    for engine in ENGINES {
        let started = Instant::now();
        let found = search_in_browser(&client, Query { engines: vec![engine], ..query.clone() }).await?;
        let (total, ms) = (found.total, started.elapsed().as_millis());
        let verdict = found.reasons.get(&engine).map_or("works", String::as_str);
        let row = json!({"engine": engine, "usable": total > 0, "verdict": verdict, "results": total, "ms": ms});
        printer.result(&row, || format!("{engine:9} {verdict} ({total} results, {ms} ms)"));
        if total > 0 {
            exit = Exit::Done;
        }
    }
    Ok(exit)
}
