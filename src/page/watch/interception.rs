//! Why a tab's requests are paused, and the `Fetch` patterns that this comes to.

use chromiumoxide::cdp::browser_protocol::{
    fetch::{RequestPattern, RequestStage},
    network::ResourceType,
};
use tokio::sync::mpsc;

use super::{browser_kind::BrowserKind, exchange::PausedResponse, outgoing::SharedOutgoing};

#[derive(Default)]
pub struct Interception {
    /// Takes the main frame's paused responses, in a tab that research is using.
    pub(super) reader: Option<mpsc::Sender<PausedResponse>>,
    /// In the everyday browser, the sites whose challenges we can answer.
    pub(super) sign_in_sites: Vec<String>,
    /// In a job's tab, which is never the user's, and in any tab while a batch sends a form.
    pub(super) outgoing: Option<SharedOutgoing>,
    /// While the tab is reloaded or moves through its history: whether that would have sent a form again.
    pub(super) revisit: Option<bool>,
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
    pub(super) fn patterns(&self, browser: BrowserKind) -> Vec<RequestPattern> {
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
