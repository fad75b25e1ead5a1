//! The gate that every text passes before it leaves the program. It masks what is stored, and what a client has typed.

use std::{
    ops::Range,
    sync::{Arc, LazyLock},
};

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use regex::Regex;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::spelling;
use crate::{
    error::{Code, Result},
    sync::Shared,
    text,
};

pub const MASK: &str = "••••";
const KEPT_PASSWORDS: usize = 32;
/// Those that were removed or replaced stay masked too, up to this many in all.
const KEPT_STORED: usize = 400;
const MAX_PASSWORD_CHARS: usize = 2000;
/// Base64 in Base64 is read too.
const MAX_LAYERS: usize = 2;
const ACCOUNT_PARAMETERS: [&str; 4] = ["user", "login", "name", "account"];
/// Fields that hold our own words, or a picture.
const OWN_FIELDS: [&str; 9] = ["id", "code", "match", "checked", "input", "answer", "policy", "state", "base64"];
/// A path must stay usable, and the caller's own code may read what the caller typed. Only stored values are masked here.
const CALLERS_FIELDS: [&str; 2] = ["path", "result"];
/// In these, a page has chosen the names of the fields too.
const FOREIGN_OBJECTS: [&str; 4] = ["result", "headers", "request_headers", "input_schema"];

/// Base64 of either alphabet, or hexadecimal, also as a URL, JSON or a mail's short lines have it.
static ENCODED_RUN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?-u)(?:[A-Za-z0-9+/_-]{60,}(?:\r?\n|(?:\\r)?\\n))*(?:[A-Za-z0-9+/_-]|%2[BFbf]|\\/){6,}").ok()
});
const ANY_BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// All clones share one list.
#[derive(Clone, Default)]
pub struct Secrets(Arc<Shared<Vec<Arc<Secret>>>>);

struct Secret {
    password: String,
    is_stored: bool,
    pattern: Regex,
}

/// What a run of letters and digits says if it is Base64 or hexadecimal, whichever of its characters that begins with.
fn readings_of(run: &str) -> Vec<String> {
    let mut plain = run.replace('-', "+").replace('_', "/");
    for (written, meant) in [("%2B", "+"), ("%2b", "+"), ("%2F", "/"), ("%2f", "/"), ("\\r", ""), ("\\n", "")] {
        plain = plain.replace(written, meant);
    }
    plain.retain(|c| c != '\\' && !c.is_whitespace());
    let base64 = (0..4).filter_map(|start| {
        let rest = plain.get(start..)?;
        ANY_BASE64.decode(&rest[..rest.len() - usize::from(rest.len() % 4 == 1)]).ok()
    });
    let byte_at = |at: usize| u8::from_str_radix(plain.get(at..at + 2)?, 16).ok();
    let hex = (0..2).map(|start| (start..plain.len()).step_by(2).map(|at| byte_at(at).unwrap_or(b'?')).collect());
    // Without its zeros, UTF-16 reads as ASCII.
    let as_text = |mut bytes: Vec<u8>| {
        bytes.retain(|byte| *byte != 0);
        String::from_utf8_lossy(&bytes).into_owned()
    };
    base64.chain(hex).map(as_text).collect()
}

impl Secret {
    fn places_in(&self, text: &str) -> Vec<Range<usize>> {
        if !self.pattern.is_match(text) {
            return Vec::new();
        }
        let place = |found: regex::Captures| {
            let (all, lead) = (found.get(0)?.range(), found.name("lead").map_or("", |lead| lead.as_str()));
            let names_account =
                lead.strip_suffix('=').is_some_and(|lead| ACCOUNT_PARAMETERS.iter().any(|name| lead.ends_with(name)));
            (!names_account).then(|| all.start + lead.len()..all.end)
        };
        self.pattern.captures_iter(text).filter_map(place).collect()
    }

    /// Even an ordinary word is no chance where somebody has encoded it, alone or as HTTP authentication does.
    fn is_in_decoded(&self, text: &str) -> bool {
        let is_alone = text.strip_suffix(&self.password).is_some_and(|user| user.is_empty() || user.ends_with(':'));
        (is_alone && self.password.len() >= 4) || self.pattern.is_match(text)
    }
}

/// The runs of `text` that hold one of the secrets once they are decoded.
fn encoded_places(secrets: &[Arc<Secret>], text: &str, layer: usize) -> Vec<Range<usize>> {
    let shortest =
        secrets.iter().map(|secret| secret.password.len().min(spelling::MAX_CHARS)).min().unwrap_or(usize::MAX);
    let runs = ENCODED_RUN.iter().flat_map(|run| run.find_iter(text)).filter(|run| run.len() > shortest);
    let holds_one = |decoded: &String| {
        secrets.iter().any(|secret| secret.is_in_decoded(decoded))
            || (layer < MAX_LAYERS && !encoded_places(secrets, decoded, layer + 1).is_empty())
    };
    runs.filter(|run| readings_of(run.as_str()).iter().any(holds_one)).map(|run| run.range()).collect()
}

/// In order, and with those that overlap joined.
fn places(secrets: &[Arc<Secret>], text: &str) -> Vec<Range<usize>> {
    let mut all: Vec<_> =
        secrets.iter().flat_map(|secret| secret.places_in(text)).chain(encoded_places(secrets, text, 1)).collect();
    all.sort_by_key(|place| place.start);
    all.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end;
        earlier.end = if overlaps { earlier.end.max(later.end) } else { earlier.end };
        overlaps
    });
    all
}

fn masked(secrets: &[Arc<Secret>], text: &str) -> String {
    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    for place in places(secrets, text) {
        masked.extend([&text[copied..place.start], MASK]);
        copied = place.end;
    }
    masked + &text[copied..]
}

