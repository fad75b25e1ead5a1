//! Walks every order of events and crashes for one record, beside an observer that keeps its own account.

use std::{
    collections::{BTreeMap, HashSet},
    hash::{Hash, Hasher},
};

use serde_json::{Value, json};

use super::{
    event::{Event, LookupResult, Progress},
    machine::{Action, State, apply, next},
    standing,
    verdict::{Evidence, RequestOutcome},
};
use crate::{
    jobs::{
        definition::{job::Job, stage::StageId, template::Kept},
        input::key::Fingerprint,
    },
    output::job::Status,
};

#[derive(Clone, Debug, Default, PartialEq)]
struct World {
    state: State,
    /// What a new process would read from the ledger.
    from_ledger: State,
    /// The version of the cells with which each stage may be stored.
    stored: BTreeMap<StageId, u32>,
    /// Those for which both witnesses, or a lookup, have said so.
    shown: BTreeMap<StageId, u32>,
    /// Its latest commit was refused in words, and its request not lost.
    refused: Option<StageId>,
    has_retry: bool,
    cells: u32,
}

impl Eq for World {}

impl Hash for World {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let visit = &self.state.visit;
        self.state.stages.values().for_each(|stage| (stage.progress as u8, stage.has_lookup).hash(hasher));
        (&self.stored.values().collect::<Vec<_>>(), self.shown.len(), self.has_retry, self.cells).hash(hasher);
        (self.state.is_set_aside, visit.failures, visit.lookup.is_some(), visit.search.is_some()).hash(hasher);
    }
}

fn fingerprint(version: u32) -> Fingerprint {
    Fingerprint(vec![(1, version)])
}

impl World {
    fn after(mut self, event: Event) -> Self {
        if !matches!(event, Event::RunBegan { .. } | Event::Rehearsed { .. }) {
            self.from_ledger = apply(self.from_ledger, event.clone());
        }
        Self { state: apply(self.state, event), ..self }
    }

    /// A crash or the run's end, and each way to begin the next.
    fn next_runs(&self) -> Vec<Self> {
        let begun = |cells| {
            Self { state: self.from_ledger.clone(), has_retry: false, cells, ..self.clone() }
                .after(Event::RunBegan { cells: fingerprint(cells) })
        };
        [0, 1]
            .map(begun)
            .into_iter()
            .flat_map(|world| {
                [
                    Self { has_retry: true, ..world.clone() }.after(Event::Retry),
                    world.clone().after(Event::SetAside),
                    world,
                ]
            })
            .collect()
    }

    fn sends(&self, job: &Job, stage: &StageId) -> Vec<Self> {
        let is_new_update = *stage == StageId::Update && self.stored.get(stage) != Some(&self.cells);
        assert!(!self.stored.contains_key(stage) || is_new_update || self.has_retry, "sent twice: {self:?}");
        assert!(!self.state.is_set_aside && (!matches!(stage, StageId::Then(_)) || !self.shown.is_empty()), "{self:?}");
        let (cells, failed) = (fingerprint(self.cells), Event::Failed { reasons: Vec::new(), is_final: false });
        let mut left = Self { has_retry: false, refused: None, ..self.clone() };
        left.stored.insert(stage.clone(), self.cells);
        left.shown.remove(stage);
        let partly = Event::PartlySent { stage: stage.clone(), cells: cells.clone(), reasons: Vec::new() };
        let mut all = vec![self.clone().after(failed.clone()), left.clone().after(partly.clone())];
        let may_have_lookup = job.lookup_of(stage).is_some();
        for has_lookup in [may_have_lookup, may_have_lookup && *stage != StageId::Update] {
            let began = Event::CommitBegan { stage: stage.clone(), cells: cells.clone(), has_lookup };
            let left = left.clone().after(began.clone());
            all.extend(left.next_runs());
            all.extend([
                self.clone().after(began).after(Event::CommitWithdrawn).after(failed.clone()),
                left.clone().after(partly.clone()),
            ]);
            for (is_confirmed, was_refused) in [(false, false), (true, false), (false, true), (true, true)] {
                for request in [
                    RequestOutcome::Missing,
                    RequestOutcome::Accepted,
                    RequestOutcome::TurnedDown,
                    RequestOutcome::Lost,
                ] {
                    let mut world = left.clone();
                    let is_refused = was_refused && request != RequestOutcome::Lost;
                    if is_refused && (!is_confirmed || request == RequestOutcome::TurnedDown) {
                        world.stored.remove(stage);
                    } else if is_confirmed && !was_refused && request == RequestOutcome::Accepted && !has_lookup {
                        world.shown.insert(stage.clone(), self.cells);
                    }
                    world.refused = is_refused.then(|| stage.clone());
                    let evidence = Evidence { is_confirmed, was_refused, request, has_alarm: false };
                    all.push(world.after(Event::Observed {
                        stage: stage.clone(),
                        evidence,
                        reasons: Vec::new(),
                        kept: Kept::new(),
                    }));
                }
            }
        }
        all
    }

