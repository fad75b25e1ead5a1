//! Tells our script what only the browser can see: listeners, and closed shadow roots.

use std::collections::{HashMap, HashSet};

use chromiumoxide::cdp::browser_protocol::{
    dom::{self, DiscardSearchResultsParams, GetDocumentParams, GetSearchResultsParams, PerformSearchParams},
    dom_debugger::GetEventListenersParams,
};
use futures::{
    FutureExt,
    future::{join, join_all},
};
use serde::Serialize;
use serde_json::{Value, json};

use super::world::World;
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
    has_listeners: bool,
    shadow_children: u64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize)]
struct Listens {
    pointer: bool,
    write: bool,
}

fn listeners_by_node(world: &World, object: &str) -> impl Future<Output = Result<HashMap<i64, Listens>>> + use<> {
    let reply = world.session.call(GetEventListenersParams {
        depth: Some(-1),
        pierce: Some(true),
        ..GetEventListenersParams::new(object.to_owned())
    });
    async {
        let reply = reply.await?;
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
}

impl World {
    /// True where our script has learnt something. Its first calls are sent at once.
    pub fn survey(&self) -> impl Future<Output = Result<bool>> {
        let both = futures::future::try_join(self.survey_listeners(), self.survey_shadow_roots());
        async { both.await.map(|(listeners, roots)| listeners || roots) }
    }

    pub fn survey_listeners(&self) -> impl Future<Output = Result<bool>> {
        let found = listeners_by_node(self, &self.document);
        async move {
            let is_new = |entry: &(i64, Listens)| {
                entry.1 != Listens::default() && !self.cache.lock().surveyed.listeners.contains(entry)
            };
            let found = found.await?;
            self.cache.lock().surveyed.has_listeners |= !found.is_empty();
            let new: Vec<_> = found.into_iter().filter(is_new).take(MAX_NEW_NODES).collect();
            if new.is_empty() {
                return Ok(false);
            }
            let _release = OnDrop(|| self.release_adopted("listeners"));
            let objects =
                join_all(new.iter().map(|(node, _)| self.adopt("listeners", json!({"backendNodeId": node})))).await;
            let (kinds, objects): (Vec<_>, Vec<_>) = new
                .iter()
                .zip(&objects)
                .filter_map(|((_, listens), object)| Some((*listens, object.as_deref()?)))
                .unzip();
            self.call_with::<()>("noteListeners", json!(kinds), &objects).await?;
            let known = &mut self.cache.lock().surveyed.listeners;
            if known.len() > MAX_REMEMBERED {
                known.clear();
            }
            known.extend(new);
            Ok(true)
        }
    }

    /// None where they cannot be listed. The call is sent at once.
    fn window_listeners(&self) -> impl Future<Output = Option<HashMap<i64, Listens>>> + use<> {
        let found = self.window.as_ref().map(|window| listeners_by_node(self, window));
        async { found?.await.ok() }
    }

    pub fn window_listens_to_writes(&self) -> impl Future<Output = bool> + use<> {
        self.window_listeners().map(|found| found.is_none_or(|found| found.values().any(|listens| listens.write)))
    }

    pub fn may_be_deaf(&self) -> bool {
        self.parent.is_none() && !self.cache.lock().surveyed.has_listeners
    }

    /// True for a main frame in which no script listens to anything. The calls are sent at once.
    pub fn is_deaf(&self) -> impl Future<Output = bool> {
        let found = self.may_be_deaf().then(|| join(listeners_by_node(self, &self.document), self.window_listeners()));
        async move {
            let Some(found) = found else { return false };
            let is_deaf = matches!(found.await, (Ok(nodes), Some(window)) if nodes.is_empty() && window.is_empty());
            self.cache.lock().surveyed.has_listeners |= !is_deaf;
            is_deaf
        }
    }

    /// The children of every shadow root in this process: the search's id, and their number.
    fn search_shadow_children(&self) -> impl Future<Output = Result<(String, u64)>> + use<> {
        let search = self.session.call(PerformSearchParams::new(":host>*"));
        async {
            search.await.map(|found| {
                (
                    found["searchId"].as_str().unwrap_or_default().into(),
                    found["resultCount"].as_u64().unwrap_or_default(),
                )
            })
        }
    }

    fn survey_shadow_roots(&self) -> impl Future<Output = Result<bool>> {
        let search = self.search_shadow_children();
        async move {
            let (id, count) = search.await?;
            if count == 0 {
                return Ok(false);
            }
            self.session.send(DiscardSearchResultsParams::new(id));
            // The rest may be in other frames of this process; only a change in their number is worth another look.
            let is_as_before = self.parent.is_some() && self.cache.lock().surveyed.shadow_children == count;
            if is_as_before || self.call::<u64>("shadowChildCount", Value::Null).await? == count {
                return Ok(false);
            }
            self.adopt_shadow_children().await?;
            self.cache.lock().surveyed.shadow_children = count;
            Ok(true)
        }
    }

    async fn adopt_shadow_children(&self) -> Result<()> {
        let session = &self.session;
        let _turn = self.node_ids.lock().await;
        session.send(GetDocumentParams { depth: Some(0), pierce: None });
        // Once it has given out node ids, the DOM domain reports every change of the page until it is reset.
        let _reset = OnDrop(|| {
            session.send(dom::DisableParams::default());
            session.send(dom::EnableParams::default());
            self.release_adopted("roots");
        });
        let (id, count) = self.search_shadow_children().await?;
        if count == 0 {
            return Ok(());
        }
        let found = session.call(GetSearchResultsParams::new(id, 0, count.min(MAX_NEW_NODES as u64) as i64)).await?;
        let objects = join_all(
            found["nodeIds"].as_array().into_iter().flatten().map(|node| self.adopt("roots", json!({"nodeId": node}))),
        )
        .await;
        self.call_with(
            "noteShadowChildren",
            Value::Null,
            &objects.iter().flatten().map(String::as_str).collect::<Vec<_>>(),
        )
        .await
    }
}
