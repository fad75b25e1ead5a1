//! Waits for what an action started, and tells what came of it.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::time::{Instant, timeout, timeout_at};

use super::{
    Driver, changes,
    op::{Action, Locator, Spot, Target},
    snapshot::Effort,
    state::{Phase, State},
    target::Found,
    tree::Lines,
    world::World,
};
use crate::error::Result;

/// All that requests, redraws and popups together may cost an action.
const SETTLE_LIMIT: Duration = Duration::from_millis(1400);
/// A navigation that was asked for and has not started by now was cancelled.
const START_GRACE: Duration = Duration::from_millis(400);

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

    /// From now on, what the page does counts as this call's doing.
    pub(super) fn note_input(&self) {
        let mut state = self.state();
        state.input_at = Some(Instant::now());
        state.expected_popups.clear();
    }

    pub(super) fn done(&self, found: &Found, description: &str) -> Done {
        let mut fields = json!({"target": description});
        if let Some(step) = &found.recovered {
            fields["recovered"] =
                json!({"step": step, "ref": self.ref_of(found).map(|reference| reference.to_string())});
        }
        Done::new(found.world.clone(), fields)
    }

    pub(super) async fn act(&self, action: Action) -> Result<Value> {
        // Finding anything but a ref needs the survey that the baseline brings.
        if !matches!(action, Action::Click { spot: Spot::On(Target { locator: Locator::Ref(_), .. }), .. }) {
            self.baseline().await?;
        }
        let mark = self.mark();
        let mut effort =
            if matches!(action, Action::Hover(_) | Action::Scroll { .. }) { Effort::Walk } else { Effort::Quick };
        let fields = match action {
            Action::Click { spot, button, count } => {
                let done = self.click(&spot, button, count).await?;
                if done.is_inert {
                    effort = Effort::Spared;
                }
                self.settled(done).await
            }
            Action::Hover(spot) => self.settled(self.hover(&spot).await?).await,
            Action::Press { target, chord } => self.settled(self.press(target.as_ref(), &chord).await?).await,
            Action::Scroll { target, by } => self.settled(self.scroll(target.as_ref(), by).await?).await,
            Action::Drag { from, to, steps } => self.settled(self.drag(&from, &to, steps).await?).await,
            Action::Upload { target, files } => self.settled(self.upload(&target, &files).await?).await,
            Action::Select { target, value, label } => self.select(&target, value, label).await?,
            Action::Check { target, checked, value } => self.check(&target, checked, value).await?,
        };
        Ok(self.outcome(&mark, Some((self.baseline().await?, effort)), fields).await)
    }

    pub(super) async fn settled(&self, done: Done) -> Value {
        self.settle((!done.is_inert).then_some(&done.world)).await;
        done.fields
    }

    fn since_input(state: &State, at: Instant) -> bool {
        state.input_at.is_some_and(|input| at >= input)
    }

    /// Resolves once `world`'s document is being left. Its script may then never answer.
    pub(super) async fn leaving(&self, world: &World) {
        self.page
            .state
            .until(|state| {
                let is_leaving = |world: &World| {
                    state
                        .navigating(&world.frame)
                        .is_some_and(|going| going.phase != Phase::Requested && Self::since_input(state, going.since))
                };
                world.and_ancestors().any(is_leaving).then_some(())
            })
            .await;
    }

    /// Asks a world that the action may have taken away. None where it did.
    pub(super) async fn ask_after<T: serde::de::DeserializeOwned>(
        &self,
        world: &World,
        method: &str,
        request: Value,
    ) -> Result<Option<T>> {
        let mut answer = std::pin::pin!(self.ask(world, method, request));
        let answer = tokio::select! {
            biased;
            answer = &mut answer => answer,
            () = self.leaving(world) => return Ok(timeout(Duration::from_millis(20), answer).await.ok().and_then(Result::ok)),
        };
        match answer {
            Err(error) if error.transient => Ok(None),
            answer => answer.map(Some),
        }
    }

    /// Waits for the navigations that the input started. True where there were any.
    async fn await_navigations(&self, frames_until: Instant) -> bool {
        let main_until = self.progress.after(self.limits.timeout);
        let mut any = false;
        loop {
            let pending = |state: &State| {
                let going = state.frames.iter().filter_map(|(id, frame)| {
                    Some((id, frame.navigating.filter(|going| Self::since_input(state, going.since))?))
                });
                let limit = |(id, going): (&String, super::state::Navigating)| match going.phase {
                    Phase::Requested => going.since + START_GRACE,
                    _ if *id == self.page.main_frame => main_until,
                    _ => frames_until,
                };
                going.map(limit).filter(|&limit| limit > Instant::now()).max()
            };
            let Some(limit) = pending(&self.state()) else { return any };
            any = true;
            self.progress.waiting_for("a page to load");
            timeout_at(limit, self.page.state.until(|state| (pending(state) != Some(limit)).then_some(()))).await.ok();
        }
    }

    fn pending_requests(state: &State) -> impl Iterator<Item = &String> {
        state
            .requests
            .values()
            .filter(|request| request.redraws && Self::since_input(state, request.since))
            .map(|request| &request.url)
    }

    pub(super) async fn settle(&self, world: Option<&World>) {
        let mut until = Instant::now() + SETTLE_LIMIT;
        let mut world = world;
        let mut arrived;
        let mut commits = self.state().commits;
        loop {
            let round = Instant::now();
            if let Some(world) = world {
                let budget = json!({"budgetMs": until.saturating_duration_since(round).as_millis() as u64});
                timeout_at(until + Duration::from_millis(100), self.ask_after::<bool>(world, "settle", budget))
                    .await
                    .ok();
            }
            let navigated = self.await_navigations(until).await;
            if self.state().commits != commits {
                // The new page may fetch its content, with what is left of the allowance.
                commits = self.state().commits;
                until = until.max(Instant::now() + Duration::from_millis(300)).min(self.progress.after(SETTLE_LIMIT));
                let has_more = self.state().navigating(&self.page.main_frame).is_none()
                    && Self::pending_requests(&self.state()).next().is_some();
                arrived = if has_more { self.main_world().await.ok() } else { None };
                arrived.iter().for_each(|world| drop(world.call::<()>("beginAction", Value::Null)));
                world = arrived.as_deref();
            }
            let is_quiet = |state: &mut State| {
                (Self::pending_requests(state).next().is_none() && state.expected_popups.is_empty()).then_some(())
            };
            let was_busy = navigated
                || is_quiet(&mut self.state()).is_none()
                || self.state().redrawing_request_at.is_some_and(|at| at > round);
            if timeout_at(until, self.page.state.until(is_quiet)).await.is_err() || !was_busy || Instant::now() >= until
            {
                break;
            }
        }
        let (popups, downloads) = {
            let journal = &self.state().journal;
            (
                journal.popups.iter().filter_map(|popup| popup.page.upgrade()).collect::<Vec<_>>(),
                journal.downloads.clone(),
            )
        };
        let arrivals = async {
            for popup in popups {
                popup.arrived().await;
            }
            for download in downloads {
                download.finished().await.ok();
            }
        };
        timeout_at(until, arrivals).await.ok();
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
