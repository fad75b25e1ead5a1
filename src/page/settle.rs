//! Waits for what an action started: navigations, requests, redraws, popups and downloads.

use std::{mem::take, time::Duration};

use serde_json::{Value, json};
use tokio::time::{Instant, timeout, timeout_at};

use super::{
    Driver,
    capture::{Capture, Effort},
    outcome::Done,
    state::{Navigating, Phase, State},
    world::World,
};
use crate::error::Result;

/// All that requests, redraws and popups together may cost an action.
const SETTLE_LIMIT: Duration = Duration::from_millis(1400);
/// A navigation that was asked for and has not started by now was cancelled.
const START_GRACE: Duration = Duration::from_millis(400);

impl Driver<'_> {
    /// From now on, what the page does counts as this call's doing.
    pub(super) fn note_input(&self) {
        let mut state = self.state();
        state.input_at = Some(Instant::now());
        state.expected_popups.clear();
    }

    /// The action's fields, and how much of `effort` its outcome still needs.
    pub(super) async fn settled(&self, done: Done, effort: Effort) -> (Value, Effort) {
        let has_lines = self.await_rest((!done.is_inert).then_some(&done.world), effort == Effort::Quick).await;
        (done.fields, if has_lines || done.is_inert { Effort::Spared } else { effort })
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
                let limit = |(id, going): (&String, Navigating)| match going.phase {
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

    pub(super) fn pending_requests(state: &State) -> impl Iterator<Item = &String> {
        state
            .requests
            .values()
            .filter(|request| request.redraws && Self::since_input(state, request.since))
            .map(|request| &request.url)
    }

    pub(super) async fn settle(&self, world: Option<&World>) {
        self.await_rest(world, false).await;
    }

    /// True where the lines were wanted and came with the script's answer, and nothing was waited for after it.
    async fn await_rest(&self, world: Option<&World>, mut wants_lines: bool) -> bool {
        let mut until = Instant::now() + SETTLE_LIMIT;
        let mut world = world;
        let mut arrived;
        let mut commits = self.state().commits;
        let has_lines = loop {
            let round = Instant::now();
            let mut has_lines = false;
            if let Some(world) = world {
                let budget = until.saturating_duration_since(round).as_millis() as u64;
                let request = json!({"budgetMs": budget, "along": world.capture_along(take(&mut wants_lines))});
                let rested = self.ask_after::<Option<Capture>>(world, "settle", request);
                if let Ok(Ok(Some(Some(capture)))) = timeout_at(until + Duration::from_millis(100), rested).await {
                    has_lines = self.absorb(world, capture);
                }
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
                break has_lines && !was_busy;
            }
        };
        let (popups, downloads) = {
            let journal = &self.state().journal;
            (
                journal.popups.iter().filter_map(|popup| popup.page.upgrade()).collect::<Vec<_>>(),
                journal.downloads.clone(),
            )
        };
        let is_last_wait = popups.is_empty() && downloads.is_empty();
        let arrivals = async {
            for popup in popups {
                popup.arrived().await;
            }
            for download in downloads {
                download.finished().await.ok();
            }
        };
        timeout_at(until, arrivals).await.ok();
        has_lines && is_last_wait
    }
}
