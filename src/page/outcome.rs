//! Tells what came of an action.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Driver, capture::Effort, changes, state::Phase, target::Found, tree::Lines, world::World};

/// Where the page stood before an action.
pub struct Mark {
    commits: u64,
    soft_navigations: u64,
}

/// What an action did, before its effects are added.
pub struct Done {
    pub world: Arc<World>,
    pub fields: Value,
    /// No script heard it and it left no trace, so there is no redraw to wait for.
    pub is_inert: bool,
}

impl Done {
    pub fn new(world: Arc<World>, fields: Value) -> Self {
        Self { world, fields, is_inert: false }
    }
}

impl Driver<'_> {
    pub(super) fn mark(&self) -> Mark {
        let state = self.state();
        Mark { commits: state.commits, soft_navigations: state.soft_navigations }
    }

    pub(super) fn done(&self, found: &Found, description: &str) -> Done {
        let mut fields = json!({"target": description});
        if let Some(step) = &found.recovered {
            fields["recovered"] =
                json!({"step": step, "ref": self.ref_of(found).map(|reference| reference.to_string())});
        }
        Done::new(found.world.clone(), fields)
    }

    pub(super) fn plain_outcome(&self, fields: Value) -> Value {
        let mut outcome = json!({"success": true, "tab": self.page.summary()});
        for (key, value) in fields.as_object().into_iter().flatten() {
            outcome[key] = value.clone();
        }
        outcome
    }

    /// Never fails: the action has happened, whatever else goes wrong while we look.
    pub(super) async fn outcome(&self, mark: &Mark, before: Option<(&Lines, Effort)>, fields: Value) -> Value {
        let is_held = self.state().navigating(&self.page.main_frame).is_some_and(|going| going.phase == Phase::Started);
        let effort = before.map_or(Effort::Quick, |(_, effort)| effort);
        let after = if is_held { None } else { Some(self.capture(effort, true).await) };
        let mut outcome = self.plain_outcome(fields);
        let mut state = self.state();
        let is_new_document = state.commits != mark.commits;
        if is_new_document || state.soft_navigations != mark.soft_navigations {
            outcome["navigation"] = json!(state.location);
        }
        if state.navigating(&self.page.main_frame).is_some_and(|going| going.phase != Phase::Requested) {
            outcome["loading"] = json!(true);
        }
        if state.file_chooser.take().is_some() {
            state.journal.note("This opens a file chooser. Use the upload tool on the same target.");
        }
        let pending: Vec<_> = Self::pending_requests(&state).take(5).collect();
        if !pending.is_empty() {
            outcome["pending_requests"] = json!(pending);
        }
        match (before, after) {
            (Some((before, _)), Some(Ok(after))) => {
                changes::between(if is_new_document { &[] } else { before }, &after)
                    .into_iter()
                    .for_each(|changes| outcome["changes"] = json!(changes))
            }
            (_, Some(Err(error))) => state.journal.note(format!("The page could not be read afterwards: {error}")),
            _ => {}
        }
        drop(state);
        self.add_journal(&mut outcome);
        outcome
    }

    pub(super) fn add_journal(&self, result: &mut Value) {
        let journal = std::mem::take(&mut self.state().journal);
        let popups = journal.popups.iter().filter_map(|popup| match popup.page.upgrade() {
            Some(page) if page.has_ended() => None,
            Some(page) if page.state.lock().commits > 0 => Some(json!({"id": popup.id, "url": page.url()})),
            None if popup.id.is_string() => None,
            _ => Some(json!({"id": popup.id, "url": popup.url})),
        });
        let downloads = journal.downloads.iter().map(|download| download.report()).collect();
        let notes = journal.notes.into_iter().map(Value::from).collect();
        for (key, list) in
            [("new_tabs", popups.collect()), ("dialogs", journal.dialogs), ("downloads", downloads), ("notes", notes)]
        {
            if !list.is_empty() {
                result[key] = Value::Array(list);
            }
        }
        // A download that is still running is told again when it has ended.
        let running = journal.downloads.into_iter().filter(|download| download.result.lock().is_none());
        self.state().journal.downloads.extend(running);
    }
}
