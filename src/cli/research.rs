//! The `fetch`, `search`, `search-rss` and `probe` commands.

use std::{collections::HashMap, sync::Arc, time::Duration};

use futures::{StreamExt, stream};
use indicatif::ProgressBar;
use serde_json::{Value, json};
use tokio::{sync::Semaphore, time::Instant};
use url::Url;

use super::{
    grammar::{Fetch, Search, Style},
    print::{self, Exit, Printer, text_of},
};
use crate::{
    client::Client,
    error::{Code, Error, Result},
    files,
    request::Request,
    research::{
        Format, Lookup, Paging, Query, Reading,
        search::{self, ENGINES, Pace},
    },
    settings,
    sync::Shared,
    text, web_url,
};

const MAX_LIST_BYTES: u64 = 10_000_000;
const AT_ONCE: usize = 4;
const AT_ONCE_FOR_A_HOST: usize = 2;
const HOST_GAP: Duration = Duration::from_millis(250);
/// How far the list is read ahead of the result being printed.
const LOOK_AHEAD: usize = 32;

struct Host {
    room: Semaphore,
    next_turn: Shared<Instant>,
}

/// Prints each result in the list's order. One failure stops nothing, and shows in the exit code.
async fn report(
    printer: Printer,
    count: usize,
    results: impl futures::Stream<Item = Result<Value>>,
    for_people: impl Fn(&Value) -> String,
) -> Exit {
    let bar = if count > 1 { ProgressBar::new(count as u64) } else { ProgressBar::hidden() };
    let exits: Vec<Exit> = results
        .map(|result| {
            bar.inc(1);
            bar.suspend(|| {
                result.map_or_else(|error| printer.failure(&error), |value| printer.result(&value, &for_people))
            })
        })
        .collect()
        .await;
    bar.finish_and_clear();
    exits.into_iter().reduce(|all, one| if all == one { all } else { Exit::Failed }).unwrap_or(Exit::Done)
}

fn failed(code: Code, message: String, result: &Value) -> Error {
    result.as_object().into_iter().flatten().fold(code.because(message), |error, (key, value)| error.with(key, value))
}

async fn fetch_all(
    client: &Client,
    urls: &[String],
    request: impl Fn(Url) -> Request,
    printer: Printer,
    for_people: impl Fn(&Value) -> String,
) -> Exit {
    let (hosts, room) = (Shared::<HashMap<String, Arc<Host>>>::default(), Semaphore::new(AT_ONCE));
    let fetch = async |text: &String| {
        let url = web_url::parse("url", text)?;
        let fresh =
            || Arc::new(Host { room: Semaphore::new(AT_ONCE_FOR_A_HOST), next_turn: Shared::new(Instant::now()) });
        let host = hosts.lock().entry(url.host_str().unwrap_or_default().into()).or_insert_with(fresh).clone();
        let _permits = (host.room.acquire().await, room.acquire().await);
        tokio::time::sleep_until(
            host.next_turn.update(|next| std::mem::replace(next, Instant::now().max(*next) + HOST_GAP)),
        )
        .await;
        let page = client.run(request(url)).await?.value;
        match page["status"].as_u64() {
            _ if page["blocked"] == true => Err(failed(
                Code::NavigationFailed,
                "The site showed a challenge. Pass it once with `edge-profile-mcp login URL`.".into(),
                &page,
            )),
            Some(status @ 400..) => {
                Err(failed(Code::NavigationFailed, format!("The server answered with HTTP {status}."), &page))
            }
            _ => Ok(page),
        }
    };
    let named = async |url: &String| {
        fetch(url).await.map_err(|error: Error| {
            Error { message: format!("{}: {error}", text::shorten(url, 200)), ..error }.with("url", url)
        })
    };
    report(printer, urls.len(), stream::iter(urls).map(|url| named(url)).buffered(LOOK_AHEAD), for_people).await
}

/// A `#` after white space starts a comment; one inside an address is its fragment.
fn listed_urls(list: &str) -> Vec<String> {
    let address = |line: &str| {
        line.split(" #").next().and_then(|line| line.split("\t#").next()).unwrap_or_default().trim().to_owned()
    };
    list.split(['\n', '\r']).map(address).filter(|line| !line.is_empty() && !line.starts_with('#')).collect()
}

