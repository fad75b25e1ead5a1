//! The text of a PDF. A page with a table is read row by row, since a sparse table passes for columns of prose.

use pdf_oxide::{PdfDocument, layout::TextSpan};

use crate::error::{Code, Result};

const MAX_TEXT_BYTES: usize = 50_000_000;
/// In font sizes. A wider gap parts two cells, and a narrower one two words.
const CELL_GAP: f32 = 0.9;
const WORD_GAP: f32 = 0.15;
/// A table has at least this many lines of this many cells.
const TABLE_SIZE: usize = 3;
/// A page is set in columns where this many lines have two stretches of text of this length.
const COLUMN_LINES: usize = 5;
const PROSE_CHARS: usize = 30;
/// In points: the width of a character, as cells are set under each other.
const CHARACTER_WIDTH: f32 = 5.0;
const MAX_INDENT: usize = 300;

/// Text without a wide gap in it.
struct Stretch {
    left: f32,
    text: String,
}

fn stretches_of(line: &mut [TextSpan]) -> Vec<Stretch> {
    line.sort_by(|a, b| a.bbox.x.total_cmp(&b.bbox.x));
    let (mut stretches, mut right) = (Vec::<Stretch>::new(), f32::MIN);
    for span in line {
        let gap = (span.bbox.x - right) / span.font_size.max(1.0);
        right = span.bbox.x + span.bbox.width;
        match stretches.last_mut().filter(|_| gap < CELL_GAP) {
            Some(last) => last.text.extend([if gap > WORD_GAP { " " } else { "" }, &span.text]),
            None => stretches.push(Stretch { left: span.bbox.x, text: span.text.clone() }),
        }
    }
    stretches
}

/// From the top of the page.
fn lines_of(mut spans: Vec<TextSpan>) -> Vec<Vec<Stretch>> {
    spans.retain(|span| !span.text.trim().is_empty());
    spans.sort_by(|a, b| b.bbox.y.total_cmp(&a.bbox.y));
    spans.chunk_by_mut(|a, b| a.bbox.y - b.bbox.y < a.font_size.min(b.font_size) / 2.0).map(stretches_of).collect()
}

/// None where the page has no table, or also has prose in columns.
fn row_by_row(lines: &[Vec<Stretch>]) -> Option<String> {
    let is_prose = |stretch: &&Stretch| {
        stretch.text.chars().map(|c| if c.is_ascii() { 1 } else { 2 }).sum::<usize>() > PROSE_CHARS
    };
    let in_columns = lines.iter().filter(|line| line.iter().filter(is_prose).count() > 1).count();
    let rows = lines
        .iter()
        .filter(|line| line.iter().filter(|stretch| stretch.text.trim().chars().count() > 1).count() >= TABLE_SIZE);
    if rows.count() < TABLE_SIZE || in_columns >= COLUMN_LINES {
        return None;
    }
    let margin = lines.iter().flatten().map(|stretch| stretch.left).reduce(f32::min)?;
    let set = |line: String, stretch: &Stretch| {
        let column = (((stretch.left - margin) / CHARACTER_WIDTH) as usize).min(MAX_INDENT);
        let gap = column.saturating_sub(line.chars().count()).max(if line.is_empty() { 0 } else { 2 });
        format!("{line}{}{}", " ".repeat(gap), crate::text::squeeze(&stretch.text))
    };
    Some(lines.iter().map(|line| line.iter().fold(String::new(), set)).collect::<Vec<_>>().join("\n"))
}

fn text_of_page(document: &PdfDocument, page: usize) -> Option<String> {
    let spans = document.extract_spans(page).ok()?;
    // Turned text and text that runs from the right have other lines than these.
    let is_plain =
        |span: &TextSpan| span.rotation_degrees == 0.0 && !span.text.contains(|c| ('\u{590}'..='\u{8ff}').contains(&c));
    let table = if spans.iter().all(is_plain) { row_by_row(&lines_of(spans)) } else { None };
    table.or_else(|| document.extract_text(page).ok())
}

pub fn text(bytes: Vec<u8>) -> Result<String> {
    let unreadable = |cause| {
        Code::UnsupportedContent.because(format!("The PDF is damaged or locked ({cause}). Download it instead."))
    };
    let document = PdfDocument::from_bytes(bytes).map_err(unreadable)?;
    let mut text = String::new();
    for page in 0..document.page_count().map_err(unreadable)? {
        text +=
            text_of_page(&document, page).unwrap_or_else(|| format!("[page {} could not be read]", page + 1)).trim();
        text += "\n\n";
        if text.len() > MAX_TEXT_BYTES {
            return Err(Code::TooLarge.because("The PDF holds over 50 MB of text. Download it instead."));
        }
    }
    if text.lines().all(|line| line.starts_with("[page ") || !line.chars().any(char::is_alphanumeric)) {
        return Err(Code::UnsupportedContent
            .because("The PDF holds no text that can be read; it is probably scanned. Download it and use OCR."));
    }
    Ok(text.trim().to_owned())
}
