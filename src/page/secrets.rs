//! Passwords that were written into a page, kept out of whatever the page echoes.

use serde_json::Value;

pub const MASK: &str = "••••";
/// A shorter one would match ordinary text, and be given away by what it hid.
const MIN_CHARS: usize = 5;
const KEPT_SPELLINGS: usize = 64;

#[derive(Default)]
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

    pub fn mask_all(&self, value: &mut Value) {
        match value {
            _ if self.0.is_empty() => {}
            Value::String(text) => *text = self.mask(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_all(item)),
            Value::Object(fields) => {
                fields.iter_mut().filter(|(key, _)| *key != "path").for_each(|(_, field)| self.mask_all(field))
            }
            _ => {}
        }
    }
}
