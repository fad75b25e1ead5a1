//! Bridge mode: the user's everyday browser, through the extension and the daemon that it starts.

mod attach;
mod browser;
mod call;
mod client;
pub mod daemon;
mod endpoint;
pub mod extension;
mod messages;
mod native;
mod organize;
mod research_tabs;
mod sessions;
mod state;
mod tabs;
pub mod upgrade;

pub use client::{Caller, Client};
