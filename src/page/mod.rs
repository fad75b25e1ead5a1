//! The page engine: one tab, whichever transport reaches it.
//!
//! Each module imports only those after it: `flow`, `input`, `read`, `script`, `watch`. All of them share the vocabulary
//! of `op` and `question` (what is asked), `report` (what is answered) and `ids`, and the pure `compare` and `wire`.

pub mod compare;
mod flow;
pub mod ids;
mod input;
pub mod op;
pub mod question;
mod read;
pub mod recording;
pub mod report;
mod script;
mod watch;
pub mod wire;

pub use compare::Date;
pub use flow::{Page, UNREAD_FRAME, pictures_are_written, save_stream};
pub use input::Chord;
pub use read::{RefCounter, changes::abridge};
pub use script::answers::Anchor;
pub use watch::{
    BrowserKind, ClientMemory, Download, ExpectedPopup, Header, MAX_DOWNLOAD_BYTES, PausedResponse, Remembered,
    Standing, TabWatch, TargetInfo, auto_attach, blocked_note, load_failure, release, site_needs::PROXY_SIGN_IN,
};
