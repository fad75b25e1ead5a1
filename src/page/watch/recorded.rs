//! What is kept of a tab while a person shows a job in it.

use std::sync::Arc;

use tokio::time::Instant;

use crate::{page::recording::Happening, sync::Shared};

/// The function by which the script tells it. It exists in our own world alone.
pub const BINDING: &str = "tellRecorder";

/// One for all of a client's tabs, so that it outlives a popup.
pub type Happenings = Arc<Shared<Vec<Happening>>>;

/// Of a tab that is being recorded.
#[derive(Clone)]
pub struct Recorded {
    pub happenings: Happenings,
    /// When its frames were last looked for. None where it is time to look again.
    pub last_look: Option<Instant>,
    /// The latest document in any frame, and when that was first seen.
    pub document: u64,
    pub new_document_at: Instant,
}
