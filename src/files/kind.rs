//! Whether a file that a server gave is whole, and of the kind that its name says.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use crate::error::{Code, Error};

/// This much of each end is looked at. An archive may end in a comment of 64 KB.
const END_BYTES: u64 = 66_000;
const OPENING_BYTES: usize = 1024;
/// A page may be saved as these.
const MARKUP: [&str; 14] =
    ["", "htm", "html", "xhtml", "mht", "mhtml", "txt", "xml", "svg", "md", "php", "asp", "aspx", "jsp"];
/// Many sites export a web page under these names, and Office opens it.
const OLD_OFFICE: [&str; 2] = ["xls", "doc"];

/// What a kind of file has near its start, and near its end.
fn marks_of(extension: &str) -> Option<(&'static [u8], &'static [u8])> {
    Some(match extension {
        "pdf" => (b"%PDF-", b"%%EOF"),
        "png" => (b"\x89PNG", b"IEND"),
        "zip" | "xlsx" | "docx" | "pptx" => (b"PK\x03\x04", b"PK\x05\x06"),
        _ => return None,
    })
}

fn holds(bytes: &[u8], mark: &[u8]) -> bool {
    bytes.windows(mark.len()).any(|part| part == mark)
}

fn flaw_of(extension: &str, head: &[u8], tail: &[u8]) -> Option<&'static str> {
    let opening = &head[..head.len().min(OPENING_BYTES)];
    let start = String::from_utf8_lossy(opening).to_lowercase();
    let start = start.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let is_page = start.starts_with('<')
        && ["<!doctype html", "<html", "<head", "<body", "<script", "<form"].iter().any(|tag| start.contains(tag));
    let is_export = || {
        let markup = String::from_utf8_lossy(head).to_lowercase();
        OLD_OFFICE.contains(&extension)
            && !markup.contains("<form")
            && (markup.contains("<table") || markup.contains("office:"))
    };
    match marks_of(extension) {
        _ if is_page && !MARKUP.contains(&extension) && !is_export() => {
            Some("is a web page, perhaps one that asks to sign in")
        }
        Some((first, last)) if holds(opening, first) => (!holds(tail, last)).then_some("broke off before its end"),
        Some(_) if extension == "pdf" => Some("is no PDF"),
        Some(_) if head.trim_ascii().is_empty() || start.starts_with(['{', '<']) => {
            Some("is a message, and not that kind of file")
        }
        _ => None,
    }
}

fn read_from(mut file: &File, start: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.take(END_BYTES).read_to_end(&mut bytes).map(|_| bytes)
}

/// The failure of a transfer that gave `file` for `name`, where it is seen to be something else.
pub fn mismatch(file: &File, name: &str) -> Option<Error> {
    let extension = Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let head = read_from(file, 0).ok()?;
    let tail = read_from(file, file.metadata().ok()?.len().saturating_sub(END_BYTES)).ok()?;
    flaw_of(&extension, &head, &tail)
        .map(|flaw| Code::DownloadFailed.because(format!("What the server gave for {name} {flaw}.")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_or_a_part_is_not_the_file() {
        let is_flawed = |extension, bytes: &str| flaw_of(extension, bytes.as_bytes(), bytes.as_bytes()).is_some();
        let sign_in = "\n<!DOCTYPE html><form><input type=password>";
        for (extension, bytes) in
            [("pdf", sign_in), ("csv", sign_in), ("xls", sign_in), ("pdf", "%PDF-1.4 half"), ("xlsx", "{\"error\": 1}")]
        {
            assert!(is_flawed(extension, bytes), "{extension}: {bytes}");
        }
        for (extension, bytes) in
            [("pdf", "%PDF-1.4 %%EOF\n"), ("html", sign_in), ("xls", "<html><table>"), ("csv", "a,<html>")]
        {
            assert!(!is_flawed(extension, bytes), "{extension}: {bytes}");
        }
    }
}
