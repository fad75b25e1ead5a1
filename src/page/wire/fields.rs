//! A query or a body as a flat list of fields, each with its path.

use std::{borrow::Cow, collections::HashMap, convert::Infallible};

use chrono::{DateTime, Local};
use futures::FutureExt;
use serde_json::{Value, value::RawValue};

/// A larger body is neither read nor held against a row.
pub const MAX_BODY_BYTES: usize = 2 << 20;
const MAX_FIELDS: usize = 20_000;
const MAX_DEPTH: usize = 30;

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Names and list positions, between dots.
    pub path: String,
    pub value: String,
    pub is_number: bool,
    /// It is no UTF-8, and a request does not name its encoding.
    pub is_guessed: bool,
}

impl Field {
    /// The value, and what it may have been before a script escaped it or turned a day into an instant.
    pub(super) fn readings(&self) -> Vec<Cow<'_, str>> {
        let value = self.value.as_str();
        let mut readings = vec![Cow::Borrowed(value)];
        readings.extend(value.contains('&').then(|| html_escape::decode_html_entities(value)));
        readings.extend(value.contains('%').then(|| percent_encoding::percent_decode_str(value).decode_utf8_lossy()));
        if let Ok(instant) = DateTime::parse_from_rfc3339(value) {
            for time in [instant.naive_local(), instant.with_timezone(&Local).naive_local()] {
                readings.extend([time.date().to_string(), time.format("%F %T").to_string()].map(Cow::Owned));
            }
        }
        readings
    }
}

/// `customer[name]` is `customer.name`.
fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.split(['.', '[', ']']).filter(|part| !part.is_empty())
}

/// A form's field that comes once is also the first of its list.
pub fn is_at(path: &str, wanted: &str) -> bool {
    let (path, wanted) = (|| parts(path), || parts(wanted));
    path().eq(wanted()) || path().chain(["0"]).eq(wanted()) || path().eq(wanted().chain(["0"]))
}

/// The same for each line of a document: `lines.3.item` and `form-3-item` lose their 3.
pub fn without_positions(path: &str) -> String {
    let is_name = |part: &&str| !part.is_empty() && !part.bytes().all(|byte| byte.is_ascii_digit());
    path.split(['.', '[', ']', '-', '_']).filter(is_name).collect::<Vec<_>>().join(".")
}

fn joined(path: &str, name: impl std::fmt::Display) -> String {
    if path.is_empty() { name.to_string() } else { format!("{path}.{name}") }
}

fn add_text(fields: &mut Vec<Field>, path: String, value: String, depth: usize) {
    if let Some(inner) = value.starts_with(['{', '[']).then(|| serde_json::from_str::<&RawValue>(&value).ok()).flatten()
    {
        add_json(fields, &path, inner, depth + 1);
    }
    fields.push(Field { path, value, is_number: false, is_guessed: false });
}

/// Raw, so that a long number keeps its digits.
fn add_json(fields: &mut Vec<Field>, path: &str, json: &RawValue, depth: usize) {
    let written = json.get();
    if depth > MAX_DEPTH || fields.len() >= MAX_FIELDS {
        return;
    }
    if let Ok(object) = serde_json::from_str::<std::collections::BTreeMap<String, &RawValue>>(written) {
        object.into_iter().for_each(|(name, inner)| add_json(fields, &joined(path, name), inner, depth + 1));
    } else if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(written) {
        items.into_iter().enumerate().for_each(|(at, item)| add_json(fields, &joined(path, at), item, depth + 1));
    } else {
        match serde_json::from_str(written) {
            Ok(Value::String(text)) => add_text(fields, path.into(), text, depth),
            Ok(Value::Null) => add_text(fields, path.into(), String::new(), depth),
            plain => {
                let is_number = matches!(plain, Ok(Value::Number(_)));
                fields.push(Field { path: path.into(), value: written.into(), is_number, is_guessed: false });
            }
        }
    }
}

/// None where the text is no JSON object or list.
pub fn json_fields(text: &str) -> Option<Vec<Field>> {
    let json: &RawValue = serde_json::from_str(text).ok().filter(|_| text.trim_start().starts_with(['{', '[']))?;
    let mut fields = Vec::new();
    add_json(&mut fields, "", json, 0);
    Some(fields)
}

/// A name that comes several times is a list.
fn of_pairs(pairs: Vec<(String, Vec<u8>)>) -> Vec<Field> {
    let mut counts = HashMap::<String, (usize, usize)>::new();
    pairs.iter().for_each(|(name, _)| counts.entry(name.clone()).or_default().0 += 1);
    let mut fields = Vec::new();
    for (name, bytes) in pairs.into_iter().take(MAX_FIELDS) {
        let (total, next) = counts.entry(name.clone()).or_default();
        let path = if *total > 1 { joined(name.trim_end_matches("[]"), *next) } else { name };
        *next += 1;
        match String::from_utf8(bytes) {
            Ok(text) => add_text(&mut fields, path, text.replace("\r\n", "\n"), 0),
            Err(other) => {
                let value = encoding_rs::GB18030.decode(other.as_bytes()).0.replace("\r\n", "\n");
                fields.push(Field { path, value, is_number: false, is_guessed: true });
            }
        }
    }
    fields
}

