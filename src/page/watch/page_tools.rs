//! The tools that a page offers by WebMCP, and their answers.

use std::collections::VecDeque;

use serde::Deserialize;
use serde_json::Value;

use super::{frames::FrameTree, remote::RemoteObject, site_guard::SiteGuard};
use crate::{
    cdp::{Event, Session},
    page::ids::DocumentId,
};

const MAX_TOOLS: usize = 100;
/// A larger declaration is passed over.
const MAX_TOOL_BYTES: usize = 50_000;
const KEPT_RESPONSES: usize = 10;

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Declared {
    pub name: String,
    pub description: String,
    pub input_schema: Value,
    pub frame_id: String,
    /// Later browsers know a tool by this.
    pub tool_id: Option<Value>,
    pub annotations: Annotations,
    /// Set where the tool is a form of the page.
    backend_node_id: Option<i64>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Annotations {
    pub consequential: bool,
    autosubmit: bool,
}

impl Declared {
    /// A call only fills such a form in. It answers once somebody has submitted it.
    pub fn waits_for_person(&self) -> bool {
        self.backend_node_id.is_some() && !self.annotations.autosubmit
    }
}

#[derive(Clone)]
pub struct OfferedTool {
    pub declared: Declared,
    pub session: Session,
    pub document: DocumentId,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Response {
    invocation_id: String,
    pub status: String,
    pub output: Value,
    pub error_text: Option<String>,
    pub exception: Option<RemoteObject>,
}

#[derive(Default)]
pub struct PageTools {
    offered: Vec<OfferedTool>,
    responses: VecDeque<Response>,
}

impl PageTools {
    pub fn take_response(&mut self, invocation: &str) -> Option<Response> {
        self.responses.remove(self.responses.iter().position(|response| response.invocation_id == invocation)?)
    }

    /// Those of the documents that are still there, and of sites that are allowed.
    pub(super) fn on_offer(&self, frames: &FrameTree, sites: &SiteGuard) -> Vec<OfferedTool> {
        let is_on_offer = |tool: &&OfferedTool| {
            let frame = &tool.declared.frame_id;
            let is_allowed = sites.rules.is_empty()
                || frames.origins.of_frame(frame).is_some_and(|origin| sites.rules.allows(origin));
            frames.shows(frame, tool.document) && is_allowed
        };
        self.offered.iter().filter(is_on_offer).cloned().collect()
    }

    pub(super) fn on_event(&mut self, frames: &mut FrameTree, session: &Session, event: &Event) {
        #[derive(Deserialize)]
        struct Changed {
            tools: Vec<Declared>,
        }
        if event.method == "WebMCP.toolResponded" {
            self.responses.extend(event.read());
            self.responses.drain(..self.responses.len().saturating_sub(KEPT_RESPONSES));
            return;
        }
        if !matches!(event.method, "WebMCP.toolsAdded" | "WebMCP.toolsRemoved") {
            return;
        }
        for declared in event.read().map_or(Vec::new(), |Changed { tools }| tools) {
            let is_same = |known: &Declared| known.frame_id == declared.frame_id && known.name == declared.name;
            self.offered
                .retain(|tool| !is_same(&tool.declared) && frames.shows(&tool.declared.frame_id, tool.document));
            let bytes = declared.name.len() + declared.description.len() + declared.input_schema.to_string().len();
            if event.method == "WebMCP.toolsAdded" && self.offered.len() < MAX_TOOLS && bytes <= MAX_TOOL_BYTES {
                let document = frames.entry(&declared.frame_id).document;
                self.offered.push(OfferedTool { declared, session: session.clone(), document });
            }
        }
    }
}
