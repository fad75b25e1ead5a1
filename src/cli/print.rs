//! Results go to standard output and errors to standard error. Nothing from a page can drive the terminal.

use std::io::Write;

use serde_json::{Value, json};

use crate::{
    error::Code,
    output::Failure,
    setup::{Finding, Level},
    text,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Unreachable = 2,
    Usage = 3,
}

impl From<Code> for Exit {
    fn from(code: Code) -> Self {
        use Code::*;
        match code {
            InvalidArgument => Exit::Usage,
            BrowserNotFound | LaunchFailed | BrowserClosed | ProfileInUse | ExtensionOffline | ExtensionOutdated => {
                Exit::Unreachable
            }
            _ => Exit::Failed,
        }
    }
}

/// Prints text as it is. A reader that has left, such as `head`, is no failure.
pub fn own_text(text: &str) -> Exit {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            remark(&format!("error: cannot write the result: {cause}"));
            Exit::Failed
        }
        _ => Exit::Done,
    }
}

pub fn line(text: &str) -> Exit {
    own_text(&(text::escape_controls(&text.replace("\r\n", "\n")) + "\n"))
}

pub fn remark(text: &str) {
    writeln!(std::io::stderr(), "{}", text::escape_controls(text)).ok();
}

#[derive(Clone, Copy)]
pub struct Printer {
    pub json: bool,
}

impl Printer {
    pub fn result(self, value: &Value, for_people: impl FnOnce() -> String) -> Exit {
        line(&if self.json { value.to_string() } else { for_people() })
    }

    pub fn failure(self, failure: impl Into<Failure>) -> Exit {
        let failure = failure.into();
        let error = &failure.error;
        if self.json {
            line(&failure.to_json().to_string());
        } else {
            let shown = ["expected", "readback", "remaining"]
                .iter()
                .filter_map(|&key| Some(format!(" {key}={}", error.details.get(key)?)));
            remark(&format!("error ({}): {}{}", error.code.name(), failure.message(), shown.collect::<String>()));
        }
        error.code.into()
    }

    pub fn findings(self, findings: &[Finding]) -> Exit {
        for finding in findings {
            self.result(&json!(finding), || match finding.level {
                Level::Ok => format!("ok     {}: {}", finding.subject, finding.message),
                Level::Note => format!("note   {}: {}", finding.subject, finding.message),
                Level::Fault => format!("FAULT  {}: {}", finding.subject, finding.message),
                Level::Text => finding.message.clone(),
            });
        }
        let fault = findings.iter().find(|finding| finding.level == Level::Fault);
        fault.map_or(Exit::Done, |fault| if fault.subject == "browser" { Exit::Unreachable } else { Exit::Failed })
    }
}