pub async fn fetch(client: Arc<Client>, command: Fetch, printer: Printer) -> Result<Exit> {
    let text = |style: Style, save: bool| {
        let format = if style.markdown { Format::Markdown } else { Format::Text };
        let paging = Paging { save, offset: 0, max_chars: if save { 20_000 } else { usize::MAX } };
        move |url| {
            Request::FetchText(
                Reading { url, wait: Duration::from_millis(style.wait_ms), format, whole: style.whole },
                paging.clone(),
            )
        }
    };
    let path = |page: &Value| text_of(&page["path"]);
    Ok(match command {
        Fetch::Get { urls, style } => {
            fetch_all(&client, &urls, text(style, false), printer, |page| text_of(&page["text"])).await
        }
        Fetch::Text { urls, style } => fetch_all(&client, &urls, text(style, true), printer, path).await,
        Fetch::Links { urls, limit } => {
            fetch_all(
                &client,
                &urls,
                |url| Request::Research(Lookup::Links { url, limit: limit.into() }),
                printer,
                text_of,
            )
            .await
        }
        Fetch::File { list, style } => {
            let urls =
                listed_urls(&files::read_text(&settings::expand(&list, &client.settings.places), MAX_LIST_BYTES)?);
            if urls.is_empty() {
                print::remark(&format!("{list} lists no address."));
            }
            // A bad line is the file's fault, not the command's.
            Some(fetch_all(&client, &urls, text(style, true), printer, path).await)
                .filter(|exit| *exit != Exit::Usage)
                .unwrap_or(Exit::Failed)
        }
    })
}

fn reasons(result: &Value) -> impl Iterator<Item = String> {
    result["reasons"].as_object().into_iter().flatten().map(|(engine, reason)| format!("{engine}: {}", text_of(reason)))
}

fn list_results(result: &Value) -> String {
    reasons(result).chain(result.get("hint").map(text_of)).for_each(|note| print::remark(&note));
    let entry = |(at, hit): (usize, &Value)| {
        format!(
            "\n{}. {}\n   {}\n   {}",
            at + 1,
            text_of(&hit["title"]),
            text_of(&hit["url"]),
            text_of(&hit["snippet"])
        )
    };
    let entries: String = result["results"].as_array().into_iter().flatten().enumerate().map(entry).collect();
    format!(
        "{}: {} results{}{entries}",
        text_of(&result["query"]),
        result["total"],
        result["engine"].as_str().map(|engine| format!(" from {engine}")).unwrap_or_default()
    )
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
        let result = if by_rss {
            search::without_browser(&pace, &query).await?
        } else {
            client.run(Request::Research(Lookup::Search(Box::new(query)))).await?.value
        };
        if reasons(&result).count() < if by_rss { 1 } else { ENGINES.len() } {
            return Ok(result);
        }
        Err(failed(
            Code::NavigationFailed,
            format!(
                "{}: no engine gave usable results ({}).",
                text::shorten(text, 60),
                reasons(&result).collect::<Vec<_>>().join("; ")
            ),
            &result,
        ))
    };
    Ok(report(printer, queries.len(), stream::iter(&queries).then(&ask), list_results).await)
}

pub async fn probe(client: Arc<Client>, text: String, printer: Printer) -> Result<Exit> {
    let query = Query::new(text, false, 50, &client.settings.search)?;
    let mut exit = Exit::Failed;
    for engine in ENGINES {
        let started = Instant::now();
        let result = client
            .run(Request::Research(Lookup::Search(Box::new(Query { engines: vec![engine], ..query.clone() }))))
            .await?
            .value;
        let verdict =
            result["reasons"].as_object().and_then(|reasons| reasons.values().next()).map_or("works".into(), text_of);
        let row = json!({"engine": engine, "usable": result["total"] != 0, "verdict": verdict, "results": result["total"], "ms": started.elapsed().as_millis() as u64});
        printer.result(&row, |row| {
            format!("{:9} {verdict} ({} results, {} ms)", text_of(&row["engine"]), row["results"], row["ms"])
        });
        if row["usable"] == true {
            exit = Exit::Done;
        }
    }
    Ok(exit)
}
