//! Our script in one document, in an isolated world that the page cannot touch.

use std::{collections::HashMap, pin::pin, sync::Arc, time::Duration};

use chromiumoxide::cdp::{
    browser_protocol::dom::DescribeNodeParams,
    js_protocol::runtime::{ReleaseObjectGroupParams, ReleaseObjectParams},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::{
    sync::Mutex,
    time::{Instant, timeout_at},
};

use super::{Driver, console::describe_exception, refs::RefRanges, survey::Surveyed, tree::Lines};
use crate::{
    cdp::Session,
    error::{Code, Error, Result},
    sync::Shared,
};

/// However short the caller's timeout, a busy page gets this long to answer a script.
const MIN_STALL: Duration = Duration::from_secs(5);

pub struct World {
    pub session: Session,
    pub frame: String,
    /// The `f1` of its refs; 0 in the main frame.
    pub number: u32,
    pub parent: Option<Parent>,
    pub(super) context: i64,
    /// This object and the next two go with their document, and need no release.
    pub(super) engine: String,
    /// These two are in the page's own world. Listing listeners from ours crashes the renderer on some pages.
    pub document: String,
    /// None where the page may run no scripts.
    pub window: Option<String>,
    /// Held while node ids are in use: all frames of a session draw them from one table.
    pub node_ids: Arc<Mutex<()>>,
    pub cache: Shared<Cache>,
}

#[derive(Clone)]
pub struct Parent {
    pub world: Arc<World>,
    /// The `<iframe>`, as the browser and as the parent's script know it.
    pub owner_node: i64,
    pub owner_id: u64,
}

#[derive(Default)]
pub struct Cache {
    pub refs: RefRanges,
    /// The latest lines, and the script's number for them: 0 before the first.
    pub lines: Arc<Lines>,
    pub serial: u64,
    pub surveyed: Surveyed,
    /// Frame ids and nodes, by the id of the `<iframe>`.
    children: HashMap<u64, (String, i64)>,
}

#[derive(Deserialize)]
struct Refusal {
    code: Code,
    error: String,
    #[serde(default)]
    transient: bool,
    #[serde(flatten)]
    details: serde_json::Map<String, Value>,
}

/// A page object that is released when we are done with it.
pub struct Handle {
    pub id: String,
    session: Session,
}

pub fn object_id(object: &Value) -> Result<String> {
    let id = object["objectId"].as_str().ok_or_else(|| Code::StaleRef.because("the element is gone").transient())?;
    Ok(id.to_owned())
}

impl Handle {
    pub fn of(session: &Session, object: &Value) -> Result<Self> {
        Ok(Self { id: object_id(object)?, session: session.clone() })
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.session.send(ReleaseObjectParams::new(self.id.clone()));
    }
}

pub fn script_result(mut reply: Value) -> Result<Value> {
    match reply.get("exceptionDetails") {
        Some(details) => Err(Code::Internal
            .because(format!("Reading the page failed: {}", crate::text::shorten(&describe_exception(details), 300)))),
        None => Ok(reply["result"].take()),
    }
}

/// A method's value, or its refusal.
pub fn read_answer<T: DeserializeOwned>(mut answer: Value) -> Result<T> {
    let unreadable = |cause| Code::Internal.because(format!("The page script's answer is unreadable: {cause}."));
    if answer.get("refusal").is_none() {
        return serde_json::from_value(answer["value"].take()).map_err(unreadable);
    }
    let Refusal { code, error, transient, details } =
        serde_json::from_value(answer["refusal"].take()).map_err(unreadable)?;
    Err(Error { code, message: error, details: Box::new(details), transient })
}

impl World {
    /// Calls a method of `js/api.js`, with the given objects as further arguments. It is sent at once.
    pub fn call_with<T: DeserializeOwned>(
        &self,
        method: &str,
        request: Value,
        objects: &[&str],
    ) -> impl Future<Output = Result<T>> + use<T> {
        let arguments: Vec<_> = [json!({"value": method}), json!({"value": request})]
            .into_iter()
            .chain(objects.iter().map(|id| json!({"objectId": id})))
            .collect();
        let reply = self.session.call_named(
            "Runtime.callFunctionOn",
            json!({"objectId": self.engine, "functionDeclaration": "function(...all){return this.call(...all)}", "arguments": arguments, "awaitPromise": true, "returnByValue": true}),
        );
        async move { read_answer(script_result(reply.await?)?["value"].take()) }
    }

    pub fn call<T: DeserializeOwned>(&self, method: &str, request: Value) -> impl Future<Output = Result<T>> + use<T> {
        self.call_with(method, request, &[])
    }

    pub async fn node(&self, id: u64) -> Result<Handle> {
        let request = json!({"objectId": self.engine, "functionDeclaration": "function(id){return this.node(id)}", "arguments": [{"value": id}]});
        Handle::of(&self.session, &script_result(self.session.call_named("Runtime.callFunctionOn", request).await?)?)
    }

    /// Brings a node that the browser named into this world, until `release_adopted`.
    pub fn adopt(&self, purpose: &str, mut node: Value) -> impl Future<Output = Option<String>> + use<> {
        node["executionContextId"] = json!(self.context);
        node["objectGroup"] = json!(format!("{purpose} {}", self.frame));
        let reply = self.session.call_named("DOM.resolveNode", node);
        async move { Some(reply.await.ok()?["object"]["objectId"].as_str()?.to_owned()) }
    }

    pub fn release_adopted(&self, purpose: &str) {
        self.session.send(ReleaseObjectGroupParams::new(format!("{purpose} {}", self.frame)));
    }

    /// This world, then those of the frames around it.
    pub fn and_ancestors(&self) -> impl Iterator<Item = &World> {
        std::iter::successors(Some(self), |world| world.parent.as_ref().map(|parent| &*parent.world))
    }
}

impl Driver<'_> {
    /// Bounds a wait on the page's own thread, which may be frozen or held by a navigation.
    pub(super) async fn answered<T>(&self, reply: impl Future<Output = Result<T>>) -> Result<T> {
        self.answered_within(self.limits.timeout.max(MIN_STALL), reply).await
    }

    /// `reply` may take many calls. Each answer renews the patience, for a slow page is not a frozen one.
    pub(super) async fn answered_within<T>(
        &self,
        patience: Duration,
        reply: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let (mut reply, mut until) = (pin!(reply), self.progress.after(patience));
        loop {
            if let Ok(reply) = timeout_at(until, &mut reply).await {
                return reply;
            }
            until = self.progress.after(patience.saturating_sub(self.page.session.answered_at().elapsed()));
            if until <= Instant::now() {
                break;
            }
        }
        let is_loading = self.state().navigating(&self.page.main_frame).is_some();
        Err(self.timed_out(if is_loading {
            "The tab is still waiting for a page to load. Wait, or navigate elsewhere"
        } else {
            "The page is not responding in time, so input sent to it may still take effect. Try again, or close the tab"
        }))
    }

    pub async fn ask<T: DeserializeOwned>(&self, world: &World, method: &str, request: Value) -> Result<T> {
        self.answered(world.call(method, request)).await
    }

    pub async fn main_world(&self) -> Result<Arc<World>> {
        self.answered(self.page.world(&self.page.main_frame, None)).await
    }

    /// The world inside the `<iframe>` that has this id in `parent`.
    pub(super) async fn child_world(&self, parent: &Arc<World>, owner_id: u64) -> Result<Arc<World>> {
        let known = parent.cache.lock().children.get(&owner_id).cloned();
        let (frame, owner_node) = match known.filter(|(frame, _)| self.state().frames.contains_key(frame)) {
            Some(child) => child,
            None => {
                let owner = parent.node(owner_id).await?;
                let described = parent
                    .session
                    .call(DescribeNodeParams { object_id: Some(owner.id.clone().into()), ..Default::default() })
                    .await?;
                let node = &described["node"];
                let child = (
                    node["frameId"].as_str().unwrap_or_default().to_owned(),
                    node["backendNodeId"].as_i64().unwrap_or_default(),
                );
                let state = self.state();
                let children = &mut parent.cache.lock().children;
                children.retain(|_, (frame, _)| state.frames.contains_key(frame));
                children.insert(owner_id, child.clone());
                child
            }
        };
        self.page.world(&frame, Some(Parent { world: parent.clone(), owner_node, owner_id })).await
    }
}
