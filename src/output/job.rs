//! What the `job` tool gives back. The field names are the public ones.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Done,
    NotSent,
    Rejected,
    Unknown,
    Duplicate,
    Waiting,
    Skipped,
    Partial,
}

impl Status {
    pub const ALL: [Self; 8] = [
        Self::Done,
        Self::Partial,
        Self::NotSent,
        Self::Rejected,
        Self::Unknown,
        Self::Duplicate,
        Self::Skipped,
        Self::Waiting,
    ];

    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    done: usize,
    not_sent: usize,
    rejected: usize,
    unknown: usize,
    duplicate: usize,
    waiting: usize,
    skipped: usize,
    partial: usize,
}

impl Counts {
    pub fn of_mut(&mut self, status: Status) -> &mut usize {
        match status {
            Status::Done => &mut self.done,
            Status::NotSent => &mut self.not_sent,
            Status::Rejected => &mut self.rejected,
            Status::Unknown => &mut self.unknown,
            Status::Duplicate => &mut self.duplicate,
            Status::Waiting => &mut self.waiting,
            Status::Skipped => &mut self.skipped,
            Status::Partial => &mut self.partial,
        }
    }

    pub fn total(&self) -> usize {
        Status::ALL.map(|status| self.of(status)).iter().sum()
    }

    pub fn of(&self, status: Status) -> usize {
        *self.clone().of_mut(status)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem {
    pub row: usize,
    pub status: Status,
    pub message: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    pub running: bool,
    pub total: usize,
    pub counts: Counts,
    pub problems: Vec<Problem>,
    /// Null until the run has ended.
    pub results: Option<String>,
    pub report: Option<String>,
    /// Why the run ended before its last row, or left a file unwritten.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<String>,
    /// In a dry run, the rows that got as far as their commit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rehearsed: Option<usize>,
    /// The columns that no held request was seen to carry. It is left out until a row is done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unchecked: Option<Vec<String>>,
    /// What a person is to do now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asking: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedJob {
    pub path: String,
    pub columns: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ListedJob {
    pub name: String,
    pub about: String,
    pub columns: Vec<String>,
    /// Why its file cannot be run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Draft {
    pub steps: Vec<Map<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<Map<String, Value>>,
    /// The same, sorted into a job's parts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<Map<String, Value>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recorded {
    pub running: bool,
    /// Null until the person has finished.
    pub path: Option<String>,
    pub columns: Vec<String>,
    pub unused: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum JobOutput {
    Summary(Summary),
    Recorded(Recorded),
    Saved(SavedJob),
    Draft(Draft),
    List { jobs: Vec<ListedJob> },
}
