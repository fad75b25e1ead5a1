//! The pattern that finds a password however a page has spelt it: escaped, encoded, respaced or cut short.

use regex::{Regex, RegexBuilder};

/// A longer password is known by its beginning.
pub const MAX_CHARS: usize = 200;
/// Fewer of a password's characters beside an ellipsis are taken for chance.
const MIN_PIECE: usize = 3;
const MAX_PATTERN_BYTES: usize = 200 << 20;
/// What may have come between any two characters: white space, also as a URL or JSON has it.
const GAP: &str = r"(?:[ \t\r\n\u{a0}\u{200b}\u{3000}+]|%(?:25)*2[0B]|\\+[nrt])*";
const ELLIPSIS: &str = r"(?:…|\.\.\.)";
/// What leads up to a password's value: a parameter of an address, or a label.
const LEAD: &str =
    r#"[?&;][\w.%\[\]-]+=|(?i:\bpw|pwd|pass(?:word|wd|code)?|secret|\bpin|密码|口令)(?: is)?[\s"':=：]{1,4}"#;
/// Each stands for its character after another round of escaping: JSON in JSON, or either in a URL or in HTML.
const BACKSLASH: &str = r"(?:\\|%(?:25)*5c)";
const AMPERSAND: &str = r"(?:&|%(?:25)*26|\\+u0026)(?:amp;)*";
const SEMICOLON: &str = r"(?:;|%(?:25)*3b)";

/// A character as itself, percent-encoded from UTF-8 or GB18030, or escaped for JSON, JavaScript or HTML.
fn spellings(c: char, ignores_case: bool) -> String {
    let (own, code) = (c.to_string(), u32::from(c));
    let percent = |bytes: &[u8]| bytes.iter().map(|byte| format!("%(?:25)*{byte:02x}")).collect::<String>();
    let json: String = own.encode_utf16().map(|unit| format!("(?:{BACKSLASH}+|%(?:25)*)u{unit:04x}")).collect();
    let name = if c.is_ascii_alphanumeric() { "" } else { "|[a-z]{2,8}" };
    let entity = format!("{AMPERSAND}(?:(?:#|%(?:25)*23)(?:0*{code}|x0*{code:x}){name}){SEMICOLON}");
    let mut escaped = vec![percent(own.as_bytes()), json, entity];
    let mut plain = vec![regex::escape(&own)];
    if c.is_ascii() {
        escaped.push(format!("{BACKSLASH}+x{code:02x}"));
        plain.extend(
            Some(c.to_ascii_uppercase())
                .into_iter()
                .chain([c.to_ascii_lowercase()])
                .filter(|other| ignores_case && *other != c)
                .map(String::from),
        );
    } else {
        escaped.push(percent(&encoding_rs::GB18030.encode(&own).0));
        escaped.extend(u8::try_from(code).ok().map(|latin| percent(&[latin])));
        // UTF-8 that a server has read as Latin-1.
        plain.push(regex::escape(&encoding_rs::WINDOWS_1252.decode_without_bom_handling(own.as_bytes()).0));
    }
    let slashes = if c.is_ascii_punctuation() { format!("(?i-u:{BACKSLASH}*)") } else { String::new() };
    format!("{slashes}(?:(?i-u:{})|{})", escaped.join("|"), plain.join("|"))
}

/// A short word or number also stands in pages for other reasons. To blank it there would spoil them, and give it away.
pub fn is_ordinary(password: &str) -> bool {
    let all = |test: fn(&u8) -> bool| password.as_bytes().iter().all(test);
    password.chars().count() < 5
        || (password.len() <= 8 && all(u8::is_ascii_alphabetic))
        || (password.len() <= 6 && all(u8::is_ascii_digit))
}

/// The group `lead`, where there is one, is not part of the password. One that `is_stored` is found wherever it stands.
pub fn pattern(password: &str, is_stored: bool) -> Option<Regex> {
    let (mut letters, mut space) = (Vec::new(), String::new());
    for c in password.trim().chars().take(MAX_CHARS) {
        match c.is_whitespace() {
            true => space = format!("(?:{}{GAP})*", spellings(c, false)),
            false => letters.push(std::mem::take(&mut space) + &spellings(c, is_stored)),
        }
    }
    let whole = Some(letters.join(GAP)).filter(|whole| !whole.is_empty())?;
    let pattern = if letters.len() <= MIN_PIECE || (is_ordinary(password) && !is_stored) {
        format!(r"(?<lead>{LEAD}){whole}(?-u:\b{{end-half}})")
    } else {
        let some_of =
            |letters: &[String]| letters.iter().map(|letter| format!("(?:{GAP}{letter})?")).collect::<String>();
        let (first, after) = letters.split_at(MIN_PIECE);
        let (before, last) = letters.split_at(letters.len() - MIN_PIECE);
        let beginning = format!("{}{}{GAP}%?[0-9A-F]?{ELLIPSIS}", first.join(GAP), some_of(after));
        let ending = format!("{ELLIPSIS}{}{GAP}{}", some_of(before), last.join(GAP));
        format!("{whole}|{beginning}|{ending}")
    };
    RegexBuilder::new(&pattern)
        .size_limit(MAX_PATTERN_BYTES)
        .build()
        .or_else(|_| Regex::new(&regex::escape(password)))
        .ok()
}
