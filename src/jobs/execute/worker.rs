//! One tab's work on a record: does what the machine asks for, until it asks for nothing more.

use super::{
    attempt::{Attempt, StepFailure},
    commit::{Commit, Tried},
    leftovers::Leftovers,
    lookup::{self, LookupOutcome},
    run::Run,
    session::JobSession,
    tab::JobTab,
};
use crate::{
    jobs::{
        definition::{
            stage::{Lookup, Stage, StageId},
            steps::Cells,
            template::Kept,
        },
        state::{
            event::{Event, LookupResult, Progress},
            machine::{self, Action, State},
            reason::{Cause, StopReason},
            verdict::Verdict,
            witness::{Lesson, Witness},
        },
    },
    output::job::Status,
    sync::off_thread,
};

pub struct Worker<'a> {
    run: &'a Run,
    session: JobSession<'a>,
    leftovers: Leftovers,
    /// The latest search saw the record with other cells than the row's, so finding those later shows an update.
    would_see_update: bool,
    /// The request of the last row was held, compared and accepted.
    has_held_request: bool,
}

/// The record in hand.
struct Held<'a> {
    at: usize,
    cells: &'a Cells,
    state: &'a State,
}

async fn read(attempt: &mut Attempt<'_>, stage: &Stage, leftovers: &mut Leftovers) -> Result<(), StepFailure> {
    // Nothing will confirm what was read, so "Not found" must not pass for it.
    attempt.failing_status = 400;
    let turns = [attempt.turns(&stage.prepare), attempt.turns(&stage.confirm)].concat();
    for (at, &turn) in turns.iter().enumerate() {
        attempt.run_turn(turn, &turns[at + 1..], false).await?;
        if attempt.tab.observations.has_navigated {
            leftovers.forget_answers();
        }
        leftovers.require_own_answer(attempt, turn).await?;
    }
    let Some(lookup) = &stage.lookup else { return Ok(()) };
    let outcome = lookup::find(attempt, lookup, lookup.row.iter(), false).await?;
    outcome.reasons.into_iter().next().map_or(Ok(()), |reason| Err(reason.cause.at("lookup").into()))
}

impl<'a> Worker<'a> {
    pub fn new(run: &'a Run) -> Self {
        Self {
            run,
            session: JobSession::new(run),
            leftovers: Leftovers::default(),
            would_see_update: false,
            has_held_request: false,
        }
    }

    pub fn into_tab(self) -> Option<JobTab> {
        self.session.tab
    }

    async fn send(&mut self, held: &Held<'_>, stage: &Stage) -> Result<Tried, StopReason> {
        let (run, kept, cells) = (self.run, &held.state.kept, held.state.visit.cells.clone());
        let only = |event| Ok(Tried { events: vec![event], lesson: None, was_compared: false });
        if let Err(unusable) = stage.check_cells(held.cells, Some((kept, run.setting()))) {
            return only(Event::Failed { reasons: vec![unusable.into()], is_final: true });
        }
        let mut attempt = Attempt::new(run, self.session.ready().await?, held.cells, kept.clone());
        if !stage.commits() {
            return only(match read(&mut attempt, stage, &mut self.leftovers).await {
                Ok(()) => Event::Read { stage: stage.id.clone(), cells, kept: attempt.kept },
                Err(failure) => Event::Failed { reasons: vec![attempt.explained(*failure.reason)], is_final: false },
            });
        }
        let learned = run.log.lock().await.ledger.learned.get(&stage.version).cloned().unwrap_or_default();
        let witness = Witness::new(&run.job, stage, held.cells, kept, learned);
        let has_lookup = if stage.id == StageId::Update { self.would_see_update } else { stage.lookup.is_some() };
        let hurries = self.has_held_request && held.state.visit.failures == 0;
        Commit {
            attempt: &mut attempt,
            stage,
            at: held.at,
            cells,
            has_lookup,
            witness,
            hurries,
            has_begun: false,
            seen: None,
        }
        .run(&mut self.leftovers)
        .await
    }

