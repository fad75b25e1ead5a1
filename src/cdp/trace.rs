//! The protocol trace of `EDGE_AUTOMATION_LOG=cdp=trace`. Users send it to strangers, so it keeps each message's
//! shape, and only those texts that are known to hold nothing private.

use serde_json::Value;
use tracing::Level;

use crate::text;

const LEFT_OUT: &str = "…";
const MAX_LINE_CHARS: usize = 4000;
/// Fields whose text is the protocol's own vocabulary. So is that of any field whose name ends in `Id`.
const VOCABULARY: [&str; 12] = [
    "method",
    "type",
    "subtype",
    "className",
    "reason",
    "disposition",
    "errorText",
    "mimeType",
    "resourceType",
    "state",
    "product",
    "api",
];
/// Fields in which even a number or a key's name could give away what was written.
const WRITTEN: [&str; 7] = ["value", "args", "arguments", "data", "preview", "windowsVirtualKeyCode", "modifiers"];

fn redact(name: &str, value: &mut Value) {
    let lower = name.to_lowercase();
    match value {
        _ if WRITTEN.contains(&name) || lower.contains("cookie") || lower.contains("headers") => {
            *value = LEFT_OUT.into()
        }
        Value::String(address) if lower.ends_with("url") => {
            *address = url::Url::parse(address).map_or(LEFT_OUT.into(), |url| url.origin().ascii_serialization())
        }
        Value::String(text) if !VOCABULARY.contains(&name) && !name.ends_with("Id") => *text = LEFT_OUT.into(),
        Value::Array(items) => items.iter_mut().for_each(|item| redact(name, item)),
        Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| redact(name, field)),
        _ => {}
    }
}

fn log(arrow: &str, message: &str) {
    if !tracing::enabled!(target: "cdp", Level::TRACE) {
        return;
    }
    let Ok(mut message) = serde_json::from_str::<Value>(message) else { return };
    // The browser's reason for a refusal is what a trace is most often read for.
    let refusal = message.as_object_mut().and_then(|fields| fields.shift_remove("error"));
    redact("", &mut message);
    let reason = refusal.map(|refusal| format!(" refused: {}", refusal["message"])).unwrap_or_default();
    tracing::trace!(target: "cdp", "{arrow} {}{reason}", text::shorten(&message.to_string(), MAX_LINE_CHARS));
}

pub fn sent(message: &str) {
    log("->", message);
}

pub fn received(message: &str) {
    log("<-", message);
}
