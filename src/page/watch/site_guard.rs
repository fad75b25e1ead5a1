//! The site rules that hold in a tab, and the move that they last stopped.

use super::TabWatch;
use crate::{
    error::{Error, Result},
    sites::SiteRules,
};

#[derive(Default)]
pub struct SiteGuard {
    pub rules: SiteRules,
    refusal: Option<Error>,
}

impl SiteGuard {
    /// Whether a result may tell of something that has to do with each of these addresses.
    pub fn allows_all<'a>(&self, addresses: impl IntoIterator<Item = &'a String>) -> bool {
        addresses.into_iter().all(|address| self.rules.allows(address))
    }
}

impl TabWatch {
    /// For the calls that follow. What was stopped before them is no longer their news.
    pub fn set_site_rules(&self, rules: SiteRules) {
        self.state.lock().sites = SiteGuard { rules, refusal: None };
    }

    /// For the running call too.
    pub fn block_sites(&self, hosts: &[String]) {
        self.state.lock().sites.rules.blocked.extend_from_slice(hosts);
    }

    pub fn check_site(&self, url: &str) -> Result<()> {
        self.state.lock().sites.rules.check(url)
    }

    /// For a move that the page makes: a refusal is kept for the running call to tell.
    pub fn may_move_to(&self, url: &str) -> bool {
        let Err(refusal) = self.check_site(url) else { return true };
        self.note_stopped_move(refusal);
        false
    }

    pub(super) fn note_stopped_move(&self, refusal: Error) {
        self.state.update(|state| state.sites.refusal = Some(refusal));
    }

    pub async fn has_stopped_a_move(&self) {
        self.state.until(|state| state.sites.refusal.as_ref().map(drop)).await;
    }

    /// Fails where a move was stopped since the rules were set.
    pub fn require_no_stopped_move(&self) -> Result<()> {
        self.state.lock().sites.refusal.take().map_or(Ok(()), Err)
    }
}
