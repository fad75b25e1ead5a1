//! Tells our script what only the browser can see: listeners, and closed shadow roots.

use std::collections::{HashMap, HashSet};

use chromiumoxide::cdp::browser_protocol::{
    dom::{self, DiscardSearchResultsParams, GetDocumentParams, GetSearchResultsParams, PerformSearchParams},
    dom_debugger::GetEventListenersParams,
};
use futures::future::{join_all, try_join};
use serde::Deserialize;

use super::{FrameScript, Node};
use crate::{cdp::Pending, error::Result, sync::OnDrop};

/// Each node costs a call; the next scan goes on where this one stopped.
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

#[derive(Deserialize)]
struct Listeners {
    listeners: Vec<Listener>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listener {
    r#type: String,
    backend_node_id: Option<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Search {
    search_id: String,
    result_count: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SearchResults {
    node_ids: Vec<i64>,
}

fn nodes_that_hear_the_pointer(listeners: &[Listener]) -> impl Iterator<Item = i64> {
    let mut kinds: HashMap<i64, HashSet<&str>> = HashMap::new();
    for listener in listeners {
        if let Some(node) = listener.backend_node_id {
            kinds.entry(node).or_default().insert(&listener.r#type);
        }
    }
    kinds.retain(|_, kinds| {
        kinds.len() < DELEGATING_ROOT_KINDS && POINTER_EVENTS.iter().any(|kind| kinds.contains(kind))
    });
    kinds.into_keys()
}

impl FrameScript {
    /// True where our script has learnt something. The first calls are sent at once.
    pub fn scan(&self) -> impl Future<Output = Result<bool>> {
        let listeners = self.session.ask(GetEventListenersParams {
            depth: Some(-1),
            pierce: Some(true),
            ..GetEventListenersParams::new(self.page_document.clone())
        });
        let both = try_join(self.scan_listeners(listeners), self.scan_shadow_roots(self.search_shadow_children()));
        async { both.await.map(|(listeners, roots)| listeners || roots) }
    }

    async fn adopt_all(&self, purpose: &str, nodes: impl Iterator<Item = Node>) -> Vec<String> {
        join_all(nodes.map(|node| self.adopt(purpose, node))).await.into_iter().flatten().collect()
    }

    async fn scan_listeners(&self, found: Pending<Listeners>) -> Result<bool> {
        let Listeners { listeners } = found.await?;
        let is_new = |node: &i64| !self.scanned.lock().listening_nodes.contains(node);
        let new: Vec<i64> = nodes_that_hear_the_pointer(&listeners).filter(is_new).take(MAX_NEW_NODES).collect();
        if new.is_empty() {
            return Ok(false);
        }
        let _release = OnDrop(|| self.release_adopted("listeners"));
        let objects = self.adopt_all("listeners", new.iter().copied().map(Node::BackendNodeId)).await;
        self.note_listeners(&objects.iter().map(String::as_str).collect::<Vec<_>>()).await?;
        let known = &mut self.scanned.lock().listening_nodes;
        if known.len() > MAX_REMEMBERED {
            known.clear();
        }
        known.extend(new);
        Ok(true)
    }

    /// Finds the children of every shadow root in this process.
    fn search_shadow_children(&self) -> Pending<Search> {
        self.session.ask(PerformSearchParams::new(":host>*"))
    }

    async fn scan_shadow_roots(&self, search: Pending<Search>) -> Result<bool> {
        let Search { search_id, result_count } = search.await?;
        if result_count == 0 {
            return Ok(false);
        }
        self.session.send(DiscardSearchResultsParams::new(search_id));
        // Some may be in other frames of this process, so only a change in their number is worth another look.
        let is_as_before = self.parent.is_some() && self.scanned.lock().shadow_children == result_count;
        if is_as_before || self.shadow_child_count().await? == result_count {
            return Ok(false);
        }
        self.adopt_shadow_children().await?;
        self.scanned.lock().shadow_children = result_count;
        Ok(true)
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
        let Search { search_id, result_count } = self.search_shadow_children().await?;
        if result_count == 0 {
            return Ok(());
        }
        let wanted = GetSearchResultsParams::new(search_id, 0, result_count.min(MAX_NEW_NODES as u64) as i64);
        let SearchResults { node_ids } = session.ask(wanted).await?;
        let objects = self.adopt_all("roots", node_ids.into_iter().map(Node::NodeId)).await;
        self.note_shadow_children(&objects.iter().map(String::as_str).collect::<Vec<_>>()).await
    }
}
