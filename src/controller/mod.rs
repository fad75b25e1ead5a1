//! Private mode: the browser on its own profile, each client's tabs in it, and sharing it with our other processes.

mod client;
mod client_tabs;
mod downloads;
mod link;
mod owner;
mod registry;
mod sharing;
mod windows;

pub use client::PrivateClient;
