//! A record's state, what each event makes of it, and what is to be done next.

use std::collections::BTreeMap;

use super::{
    event::{Event, LookupResult, Progress},
    reason::{Cause, Reason},
    verdict::Verdict,
};
use crate::jobs::{
    definition::{
        job::{Existing, Job},
        stage::StageId,
        template::Kept,
    },
    input::key::Fingerprint,
};

/// A try that sent nothing gets a second, after `setup` has run again.
const TRIES: u8 = 2;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StageState {
    pub progress: Progress,
    /// As they were sent.
    pub cells: Fingerprint,
    pub reasons: Vec<Reason>,
    /// The page refused it in words, beside a confirmation. A lookup that does not find it then settles that.
    pub seems_refused: bool,
    pub has_lookup: bool,
}

/// What holds for one run only.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Visit {
    pub cells: Fingerprint,
    pub had_failed: bool,
    /// `retry` allows one commit.
    pub may_resend: bool,
    pub was_set_aside: bool,
    pub was_refused: bool,
    pub failures: u8,
    /// Why the latest try, lookup or search came to nothing.
    pub reasons: Vec<Reason>,
    pub lookup: Option<LookupResult>,
    pub search: Option<LookupResult>,
    pub is_rehearsed: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub stages: BTreeMap<StageId, StageState>,
    pub kept: Kept,
    pub is_set_aside: bool,
    /// Its latest try or commit did not end well.
    pub has_failed: bool,
    /// How often a lookup found what was sent.
    pub copies: usize,
    /// What a withdrawal puts back: the stage, its state, and the retry.
    before_commit: Option<Box<(StageId, Option<StageState>, bool)>>,
    pub visit: Visit,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Send(StageId),
    LookUp(StageId),
    Search,
    Finish,
}

impl State {
    /// Whether the application may have something of it.
    pub fn may_be_stored(&self) -> bool {
        self.is_set_aside
            || self.stages.values().any(|stage| !matches!(stage.progress, Progress::Unsent | Progress::Refused))
    }

    /// An update is due again whenever the cells are others than it was sent with.
    pub fn progress(&self, id: &StageId) -> Progress {
        let is_current = |stage: &&StageState| *id != StageId::Update || !self.visit.cells.has_news_since(&stage.cells);
        self.stages.get(id).filter(is_current).map_or(Progress::Unsent, |stage| stage.progress)
    }

    /// The first stage that is not done.
    pub fn current_stage(&self, job: &Job) -> Option<StageId> {
        let (first, update) = (self.stages.get(&StageId::First), self.stages.get(&StageId::Update));
        let Some(latest) = update.or(first.filter(|first| first.progress == Progress::Done)) else {
            return Some(StageId::First);
        };
        let has_changed = job.existing == Some(Existing::Update) && self.visit.cells.has_news_since(&latest.cells);
        if latest.progress != Progress::Done || has_changed {
            return Some(StageId::Update);
        }
        let mut further = job.stages.iter().map(|stage| &stage.id).filter(|id| matches!(id, StageId::Then(_)));
        further.find(|id| self.progress(id) != Progress::Done).cloned()
    }

    fn settle(&mut self, id: &StageId, progress: Progress) {
        let stage = self.stages.entry(id.clone()).or_default();
        stage.progress = progress;
        (self.has_failed, self.before_commit) = (progress != Progress::Done, None);
        self.visit.was_refused = progress == Progress::Refused;
        if progress == Progress::Done {
            stage.reasons.clear();
            (self.visit.failures, self.visit.lookup, self.visit.search, self.visit.reasons) =
                (0, None, None, Vec::new());
        }
    }

    fn begin(&mut self, id: StageId, stage: StageState) {
        let before = self.stages.insert(id.clone(), stage);
        self.before_commit = Some(Box::new((id, before, std::mem::take(&mut self.visit.may_resend))));
        (self.visit.lookup, self.visit.reasons, self.has_failed) = (None, Vec::new(), true);
    }

    fn withdraw(&mut self) {
        let Some((id, before, may_resend)) = self.before_commit.take().map(|before| *before) else { return };
        self.stages.remove(&id);
        self.stages.extend(before.map(|before| (id, before)));
        self.visit.may_resend = may_resend;
    }

    fn note_lookup(&mut self, id: &StageId, result: LookupResult) {
        self.visit.lookup = Some(result);
        let stage = self.stages.get(id).cloned().unwrap_or_default();
        match (result, stage.progress) {
            (_, Progress::PartlySent) => {}
            (LookupResult::Found(count), progress) => {
                self.copies = count;
                self.settle(id, Progress::Done);
                // A person's entry has no commit to say which cells it had.
                if progress != Progress::Sent {
                    let cells = self.visit.cells.clone();
                    self.stages.entry(id.clone()).and_modify(|stage| stage.cells = cells);
                }
            }
            (LookupResult::Absent, Progress::Sent) if stage.seems_refused => self.settle(id, Progress::Refused),
            _ => {}
        }
    }
}

