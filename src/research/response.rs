//! A paused response: reads its exact bytes, and lets it go on to be drawn in the right encoding.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide::cdp::browser_protocol::{
    fetch::{ContinueRequestParams, FailRequestParams, GetResponseBodyParams, TakeResponseBodyAsStreamParams},
    network::ErrorReason,
};
use serde::Deserialize;
use serde_json::json;
use tokio::time::sleep;
use url::{Host, Url};

use super::{
    body::{MAX_BODY_BYTES, broken, made_sure, read_to_end, shows_its_end, too_large},
    formats::{Content, mime_of},
    pool::Lender,
};
use crate::{
    cdp::{Body, Session, Stream},
    error::{Code, Result},
    files::{NewFile, Saved},
    page::{Header, PROXY_SIGN_IN, PausedResponse, TabWatch, save_stream},
    sync::{OnDrop, off_thread},
    text,
};

/// A larger page is read from its source; drawing it would take minutes.
const MAX_DRAWN_BYTES: usize = 10_000_000;
/// A download is announced this soon after the navigation that became it has ended.
const DOWNLOAD_GRACE: Duration = Duration::from_secs(5);

pub struct Response {
    pub url: String,
    pub status: u16,
    pub content: Content,
    /// The tab is going to show it.
    pub is_drawn: bool,
}

#[derive(Deserialize)]
struct Opened {
    stream: String,
}

/// Aborts its request when dropped, unless it was let through.
pub struct Paused {
    session: Session,
    fields: PausedResponse,
    is_answered: bool,
}

impl Drop for Paused {
    fn drop(&mut self) {
        if !self.is_answered {
            self.session.send(FailRequestParams::new(self.fields.request_id.clone(), ErrorReason::Aborted));
        }
    }
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_private(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        Some(Host::Domain(name)) => name == "localhost",
        None => false,
    }
}

impl Paused {
    pub fn new(session: &Session, fields: PausedResponse) -> Self {
        Self { session: session.clone(), fields, is_answered: false }
    }

    pub fn has_failed(&self) -> bool {
        self.fields.response_status_code.is_none()
    }

    fn url(&self) -> &str {
        &self.fields.request.url
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.fields.header(name)
    }

    pub fn redirect(&self) -> Option<&str> {
        self.fields.redirect()
    }

    pub fn pass(mut self) {
        self.is_answered = true;
        self.session.send(ContinueRequestParams::new(self.fields.request_id.clone()));
    }

    /// A stream ends alike whether it is whole or broke off. Without a length to tell that by, the browser must download it.
    async fn download(mut self, tab: &TabWatch, file: &NewFile) -> Result<Saved> {
        tab.expect_download(file.clone());
        let _forget = OnDrop(|| drop(tab.take_expected_download()));
        let mut headers = std::mem::take(&mut self.fields.response_headers);
        headers.retain(|header| !header.name.eq_ignore_ascii_case("content-disposition"));
        headers.push(Header { name: "Content-Disposition".into(), value: "attachment".into() });
        self.is_answered = true;
        let answer = json!({"requestId": self.fields.request_id, "responseCode": 200, "responsePhrase": "OK", "responseHeaders": headers});
        self.session.tell("Fetch.continueResponse", answer).await?;
        // An answer that has broken off already never becomes a download.
        let has_failed = async {
            tab.stays_put().await;
            sleep(DOWNLOAD_GRACE).await;
        };
        let download = tokio::select! {
            download = tab.next_download() => download,
            () = has_failed => return Err(Code::DownloadFailed.because("The transfer broke off, and nothing was saved. Try again.")),
        };
        let _cancel_unfinished = OnDrop(|| {
            if download.is_running() {
                download.cancel();
            }
        });
        let path = download.finished().await?;
        let bytes = path.metadata().map_err(|cause| file.failed(cause))?.len();
        Ok(Saved { path: path.to_string_lossy().into_owned(), bytes, note: None })
    }

    pub async fn save(self, tab: &TabWatch, file: &NewFile) -> Result<Saved> {
        self.require_admitted()?;
        if let Some(status @ 400..) = self.fields.response_status_code {
            let problem = format!("The server answered with status {status}, and nothing was saved.");
            return Err(Code::DownloadFailed.because(problem).with("status", status));
        }
        let length = self.header("content-length").filter(|_| self.header("content-encoding").is_none());
        let Some(length) = length.and_then(|length| length.trim().parse().ok()) else {
            return self.download(tab, file).await;
        };
        let Opened { stream } =
            self.session.ask(TakeResponseBodyAsStreamParams::new(self.fields.request_id.clone())).await?;
        save_stream(&self.session, stream, self.url(), Some(length), file).await
    }

    /// The only way to stop at a limit. A streamed request can no longer simply go on.
    async fn stream(&self) -> Result<Vec<u8>> {
        let Opened { stream: handle } =
            self.session.ask(TakeResponseBodyAsStreamParams::new(self.fields.request_id.clone())).await?;
        read_to_end(Stream::new(&self.session, handle)).await
    }

