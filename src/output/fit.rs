//! Makes a result fit its client, which would otherwise cut it without a word or refuse it.

use super::{Body, Output};
use crate::{
    page::{op::Op, report::Report},
    request::Request,
    text,
};

/// In bytes. None is no more limit than the tools' own.
#[derive(Clone, Copy, Debug, Default)]
pub struct Capacity {
    pub text: Option<usize>,
    pub image: Option<usize>,
}

/// By a part of the name that each gives. An image's limit allows for its growing by a third in Base64.
const KNOWN_CLIENTS: [(&str, Capacity); 4] = [
    ("codex", Capacity { text: Some(38_000), image: None }),
    ("gemini", Capacity { text: Some(38_000), image: None }),
    ("claude-code", Capacity { text: Some(48_000), image: None }),
    ("claude-ai", Capacity { text: Some(900_000), image: Some(700_000) }),
];

impl Capacity {
    /// Fills in what the settings leave open.
    pub fn or_that_of(self, client: &str) -> Self {
        let client = client.to_lowercase();
        let known =
            KNOWN_CLIENTS.iter().find(|(name, _)| client.contains(name)).map(|(_, known)| *known).unwrap_or_default();
        Self { text: self.text.or(known.text), image: self.image.or(known.image) }
    }
}

/// Where the text that a request asks for begins. For a batch, that of each step.
pub fn offsets_of(request: &Request) -> Vec<usize> {
    match request {
        Request::Batch { steps, .. } => steps.iter().flat_map(|step| offsets_of(&step.request)).collect(),
        Request::Page { op: Op::Snapshot(snapshot), .. } => vec![snapshot.offset],
        Request::Page { op: Op::Text(text), .. } => vec![text.offset],
        Request::Page { op: Op::Network(network), .. } => vec![network.offset],
        Request::FetchText(_, paging) => vec![paging.offset],
        _ => vec![0],
    }
}

/// Cuts a tenth off, and gives how many characters are left. None where it is too short for that.
fn cut(whole: &mut String) -> Option<usize> {
    let kept = Some(whole.chars().count() * 9 / 10).filter(|&kept| kept > 0)?;
    whole.truncate(text::prefix(whole, kept).len());
    Some(kept)
}

/// Moves a part of the result to its next page. None where it has none.
fn shrink(body: &mut Body, offsets: &[usize]) -> Option<()> {
    let offset = *offsets.first()?;
    match body {
        Body::Batch { steps, .. } => {
            let mut steps: Vec<_> = steps.iter_mut().zip(offsets).collect();
            steps.sort_by_cached_key(|(step, _)| std::cmp::Reverse(step.to_json().to_string().len()));
            return steps.into_iter().find_map(|(step, offset)| shrink(&mut step.body, &[*offset]));
        }
        Body::Page(Report::Snapshot(snapshot)) => {
            let part = &mut snapshot.part;
            // The first line is the page's own, and comes with every part.
            let kept = Some(part.text.matches('\n').count() * 9 / 10).filter(|&kept| kept > 0)?;
            part.text.truncate(part.text.match_indices('\n').nth(kept)?.0);
            (part.truncated, part.next_offset) = (true, Some(offset + kept));
        }
        Body::Page(Report::Text(part)) => {
            (part.next_offset, part.truncated) = (Some(offset + cut(&mut part.text)?), true)
        }
        Body::Fetched(part) => (part.next_offset, part.truncated) = (Some(offset + cut(&mut part.text)?), true),
        Body::Page(Report::Exchange(part)) => {
            (part.next_offset, part.truncated) = (Some(offset + cut(part.body.as_mut()?)?), true);
        }
        Body::Page(Report::Table(table)) if table.path.is_none() && table.rows.len() > 1 => {
            table.rows.truncate(table.rows.len() * 9 / 10);
            (table.total, table.complete) = (table.rows.len(), false);
            table.reason = Some("The rows are too long for this client. Give a file.".into());
        }
        _ => return None,
    }
    Some(())
}

pub fn fit_text(output: &mut Output, offsets: &[usize], max_bytes: usize) {
    while output.to_json().to_string().len() > max_bytes && shrink(&mut output.body, offsets).is_some() {}
}
