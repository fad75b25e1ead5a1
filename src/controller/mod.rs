//! Owns the private browser, its tabs and their locks. Nothing here waits on a page while holding shared state.

mod client;
mod downloads;
mod link;
mod seat;
pub mod steps;
mod targets;
mod windows;

pub use client::PrivateClient;
