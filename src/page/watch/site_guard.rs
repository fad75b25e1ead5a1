//! The site rules that hold in a tab, and the move that they last stopped.

use crate::{error::Error, sites::SiteRules};

#[derive(Default)]
pub struct SiteGuard {
    pub rules: SiteRules,
    pub(super) refusal: Option<Error>,
}

impl SiteGuard {
    /// Whether a result may tell of something that has to do with each of these addresses.
    pub fn allows_all<'a>(&self, addresses: impl IntoIterator<Item = &'a String>) -> bool {
        addresses.into_iter().all(|address| self.rules.allows(address))
    }
}
