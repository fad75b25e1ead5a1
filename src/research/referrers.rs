//! Remembers which page linked to which file, since some servers give a file only to a request that comes from its page.

use std::collections::VecDeque;

use url::Url;

use super::{extract::names_a_file, reading::Link};
use crate::sync::Shared;

const MAX_LINKS: usize = 5000;

/// Each address with its page.
#[derive(Default)]
pub struct Referrers(Shared<VecDeque<(String, String)>>);

impl Referrers {
    pub fn note(&self, page: &str, links: &[Link]) {
        let known = &mut *self.0.lock();
        known.extend(links.iter().map(|link| (link.href.clone(), page.to_owned())));
        known.drain(..known.len().saturating_sub(MAX_LINKS));
    }

    pub fn of(&self, url: &Url) -> Option<String> {
        self.0.lock().iter().rfind(|(href, _)| href == url.as_str()).map(|(_, page)| page.clone())
    }
}

/// What to try for a file that was refused, and whose page is not known.
pub fn home_page_for(url: &Url) -> Option<String> {
    names_a_file(url.path()).then(|| url.origin().ascii_serialization() + "/")
}
