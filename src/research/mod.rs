//! Reads pages and searches in tabs of its own. Parsing is pure, and runs in a worker process.

mod challenge;
mod extract;
mod fetch;
mod links;
mod office;
mod pdf;
mod pool;
mod reading;
mod response;
pub mod search;
mod text_cache;
pub mod worker;

use std::sync::Weak;

pub use fetch::{save_as_markdown, text_of_file};
pub use links::LinkList;
pub use office::{Sheet, SheetRow, is_container as is_office_file};
pub use pool::TabSource;
pub use reading::{Document, Format, Paging, Reading};
pub use search::{Query, SearchResults};
use serde::{Deserialize, Serialize};
pub use text_cache::{FetchedText, TextCache};
use url::Url;

use crate::{
    error::Result,
    files::{NewFile, Saved},
    page::ClientMemory,
    progress::Progress,
    sites::SiteRules,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Lookup {
    Text(Reading),
    Links { url: Url, limit: usize },
    Search(Box<Query>),
    Save { url: Url, file: NewFile },
}

/// The answer to a `Lookup`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Finding {
    Text(Document),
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
}

impl Research {
    pub fn new(tabs: Weak<impl TabSource + 'static>) -> Self {
        Self { pool: pool::Pool::new(tabs), pace: search::Pace::default() }
    }

    pub async fn look_up(
        &self,
        lookup: Lookup,
        sites: SiteRules,
        client: &ClientMemory,
        progress: &Progress,
    ) -> Result<Finding> {
        // Its tabs answer every dialog, whatever the client's policy.
        let memory = ClientMemory { policy: Default::default(), ..client.clone() };
        let pool = pool::Lender { pool: &self.pool, sites, memory };
        match lookup {
            Lookup::Text(reading) => fetch::text(&pool, &reading, progress).await.map(Finding::Text),
            Lookup::Links { url, limit } => fetch::links(&pool, &url, limit, progress).await.map(Finding::Links),
            Lookup::Save { url, file } => fetch::save(&pool, &url, &file, progress).await.map(Finding::Saved),
            Lookup::Search(query) => search::run(Some(&pool), &self.pace, &query, progress).await.map(Finding::Search),
        }
    }
}
