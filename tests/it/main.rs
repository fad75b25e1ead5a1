//! Drives the built binary through a real MCP client and a real browser.

mod action_log;
mod bridge;
#[cfg(target_os = "linux")]
mod bridge_faults;
mod capacity;
mod cases;
mod commands;
#[cfg(unix)]
mod configs;
mod documents;
mod downloads;
#[cfg(target_os = "linux")]
mod faults;
mod fetch;
mod generated;
mod intranet;
mod jobs;
#[cfg(target_os = "linux")]
mod keyring;
mod large_writes;
mod layers;
mod lifecycle;
mod log;
mod oracle;
mod page_tools;
mod protocol;
mod reading;
mod released;
#[cfg(target_os = "linux")]
mod remembering;
mod saving;
mod screenshots;
mod search;
#[cfg(target_os = "linux")]
mod secrets;
#[cfg(unix)]
mod setup;
mod sharing;
mod sites;
mod support;
#[cfg(target_os = "linux")]
mod windowed;
