//! Why a record stands where it does, and why a run stopped. `report::wording` makes the sentences.

use serde::{Deserialize, Serialize};

use crate::{
    error::Code,
    jobs::definition::{stage::Unusable, value::BadCell},
    page::{report::Undone, wire::Difference},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reason {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub step: String,
    /// Of the record's lines, from 1. 0 is none.
    #[serde(skip)]
    pub line: usize,
    pub cause: Cause,
    /// The page's own messages.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub page_says: Vec<String>,
}

/// A step that did not work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepError {
    pub code: Code,
    /// As the job names it.
    pub target: String,
    /// Each column that the step uses, with its cell.
    pub cells: Vec<(String, String)>,
    /// The engine's words.
    pub detail: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Awaited {
    Text(String),
    TextToGo(String),
    Element,
    ElementToGo,
    Address,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RequestFault {
    Status(u16),
    NoAnswer,
    SentToSignIn,
    /// With what it said.
    NotAccepted(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    // Of the sheet.
    Totals,
    Hidden,
    HiddenLine {
        row: usize,
    },
    TooManyLines,
    BlankKey,
    Overflow {
        row: usize,
    },
    BadCell(BadCell),
    Duplicate {
        row: usize,
        differs: bool,
    },
    // Of the ledger.
    ByHand,
    Respelled {
        row: usize,
    },
    Changed {
        columns: Vec<String>,
    },
    OtherJob(String),
    CutOff,
    /// The sentence of a ledger in format 1.
    Worded(String),
    // Of a try.
    Rehearsed,
    Step(Box<StepError>),
    ErrorPage {
        status: Option<u16>,
        error: Option<String>,
    },
    NothingToKeep {
        column: String,
    },
    StaleAnswer {
        column: String,
    },
    NobodyAnswered {
        text: String,
    },
    Inherited {
        column: String,
        target: String,
        held: String,
    },
    Rewritten(Undone),
    NothingPressed,
    RetryNotSent,
    SetupFailed,
    // Of the screen.
    Confirmed,
    NotSeen {
        awaited: Awaited,
        was_showing: bool,
    },
    NoNews,
    Refused,
    AlsoRefused,
    AlsoAlarm,
    // Of the request.
    Request {
        url: String,
        fault: RequestFault,
    },
    NoRequest,
    Differs {
        difference: Difference,
        was_dropped: bool,
    },
    PartlySent {
        url: String,
    },
    // Of the lookup.
    NotFound,
    ListUnread,
    LookupFailed,
    Exists,
    Several {
        count: usize,
    },
    Gone,
}

impl Cause {
    pub fn at(self, step: &str) -> Reason {
        Reason { step: step.into(), line: 0, cause: self, page_says: Vec::new() }
    }
}

impl From<Cause> for Reason {
    fn from(cause: Cause) -> Self {
        cause.at("")
    }
}

impl From<Unusable> for Reason {
    fn from(Unusable { step, line, cell }: Unusable) -> Self {
        Reason { line, ..Cause::BadCell(cell).at(&step) }
    }
}

impl Reason {
    /// All in it that may quote a cell.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        let own = match &mut self.cause {
            Cause::BadCell(BadCell { cell, .. }) => vec![cell],
            Cause::Step(error) => {
                error.cells.iter_mut().map(|(_, cell)| cell).chain([&mut error.target, &mut error.detail]).collect()
            }
            Cause::NotSeen { awaited: Awaited::Text(text) | Awaited::TextToGo(text), .. } | Cause::Worded(text) => {
                vec![text]
            }
            Cause::Rewritten(Undone { written, now, target }) => vec![written, now, target],
            Cause::Request { url, fault: RequestFault::NotAccepted(answer) } => vec![url, answer],
            Cause::Request { url, .. } | Cause::PartlySent { url } => vec![url],
            Cause::Differs { difference: Difference { wanted, found, .. }, .. } => {
                found.iter_mut().chain([wanted]).collect()
            }
            _ => Vec::new(),
        };
        own.into_iter().chain(&mut self.page_says).collect()
    }
}

#[derive(Clone, Debug)]
pub enum StopReason {
    Asked,
    Closed,
    ProcessEnded,
    Bug,
    Limit(usize),
    ThreeFailures {
        row: usize,
        reasons: Vec<Reason>,
    },
    Setup(Box<Reason>),
    SecretTurnedDown {
        name: String,
    },
    /// With the error's own words.
    Ledger(String),
    NoTab(String),
    Paused(String),
    TabLostInSetup(Option<Box<Reason>>),
}
