//! Follows a page's requests, and answers the ones that are paused for us.

use chromiumoxide::cdp::browser_protocol::fetch::{
    AuthChallengeResponse, AuthChallengeResponseResponse, ContinueRequestParams, ContinueWithAuthParams,
};
use serde::Deserialize;
use serde_json::Value;
use tokio::time::Instant;

use super::{
    Page,
    state::{MAX_REQUESTS, Request, Response, State},
};
use crate::{
    cdp::{Event, Session},
    text,
};

/// Enough to know the status of any page that the history cache brings back.
const KEPT_RESPONSES: usize = 30;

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
    auth_challenge: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Exchange {
    url: String,
    status: u16,
    mime_type: String,
}

impl Page {
    pub(super) fn on_network_event(&self, session: &Session, event: &Event) {
        match event.method {
            "Fetch.requestPaused" => self.on_paused(session, event.read().unwrap_or_default()),
            "Fetch.authRequired" => self.on_sign_in_prompt(session, event.read().unwrap_or_default()),
            "Network.requestWillBeSent"
            | "Network.responseReceived"
            | "Network.loadingFinished"
            | "Network.loadingFailed" => {
                self.state.update(|state| self.follow(state, event.method, event.read().unwrap_or_default()));
            }
            _ => {}
        }
    }

    fn on_paused(&self, session: &Session, paused: Value) {
        let id = paused["requestId"].as_str().unwrap_or_default().to_owned();
        let is_main_response = paused["frameId"] == self.main_frame
            && (paused.get("responseStatusCode").is_some() || paused.get("responseErrorReason").is_some());
        let interceptor = self.state.lock().interceptor.clone().filter(|_| is_main_response);
        if interceptor.is_none_or(|interceptor| interceptor.try_send(paused).is_err()) {
            session.send(ContinueRequestParams::new(id));
        }
    }

    /// The prompt would block the tab, and no tool can answer it. A proxy's prompt is left to the user.
    fn on_sign_in_prompt(&self, session: &Session, event: NetworkEvent) {
        let answer = if event.auth_challenge["source"] == "Proxy" {
            AuthChallengeResponseResponse::Default
        } else {
            AuthChallengeResponseResponse::CancelAuth
        };
        session.send(ContinueWithAuthParams::new(event.request_id, AuthChallengeResponse::new(answer)));
        let note =
            format!("{} asks for HTTP authentication, which no tool can give.", text::shorten(&event.request.url, 200));
        self.state.update(|state| state.journal.note(note));
    }

    fn follow(&self, state: &mut State, method: &str, event: NetworkEvent) {
        let now = Instant::now();
        let id = event.request_id;
        state.network_busy_at = Some(now);
        match method {
            // A worker's script ends in the worker's own session, out of our sight.
            "Network.requestWillBeSent" if state.requests.len() < MAX_REQUESTS && !event.loader_id.is_empty() => {
                let redraws = matches!(event.r#type.as_str(), "XHR" | "Fetch" | "Script" | "Stylesheet");
                if redraws {
                    state.redrawing_request_at = Some(now);
                }
                let url = text::shorten(&event.request.url, 300);
                state
                    .requests
                    .insert(id, Request { url, frame: event.frame_id, loader: event.loader_id, since: now, redraws });
            }
            "Network.responseReceived" => {
                let Exchange { url, status, mime_type } = event.response;
                if event.r#type == "Document" && event.frame_id == self.main_frame {
                    remember(state, id.clone()).status = Some(status);
                }
                if status >= 400 && !url.ends_with("/favicon.ico") {
                    state.console.add("request_failed", &format!("{status} {url}"));
                }
                if mime_type == "text/event-stream" {
                    state.requests.remove(&id);
                }
            }
            "Network.loadingFailed" => {
                let Some(request) = state.requests.remove(&id) else { return };
                if !event.canceled {
                    state.console.add("request_failed", &format!("{} {}", event.error_text, request.url));
                }
                if event.r#type == "Document" && request.frame == self.main_frame {
                    remember(state, id).error = Some(event.error_text);
                }
            }
            "Network.loadingFinished" => drop(state.requests.remove(&id)),
            _ => {}
        }
    }
}

/// A document's request has its loader's id.
fn remember(state: &mut State, loader: String) -> &mut Response {
    let known = state.responses.iter().position(|response| response.loader == loader);
    let index = known.unwrap_or_else(|| {
        if state.responses.len() == KEPT_RESPONSES {
            state.responses.pop_front();
        }
        state.responses.push_back(Response { loader, status: None, error: None });
        state.responses.len() - 1
    });
    &mut state.responses[index]
}
