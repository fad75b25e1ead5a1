//! What appeared after a row was saved, as a wait that holds for any row.

use serde_json::{Map, Value, json};
use url::Url;

use super::example::position_of;
use crate::page::recording::Message;

/// A shorter text may stand anywhere by chance.
const MIN_SIGN_CHARS: usize = 2;
const CLAUSE_ENDS: &str = ",.:;!?\"“”‘’«»()[]（）「」，。：；！？、\0";

/// The clauses of a message that have no cell and no number.
fn fixed_clauses(text: &str, cells: &[&str]) -> Vec<String> {
    let mut text = text.to_owned();
    for cell in cells {
        while let Some(at) = position_of(cell, &text) {
            text.replace_range(at..at + cell.len(), "\0");
        }
    }
    let is_of_number = |c: char| c.is_ascii_alphanumeric() || "#-_/".contains(c);
    let without_numbers =
        text.split_inclusive(|c| !is_of_number(c)).map(|word| match word.contains(|c: char| c.is_ascii_digit()) {
            true => format!("\0{}", word.trim_start_matches(is_of_number)),
            false => word.into(),
        });
    let text: String = without_numbers.collect();
    let clauses =
        text.split(|c| CLAUSE_ENDS.contains(c)).map(|clause| clause.trim_matches(|c: char| !c.is_alphanumeric()));
    clauses.filter(|clause| clause.chars().count() >= MIN_SIGN_CHARS).map(Into::into).collect()
}

fn words_of(message: &Message, cells: &[&str]) -> Option<String> {
    let mut clauses = fixed_clauses(&message.text, cells).into_iter();
    match &message.success {
        Some(word) => clauses.find(|clause| clause.contains(word.as_str())),
        None => clauses.max_by_key(String::len).filter(|_| message.is_marked),
    }
}

/// The path that saving led to, with any text for its numbers and cells. None where the form's own address fits it.
fn address_pattern(form: &str, after: &str, cells: &[&str]) -> Option<String> {
    let (form, after) = (Url::parse(form).ok()?, Url::parse(after).ok()?);
    let route = |url: &Url| {
        format!(
            "{}{}",
            url.path(),
            url.fragment().filter(|at| at.contains('/')).map_or(String::new(), |at| format!("#{at}"))
        )
    };
    let part = |part: &str| match () {
        () if part.contains('%') || cells.iter().any(|cell| part.eq_ignore_ascii_case(cell)) => "[^/]+".into(),
        () if part.contains(|c: char| c.is_ascii_digit()) => "[^/]*[0-9][^/]*".into(),
        () => regex::escape(part),
    };
    let path = route(&after).split('/').map(part).collect::<Vec<_>>().join("/");
    let pattern = format!("//[^/]+{path}([?#]|$)");
    let regex = regex::Regex::new(&pattern).ok()?;
    (regex.is_match(after.as_str()) && !regex.is_match(form.as_str())).then_some(pattern)
}

/// `answers` came after the press on the page at `form`, and `after` is where that led. None where nothing showed it.
pub fn wait_for(answers: &[Message], form: &str, after: &str, cells: &[&str]) -> Option<Map<String, Value>> {
    let mut told: Vec<_> = answers.iter().filter(|message| !message.is_error).collect();
    told.sort_by_key(|message| (message.success.is_none(), !message.is_marked));
    let was_refused = answers.iter().any(|message| message.is_error) && told.iter().all(|each| each.success.is_none());
    // The record may only have joined a list. Its longest cell is the likeliest to be its own.
    let listed =
        || cells.iter().find(|cell| cell.len() > 2 && told.iter().any(|each| position_of(cell, &each.text).is_some()));
    let (name, sign) = (told.iter().find_map(|message| words_of(message, cells)).map(|words| ("text", words)))
        .or_else(|| address_pattern(form, after, cells).map(|pattern| ("url", pattern)))
        .or_else(|| listed().map(|cell| ("text", (*cell).into())))
        .filter(|_| !was_refused)?;
    Some(Map::from_iter([("action".into(), json!("wait")), (name.into(), json!(sign))]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sign(text: &str, success: Option<&str>, after: &str) -> Option<String> {
        let message = Message { text: text.into(), success: success.map(Into::into), ..Message::default() };
        let wait = wait_for(&[message], "http://a.test/orders/new", after, &["Ann Berg", "K-1"])?;
        wait.values().next_back()?.as_str().map(Into::into)
    }

    #[test]
    fn a_sign_has_nothing_of_its_own_row() {
        let here = "http://a.test/orders/new";
        assert_eq!(sign("The order “Ann Berg” was added. Add more", Some("added"), here).unwrap(), "was added");
        assert_eq!(sign("Issue #512 created.", Some("created"), here).unwrap(), "created");
        assert_eq!(sign("提交成功，单号BX-2026-0042", Some("成功"), here).unwrap(), "提交成功");
        assert_eq!(sign("K-1", None, "http://a.test/orders/17").unwrap(), "//[^/]+/orders/[^/]*[0-9][^/]*([?#]|$)");
        assert_eq!(sign("K-1 Oslo", None, here).unwrap(), "K-1");
        assert_eq!(sign("Oslo", None, here), None);
    }
}
