//! Starts our script in a document, once.

use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::{dom::DescribeNodeParams, page::CreateIsolatedWorldParams};
use serde_json::{Value, json};

use super::{
    Home, Page,
    script::{SCRIPT, START},
    world::{Parent, World, object_id, script_result},
};
use crate::{
    cdp::Session,
    error::{Code, Result},
    sync::Shared,
};

/// In the main frame the scheme guard has this name too, which saves making a second world.
pub const WORLD_NAME: &str = "edge-profile-mcp";

async fn in_main_world(session: &Session, node: String) -> Result<String> {
    let described =
        session.call(DescribeNodeParams { object_id: Some(node.into()), depth: Some(0), ..Default::default() }).await?;
    let resolved =
        session.call_named("DOM.resolveNode", json!({"backendNodeId": described["node"]["backendNodeId"]})).await?;
    object_id(&resolved["object"])
}

impl Page {
    pub(super) async fn world(&self, frame: &str, parent: Option<Parent>) -> Result<Arc<World>> {
        let (cell, generation) = {
            let mut state = self.state.lock();
            let entry = state.frame(frame);
            (entry.world.clone(), entry.generation)
        };
        cell.get_or_try_init(|| self.start_world(frame, generation, parent)).await.cloned()
    }

    async fn create_context(&self, session: &Session, frame: &str, generation: u64) -> Result<i64> {
        // A frame's first page takes over the blank one's window, where a world of the same name keeps the old `document`.
        let name = if frame == self.main_frame { WORLD_NAME.into() } else { format!("{WORLD_NAME} {generation}") };
        let created = session
            .call(CreateIsolatedWorldParams {
                world_name: Some(name),
                ..CreateIsolatedWorldParams::new(frame.to_owned())
            })
            .await?;
        Ok(created["executionContextId"].as_i64().unwrap_or_default())
    }

    async fn start_world(&self, frame: &str, generation: u64, parent: Option<Parent>) -> Result<Arc<World>> {
        let (session, guard_context) = {
            let mut state = self.state.lock();
            let entry = state.frame(frame);
            entry.parent = parent.as_ref().map(|parent| parent.world.frame.clone());
            let inherited = parent.as_ref().map_or(&self.session, |parent| &parent.world.session);
            (entry.session.as_ref().unwrap_or(inherited).clone(), entry.guard_context)
        };
        let context = match guard_context {
            Some(context) => context,
            None => self.create_context(&session, frame, generation).await?,
        };
        let main_context = self.state.lock().frame(frame).main_context;
        let evaluate = |code: &str, context| {
            session.call_named("Runtime.evaluate", json!({"expression": code, "contextId": context}))
        };
        let id_in = |reply: Result<Value>| object_id(&reply?["result"]);
        // Only the main frame's context is known to be this document's.
        let direct = main_context.filter(|_| parent.is_none());
        let document = evaluate("document", direct.unwrap_or(context));
        let window = main_context.map(|main| evaluate("window", main));
        let came_with_guard = guard_context.is_some() && self.home != Home::Everyday;
        let script = if came_with_guard { "" } else { SCRIPT.as_str() };
        let (engine, document, window) = futures::join!(
            evaluate(&format!("{script}{START}"), context),
            async {
                let document = id_in(document.await)?;
                if direct.is_some() { Ok(document) } else { in_main_world(&session, document).await }
            },
            async { id_in(window?.await).ok() },
        );
        let (engine, document) = (engine?, document?);
        let mut state = self.state.lock();
        // Context ids repeat between processes, so after a navigation this one may have been anybody's.
        if state.frame(frame).generation != generation {
            return Err(Code::StaleSnapshot
                .because("The page keeps navigating. Wait, then take a snapshot.")
                .transient());
        }
        let engine = script_result(engine)?["objectId"].as_str().unwrap_or_default().to_owned();
        state.last_frame_number += u32::from(parent.is_some());
        let number = if parent.is_some() { state.last_frame_number } else { 0 };
        let node_ids = parent.as_ref().map(|parent| parent.world.node_ids.clone()).unwrap_or_default();
        Ok(Arc::new(World {
            session,
            frame: frame.to_owned(),
            number,
            parent,
            context,
            engine,
            document,
            window,
            node_ids,
            cache: Shared::default(),
        }))
    }
}