/// Its values stay bytes at first, for a form is sent in its page's encoding.
pub(super) fn of_query(query: &[u8]) -> Vec<Field> {
    let decoded = |part: &[u8]| {
        let spaced: Vec<u8> = part.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect();
        percent_encoding::percent_decode(&spaced).collect::<Vec<u8>>()
    };
    let pair = |pair: &[u8]| {
        let mut sides = pair.splitn(2, |&byte| byte == b'=').map(decoded);
        (String::from_utf8_lossy(&sides.next().unwrap_or_default()).into_owned(), sides.next().unwrap_or_default())
    };
    of_pairs(query.split(|&byte| byte == b'&').filter(|pair| !pair.is_empty()).map(pair).collect())
}

/// A file counts by its name.
fn of_multipart(boundary: String, body: &[u8]) -> Option<Vec<Field>> {
    let whole = futures::stream::iter([Ok::<_, Infallible>(body.to_vec())]);
    let (mut multipart, mut pairs) = (multer::Multipart::new(whole, boundary), Vec::new());
    // The body is all there, so nothing waits.
    while let Some(part) = multipart.next_field().now_or_never()?.ok()? {
        let (name, file) = (part.name().unwrap_or_default().to_owned(), part.file_name().map(str::to_owned));
        let is_file = part.content_type().is_none_or(|kind| kind.subtype() != "json");
        let bytes = part.bytes().now_or_never()?.ok()?;
        pairs.push((name, file.filter(|_| is_file).map_or_else(|| bytes.to_vec(), String::into_bytes)));
    }
    Some(of_pairs(pairs))
}

/// Scripts label a body as they please, so JSON is known by its form.
pub(super) fn of_body(content_type: &str, body: &[u8]) -> Option<Vec<Field>> {
    if body.len() > MAX_BODY_BYTES {
        return None;
    }
    if let Ok(boundary) = multer::parse_boundary(content_type) {
        return of_multipart(boundary, body);
    }
    let looks_like_form = body.contains(&b'=') && body.iter().all(|byte| byte.is_ascii_graphic() && *byte != b'<');
    let is_form = body.is_empty() || looks_like_form || content_type.contains("x-www-form-urlencoded");
    let fields = std::str::from_utf8(body).ok().and_then(json_fields).or_else(|| is_form.then(|| of_query(body)));
    fields.filter(|fields| fields.len() < MAX_FIELDS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value_at(content_type: &str, body: &[u8], path: &str) -> Option<String> {
        of_body(content_type, body)?.into_iter().find(|field| is_at(&field.path, path)).map(|field| field.value)
    }

    #[test]
    fn one_path_reads_every_format() {
        let multipart = "--b\r\nContent-Disposition: form-data; name=\"a[0][name]\"\r\n\r\n张 三\r\n--b--\r\n";
        for (content_type, body) in [
            ("text/plain", r#"{"a": [{"name": "张 三"}]}"#),
            ("application/json", r#"{"a": "[{\"name\": \"张 三\"}]"}"#),
            ("application/x-www-form-urlencoded", "x=1&a%5B0%5D%5Bname%5D=%E5%BC%A0+%E4%B8%89"),
            ("application/x-www-form-urlencoded", "a.0.name=%D5%C5+%C8%FD"),
            ("multipart/form-data; boundary=b", multipart),
        ] {
            assert_eq!(value_at(content_type, body.as_bytes(), "a.0.name").as_deref(), Some("张 三"), "{body}");
        }
        assert_eq!(value_at("", b"item=a&item=b", "item.1").as_deref(), Some("b"));
        assert_eq!(value_at("", br#"{"id": 110101199003071234567}"#, "id").as_deref(), Some("110101199003071234567"));
        assert!(of_body("text/xml", b"<a b=c/>").is_none() && of_body("", &vec![b'='; MAX_BODY_BYTES + 1]).is_none());
    }

    proptest::proptest! {
        #![proptest_config(crate::text::seeded())]
        #[test]
        fn a_text_comes_back_from_a_form_whatever_it_holds(text in "[^\r]*") {
            let body = url::form_urlencoded::Serializer::new(String::new()).append_pair("a", &text).finish();
            let fields = of_query(body.as_bytes());
            proptest::prop_assert_eq!(&fields.last().unwrap().value, &text);
        }
    }
}
