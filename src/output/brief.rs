//! A batch's steps told briefly: how many worked, what went amiss, what was read, and how the page last changed.

use serde_json::{Map, Value, json};

use super::{Body, Output, warnings};
use crate::page::report::{Detail, Known, Report, WriteReport};

/// Of an action, what the caller could not have known, and no warning tells.
const NEWS: [&str; 5] = ["new_tabs", "dialogs", "downloads", "notes", "recovered"];
/// These are about the page as the batch leaves it.
const LAST_STATE: [&str; 5] = ["navigation", "loading", "tab_closed", "pending_requests", "changes"];

fn only(value: &Value, names: &[&str]) -> Map<String, Value> {
    names.iter().filter_map(|name| Some((name.to_string(), value.get(name)?.clone()))).collect()
}

/// "It worked" would claim too much of these.
fn is_worth_telling(detail: &Detail) -> bool {
    matches!(
        detail,
        Detail::Evaluated { .. }
            | Detail::Wrote(WriteReport { matches: Known::Unknown, .. })
            | Detail::Chosen { selected: Known::Unknown }
            | Detail::Checked { checked: Known::Unknown }
            | Detail::Uploaded { files: Known::Unknown }
    )
}

fn read_by((step, output): (usize, &Output)) -> Option<Value> {
    let mut read = match (&output.body, output.outcome()) {
        (_, Some(outcome)) => {
            let detail = json!(outcome.result.detail.as_ref().filter(|detail| is_worth_telling(detail)));
            detail
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, value)| (name.clone(), value.clone()))
                .chain(only(&json!(outcome), &NEWS))
                .collect()
        }
        (Body::Page(Report::Navigated(page)), _) if page.location.status < Some(400) => only(&json!(page), &NEWS),
        _ => match output.to_json() {
            Value::Object(fields) => fields,
            other => Map::from_iter([("result".into(), other)]),
        },
    };
    read.retain(|name, _| name != "success" && name != "tab");
    (!read.is_empty()).then(|| [("step".to_owned(), json!(step))].into_iter().chain(read).collect())
}

pub fn add_finished(batch: &mut Value, steps: &[Output]) {
    batch["done"] = json!(steps.len());
    warnings::add_to(batch, steps);
    let read: Vec<_> = steps.iter().enumerate().filter_map(read_by).collect();
    if !read.is_empty() {
        batch["read"] = json!(read);
    }
}

pub fn of_steps(steps: &[Output]) -> Value {
    let mut batch = json!({});
    add_finished(&mut batch, steps);
    // A wait often finds nothing new, since the click before it has told of the change.
    let on_last_page = steps.iter().rev().take_while(|step| !matches!(step.body, Body::Page(Report::Navigated(_))));
    let outcomes: Vec<_> = on_last_page.filter_map(Output::outcome).collect();
    let last = outcomes
        .iter()
        .find(|outcome| outcome.changes.is_some())
        .map(|outcome| only(&json!(outcome), &["navigation", "changes"]));
    let latest = outcomes.first().map(|outcome| only(&json!(outcome), &LAST_STATE));
    for (name, value) in last.into_iter().chain(latest).flatten() {
        batch[name] = value;
    }
    batch
}