    fn looks_up(&self, stage: &StageId, result: LookupResult) -> Self {
        let mut world = self.clone();
        match result {
            LookupResult::Found(_) => drop(world.shown.insert(stage.clone(), self.cells)),
            LookupResult::Absent if self.refused.as_ref() == Some(stage) => drop(world.stored.remove(stage)),
            // A list that failed is no proof of absence, so it takes the retry's leave away.
            LookupResult::Inconclusive => world.has_retry &= !self.stored.contains_key(stage),
            LookupResult::Absent => {}
        }
        world.after(Event::LookedUp { stage: stage.clone(), result, kept: Kept::new(), reasons: Vec::new() })
    }

    fn steps(&self, job: &Job) -> Vec<Self> {
        let results =
            [LookupResult::Found(1), LookupResult::Found(2), LookupResult::Absent, LookupResult::Inconclusive];
        match next(job, &self.state) {
            Action::Send(stage) => self.sends(job, &stage),
            Action::LookUp(stage) => results[1..].iter().map(|result| self.looks_up(&stage, *result)).collect(),
            Action::Search => results
                .map(|result| self.clone().after(Event::Searched { result, kept: Kept::new(), reasons: Vec::new() }))
                .into(),
            Action::Finish => Vec::new(),
        }
    }

    fn assert_honest(&self, job: &Job) {
        let status = standing::of(job, &self.state).status;
        let is_entered = self.shown.contains_key(&StageId::First) || self.shown.contains_key(&StageId::Update);
        let is_through =
            job.stages.iter().all(|stage| !matches!(stage.id, StageId::Then(_)) || self.shown.contains_key(&stage.id));
        assert!(status != Status::Done || (is_entered && is_through), "done without evidence: {self:?}");
        let is_in_doubt = |stage| self.stored.contains_key(stage) && !self.shown.contains_key(stage);
        let stage = self
            .state
            .current_stage(job)
            .filter(|stage| *stage != StageId::Update || self.stored.get(stage) == Some(&self.cells));
        assert!(
            !stage.as_ref().is_some_and(is_in_doubt) || matches!(status, Status::Unknown | Status::Skipped),
            "{status:?}: {self:?}"
        );
    }
}

impl World {
    /// Without what only goes into sentences and into the rule of three failures, which would multiply the states.
    fn essence(mut self) -> Self {
        self.from_ledger = apply(self.from_ledger, Event::RunBegan { cells: Fingerprint::default() });
        for state in [&mut self.state, &mut self.from_ledger] {
            (state.has_failed, state.visit.had_failed, state.copies) = (false, false, 0);
            for (id, stage) in &mut state.stages {
                stage.reasons.clear();
                stage.seems_refused &= stage.progress == Progress::Sent;
                stage.has_lookup &= matches!(stage.progress, Progress::Sent | Progress::PartlySent);
                if matches!(id, StageId::Then(_)) {
                    stage.cells = Fingerprint::default();
                }
            }
        }
        // Only an update goes by the cells that it was sent with.
        self.stored.iter_mut().filter(|(id, _)| **id != StageId::Update).for_each(|(_, cells)| *cells = 0);
        self.shown.values_mut().for_each(|cells| *cells = 0);
        self
    }
}

fn walk(job: &Value) -> usize {
    let job = Job::parse(job).unwrap();
    let (mut seen, mut statuses, mut open) = (HashSet::new(), HashSet::new(), vec![World::default()]);
    while let Some(world) = open.pop() {
        let has_begun = world.state.visit.cells != Fingerprint::default();
        let steps = if has_begun { world.steps(&job) } else { Vec::new() };
        for world in steps.into_iter().chain(world.next_runs()).map(World::essence) {
            if seen.insert(world.clone()) {
                world.assert_honest(&job);
                statuses.insert(standing::of(&job, &world.state).status.name());
                open.push(world);
            }
        }
        assert!(seen.len() < 200_000, "the states do not come to an end");
    }
    assert!(["done", "unknown", "rejected", "not_sent", "skipped"].iter().all(|status| statuses.contains(*status)));
    seen.len()
}

#[test]
fn no_order_of_events_and_crashes_sends_a_stage_twice_or_calls_it_done_unseen() {
    let commit = json!([{"action": "click", "target": "Save"}]);
    let lookup = json!({"steps": [{"action": "navigate", "url": "http://a.test/"}], "row": ["{{A}}"]});
    for job in [
        json!({"commit": commit}),
        json!({"commit": commit, "lookup": lookup}),
        json!({"commit": commit, "lookup": lookup, "existing": "skip"}),
        json!({"commit": commit, "lookup": lookup, "existing": {"commit": commit}}),
        json!({"commit": commit, "then": [{"name": "post", "commit": commit, "lookup": lookup}]}),
        json!({"commit": commit, "lookup": lookup, "existing": {"commit": commit}, "then": [{"name": "post", "commit": commit}]}),
    ] {
        println!("{} states of {job}", walk(&job));
    }
}
