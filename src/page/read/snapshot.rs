//! The page as a caller reads it: a snapshot, or plain text.

use super::{Look, Reader, tree};
use crate::{
    error::Result,
    page::{
        ids::ElementId,
        op::SnapshotRequest,
        report::{PageText, Snapshot},
        script::{FrameScript, PageCall},
        watch::BrowserKind,
    },
    text,
};

pub async fn snapshot(reader: Reader<'_>, request: &SnapshotRequest) -> Result<Snapshot> {
    let tab = reader.call.tab;
    // A later page of an unchanged snapshot needs no new walk.
    let look = if request.offset > 0 { Look::IfChanged } else { Look::Scan };
    let lines = if request.frames { reader.all_frames(look) } else { reader.main_frame(look) }.await?;
    if let Some(root) = request.subtree {
        reader.snapshots.element_of(root)?;
    }
    let url = tab.url();
    let (title, address) = (text::quote(&tab.title()), text::shorten(&url, 500));
    let header = match tab.kind {
        BrowserKind::Private { .. } => format!("page {title} url={address}"),
        BrowserKind::Everyday => format!("tab {} {title} {address}", tab.id),
    };
    let tree::View { text, next_offset } = tree::view(&header, &lines, request, reader.call.limits.max_snapshot_chars)?;
    Ok(Snapshot { url, part: PageText { text, truncated: next_offset.is_some(), next_offset } })
}

/// The visible text of an element, or of its whole document.
pub async fn text(call: PageCall<'_>, script: &FrameScript, id: Option<ElementId>) -> Result<PageText> {
    let limit = call.limits.max_snapshot_chars;
    // The script counts in UTF-16, where a character may take two units.
    let whole = call.unless_stalled(script.read_text(id, 2 * limit + 2)).await?;
    let kept = text::prefix(&whole, limit);
    Ok(PageText { text: kept.into(), truncated: kept.len() < whole.len(), next_offset: None })
}
