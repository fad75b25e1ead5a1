//! Passwords that were written into a page, kept out of whatever the page echoes.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::error::{Code, Error, Result};

pub const MASK: &str = "••••";
/// A shorter one would match ordinary text, and be given away by what it hid.
const MIN_CHARS: usize = 5;
const KEPT_SPELLINGS: usize = 64;
/// Fields that hold our own words, or a path that must stay usable.
const OWN_FIELDS: [&str; 8] = ["path", "id", "code", "match", "checked", "answer", "policy", "state"];

#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn add(&mut self, password: &str) {
        if password.chars().count() < MIN_CHARS {
            return;
        }
        let in_query: String = url::form_urlencoded::byte_serialize(password.as_bytes()).collect();
        let quoted = crate::text::quote(password);
        for spelling in
            [password.to_owned(), in_query.replace('+', "%20"), in_query, quoted[1..quoted.len() - 1].to_owned()]
        {
            if !self.0.contains(&spelling) {
                self.0.push(spelling);
            }
        }
        self.0.drain(..self.0.len().saturating_sub(KEPT_SPELLINGS));
    }

    pub fn mask(&self, text: &str) -> String {
        let mut longest_first: Vec<_> = self.0.iter().collect();
        longest_first.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        longest_first.into_iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }

    /// Masks every text in a result, whatever its type.
    pub fn mask_result<T: Serialize + DeserializeOwned>(&self, result: T) -> Result<T> {
        if self.0.is_empty() {
            return Ok(result);
        }
        let mut fields = json!(result);
        self.mask_fields(&mut fields);
        T::deserialize(fields).map_err(|_| Code::Internal.because("The result could not be masked."))
    }

    pub fn mask_error(&self, mut error: Error) -> Error {
        error.message = self.mask(&error.message);
        error.details.values_mut().for_each(|detail| self.mask_fields(detail));
        error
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
