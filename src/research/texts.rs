//! `fetch_text` from its request to its result, for one address or for many. It runs wherever the call does.

use std::{path::PathBuf, sync::Arc, time::Duration};

use futures::future::join_all;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::{
    fetch,
    fetched::{FetchedPages, FetchedText, ListedPage},
    follow::{Follower, Loader},
    host_pace::HostPace,
    passages::Finder,
    reading::{Document, Reading, Style},
    text_cache::{self, TextCache},
};
use crate::{
    error::Result,
    files::{NewFile, sheet},
    progress::Progress,
    secrets::Secrets,
    sync::off_thread,
    text, web_url,
};

/// For all the pages of one result.
const MAX_CHARS: usize = 100_000;
/// What has not been read this long before the call's deadline is given up, so that the rest can be told.
const TIME_TO_ANSWER: Duration = Duration::from_secs(3);
const INDEX_COLUMNS: [&str; 5] = ["url", "title", "published", "path", "unread"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Addresses {
    /// A `file:` address is one that the client has checked.
    One(Url),
    /// As they were given. A bad one fails alone.
    Many(Vec<String>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TextQuery {
    pub addresses: Addresses,
    pub style: Style,
    pub find: Vec<String>,
    pub follow: bool,
    pub offset: usize,
    pub max_chars: usize,
    /// None saves nothing.
    pub cache: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Fetched {
    Many(FetchedPages),
    One(Box<FetchedText>),
}

pub struct TextReader<'a> {
    pub query: &'a TextQuery,
    pub kept: &'a TextCache,
    pub secrets: &'a Secrets,
    pub load: Loader<'a>,
    pub progress: &'a Progress,
}

fn index_line(url: &str, page: &Result<FetchedText>) -> Vec<String> {
    match page {
        Ok(FetchedText { url, title, about, path, .. }) => {
            let unread = about.unread.iter().map(|part| part.what.as_str()).collect::<Vec<_>>().join("; ");
            let (published, path) = (about.published.clone().unwrap_or_default(), path.clone().unwrap_or_default());
            vec![url.clone(), about.heading.as_ref().unwrap_or(title).clone(), published, path, unread]
        }
        Err(error) => vec![url.into(), String::new(), String::new(), String::new(), error.message.clone()],
    }
}

impl TextReader<'_> {
    fn deadline(&self) -> Instant {
        self.progress.deadline() - TIME_TO_ANSWER
    }

    async fn document(&self, url: &Url) -> Result<Document> {
        let reading = Reading { url: url.clone(), style: self.query.style, referrer: None };
        let mut document =
            if url.scheme() == "file" { fetch::text_of_file(&reading).await? } else { (self.load)(reading).await? };
        if self.query.follow {
            let follower = Follower {
                load: self.load,
                style: self.query.style,
                deadline: self.deadline() - Duration::from_secs(1),
            };
            document = follower.complete(document).await;
        }
        // Masked before it is cut into parts, or saved.
        let secrets = self.secrets.clone();
        if secrets.is_empty() { Ok(document) } else { off_thread(move || secrets.mask_all(document)).await }
    }

    async fn page(&self, url: &Url, finder: Option<Arc<Finder>>, max_chars: usize) -> Result<FetchedText> {
        let TextQuery { style, follow, offset, cache, .. } = self.query.clone();
        let name = text_cache::file_name(url, style, follow);
        let document = match self.kept.get(&name).filter(|_| offset > 0) {
            Some(document) => document,
            None => Arc::new(self.document(url).await?),
        };
        self.kept.keep(&name, document.clone());
        off_thread(move || {
            let mut page = FetchedText::of(&document, finder.as_deref(), offset, max_chars)?;
            let path = cache.map(|folder| text_cache::save(&document, &folder, &name)).transpose()?;
            page.path = path.map(|path| path.to_string_lossy().into_owned());
            Ok(page)
        })
        .await
    }

    async fn pages(&self, urls: &[String], finder: Option<Arc<Finder>>) -> Result<FetchedPages> {
        let (pace, max_chars) = (HostPace::default(), self.query.max_chars.min(MAX_CHARS / urls.len().max(1)));
        let (pace, finder) = (&pace, &finder);
        let reads = urls.iter().map(|given| {
            timeout_at(self.deadline(), async move {
                let url = web_url::parse("url", given)?;
                pace.in_turn(&url, self.page(&url, finder.clone(), max_chars)).await
            })
        });
        let (mut all, mut lines) = (FetchedPages { pages: Vec::new(), index: None, remaining: Vec::new() }, Vec::new());
        for (url, read) in urls.iter().zip(join_all(reads).await) {
            let url = text::shorten(url, 2000);
            let Ok(page) = read else {
                all.remaining.push(url);
                continue;
            };
            lines.push(index_line(&url, &page));
            all.pages.push(match page {
                Ok(page) => page.listed(self.query.follow),
                Err(error) => ListedPage::Failed { url, code: error.code, error: error.message },
            });
        }
        if let Some(folder) = self.query.cache.clone() {
            let file = NewFile { folder, name: format!("index-{}.csv", chrono::Local::now().format("%Y%m%d-%H%M%S")) };
            all.index = Some(
                off_thread(move || sheet::write(&file, &INDEX_COLUMNS.map(String::from), lines.into_iter()))
                    .await?
                    .path,
            );
        }
        Ok(all)
    }

    pub async fn read(&self) -> Result<Fetched> {
        let finder = (!self.query.find.is_empty()).then(|| Finder::new(&self.query.find)).transpose()?.map(Arc::new);
        Ok(match &self.query.addresses {
            Addresses::One(url) => Fetched::One(Box::new(self.page(url, finder, self.query.max_chars).await?)),
            Addresses::Many(urls) => Fetched::Many(self.pages(urls, finder).await?),
        })
    }
}
