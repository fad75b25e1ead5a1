//! Reads a page's further pages and its attachments into it. Whatever cannot be read is marked.

use futures::future::BoxFuture;
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::{
    extract::EMBEDDED,
    reading::{Document, Link, Reading, Style, Unread, marks},
};
use crate::error::Result;

const MAX_PAGES: usize = 20;
const MAX_ATTACHMENTS: usize = 20;
/// Nothing more is added to a text of this size.
const MAX_TEXT_BYTES: usize = 20_000_000;

/// Reads one address, in whichever process has the browser.
pub type Loader<'a> = &'a (dyn Fn(Reading) -> BoxFuture<'a, Result<Document>> + Sync);

pub struct Follower<'a> {
    pub load: Loader<'a>,
    pub style: Style,
    pub deadline: Instant,
}

impl Follower<'_> {
    /// The failure is why it was not read.
    async fn linked(&self, href: &str, from: &Document) -> Result<Document, String> {
        if from.text.len() > MAX_TEXT_BYTES {
            return Err("The text is too long already.".into());
        }
        let url = Url::parse(href).map_err(|_| "It has no address.")?;
        let loading = (self.load)(Reading { url, style: self.style, referrer: Some(from.url.clone()) });
        let document = timeout_at(self.deadline, loading).await.map_err(|_| "The time ran out.")?;
        let document = document.map_err(|error| error.without_advice())?;
        document.refusal().map_or(Ok(document), |refusal| Err(format!("The server answered with {refusal}.")))
    }

    async fn add_pages(&self, whole: &mut Document) {
        let mut seen = vec![whole.url.clone()];
        while let Some(href) = whole.next_page.take().filter(|href| !seen.contains(href)) {
            let page = if seen.len() < MAX_PAGES {
                self.linked(&href, whole).await
            } else {
                Err("There are too many.".into())
            };
            seen.push(href.clone());
            match page {
                Ok(page) => {
                    whole.text += &format!("\n\n{}\n{}", marks::page(seen.len()), page.text);
                    whole.next_page = page.next_page;
                    let is_new = |file: &Link| whole.about.attachments.iter().all(|known| known.href != file.href);
                    let files: Vec<_> = page.about.attachments.into_iter().filter(is_new).collect();
                    whole.about.attachments.extend(files);
                    whole.about.unread.extend(page.about.unread);
                }
                Err(cause) => whole
                    .about
                    .unread
                    .push(Unread { page: Some(seen.len()), ..Unread::at(format!("the next page: {cause}"), href) }),
            }
        }
    }

    async fn add_attachments(&self, whole: &mut Document) {
        whole.about.unread.retain(|part| part.what != EMBEDDED);
        for (nth, Link { href, text: name }) in whole.about.attachments.clone().into_iter().enumerate() {
            let file =
                if nth < MAX_ATTACHMENTS { self.linked(&href, whole).await } else { Err("There are too many.".into()) };
            let lacks = match file {
                Ok(file) => {
                    whole.text += &format!("\n\n{}", marks::as_attachment(&name, &file.text));
                    // Where a page stands in for the file, it may ask to sign in, or only link to it.
                    let page = (!file.title.is_empty()).then(|| {
                        format!("It gave the page {}, which may not be the file.", crate::text::quote(&file.title))
                    });
                    file.about.unread.into_iter().chain(page.map(|what| Unread::at(what, &href))).collect()
                }
                Err(cause) => vec![Unread::at(cause, &href)],
            };
            let named = |part: Unread| Unread {
                what: format!("{name}: {}", part.what),
                href: part.href.or(Some(href.clone())),
                ..part
            };
            whole.about.unread.extend(lacks.into_iter().map(named));
        }
    }

    pub async fn complete(&self, mut document: Document) -> Document {
        if document.refusal().is_none() {
            self.add_pages(&mut document).await;
            self.add_attachments(&mut document).await;
        }
        document
    }
}
