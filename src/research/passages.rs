//! Finds the paragraphs and rows of a text that hold some words, whatever their case, width or line breaks.

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::reading::marks;
use crate::{
    error::{Error, Result},
    text::{self, is_unspaced},
};

/// A longer paragraph is cut down to this much on either side of the words.
const CONTEXT_CHARS: usize = 300;
const FULL_WIDTH_OFFSET: u32 = 0xfee0;
/// A page may end inside a word.
const BREAK: &str = r"(?:\s|\[page [0-9]+\])";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Passage {
    pub text: String,
    /// In characters of the whole text.
    pub offset: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attachment: Option<String>,
}

pub struct Finder(Regex);

fn pattern_of(wanted: &str) -> String {
    let wanted: Vec<char> = text::squeeze(&wanted.nfkc().collect::<String>()).chars().collect();
    let is_of_word = |c: &char| c.is_alphanumeric() && !is_unspaced(*c);
    let mut pattern = String::new();
    for (at, &c) in wanted.iter().enumerate().filter(|(_, c)| **c != ' ') {
        let (has_space, before) = (at > 0 && wanted[at - 1] == ' ', wanted[..at].iter().rfind(|c| **c != ' '));
        pattern += &match before {
            None => String::new(),
            Some(before) if !is_of_word(before) || !is_of_word(&c) => format!("{BREAK}*"),
            Some(_) if has_space => format!("{BREAK}+"),
            Some(_) => String::new(),
        };
        let wide = c.is_ascii_graphic().then(|| char::from_u32(c as u32 + FULL_WIDTH_OFFSET)).flatten();
        let curly = match c {
            '\'' => "‘’",
            '"' => "“”",
            _ => "",
        };
        pattern += &format!("[{}{}{curly}]", regex::escape(&c.to_string()), String::from_iter(wide));
    }
    pattern
}

/// The page and the attachment that a reader has come to.
#[derive(Default)]
struct Place {
    page: Option<usize>,
    attachment: Option<String>,
    chars: usize,
    bytes: usize,
}

impl Place {
    fn advance(&mut self, text: &str, to: usize) {
        let passed = &text[self.bytes..to];
        for line in passed.lines().filter_map(|line| line.strip_suffix(']')) {
            if let Some(name) = line.strip_prefix(marks::ATTACHMENT) {
                (self.page, self.attachment) = (None, Some(name.into()));
            }
            self.page = line.strip_prefix("[page ").and_then(|number| number.parse().ok()).or(self.page);
        }
        (self.chars, self.bytes) = (self.chars + passed.chars().count(), to);
    }

    /// The first page has no mark of its own.
    fn page_in(&self, text: &str) -> Option<usize> {
        let next_mark = || {
            text[self.bytes..].lines().find(|line| line.starts_with(marks::ATTACHMENT) || line.starts_with("[page "))
        };
        self.page.or_else(|| (next_mark()? == marks::page(2)).then_some(1))
    }
}

impl Finder {
    pub fn new(wanted: &[String]) -> Result<Self> {
        let patterns: Vec<_> = wanted.iter().map(|text| pattern_of(text)).collect();
        if patterns.iter().any(String::is_empty) {
            return Err(Error::invalid("find", "must not be blank."));
        }
        let regex = RegexBuilder::new(&patterns.join("|")).case_insensitive(true).build();
        regex.map(Self).map_err(|_| Error::invalid("find", "is too long."))
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.0.is_match(text)
    }

    /// From the character `offset` on.
    pub fn passages<'a>(&'a self, text: &'a str, offset: usize) -> impl Iterator<Item = Passage> + 'a {
        let (mut place, mut shown_to) = (Place::default(), text::prefix(text, offset).len());
        std::iter::from_fn(move || {
            let found = self.0.find_at(text, shown_to)?;
            let line_start = text[shown_to..found.start()].rfind('\n').map_or(shown_to, |at| shown_to + at + 1);
            let line_end = text[found.end()..].find('\n').map_or(text.len(), |at| found.end() + at);
            let before = text[line_start..found.start()].char_indices().rev().nth(CONTEXT_CHARS);
            let start = before.map_or(line_start, |(at, _)| line_start + at);
            let mut end = found.end() + text::prefix(&text[found.end()..line_end], CONTEXT_CHARS).len();
            // The cut must not go through the next find.
            end = self
                .0
                .find_iter(&text[start..line_end])
                .map(|next| start + next.start()..start + next.end())
                .take_while(|next| next.start < end)
                .last()
                .map_or(end, |last| last.end.max(end));
            place.advance(text, start);
            shown_to = end;
            let dots = |is_cut: bool| if is_cut { "…" } else { "" };
            let is_mid_line = start > 0 && !text[..start].ends_with('\n');
            let text_shown = format!("{}{}{}", dots(is_mid_line), text[start..end].trim_end(), dots(end < line_end));
            Some(Passage {
                text: text_shown,
                offset: place.chars,
                page: place.page_in(text),
                attachment: place.attachment.clone(),
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str, wanted: &[&str]) -> Vec<Passage> {
        Finder::new(&wanted.iter().map(|text| text.to_string()).collect::<Vec<_>>())
            .unwrap()
            .passages(text, 0)
            .collect()
    }

    #[test]
    fn case_width_and_breaks_do_not_matter_and_words_do() {
        for (text, wanted, count) in [
            ("直流充\n\n电桩", "充电桩", 1),
            ("直流充\n\n[page 2]\n电桩", "充电桩", 1),
            ("ＥＶ（二）", "ev(二)", 1),
            ("Charging\npoints, and charging points", "charging  POINTS", 1),
            ("the rapid", "therapid", 0),
            ("a.c\nabc", "a.c", 1),
            ("[x]^-\\", "[x]^-\\", 1),
        ] {
            assert_eq!(found(text, &[wanted]).len(), count, "{wanted} in {text}");
        }
    }

    #[test]
    fn a_passage_says_where_it_is() {
        let text = "通知 one\n\n[attachment: a.pdf]\ntwo\n\n[page 2]\nno\nthree\n\n[attachment: b.docx]\nfour";
        let places = found(text, &["one", "two", "three", "four"]).into_iter().map(|passage| {
            assert!(text.chars().skip(passage.offset).collect::<String>().starts_with(&passage.text));
            (passage.page, passage.attachment.unwrap_or_default())
        });
        let expected = [(None, ""), (Some(1), "a.pdf"), (Some(2), "a.pdf"), (None, "b.docx")];
        assert_eq!(places.collect::<Vec<_>>(), expected.map(|(page, name)| (page, name.to_owned())));
        let long = format!("{0}word{0}word", "x".repeat(1000));
        assert_eq!(
            found(&long, &["word"]).iter().map(|passage| passage.text.matches("word").count()).collect::<Vec<_>>(),
            [1, 1]
        );
    }
}
