//! The one owner of a tab's `Fetch` patterns, and of the answer to each request that they pause.
//! The browser keeps one set of patterns for a session, and lets go of all that is paused when they are turned off.

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide::cdp::browser_protocol::{
    fetch::{ContinueRequestParams, DisableParams, EnableParams, FailRequestParams, RequestPattern, RequestStage},
    network::{ErrorReason, ResourceType, SetBypassServiceWorkerParams},
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::mpsc;

use super::{
    BrowserKind, TabState, TabWatch, blocked_note, holding, network_events::Exchange, outgoing::SharedOutgoing,
    site_needs,
};
use crate::{
    cdp::{Event, Session},
    html, web_url,
};

#[derive(Default)]
pub struct Interception {
    /// Takes the main frame's paused responses, in a tab that research is using.
    reader: Option<mpsc::Sender<PausedResponse>>,
    /// In the everyday browser, the sites whose challenges we can answer.
    sign_in_sites: Vec<String>,
    /// In a job's tab, which is never the user's.
    pub(super) outgoing: Option<SharedOutgoing>,
    /// While the tab is reloaded or moves through its history: whether that would have sent a form again.
    revisit: Option<bool>,
}

/// All that is needed to answer a paused request or a challenge whose other fields cannot be read.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Waiting {
    pub request_id: String,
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
    #[serde(default)]
    pub(super) resource_type: String,
    pub(super) network_id: Option<String>,
    pub(super) redirected_request_id: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub name: String,
    pub value: String,
}

impl PausedResponse {
    pub fn header(&self, name: &str) -> Option<&str> {
        Some(&self.response_headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?.value)
    }

    /// What to tell the user, where the site refuses the profile for want of the Windows account.
    pub fn windows_sign_in_note(&self) -> Option<String> {
        let asks = |header: &Header| {
            header.name.eq_ignore_ascii_case("www-authenticate") && site_needs::is_windows_scheme(&header.value)
        };
        let is_refused = self.response_status_code == Some(401) && self.response_headers.iter().any(asks);
        site_needs::windows_sign_in_note(&self.request.url).filter(|_| is_refused)
    }

    pub fn redirect(&self) -> Option<&str> {
        self.header("location").filter(|_| matches!(self.response_status_code, Some(301..=303 | 307 | 308)))
    }

    pub(super) fn is_answered(&self) -> bool {
        self.response_status_code.is_some() || self.response_error_reason.is_some()
    }

    fn gives_file(&self) -> bool {
        let kind = self.header("content-type").unwrap_or_default().to_lowercase();
        self.response_status_code == Some(200)
            && kind.starts_with("application/")
            && !kind.contains("html")
            && !kind.contains("json")
    }
}

impl Interception {
    pub fn has_kept_form_back(&self) -> bool {
        self.revisit == Some(true)
    }

    /// Whether the tab is one that we opened to read in, and that nobody looks at.
    pub(super) fn is_for_research(&self) -> bool {
        self.reader.is_some()
    }

    /// Only paused requests have their sign-in prompts handed to us. A document's response is paused too, for a redirect
    /// to another scheme launches a program without any further request. The user's own tabs get as little as possible.
    fn patterns(&self, browser: BrowserKind) -> Vec<RequestPattern> {
        use ResourceType::{Document, Fetch, Ping, Xhr};
        let of_kind =
            |kind, request_stage| RequestPattern { url_pattern: None, resource_type: Some(kind), request_stage };
        let of_site =
            |site| RequestPattern { url_pattern: Some(format!("{site}/*")), resource_type: None, request_stage: None };
        let is_ours = browser != BrowserKind::Everyday || self.is_for_research();
        let kinds = match () {
            () if self.outgoing.is_some() => &[Document, Xhr, Fetch, Ping][..],
            () if is_ours => &[Document, Xhr, Fetch],
            () if self.revisit.is_some() => &[Document],
            () => &[],
        };
        let requests = kinds.iter().map(|kind| of_kind(kind.clone(), None));
        match is_ours {
            true => requests.chain([of_kind(Document, Some(RequestStage::Response))]).collect(),
            false => requests.chain(self.sign_in_sites.iter().map(of_site)).collect(),
        }
    }
}

/// For a session that has just been attached.
pub(super) fn begin(tab: &TabWatch, session: &Session) {
    let patterns = tab.state.lock().interception.patterns(tab.kind);
    if !patterns.is_empty() {
        session.send(EnableParams { patterns: Some(patterns), handle_auth_requests: Some(true) });
    }
}

