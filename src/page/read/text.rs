//! The visible text of a page or an element, or the whole document of a field.

use std::{sync::Arc, time::Duration};

use futures::future::join_all;

use super::Reader;
use crate::{
    error::{Error, Result},
    page::{
        ids::ElementId,
        op::TextRequest,
        report::PageText,
        script::{FrameScript, answers::ReadText},
    },
    sync::off_thread,
    text,
};

/// In UTF-16 units, for each frame.
const MAX_TEXT: usize = 5_000_000;
const FRAME_PATIENCE: Duration = Duration::from_secs(3);
/// A longer line is cut down to the part around each find.
const MAX_FOUND_LINE: usize = 400;

async fn read(reader: Reader<'_>, script: &FrameScript, id: Option<ElementId>) -> Result<String> {
    let ReadText { mut text, is_partial } = reader.call.unless_stalled(script.read_text(id, MAX_TEXT)).await?;
    if is_partial {
        text += "\n[This editor gives only the lines on show. Scroll it for more.]";
    } else if text.encode_utf16().count() >= MAX_TEXT {
        text += "\n[The rest is too long to read. Give a target.]";
    }
    Ok(text)
}

pub async fn of_element(reader: Reader<'_>, script: &Arc<FrameScript>, id: ElementId) -> Result<String> {
    read(reader, script, Some(id)).await
}

/// The main frame's text, and then each frame's.
pub async fn of_page(reader: Reader<'_>) -> Result<String> {
    let (scripts, unread) = reader.scripts().await?;
    let mut whole = read(reader, &*reader.call.main_script().await?, None).await?;
    let frames = scripts.iter().filter(|script| script.parent.is_some());
    let texts = join_all(frames.map(|script| tokio::time::timeout(FRAME_PATIENCE, read(reader, script, None)))).await;
    let unread = unread + texts.iter().filter(|text| !matches!(text, Ok(Ok(_)))).count();
    for text in texts.into_iter().flatten().flatten().filter(|text| !text.trim().is_empty()) {
        whole = format!("{whole}{}{text}", if whole.is_empty() { "" } else { "\n\n" });
    }
    if unread > 0 {
        whole += &format!("\n[{unread} frames could not be read.]");
    }
    Ok(whole)
}

fn lines_holding(whole: &str, wanted: &str) -> String {
    let Ok(pattern) = regex::RegexBuilder::new(&regex::escape(wanted.trim())).case_insensitive(true).build() else {
        return "[find is too long.]".into();
    };
    let (mut parts, mut shown_to) = (Vec::new(), 0);
    for found in pattern.find_iter(whole) {
        if found.start() < shown_to {
            continue;
        }
        let start = whole[..found.start()].rfind('\n').map_or(0, |at| at + 1);
        let end = whole[found.end()..].find('\n').map_or(whole.len(), |at| found.end() + at);
        let from = whole[start..found.start()]
            .char_indices()
            .rev()
            .nth(MAX_FOUND_LINE / 2)
            .map_or(start, |(at, _)| start + at);
        shown_to = found.end() + text::prefix(&whole[found.end()..end], MAX_FOUND_LINE / 2).len();
        let dots = |is_cut: bool| if is_cut { "…" } else { "" };
        parts.push(format!("{}{}{}", dots(from > start), &whole[from..shown_to], dots(shown_to < end)));
    }
    if parts.is_empty() {
        format!("[No line holds {}.]", text::quote(text::prefix(wanted, 100)))
    } else {
        parts.join("\n")
    }
}

/// The part of a text that was asked for.
pub async fn part(whole: String, request: &TextRequest, max_chars: usize) -> Result<PageText> {
    let (find, offset) = (request.find.clone(), request.offset);
    off_thread(move || {
        let whole = find.map(|wanted| lines_holding(&whole, &wanted)).unwrap_or(whole);
        let rest = &whole[text::prefix(&whole, offset).len()..];
        if offset > 0 && rest.is_empty() {
            return Err(Error::invalid("offset", format!("the text has only {} characters.", whole.chars().count())));
        }
        let text = text::prefix(rest, max_chars);
        let truncated = text.len() < rest.len();
        Ok(PageText { text: text.into(), truncated, next_offset: truncated.then_some(offset + max_chars) })
    })
    .await
}
