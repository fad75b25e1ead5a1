//! What every action works with, and what it hands back.

use std::sync::Arc;

use super::write::WatchedWrites;
use crate::page::{
    read::Reader,
    report::{Deed, Detail},
    script::{FrameScript, PageCall},
    watch::TabWatch,
};

/// One call's use of a page: the rooms below, each by its own door.
#[derive(Clone, Copy)]
pub struct Driver<'a> {
    pub tab: &'a Arc<TabWatch>,
    pub call: PageCall<'a>,
    pub reader: Reader<'a>,
    pub writes: &'a WatchedWrites,
}

/// Input that has been sent, before its effects are known.
pub struct Done {
    /// The script of the document that took it.
    pub script: Arc<FrameScript>,
    pub deed: Deed,
}

impl Done {
    pub fn with(self, detail: Detail) -> Self {
        Self { deed: self.deed.with(detail), ..self }
    }
}
