//! What a page gives back. The field names are the public ones.

use std::{collections::BTreeMap, ops::Not};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    ids::TabId,
    op::{Answer, Locator},
    question::Reply,
};
use crate::{
    error::{Code, Error},
    files::Saved,
    text,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Report {
    Outcome(Box<Outcome>),
    Navigated(Navigated),
    Snapshot(Snapshot),
    Text(PageText),
    Image(Image),
    Download(DownloadReport),
    Console(ConsoleReport),
    Policy(PolicySet),
    Table(Table),
    Requests(RequestList),
    Exchange(Box<ExchangeReport>),
    Saved(Saved),
    PageTools(PageToolList),
    Reply { reply: Reply, page: Location, news: News },
}

/// A target that was seen to find the same element alone, and needs neither a ref nor a part of a name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LastingTarget {
    /// The ref or name that it stands for.
    pub given: String,
    pub locator: Locator,
    /// Where there are any, it needs one of these as `within`.
    pub rows: Vec<String>,
}

impl From<Outcome> for Report {
    fn from(outcome: Outcome) -> Self {
        Report::Outcome(Box::new(outcome))
    }
}

/// An operation that failed, and what its input had caused by then.
#[derive(Debug)]
pub struct Failed {
    pub error: Error,
    pub outcome: Option<Box<Outcome>>,
}

impl Failed {
    pub fn with_outcome(error: Error, outcome: Outcome) -> Self {
        Self { error, outcome: Some(Box::new(outcome)) }
    }
}

impl From<Error> for Failed {
    fn from(error: Error) -> Self {
        Self { error, outcome: None }
    }
}

impl From<Failed> for Error {
    fn from(failed: Failed) -> Self {
        failed.error
    }
}

/// A value that may not have been read, which is then said in so many words.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Known<T> {
    #[serde(rename = "unknown")]
    Unknown,
    #[serde(untagged)]
    Is(T),
}

impl<T> From<Option<T>> for Known<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Known::Unknown, Known::Is)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TabSummary {
    pub id: TabId,
    pub title: String,
    pub url: String,
}

