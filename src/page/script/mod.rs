//! Our script in each document, and a typed call for each of its functions. The script itself is in `js/`.

pub mod answers;
mod calls;
mod frame_script;
mod inject;
mod listeners;
mod page_call;
mod source;

pub use frame_script::{FrameScript, Handle, Node};
pub use inject::Scripts;
pub use page_call::PageCall;
pub use source::STARTUP;
