//! Reads pages and searches in tabs of its own. Parsing is pure, and runs in a worker process.

mod body;
mod challenge;
pub mod engines;
mod extract;
mod fetch;
mod fetch_links;
mod fetched;
mod follow;
mod formats;
mod host_pace;
mod links;
mod passages;
mod pool;
mod reading;
mod referrers;
mod response;
pub mod search;
mod text_cache;
mod texts;
pub mod worker;

use std::sync::Weak;

pub use fetch::{save_as_markdown, text_of_shown_pdf};
pub use fetched::{FetchedPages, FetchedText, ListedPage, Part};
pub use formats::office::{Sheet, SheetRow, UNCOMPUTED, is_container as is_office_file, is_markup};
use futures::FutureExt;
pub use host_pace::HostPace;
pub use links::{LinkList, LinkQuery};
pub use pool::TabSource;
pub use reading::{Document, Format, Reading, Style};
pub use search::{Query, SearchResults};
use serde::{Deserialize, Serialize};
pub use text_cache::TextCache;
pub use texts::{Addresses, Fetched, TextQuery, TextReader};
use url::Url;

use self::{pool::Lender, referrers::Referrers};
use crate::{
    error::Result,
    files::{NewFile, Saved},
    page::ClientMemory,
    progress::Progress,
    sites::SiteRules,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ResearchRequest {
    Text(Reading),
    Links(LinkQuery),
    Search(Box<Query>),
    Save { url: Url, file: NewFile },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ResearchResult {
    Text(Box<Document>),
    Links(LinkList),
    Search(SearchResults),
    Saved(Saved),
}

/// A workbook's sheets, with each cell as a form would take it.
pub async fn sheets_for_rows(file: &[u8]) -> Result<Vec<Sheet>> {
    worker::run(worker::Job::Rows, file).await
}

pub struct Research {
    pool: pool::Pool,
    pace: search::Pace,
    referrers: Referrers,
}

/// Research as one client may do it.
pub struct Researcher<'a> {
    research: &'a Research,
    tabs: Lender<'a>,
    /// The page that the client has open, which a file of the same site may want as its referrer.
    pub open_page: Option<Url>,
}

impl Research {
    pub fn new(tabs: Weak<impl TabSource + 'static>) -> Self {
        Self { pool: pool::Pool::new(tabs), pace: search::Pace::default(), referrers: Referrers::default() }
    }

    pub fn for_client(&self, sites: SiteRules, client: &ClientMemory) -> Researcher<'_> {
        // Its tabs answer every dialog, whatever the client's policy.
        let memory = ClientMemory { policy: Default::default(), ..client.clone() };
        Researcher { research: self, tabs: Lender { pool: &self.pool, sites, memory }, open_page: None }
    }
}

impl Researcher<'_> {
    fn referrer_for(&self, url: &Url) -> Option<String> {
        let open_page = self.open_page.as_ref().filter(|page| page.origin() == url.origin() && *page != url);
        self.research.referrers.of(url).or(open_page.map(Url::to_string))
    }

    async fn document(&self, mut reading: Reading, progress: &Progress) -> Result<Document> {
        reading.referrer = reading.referrer.or_else(|| self.referrer_for(&reading.url));
        let mut document = fetch::text(&self.tabs, &reading, progress).await?;
        if document.status == 403
            && reading.referrer.is_none()
            && let Some(home) = referrers::home_page_for(&reading.url)
        {
            document = fetch::text(&self.tabs, &Reading { referrer: Some(home), ..reading }, progress).await?;
        }
        self.research.referrers.note(&document.url, &document.about.attachments);
        Ok(document)
    }

    pub async fn run(&self, request: ResearchRequest, progress: &Progress) -> Result<ResearchResult> {
        Ok(match request {
            ResearchRequest::Text(reading) => ResearchResult::Text(Box::new(self.document(reading, progress).await?)),
            ResearchRequest::Links(query) => {
                let list = fetch_links::links(&self.tabs, &query, progress).await?;
                self.research.referrers.note(&list.url, &list.links);
                ResearchResult::Links(list)
            }
            ResearchRequest::Save { url, file } => {
                let referrer = self.referrer_for(&url).or_else(|| referrers::home_page_for(&url));
                ResearchResult::Saved(fetch::save(&self.tabs, &url, referrer.as_deref(), &file, progress).await?)
            }
            ResearchRequest::Search(query) => {
                ResearchResult::Search(search::run(Some(&self.tabs), &self.research.pace, &query, progress).await?)
            }
        })
    }

    /// For a step of a batch, which runs where the browser is.
    pub async fn fetch_text(&self, query: &TextQuery, progress: &Progress) -> Result<Fetched> {
        let load = |reading| self.document(reading, progress).boxed();
        TextReader { query, kept: &TextCache::default(), secrets: &self.tabs.memory.secrets, load: &load, progress }
            .read()
            .await
    }
}
