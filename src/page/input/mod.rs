//! Finding targets, and sending them trusted input. Waiting for what the input starts is `flow`'s work.

pub mod choose;
pub mod click;
pub mod drag;
mod driver;
pub mod geometry;
pub mod keyboard;
mod keys;
pub mod pointer;
mod search;
pub mod target;
pub mod upload;
pub mod viewport;
pub mod write;

pub use driver::{Done, Driver};
pub use keys::Chord;
