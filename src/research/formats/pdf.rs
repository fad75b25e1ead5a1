//! The text of a PDF.

use pdf_oxide::{PdfDocument, document::ReadingOrder, layout::TextSpan};

use super::{
    FileText,
    layout::{self, Piece},
    pages::{self, Printed},
};
use crate::error::{Code, Result};

/// A page with this many curved shapes and no text has its letters drawn as outlines.
const MIN_OUTLINES: usize = 200;

fn pieces(spans: Vec<TextSpan>) -> Vec<Piece> {
    let piece = |TextSpan { text, bbox, font_size: size, is_monospace: is_code, .. }| {
        // Every Chinese font has one width for all its characters.
        let is_code = is_code && text.is_ascii();
        Piece { text, left: bbox.x, right: bbox.x + bbox.width, baseline: bbox.y, size, is_code }
    };
    spans.into_iter().map(piece).collect()
}

impl Printed for PdfDocument {
    fn text(&mut self, page: usize) -> Option<String> {
        let mut spans = self.extract_spans(page).ok()?;
        spans.sort_by_key(|span| span.sequence);
        // Turned text and text that runs from the right have other lines. A stamp or a margin's note follows the page.
        let (level, turned): (Vec<_>, Vec<_>) = spans.into_iter().partition(|span| span.rotation_degrees == 0.0);
        let length = |spans: &[TextSpan]| spans.iter().map(|span| span.text.len()).sum::<usize>();
        let runs_from_right = level.iter().any(|span| span.text.contains(|c| ('\u{590}'..='\u{8ff}').contains(&c)));
        if runs_from_right || length(&turned) > length(&level) {
            return self.extract_text(page).ok().map(|text| text.trim().into());
        }
        let by_columns = || self.extract_spans_with_reading_order(page, ReadingOrder::ColumnAware).ok();
        let text = layout::text_of(pieces(level), || {
            Some(pieces(by_columns()?.into_iter().filter(|span| span.rotation_degrees == 0.0).collect()))
        });
        let aside = turned.iter().map(|span| span.text.trim()).collect::<Vec<_>>().join(" ");
        Some(format!("{text}\n\n{aside}").trim_end().into())
    }

    fn picture_share(&mut self, page: usize) -> f32 {
        let (left, bottom, right, top) = self.get_page_media_box(page).unwrap_or((0.0, 0.0, 595.0, 842.0));
        let pictures = self.page_image_handles(page).unwrap_or_default();
        let covered: f32 = pictures.iter().map(|picture| (picture.bbox.width * picture.bbox.height).abs()).sum();
        let is_outlined = self.extract_paths(page).is_ok_and(|paths| {
            paths.iter().filter(|path| !path.is_rectangle() && !path.is_straight_line()).count() >= MIN_OUTLINES
        });
        if is_outlined { 1.0 } else { covered / ((right - left) * (top - bottom)).abs().max(1.0) }
    }
}

pub fn read(bytes: Vec<u8>) -> Result<FileText> {
    let unreadable = |cause| {
        Code::UnsupportedContent
            .because(format!("The PDF is damaged or locked ({cause})."))
            .advising("Download it instead.")
    };
    let mut document = PdfDocument::from_bytes(bytes).map_err(unreadable)?;
    let count = document.page_count().map_err(unreadable)?;
    pages::read(&mut document, count, "pdf")
}
