//! What every action works with, and what it hands back.

use std::{sync::Arc, time::Duration};

use super::write::WatchedWrites;
use crate::page::{
    op::Limits,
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

impl Driver<'_> {
    /// For an operation that was given a time of its own, for all of which a page may be busy.
    pub fn with_patience(self, patience: Duration) -> Self {
        let limits = Limits { timeout: self.call.limits.timeout.max(patience), ..self.call.limits };
        let call = PageCall { limits, ..self.call };
        Self { call, reader: Reader { call, ..self.reader }, ..self }
    }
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
