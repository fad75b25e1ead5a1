//! Keeps the latest texts, so that a long one is read in pages without fetching it again, and saves them.

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::reading::{Document, Format, Paging, Reading, Source};
use crate::{
    error::{Error, Result},
    files::{self, names},
    sync::{Shared, off_thread},
    text,
};

const MAX_TEXTS: usize = 16;
/// The latest text is kept whatever its size.
const MAX_BYTES: usize = 16_000_000;

/// The result of `fetch_text`: one part of a document.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FetchedText {
    pub url: String,
    pub status: u16,
    title: String,
    chars: usize,
    source: Source,
    pub path: Option<String>,
    pub text: String,
    pub truncated: bool,
    encoding: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
    /// Where the article goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_page: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub blocked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
}

#[derive(Default)]
pub struct TextCache(Shared<VecDeque<(String, Arc<Document>)>>);

fn file_name(reading: &Reading) -> String {
    let digest = Sha256::digest(format!("{} {}", reading.whole, reading.url));
    let host = text::prefix(reading.url.host_str().unwrap_or("file"), 60).replace('.', "_");
    names::legal(&format!(
        "{host}-{}.{}",
        text::hex(&digest[..8]),
        if reading.format == Format::Markdown { "md" } else { "txt" }
    ))
}

fn save(document: &Document, path: PathBuf) -> Result<PathBuf> {
    let contents = format!("URL: {}\nTITLE: {}\n\n{}\n", document.url, text::squeeze(&document.title), document.text);
    let written = path
        .parent()
        .map_or(Ok(()), files::create_private_dir)
        .and_then(|()| files::write_atomically(&path, contents.as_bytes()));
    written.map(|()| path).map_err(|error| Error {
        message: format!("{error}. Free some space, choose another cache_dir, or pass save: false."),
        ..error
    })
}

impl TextCache {
    fn keep(&self, name: &str, document: Arc<Document>) {
        let mut texts = self.0.lock();
        texts.retain(|(kept, _)| kept != name);
        while texts.len() >= MAX_TEXTS
            || (!texts.is_empty()
                && texts.iter().map(|(_, kept)| kept.text.len()).sum::<usize>() + document.text.len() > MAX_BYTES)
        {
            texts.pop_front();
        }
        texts.push_back((name.to_owned(), document));
    }

    pub async fn page(
        &self,
        reading: &Reading,
        paging: &Paging,
        cache: &Path,
        fetch: impl Future<Output = Result<Document>>,
    ) -> Result<FetchedText> {
        let name = file_name(reading);
        let kept = self
            .0
            .lock()
            .iter()
            .find(|(kept, _)| paging.offset > 0 && *kept == name)
            .map(|(_, document)| document.clone());
        let document = match kept {
            Some(document) => document,
            None => Arc::new(fetch.await?),
        };
        self.keep(&name, document.clone());
        // A challenge or an error page must not replace a text that was saved before.
        let name = if document.blocked || document.status >= 400 { format!("failed-{name}") } else { name };
        let (paging, path) = (paging.clone(), cache.join(name));
        off_thread(move || part_of(&document, &paging, path)).await
    }
}

fn part_of(document: &Document, paging: &Paging, path: PathBuf) -> Result<FetchedText> {
    let chars = document.text.chars().count();
    if paging.offset > chars {
        return Err(Error::invalid("offset", format!("the text has only {chars} characters.")));
    }
    let path = paging.save.then(|| save(document, path)).transpose()?;
    let rest = &document.text[text::prefix(&document.text, paging.offset).len()..];
    let part = text::prefix(rest, paging.max_chars);
    let truncated = part.len() < rest.len();
    let hint = "This is a challenge, not the content. The user can pass it once with `edge-profile-mcp login URL`.";
    Ok(FetchedText {
        url: document.url.clone(),
        status: document.status,
        title: document.title.clone(),
        chars,
        source: document.source,
        path: path.map(|path| path.to_string_lossy().into_owned()),
        text: part.into(),
        truncated,
        encoding: document.encoding.clone(),
        next_offset: truncated.then(|| paging.offset + paging.max_chars),
        next_page: document.next_page.clone(),
        blocked: document.blocked,
        hint: document.blocked.then(|| hint.into()),
    })
}
