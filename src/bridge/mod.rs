//! Bridge mode: the user's everyday browser, through the extension and the daemon that it starts.

mod agent;
mod client;
pub mod daemon;
mod endpoint;
pub mod extension;
mod native;
mod organize;
mod sessions;
mod tabs;

use std::time::Duration;

pub use client::{Caller, Client};
use serde::{Deserialize, Serialize};

use crate::{
    error::Result,
    output::Output,
    request::{Pin, Request},
};

/// What a client sends the daemon.
#[derive(Serialize, Deserialize)]
struct Call {
    session: Option<String>,
    request: Request,
    limit: Duration,
}

/// A result, and the session's pin after it.
type Reply = (Result<Output>, Option<Pin>);