    async fn look_once(
        &mut self,
        held: &Held<'_>,
        lookup: &Lookup,
        by_key: bool,
    ) -> Result<(LookupOutcome, Kept), StopReason> {
        let job = &self.run.job;
        let mut attempt = Attempt::new(self.run, self.session.ready().await?, held.cells, held.state.kept.clone());
        let look = async {
            if !by_key {
                return lookup::find(&mut attempt, lookup, lookup.row.iter(), false).await;
            }
            let outcome = lookup::find(&mut attempt, lookup, job.key_in_lookup(), true).await?;
            if outcome.result == LookupResult::Found(1) && job.stage(&StageId::Update).is_some() {
                if outcome.has_turned_pages {
                    attempt.run(&lookup.steps).await?;
                }
                let new_cells = lookup::sought(&attempt, lookup.row.iter())?;
                self.would_see_update = lookup::shown_rows(&mut attempt, &new_cells).await?.matches == 0;
            }
            Ok(outcome)
        };
        let outcome = look.await.unwrap_or_else(LookupOutcome::failed);
        let kept = if matches!(outcome.result, LookupResult::Found(_)) { attempt.kept } else { Kept::new() };
        Ok((outcome, kept))
    }

    /// One that shows nothing may have met a session that has expired, and gets a second try after `setup`.
    async fn look(&mut self, held: &Held<'_>, id: &StageId, by_key: bool) -> Result<Event, StopReason> {
        let Some(lookup) = self.run.job.lookup_of(id) else { return Err(StopReason::Bug) };
        let mut looked = self.look_once(held, lookup, by_key).await?;
        if looked.0.result == LookupResult::Inconclusive {
            self.session.doubt_secrets().await;
            self.session.needs_setup = true;
            looked = self.look_once(held, lookup, by_key).await?;
        }
        let (LookupOutcome { result, reasons, .. }, kept) = looked;
        Ok(if by_key {
            Event::Searched { result, kept, reasons }
        } else {
            Event::LookedUp { stage: id.clone(), result, kept, reasons }
        })
    }

    async fn picture(&mut self) -> Option<String> {
        self.session.live_tab()?.picture().await
    }

    /// What a try that did not end well asks of the tab. Gives a picture of the page as the try left it.
    async fn after_try(&mut self, events: &mut [Event]) -> Option<String> {
        match events.last_mut()? {
            Event::Failed { is_final: true, .. } | Event::Read { .. } => return None,
            Event::Observed { evidence, .. } if evidence.verdict() == Verdict::Done => return None,
            Event::Failed { reasons, .. } => {
                reasons.extend(
                    self.session.setup_failure.iter().flat_map(|failure| [Cause::SetupFailed.into(), failure.clone()]),
                );
                self.session.needs_setup = true;
            }
            Event::Rehearsed { .. } | Event::PartlySent { .. } => self.session.needs_setup = true,
            _ => {}
        }
        self.session.doubt_secrets().await;
        self.picture().await
    }

    async fn end_row(&mut self) {
        if let Some(tab) = self.session.live_tab() {
            tab.end_row().await;
        }
    }

    async fn work_on(&mut self, at: usize, cells: &Cells, picture: &mut Option<String>) -> Result<(), StopReason> {
        let (run, mut lesson) = (self.run, None::<(StageId, Lesson)>);
        loop {
            let state = run.log.lock().await.board.records[at].state.clone();
            if let Some((_, lesson)) = lesson.take_if(|(stage, _)| state.progress(stage) == Progress::Done) {
                run.sign_in.note_success();
                run.log.lock().await.learn(lesson).await?;
            }
            let held = Held { at, cells, state: &state };
            let events = match machine::next(&run.job, &state) {
                Action::Finish => return Ok(()),
                Action::Search => vec![self.look(&held, &StageId::First, true).await?],
                Action::LookUp(id) => vec![self.look(&held, &id, false).await?],
                Action::Send(id) => {
                    let mut tried = self.send(&held, run.job.stage(&id).ok_or(StopReason::Bug)?).await?;
                    self.has_held_request = tried.was_compared;
                    *picture = self.after_try(&mut tried.events).await;
                    lesson = tried.lesson.map(|lesson| (id, lesson));
                    tried.events
                }
            };
            for event in events {
                run.log.lock().await.record(at, event).await?;
            }
        }
    }

    pub async fn take(&mut self, at: usize) -> Result<(), StopReason> {
        let run = self.run;
        let (cells, key) = {
            let record = &run.log.lock().await.board.records[at].record;
            (record.cells(&run.job, &run.sheet), record.key.clone())
        };
        let mut picture = None;
        let worked = self.work_on(at, &cells, &mut picture).await;
        let standing = run.log.lock().await.board.records[at].standing(&run.job);
        let is_good = matches!(standing.status, Status::Done | Status::Skipped);
        if !is_good && picture.is_none() && run.screenshots.read(&key).is_none() {
            picture = self.picture().await;
        }
        if is_good || picture.is_some() {
            let screenshots = run.screenshots.clone();
            off_thread(move || screenshots.replace(&key, picture.filter(|_| !is_good))).await;
        }
        self.end_row().await;
        worked
    }
}
