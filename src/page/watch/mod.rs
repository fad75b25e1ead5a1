//! What the browser tells us about one tab: its frames, requests, console, dialogs and downloads.
//! Everything here runs on events, and never waits for the page.

mod attach;
mod console;
mod dialogs;
mod downloads;
mod everyday_downloads;
mod frame_events;
mod frames;
mod holding;
mod input_events;
mod interception;
mod journal;
mod memory;
mod network_events;
mod origins;
mod outgoing;
mod page_tools;
mod prompts;
pub mod recorded;
pub mod remote;
pub mod request_log;
mod requests;

mod sign_in;
mod site_guard;
pub mod site_needs;
mod state;
mod tab;

pub use attach::{StartupScripts, TargetInfo, WORLD_NAME, auto_attach, release};
pub use downloads::{Download, MAX_DOWNLOAD_BYTES};
pub use frames::{Navigating, Phase};
pub use interception::{Header, PausedResponse};
pub use journal::{ExpectedPopup, blocked_note};
pub use memory::{ClientMemory, Remembered, Standing};
pub use page_tools::Response as ToolResponse;
pub use site_needs::load_failure;

pub use state::{Mark, TabState};
pub use tab::{BrowserKind, TabWatch};
