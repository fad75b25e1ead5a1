//! What may count as a sign that a commit worked, and the verdict on all that was seen.

use super::step::ReadyStep;
use crate::{
    output::job::Status,
    page::op::{Condition, Locator, Op, Target, TextRequest},
};

/// What a step of `confirm` waits for that can be new after a commit.
pub fn conditions_of(step: &ReadyStep) -> Vec<Condition> {
    match step.op() {
        _ if step.optional => Vec::new(),
        Some(Op::Wait(wait)) => wait
            .conditions
            .iter()
            .filter(|each| !matches!(each, Condition::Loaded | Condition::Idle))
            .cloned()
            .collect(),
        Some(Op::Text(TextRequest { target: Some(Target { locator: locator @ Locator::Css(_), .. }), .. })) => {
            vec![Condition::Element { locator: locator.clone(), shown: true }]
        }
        _ => Vec::new(),
    }
}

pub fn may_show_success(step: &ReadyStep) -> bool {
    !conditions_of(step).is_empty() || (!step.optional && matches!(step.op(), Some(Op::Download { .. })))
}

/// All that was observed after a commit began.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    /// Every step of `confirm` worked, and one of them saw something that was not there before.
    pub is_confirmed: bool,
    /// The page answered with an error as well, or its server refused a request.
    pub is_contradicted: bool,
    pub was_refused: bool,
    /// The request that sent the row failed, whatever the page says.
    pub has_failed_request: bool,
    /// None where the job has no lookup, or it could not be run.
    pub was_found: Option<bool>,
    pub has_lookup: bool,
}

impl Evidence {
    /// A refusal alone needs no lookup, which might find an older record of the same name.
    pub fn is_plain_refusal(self) -> bool {
        self.was_refused && !self.is_confirmed && !self.has_failed_request
    }

    pub fn verdict(self) -> Status {
        match self {
            _ if self.is_plain_refusal() => Status::Rejected,
            Self { was_found: Some(true), .. } => Status::Done,
            Self { was_refused: true, was_found: Some(false), .. } => Status::Rejected,
            Self { is_contradicted: true, .. } => Status::Unknown,
            Self { is_confirmed: true, was_refused: false, has_failed_request: false, has_lookup: false, .. } => {
                Status::Done
            }
            _ => Status::Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_done_only_on_evidence_that_nothing_contradicts() {
        let confirmed = Evidence { is_confirmed: true, ..Evidence::default() };
        let with_lookup = |evidence, was_found| Evidence { has_lookup: true, was_found, ..evidence };
        let refused = Evidence { was_refused: true, ..Evidence::default() };
        for (evidence, status) in [
            (Evidence::default(), Status::Unknown),
            (confirmed, Status::Done),
            (Evidence { has_failed_request: true, ..confirmed }, Status::Unknown),
            (Evidence { was_refused: true, ..confirmed }, Status::Unknown),
            (Evidence { is_contradicted: true, ..confirmed }, Status::Unknown),
            (with_lookup(Evidence { is_contradicted: true, ..confirmed }, Some(true)), Status::Done),
            (with_lookup(confirmed, None), Status::Unknown),
            (with_lookup(confirmed, Some(false)), Status::Unknown),
            (with_lookup(Evidence::default(), Some(true)), Status::Done),
            (with_lookup(refused, Some(true)), Status::Rejected),
            // A gateway may give up on a server that goes on to store the row.
            (Evidence { has_failed_request: true, ..refused }, Status::Unknown),
        ] {
            assert_eq!(evidence.verdict(), status);
        }
    }
}
