//! Follows a tab's requests, and answers the ones that are paused for us.

use chromiumoxide::cdp::browser_protocol::{
    fetch::{
        self, AuthChallengeResponse, AuthChallengeResponseResponse, ContinueRequestParams, ContinueWithAuthParams,
        RequestStage,
    },
    network::{ResourceType, SetBypassServiceWorkerParams},
};
use serde::{Deserialize, Serialize};
use tokio::{sync::mpsc, time::Instant};

use super::{TabState, TabWatch, requests::Request};
use crate::{
    cdp::{Event, Session},
    text,
};

/// The fields of the network events, each of which has a few of them.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NetworkEvent {
    request_id: String,
    loader_id: String,
    frame_id: String,
    r#type: String,
    request: Exchange,
    response: Exchange,
    error_text: String,
    canceled: bool,
    auth_challenge: Challenge,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Exchange {
    pub url: String,
    status: u16,
    mime_type: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Challenge {
    source: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PausedResponse {
    pub request_id: String,
    pub request: Exchange,
    /// None where the request failed, or has not been sent yet.
    pub response_status_code: Option<u16>,
    #[serde(default)]
    pub response_headers: Vec<Header>,
    response_error_reason: Option<String>,
    frame_id: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub name: String,
    pub value: String,
}

/// Only paused requests have their sign-in prompts handed to us. Documents may pause at a further stage.
pub fn pause_requests(documents_also_at: Option<RequestStage>) -> fetch::EnableParams {
    use ResourceType::{Document, Fetch, Xhr};
    let pattern =
        |kind, request_stage| fetch::RequestPattern { url_pattern: None, resource_type: Some(kind), request_stage };
    let further = documents_also_at.map(|stage| pattern(Document, Some(stage)));
    let patterns = [Document, Xhr, Fetch].map(|kind| pattern(kind, None)).into_iter().chain(further);
    fetch::EnableParams { patterns: Some(patterns.collect()), handle_auth_requests: Some(true) }
}

impl TabWatch {
    /// Hands the main frame's paused responses to the caller, for as long as it listens.
    pub fn intercept(&self) -> mpsc::Receiver<PausedResponse> {
        let (sender, receiver) = mpsc::channel(8);
        if self.state.lock().interceptor.replace(sender).is_none() {
            self.session.send(pause_requests(Some(RequestStage::Response)));
            // What a service worker answers is never paused.
            self.session.send(SetBypassServiceWorkerParams::new(true));
        }
        receiver
    }
}

pub fn on_event(tab: &TabWatch, session: &Session, event: &Event) {
    match event.method {
        "Fetch.requestPaused" => on_paused(tab, session, event),
        "Network.webSocketFrameSent" => tab.state.lock().requests.note_sending(),
        "Fetch.authRequired" => on_sign_in_prompt(tab, session, event),
        "Network.requestWillBeSent"
        | "Network.responseReceived"
        | "Network.loadingFinished"
        | "Network.loadingFailed" => {
            if let Some(fields) = event.read() {
                tab.state.update(|state| follow(tab, state, event.method, fields));
            }
        }
        _ => {}
    }
}

fn on_paused(tab: &TabWatch, session: &Session, event: &Event) {
    let Some(paused) = event.read::<PausedResponse>() else { return };
    let id = paused.request_id.clone();
    let is_main_response = paused.frame_id.as_ref() == Some(&tab.main_frame)
        && (paused.response_status_code.is_some() || paused.response_error_reason.is_some());
    let interceptor = tab.state.lock().interceptor.clone().filter(|_| is_main_response);
    if interceptor.is_none_or(|interceptor| interceptor.try_send(paused).is_err()) {
        session.send(ContinueRequestParams::new(id));
    }
}

/// The prompt would block the tab, and no tool can answer it. A proxy's prompt is left to the user.
fn on_sign_in_prompt(tab: &TabWatch, session: &Session, event: &Event) {
    let Some(NetworkEvent { request_id, request, auth_challenge, .. }) = event.read() else { return };
    let answer = match auth_challenge.source.as_str() {
        "Proxy" => AuthChallengeResponseResponse::Default,
        _ => AuthChallengeResponseResponse::CancelAuth,
    };
    session.send(ContinueWithAuthParams::new(request_id, AuthChallengeResponse::new(answer)));
    tab.note(format!("{} asks for HTTP authentication, which no tool can give.", text::shorten(&request.url, 200)));
}

fn follow(tab: &TabWatch, state: &mut TabState, method: &str, event: NetworkEvent) {
    let id = event.request_id;
    state.requests.note_event();
    match method {
        // A worker's script has no loader, and ends in the worker's own session, out of our sight.
        "Network.requestWillBeSent" if !event.loader_id.is_empty() => {
            let request = Request {
                url: text::shorten(&event.request.url, 300),
                frame: event.frame_id,
                loader: event.loader_id,
                since: Instant::now(),
                redraws: matches!(event.r#type.as_str(), "XHR" | "Fetch" | "Script" | "Stylesheet"),
            };
            state.requests.begin(id, request);
        }
        "Network.responseReceived" => {
            let Exchange { url, status, mime_type } = event.response;
            if event.r#type == "Document" && event.frame_id == tab.main_frame {
                state.requests.document(id.clone()).status = Some(status);
            }
            if status >= 400 && !url.ends_with("/favicon.ico") {
                state.console.add("request_failed", &format!("{status} {url}"));
            }
            if mime_type == "text/event-stream" {
                state.requests.end(&id);
            }
        }
        "Network.loadingFailed" => {
            let Some(request) = state.requests.end(&id) else { return };
            if !event.canceled {
                state.console.add("request_failed", &format!("{} {}", event.error_text, request.url));
            }
            if event.r#type == "Document" && request.frame == tab.main_frame {
                state.requests.document(id).error = Some(event.error_text);
            }
        }
        "Network.loadingFinished" => drop(state.requests.end(&id)),
        _ => {}
    }
}
