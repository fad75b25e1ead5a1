//! A paused response: reads its exact bytes, and lets it go on to be drawn in the right encoding.

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide::cdp::browser_protocol::{
    fetch::{ContinueRequestParams, FailRequestParams, GetResponseBodyParams, TakeResponseBodyAsStreamParams},
    io::{CloseParams, ReadParams},
    network::ErrorReason,
};
use serde::Deserialize;
use serde_json::{Value, json};
use url::{Host, Url};

use super::decode::{self, Decoded};
use crate::{
    cdp::Session,
    error::{Code, Error, Result},
    sync::OnDrop,
    text,
};

const MAX_BODY_BYTES: usize = 50_000_000;
/// A larger page is read from its source; drawing it would take minutes.
const MAX_DRAWN_BYTES: usize = 10_000_000;
const CHUNK_BYTES: i64 = 1 << 20;

pub enum Content {
    Html(Decoded),
    Text(Decoded),
    Pdf(Vec<u8>),
}

pub struct Response {
    pub url: String,
    pub status: u16,
    pub content: Content,
    /// The tab is going to show it.
    pub is_drawn: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Fields {
    request_id: String,
    request: Value,
    response_status_code: Option<u16>,
    response_headers: Vec<Value>,
}

/// Aborts its request when dropped, unless it was let through.
pub struct Paused {
    session: Session,
    fields: Fields,
    is_answered: bool,
}

impl Drop for Paused {
    fn drop(&mut self) {
        if !self.is_answered {
            self.session.send(FailRequestParams::new(self.fields.request_id.clone(), ErrorReason::Aborted));
        }
    }
}

fn too_large() -> Error {
    Code::TooLarge.because("The body is over 50 MB, so it was not read. Download it instead.")
}

fn bytes_of(reply: &Value, field: &str) -> Vec<u8> {
    let data = reply[field].as_str().unwrap_or_default();
    if reply["base64Encoded"] == true { BASE64_STANDARD.decode(data).unwrap_or_default() } else { data.into() }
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
    pub fn new(session: &Session, event: Value) -> Self {
        Self { session: session.clone(), fields: serde_json::from_value(event).unwrap_or_default(), is_answered: false }
    }

    pub fn has_failed(&self) -> bool {
        self.fields.response_status_code.is_none()
    }

    fn url(&self) -> &str {
        self.fields.request["url"].as_str().unwrap_or_default()
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.fields.response_headers.iter().find(|header| is_named(header, name))?["value"].as_str()
    }

    pub fn redirect(&self) -> Option<&str> {
        self.header("location").filter(|_| matches!(self.fields.response_status_code, Some(301..=303 | 307 | 308)))
    }

    pub fn pass(mut self) {
        self.is_answered = true;
        self.session.send(ContinueRequestParams::new(self.fields.request_id.clone()));
    }

    /// The only way to stop at a limit. A streamed request can no longer simply go on.
    async fn stream(&self) -> Result<Vec<u8>> {
        let opened = self.session.call(TakeResponseBodyAsStreamParams::new(self.fields.request_id.clone())).await?;
        let handle = opened["stream"].as_str().unwrap_or_default().to_owned();
        let _close = OnDrop(|| self.session.send(CloseParams::new(handle.clone())));
        let mut body = Vec::new();
        loop {
            let chunk =
                self.session.call(ReadParams { size: Some(CHUNK_BYTES), ..ReadParams::new(handle.clone()) }).await?;
            body.extend(bytes_of(&chunk, "data"));
            if body.len() > MAX_BODY_BYTES {
                return Err(too_large());
            }
            if chunk["eof"] == true {
                return Ok(body);
            }
        }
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
            Some(_) => self
                .session
                .call(GetResponseBodyParams::new(self.fields.request_id.clone()))
                .await
                .map(|reply| bytes_of(&reply, "body")),
            None => self.stream().await,
        };
        let broken =
            || Code::NavigationFailed.because("The connection broke before the whole body had arrived. Try again.");
        match body {
            Err(error) if error.code == Code::BrowserError => Err(broken()),
            Ok(body) if length.is_some_and(|length| body.len() < length) => Err(broken()),
            body => Ok((body?, length.is_none())),
        }
    }

