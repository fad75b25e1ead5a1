//! Sorts a draft's steps into the parts of a job.

use serde_json::{Map, Value, json};

use super::{Drafted, example::Example};
use crate::{jobs::definition::value::folded, tools::Role};

/// A column with such a word in its name is taken to tell records apart.
const KEY_WORDS: [&str; 14] = [
    "code",
    "id",
    "no",
    "nr",
    "number",
    "ref",
    "reference",
    "sku",
    "username",
    "login",
    "order",
    "invoice",
    "key",
    "#",
];
const CHINESE_KEY_WORDS: [&str; 9] = ["编号", "编码", "代码", "单号", "工号", "学号", "账号", "編號", "單號"];

impl Drafted<'_> {
    fn action(&self) -> &str {
        self.step.get("action").and_then(Value::as_str).unwrap_or_default()
    }

    fn has_cells(&self) -> bool {
        json!(self.step).to_string().contains("{{")
    }

    fn presses(&self) -> bool {
        ["click", "press"].contains(&self.action())
    }

    fn is_sign_in(&self) -> bool {
        self.actions.iter().any(|past| past.is_password) && !self.has_cells()
    }

    fn gives_cells(&self) -> bool {
        self.has_cells() && !["wait", "text"].contains(&self.action())
    }
}

pub fn names_key(column: &str) -> bool {
    let column = folded(column);
    let last = column.rsplit([' ', '_', '-']).next().unwrap_or_default().trim_end_matches('.');
    KEY_WORDS.contains(&last) || CHINESE_KEY_WORDS.iter().any(|word| column.ends_with(word))
}

/// A sign-in is skipped where the profile is signed in already.
fn in_setup(drafted: &Drafted) -> Option<Map<String, Value>> {
    let mut step = drafted.step.clone();
    let is_aimed = step.keys().any(|name| Role::of(drafted.action(), name).aims()) && drafted.action() != "wait";
    step.extend(is_aimed.then(|| ("optional".into(), json!(true))));
    (!drafted.is_sign_in() || step.contains_key("secret")).then_some(step)
}

fn key_of(prepare: &[Drafted], example: &Example, notes: &mut Vec<String>) -> Option<String> {
    let of_head = json!(
        prepare.iter().filter(|each| !each.step.contains_key("for_each")).map(|each| &each.step).collect::<Vec<_>>()
    )
    .to_string();
    let mut used = example.used.iter().filter(|column| of_head.contains(&format!("{{{{{column}")));
    let has_lines = prepare.iter().any(|each| each.step.contains_key("for_each"));
    // A record's lines may be told apart by a column that no step writes.
    let unwritten = example
        .cells
        .iter()
        .map(|(column, _)| column)
        .find(|column| names_key(column) && !example.used.contains(column));
    let key =
        used.clone().find(|column| names_key(column)).or(unwritten.or(used.next()).filter(|_| has_lines)).cloned();
    notes.push(key.as_ref().map_or(
        "job has no key, so a row that is edited after it was sent counts as new. Name the columns that identify a record.".into(),
        |key| format!("job takes {key} for the key: check that no two records share it."),
    ));
    key
}

/// `request` is the id of the one that carried the example. None where no step could be the commit.
pub(super) fn sort(
    drafted: &[Drafted],
    request_id: Option<u64>,
    request: Option<&Map<String, Value>>,
    example: &Example,
    notes: &mut Vec<String>,
) -> Option<Map<String, Value>> {
    let last_cell =
        drafted.iter().rposition(|each| each.gives_cells() && each.action() != "navigate" && !each.presses())?;
    let sent_it = |each: &Drafted| {
        each.presses() && each.actions.iter().any(|past| request_id.is_some_and(|id| past.sent.contains(&id)))
    };
    let after_cells = || {
        (last_cell + 1..drafted.len())
            .take_while(|&at| drafted[at].action() != "navigate")
            .filter(|&at| drafted[at].presses())
    };
    let by_guess =
        || after_cells().find(|&at| !drafted[at].actions[0].sent.is_empty()).or_else(|| after_cells().last());
    let commit = drafted.iter().rposition(sent_it).or_else(by_guess)?;
    let first_cell = drafted[..commit].iter().position(Drafted::gives_cells)?;
    let sign_in = drafted[..first_cell].iter().rposition(Drafted::is_sign_in);
    let signed_in = sign_in.map_or(0, |at| (at..first_cell).find(|&at| drafted[at].presses()).unwrap_or(at) + 1);
    // An earlier try at the form, before it was opened afresh, is left out.
    let reopened = drafted[..=last_cell.min(commit)].iter().rposition(|each| each.action() == "navigate");
    let start = reopened.filter(|&at| at >= signed_in).unwrap_or(signed_in);
    let steps = |part: &[Drafted]| part.iter().map(|each| each.step.clone()).collect::<Vec<_>>();
    let opening = start
        .checked_sub(1)
        .filter(|_| drafted[start].action() != "navigate")
        .and_then(|at| drafted[at].actions.last());
    let opening =
        opening.map(|past| Map::from_iter([("action".into(), json!("navigate")), ("url".into(), json!(past.url))]));
    let setup_start = drafted[..signed_in].iter().rposition(|each| each.action() == "navigate").unwrap_or(0);
    let setup: Vec<_> = drafted[setup_start..signed_in].iter().filter_map(in_setup).collect();
    let has_secret = setup.iter().any(|step| step.contains_key("secret"));
    let confirm: Vec<_> = drafted[commit + 1..]
        .iter()
        .take_while(|each| ["wait", "text"].contains(&each.action()))
        .map(|each| each.step.clone())
        .collect();
    if !confirm.iter().any(|step| step["action"] == "wait") {
        notes.push("job needs a confirm: no wait showed that the row was saved.".into());
    }
    let mut job =
        Map::from_iter(key_of(&drafted[start..commit], example, notes).map(|key| ("key".into(), json!([key]))));
    job.extend(has_secret.then(|| ("setup".into(), json!(setup))));
    let mut prepare: Vec<_> = opening.into_iter().chain(steps(&drafted[start..commit])).collect();
    // Going to another route of the same page would leave all that the last row did in place.
    if prepare
        .first()
        .and_then(|step| step.get("url")?.as_str()?.split_once('#'))
        .is_some_and(|(_, at)| at.contains('/'))
    {
        prepare.insert(1, Map::from_iter([("action".into(), json!("navigate")), ("history".into(), json!("reload"))]));
    }
    job.insert("prepare".into(), json!(prepare));
    job.extend([("commit".into(), json!([drafted[commit].step])), ("confirm".into(), json!(confirm))]);
    job.extend(request.map(|request| ("request".into(), json!(request))));
    Some(job)
}
