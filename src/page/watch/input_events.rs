//! What the browser says back to our input: a file chooser that it opened, or a drag that it began.

use serde_json::Value;
use tokio::time::Instant;

use crate::page::report::LastingTarget;

#[derive(Default)]
pub struct InputEvents {
    /// When the running call last sent input.
    pub(super) sent_at: Option<Instant>,
    /// When any call did.
    pub(super) last_sent_at: Option<Instant>,
    /// The page has asked to be closed, or has an opener that can close it.
    pub may_close_tab: bool,
    /// The node of the input whose file chooser was caught.
    pub(super) file_chooser: Option<i64>,
    /// Counts the actions, running or just ended, for whose sake file choosers are caught.
    pub(super) chooser_catchers: u32,
    /// What an HTML5 drag carries. It is only handed back to the browser.
    pub(super) drag_data: Option<Value>,
    /// Those of the latest call.
    pub lasting: Vec<LastingTarget>,
}

impl InputEvents {
    pub fn begin_call(&mut self) {
        self.sent_at = None;
        self.lasting.clear();
    }

    pub fn was_sent(&self) -> bool {
        self.sent_at.is_some()
    }

    pub fn was_sent_before(&self, moment: Instant) -> bool {
        self.sent_at.is_some_and(|sent| sent <= moment)
    }

    pub fn take_file_chooser(&mut self) -> Option<i64> {
        self.file_chooser.take()
    }

    pub fn drag_data(&self) -> Option<Value> {
        self.drag_data.clone()
    }

    pub fn forget_drag(&mut self) {
        self.drag_data = None;
    }
}
