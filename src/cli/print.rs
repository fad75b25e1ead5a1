//! Results go to standard output and errors to standard error. Nothing from a page can drive the terminal.

use std::{
    io::{IsTerminal, Write},
    sync::Once,
};

use serde_json::{Value, json};

use crate::{
    error::Code,
    output::Failure,
    platform,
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

fn may_be_misread(text: &str) -> bool {
    !text.is_ascii() && !std::io::stdout().is_terminal() && platform::has_legacy_console()
}

pub fn line(text: &str) -> Exit {
    static ADVICE: Once = Once::new();
    if may_be_misread(text) && std::io::stderr().is_terminal() {
        ADVICE.call_once(|| remark("This output is UTF-8. If PowerShell garbles it, add --json, or first run: [Console]::OutputEncoding = [Text.Encoding]::UTF8"));
    }
    own_text(&(text::escape_controls(&text.replace("\r\n", "\n")) + "\n"))
}

/// The same JSON in ASCII alone, which reads alike in every code page.
fn in_ascii(json: &str) -> String {
    let escaped = |unit: u16| {
        u8::try_from(unit)
            .ok()
            .filter(u8::is_ascii)
            .map_or_else(|| format!("\\u{unit:04x}"), |byte| char::from(byte).into())
    };
    json.encode_utf16().map(escaped).collect()
}

pub fn json_line(value: &Value) -> Exit {
    let json = value.to_string();
    line(&if may_be_misread(&json) { in_ascii(&json) } else { json })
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
        match (!self.json).then(for_people) {
            // Some results are JSON for people too.
            Some(text) if !text.starts_with('{') || text != *value.to_string() => line(&text),
            _ => json_line(value),
        }
    }

    pub fn failure(self, failure: impl Into<Failure>) -> Exit {
        let failure = failure.into();
        let error = &failure.error;
        if self.json {
            json_line(&failure.to_json());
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_in_ascii_is_the_same_value() {
        let value = json!({"标题": "é 𠮷\\田\n"});
        let ascii = in_ascii(&value.to_string());
        assert!(ascii.is_ascii());
        assert_eq!(serde_json::from_str::<Value>(&ascii).unwrap(), value);
    }
}
