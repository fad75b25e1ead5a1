//! Gives the browser's word of a job's requests to `outgoing`, and carries out what that decides.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::{
    fetch::{ContinueRequestParams, FailRequestParams, GetResponseBodyParams},
    network::ErrorReason,
};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    cdp::{Body, Event, Session},
    decode,
    page::{
        watch::{
            PausedResponse, TabWatch,
            exchange::Exchange,
            outgoing::{Decision, SharedOutgoing},
        },
        wire::{Fate, MAX_BODY_BYTES, Message},
    },
};

/// An answer that is still coming after this long is a stream, which the page must not wait for.
const BODY_PATIENCE: Duration = Duration::from_secs(5);

fn message_of(request: &Exchange) -> Message {
    Message::read(&request.method, &request.url, request.content_type(), request.body().as_deref())
}

pub(super) fn guarding(tab: &TabWatch) -> Option<SharedOutgoing> {
    tab.state.lock().interception.outgoing.clone().filter(|outgoing| outgoing.lock().is_guarding())
}

fn has_readable_answer(paused: &PausedResponse) -> bool {
    let kind = paused.header("content-type").unwrap_or("text/plain").to_lowercase();
    let length = paused.header("content-length").and_then(|length| length.parse::<usize>().ok());
    let is_text = ["/json", "+json", "text/plain", "text/html"].iter().any(|text| kind.contains(text));
    is_text && paused.resource_type != "Document" && length.is_none_or(|length| (1..=MAX_BODY_BYTES).contains(&length))
}

async fn answer_text(session: &Session, paused: &PausedResponse) -> Option<String> {
    let asked = session.ask::<Body>(GetResponseBodyParams::new(paused.request_id.clone()));
    let bytes = tokio::time::timeout(BODY_PATIENCE, asked).await.ok()?.ok()?.into_bytes().await.ok()?;
    Some(decode::decode(&bytes, paused.header("content-type").unwrap_or_default()).text)
}

/// A page that moves on as soon as it has its answer takes that with it, so it is read before the page gets it.
fn read_answer(outgoing: SharedOutgoing, session: Session, paused: PausedResponse, id: String) {
    tokio::spawn(async move {
        let answer = if has_readable_answer(&paused) { answer_text(&session, &paused).await } else { None };
        let fate = paused.response_status_code.map_or(Fate::Broken, Fate::Answered);
        outgoing.update(|outgoing| outgoing.note_end(&id, fate, answer.as_deref()));
        session.send(ContinueRequestParams::new(paused.request_id));
    });
}

fn drop_request(outgoing: SharedOutgoing, session: &Session, paused: PausedResponse, id: String) {
    let dropped = session.ask::<Value>(FailRequestParams::new(paused.request_id, ErrorReason::Aborted));
    tokio::spawn(async move {
        if dropped.await.is_ok() {
            outgoing.update(|outgoing| outgoing.note_dropped(&id));
        }
    });
}

/// Answers a paused request or response of a tab that has a guard.
pub(super) fn on_paused(outgoing: SharedOutgoing, session: &Session, paused: PausedResponse) {
    let id = paused.network_id.clone().unwrap_or_else(|| paused.request_id.clone());
    let is_following = outgoing.lock().is_following(&id);
    let decision = match () {
        () if paused.is_answered() && is_following && paused.redirect().is_none() => {
            return read_answer(outgoing, session.clone(), paused, id);
        }
        () if paused.is_answered() || paused.request.method == "OPTIONS" => Decision::Pass,
        () if paused.redirected_request_id.is_some() => {
            outgoing.update(|outgoing| outgoing.note_redirect(&id, &paused.request.url));
            if is_following { Decision::Follow } else { Decision::Pass }
        }
        () => {
            let message = message_of(&paused.request);
            outgoing.update(|outgoing| outgoing.decide(&id, &message, &paused.resource_type))
        }
    };
    match decision {
        Decision::Drop => drop_request(outgoing, session, paused, id),
        _ => session.send(ContinueRequestParams {
            intercept_response: (decision == Decision::Follow).then_some(true),
            ..ContinueRequestParams::new(paused.request_id)
        }),
    }
}

/// The `Network` domain also sees what is never paused: a service worker's requests, and a socket's messages.
pub(super) fn on_network_event(outgoing: &SharedOutgoing, event: &Event) {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Fields {
        request_id: String,
        r#type: String,
        timestamp: f64,
        request: Exchange,
        response: Exchange,
        redirect_response: Option<Exchange>,
    }
    let Some(Fields { request_id: id, r#type, timestamp, request, response, redirect_response }) = event.read() else {
        return;
    };
    outgoing.update(|outgoing| match event.method {
        "Network.requestWillBeSent" if redirect_response.is_some() => outgoing.note_redirect(&id, &request.url),
        "Network.requestWillBeSent" if ["Document", "XHR", "Fetch", "Ping"].contains(&r#type.as_str()) => {
            outgoing.note(&id, &message_of(&request), r#type == "Ping", Fate::Unanswered);
        }
        "Network.responseReceived" => outgoing.note_end(&id, Fate::Answered(response.status), None),
        "Network.loadingFailed" => outgoing.note_end(&id, Fate::Broken, None),
        "Network.webSocketFrameSent" => {
            // Some protocols put a number before their JSON.
            let payload = response.payload_data.trim_start_matches(|c: char| c.is_ascii_digit());
            let message = Message::read("SOCKET", "", "", Some(payload.as_bytes()));
            outgoing.note(&format!("{id} {timestamp}"), &message, false, Fate::SentBySocket);
        }
        _ => {}
    });
}
