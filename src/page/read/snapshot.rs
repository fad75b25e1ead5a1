//! The page as a caller reads it: a snapshot.

use std::sync::Arc;

use super::{
    Lines, Look, Reader,
    tree::{self, Line},
};
use crate::{
    error::Result,
    page::{
        op::SnapshotRequest,
        report::{PageText, Snapshot},
        watch::{BrowserKind, TabWatch},
    },
    secrets::StoredSecret,
    text,
};

/// A page with more has drawn its content, whatever else it is waiting for.
const FEW_LINES: usize = 30;
const STILL_STARTING: &str = "\nThe page is still starting. Wait for a text that you expect.";

pub async fn snapshot(reader: Reader<'_>, request: &SnapshotRequest) -> Result<Snapshot> {
    let tab = reader.call.tab;
    // A later page of an unchanged snapshot needs no new walk.
    let look = if request.offset > 0 { Look::IfChanged } else { Look::Scan };
    let lines = if request.frames { reader.all_frames(look) } else { reader.main_frame(look) }.await?;
    if let Some(root) = request.subtree {
        reader.snapshots.element_of(root)?;
    }
    let lines = match &request.find {
        Some(wanted) => with_found_values(reader, lines, wanted).await?,
        None => lines,
    };
    let url = tab.url();
    let (title, address) = (text::quote(&tab.title()), text::shorten(&url, 500));
    let header = match tab.kind {
        BrowserKind::Private { .. } => format!("page {title} url={address}"),
        BrowserKind::Everyday => format!("tab {} {title} {address}", tab.id),
    };
    let tree::View { mut text, next_offset } =
        tree::view(&header, &lines, request, reader.call.limits.max_snapshot_chars)?;
    let is_starting = async { reader.call.unless_stalled(reader.call.main_script().await?.is_starting()).await };
    let has_room = text.chars().count() + STILL_STARTING.len() <= reader.call.limits.max_snapshot_chars;
    if has_room && lines.len() < FEW_LINES && is_starting.await.unwrap_or(false) {
        text += STILL_STARTING;
    }
    if next_offset.is_none() {
        text += &offers(reader.call.tab);
    }
    Ok(Snapshot { url, part: PageText { text, truncated: next_offset.is_some(), next_offset } })
}

/// Lines for the stored secrets that fit one of the page's frames, and for the page's own tools.
fn offers(tab: &TabWatch) -> String {
    let state = tab.state.lock();
    let mut secrets = state.client.standing().stored;
    secrets.retain(|secret| state.frames.origins.includes(&secret.site) && state.sites.rules.allows(&secret.site));
    let secrets: Vec<_> = secrets.iter().map(StoredSecret::describe).collect();
    let tools: Vec<_> =
        state.offered_tools().iter().map(|tool| text::quote(text::prefix(&tool.declared.name, 60))).collect();
    let line = |lead: &str, items: &[String]| {
        if items.is_empty() { String::new() } else { format!("\n{lead}: {}", items.join(", ")) }
    };
    line("Stored secrets, for fill's secret", &secrets) + &line("The page's own tools, for page_tool", &tools)
}

/// Swaps in, for each field whose value is too long for its line, a line that shows where it holds `wanted`.
async fn with_found_values(reader: Reader<'_>, lines: Arc<Lines>, wanted: &str) -> Result<Arc<Lines>> {
    let is_cut = |line: &&Line| line.text.contains(" chars=") || line.text.contains(" partial");
    let owners = lines.iter().filter(is_cut).filter_map(|line| reader.snapshots.element_of(line.reference?).ok());
    let mut scripts: Vec<_> = owners.map(|(script, _)| script).collect();
    scripts.sort_by_key(|script| script.number);
    scripts.dedup_by_key(|script| script.number);
    let mut lines = lines;
    for script in scripts {
        let encoded = reader.call.unless_stalled(script.find_in_values(wanted)).await?;
        for found in reader.snapshots.decode(&script, &encoded).await {
            if let Some(line) = Arc::make_mut(&mut lines).iter_mut().find(|line| line.reference == found.reference) {
                line.text = found.text;
            }
        }
    }
    Ok(lines)
}
