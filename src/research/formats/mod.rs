//! Reads files that are no web pages. Each is known by what it holds, for servers name and label them as they please.

mod archive;
mod layout;
mod ofd;
pub mod office;
mod pages;
mod pdf;
mod rtf;

use serde::{Deserialize, Serialize};

use super::{
    extract,
    reading::{Format, Unread},
};
use crate::{
    decode::{self, Decoded},
    error::{Code, Result},
    text,
};

const RTF: &[u8] = b"{\\rtf";
const PDF: &[u8] = b"%PDF-";
const OPENING_BYTES: usize = 1024;
/// Archives inside archives are opened this deep.
const MAX_NESTING: usize = 2;

pub enum Content {
    Html(Decoded),
    Text(Decoded),
    /// For `read`, in the worker.
    File(Vec<u8>),
}

#[derive(Default, Serialize, Deserialize)]
pub struct FileText {
    pub text: String,
    /// The usual extension of such a file.
    pub kind: String,
    pub unread: Vec<Unread>,
}

pub fn mime_of(content_type: &str) -> &str {
    content_type.split(';').next().unwrap_or_default().trim()
}

fn is_text(mime: &str) -> bool {
    mime.starts_with("text/") || ["json", "/xml", "+xml", "javascript"].iter().any(|kind| mime.ends_with(kind))
}

impl Content {
    /// None where it is binary data of no kind that we read. The bytes of a page come back with it.
    pub fn of(body: Vec<u8>, content_type: &str) -> Option<(Self, Vec<u8>)> {
        let (mime, start) = (mime_of(content_type), &body[..body.len().min(OPENING_BYTES)]);
        let has_late_pdf_mark = !is_text(mime) && start.windows(PDF.len()).any(|bytes| bytes == PDF);
        if [PDF, RTF].iter().any(|mark| start.trim_ascii_start().starts_with(mark))
            || has_late_pdf_mark
            || office::is_container(start)
        {
            return Some((Content::File(body), Vec::new()));
        }
        let decoded = decode::decode(&body, content_type);
        let opening = text::prefix(&decoded.text, 1000).trim_start().to_lowercase();
        let has_tags = ["<!doctype html", "<html", "<head", "<body"].iter().any(|tag| opening.contains(tag));
        let may_be_text = has_tags || mime.is_empty() || mime.ends_with("/octet-stream");
        if !is_text(mime) && (!may_be_text || opening.chars().any(|c| c.is_control() && !c.is_whitespace())) {
            return None;
        }
        let is_html = mime.contains("html") || (!is_text(mime) && has_tags);
        Some((if is_html { Content::Html(decoded) } else { Content::Text(decoded) }, body))
    }
}

fn read_at_depth(bytes: Vec<u8>, format: Format, depth: usize) -> Result<FileText> {
    let plain = |text, kind: &str| FileText { text, kind: kind.into(), unread: Vec::new() };
    if bytes.trim_ascii_start().starts_with(RTF) {
        return Ok(plain(rtf::text(&bytes), "rtf"));
    }
    if !office::is_container(&bytes) {
        return pdf::read(bytes);
    }
    let Some(mut archive) = archive::open(&bytes).filter(|archive| !office::is_package(archive)) else {
        return office::text(&bytes, format).map(|(text, kind)| plain(text, kind));
    };
    if ofd::is_ofd(&archive) {
        return ofd::read(&mut archive);
    }
    archive::read(&mut archive, |member| match Content::of(member, "").map(|(content, _)| content) {
        Some(Content::File(bytes)) if depth < MAX_NESTING => read_at_depth(bytes, format, depth + 1),
        Some(Content::Html(page)) => Ok(plain(extract::all_text(&page.text, format), "html")),
        Some(Content::Text(text)) => Ok(plain(text.text, "txt")),
        _ => Err(Code::UnsupportedContent.because("It is no kind of file that can be read.")),
    })
}

/// The bytes of a `Content::File`.
pub fn read(bytes: Vec<u8>, format: Format) -> Result<FileText> {
    read_at_depth(bytes, format, 0)
}