    /// The body, and whether it had to be streamed.
    pub async fn body(&self) -> Result<(Vec<u8>, bool)> {
        let length = self.header("content-length").and_then(|length| length.trim().parse::<usize>().ok());
        if length.is_some_and(|length| length > MAX_BODY_BYTES) {
            return Err(too_large());
        }
        let length =
            length.filter(|_| self.header("content-encoding").is_none() && self.header("transfer-encoding").is_none());
        let body = match length {
            Some(0) => Ok(Vec::new()),
            _ if matches!(self.fields.response_status_code, Some(204 | 205)) => Ok(Vec::new()),
            Some(_) => {
                let reply = self.session.ask::<Body>(GetResponseBodyParams::new(self.fields.request_id.clone()));
                async { reply.await?.into_bytes().await }.await
            }
            None => self.stream().await,
        };
        match body {
            Err(error) if error.code == Code::BrowserError => Err(broken()),
            Ok(body) if length.is_some_and(|length| body.len() < length) => Err(broken()),
            body => Ok((body?, length.is_none())),
        }
    }

    async fn fulfil(mut self, body: Vec<u8>, encoding: &str) {
        let body = off_thread(move || BASE64_STANDARD.encode(body)).await;
        self.is_answered = true;
        // A fulfilled page counts as public, which would cut a local one off from its neighbours.
        if let Some(url) = Url::parse(self.url()).ok().filter(is_local) {
            // The permission's name depends on the browser's version.
            for name in ["local-network-access", "local-network", "loopback-network"] {
                let grant = json!({"permission": {"name": name}, "setting": "granted", "origin": url.origin().ascii_serialization()});
                drop(self.session.connection.session("").tell("Browser.setPermission", grant));
            }
        }
        let mut headers = std::mem::take(&mut self.fields.response_headers);
        headers.retain(|header| {
            !["content-type", "content-length", "content-encoding", "transfer-encoding"]
                .iter()
                .any(|name| header.name.eq_ignore_ascii_case(name))
        });
        headers.push(Header { name: "Content-Type".into(), value: format!("text/html; charset={encoding}") });
        let PausedResponse { request_id, response_status_code, .. } = &self.fields;
        let answer = json!({"requestId": request_id, "responseCode": response_status_code, "responsePhrase": "OK", "responseHeaders": headers, "body": body});
        drop(self.session.tell("Fetch.fulfillRequest", answer));
    }

    /// Fails where the site or the proxy wants a sign-in that no page can give.
    fn require_admitted(&self) -> Result<()> {
        let status = self.fields.response_status_code;
        let by_proxy = (status == Some(407)).then(|| format!("{PROXY_SIGN_IN}."));
        let refusal = by_proxy.or_else(|| self.fields.windows_sign_in_note());
        refusal.map_or(Ok(()), |note| Err(Code::NavigationFailed.because(note).with("status", status)))
    }

    pub async fn read(self, tabs: &Lender<'_>) -> Result<Response> {
        self.require_admitted()?;
        let (url, status) = (self.url().to_owned(), self.fields.response_status_code.ok_or_else(broken)?);
        let content_type = self.header("content-type").unwrap_or_default().to_lowercase();
        let mime = mime_of(&content_type);
        let unsupported = || {
            let kind = if mime.is_empty() { "binary data".into() } else { text::shorten(mime, 100) };
            Code::UnsupportedContent
                .because(format!("The address gives {kind}, not a page, a PDF, an Office file or text."))
                .advising("Download it instead.")
                .with("status", status)
        };
        if ["image/", "video/", "audio/", "font/", "text/event-stream"].iter().any(|kind| mime.starts_with(kind)) {
            return Err(unsupported());
        }
        let (body, was_streamed) = self.body().await?;
        let is_in_doubt = was_streamed && status == 200 && self.fields.request.is_get() && !shows_its_end(&body);
        let body = if is_in_doubt { made_sure(tabs, &url, body).await? } else { body };
        let label = content_type.clone();
        let (decoded, body) = match off_thread(move || Content::of(body, &label)).await.ok_or_else(unsupported)? {
            (Content::Html(decoded), body) => (decoded, body),
            (content, _) => return Ok(Response { url, status, content, is_drawn: false }),
        };
        let is_attachment = self
            .header("content-disposition")
            .is_some_and(|disposition| disposition.to_lowercase().starts_with("attachment"));
        let is_drawn = !is_attachment && (1..=MAX_DRAWN_BYTES).contains(&body.len());
        if is_drawn && !was_streamed && decoded.is_labelled_right && mime == "text/html" {
            self.pass();
        } else if is_drawn {
            self.fulfil(body, decoded.encoding.name()).await;
        }
        Ok(Response { url, status, content: Content::Html(decoded), is_drawn })
    }
}
