//! What the browser tells us about one tab: its frames, requests, console, dialogs and downloads.
//! Everything here runs on events, and never waits for the page.

mod browser_kind;
mod console;
mod dialogs;
mod downloads;
mod events;
mod exchange;
mod frames;
mod habits;
mod input_events;
mod interception;
mod journal;
mod memory;
mod news;
mod origins;
mod outgoing;
mod page_tools;
mod prompts;
pub mod recorded;
pub mod remote;
pub mod request_log;
mod requests;
mod site_guard;
mod site_moves;
pub mod site_needs;
mod state;
mod tab;

pub use browser_kind::BrowserKind;
pub use downloads::{Download, MAX_DOWNLOAD_BYTES};
pub use events::attach::{TargetInfo, auto_attach, release};
pub use exchange::{Header, PausedResponse};
pub use frames::{Navigating, Phase, WORLD_NAME};
pub use habits::{PageHabits, TimerKinds};
pub use journal::{ExpectedPopup, blocked_note};
pub use memory::{ClientMemory, Remembered, Standing};
pub use outgoing::SharedOutgoing;
pub use page_tools::Response as ToolResponse;
pub use site_needs::load_failure;
pub use state::{Mark, TabState};
pub use tab::{StartupScripts, TabWatch};