impl TabWatch {
    fn change_interception(&self, change: impl FnOnce(&mut Interception)) {
        let TabState { interception, frames, .. } = &mut *self.state.lock();
        let before = interception.patterns(self.kind);
        change(interception);
        let patterns = interception.patterns(self.kind);
        for session in
            frames.sessions().map(|(_, session)| session).chain([&self.session]).filter(|_| patterns != before)
        {
            match patterns.is_empty() {
                true => session.send(DisableParams::default()),
                false => {
                    session.send(EnableParams { patterns: Some(patterns.clone()), handle_auth_requests: Some(true) })
                }
            }
        }
    }

    /// Hands the main frame's paused responses to the caller, for as long as it listens.
    pub fn intercept(&self) -> mpsc::Receiver<PausedResponse> {
        let (sender, receiver) = mpsc::channel(8);
        self.change_interception(|interception| {
            if interception.reader.replace(sender).is_none() {
                // What a service worker answers is never paused.
                self.session.send(SetBypassServiceWorkerParams::new(true));
            }
        });
        receiver
    }

    pub fn is_for_research(&self) -> bool {
        self.state.lock().interception.is_for_research()
    }

    /// From now on this tab's requests go to its client's `Outgoing`.
    pub fn outgoing(&self) -> SharedOutgoing {
        let outgoing = self.state.lock().client.outgoing.clone();
        self.change_interception(|interception| interception.outgoing = Some(outgoing.clone()));
        outgoing
    }

    pub fn has_stopped_row(&self) -> bool {
        holding::guarding(self).is_some_and(|outgoing| outgoing.lock().has_stopped_row())
    }

    /// While it is on, the main frame sends no form.
    pub fn set_revisiting(&self, is_on: bool) {
        self.change_interception(|interception| interception.revisit = is_on.then_some(false));
    }

    pub(super) fn listen_for_challenges(&self, sites: Vec<String>) {
        self.change_interception(|interception| interception.sign_in_sites = sites);
    }
}

/// Why a document may not load in this tab.
fn refusal(tab: &TabWatch, paused: &PausedResponse, is_main: bool) -> Option<ErrorReason> {
    // An aborted load leaves the tab where it was.
    if is_main && !tab.may_move_to(&paused.request.url) {
        return Some(ErrorReason::Aborted);
    }
    let sends_form = is_main && paused.request.method != "GET" && !paused.is_answered();
    if sends_form && tab.state.update(|state| state.interception.revisit.as_mut().map(|kept| *kept = true).is_some()) {
        return Some(ErrorReason::Aborted);
    }
    if tab.check_site(&paused.request.url).is_err() {
        return Some(ErrorReason::BlockedByClient);
    }
    let outside = url::Url::parse(paused.redirect()?).ok().filter(|onward| !web_url::is_web(onward.as_str()))?;
    tab.note(blocked_note(outside.as_str()));
    Some(ErrorReason::Aborted)
}

/// A frame's file would open a viewer or be downloaded. Research gets a link to it in its place.
fn replace_by_link(session: &Session, paused: &PausedResponse) {
    let body =
        BASE64_STANDARD.encode(format!("<a rel=embedded href=\"{}\">file</a>", html::escape(&paused.request.url)));
    let headers = [Header { name: "Content-Type".into(), value: "text/html".into() }];
    let answer = json!({"requestId": paused.request_id, "responseCode": 200, "responseHeaders": headers, "body": body});
    drop(session.tell("Fetch.fulfillRequest", answer));
}

pub fn on_paused(tab: &TabWatch, session: &Session, event: &Event) {
    let Some(Waiting { request_id: id }) = event.read() else { return };
    let Some(paused) = event.read::<PausedResponse>() else { return session.send(ContinueRequestParams::new(id)) };
    let is_main = paused.frame_id.as_ref() == Some(&tab.main_frame);
    if let Some(reason) = (paused.resource_type == "Document").then(|| refusal(tab, &paused, is_main)).flatten() {
        return session.send(FailRequestParams::new(id, reason));
    }
    if let Some(outgoing) = holding::guarding(tab) {
        return holding::on_paused(outgoing, session, paused);
    }
    let reader = tab.state.lock().interception.reader.clone().filter(|_| paused.is_answered());
    if reader.is_some() && !is_main && paused.gives_file() {
        return replace_by_link(session, &paused);
    }
    if reader.filter(|_| is_main).is_none_or(|reader| reader.try_send(paused).is_err()) {
        session.send(ContinueRequestParams::new(id));
    }
}
