//! Makes a result fit its client, which would otherwise cut it without a word or refuse it.

use super::{Body, Output};
use crate::{
    page::{
        op::Op,
        report::{Detail, Report},
    },
    request::Request,
    research::{Fetched, FetchedPages, FetchedText, ListedPage, Part, ResearchResult},
    text,
};

/// In bytes. None is no more limit than the tools' own.
#[derive(Clone, Copy, Debug, Default)]
pub struct Capacity {
    pub text: Option<usize>,
    pub image: Option<usize>,
}

/// A text that is shorter is not what makes a result too large.
const MIN_KEPT_CHARS: usize = 20;

/// By a part of the name that each gives. An image's limit allows for its growing by a third in Base64.
const KNOWN_CLIENTS: [(&str, Capacity); 9] = [
    // It keeps 10,000 bytes for a model that it does not know, and does not tell us the model.
    ("codex", Capacity { text: Some(9_000), image: None }),
    ("visual studio code", Capacity { text: Some(7_800), image: None }),
    ("code - oss", Capacity { text: Some(7_800), image: None }),
    ("copilot", Capacity { text: Some(19_000), image: None }),
    ("opencode", Capacity { text: Some(48_000), image: None }),
    ("kimi", Capacity { text: Some(48_000), image: None }),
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
        Request::FetchText(query) => vec![query.offset],
        _ => vec![0],
    }
}

/// Cuts a tenth off, and gives how many characters are left. None where it is too short for that.
fn cut(whole: &mut String) -> Option<usize> {
    let kept = Some(whole.chars().count() * 9 / 10).filter(|&kept| kept >= MIN_KEPT_CHARS)?;
    whole.truncate(text::prefix(whole, kept).len());
    Some(kept)
}

/// None where a single item is left.
fn tenth_of<T>(items: &[T]) -> Option<usize> {
    (items.len() > 1).then(|| items.len().div_ceil(10))
}

fn cut_list<T>(items: &mut Vec<T>) -> Option<()> {
    items.truncate(items.len() - tenth_of(items)?);
    Some(())
}

fn shrink_page(page: &mut FetchedText, offset: usize) -> Option<()> {
    match &mut page.part {
        Part::Text { text, truncated } => (page.next_offset, *truncated) = (Some(offset + cut(text)?), true),
        Part::Passages { passages, truncated } => {
            let kept = passages.len() - tenth_of(passages)?;
            (page.next_offset, *truncated) = (Some(passages.split_off(kept)[0].offset), true);
        }
    }
    Some(())
}

/// Every page gives a little. Where none can, the last one is left for another call.
fn shrink_pages(all: &mut FetchedPages, offset: usize) -> Option<()> {
    let shrunk =
        |page: &mut ListedPage| if let ListedPage::Read(page) = page { shrink_page(page, offset) } else { None };
    if all.pages.iter_mut().filter_map(shrunk).count() == 0 {
        tenth_of(&all.pages)?;
        all.remaining.insert(0, all.pages.pop()?.url().into());
    }
    Some(())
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
        Body::Fetched(Fetched::One(page)) => shrink_page(page, offset)?,
        Body::Fetched(Fetched::Many(all)) => shrink_pages(all, offset)?,
        // It has no later part, so it keeps a share only as large as the answer's.
        Body::Page(Report::Exchange(part))
            if part.request_body.as_ref().map(String::len) > part.body.as_ref().map(String::len) =>
        {
            cut(part.request_body.as_mut()?)?;
            part.request_body.as_mut()?.push('…');
        }
        Body::Page(Report::Exchange(part)) => {
            (part.next_offset, part.truncated) = (Some(offset + cut(part.body.as_mut()?)?), true);
        }
        Body::Page(Report::Table(table)) if table.path.is_none() && table.rows.len() > 1 => {
            table.rows.truncate(table.rows.len() * 9 / 10);
            (table.total, table.complete) = (table.rows.len(), false);
            table.reason = Some("The rows are too long for this client. Give a file.".into());
        }
        Body::Page(Report::Requests(list)) => {
            list.requests.drain(..tenth_of(&list.requests)?);
            list.next_offset = Some(offset + list.requests.len());
        }
        Body::Page(Report::Console(console)) => {
            console.dropped += console.messages.drain(..tenth_of(&console.messages)?).count()
        }
        Body::Page(Report::Outcome(outcome)) => {
            let Some(Detail::Evaluated { result, .. }) = outcome.result.detail.clone() else { return None };
            let chars = result.as_str().map_or_else(|| result.to_string().chars().count(), |text| text.chars().count());
            outcome.result.detail = Some(Detail::evaluated(result, Some(chars * 9 / 10).filter(|&kept| kept > 0)?));
        }
        Body::Research(ResearchResult::Links(list)) => {
            cut_list(&mut list.links)?;
            list.truncated = true;
        }
        Body::Research(ResearchResult::Search(found)) => {
            cut_list(&mut found.results)?;
            found.hint = Some(format!("Only the first {} results fit this client.", found.results.len()));
        }
        Body::EverydayTabs(list) => cut_list(&mut list.tabs)?,
        _ => return None,
    }
    Some(())
}

pub fn fit_text(output: &mut Output, offsets: &[usize], max_bytes: usize) {
    while output.to_json().to_string().len() > max_bytes && shrink(&mut output.body, offsets).is_some() {}
}
