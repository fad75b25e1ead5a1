//! Finding targets, and sending them trusted input. Waiting for what the input starts is `flow`'s work.

mod aim;
pub mod choose;
pub mod click;
pub mod drag;
mod driver;
mod found;
pub mod geometry;
pub mod keyboard;
mod keys;
mod lasting;
pub mod pointer;
pub mod search;
pub mod secret;
pub mod target;
pub mod upload;
pub mod viewport;
pub mod watched;
pub mod write;

pub use driver::{Driver, SentInput};
pub use keys::Chord;
