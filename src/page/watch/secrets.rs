//! Passwords that a client has written, kept out of whatever a page echoes, however it spells them.

use std::sync::Arc;

use regex::{Captures, Regex};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    error::{Code, Result},
    sync::Shared,
    text,
};

pub const MASK: &str = "••••";
const KEPT_PASSWORDS: usize = 32;
const MAX_CHARS: usize = 200;
/// Fewer of a password's characters beside an ellipsis are taken for chance.
const MIN_PIECE: usize = 3;
/// What may have come between two characters: white space, also as a URL or JSON has it.
const GAP: &str = r"(?:\s|\+|%(?:25)?20|\\[nrt])*";
const ELLIPSIS: &str = r"(?:…|\.\.\.)";
/// What leads up to a password's value: a parameter of an address, or a label.
const LEAD: &str =
    r#"[?&;][\w.%\[\]-]+=|(?i:\bpw|pwd|pass(?:word|wd|code)?|secret|\bpin|密码|口令)(?: is)?[\s"':=：]{1,4}"#;
const ACCOUNT_PARAMETERS: [&str; 4] = ["user", "login", "name", "account"];
/// Fields that hold our own words, a path that must stay usable, a picture, or the value of the caller's own code.
const OWN_FIELDS: [&str; 11] =
    ["path", "id", "code", "match", "checked", "input", "answer", "policy", "state", "base64", "result"];

/// All clones share one list.
#[derive(Clone, Default)]
pub struct Secrets(Arc<Shared<Vec<Secret>>>);

struct Secret {
    password: String,
    /// The group `lead`, where there is one, is not part of the password.
    pattern: Regex,
}

/// A character as itself, percent-encoded once or twice from UTF-8 or GB18030, or escaped for JSON or HTML.
fn spellings(c: char) -> String {
    let own = c.to_string();
    let percent = |bytes: &[u8]| bytes.iter().map(|byte| format!("%(?:25)?{byte:02x}")).collect::<String>();
    let json: String = own.encode_utf16().map(|unit| format!(r"\\u{unit:04x}")).collect();
    let (utf8, chinese) = (percent(own.as_bytes()), percent(&encoding_rs::GB18030.encode(&own).0));
    let entity = if "&<>\"'".contains(c) { "|&[a-z]{2,4};" } else { "" };
    format!(r"(?:(?i-u:{utf8}|{chinese}|{json}|&#0*{};{entity})|\\?{})", u32::from(c), regex::escape(&own))
}

/// A short word or number also stands in pages for other reasons. To blank it there would spoil them, and give it away.
fn is_ordinary(password: &str) -> bool {
    let all = |test: fn(&u8) -> bool| password.as_bytes().iter().all(test);
    password.chars().count() < 5
        || (password.len() <= 8 && all(u8::is_ascii_alphabetic))
        || (password.len() <= 6 && all(u8::is_ascii_digit))
}

fn pattern(password: &str) -> Option<Regex> {
    let letters: Vec<_> = password.chars().filter(|c| !c.is_whitespace()).take(MAX_CHARS).map(spellings).collect();
    let whole = Some(letters.join(GAP)).filter(|whole| !whole.is_empty())?;
    if is_ordinary(password) || letters.len() <= MIN_PIECE {
        return Regex::new(&format!(r"(?<lead>{LEAD}){whole}(?-u:\b{{end-half}})")).ok();
    }
    let some_of = |letters: &[String]| letters.iter().map(|letter| format!("{GAP}{letter}?")).collect::<String>();
    let (first, after) = letters.split_at(MIN_PIECE);
    let (before, last) = letters.split_at(letters.len() - MIN_PIECE);
    let beginning = format!("{}{}%?[0-9A-F]?{ELLIPSIS}", first.join(GAP), some_of(after));
    let ending = format!("{ELLIPSIS}{}{GAP}{}", some_of(before), last.join(GAP));
    Regex::new(&format!("{whole}|{beginning}|{ending}")).ok()
}

fn masked(found: &Captures) -> String {
    let lead = found.name("lead").map_or("", |lead| lead.as_str());
    let names_account =
        lead.ends_with('=') && ACCOUNT_PARAMETERS.iter().any(|name| lead[..lead.len() - 1].ends_with(name));
    if names_account { found[0].to_owned() } else { format!("{lead}{MASK}") }
}

impl Secrets {
    pub fn add(&self, password: &str) {
        let (secrets, password) = (&mut *self.0.lock(), text::prefix(password, 10 * MAX_CHARS));
        if secrets.iter().all(|known| known.password != password) {
            secrets.extend(pattern(password).map(|pattern| Secret { password: password.into(), pattern }));
            secrets.drain(..secrets.len().saturating_sub(KEPT_PASSWORDS));
        }
    }

    pub(super) fn passwords(&self) -> Vec<String> {
        self.0.lock().iter().map(|secret| secret.password.clone()).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    pub fn mask(&self, text: &str) -> String {
        let secrets = self.0.lock();
        let mut longest_first: Vec<_> = secrets.iter().collect();
        longest_first.sort_by_key(|secret| std::cmp::Reverse(secret.password.len()));
        longest_first
            .iter()
            .fold(text.to_owned(), |text, secret| secret.pattern.replace_all(&text, masked).into_owned())
    }

    /// Masks every text in a result, whatever its type.
    pub fn mask_all<T: Serialize + DeserializeOwned>(&self, result: T) -> Result<T> {
        let mut fields = json!(result);
        self.mask_fields(&mut fields);
        T::deserialize(fields).map_err(|_| Code::Internal.because("The result could not be masked."))
    }

    fn mask_fields(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.mask(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_fields(item)),
            Value::Object(fields) => {
                let from_page = fields.iter_mut().filter(|(key, _)| !OWN_FIELDS.contains(&key.as_str()));
                from_page.for_each(|(_, field)| self.mask_fields(field));
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mask(password: &str, text: &str) -> String {
        let secrets = Secrets::default();
        secrets.add(password);
        secrets.mask(text)
    }

    #[test]
    fn every_spelling_and_a_cut_piece_are_masked() {
        for spelling in [
            "p(a)\"s  密~1",
            "p(a)\\\"s 密~1",
            "p%28a%29%22s++%E5%AF%86%7E1",
            "p(a)%22s%20%20%e5%af%86~1",
            "p%2528a%2529%2522s%2520%2520%25E5%25AF%2586~1",
            "p%28a%29%22s++%C3%DC%7E1",
            "p(a)&quot;s\n\\u5bc6~1",
            "p(a)\"…",
            "p%28a%2…",
            "…s 密~1",
        ] {
            assert_eq!(mask("p(a)\"s  密~1", &format!("[{spelling}]")), "[••••]", "{spelling}");
        }
        let long = "k9/".repeat(60);
        assert_eq!(mask(&long, &format!("[{long}] [{}…]", &long[..100])), "[••••] [••••]");
    }

    #[test]
    fn an_ordinary_word_is_masked_only_where_it_stands_as_a_password() {
        let page = "Howdy, admin /wp-admin/?user=admin&page=administration";
        assert_eq!(mask("admin", page), page);
        assert_eq!(
            mask("admin", "/in?u=x&p=%61dmin 密码：admin Password: admin."),
            "/in?u=x&p=•••• 密码：•••• Password: ••••."
        );
    }
}
