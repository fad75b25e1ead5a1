//! The closed vocabulary of failures.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::text;

pub type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! codes {
    ($($code:ident => $meaning:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Code {
            $(#[doc = $meaning] $code,)*
        }

        impl Code {
            pub const MEANINGS: &[(Code, &str)] = &[$((Code::$code, $meaning),)*];
        }
    };
}

codes! {
    InvalidArgument => "A parameter is wrong, missing, out of range or unknown. The message names it.",
    AlreadyStarted => "`start` was called twice without `close`.",
    BrowserNotFound => "No browser is installed, or the configured one does not exist.",
    LaunchFailed => "The browser would not start, or a policy forbids it.",
    BrowserClosed => "The browser exited or crashed. `navigate` starts it again.",
    BrowserError => "The browser refused a command.",
    ProfileInUse => "Another process holds the profile.",
    ProfileRejected => "The folder is, holds or lies inside a daily browser profile.",
    TabNotFound => "This client has no such tab.",
    TabClosed => "The current or pinned tab was closed.",
    TabCrashed => "The tab's renderer crashed. `navigate` revives it.",
    TabBusy => "The tab's lock was not free within 10 s.",
    TabUnavailable => "The tab is a browser page, or the debugger was detached from it.",
    TooManyTabs => "`max_tabs` are open.",
    NavigationFailed => "The page could not be loaded. The message has the network error.",
    TargetNotFound => "Nothing matched in time.",
    AmbiguousTarget => "Several elements match. They are listed with their refs.",
    NotActionable => "The element was covered, disabled, hidden or read-only until the time ran out, or ignored the action.",
    StaleSnapshot => "The ref is from an earlier document or another tab.",
    StaleRef => "The ref's element is gone.",
    ExhaustedFallback => "The ref's element is gone and has no clear twin. Has `tried`.",
    FocusLost => "The target never took the focus.",
    FocusUnverifiable => "The target's frame vanished while writing.",
    FocusStolen => "The focus moved while typing. Has `typedSoFar` and `remaining`.",
    WriteMismatch => "The field does not hold what was written. Has `expected`, `readback` and `attempts`.",
    WriteUndone => "A click or an Enter was withheld, because the page had changed an earlier write. Has `undone`.",
    DialogOpen => "A dialog waits for an answer.",
    SecretRefused => "A stored secret is unknown, or may not go into this field, or be taken out of one.",
 PageToolsUnavailable => "The browser does not offer WebMCP, by which a page gives tools of its own.",
    DownloadRefused => "No download folder is set.",
    DownloadFailed => "A download was interrupted.",
    SiteBlocked => "The user's site rules forbid the site. Has `host`.",
    UploadRefused => "No upload folder is set, or the file may not be uploaded.",
    TooLarge => "A body, an image or a request is over its limit.",
    UnsupportedContent => "The address gives no text: another type of file, or a scanned PDF.",
    ScriptError => "The code given to `edge_eval` threw, or a page's own tool failed.",
    Timeout => "A wait never held, or the page does not answer. Has `url` and `inflight`.",
    DeadlineExceeded => "The call ran past 55 s, or the longer time that it asked for. The action may still have happened.",
    Cancelled => "The client cancelled the call.",
    JobRunning => "Another run holds the job's ledger.",
    IoError => "A file could not be read or written.",
    ExtensionOffline => "The bridge's extension is not connected.",
    ExtensionOutdated => "The extension and the binary are of different versions.",
    Paused => "The user paused all agents.",
    UnknownSession => "The session token is not known.",
    HistoryFailed => "The browser refused a history operation.",
    GroupFailed => "The browser refused a tab group operation.",
    Internal => "A bug in this program.",
}

/// Where a failure arose, for the layers that decide whether to try again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    Here,
    /// The browser refused a command, in these words.
    Browser(String),
    /// Our script in the page refused, before it did anything.
    Script,
    /// A browser that another process shares with us.
    SharedBrowser,
}

#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// The end of the message that only a model at the page can follow. A job's results leave it out.
    #[serde(default)]
    pub advice: Box<str>,
    /// Further fields for the caller. The program itself never reads them.
    pub details: Box<Map<String, Value>>,
    pub origin: Origin,
    /// The same step may succeed a moment later.
    #[serde(skip)]
    pub transient: bool,
}

impl Code {
    pub fn because(self, message: impl Into<String>) -> Error {
        let (advice, details) = Default::default();
        Error { code: self, message: message.into(), advice, details, origin: Origin::Here, transient: false }
    }

    pub fn name(self) -> String {
        json!(self).as_str().unwrap_or_default().to_owned()
    }
}

impl Error {
    pub fn invalid(parameter: &str, problem: impl std::fmt::Display) -> Self {
        Code::InvalidArgument.because(format!("{parameter}: {problem}"))
    }

    pub fn io(doing: &str, path: &std::path::Path, cause: impl std::fmt::Display) -> Self {
        Code::IoError.because(format!("Cannot {doing} {}: {cause}", path.display()))
    }

    pub fn mismatch(
        message: impl Into<String>,
        expected: impl Serialize,
        readback: impl Serialize,
        attempts: u32,
    ) -> Self {
        Code::WriteMismatch
            .because(message)
            .with("expected", expected)
            .with("readback", readback)
            .with("attempts", attempts)
    }

    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.details.insert(key.to_owned(), json!(value));
        self
    }

    pub fn advising(self, advice: &str) -> Self {
        Self { message: format!("{} {advice}", self.message), advice: advice.into(), ..self }
    }

    /// Nobody but a model takes a snapshot, so a sentence that speaks of one is advice too.
    pub fn without_advice(&self) -> String {
        let message = self.message.replace(&*self.advice, "");
        text::squeeze(
            &message.split_inclusive(". ").filter(|sentence| !sentence.contains(" snapshot")).collect::<String>(),
        )
    }

    /// The browser's own words, in a `browser_error`.
    pub fn cause(&self) -> &str {
        match &self.origin {
            Origin::Browser(words) => words,
            _ => &self.message,
        }
    }

    pub fn arising_in(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }

    /// Adds every field of a struct.
    pub fn with_all(mut self, fields: impl Serialize) -> Self {
        if let Value::Object(fields) = json!(fields) {
            for (key, value) in fields.into_iter().filter(|(key, _)| key != "success") {
                self.details.entry(key).or_insert(value);
            }
        }
        self
    }

    pub fn transient(mut self) -> Self {
        self.transient = true;
        self
    }

    pub fn to_json(&self) -> Value {
        let mut failure = json!({"success": false, "code": self.code, "error": self.message});
        for (key, value) in self.details.iter() {
            failure[key] = value.clone();
        }
        failure
    }
}
