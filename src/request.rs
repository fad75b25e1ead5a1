//! A tool call after its arguments were checked. This is also what travels between our processes.

use std::{path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

use crate::{
    files::NewFile,
    page::{
        Remembered,
        ids::TabId,
        op::{Limits, Op},
    },
    progress::CALL_LIMIT,
    research::{ResearchRequest, TextQuery},
    sites::SiteRules,
};

/// Time to answer in, after a wait that the caller asked for has run out.
const ANSWER_MARGIN: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    Page { tab: Option<TabId>, op: Op },
    Batch { tab: Option<TabId>, steps: Vec<Step>, is_brief: bool },
    ListTabs,
    NewTab { url: Option<Url>, placement: Placement },
    CloseTab(TabId),
    Job(JobRequest),

    Start(Start),
    Close,
    FetchText(Box<TextQuery>),
    Research(ResearchRequest),

    Status { profile: Option<String> },
    SwitchTab { tab: TabId, show: bool },
    Organize(Organize),
    Session(SessionCommand),
}

impl Request {
    /// Lets a step leave to `next` what that will wait for anyway.
    pub fn lead_to(&mut self, next: &Request) {
        if let (Request::Page { tab, op }, Request::Page { tab: next_tab, op: next_op }) = (self, next)
            && tab == next_tab
        {
            op.lead_to(next_op);
        }
    }

    fn asked_time(&self) -> Duration {
        match self {
            Request::Page { op, .. } => op.asked_time(),
            Request::Batch { steps, .. } => {
                steps.iter().map(|step| step.request.asked_time()).max().unwrap_or(Duration::ZERO)
            }
            _ => Duration::ZERO,
        }
    }

    pub fn is_action(&self) -> bool {
        match self {
            Request::Page { op, .. } => op.is_action(),
            Request::Batch { steps, .. } => steps.iter().any(|step| step.request.is_action()),
            _ => false,
        }
    }

    pub fn files_to_write(&mut self) -> Vec<&mut NewFile> {
        match self {
            Request::Page { op, .. } => op.file_to_write().into_iter().collect(),
            Request::Research(ResearchRequest::Save { file, .. }) => vec![file],
            Request::Batch { steps, .. } => steps.iter_mut().flat_map(|step| step.request.files_to_write()).collect(),
            _ => Vec::new(),
        }
    }

    pub fn text_queries(&mut self) -> Vec<&mut TextQuery> {
        match self {
            Request::FetchText(query) => vec![query],
            Request::Batch { steps, .. } => steps.iter_mut().flat_map(|step| step.request.text_queries()).collect(),
            _ => Vec::new(),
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
    /// Later steps go to the tab that this one opens.
    pub follows: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum JobRequest {
    Draft { example: Vec<Map<String, Value>> },
    Save { name: String, job: Map<String, Value> },
    Run { name: String, rows: RowSource, options: RunOptions, wait: Duration },
    Record { name: String, rows: String, sheet: Option<String>, from_row: Option<usize>, url: Url, wait: Duration },
    Status { name: String, wait: Duration },
    Stop { name: String, wait: Duration },
    List,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum RowSource {
    File(String),
    Values(Vec<Map<String, Value>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum HiddenRows {
    Run,
    Skip,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunOptions {
    pub sheet: Option<String>,
    pub from_row: Option<usize>,
    pub limit: Option<usize>,
    pub dry_run: bool,
    pub retry: Vec<usize>,
    pub skip: Vec<usize>,
    pub hidden: Option<HiddenRows>,
    pub ledger: Option<String>,
    /// The job is the same as its ledger's, though its site or its folder is another.
    pub moved: bool,
    pub tabs: usize,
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
    pub options: ClientOptions,
}

/// What one client of a private browser has chosen for itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClientOptions {
    pub limits: Limits,
    pub max_tabs: usize,
    pub download_dir: Option<PathBuf>,
    pub sites: SiteRules,
}

/// Work on the everyday browser's history and tab groups.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Organize {
    SearchHistory(HistoryQuery),
    DeleteHistory(Url),
    ListGroups { window: Option<u64> },
    Group { tabs: Vec<u64>, group: Option<i64>, look: GroupLook },
    Ungroup(Vec<u64>),
}

/// In the form that the browser takes, which refuses a null where it expects nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HistoryQuery {
    pub text: String,
    pub max_results: u32,
    pub start_time: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_time: Option<u64>,
}

/// What to change of a group, likewise in the browser's form.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GroupLook {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum SessionCommand {
    /// A session that is `live` lasts as long as its connection. `pin` and `memory` are those of the one it replaces.
    Start {
        name: String,
        live: bool,
        pin: Option<Pin>,
        memory: Remembered,
    },
    Status,
    Stop,
    List,
}

/// Tab numbers repeat after a browser restart; target ids do not.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pin {
    pub tab: u64,
    pub target: Option<String>,
}

impl Pin {
    /// No tab has the number 0, so a session with this pin stays on a closed tab.
    pub const CLOSED: Self = Self { tab: 0, target: None };
}
