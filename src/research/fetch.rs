//! Loads an address with one request, and takes its text from the drawn page or else from its source.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide::cdp::browser_protocol::page::NavigateParams;
use serde::Deserialize;
use tokio::{
    sync::mpsc,
    time::{Instant, timeout, timeout_at},
};
use url::Url;

use super::{
    body::MAX_BODY_BYTES,
    challenge,
    extract::{Extracted, Sources},
    formats::{Content, FileText},
    pool::Lender,
    reading::{About, Document, Format, Reading, Source, Unread},
    response::{Paused, Response},
    worker::{self, Job},
};
use crate::{
    error::{Code, Error, Result},
    files::{NewFile, Saved},
    page::{
        self, Page, PausedResponse,
        op::{Limits, TextRequest},
        report::PageText,
    },
    progress::Progress,
    sync::off_thread,
};

const RESPONSE_LIMIT: Duration = Duration::from_secs(30);
/// However short the wait that was asked for, a page gets this long to be parsed.
const PARSE_FLOOR: Duration = Duration::from_millis(500);
pub const READ_LIMIT: Duration = Duration::from_secs(3);
/// Redirects by script or `<meta>`.
const MAX_HOPS: usize = 5;

pub struct Loaded {
    pub response: Response,
    /// The tab shows the response, parsed to its end.
    pub is_drawn: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Navigated {
    error_text: Option<String>,
}

/// Starts a navigation and gives its first paused response, which may be a redirect.
pub async fn first_response(
    page: &Page,
    paused: &mut mpsc::Receiver<PausedResponse>,
    url: &Url,
    referrer: Option<&str>,
    follow: bool,
) -> Result<Paused> {
    let mut navigation = page
        .tab
        .session
        .ask::<Navigated>(NavigateParams { referrer: referrer.map(Into::into), ..NavigateParams::new(url.as_str()) });
    loop {
        let response = tokio::select! {
            biased;
            Some(event) = paused.recv() => Paused::new(&page.tab.session, event),
            reply = &mut navigation => {
                page.tab.require_no_stopped_move()?;
                let cause = reply?.error_text.unwrap_or_else(|| "it gave no response".into());
                return Err(page.tab.with_notes(page::load_failure(url.as_str(), &cause)));
            }
        };
        if response.has_failed() || (follow && response.redirect().is_some()) {
            response.pass()
        } else {
            return Ok(response);
        }
    }
}

pub async fn load(
    tabs: &Lender<'_>,
    page: &Page,
    url: &Url,
    referrer: Option<&str>,
    wait: Duration,
    progress: &Progress,
) -> Result<Loaded> {
    let reader = page.reader(progress, Limits { timeout: RESPONSE_LIMIT, ..Limits::default() });
    let mut paused = page.tab.intercept();
    let mut mark = page.tab.mark();
    let first = timeout_at(progress.after(RESPONSE_LIMIT), async {
        first_response(page, &mut paused, url, referrer, true).await?.read(tabs).await
    });
    let slow = |_| {
        Code::Timeout
            .because("The server did not send the whole page within 30 s. Try later.")
            .with("url", url)
            .with("inflight", [url])
    };
    let mut response = reader.unless_interrupted(async { first.await.map_err(slow)? }).await?;
    let (started, mut hops) = (Instant::now(), 0);
    let (settled_by, parsed_by) = (started + wait, started + wait.max(PARSE_FLOOR));
    while response.is_drawn {
        let settling = async {
            timeout_at(settled_by, reader.text_settles(mark, settled_by)).await.ok();
            timeout_at(parsed_by, reader.parsed_after(mark)).await.ok();
            Ok(())
        };
        let next = tokio::select! {
            biased;
            Some(event) = paused.recv() => Paused::new(&page.tab.session, event),
            _ = reader.unless_interrupted(settling) => break,
        };
        if next.redirect().is_some() {
            next.pass();
        } else if hops < MAX_HOPS && !next.has_failed() {
            // Where the next address gives no text, the page that led to it stands.
            let before = page.tab.mark();
            if let Ok(Ok(next)) = timeout_at(progress.after(RESPONSE_LIMIT / 3), next.read(tabs)).await {
                (response, mark, hops) = (next, before, hops + 1);
            }
        }
    }
    let is_drawn = response.is_drawn && reader.shows_page_after(mark);
    if is_drawn && !wait.is_zero() {
        let until = Instant::now() + wait;
        timeout_at(until, reader.unless_interrupted(reader.load_on_scrolling(mark, until))).await.ok();
    }
    Ok(Loaded { is_drawn, response })
}

pub async fn text(pool: &Lender<'_>, reading: &Reading, progress: &Progress) -> Result<Document> {
    let tab = pool.borrow(progress).await?;
    let Loaded { response: Response { url, status, content, .. }, is_drawn } =
        load(pool, &tab.page, &reading.url, reading.referrer.as_deref(), reading.style.wait, progress).await?;
    let reader = tab.page.reader(progress, Limits::default());
    let drawn = if is_drawn { timeout(READ_LIMIT, reader.drawn_html()).await.ok().and_then(Result::ok) } else { None };
    drop(tab);
    read(Document { url, status, ..Document::default() }, content, drawn, reading).await
}

/// `reading` has a `file:` address, which the caller has checked.
pub async fn text_of_file(reading: &Reading) -> Result<Document> {
    let path = reading.url.to_file_path().map_err(|()| Error::invalid("path", "is not a file's path."))?;
    let content = off_thread(move || {
        if path.metadata().is_ok_and(|file| file.len() > MAX_BODY_BYTES as u64) {
            return Err(Code::TooLarge.because("The file is over 50 MB, so it was not read."));
        }
        let bytes = std::fs::read(&path).map_err(|cause| Error::io("read", &path, cause))?;
        let content = Content::of(bytes, "").map(|(content, _)| content);
        content
            .ok_or_else(|| Code::UnsupportedContent.because("The file is not a page, a PDF, an Office file or text."))
    });
    read(Document { url: reading.url.to_string(), status: 200, ..Document::default() }, content.await?, None, reading)
        .await
}

pub async fn save(
    pool: &Lender<'_>,
    url: &Url,
    referrer: Option<&str>,
    file: &NewFile,
    progress: &Progress,
) -> Result<Saved> {
    let tab = pool.borrow(progress).await?;
    let mut paused = tab.page.tab.intercept();
    progress.waiting_for("a download to finish");
    let saving =
        async { first_response(&tab.page, &mut paused, url, referrer, true).await?.save(&tab.page.tab, file).await };
    tab.page.reader(progress, Limits::default()).unless_interrupted(saving).await
}

/// None where the tab shows no PDF.
pub async fn text_of_shown_pdf(
    page: &Page,
    request: &TextRequest,
    limits: Limits,
    progress: &Progress,
) -> Result<Option<PageText>> {
    let reader = page.reader(progress, limits);
    let Some(base64) = reader.shown_pdf(MAX_BODY_BYTES / 2).await? else { return Ok(None) };
    let content = off_thread(move || Content::of(BASE64_STANDARD.decode(base64).ok()?, "application/pdf")).await;
    let Some((Content::File(bytes), _)) = content else {
        return Err(Code::UnsupportedContent.because(
            "The server gave this PDF only once, so it cannot be read again. Download it, and read its path.",
        ));
    };
    let FileText { text, .. } = worker::run(Job::File(Format::Text), &bytes).await?;
    reader.part_of(&text, request).await.map(Some)
}

/// Writes what a tab shows as Markdown.
pub async fn save_as_markdown(page: &Page, file: &NewFile, limits: Limits, progress: &Progress) -> Result<Saved> {
    let reader = page.reader(progress, limits);
    let sources = Sources { drawn: Some(reader.drawn_html().await?), url: page.tab.url(), source: String::new() };
    page.tab.check_site(&sources.url)?;
    let Extracted { text, .. } = worker::run(Job::Text(sources, Format::Markdown, true), &[]).await?;
    file.write(reader.without_passwords(&text).as_bytes())
}

async fn read(document: Document, content: Content, drawn: Option<String>, reading: &Reading) -> Result<Document> {
    let status = document.status;
    match content {
        Content::File(bytes) => {
            let FileText { text, kind, unread } = worker::run(Job::File(reading.style.format), &bytes).await?;
            Ok(Document { text, encoding: kind, about: About { unread, ..About::default() }, ..document })
        }
        Content::Text(decoded) => {
            Ok(Document { text: decoded.text, encoding: decoded.encoding.name().to_lowercase(), ..document })
        }
        Content::Html(decoded) => {
            let has_challenge_markup = challenge::is_in_markup(&decoded.text);
            let lacks_frame = drawn.as_ref().is_some_and(|html| html.contains(page::UNREAD_FRAME));
            let sources = Sources { url: document.url.clone(), drawn, source: decoded.text };
            let Extracted { title, mut text, is_rendered, next_page, mut about } =
                worker::run(Job::Text(sources, reading.style.format, reading.style.whole), &[]).await?;
            let blocked = challenge::is_challenge(status, &title, &text, has_challenge_markup);
            if lacks_frame {
                about.unread.push(Unread { what: "a large frame that had not loaded".into(), ..Unread::default() });
                text += "\n\n[A large frame had not loaded, and its text is missing. Give a larger wait_ms, or use navigate.]";
            }
            Ok(Document {
                title,
                text,
                source: if is_rendered { Source::Rendered } else { Source::Static },
                blocked,
                next_page,
                about,
                encoding: decoded.encoding.name().to_lowercase(),
                ..document
            })
        }
    }
}
