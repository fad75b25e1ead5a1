//! `fetch_links`: the links of a page, or of a list's pages, from the drawn page or else from its source.

use std::{collections::HashSet, time::Duration};

use percent_encoding::percent_decode_str;
use tokio::time::{timeout, timeout_at};
use url::Url;

use super::{
    challenge,
    extract::Listing,
    fetch::{self, Loaded, READ_LIMIT},
    formats::Content,
    host_pace::HostPace,
    links::{self, LinkList, LinkQuery, PageLinks},
    passages::Finder,
    pool::Lender,
    reading::Source,
    response::Response,
    worker::{self, Job},
};
use crate::{
    error::{Code, Result},
    page::{Anchor, Page, op::Limits},
    progress::{CALL_LIMIT, Progress},
};

const LINKS_WAIT: Duration = Duration::from_millis(2500);
const SCRIPTED: &str =
    "The list may have further pages, which only its script can turn. Use navigate, and table with all and links.";

struct ListPage {
    /// Without its links.
    list: LinkList,
    anchors: Vec<Anchor>,
    listing: Listing,
}

async fn drawn_links(page: &Page, wants_html: bool, progress: &Progress) -> Result<(PageLinks, Option<String>)> {
    let reader = page.reader(progress, Limits::default());
    timeout(LINKS_WAIT / 2, reader.frames_parsed()).await.ok();
    let links = reader.drawn_links(READ_LIMIT / 3).await?;
    let html = if wants_html { Some(reader.drawn_html().await?) } else { None };
    Ok((PageLinks { title: page.tab.title(), links }, html))
}

async fn read_page(pool: &Lender<'_>, url: &Url, query: &LinkQuery, progress: &Progress) -> Result<ListPage> {
    let tab = pool.borrow(progress).await?;
    let Loaded { response: Response { url, status, content, .. }, is_drawn } =
        fetch::load(pool, &tab.page, url, None, LINKS_WAIT, progress).await?;
    let Content::Html(decoded) = content else {
        return Err(Code::UnsupportedContent
            .because("The address is not an HTML page, so it has no links. Use fetch_text.")
            .with("status", status));
    };
    let is_list = query.main || query.pages > 1;
    let drawn = if is_drawn {
        timeout(2 * READ_LIMIT, drawn_links(&tab.page, is_list, progress)).await.ok().and_then(Result::ok)
    } else {
        None
    };
    drop(tab);
    let has_challenge_markup = challenge::is_in_markup(&decoded.text);
    let (source, (PageLinks { title, links: mut anchors }, html)) =
        match drawn.filter(|(drawn, _)| !drawn.links.is_empty()) {
            Some(drawn) => (Source::Rendered, drawn),
            None => (
                Source::Static,
                (worker::run(Job::Links { url: url.clone(), html: decoded.text.clone() }, &[]).await?, None),
            ),
        };
    let blocked = anchors.len() < 10 && challenge::is_challenge(status, &title, "", has_challenge_markup);
    let job = Job::Listing { url: url.clone(), is_rendered: html.is_some(), html: html.unwrap_or(decoded.text) };
    let listing: Listing = if is_list { worker::run(job, &[]).await? } else { Listing::default() };
    if query.main {
        let main: HashSet<_> = listing.main_links.iter().collect();
        anchors.retain(|anchor| main.contains(&anchor.href));
    }
    let (links, pages, next_page, hint) = Default::default();
    Ok(ListPage {
        list: LinkList {
            url,
            status,
            title,
            source,
            total: 0,
            truncated: false,
            links,
            blocked,
            pages,
            next_page,
            hint,
        },
        anchors,
        listing,
    })
}

pub async fn links(pool: &Lender<'_>, query: &LinkQuery, progress: &Progress) -> Result<LinkList> {
    let finder = (!query.find.is_empty()).then(|| Finder::new(&query.find)).transpose()?;
    let pace = HostPace::default();
    let ListPage { mut list, mut anchors, mut listing } =
        pace.in_turn(&query.url, read_page(pool, &query.url, query, progress)).await?;
    let mut seen = vec![list.url.clone()];
    while let Some(next) =
        listing.next_page.take().filter(|next| !seen.contains(next)).and_then(|next| Url::parse(&next).ok())
    {
        list.next_page = Some(next.to_string());
        if seen.len() == query.pages {
            break;
        }
        let cause =
            match timeout_at(progress.after(CALL_LIMIT), pace.in_turn(&next, read_page(pool, &next, query, progress)))
                .await
            {
                Ok(Ok(page)) if page.list.status < 400 && !page.list.blocked => {
                    anchors.extend(page.anchors);
                    (listing, list.next_page) = (page.listing, None);
                    seen.push(next.into());
                    continue;
                }
                Ok(Ok(page)) => format!("It was refused, with status {}.", page.list.status),
                Ok(Err(error)) => error.message,
                Err(_) => "The time ran out.".into(),
            };
        list.hint = Some(format!("Page {} of the list was not read. {cause}", seen.len() + 1));
    }
    let mut links = links::tidy(anchors);
    if let Some(finder) = finder {
        links.retain(|link| {
            finder.is_in(&link.text) || finder.is_in(&percent_decode_str(&link.href).decode_utf8_lossy())
        });
    }
    let total = links.len();
    links.truncate(query.limit);
    let hint = list.hint.or(listing.is_paged_by_script.then(|| SCRIPTED.into()));
    Ok(LinkList {
        total,
        truncated: total > query.limit,
        links,
        pages: (query.pages > 1).then_some(seen.len()),
        hint,
        ..list
    })
}
