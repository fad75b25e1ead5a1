//! From what was done for one record to a job for any.

mod cells;
mod confirmation;
mod demonstration;
mod example;
pub mod history;
mod lines;
mod parts;
mod recorded;
pub mod recorder;
mod request;
mod saving;
mod shown_row;
mod sign_in;

use serde_json::{Map, Value};

use self::{example::Example, history::PastAction};
use crate::{
    client::Client,
    jobs::{definition::template::placeholder, report::notes::Note},
    output::job::Draft,
    page::{question::PastRequests, wire::SeenRequest},
};

/// A step of the draft, and the actions that it stands for.
struct Drafted<'a> {
    step: Map<String, Value>,
    actions: &'a [PastAction],
}

/// `rows` are the one row that was entered, or a record's lines.
pub async fn draft(client: &Client, actions: Vec<PastAction>, rows: &[Map<String, Value>]) -> Draft {
    let mut examples: Vec<_> = rows.iter().map(Example::new).collect();
    examples.resize_with(examples.len().max(1), Example::default);
    let guard = request::guard_for(&examples);
    let has_asked = !actions.is_empty() && !guard.values.is_empty();
    let past = if has_asked {
        client.ask(None, PastRequests { guard }).await.map(|(past, ..)| past).unwrap_or_default()
    } else {
        Vec::new()
    };
    draft_from(&actions, &past, &mut examples)
}

/// The one way from actions to a job, whoever did them. The first example is left with the columns used, and the notes.
fn draft_from(actions: &[PastAction], past: &[(u64, SeenRequest)], examples: &mut [Example]) -> Draft {
    let carrying = request::carrying(past, actions);
    let drafted = lines::fold(actions, examples);
    let mut notes: Vec<_> = drafted
        .iter()
        .enumerate()
        .flat_map(|(at, drafted)| {
            drafted.actions.iter().filter_map(move |past| Some(format!("steps[{at}] {}", past.note?)))
        })
        .collect();
    let request = carrying
        .map(|(_, seen)| request::describe(seen, examples, &drafted.iter().map(|each| &each.step).collect::<Vec<_>>()));
    let unused = examples[0].unused();
    let sends = request.as_ref().and_then(|request| request.get("sends")?.as_object());
    let is_sent = |column: &&String| sends.is_some_and(|sends| sends.values().any(|cell| *cell == placeholder(column)));
    examples[0].notes.extend(unused.iter().filter(is_sent).map(|column| Note::SentUnset { column: column.clone() }));
    notes.extend(examples[0].notes.iter().filter_map(|note| note.for_model()));
    if drafted.is_empty() {
        notes.push("This client has done nothing yet. Enter one row first.".into());
    } else if !unused.is_empty() {
        notes.push(format!("No step uses these columns: {}.", unused.join(", ")));
    }
    let job = parts::sort(&drafted, carrying.map(|(id, _)| *id), request.as_ref(), &examples[0], &mut notes);
    notes.dedup();
    Draft { steps: drafted.into_iter().map(|drafted| drafted.step).collect(), request, job, notes }
}
