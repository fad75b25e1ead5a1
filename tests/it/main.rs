//! Drives the built binary through a real MCP client and a real browser.

mod bridge;
mod capacity;
mod cases;
mod commands;
mod downloads;
#[cfg(target_os = "linux")]
mod faults;
mod fetch;
mod large_writes;
mod layers;
mod lifecycle;
mod log;
mod oracle;
mod protocol;
mod released;
mod saving;
mod screenshots;
mod search;
#[cfg(unix)]
mod setup;
mod sharing;
mod sites;
mod support;
