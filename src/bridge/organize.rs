//! History and tab groups.

use serde_json::{Map, Value, json};

use super::tabs::Tabs;
use crate::{
    error::{Code, Result},
    request::Organize,
    text,
};

fn pick(list: &Value, fields: &[&str]) -> Vec<Value> {
    let bounded = |value: &Value| value.as_str().map_or_else(|| value.clone(), |text| json!(text::shorten(text, 2000)));
    let entry = |item: &Value| {
        fields.iter().map(|&field| (field.to_owned(), bounded(&item[field]))).collect::<Map<_, _>>().into()
    };
    list.as_array().into_iter().flatten().map(entry).collect()
}

/// The extension API refuses a null where it expects nothing.
fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    object
}

async fn list_groups(tabs: &Tabs, window: Option<u64>) -> Result<Value> {
    let (groups, all) = futures::try_join!(
        tabs.api("tabGroups.query", json!([without_nulls(json!({"windowId": window}))])),
        tabs.api("tabs.query", json!([{}]))
    )?;
    let mut groups = pick(&groups, &["id", "title", "color", "collapsed", "windowId"]);
    for group in &mut groups {
        group["tabIds"] = all
            .as_array()
            .into_iter()
            .flatten()
            .filter(|tab| tab["groupId"] == group["id"])
            .map(|tab| tab["id"].clone())
            .collect();
    }
    Ok(json!({"success": true, "groups": groups}))
}

async fn attempt(tabs: &Tabs, work: Organize) -> Result<Value> {
    match work {
        Organize::SearchHistory(query) => Ok(
            json!({"success": true, "items": pick(&tabs.api("history.search", json!([query])).await?, &["url", "title", "lastVisitTime", "visitCount"])}),
        ),
        Organize::DeleteHistory(url) => {
            let visits =
                async || Ok(tabs.api("history.getVisits", json!([{"url": url}])).await?.as_array().map_or(0, Vec::len));
            let before: Result<usize> = visits().await;
            tabs.api("history.deleteUrl", json!([{"url": url}])).await?;
            match visits().await? {
                0 => Ok(json!({"success": true, "url": url, "deleted_visits": before?})),
                _ => {
                    Err(Code::HistoryFailed
                        .because("The browser kept the visits; a policy may forbid deleting history."))
                }
            }
        }
        Organize::ListGroups { window } => list_groups(tabs, window).await,
        Organize::Group { tabs: members, group, title, color } => {
            // A new group would otherwise pull its tabs into the user's window.
            let first = tabs.api("tabs.get", json!([members.first()])).await?;
            let place = group.is_none().then(|| json!({"windowId": first["windowId"]}));
            let id = tabs
                .api(
                    "tabs.group",
                    json!([without_nulls(json!({"tabIds": members, "groupId": group, "createProperties": place}))]),
                )
                .await?;
            let group = tabs
                .api("tabGroups.update", json!([id, without_nulls(json!({"title": title, "color": color}))]))
                .await?;
            Ok(
                json!({"success": true, "groupId": id, "title": group["title"], "color": group["color"], "tabIds": members}),
            )
        }
        Organize::Ungroup(members) => {
            tabs.api("tabs.ungroup", json!([members])).await.map(|_| json!({"success": true, "tabIds": members}))
        }
    }
}

pub async fn run(tabs: &Tabs, work: Organize) -> Result<Value> {
    let code = if matches!(work, Organize::SearchHistory(_) | Organize::DeleteHistory(_)) {
        Code::HistoryFailed
    } else {
        Code::GroupFailed
    };
    attempt(tabs, work).await.map_err(|error| match error.code {
        Code::BrowserError => code.because(format!("The browser refused: {}. Check the arguments.", error.cause())),
        _ => error,
    })
}
