//! What the two witnesses of a commit, the screen and the request, show between them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RequestOutcome {
    /// None was seen to carry the row, and none is known to.
    #[default]
    Unseen,
    /// The one that is known to carry it never left.
    Missing,
    Accepted,
    /// It was answered below 500, and not well.
    TurnedDown,
    /// It broke, or got no answer or a server's error. The row may be stored.
    Lost,
}

/// All that was observed after a commit began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// Every step of `confirm` worked, and one of them saw something that was not there before.
    pub is_confirmed: bool,
    /// The page answered with an error as well.
    pub has_alarm: bool,
    /// The job's `rejected` appeared.
    pub was_refused: bool,
    pub request: RequestOutcome,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Done,
    Rejected,
    Unknown,
}

impl Evidence {
    /// A refusal beside a lost request proves nothing: a gateway may give up on a server that goes on to store the row.
    pub fn allows_refusal(self) -> bool {
        self.was_refused && self.request != RequestOutcome::Lost
    }

    /// Before any lookup. A plain refusal needs none, which might find an older record of the same name.
    pub fn verdict(self) -> Verdict {
        use RequestOutcome::*;
        match self {
            _ if self.allows_refusal() && (!self.is_confirmed || self.request == TurnedDown) => Verdict::Rejected,
            Self { is_confirmed: true, has_alarm: false, was_refused: false, request: Unseen | Accepted } => {
                Verdict::Done
            }
            _ => Verdict::Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{RequestOutcome::*, *};

    #[test]
    fn a_row_is_done_only_on_evidence_that_nothing_contradicts() {
        let confirmed = Evidence { is_confirmed: true, ..Evidence::default() };
        let refused = Evidence { was_refused: true, ..Evidence::default() };
        for (evidence, verdict) in [
            (Evidence::default(), Verdict::Unknown),
            (confirmed, Verdict::Done),
            (Evidence { request: Accepted, ..Evidence::default() }, Verdict::Unknown),
            (Evidence { request: Lost, ..confirmed }, Verdict::Unknown),
            (Evidence { request: Missing, ..confirmed }, Verdict::Unknown),
            (Evidence { request: TurnedDown, ..confirmed }, Verdict::Unknown),
            (Evidence { was_refused: true, ..confirmed }, Verdict::Unknown),
            (Evidence { has_alarm: true, ..confirmed }, Verdict::Unknown),
            (refused, Verdict::Rejected),
            (Evidence { request: TurnedDown, is_confirmed: true, ..refused }, Verdict::Rejected),
            (Evidence { request: Lost, ..refused }, Verdict::Unknown),
        ] {
            assert_eq!(evidence.verdict(), verdict, "{evidence:?}");
        }
    }
}