fn stored_among(secrets: &[Arc<Secret>]) -> Vec<Arc<Secret>> {
    secrets.iter().filter(|secret| secret.is_stored).cloned().collect()
}

fn mask_value(secrets: &[Arc<Secret>], value: &mut Value, is_foreign: bool) {
    match value {
        Value::String(text) => *text = masked(secrets, text),
        Value::Number(number) if is_foreign && !places(secrets, &number.to_string()).is_empty() => *value = MASK.into(),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_value(secrets, item, is_foreign)),
        Value::Object(fields) if is_foreign => {
            fields.values_mut().for_each(|field| mask_value(secrets, field, true));
            *fields = std::mem::take(fields).into_iter().map(|(name, field)| (masked(secrets, &name), field)).collect();
        }
        Value::Object(fields) => {
            for (name, field) in fields.iter_mut().filter(|(name, _)| !OWN_FIELDS.contains(&name.as_str())) {
                let is_foreign = FOREIGN_OBJECTS.contains(&name.as_str());
                match CALLERS_FIELDS.contains(&name.as_str()) {
                    true => mask_value(&stored_among(secrets), field, is_foreign),
                    false => mask_value(secrets, field, is_foreign),
                }
            }
        }
        _ => {}
    }
}

impl Secrets {
    fn remember(&self, password: &str, is_stored: bool, kept: usize) {
        let (secrets, password) = (&mut *self.0.lock(), text::prefix(password, MAX_PASSWORD_CHARS));
        if secrets.iter().any(|known| known.password == password && (known.is_stored || !is_stored)) {
            return;
        }
        let secret = |pattern| Arc::new(Secret { password: password.into(), is_stored, pattern });
        secrets.extend(spelling::pattern(password, is_stored).map(secret));
        let is_alike = |known: &Arc<Secret>| known.is_stored == is_stored;
        if let Some(oldest) =
            secrets.iter().position(is_alike).filter(|_| secrets.iter().filter(|known| is_alike(known)).count() > kept)
        {
            secrets.remove(oldest);
        }
    }

    /// A password that a client has written.
    pub fn add(&self, password: &str) {
        self.remember(password, false, KEPT_PASSWORDS);
    }

    pub fn add_stored(&self, value: &str) {
        self.remember(value, true, KEPT_STORED);
    }

    fn all(&self) -> Vec<Arc<Secret>> {
        self.0.lock().clone()
    }

    pub fn passwords(&self) -> Vec<String> {
        self.all().iter().filter(|secret| !secret.is_stored).map(|secret| secret.password.clone()).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    pub fn has_stored(&self) -> bool {
        self.0.lock().iter().any(|secret| secret.is_stored)
    }

    pub fn mask(&self, text: &str) -> String {
        masked(&self.all(), text)
    }

    /// For the user's own text, such as the cells of a job's rows.
    pub fn mask_stored(&self, text: &str) -> String {
        masked(&stored_among(&self.all()), text)
    }

    /// Each stored value as `text` spells it.
    pub fn stored_in(&self, text: &str) -> Vec<String> {
        let mut found: Vec<_> =
            places(&stored_among(&self.all()), text).into_iter().map(|place| text[place].to_owned()).collect();
        found.sort();
        found.dedup();
        found
    }

    /// For JSON that a page made.
    pub fn mask_foreign(&self, mut value: Value) -> Value {
        mask_value(&self.all(), &mut value, true);
        value
    }

    pub fn mask_stored_in_foreign(&self, mut value: Value) -> Value {
        mask_value(&stored_among(&self.all()), &mut value, true);
        value
    }

    /// Masks every text in a result, whatever its type.
    pub fn mask_all<T: Serialize + DeserializeOwned>(&self, result: T) -> Result<T> {
        let mut fields = json!(result);
        mask_value(&self.all(), &mut fields, false);
        T::deserialize(fields).map_err(|_| Code::Internal.because("The result could not be masked."))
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
    fn encoded_and_nested_spellings_are_masked() {
        let password = "p\"a/s\\s é1<";
        let base64 = |text: &str| base64::prelude::BASE64_STANDARD.encode(text);
        let in_json = |text: &str| json!(text).to_string();
        let in_url = |text: &str| url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
        for spelling in [
            base64(password),
            base64(&format!("ann:{password}")),
            in_url(&base64(&base64(&in_json(password)))),
            text::hex(password.as_bytes()),
            in_json(&in_json(password)),
            in_url(&in_json(password)),
            password.chars().map(|c| format!("&#x{:X};", u32::from(c))).collect(),
            "p&amp;quot;a&sol;s\\s&nbsp;&eacute;1&lt;".into(),
        ] {
            let masked = mask(password, &format!("[{spelling}]"));
            assert!(
                !masked.replace("%22", "").replace("%3D", "").contains(char::is_alphanumeric),
                "{spelling} gave {masked}"
            );
        }
        assert_eq!(mask("admin", "Basic YW5uOmFkbWlu, administration"), "Basic ••••, administration");
    }

    #[test]
    fn a_stored_value_is_masked_wherever_it_stands() {
        let secrets = Secrets::default();
        secrets.add_stored("482913");
        secrets.add_stored("sesame");
        let result = json!({"text": "Open SESAME", "result": {"sesame": 482913, "code": "sesame"}, "code": "timeout"});
        let masked = json!({"text": "Open ••••", "result": {"••••": "••••", "code": "••••"}, "code": "timeout"});
        assert_eq!(secrets.mask_all(result).unwrap(), masked);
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
