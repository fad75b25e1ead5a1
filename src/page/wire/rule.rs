//! Which request is a row's, and what it must carry.

use serde::{Deserialize, Serialize};

use super::{Field, Message, is_at, without_positions};
use crate::text;

const MAX_FOUND_CHARS: usize = 200;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rule {
    /// None is any but GET.
    pub method: Option<String>,
    /// `*` is any text. Without a `?`, any query will do.
    pub url: Option<String>,
    pub has: Vec<(String, String)>,
    /// Only a rule that was learned has one. Its paths are as earlier rows had them, and may shift.
    pub shape: Option<Vec<String>>,
    pub checks: Vec<Check>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    /// The column, or the text with placeholders.
    pub name: String,
    /// Any one of them will do.
    pub paths: Vec<String>,
    pub wanted: Wanted,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Wanted {
    /// In one of these spellings, and as often as the record's lines have it.
    Value { spellings: Vec<String>, times: usize },
    /// The cell is blank, and this is what the row before wrote.
    Not(String),
    /// The page may make of the text what it likes, but must not send what the field held before it.
    Newer { written: String, previous: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub name: String,
    pub path: String,
    pub wanted: String,
    /// None where the field is missing.
    pub found: Option<String>,
}

fn fits(pattern: &str, text: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(head).and_then(|text| text.strip_suffix(tail));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |left, piece| Some(left.split_once(piece)?.1))).is_some()
}

impl Check {
    fn difference(&self, message: &Message, may_shift: bool) -> Option<Difference> {
        let is_exact = |field: &&Field| self.paths.iter().any(|path| is_at(&field.path, path));
        let shapes: Vec<_> = self.paths.iter().map(|path| without_positions(path)).collect();
        let is_shifted = |field: &&Field| may_shift && shapes.contains(&without_positions(&field.path));
        let there: Vec<_> = message.fields.iter().filter(|field| is_exact(field) || is_shifted(field)).collect();
        let (is_right, wanted) = match &self.wanted {
            Wanted::Not(earlier) => (!there.iter().any(|field| field.holds(earlier)), ""),
            Wanted::Newer { written, previous } => {
                let holds = |text: &str| there.iter().any(|field| field.holds(text));
                (holds(written) || !holds(previous), written.as_str())
            }
            Wanted::Value { spellings, times } => {
                let holds = |field: &Field| field.is_guessed || spellings.iter().any(|spelling| field.holds(spelling));
                let is_right = match there.is_empty() {
                    true if may_shift => message.fields.iter().any(holds),
                    true => spellings.iter().any(String::is_empty),
                    false => there.iter().filter(|field| holds(field)).count() >= *times,
                };
                (is_right, spellings.first().map_or("", String::as_str))
            }
        };
        let shown =
            there.iter().copied().find(|field| is_exact(field) && !field.holds(wanted)).or(there.first().copied());
        (!is_right).then(|| Difference {
            name: self.name.clone(),
            path: shown.map(|field| &field.path).or(self.paths.first()).cloned().unwrap_or_default(),
            wanted: wanted.into(),
            found: shown.map(|field| text::shorten(&field.value, MAX_FOUND_CHARS)),
        })
    }
}

impl Rule {
    pub(super) fn covers(&self, message: &Message) -> bool {
        let has = |(path, value): &(String, String)| {
            message.fields.iter().any(|field| is_at(&field.path, path) && field.value == *value)
        };
        let is_there = |url: &String| fits(url, message.address()) || fits(url, &message.url);
        // A request that only reads may go to the same address, with other fields.
        let is_alike = |known: &Vec<String>| {
            let own = message.shape();
            let shared = own.iter().filter(|path| known.contains(path)).count();
            shared * 2 >= known.len() && shared * 3 >= own.len()
        };
        self.method.as_ref().map_or(message.method != "GET", |method| method.eq_ignore_ascii_case(&message.method))
            && self.url.as_ref().is_none_or(is_there)
            && self.has.iter().all(has)
            && self.shape.as_ref().is_none_or(is_alike)
    }

    pub(super) fn difference(&self, message: &Message) -> Option<Difference> {
        self.checks.iter().find_map(|check| check.difference(message, self.shape.is_some()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(cell: &str, body: &str) -> Option<Option<String>> {
        let wanted = Wanted::Value { spellings: vec![cell.into()], times: 1 };
        let rule =
            Rule { checks: vec![Check { name: "A".into(), paths: vec!["a".into()], wanted }], ..Rule::default() };
        rule.difference(&Message::read("POST", "http://a.test/", "", Some(body.as_bytes())))
            .map(|differs| differs.found)
    }

    #[test]
    fn a_star_is_any_text() {
        assert!(["*", "a/*", "*/c", "a*b*c", "a/b/c*"].iter().all(|pattern| fits(pattern, "a/b/c")));
        assert!(["a/b", "b*", "a*c*b*", "a/b/*/c"].iter().all(|pattern| !fits(pattern, "a/b/c")));
    }

    #[test]
    fn a_value_may_be_respelt_and_nothing_more() {
        for (cell, body) in [
            ("1,234.50", r#"{"a": 1234.5}"#),
            ("12.5", r#"{"a": "12,50"}"#),
            ("19/03/2026", r#"{"a": "2026-03-19T00:00:00+08:00"}"#),
            ("A & B", r#"{"a": "A &amp; B"}"#),
            ("", "b=1"),
        ] {
            assert_eq!(found(cell, body), None, "{cell}");
        }
        assert_eq!(found("100 USD", r#"{"a": "100 EUR"}"#), Some(Some("100 EUR".into())));
        assert_eq!(found("Ann", r#"{"a": null, "b": "Ann"}"#), Some(Some(String::new())));
        assert_eq!((found("007", "a=7"), found("Ann", "b=Ann")), (Some(Some("7".into())), Some(None)));
    }
}
