//! What can happen to a record. The ledger holds all but the first and the last.

use serde::{Deserialize, Serialize};

use super::{reason::Reason, verdict::Evidence};
use crate::jobs::{
    definition::{stage::StageId, template::Kept},
    input::key::Fingerprint,
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LookupResult {
    /// This many times.
    Found(usize),
    Absent,
    Inconclusive,
}

/// Where one stage of a record stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    #[default]
    Unsent,
    /// It may be stored.
    Sent,
    /// A part of it, or a wrong value, may be stored. No lookup can tell that.
    PartlySent,
    Refused,
    Done,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// With the record's cells as they are now.
    RunBegan {
        cells: Fingerprint,
    },
    /// A person has entered or settled it.
    SetAside,
    Retry,
    /// From a ledger in format 1.
    CarriedOver {
        progress: Progress,
        cells: Fingerprint,
        reasons: Vec<Reason>,
        kept: Kept,
    },
    /// It is on the disk before the commit's first input. `has_lookup` says that a lookup can tell what became of it.
    CommitBegan {
        stage: StageId,
        cells: Fingerprint,
        has_lookup: bool,
    },
    /// That commit was seen to send nothing.
    CommitWithdrawn,
    /// A try ended with nothing sent. With `is_final`, another would end alike.
    Failed {
        #[serde(skip)]
        reasons: Vec<Reason>,
        #[serde(skip)]
        is_final: bool,
    },
    Observed {
        stage: StageId,
        evidence: Evidence,
        reasons: Vec<Reason>,
        kept: Kept,
    },
    PartlySent {
        stage: StageId,
        cells: Fingerprint,
        reasons: Vec<Reason>,
    },
    /// A stage without a commit has run.
    Read {
        stage: StageId,
        cells: Fingerprint,
        kept: Kept,
    },
    LookedUp {
        stage: StageId,
        result: LookupResult,
        kept: Kept,
        #[serde(skip)]
        reasons: Vec<Reason>,
    },
    /// By the key alone, for `existing`.
    Searched {
        result: LookupResult,
        kept: Kept,
        #[serde(skip)]
        reasons: Vec<Reason>,
    },
    Rehearsed {
        kept: Kept,
    },
}

impl Event {
    /// Those that the ledger keeps.
    pub fn lasting_reasons(&mut self) -> &mut [Reason] {
        match self {
            Event::CarriedOver { reasons, .. }
            | Event::Observed { reasons, .. }
            | Event::PartlySent { reasons, .. } => reasons,
            _ => &mut [],
        }
    }
}
