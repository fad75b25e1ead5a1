//! Puts the pages of a printed document together, and marks those that are pictures.

use super::FileText;
use crate::{
    error::{Code, Result},
    research::reading::{Unread, marks},
};

const MAX_TEXT_BYTES: usize = 50_000_000;
/// A scanned page may have a number or a running title in real text.
const MAX_STAMPED_CHARS: usize = 150;
/// The share of a page that its pictures must cover to be its body.
const BODY_SHARE: f32 = 0.3;
const MAX_MARKED_PAGES: usize = 200;

pub trait Printed {
    /// None where the page is damaged.
    fn text(&mut self, page: usize) -> Option<String>;
    /// How much of the page is pictures, or letters drawn as shapes, from 0 to 1.
    fn picture_share(&mut self, page: usize) -> f32;
}

/// `kind` is the file's usual extension.
pub fn read(document: &mut impl Printed, count: usize, kind: &str) -> Result<FileText> {
    let (mut file, mut has_text, name) =
        (FileText { kind: kind.into(), ..FileText::default() }, false, kind.to_uppercase());
    for page in 0..count {
        let text = document.text(page);
        let letters = text.iter().flat_map(|text| text.chars()).filter(|c| c.is_alphanumeric()).count();
        let lack = match &text {
            None => Some("a damaged page"),
            _ => (letters < MAX_STAMPED_CHARS && document.picture_share(page) >= BODY_SHARE)
                .then_some("a scanned page or a picture"),
        };
        has_text |= letters > 0;
        let lines = [(page > 0).then(|| marks::page(page + 1)), text, lack.map(|what| format!("[not read: {what}]"))];
        file.text += &lines.into_iter().flatten().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
        file.text += "\n\n";
        if let Some(what) = lack.filter(|_| file.unread.len() < MAX_MARKED_PAGES) {
            file.unread.push(Unread { what: what.into(), href: None, page: Some(page + 1) });
        }
        if file.text.len() > MAX_TEXT_BYTES {
            return Err(Code::TooLarge
                .because(format!("The {name} holds over 50 MB of text."))
                .advising("Download it instead."));
        }
    }
    if !has_text {
        let problem = format!("The {name} holds no text that can be read; it is probably scanned.");
        return Err(Code::UnsupportedContent.because(problem).advising("Download it and use OCR."));
    }
    file.text = file.text.trim_end().trim_start_matches('\n').into();
    Ok(file)
}
