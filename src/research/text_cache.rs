//! Keeps the latest texts, so that a long one is read in pages without fetching it again, and saves them.

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
    sync::Arc,
};

use sha2::{Digest, Sha256};
use url::Url;

use super::reading::{About, Document, Format, Style};
use crate::{
    error::{Error, Result},
    files::{self, names},
    sync::Shared,
    text,
};

const MAX_TEXTS: usize = 16;
/// The latest text is kept whatever its size.
const MAX_BYTES: usize = 16_000_000;

#[derive(Default)]
pub struct TextCache(Shared<VecDeque<(String, Arc<Document>)>>);

pub fn file_name(url: &Url, style: Style, follows: bool) -> String {
    let digest = Sha256::digest(format!("{} {url}{}", style.whole, if follows { " followed" } else { "" }));
    let host = text::prefix(url.host_str().unwrap_or("file"), 60).replace('.', "_");
    names::legal(&format!(
        "{host}-{}.{}",
        text::hex(&digest[..8]),
        if style.format == Format::Markdown { "md" } else { "txt" }
    ))
}

fn header_of(Document { url, title, about, .. }: &Document) -> String {
    let About { heading, published, details, attachments, unread } = about;
    let mut lines = vec![format!("URL: {url}"), format!("TITLE: {title}")];
    lines.extend(heading.iter().map(|heading| format!("HEADING: {heading}")));
    lines.extend(published.iter().map(|date| format!("PUBLISHED: {date}")));
    lines.extend(details.iter().map(|(label, value)| format!("DETAIL: {label}: {value}")));
    lines.extend(attachments.iter().map(|file| format!("ATTACHMENT: {} {}", file.text, file.href)));
    lines.extend(unread.iter().map(|part| {
        let page = part.page.map(|page| format!(" (page {page})")).unwrap_or_default();
        format!("UNREAD: {}{page} {}", part.what, part.href.as_deref().unwrap_or_default())
    }));
    lines.iter().map(|line| text::squeeze(line) + if line == "TITLE: " { " \n" } else { "\n" }).collect()
}

pub fn save(document: &Document, folder: &Path, name: &str) -> Result<PathBuf> {
    // A challenge or an error page must not replace a text that was saved before.
    let path = folder.join(if document.refusal().is_some() { format!("failed-{name}") } else { name.into() });
    let contents = format!("{}\n{}\n", header_of(document), document.text);
    let written = files::create_private_dir(folder).and_then(|()| files::write_atomically(&path, contents.as_bytes()));
    written.map(|()| path).map_err(|error| Error {
        message: format!("{error}. Free some space, choose another cache_dir, or pass save: false."),
        ..error
    })
}

impl TextCache {
    pub fn get(&self, name: &str) -> Option<Arc<Document>> {
        self.0.lock().iter().find(|(kept, _)| kept == name).map(|(_, document)| document.clone())
    }

    pub fn keep(&self, name: &str, document: Arc<Document>) {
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
}