    fn fulfil(mut self, body: &[u8], encoding: &str) {
        self.is_answered = true;
        // A fulfilled page counts as public, which would cut a local one off from its neighbours.
        if let Some(url) = Url::parse(self.url()).ok().filter(is_local) {
            // The permission's name depends on the browser's version.
            for name in ["local-network-access", "local-network", "loopback-network"] {
                let grant = json!({"permission": {"name": name}, "setting": "granted", "origin": url.origin().ascii_serialization()});
                drop(self.session.connection.session("").call_named("Browser.setPermission", grant));
            }
        }
        let mut headers = std::mem::take(&mut self.fields.response_headers);
        headers.retain(|header| {
            !["content-type", "content-length", "content-encoding", "transfer-encoding"]
                .iter()
                .any(|name| is_named(header, name))
        });
        headers.push(json!({"name": "Content-Type", "value": format!("text/html; charset={encoding}")}));
        let Fields { request_id, response_status_code, .. } = &self.fields;
        let answer = json!({"requestId": request_id, "responseCode": response_status_code, "responsePhrase": "OK", "responseHeaders": headers, "body": BASE64_STANDARD.encode(body)});
        drop(self.session.call_named("Fetch.fulfillRequest", answer));
    }

    pub async fn read(self) -> Result<Response> {
        let (url, status) = (self.url().to_owned(), self.fields.response_status_code.unwrap_or_default());
        let content_type = self.header("content-type").unwrap_or_default().to_lowercase();
        let mime = content_type.split(';').next().unwrap_or_default().trim();
        let unsupported = || {
            let kind = if mime.is_empty() { "binary data".into() } else { text::shorten(mime, 100) };
            Code::UnsupportedContent
                .because(format!("The address gives {kind}, not a page, a PDF or text. Download it instead."))
                .with("status", status)
        };
        let is_text =
            mime.starts_with("text/") || ["json", "/xml", "+xml", "javascript"].iter().any(|kind| mime.ends_with(kind));
        let is_unknown =
            mime.is_empty() || ["octet-stream", "download", "unknown"].iter().any(|kind| mime.ends_with(kind));
        if mime.starts_with("image/")
            || mime == "text/event-stream"
            || !(is_text || is_unknown || mime.ends_with("pdf"))
        {
            return Err(unsupported());
        }
        let (body, was_streamed) = self.body().await?;
        let start = &body[..body.len().min(1024)];
        if start.trim_ascii_start().starts_with(b"%PDF-")
            || (!is_text && start.windows(5).any(|bytes| bytes == b"%PDF-"))
        {
            return Ok(Response { url, status, content: Content::Pdf(body), is_drawn: false });
        }
        let decoded = decode::decode(&body, &content_type);
        let opening = text::prefix(&decoded.text, 1000).trim_start().to_lowercase();
        if !is_text && opening.chars().any(|c| c.is_control() && !c.is_whitespace()) {
            return Err(unsupported());
        }
        if !(mime.contains("html")
            || (!is_text && ["<!doctype html", "<html", "<head", "<body"].iter().any(|tag| opening.contains(tag))))
        {
            return Ok(Response { url, status, content: Content::Text(decoded), is_drawn: false });
        }
        let is_attachment = self
            .header("content-disposition")
            .is_some_and(|disposition| disposition.to_lowercase().starts_with("attachment"));
        let is_drawn = !is_attachment && (1..=MAX_DRAWN_BYTES).contains(&body.len());
        if is_drawn && !was_streamed && decoded.is_labelled_right && mime == "text/html" {
            self.pass();
        } else if is_drawn {
            self.fulfil(&body, decoded.encoding.name());
        }
        Ok(Response { url, status, content: Content::Html(decoded), is_drawn })
    }
}

fn is_named(header: &Value, name: &str) -> bool {
    header["name"].as_str().is_some_and(|own| own.eq_ignore_ascii_case(name))
}
