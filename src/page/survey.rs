//! Tells our script what only the browser can see: listeners, and closed shadow roots.

use std::collections::{HashMap, HashSet};

use chromiumoxide::cdp::browser_protocol::{
    dom::{self, DiscardSearchResultsParams, GetDocumentParams, GetSearchResultsParams, PerformSearchParams},
    dom_debugger::GetEventListenersParams,
};
use futures::future::join_all;
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    Driver,
    world::{Handle, World},
};
use crate::{error::Result, sync::OnDrop};

/// Each node costs a call; the next survey goes on where this one stopped.
const MAX_NEW_NODES: usize = 5000;
const MAX_REMEMBERED: usize = 100_000;
/// A node that listens to this many kinds of event is a framework's root, and no control.
const DELEGATING_ROOT_KINDS: usize = 20;
const POINTER_EVENTS: [&str; 12] = [
    "click",
    "dblclick",
    "mousedown",
    "mouseup",
    "pointerdown",
    "pointerup",
    "contextmenu",
    "mouseenter",
    "mouseover",
    "pointerenter",
    "dragstart",
    "drop",
];
const WRITE_EVENTS: [&str; 12] = [
    "input",
    "beforeinput",
    "textInput",
    "change",
    "keydown",
    "keyup",
    "keypress",
    "focus",
    "focusin",
    "blur",
    "focusout",
    "compositionend",
];

#[derive(Default)]
pub struct Surveyed {
    listeners: HashSet<(i64, Listens)>,
    shadow_children: u64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize)]
struct Listens {
    pointer: bool,
    write: bool,
}

async fn listeners_by_node(world: &World, object: &Handle) -> Result<HashMap<i64, Listens>> {
    let reply = world
        .session
        .call(GetEventListenersParams {
            depth: Some(-1),
            pierce: Some(true),
            ..GetEventListenersParams::new(object.id.clone())
        })
        .await?;
    let mut kinds: HashMap<i64, HashSet<&str>> = HashMap::new();
    for listener in reply["listeners"].as_array().into_iter().flatten() {
        kinds
            .entry(listener["backendNodeId"].as_i64().unwrap_or_default())
            .or_default()
            .extend(listener["type"].as_str());
    }
    let listens = |kinds: &HashSet<&str>| Listens {
        pointer: kinds.len() < DELEGATING_ROOT_KINDS && POINTER_EVENTS.iter().any(|kind| kinds.contains(kind)),
        write: WRITE_EVENTS.iter().any(|kind| kinds.contains(kind)),
    };
    Ok(kinds.iter().map(|(&node, kinds)| (node, listens(kinds))).collect())
}

impl World {
    pub async fn survey(&self) -> Result<()> {
        let (listeners, shadows) = tokio::join!(self.survey_listeners(), self.survey_shadow_roots());
        self.release_adopted();
        listeners.and(shadows)
    }

    pub async fn survey_listeners(&self) -> Result<()> {
        let found = listeners_by_node(self, &self.node(0).await?).await?;
        let is_new = |entry: &(i64, Listens)| {
            entry.1 != Listens::default() && !self.cache.lock().surveyed.listeners.contains(entry)
        };
        let new: Vec<_> = found.into_iter().filter(is_new).take(MAX_NEW_NODES).collect();
        if new.is_empty() {
            return Ok(());
        }
        let objects = join_all(new.iter().map(|(node, _)| self.adopt(json!({"backendNodeId": node})))).await;
        let (kinds, objects): (Vec<_>, Vec<_>) =
            new.iter().zip(&objects).filter_map(|((_, listens), object)| Some((*listens, object.as_deref()?))).unzip();
        self.call_with::<()>("noteListeners", json!(kinds), &objects).await?;
        let known = &mut self.cache.lock().surveyed.listeners;
        if known.len() > MAX_REMEMBERED {
            known.clear();
        }
        known.extend(new);
        Ok(())
    }

    async fn survey_shadow_roots(&self) -> Result<()> {
        let session = &self.session;
        session.send(GetDocumentParams { depth: Some(0), pierce: None });
        let search = session.call(PerformSearchParams::new(":host>*")).await?;
        let (id, count) =
            (search["searchId"].as_str().unwrap_or_default(), search["resultCount"].as_u64().unwrap_or_default());
        // While it is on, the DOM domain reports every change of the page.
        let _quiet = OnDrop(|| {
            session.send(DiscardSearchResultsParams::new(id));
            session.send(dom::DisableParams::default());
        });
        if count == 0 || self.call::<u64>("shadowChildCount", Value::Null).await? == count {
            return Ok(());
        }
        // The rest may be in other frames of this process; only a change in their number is worth another look.
        if self.parent.is_some() && self.cache.lock().surveyed.shadow_children == count {
            return Ok(());
        }
        let found = session.call(GetSearchResultsParams::new(id, 0, count.min(MAX_NEW_NODES as u64) as i64)).await?;
        let objects =
            join_all(found["nodeIds"].as_array().into_iter().flatten().map(|node| self.adopt(json!({"nodeId": node}))))
                .await;
        let objects: Vec<_> = objects.iter().flatten().map(String::as_str).collect();
        self.call_with::<()>("noteShadowChildren", Value::Null, &objects).await?;
        self.cache.lock().surveyed.shadow_children = count;
        Ok(())
    }
}

impl Driver<'_> {
    /// A window's listeners are listed only to the page's own world.
    pub(super) async fn window_listens_to_writes(&self, world: &World) -> Result<bool> {
        let Some(context) = self.state().frame(&world.frame).main_context else { return Ok(true) };
        let window =
            world.session.call_named("Runtime.evaluate", json!({"expression": "window", "contextId": context})).await?;
        Ok(listeners_by_node(world, &Handle::of(&world.session, &window["result"])?)
            .await?
            .values()
            .any(|listens| listens.write))
    }
}