pub fn apply(mut state: State, event: Event) -> State {
    match event {
        Event::RunBegan { cells } => {
            (state.visit, state.before_commit) =
                (Visit { cells, had_failed: state.has_failed, ..Visit::default() }, None);
        }
        Event::SetAside => state.is_set_aside = true,
        Event::Retry => {
            (state.visit.may_resend, state.visit.was_set_aside) = (true, std::mem::take(&mut state.is_set_aside))
        }
        Event::CarriedOver { progress, cells, reasons, kept } => {
            state.stages.insert(
                StageId::First,
                StageState { progress, cells, reasons, has_lookup: true, ..StageState::default() },
            );
            (state.kept, state.has_failed) = (kept, progress != Progress::Done);
        }
        Event::CommitBegan { stage, cells, has_lookup } => {
            let reasons = vec![Cause::CutOff.at("commit")];
            state.begin(
                stage,
                StageState { progress: Progress::Sent, cells, reasons, has_lookup, ..StageState::default() },
            );
        }
        Event::CommitWithdrawn => state.withdraw(),
        Event::Failed { reasons, is_final } => {
            let failures = if is_final { TRIES } else { state.visit.failures.saturating_add(1) };
            (state.visit.failures, state.visit.reasons, state.visit.search, state.has_failed) =
                (failures, reasons, None, true);
        }
        Event::Observed { stage: id, evidence, reasons, kept } => {
            let stage = state.stages.entry(id.clone()).or_default();
            (stage.seems_refused, stage.reasons) = (evidence.allows_refusal(), reasons);
            let progress = match evidence.verdict() {
                Verdict::Done if !stage.has_lookup => Progress::Done,
                Verdict::Rejected => Progress::Refused,
                _ => Progress::Sent,
            };
            state.kept.extend(kept);
            state.settle(&id, progress);
        }
        Event::PartlySent { stage, cells, reasons } => {
            state.begin(
                stage,
                StageState {
                    progress: Progress::PartlySent,
                    cells,
                    reasons,
                    has_lookup: true,
                    ..StageState::default()
                },
            );
        }
        Event::Read { stage, cells, kept } => {
            state.stages.insert(stage.clone(), StageState { cells, ..StageState::default() });
            state.kept.extend(kept);
            state.settle(&stage, Progress::Done);
        }
        Event::LookedUp { stage, result, kept, reasons } => {
            state.kept.extend(kept);
            state.visit.reasons = reasons;
            state.note_lookup(&stage, result);
        }
        Event::Searched { result, kept, reasons } => {
            state.kept.extend(kept);
            state.has_failed |=
                result == LookupResult::Inconclusive || (result == LookupResult::Absent && state.may_be_stored());
            (state.visit.search, state.visit.reasons) = (Some(result), reasons);
        }
        Event::Rehearsed { kept } => {
            state.kept.extend(kept);
            state.visit.is_rehearsed = true;
        }
    }
    state
}

/// None where the stage may be sent.
fn before_sending(job: &Job, state: &State, id: &StageId) -> Option<Action> {
    let (visit, stage) = (&state.visit, state.stages.get(id));
    // The job may have got its lookup since. That of an update shows nothing where the new cells were there before.
    let has_lookup =
        job.lookup_of(id).is_some() && (*id != StageId::Update || stage.is_some_and(|stage| stage.has_lookup));
    let look_up = Some(Action::LookUp(id.clone())).filter(|_| has_lookup && visit.lookup.is_none());
    let finish_unless = |may_send: bool| (!may_send).then_some(Action::Finish);
    let may_resend = visit.may_resend && (!has_lookup || visit.lookup == Some(LookupResult::Absent));
    match state.progress(id) {
        Progress::Sent => look_up.or(finish_unless(may_resend)),
        Progress::PartlySent => look_up.filter(|_| visit.may_resend).or(finish_unless(may_resend)),
        Progress::Refused => {
            let is_mended =
                matches!(id, StageId::Then(_)) || stage.is_some_and(|stage| visit.cells.has_news_since(&stage.cells));
            finish_unless(visit.may_resend || (is_mended && !visit.was_refused))
        }
        Progress::Unsent => look_up.filter(|_| visit.was_set_aside && visit.may_resend && job.existing.is_none()),
        Progress::Done => Some(Action::Finish),
    }
}

pub fn next(job: &Job, state: &State) -> Action {
    let is_over = state.is_set_aside || state.visit.failures >= TRIES || state.visit.is_rehearsed;
    let Some(id) = state.current_stage(job).filter(|id| !is_over && job.stage(id).is_some()) else {
        return Action::Finish;
    };
    if let Some(action) = before_sending(job, state, &id) {
        return action;
    }
    match (job.existing.filter(|_| !matches!(id, StageId::Then(_))), state.visit.search) {
        (None, _) => Action::Send(id),
        (Some(_), None) => Action::Search,
        (Some(Existing::Update), Some(LookupResult::Found(1))) => Action::Send(StageId::Update),
        (Some(_), Some(LookupResult::Absent)) if id == StageId::First => Action::Send(id),
        _ => Action::Finish,
    }
}
