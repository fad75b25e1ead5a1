//! The request log as a caller reads it: a list, or one request with its bodies.

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide::cdp::browser_protocol::network::{
    GetCookiesParams, GetRequestPostDataParams, GetResponseBodyParams,
};
use serde::Deserialize;

use crate::{
    cdp::Body,
    decode,
    error::{Error, Result},
    page::{
        op::NetworkRequest,
        report::{ExchangeReport, Report, RequestList, RequestSummary},
        script::PageCall,
        watch::{
            Header,
            request_log::{self, Logged},
        },
        wire::{Fate, Guard, Message, SeenRequest},
    },
    secrets::fields,
    sync::off_thread,
    text,
};

const LISTED_REQUESTS: usize = 100;
const LISTED_URL_CHARS: usize = 200;
const BODY_CHARS: usize = 20_000;

pub async fn network(call: PageCall<'_>, request: &NetworkRequest) -> Result<Report> {
    let report = match request.id {
        Some(id) => Report::Exchange(Box::new(exchange(call, id, request.offset).await?)),
        None => Report::Requests(list(call, request)),
    };
    if request.clear {
        call.tab.state.lock().request_log.clear();
    }
    Ok(report)
}

/// The latest come first into a part, for they are what an action caused. Each part is in order of time.
fn list(call: PageCall<'_>, request: &NetworkRequest) -> RequestList {
    let state = call.tab.state.lock();
    let wanted = request.find.as_deref().unwrap_or("").to_lowercase();
    let summary = |logged: &Logged| {
        state.sites.allows_all([&logged.summary.url, &logged.maker]).then_some(())?;
        let mut summary = logged.summary(usize::MAX);
        summary.url = state.client.secrets.mask(&summary.url);
        let is_found =
            format!("{} {} {}", summary.method, summary.url, summary.r#type).to_lowercase().contains(&wanted);
        summary.url = text::shorten(&summary.url, LISTED_URL_CHARS);
        (is_found && (logged.has_failed() || !request.only_failed)).then_some(summary)
    };
    let mut requests: Vec<_> = state.request_log.all().filter_map(summary).collect();
    requests.truncate(requests.len().saturating_sub(request.offset));
    let earlier = requests.drain(..requests.len().saturating_sub(LISTED_REQUESTS)).count();
    let next_offset = (earlier > 0).then_some(request.offset + LISTED_REQUESTS);
    RequestList { requests, dropped: state.request_log.dropped, next_offset }
}

/// The text, or why there is none.
async fn response_text(call: PageCall<'_>, logged: &Logged) -> std::result::Result<String, String> {
    if logged.summary.status.is_some_and(|status| (300..400).contains(&status) && status != 304) {
        return Err("A redirect has no body.".into());
    }
    let reply = logged.session.ask(GetResponseBodyParams::new(logged.request_id.clone()));
    let Ok(Body { body, base64_encoded, .. }) = call.unless_stalled(reply).await else {
        return Err(
            "The browser has no body for it: it failed, is unfinished, is over 10 MB, or its page was left.".into()
        );
    };
    let mut headers = fields::masked_headers(&logged.headers);
    if body.is_empty() && headers.get("content-length").is_none_or(|length| length != "0") {
        return Err("The body was empty, or the browser did not keep it.".into());
    }
    if !base64_encoded {
        return Ok(body);
    }
    let content_type = headers.remove("content-type").unwrap_or_default();
    off_thread(move || {
        let bytes = BASE64_STANDARD.decode(body).unwrap_or_default();
        let decoded = decode::decode(&bytes, &content_type).text;
        let is_binary = text::prefix(&decoded, 1000).chars().any(|c| c.is_control() && !c.is_whitespace());
        if is_binary {
            Err(format!("The body is {} bytes that are not text. Use save.", bytes.len()))
        } else {
            Ok(decoded)
        }
    })
    .await
}

/// A form with a file comes in base64. Its fields stay text, so that their passwords can be masked.
fn text_of_request(Body { body, base64_encoded, .. }: Body) -> String {
    if !base64_encoded {
        return body;
    }
    let bytes = BASE64_STANDARD.decode(body).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let shown = |part: &str| match part.split_once("\r\n\r\n") {
        _ if !part.contains(char::REPLACEMENT_CHARACTER) => part.to_owned(),
        Some((headers, _)) => format!("{headers}\r\n\r\n[bytes that are not text]"),
        None => "[bytes that are not text]".into(),
    };
    text.split("\r\n--").map(shown).collect::<Vec<_>>().join("\r\n--")
}

/// The cookies and the headers by which a request was signed in, or that its answer gave.
async fn credentials_of(call: PageCall<'_>, logged: &Logged) -> Vec<(String, String)> {
    #[derive(Deserialize)]
    struct Cookies {
        cookies: Vec<Header>,
    }
    let asked = logged.session.ask(GetCookiesParams { urls: Some(vec![logged.summary.url.clone()]) });
    let cookies = call.unless_stalled(asked).await.map_or(Vec::new(), |Cookies { cookies }| cookies);
    let headers = fields::credentials_in(&logged.request_headers).chain(fields::credentials_in(&logged.headers));
    cookies.into_iter().map(|cookie| (cookie.name, cookie.value)).chain(headers).collect()
}

/// None where it has no body, and None inside where the browser has not kept that.
async fn request_text(call: PageCall<'_>, logged: &Logged) -> Option<Option<String>> {
    if !logged.has_request_body || logged.request_body.is_some() {
        return logged.request_body.clone().map(Some);
    }
    let reply = logged.session.ask::<Body>(GetRequestPostDataParams::new(logged.request_id.clone()));
    Some(call.unless_stalled(reply).await.ok().map(text_of_request))
}

/// The latest requests that carry some of the guard's values.
pub async fn as_guarded(call: PageCall<'_>, guard: &Guard) -> Vec<(u64, SeenRequest)> {
    let may_carry = |logged: &&Logged| logged.summary.method != "GET" || logged.summary.r#type == "document";
    let all: Vec<_> = call.tab.state.lock().request_log.all().filter(may_carry).cloned().collect();
    let mut carrying = Vec::new();
    for logged in &all[all.len().saturating_sub(LISTED_REQUESTS)..] {
        let RequestSummary { id, method, url, status, .. } = &logged.summary;
        let body = request_text(call, logged).await.unwrap_or(Some(String::new()));
        let content_type = request_log::content_type(&logged.request_headers);
        let seen = guard.inspect(&Message::read(method, url, content_type, body.as_ref().map(String::as_bytes)));
        if seen.carries_row && call.tab.check_site(url).and(call.tab.check_site(&logged.maker)).is_ok() {
            let answer =
                if logged.summary.r#type == "document" { None } else { response_text(call, logged).await.ok() };
            let (fate, is_beacon) = (status.map_or(Fate::Unanswered, Fate::Answered), logged.summary.r#type == "ping");
            carrying.push((*id, SeenRequest { fate, answer, is_beacon, ..seen }));
        }
    }
    carrying
}

async fn exchange(call: PageCall<'_>, id: u64, offset: usize) -> Result<ExchangeReport> {
    let logged = call.tab.state.lock().request_log.all().find(|logged| logged.summary.id == id).cloned();
    let logged = logged.ok_or_else(|| Error::invalid("id", "is not in this tab's log. List the requests again."))?;
    call.tab.check_site(&logged.summary.url)?;
    call.tab.check_site(&logged.maker)?;
    let request_body = request_text(call, &logged).await.map(|body| body.unwrap_or("[not kept]".into()));
    let (body, note) = match response_text(call, &logged).await {
        Ok(body) => (Some(body), None),
        Err(why) => (None, Some(why)),
    };
    // Masked before it is cut, so that no part of a password is left over.
    let (secrets, credentials) = (call.tab.secrets(), credentials_of(call, &logged).await);
    let masked = move |text: String| fields::mask(&fields::mask_echoes(&secrets.mask(&text), &credentials));
    let (request_body, body) = off_thread(move || (request_body.map(&masked), body.map(&masked))).await;
    let rest = body.as_deref().map(|body| &body[text::prefix(body, offset).len()..]);
    let part = rest.map(|rest| text::prefix(rest, BODY_CHARS));
    let truncated = part != rest;
    Ok(ExchangeReport {
        summary: logged.summary(usize::MAX),
        request_headers: fields::masked_headers(&logged.request_headers),
        request_body: request_body.filter(|_| offset == 0).map(|body| text::shorten(&body, BODY_CHARS / 2)),
        headers: fields::masked_headers(&logged.headers),
        body: part.map(str::to_owned),
        truncated,
        next_offset: truncated.then_some(offset + BODY_CHARS),
        note,
    })
}
