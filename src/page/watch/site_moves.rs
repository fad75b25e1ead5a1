//! Sets a tab's site rules, and stops the moves that they forbid.

use super::{site_guard::SiteGuard, tab::TabWatch};
use crate::{
    error::{Error, Result},
    sites::SiteRules,
};

impl TabWatch {
    /// For the calls that follow. What was stopped before them is no longer their news.
    pub fn set_site_rules(&self, rules: SiteRules) {
        self.state.lock().sites = SiteGuard { rules, refusal: None };
    }

    /// For the running call too.
    pub fn block_sites(&self, hosts: &[String]) {
        self.state.lock().sites.rules.blocked.extend_from_slice(hosts);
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
