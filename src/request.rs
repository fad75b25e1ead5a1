//! A tool call after its arguments were checked. This is also what travels between our processes.

use std::{path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::{
    page::op::{Limits, Op},
    progress::CALL_LIMIT,
    research::{Lookup, Paging, Reading},
};

/// Time to answer in, after a wait that the caller asked for has run out.
const ANSWER_MARGIN: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    Page { tab: Option<String>, op: Op },
    Batch { tab: Option<String>, steps: Vec<Step> },
    ListTabs,
    NewTab { url: Option<Url>, placement: Placement },
    CloseTab(String),

    Start(Start),
    Close,
    FetchText(Reading, Paging),
    Research(Lookup),

    Status { profile: Option<String> },
    SwitchTab { tab: String, show: bool },
    Organize(Organize),
    Session(SessionCommand),
}

impl Request {
    fn asked_time(&self) -> Duration {
        match self {
            Request::Page { op, .. } => op.asked_time(),
            Request::Batch { steps, .. } => {
                steps.iter().map(|step| step.request.asked_time()).max().unwrap_or_default()
            }
            _ => Duration::ZERO,
        }
    }

    pub fn time_limit(&self) -> Duration {
        CALL_LIMIT.max(self.asked_time() + ANSWER_MARGIN)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub action: String,
    pub request: Request,
}

/// Where a new tab goes in the everyday browser.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Placement {
    pub group: Option<String>,
    pub own_window: bool,
    pub active: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    pub headless: Option<bool>,
    pub profile_dir: PathBuf,
    pub cache_dir: PathBuf,
    pub seat: SeatOptions,
}

/// What one client of a private browser has chosen for itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SeatOptions {
    pub limits: Limits,
    pub max_tabs: usize,
    pub download_dir: Option<PathBuf>,
}

/// Work on the everyday browser's history and tab groups.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Organize {
    SearchHistory(Value),
    DeleteHistory(Url),
    ListGroups { window: Option<u64> },
    Group { tabs: Vec<u64>, group: Option<u64>, title: Option<String>, color: Option<String> },
    Ungroup(Vec<u64>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum SessionCommand {
    /// A session that is `live` lasts as long as its connection. `pin` is that of the one it replaces.
    Start {
        name: String,
        live: bool,
        pin: Option<Pin>,
    },
    Status,
    Stop,
    List,
}

/// Tab numbers repeat after a browser restart; target ids do not.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pin {
    pub tab: u64,
    pub target: String,
}
