//! Our script in one document, in an isolated world that the page cannot touch.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use chromiumoxide::cdp::js_protocol::runtime::{ReleaseObjectGroupParams, ReleaseObjectParams};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json, value::RawValue};
use tokio::{sync::Mutex, time::Instant};

use super::answers::Listens;
use crate::{
    cdp::{Pending, Session},
    error::{Code, Error, Origin, Result},
    page::{
        ids::{DocumentId, ElementId},
        watch::remote::{Evaluated, RemoteObject},
    },
    sync::Shared,
    text,
};

pub struct FrameScript {
    pub session: Session,
    pub frame: String,
    pub document: DocumentId,
    /// The `f1` of its refs; 0 in the main frame.
    pub number: u32,
    pub parent: Option<Parent>,
    /// The name under which it waits in its world while we are detached.
    pub key: String,
    pub(super) context: i64,
    /// This object and the next go with their document, and need no release.
    pub(super) engine: String,
    /// `document` in the page's own world. Listing listeners from ours crashes the renderer on some pages.
    pub(super) page_document: String,
    /// Held while node ids are in use: all frames of a session draw them from one table.
    pub(super) node_ids: Arc<Mutex<()>>,
    pub(super) scanned: Shared<Scanned>,
    /// The frame and node of each `<iframe>` that has been looked into.
    pub(super) children: Shared<HashMap<ElementId, (String, i64)>>,
}

pub struct Parent {
    pub script: Arc<FrameScript>,
    /// The `<iframe>`, as the browser and as the parent's script know it.
    pub owner_node: i64,
    pub owner_id: ElementId,
}

/// What the script has been told of listeners and shadow roots.
#[derive(Default)]
pub(super) struct Scanned {
    pub listening_nodes: HashSet<(i64, Listens)>,
    pub shadow_children: u64,
    /// The last whole scan found so many listeners that the next is worth avoiding.
    pub is_costly: bool,
    /// How many listeners the page's process had just before that scan.
    pub process_listeners: Option<u64>,
}

/// A node as the browser names it.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Node {
    BackendNodeId(i64),
    NodeId(i64),
}

/// A page object that is released when we are done with it.
pub struct Handle {
    pub id: String,
    session: Session,
}

impl Handle {
    pub(super) fn new(session: &Session, id: String) -> Self {
        Self { id, session: session.clone() }
    }

    pub fn of(session: &Session, object: &RemoteObject) -> Option<Self> {
        Some(Self::new(session, object.object_id.clone()?))
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.session.send(ReleaseObjectParams::new(self.id.clone()));
    }
}

#[derive(Deserialize)]
struct Returned {
    value: Option<Answer>,
}

/// A function's value, or its refusal.
#[derive(Deserialize)]
struct Answer {
    value: Option<Box<RawValue>>,
    refusal: Option<Refusal>,
}

#[derive(Deserialize)]
struct Refusal {
    code: Code,
    error: String,
    #[serde(default)]
    transient: bool,
    #[serde(flatten)]
    details: Map<String, Value>,
}

#[derive(Deserialize)]
pub(super) struct Resolved {
    pub object: RemoteObject,
}

pub(super) fn element_gone() -> Error {
    Code::StaleRef.because("the element is gone").transient()
}

pub(super) fn unless_thrown<T>(evaluated: Evaluated<T>) -> Result<T> {
    match evaluated.exception_details {
        Some(thrown) => {
            Err(Code::Internal.because(format!("Reading the page failed: {}", text::shorten(&thrown.describe(), 300))))
        }
        None => Ok(evaluated.result),
    }
}

impl FrameScript {
    /// Caller text reaches the script only in `request`, as data.
    pub(super) fn invoke<T: DeserializeOwned>(
        &self,
        function: &str,
        request: Map<String, Value>,
        nodes: &[&str],
    ) -> Pending<T> {
        let mut arguments = vec![json!({"value": function}), Map::from_iter([("value".into(), request.into())]).into()];
        arguments.extend(nodes.iter().map(|node| json!({"objectId": node})));
        let reply = self.session.ask_named::<Evaluated<Returned>>(
            "Runtime.callFunctionOn",
            json!({
                "objectId": self.engine,
                "functionDeclaration": "function(...all){return this.call(...all)}",
                "arguments": arguments,
                "awaitPromise": true,
                "returnByValue": true,
            }),
        );
        let (function, asked_at) = (function.to_owned(), Instant::now());
        Box::pin(async move {
            let reply = reply.await;
            tracing::trace!("script {function} took {} ms", asked_at.elapsed().as_millis());
            let unreadable = |cause: &dyn std::fmt::Display| {
                Code::Internal.because(format!("The page script's answer to {function} is unreadable: {cause}."))
            };
            match unless_thrown(reply?)?.value.ok_or_else(|| unreadable(&"it is missing"))? {
                Answer { refusal: Some(Refusal { code, error, transient, details }), .. } => {
                    Err(Error { details: Box::new(details), transient, origin: Origin::Script, ..code.because(error) })
                }
                Answer { value, .. } => {
                    T::deserialize(value.as_deref().unwrap_or(RawValue::NULL)).map_err(|cause| unreadable(&cause))
                }
            }
        })
    }

    pub async fn handle_of(&self, id: ElementId) -> Result<Handle> {
        self.handle("node", id.get()).await
    }

    /// The node that one of the engine's own functions gives for a number.
    pub(super) async fn handle(&self, function: &str, number: u64) -> Result<Handle> {
        let request = json!({
            "objectId": self.engine,
            "functionDeclaration": "function(name,number){return this[name](number)}",
            "arguments": [{"value": function}, {"value": number}],
        });
        let node = unless_thrown(self.session.ask_named("Runtime.callFunctionOn", request).await?)?;
        Handle::of(&self.session, &node).ok_or_else(element_gone)
    }

    /// Brings a node that the browser named into our world, until `release_adopted`.
    pub fn adopt(&self, purpose: &str, node: Node) -> Pending<String> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Resolve {
            #[serde(flatten)]
            node: Node,
            execution_context_id: i64,
            object_group: String,
        }
        let request = Resolve { node, execution_context_id: self.context, object_group: self.group(purpose) };
        let reply = self.session.ask_named::<Resolved>("DOM.resolveNode", request);
        Box::pin(async { reply.await?.object.object_id.ok_or_else(element_gone) })
    }

    pub fn release_adopted(&self, purpose: &str) {
        self.session.send(ReleaseObjectGroupParams::new(self.group(purpose)));
    }

    fn group(&self, purpose: &str) -> String {
        format!("{purpose} {}", self.frame)
    }

    /// This script, then those of the frames around it.
    pub fn and_ancestors(&self) -> impl Iterator<Item = &FrameScript> {
        std::iter::successors(Some(self), |script| script.parent.as_ref().map(|parent| &*parent.script))
    }
}
