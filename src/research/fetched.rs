//! The results of `fetch_text`. The field names are the public ones.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::{
    passages::{Finder, Passage},
    reading::{About, Document, Link, Source},
};
use crate::{
    error::{Code, Error, Result},
    text,
};

/// One part of a document.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FetchedText {
    pub url: String,
    pub status: u16,
    pub title: String,
    /// The passages of many pages leave it out.
    #[serde(flatten)]
    pub(super) form: Option<Form>,
    pub path: Option<String>,
    #[serde(flatten)]
    pub about: About,
    #[serde(flatten)]
    pub part: Part,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
    /// Where the article goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_page: Option<String>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub blocked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Form {
    chars: usize,
    source: Source,
    encoding: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Part {
    Text {
        text: String,
        truncated: bool,
    },
    Passages {
        passages: Vec<Passage>,
        #[serde(default, skip_serializing_if = "Not::not")]
        truncated: bool,
    },
}

/// Each kind is known by a field that no earlier one requires.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum ListedPage {
    Failed {
        url: String,
        code: Code,
        error: String,
    },
    Read(Box<FetchedText>),
    /// All of it was read, and the words are not in it.
    WithoutPassages {
        url: String,
        passages: [Passage; 0],
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FetchedPages {
    pub pages: Vec<ListedPage>,
    pub index: Option<String>,
    /// The addresses that the time, or the client's room, did not reach.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remaining: Vec<String>,
}

impl Part {
    /// With a blank line between passages.
    pub fn text(&self) -> String {
        match self {
            Part::Text { text, .. } => text.clone(),
            Part::Passages { passages, .. } => {
                passages.iter().map(|passage| passage.text.as_str()).collect::<Vec<_>>().join("\n\n")
            }
        }
    }
}

impl ListedPage {
    pub fn url(&self) -> &str {
        match self {
            ListedPage::Failed { url, .. } | ListedPage::WithoutPassages { url, .. } => url,
            ListedPage::Read(page) => &page.url,
        }
    }
}

/// Those that fit in `max_chars`, but at least one, and where the next begins.
fn passages_of(document: &Document, finder: &Finder, offset: usize, max_chars: usize) -> (Vec<Passage>, Option<usize>) {
    let (mut passages, mut chars) = (Vec::new(), 0);
    for passage in finder.passages(&document.text, offset) {
        chars += passage.text.chars().count();
        if chars > max_chars && !passages.is_empty() {
            return (passages, Some(passage.offset));
        }
        passages.push(passage);
    }
    // The words may stand only in what the article's text leaves out.
    let About { heading, details, attachments, .. } = &document.about;
    let mut beside = heading
        .iter()
        .chain([&document.title])
        .chain(details.values())
        .chain(attachments.iter().map(|file| &file.text));
    if let Some(text) = beside.find(|text| passages.is_empty() && offset == 0 && finder.is_in(text)) {
        passages.push(Passage { text: text.clone(), offset: 0, page: None, attachment: None });
    }
    (passages, None)
}

impl FetchedText {
    pub(super) fn of(document: &Document, finder: Option<&Finder>, offset: usize, max_chars: usize) -> Result<Self> {
        let chars = document.text.chars().count();
        if offset > chars {
            return Err(Error::invalid("offset", format!("the text has only {chars} characters.")));
        }
        let (part, next_offset) = match finder.map(|finder| passages_of(document, finder, offset, max_chars)) {
            Some((passages, next_offset)) => {
                (Part::Passages { passages, truncated: next_offset.is_some() }, next_offset)
            }
            None => {
                let rest = &document.text[text::prefix(&document.text, offset).len()..];
                let text = text::prefix(rest, max_chars);
                let truncated = text.len() < rest.len();
                (Part::Text { text: text.into(), truncated }, truncated.then(|| offset + max_chars))
            }
        };
        let hint = "This is a challenge, not the content. The user can pass it once with `edge-profile-mcp login URL`.";
        Ok(Self {
            url: document.url.clone(),
            status: document.status,
            title: document.title.clone(),
            form: Some(Form { chars, source: document.source, encoding: document.encoding.clone() }),
            path: None,
            about: document.about.clone(),
            part,
            next_offset,
            next_page: document.next_page.clone(),
            blocked: document.blocked,
            hint: document.blocked.then(|| hint.into()),
        })
    }

    /// As one of many, where each character counts. `was_followed` says that its attachments are part of its text.
    pub(super) fn listed(mut self, was_followed: bool) -> ListedPage {
        let Part::Passages { passages, .. } = &self.part else { return ListedPage::Read(Box::new(self)) };
        let is_quoted = |file: &Link| {
            passages.iter().flat_map(|passage| &passage.attachment).any(|name| name.starts_with(&file.text))
        };
        self.about.attachments.retain(|file| !was_followed || is_quoted(file));
        let is_whole = self.about.unread.is_empty() && self.about.attachments.is_empty() && self.next_page.is_none();
        if passages.is_empty() && is_whole && self.status < 400 && !self.blocked {
            return ListedPage::WithoutPassages { url: self.url, passages: [] };
        }
        ListedPage::Read(Box::new(Self { form: None, ..self }))
    }
}
