//! What a client and the daemon send each other.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{
    output::CallResult,
    page::{Remembered, Standing},
    request::{Pin, Request},
    sites::SiteRules,
};

#[derive(Serialize, Deserialize)]
pub struct Call {
    pub session: Option<String>,
    pub request: Request,
    pub limit: Duration,
    pub sites: SiteRules,
    pub standing: Standing,
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub result: CallResult,
    /// The session's pin after the call.
    pub pin: Option<Pin>,
    pub memory: Option<Remembered>,
}
