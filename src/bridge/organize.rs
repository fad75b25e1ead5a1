//! History and tab groups.

use serde::{Serialize, de::IgnoredAny};
use serde_json::json;
use url::Url;

use super::browser::{BrowserApi, TabInfo};
use crate::{
    error::{Code, Result},
    output::everyday::{Group, HistoryItem, Organized},
    request::{GroupLook, HistoryQuery, Organize},
    text,
};

const MAX_FIELD_CHARS: usize = 2000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct InWindow {
    /// The browser refuses a null where it expects nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    window_id: Option<u64>,
}

async fn search_history(browser: &BrowserApi, query: HistoryQuery) -> Result<Organized> {
    let mut items: Vec<HistoryItem> = browser.ask("history.search", [query]).await?;
    for field in items.iter_mut().flat_map(|item| [&mut item.url, &mut item.title]).flatten() {
        *field = text::shorten(field, MAX_FIELD_CHARS);
    }
    Ok(Organized::History { items })
}

async fn delete_history(browser: &BrowserApi, url: Url) -> Result<Organized> {
    let visits = || browser.ask::<Vec<IgnoredAny>>("history.getVisits", json!([{"url": url}]));
    let deleted_visits = visits().await?.len();
    browser.tell("history.deleteUrl", json!([{"url": url}])).await?;
    if !visits().await?.is_empty() {
        return Err(Code::HistoryFailed.because("The browser kept the visits; a policy may forbid deleting history."));
    }
    Ok(Organized::Deleted { url, deleted_visits })
}

async fn list_groups(browser: &BrowserApi, window_id: Option<u64>) -> Result<Vec<Group>> {
    let (mut groups, tabs) =
        futures::try_join!(browser.ask::<Vec<Group>>("tabGroups.query", [InWindow { window_id }]), browser.all_tabs())?;
    for group in &mut groups {
        group.tab_ids = tabs.iter().filter(|tab| tab.group_id == group.id).map(|tab| tab.id).collect();
        group.title = group.title.as_ref().map(|title| text::shorten(title, MAX_FIELD_CHARS));
    }
    Ok(groups)
}

async fn group(browser: &BrowserApi, tab_ids: Vec<u64>, group: Option<i64>, look: GroupLook) -> Result<Organized> {
    let first: TabInfo = browser.ask("tabs.get", [tab_ids.first()]).await?;
    let request = match group {
        Some(group) => json!({"tabIds": tab_ids, "groupId": group}),
        // A new group would otherwise pull its tabs into the user's window.
        None => json!({"tabIds": tab_ids, "createProperties": {"windowId": first.window_id}}),
    };
    let group_id: i64 = browser.ask("tabs.group", [request]).await?;
    let Group { title, color, .. } = browser.ask("tabGroups.update", (group_id, look)).await?;
    Ok(Organized::Grouped { group_id, title, color, tab_ids })
}

/// Puts a tab into its window's group of this title, which is made if there is none.
pub async fn join_titled_group(browser: &BrowserApi, tab: &TabInfo, title: String) -> Result<()> {
    let look = GroupLook { title: Some(title), color: None };
    let known = list_groups(browser, Some(tab.window_id)).await?.into_iter().find(|group| group.title == look.title);
    run(browser, Organize::Group { tabs: vec![tab.id], group: known.map(|group| group.id), look }).await.map(drop)
}

pub async fn run(browser: &BrowserApi, work: Organize) -> Result<Organized> {
    let (code, result) = match work {
        Organize::SearchHistory(query) => (Code::HistoryFailed, search_history(browser, query).await),
        Organize::DeleteHistory(url) => (Code::HistoryFailed, delete_history(browser, url).await),
        Organize::ListGroups { window } => {
            (Code::GroupFailed, list_groups(browser, window).await.map(|groups| Organized::Groups { groups }))
        }
        Organize::Group { tabs, group: id, look } => (Code::GroupFailed, group(browser, tabs, id, look).await),
        Organize::Ungroup(tab_ids) => (
            Code::GroupFailed,
            browser.tell("tabs.ungroup", [&tab_ids]).await.map(|()| Organized::Ungrouped { tab_ids }),
        ),
    };
    result.map_err(|error| match error.code {
        Code::BrowserError => code.because(format!("The browser refused: {}. Check the arguments.", error.cause())),
        _ => error,
    })
}
