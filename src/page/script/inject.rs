//! Starts our script in a document, once.

use std::{collections::HashMap, sync::Arc};

use chromiumoxide::cdp::browser_protocol::{dom::DescribeNodeParams, page::CreateIsolatedWorldParams};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::OnceCell;

use super::{
    FrameScript,
    frame_script::{Parent, Resolved, element_gone, unless_thrown},
    source,
};
use crate::{
    cdp::{Pending, Session},
    error::{Code, Result},
    page::{
        ids::{DocumentId, ElementId},
        watch::{BrowserKind, TabWatch, WORLD_NAME, remote::Evaluated},
    },
    sync::Shared,
};

/// The scripts in one tab's documents.
#[derive(Default)]
pub struct Scripts(Shared<Started>);

#[derive(Default)]
struct Started {
    by_document: HashMap<(String, DocumentId), Arc<OnceCell<Arc<FrameScript>>>>,
    last_frame_number: u32,
    /// By frame, the scripts that an earlier attachment left running.
    left: HashMap<String, Arc<FrameScript>>,
}

#[derive(Deserialize)]
struct Described {
    node: DescribedNode,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DescribedNode {
    backend_node_id: i64,
    frame_id: Option<String>,
}

async fn describe(session: &Session, object: String) -> Result<DescribedNode> {
    let request = DescribeNodeParams { object_id: Some(object.into()), depth: Some(0), ..Default::default() };
    Ok(session.ask::<Described>(request).await?.node)
}

pub(super) async fn in_page_world(session: &Session, object: String) -> Result<String> {
    let node = describe(session, object).await?.backend_node_id;
    let Resolved { object } = session.ask_named("DOM.resolveNode", json!({"backendNodeId": node})).await?;
    object.object_id.ok_or_else(element_gone)
}

/// A frame's first page takes over the blank one's window, where a world of the same name keeps the old `document`.
/// And in the main frame's world, a scan for listeners gives a frame's elements the main frame's prototypes.
fn world_of_frame(document: DocumentId) -> String {
    format!("{WORLD_NAME} {}", document.0)
}

impl FrameScript {
    /// Gives the script a function that raises an event in the browser. No page has it.
    pub fn add_binding(&self, name: &str) {
        for world in [WORLD_NAME.into(), world_of_frame(self.document)] {
            drop(self.session.tell("Runtime.addBinding", json!({"name": name, "executionContextName": world})));
        }
    }
}

async fn create_context(tab: &TabWatch, session: &Session, frame: &str, document: DocumentId) -> Result<i64> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Created {
        execution_context_id: i64,
    }
    let name = if frame == tab.main_frame { WORLD_NAME.into() } else { world_of_frame(document) };
    let request =
        CreateIsolatedWorldParams { world_name: Some(name), ..CreateIsolatedWorldParams::new(frame.to_owned()) };
    Ok(session.ask::<Created>(request).await?.execution_context_id)
}

/// The object of a script that was left running. None where its document has gone.
async fn find_again(session: &Session, left: &FrameScript) -> Option<String> {
    // By now the context's id may mean a page's own world, which can redefine any name but `this`.
    let request = json!({"expression": format!("this['{}']", left.key), "contextId": left.context});
    session.ask_named::<Evaluated>("Runtime.evaluate", request).await.ok()?.result.object_id
}

impl Scripts {
    /// Goes on with the scripts of an earlier attachment, where their documents are still there.
    pub fn inherit(&self, former: &Self) {
        let Started { mut left, by_document, last_frame_number } = std::mem::take(&mut *former.0.lock());
        let mut started: Vec<_> = by_document.values().filter_map(|cell| cell.get().cloned()).collect();
        started.sort_by_key(|script| script.document.0);
        left.extend(started.into_iter().map(|script| (script.frame.clone(), script)));
        *self.0.lock() = Started { left, last_frame_number, by_document: HashMap::new() };
    }

    /// The keys of the inherited scripts that have not been sought yet, in frames that are still there.
    pub fn unsought(&self, tab: &TabWatch) -> Vec<String> {
        let left = &mut self.0.lock().left;
        left.retain(|frame, _| tab.has_frame(frame));
        left.values().map(|script| script.key.clone()).collect()
    }

    pub(super) async fn in_frame(
        &self,
        tab: &TabWatch,
        frame: &str,
        parent: Option<Parent>,
    ) -> Result<Arc<FrameScript>> {
        let (cell, document) = {
            let frames = &mut tab.state.lock().frames;
            let key = (frame.to_owned(), frames.entry(frame).document);
            let known = &mut self.0.lock().by_document;
            if !known.contains_key(&key) {
                known.retain(|(frame, document), _| frames.shows(frame, *document));
            }
            (known.entry(key.clone()).or_default().clone(), key.1)
        };
        cell.get_or_try_init(|| self.start(tab, frame, document, parent)).await.cloned()
    }

