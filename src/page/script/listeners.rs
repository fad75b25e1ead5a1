//! Tells our script what only the browser can see: listeners, and closed shadow roots.

use std::collections::{HashMap, HashSet};

use chromiumoxide::cdp::browser_protocol::{
    dom::{self, DiscardSearchResultsParams, GetDocumentParams, GetSearchResultsParams, PerformSearchParams},
    dom_debugger::GetEventListenersParams,
};
use futures::future::{join_all, try_join};
use serde::Deserialize;

use super::{FrameScript, Node, answers::Listens};
use crate::{cdp::Pending, error::Result, sync::OnDrop};

/// Each node costs a call; the next scan goes on where this one stopped.
const MAX_NEW_NODES: usize = 5000;
const MAX_REMEMBERED: usize = 100_000;
/// A node that listens to this many kinds of event is a framework's root, and no control.
const DELEGATING_ROOT_KINDS: usize = 20;
const PRESS_EVENTS: [&str; 9] =
    ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "contextmenu", "dragstart", "drop"];
const HOVER_EVENTS: [&str; 3] = ["mouseenter", "mouseover", "pointerenter"];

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

fn listening(kinds: &HashSet<&str>) -> impl Iterator<Item = Listens> + use<> {
    let hears = |events: &[&str]| kinds.len() < DELEGATING_ROOT_KINDS && events.iter().any(|kind| kinds.contains(kind));
    let pointer =
        if hears(&PRESS_EVENTS) { Some(Listens::Press) } else { hears(&HOVER_EVENTS).then_some(Listens::Hover) };
    pointer.into_iter().chain(kinds.contains("keypress").then_some(Listens::Keys))
}

fn listening_nodes(listeners: &[Listener]) -> Vec<(i64, Listens)> {
    let mut kinds: HashMap<i64, HashSet<&str>> = HashMap::new();
    for listener in listeners {
        if let Some(node) = listener.backend_node_id {
            kinds.entry(node).or_default().insert(&listener.r#type);
        }
    }
    kinds.iter().flat_map(|(&node, kinds)| listening(kinds).map(move |listens| (node, listens))).collect()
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

    async fn scan_listeners(&self, found: Pending<Listeners>) -> Result<bool> {
        let Listeners { listeners } = found.await?;
        let is_new = |node: &(i64, Listens)| !self.scanned.lock().listening_nodes.contains(node);
        let new: Vec<_> = listening_nodes(&listeners).into_iter().filter(is_new).take(MAX_NEW_NODES).collect();
        if new.is_empty() {
            return Ok(false);
        }
        let _release = OnDrop(|| self.release_adopted("listeners"));
        let objects = join_all(new.iter().map(|(node, _)| self.adopt("listeners", Node::BackendNodeId(*node)))).await;
        let adopted =
            new.iter().zip(&objects).filter_map(|((_, listens), object)| Some((*listens, object.as_deref().ok()?)));
        let (kinds, objects): (Vec<_>, Vec<_>) = adopted.unzip();
        self.note_listeners(&kinds, &objects).await?;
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
        let objects = join_all(node_ids.into_iter().map(|node| self.adopt("roots", Node::NodeId(node)))).await;
        self.note_shadow_children(&objects.iter().flatten().map(String::as_str).collect::<Vec<_>>()).await
    }
}
