//! Follows a tab's requests.

use std::collections::BTreeMap;

use serde::Deserialize;
use tokio::time::Instant;

use super::{holding, interception, sign_in};
use crate::{
    cdp::{Event, Session},
    page::{
        report::RequestSummary,
        watch::{
            BrowserKind, TabState, TabWatch,
            exchange::Exchange,
            request_log::{self, Logged},
            requests::Request,
            site_needs,
        },
    },
    text,
};

const MAX_ADDRESS_CHARS: usize = 300;

/// The fields of the network events, each of which has a few of them.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NetworkEvent {
    request_id: String,
    loader_id: String,
    #[serde(rename = "documentURL")]
    document_url: String,
    frame_id: String,
    r#type: String,
    request: Exchange,
    response: Exchange,
    redirect_response: Option<Exchange>,
    encoded_data_length: f64,
    #[serde(alias = "errorMessage")]
    error_text: String,
    cors_error_status: Option<CorsFailure>,
    canceled: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CorsFailure {
    cors_error: String,
}

pub fn on_event(tab: &TabWatch, session: &Session, event: &Event) {
    if let Some(outgoing) = holding::guarding(tab).filter(|_| event.method.starts_with("Network.")) {
        holding::on_network_event(&outgoing, event);
    }
    match event.method {
        "Fetch.requestPaused" => interception::on_paused(tab, session, event),
        "Network.webSocketFrameSent" => tab.state.lock().requests.note_socket_message(),
        "Network.dataReceived" => {
            if let Some(NetworkEvent { request_id, .. }) = event.read() {
                tab.state.lock().requests.note_answer(&request_id);
            }
        }
        "Fetch.authRequired" => sign_in::on_challenge(tab, session, event),
        "Network.requestWillBeSent"
        | "Network.responseReceived"
        | "Network.loadingFinished"
        | "Network.webSocketFrameError"
        | "Network.loadingFailed" => {
            if let Some(mut fields) = event.read() {
                tab.state.update(|state| {
                    note_needs(tab, state, &fields);
                    log(tab, state, session, event.method, &mut fields);
                    follow(tab, state, event.method, fields);
                });
            }
        }
        _ => {}
    }
}

fn note_needs(tab: &TabWatch, state: &mut TabState, event: &NetworkEvent) {
    let Exchange { url, status, headers, .. } = &event.response;
    let asks_windows = |(name, value): (&String, &String)| {
        name.eq_ignore_ascii_case("www-authenticate") && site_needs::is_windows_scheme(value)
    };
    let cause = event.cors_error_status.as_ref().map_or(&event.error_text, |failure| &failure.cors_error);
    let note = match status {
        401 if tab.kind != BrowserKind::Everyday && headers.iter().any(asks_windows) => {
            site_needs::windows_sign_in_note(url)
        }
        _ => site_needs::note_on_blocked_request(cause, tab.kind),
    };
    note.into_iter().for_each(|note| state.journal.note(note));
}

fn log(tab: &TabWatch, state: &mut TabState, session: &Session, method: &str, event: &mut NetworkEvent) {
    let mut known = state.request_log.latest_hop(&event.request_id);
    let response =
        event.redirect_response.as_mut().or((method == "Network.responseReceived").then_some(&mut event.response));
    if let (Some(request), Some(response)) = (&mut known, response) {
        request.summary.status = Some(response.status);
        request.headers = request_log::bounded(std::mem::take(&mut response.headers));
    }
    match (method, known) {
        ("Network.requestWillBeSent", last_hop) if !event.request.url.starts_with("data:") => {
            last_hop.into_iter().for_each(Logged::end);
            let Exchange { url, method, headers, has_post_data, post_data, .. } = &mut event.request;
            let (method, url, r#type) = (text::shorten(method, 20), url.clone(), event.r#type.to_lowercase());
            state.request_log.add(Logged {
                summary: RequestSummary {
                    id: 0,
                    method,
                    url,
                    status: None,
                    r#type,
                    bytes: None,
                    ms: None,
                    error: None,
                },
                request_id: event.request_id.clone(),
                session: session.clone(),
                maker: text::shorten(&event.document_url, MAX_ADDRESS_CHARS),
                request_headers: request_log::bounded(std::mem::take(headers)),
                headers: BTreeMap::new(),
                has_request_body: *has_post_data,
                request_body: post_data.take(),
                since: Instant::now(),
            });
        }
        ("Network.loadingFinished", Some(request)) => {
            request.end();
            request.summary.bytes = Some(event.encoded_data_length as u64);
        }
        ("Network.loadingFailed" | "Network.responseReceived", Some(request)) => {
            if method == "Network.loadingFailed" {
                request.end();
                request.summary.error = Some(event.error_text.clone()).filter(|_| !event.canceled);
            }
            // The page's own status is told as its navigation, and a missing picture explains nothing.
            let is_news = match request.summary.r#type.as_str() {
                "document" => event.frame_id != tab.main_frame && !event.frame_id.is_empty(),
                kind => ["xhr", "fetch", "script"].contains(&kind),
            };
            if is_news && request.has_failed() && !event.canceled {
                let (summary, maker) = (request.summary(200), request.maker.clone());
                if state.sites.allows_all([&summary.url, &maker]) {
                    state.requests.note_failure(summary.url.clone());
                }
                state.journal.add_failed_request(summary, maker);
            }
        }
        _ => {}
    }
}

fn follow(tab: &TabWatch, state: &mut TabState, method: &str, event: NetworkEvent) {
    let id = event.request_id;
    state.requests.note_event();
    match method {
        // A worker's script has no loader, and ends in the worker's own session, out of our sight.
        "Network.requestWillBeSent" if !event.loader_id.is_empty() => {
            let request = Request {
                url: text::shorten(&event.request.url, MAX_ADDRESS_CHARS),
                frame: event.frame_id,
                maker: text::shorten(&event.document_url, MAX_ADDRESS_CHARS),
                loader: event.loader_id,
                since: Instant::now(),
                redraws: matches!(event.r#type.as_str(), "XHR" | "Fetch" | "Script" | "Stylesheet"),
                heard_at: None,
            };
            if event.request.method != "GET" || event.r#type == "Ping" {
                state.requests.note_data();
            }
            state.requests.begin(id, request);
        }
        "Network.responseReceived" => {
            let Exchange { url, status, mime_type, .. } = event.response;
            state.requests.note_answer(&id);
            if event.r#type == "Document" && event.frame_id == tab.main_frame {
                state.requests.document(id.clone()).status = Some(status);
                state.requests.last_pdf = (mime_type == "application/pdf").then(|| url.clone());
            }
            if status >= 400 && !url.ends_with("/favicon.ico") {
                let maker = state.request_log.latest_hop(&id).map(|request| request.maker.clone()).unwrap_or_default();
                state.say_in_console("request_failed", &format!("{status} {url}"), &[&url, &maker]);
            }
            if mime_type == "text/event-stream" {
                state.requests.end(&id);
            }
        }
        "Network.loadingFailed" => {
            let Some(request) = state.requests.end(&id) else { return };
            if !event.canceled {
                state.say_in_console(
                    "request_failed",
                    &format!("{} {}", event.error_text, request.url),
                    &[&request.url, &request.maker],
                );
            }
            if event.r#type == "Document" && request.frame == tab.main_frame {
                state.requests.document(id).error = Some(event.error_text);
            }
        }
        "Network.loadingFinished" => drop(state.requests.end(&id)),
        _ => {}
    }
}
