//! The one place where a record's state becomes its status.

use super::{
    event::{LookupResult, Progress},
    machine::{self, Action, State},
    reason::{Cause, Reason},
};
use crate::{
    jobs::definition::{
        job::{Existing, Job},
        stage::StageId,
    },
    output::job::Status,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    pub status: Status,
    /// At which it stands, where that is not the first.
    pub stage: Option<StageId>,
    pub reasons: Vec<Reason>,
}

impl Standing {
    pub fn new(status: Status, reason: impl Into<Reason>) -> Self {
        Self { status, stage: None, reasons: vec![reason.into()] }
    }

    pub fn is_rehearsed(&self) -> bool {
        self.reasons.iter().any(|reason| reason.cause == Cause::Rehearsed)
    }

    /// Whether the user should hear of it.
    pub fn is_problem(&self) -> bool {
        !self.reasons.is_empty() && !self.is_rehearsed() && self.status != Status::Skipped
    }

    /// Whether it speaks against going on. A record that the application has twice does not.
    pub fn is_failure(&self) -> bool {
        let is_of_data = self.reasons.iter().any(|reason| matches!(reason.cause, Cause::Several { .. }));
        self.is_problem() && self.status != Status::Done && !is_of_data
    }
}

fn done(job: &Job, state: &State) -> Standing {
    let sent = state.stages.get(&StageId::Update).or(state.stages.get(&StageId::First));
    let changed = sent.map(|sent| state.visit.cells.changed_since(&sent.cells)).unwrap_or_default();
    let columns: Vec<_> = changed.iter().filter_map(|&at| job.columns.get(at).cloned()).collect();
    let notes = [
        (state.copies > 1).then_some(Cause::Several { count: state.copies }),
        (!columns.is_empty()).then_some(Cause::Changed { columns }),
    ];
    Standing { status: Status::Done, stage: None, reasons: notes.into_iter().flatten().map(Reason::from).collect() }
}

pub fn of(job: &Job, state: &State) -> Standing {
    let Some(id) = state.current_stage(job) else { return done(job, state) };
    let (visit, progress) = (&state.visit, state.progress(&id));
    let earlier = || state.stages.get(&id).map(|stage| stage.reasons.clone()).unwrap_or_default();
    let only = |cause: Cause| vec![cause.into()];
    let (status, reasons) = match (progress, visit.search) {
        _ if state.is_set_aside => (Status::Skipped, only(Cause::ByHand)),
        (_, Some(LookupResult::Found(1))) if job.existing == Some(Existing::Skip) => {
            (Status::Skipped, only(Cause::Exists))
        }
        (Progress::Sent | Progress::PartlySent, _) => {
            // That a retry sent nothing says nothing of the earlier commit.
            let retry = (visit.failures > 0 && visit.may_resend).then(|| Cause::RetryNotSent.into());
            (Status::Unknown, earlier().into_iter().chain(retry).chain(visit.reasons.clone()).collect())
        }
        _ if visit.is_rehearsed => (Status::NotSent, only(Cause::Rehearsed)),
        (_, Some(LookupResult::Found(count @ 2..))) => (Status::NotSent, only(Cause::Several { count })),
        (_, Some(LookupResult::Absent)) if id == StageId::Update => (Status::NotSent, only(Cause::Gone)),
        (Progress::Refused, _) if visit.was_refused => (Status::Rejected, earlier()),
        _ if visit.failures > 0 || visit.search == Some(LookupResult::Inconclusive) => {
            (Status::NotSent, visit.reasons.clone())
        }
        (Progress::Refused, _) if machine::next(job, state) == Action::Finish => (Status::Rejected, earlier()),
        _ => (Status::Waiting, Vec::new()),
    };
    let is_partial =
        matches!(id, StageId::Then(_)) && matches!(status, Status::NotSent | Status::Rejected | Status::Waiting);
    Standing {
        status: if is_partial { Status::Partial } else { status },
        stage: Some(id).filter(|id| *id != StageId::First),
        reasons,
    }
}
