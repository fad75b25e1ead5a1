//! The messages on the wire.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use crate::{
    error::{Code, Error, Origin},
    text,
};

/// The ways in which the browser says that a document went away under a command.
const DOCUMENT_GONE: [&str; 8] = [
    "Cannot find context",
    "Could not find object",
    "navigated or closed",
    "context was destroyed",
    "No frame for given id",
    "Session with given id not found",
    "Not attached to an active page",
    "Promise was collected",
];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outgoing<'a> {
    pub id: u64,
    pub method: &'a str,
    pub params: &'a RawValue,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub session_id: &'a str,
}

/// A reply, which has an id, or an event, which has a method.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Incoming {
    pub id: Option<u64>,
    pub method: Option<String>,
    pub session_id: Option<String>,
    pub params: Option<Box<RawValue>>,
    pub result: Option<Box<RawValue>>,
    pub error: Option<Refusal>,
}

/// The parser's own message may quote a cookie or written text, so only the place is logged.
fn log_unreadable(what: &str, cause: &serde_json::Error) {
    let (kind, column) = (cause.classify(), cause.column());
    tracing::warn!(target: "cdp", "cannot read {what} from the browser: {kind:?} error at character {column}");
}

impl Incoming {
    pub fn read(message: &str) -> Option<Self> {
        serde_json::from_str(message).inspect_err(|cause| log_unreadable("a message", cause)).ok()
    }
}

pub struct Event<'a> {
    pub method: &'a str,
    params: &'a RawValue,
}

impl<'a> Event<'a> {
    pub(super) fn new(method: &'a str, params: Option<&'a RawValue>) -> Self {
        Self { method, params: params.unwrap_or(RawValue::NULL) }
    }

    /// None, and a line in the log, where the browser has changed the event's form.
    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        T::deserialize(self.params).inspect_err(|cause| log_unreadable(self.method, cause)).ok()
    }
}

#[derive(Deserialize)]
pub struct Refusal {
    message: String,
    /// The extension gives its own refusals one of our codes.
    ours: Option<Code>,
}

impl From<Refusal> for Error {
    fn from(Refusal { message, ours }: Refusal) -> Self {
        match ours {
            Some(code) => code.because(message),
            None if DOCUMENT_GONE.iter().any(|sign| message.contains(sign)) => document_gone(),
            None => {
                let cause = text::shorten(message.trim_end_matches('.'), 300);
                Code::BrowserError
                    .because(format!("The browser refused a command: {cause}. Take a snapshot and try again."))
                    .with("cause", &cause)
                    .arising_in(Origin::Browser(cause))
            }
        }
    }
}

pub fn document_gone() -> Error {
    Code::StaleSnapshot.because("The document was replaced during the call. Take a new snapshot.").transient()
}