    /// The script inside the `<iframe>` that has this id in `parent`.
    pub(super) async fn in_child(
        &self,
        tab: &TabWatch,
        parent: &Arc<FrameScript>,
        owner_id: ElementId,
    ) -> Result<Arc<FrameScript>> {
        let known = parent.children.lock().get(&owner_id).cloned();
        let (frame, owner_node) = match known.filter(|(frame, _)| tab.has_frame(frame)) {
            Some(child) => child,
            None => {
                let owner = parent.handle_of(owner_id).await?;
                let node = describe(&parent.session, owner.id.clone()).await?;
                let child = (node.frame_id.ok_or_else(element_gone)?, node.backend_node_id);
                let children = &mut parent.children.lock();
                children.retain(|_, (frame, _)| tab.has_frame(frame));
                children.insert(owner_id, child.clone());
                child
            }
        };
        self.in_frame(tab, &frame, Some(Parent { script: parent.clone(), owner_node, owner_id })).await
    }

    async fn start(
        &self,
        tab: &TabWatch,
        frame: &str,
        document: DocumentId,
        parent: Option<Parent>,
    ) -> Result<Arc<FrameScript>> {
        let (session, startup_context) = {
            let mut state = tab.state.lock();
            let entry = state.frames.entry(frame);
            entry.parent = parent.as_ref().map(|parent| parent.script.frame.clone());
            let inherited = parent.as_ref().map_or(&tab.session, |parent| &parent.script.session);
            (entry.session.as_ref().unwrap_or(inherited).clone(), entry.startup_context)
        };
        let mut left = self.0.lock().left.get(frame).cloned();
        let running = match &left {
            Some(left) => find_again(&session, left).await,
            None => None,
        };
        left.take_if(|_| running.is_none());
        let key = left.as_ref().map_or_else(|| uuid::Uuid::new_v4().to_string(), |left| left.key.clone());
        let context = match left.as_ref().map(|left| left.context).or(startup_context) {
            Some(context) => context,
            None => create_context(tab, &session, frame, document).await?,
        };
        let evaluate = |code: &str, context: i64| -> Pending<Evaluated> {
            session.ask_named("Runtime.evaluate", json!({"expression": code, "contextId": context}))
        };
        // Only in the main frame is the page's context known to be this document's.
        let page_context = tab.state.lock().frames.entry(frame).page_context.filter(|_| parent.is_none());
        let found = evaluate("document", page_context.unwrap_or(context));
        let page_document = async {
            let object = found.await?.result.object_id.ok_or_else(element_gone)?;
            if page_context.is_some() { Ok(object) } else { in_page_world(&session, object).await }
        };
        let is_defined = startup_context.is_some() && tab.kind != BrowserKind::Everyday;
        let (signal, is_new) = (uuid::Uuid::new_v4().to_string(), running.is_none());
        let engine = async {
            let definition = if is_defined { "" } else { source::DEFINE };
            match running {
                Some(object) => Ok(Ok(object)),
                None => evaluate(&format!("{definition}this['{key}'] = startEngine('{signal}')"), context)
                    .await
                    .map(|started| unless_thrown(started)?.object_id.ok_or_else(element_gone)),
            }
        };
        let (engine, page_document) = futures::join!(engine, page_document);
        let (engine, page_document) = (engine?, page_document?);
        // Context ids repeat between processes, so after a navigation this one may have been anybody's.
        if !tab.state.lock().frames.shows(frame, document) {
            return Err(Code::StaleSnapshot
                .because("The page keeps navigating. Wait, then take a snapshot.")
                .transient());
        }
        self.0.lock().left.remove(frame);
        if is_new {
            let watch = json!({"objectId": page_document, "functionDeclaration": source::PAGE_WORLD, "arguments": [{"value": signal}]});
            drop(session.tell("Runtime.callFunctionOn", watch));
        }
        let (number, node_ids) = match &parent {
            Some(parent) => {
                (left.map_or_else(|| self.next_frame_number(), |left| left.number), parent.script.node_ids.clone())
            }
            None => (0, Arc::default()),
        };
        Ok(Arc::new(FrameScript {
            session,
            frame: frame.to_owned(),
            document,
            number,
            parent,
            key,
            context,
            engine: engine?,
            page_document,
            node_ids,
            scanned: Shared::default(),
            children: Shared::default(),
        }))
    }

    fn next_frame_number(&self) -> u32 {
        let mut started = self.0.lock();
        started.last_frame_number += 1;
        started.last_frame_number
    }
}
