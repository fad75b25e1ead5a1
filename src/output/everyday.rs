//! The results that only the everyday browser has. The field names are the public ones.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::page::report::TabSummary;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BridgeStatus {
    pub connected: bool,
    pub paused: bool,
    pub profile: String,
    pub browser: String,
    pub daemon: DaemonInfo,
    pub extension: ExtensionInfo,
    /// Every connected profile. The client adds them, since a daemon knows only its own.
    pub profiles: Vec<ProfileInfo>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DaemonInfo {
    pub pid: u32,
    pub version: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExtensionInfo {
    pub id: String,
    pub version: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProfileInfo {
    pub profile: String,
    pub browser: String,
    pub pid: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TabList {
    pub tabs: Vec<ListedTab>,
    pub total: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedTab {
    #[serde(flatten)]
    pub summary: TabSummary,
    pub active: bool,
    pub window_id: u64,
    /// -1 for none.
    pub group_id: i64,
    /// The sessions that have pinned it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub held_by: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionInfo {
    pub session_token: String,
    pub name: String,
    pub tab_id: Option<u64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub tab_closed: bool,
}

/// Each kind is known by a field that no earlier one requires.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Organized {
    History {
        items: Vec<HistoryItem>,
    },
    Deleted {
        url: Url,
        deleted_visits: usize,
    },
    Groups {
        groups: Vec<Group>,
    },
    #[serde(rename_all = "camelCase")]
    Grouped {
        group_id: i64,
        title: Option<String>,
        color: String,
        tab_ids: Vec<u64>,
    },
    #[serde(rename_all = "camelCase")]
    Ungrouped {
        tab_ids: Vec<u64>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HistoryItem {
    pub url: Option<String>,
    pub title: Option<String>,
    pub last_visit_time: Option<serde_json::Number>,
    pub visit_count: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Group {
    pub id: i64,
    pub title: Option<String>,
    pub color: String,
    pub collapsed: bool,
    pub window_id: u64,
    /// Ours: the browser lists a group without its tabs.
    #[serde(default)]
    pub tab_ids: Vec<u64>,
}
