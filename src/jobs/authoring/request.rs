//! Describes the request that carried the example, as a job's `request`.

use serde_json::{Map, Value, json};

use super::{
    example::{Example, is_about},
    history::PastAction,
};
use crate::{
    jobs::{
        definition::{template::placeholder, value},
        state::learning,
    },
    page::wire::{Guard, RowValue, SeenRequest},
};

/// The cell of each column, line after line.
pub fn guard_for(examples: &[Example]) -> Guard {
    let value = |cell: &str| RowValue { spellings: vec![cell.into()], is_typed: !cell.is_empty() };
    let values = examples.iter().flat_map(|line| examples[0].cells.iter().map(|(column, _)| value(line.cell(column))));
    Guard { values: values.collect(), ..Guard::default() }
}

/// Of the requests since the last action that sent any of the example, the last that carries the most. A form may send
/// more of it before that, only to work out its other fields.
pub fn carrying<'a>(past: &'a [(u64, SeenRequest)], actions: &[PastAction]) -> Option<&'a (u64, SeenRequest)> {
    let may_store =
        |(_, seen): &&(u64, SeenRequest)| !seen.was_turned_down() && (seen.method != "GET" || seen.carries_most);
    let has_sent = |action: &&PastAction| {
        past.iter().filter(may_store).any(|(id, seen)| action.sent.contains(id) && seen.carried().count() > 1)
    };
    let first = actions.iter().rfind(has_sent).and_then(|action| action.sent.first()).unwrap_or(&0);
    let since = past.iter().filter(may_store).filter(|(id, _)| id >= first);
    since.max_by_key(|(_, seen)| (seen.method != "GET", seen.carried().count(), !seen.is_beacon))
}

/// A path that fits every line once its number is put in, such as `lines.{{#0}}.item`.
fn path_of_lines(paths: &[&Vec<String>]) -> Option<String> {
    let patterns = paths[0].iter().flat_map(|path| {
        let numbered = move |(digit, first, written)| {
            path.match_indices(digit).map(move |(at, _)| (&path[..at], first, written, &path[at + 1..]))
        };
        [('0', 0, "{{#0}}"), ('1', 1, "{{#}}")].into_iter().flat_map(numbered)
    });
    let mut fitting = patterns.filter(|(head, first, _, tail)| {
        paths.iter().zip(*first..).all(|(paths, number)| paths.contains(&format!("{head}{number}{tail}")))
    });
    fitting.next().filter(|_| fitting.next().is_none()).map(|(head, _, written, tail)| format!("{head}{written}{tail}"))
}

/// One row cannot tell a cell's place from chance, unless its name says so or nothing else could be there.
fn own_path(column: &str, paths: &[String], example: &Example) -> Option<String> {
    let cell = example.cell(column);
    let is_named = |path: &&String| {
        is_about(column, &path.rsplit(['.', '[']).next().unwrap_or_default().replace(['_', '-'], " ").replace(']', ""))
    };
    let is_unique = cell.len() > 1
        && value::yes_or_no(cell).is_err()
        && example.cells.iter().filter(|(_, other)| other == cell).count() == 1;
    paths.iter().find(is_named).or(paths.first().filter(|_| is_unique && paths.len() == 1)).cloned()
}

fn typed(value: &str) -> Value {
    serde_json::from_str(value)
        .ok()
        .filter(|value: &Value| value.is_number() || value.is_boolean())
        .unwrap_or(json!(value))
}

pub fn describe(seen: &SeenRequest, examples: &[Example], steps: &[&Map<String, Value>]) -> Map<String, Value> {
    let has_lines = steps.iter().any(|step| step.contains_key("for_each"));
    // A cell of several choices has no one place, though the example's may have held only one.
    let inner = steps.iter().filter_map(|step| step.get("steps")?.as_array()).flatten().filter_map(Value::as_object);
    let splitting: Vec<_> = steps.iter().copied().chain(inner).filter(|step| step.contains_key("split")).collect();
    let is_split = |cell: &Value| splitting.iter().any(|step| step.values().any(|each| each == cell));
    let (first, mut sends) = (&examples[0], Map::new());
    // A cell that was sent though no step gave it stood in the form already. The next row's may differ from it.
    let is_checked = |(column, cell): &(String, String)| {
        first.used.contains(column) || first.used.iter().all(|used| first.cell(used) != cell)
    };
    for (at, (column, cell)) in first.cells.iter().enumerate().filter(|(_, cell)| is_checked(cell)) {
        let of_lines: Vec<_> = seen.paths.iter().skip(at).step_by(first.cells.len()).collect();
        let is_of_head = examples.iter().all(|line| ["", cell].contains(&line.cell(column)))
            && (!has_lines || of_lines[0].len() < examples.len());
        let path = if is_of_head {
            own_path(column, of_lines[0], first)
        } else {
            path_of_lines(&of_lines).filter(|_| has_lines)
        };
        sends.extend(path.map(|path| (path, json!(placeholder(column)))).filter(|(_, cell)| !is_split(cell)));
    }
    let cells: Vec<_> = first.cells.iter().map(|(_, cell)| cell.as_str()).filter(|cell| !cell.is_empty()).collect();
    let is_lasting = |(path, value): &(String, String)| {
        learning::is_good_verdict(value) || (path.ends_with("code") && !cells.contains(&value.as_str()))
    };
    let accepted: Map<_, _> = learning::verdict_in(seen, &cells)
        .into_iter()
        .filter(is_lasting)
        .map(|(path, value)| (path, typed(&value)))
        .collect();
    let has: Map<_, _> = seen.operation.iter().map(|(path, value)| (path.clone(), json!(value))).collect();
    let mut request = Map::from_iter([
        ("method".into(), json!(seen.method)),
        ("url".into(), json!(learning::address_pattern(&seen.url, &cells))),
    ]);
    let parts = [("has", has), ("sends", sends), ("accepted", accepted)];
    request
        .extend(parts.into_iter().filter(|(_, part)| !part.is_empty()).map(|(name, part)| (name.into(), part.into())));
    request
}