impl TabSummary {
    pub fn new(id: TabId, title: &str, url: &str) -> Self {
        Self { id, title: text::shorten(title, 300), url: text::shorten(url, 2000) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Location {
    pub url: String,
    pub status: Option<u16>,
    /// Set where the browser shows its own error page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// An action, and all that came of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub tab: TabSummary,
    #[serde(flatten)]
    pub result: ActionResult,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub undone: Vec<Undone>,
    /// The validation messages and error alerts that the page shows after a submit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub navigation: Option<Location>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub loading: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub tab_closed: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pending_requests: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sent: Vec<SentRequest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<String>,
    #[serde(flatten)]
    pub news: News,
}

impl Outcome {
    pub fn new(tab: TabSummary, result: ActionResult, news: News) -> Self {
        Self {
            tab,
            result,
            undone: Vec::new(),
            errors: Vec::new(),
            navigation: None,
            loading: false,
            tab_closed: false,
            pending_requests: Vec::new(),
            sent: Vec::new(),
            changes: None,
            news,
        }
    }
}

/// What an action itself did, without its effects.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ActionResult {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// The row, item or dialog that `within` chose.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// The target or its row was found by a part of its name.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub partial: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recovered: Option<Recovered>,
    #[serde(flatten)]
    pub detail: Option<Detail>,
}

impl ActionResult {
    pub fn with(self, detail: Detail) -> Self {
        Self { detail: Some(detail), ..self }
    }

    /// The target, where its new state has been read back.
    pub fn verified_target(&self) -> Option<&str> {
        let is_verified = matches!(
            self.detail,
            Some(
                Detail::Wrote(WriteReport { matches: Known::Is(true), .. })
                    | Detail::Chosen { selected: Known::Is(_) }
                    | Detail::Checked { checked: Known::Is(_) }
            )
        );
        self.target.as_deref().filter(|_| is_verified)
    }
}

/// The step of the ladder that found a lost ref's twin, and the twin's ref.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recovered {
    pub step: String,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
}

/// The fields that only one kind of action has. Each kind is known by a field that no earlier one requires.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Detail {
    Wrote(WriteReport),
    Scrolled(Scrolled),
    Selected {
        values: Vec<String>,
    },
    Chosen {
        selected: Known<Vec<String>>,
    },
    TextSelected {
        selected_text: String,
    },
    Checked {
        checked: Known<bool>,
    },
    Uploaded {
        files: Known<Vec<String>>,
    },
    Dropped {
        onto: String,
    },
    Evaluated {
        result: Value,
        #[serde(default, skip_serializing_if = "Not::not")]
        truncated: bool,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WriteReport {
    pub written: String,
    pub readback: Option<String>,
    #[serde(rename = "match")]
    pub matches: Known<bool>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub reformatted: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub consumed: bool,
}

impl Detail {
    /// A value that is too long is cut as text.
    pub fn evaluated(value: Value, max_chars: usize) -> Self {
        let spelt = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let kept = text::prefix(&spelt, max_chars);
        let truncated = kept.len() < spelt.len();
        Detail::Evaluated { result: if truncated { kept.into() } else { value }, truncated }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PageToolList {
    pub tools: Vec<PageToolInfo>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PageToolInfo {
    pub name: String,
    pub description: String,
    pub input_schema: Value,
    /// The page says that a call does something lasting, such as paying.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub consequential: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub waits_for_person: bool,
}

/// A verified write, choice or check that the page has changed since.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Undone {
    pub target: String,
    pub written: String,
    pub now: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scrolled {
    pub scrolled: Pixels,
    pub position: Pixels,
    pub remaining: Pixels,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pixels {
    pub x: i64,
    pub y: i64,
}

/// What the browser has told us since the last result.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct News {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub new_tabs: Vec<NewTab>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dialogs: Vec<DialogReport>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub downloads: Vec<DownloadReport>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failed_requests: Vec<RequestSummary>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewTab {
    pub id: TabId,
    pub url: String,
    /// It is a window that belongs to its opener's task, and no plain tab.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub popup: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DialogReport {
    pub r#type: String,
    pub message: String,
    /// None while it is open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<DialogAnswer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DialogAnswer {
    Accepted,
    Dismissed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum DownloadReport {
    Saved { path: String, filename: String, suggested_filename: String },
    Failed { suggested_filename: String, code: Code, error: String },
    Running { suggested_filename: String, state: String },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Navigated {
    #[serde(flatten)]
    pub location: Location,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub loading: bool,
    #[serde(flatten)]
    pub news: News,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    pub url: String,
    #[serde(flatten)]
    pub part: PageText,
}

/// One part of a text that may be longer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PageText {
    pub text: String,
    pub truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Image {
    pub mime: String,
    pub base64: String,
    /// What the picture leaves out.
    pub note: Option<String>,
}

impl Image {
    pub fn bytes(&self) -> usize {
        self.base64.trim_end_matches('=').len() * 3 / 4
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConsoleReport {
    pub messages: Vec<ConsoleMessage>,
    pub dropped: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConsoleMessage {
    pub r#type: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PolicySet {
    pub policy: Answer,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
    pub total: usize,
    pub complete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Where paging or scrolling has left the table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(flatten)]
    pub news: News,
}

/// `status`, `bytes` and `ms` are null until they are known.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RequestSummary {
    pub id: u64,
    pub method: String,
    pub url: String,
    pub status: Option<u16>,
    pub r#type: String,
    pub bytes: Option<u64>,
    pub ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// `status` is null until it is known.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SentRequest {
    pub id: u64,
    pub method: String,
    pub url: String,
    pub status: Option<u16>,
}

impl From<RequestSummary> for SentRequest {
    fn from(RequestSummary { id, method, url, status, .. }: RequestSummary) -> Self {
        Self { id, method, url, status }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RequestList {
    pub requests: Vec<RequestSummary>,
    pub dropped: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
}

/// One request and its response.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExchangeReport {
    #[serde(flatten)]
    pub summary: RequestSummary,
    pub request_headers: BTreeMap<String, String>,
    pub request_body: Option<String>,
    pub headers: BTreeMap<String, String>,
    /// None where there is no text to give. `note` then says why.
    pub body: Option<String>,
    pub truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}
