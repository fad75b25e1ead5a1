//! Cutting and cleaning text.

use std::time::SystemTime;

use chrono::{DateTime, Local, SecondsFormat, Utc};

/// The first `limit` characters.
pub fn prefix(text: &str, limit: usize) -> &str {
    text.char_indices().nth(limit).map_or(text, |(end, _)| &text[..end])
}

pub fn shorten(text: &str, limit: usize) -> String {
    let kept = prefix(text, limit);
    if kept.len() < text.len() { format!("{kept}…") } else { text.to_owned() }
}

/// One line, with single spaces.
pub fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether a character is of a script that puts no spaces between its words, or is that script's punctuation.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{e7f}' | '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ffef}' | '\u{20000}'..='\u{323af}')
}

fn steers_display(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Page text that can neither end its line nor its quotes.
pub fn quote(text: &str) -> String {
    escape_controls(&serde_json::Value::from(text).to_string())
}

/// Text that cannot drive a terminal. JSON stays valid JSON.
pub fn escape_controls(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if steers_display(c) && c != '\n' && c != '\t' {
            safe.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            safe.push(c);
        }
    }
    safe
}

/// In UTC, so that the order of the texts is that of the times.
pub fn timestamp(time: SystemTime) -> String {
    DateTime::<Utc>::from(time).to_rfc3339_opts(SecondsFormat::Millis, true)
}

/// A timestamp by this computer's clock.
pub fn readable_time(timestamp: &str) -> String {
    let time = DateTime::parse_from_rfc3339(timestamp).map(|time| time.with_timezone(&Local));
    time.map_or(String::new(), |time| time.format("%Y-%m-%d %H:%M:%S").to_string())
}

/// The text inside `="0503"`, which exports write so that a spreadsheet keeps the zero.
pub fn inside_text_formula(written: &str) -> Option<String> {
    let inner = written.trim().strip_prefix("=\"")?.strip_suffix('"')?;
    let is_one_text = !inner.replace("\"\"", "").contains('"');
    is_one_text.then(|| inner.replace("\"\"", "\""))
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
pub fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases: 128, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_a_formula_of_one_text_is_unwrapped() {
        assert_eq!(inside_text_formula(r#"="05""3""#).as_deref(), Some(r#"05"3"#));
        assert_eq!(inside_text_formula(r#"="a"&"b""#), None);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn quoted_text_is_one_line_and_reads_back(text in "(.|[\n\r\t\u{1b}\u{85}\u{2028}\u{202e}\"\\\\]){0,40}") {
            let quoted = quote(&text);
            prop_assert!(!quoted.chars().any(steers_display));
            prop_assert_eq!(serde_json::from_str::<String>(&quoted).unwrap(), text);
        }
    }
}
