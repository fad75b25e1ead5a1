//! The one owner of a tab's `Fetch` patterns, and of the answer to each request that they pause.
//! The browser keeps one set of patterns for a session, and lets go of all that is paused when they are turned off.

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide::cdp::browser_protocol::{
    fetch::{ContinueRequestParams, DisableParams, EnableParams, FailRequestParams},
    network::{ErrorReason, SetBypassServiceWorkerParams},
};
use serde_json::json;
use tokio::sync::mpsc;

use super::holding;
use crate::{
    cdp::{Event, Session},
    html,
    page::watch::{
        Header, PausedResponse, TabState, TabWatch, blocked_note, exchange::Waiting, interception::Interception,
        outgoing::SharedOutgoing,
    },
    web_url,
};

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

    /// Whether a job or a recording follows its requests.
    pub fn has_outgoing(&self) -> bool {
        self.state.lock().interception.outgoing.is_some()
    }

    /// For one click, in a tab that no job has.
    pub fn lend_outgoing(&self, outgoing: Option<SharedOutgoing>) {
        self.change_interception(|interception| interception.outgoing = outgoing);
    }

    pub fn has_stopped_row(&self) -> bool {
        holding::guarding(self).is_some_and(|outgoing| outgoing.lock().has_stopped_row())
    }

    pub fn will_compare(&self, text: &str) -> bool {
        holding::guarding(self).is_some_and(|outgoing| outgoing.lock().stands_for(text))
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
    if is_main && paused.resource_type == "Document" && paused.is_answered() && paused.redirect().is_none() {
        tab.state.lock().frames.note_answer(&tab.main_frame);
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
