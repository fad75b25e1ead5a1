//! Tells our script what only the browser can see: listeners, and closed shadow roots.

use std::collections::{HashMap, HashSet};

use chromiumoxide::cdp::browser_protocol::{
    dom::{self, DiscardSearchResultsParams, GetDocumentParams, GetSearchResultsParams, PerformSearchParams},
    dom_debugger::GetEventListenersParams,
    memory::GetDomCountersParams,
};
use futures::future::{join_all, try_join};
use serde::Deserialize;

use super::{FrameScript, Handle, Node, answers::Listens, inject::in_page_world};
use crate::{
    cdp::Pending,
    error::Result,
    sync::{OnDrop, Undo},
};

/// Each node costs a call; the next scan goes on where this one stopped.
const MAX_NEW_NODES: usize = 25_000;
const COSTLY_LISTENERS: usize = 300;
const MAX_REMEMBERED: usize = 100_000;
/// A node that listens to this many kinds of event is a framework's root, and no control.
const DELEGATING_ROOT_KINDS: usize = 20;
const PRESS_EVENTS: [&str; 9] =
    ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "contextmenu", "dragstart", "drop"];
const HOVER_EVENTS: [&str; 3] = ["mouseenter", "mouseover", "pointerenter"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Counters {
    js_event_listeners: u64,
}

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
    fn listeners_under(&self, in_page_world: &str) -> Pending<Listeners> {
        let all = GetEventListenersParams::new(in_page_world.to_owned());
        self.session.ask(GetEventListenersParams { depth: Some(-1), pierce: Some(true), ..all })
    }

    /// It rises with each new listener, and falls only as memory is collected.
    fn count_process_listeners(&self) -> impl Future<Output = Option<u64>> + use<> {
        let counters = self.session.ask::<Counters>(GetDomCountersParams::default());
        async { Some(counters.await.ok()?.js_event_listeners) }
    }

    async fn all_listeners(
        &self,
        count: impl Future<Output = Option<u64>>,
        found: Option<Pending<Listeners>>,
    ) -> Result<Vec<Listener>> {
        let count = count.await;
        if found.is_none() && count.is_some() && count == self.scanned.lock().process_listeners {
            return Ok(Vec::new());
        }
        let Listeners { listeners } = found.unwrap_or_else(|| self.listeners_under(&self.page_document)).await?;
        self.scanned.update(|scanned| {
            (scanned.is_costly, scanned.process_listeners) = (listeners.len() > COSTLY_LISTENERS, count)
        });
        Ok(listeners)
    }

    /// True where our script has learnt something. The first calls are sent at once.
    pub fn scan(&self) -> impl Future<Output = Result<bool>> {
        let count = self.count_process_listeners();
        let found = (!self.scanned.lock().is_costly).then(|| self.listeners_under(&self.page_document));
        self.learn(self.all_listeners(count, found))
    }

    /// For a page that has grown by `parts`. Where it has many listeners, the rest of it waits for the next snapshot.
    pub async fn scan_growth(&self, parts: Option<usize>) -> Result<bool> {
        let Some(parts) = parts.filter(|_| self.scanned.lock().is_costly) else { return self.scan().await };
        let in_part = |nth| async move {
            let own = self.handle("grownPart", nth as u64).await?;
            let theirs = Handle::new(&self.session, in_page_world(&self.session, own.id.clone()).await?);
            self.listeners_under(&theirs.id).await
        };
        // A part may have gone again already.
        let found = async {
            Ok(join_all((0..parts).map(in_part)).await.into_iter().flatten().flat_map(|part| part.listeners).collect())
        };
        self.learn(found).await
    }

    fn learn(&self, listeners: impl Future<Output = Result<Vec<Listener>>>) -> impl Future<Output = Result<bool>> {
        let listeners = async { self.note_new_listeners(listeners.await?).await };
        let both = try_join(listeners, self.scan_shadow_roots(self.search_shadow_children()));
        async { both.await.map(|(listeners, roots)| listeners || roots) }
    }

    async fn note_new_listeners(&self, listeners: Vec<Listener>) -> Result<bool> {
        // A scan that is cancelled or cut short must not pass for a whole one.
        let unfinished = Undo::new(|| self.scanned.lock().process_listeners = None);
        let is_new = |node: &(i64, Listens)| !self.scanned.lock().listening_nodes.contains(node);
        let new: Vec<_> = listening_nodes(&listeners).into_iter().filter(is_new).take(MAX_NEW_NODES).collect();
        if new.is_empty() {
            unfinished.disarm();
            return Ok(false);
        }
        let _release = OnDrop(|| self.release_adopted("listeners"));
        let objects = join_all(new.iter().map(|(node, _)| self.adopt("listeners", Node::BackendNodeId(*node)))).await;
        let adopted =
            new.iter().zip(&objects).filter_map(|((_, listens), object)| Some((*listens, object.as_deref().ok()?)));
        let (kinds, objects): (Vec<_>, Vec<_>) = adopted.unzip();
        self.note_listeners(&kinds, &objects).await?;
        if new.len() < MAX_NEW_NODES {
            unfinished.disarm();
        }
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
