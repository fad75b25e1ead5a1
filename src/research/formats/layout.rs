//! Turns the pieces of text on a printed page into lines, rows and paragraphs.
//!
//! The order in which a file draws its text is nearly always the order of reading, columns and footnotes included.

use unicode_normalization::UnicodeNormalization;

use crate::text::{self, is_unspaced};

/// These are in font sizes. A wider gap parts two cells, and a narrower one two words.
const CELL_GAP: f32 = 0.9;
const WORD_GAP: f32 = 0.15;
/// A superscript lies within this of its line.
const SAME_LINE: f32 = 0.55;
/// Chinese official documents are spaced nearly double.
const MAX_LEADING: f32 = 2.3;
/// A shorter line was not ended by the margin.
const MIN_FULL_LINE: f32 = 12.0;
/// A paragraph's margin is where the longest of this many lines on either side ends.
const NEIGHBOURS: usize = 5;
/// A table has at least this many lines of this many cells.
const TABLE_SIZE: usize = 3;
/// A page is set in columns where this many lines have two stretches of text of this length.
const COLUMN_LINES: usize = 5;
const PROSE_CHARS: usize = 30;
/// In points: the width of a character, as cells are set under each other.
const CHARACTER_WIDTH: f32 = 5.0;
const MAX_INDENT: usize = 300;
/// A piece that was drawn late is sought a home among this many lines.
const MAX_SEARCHED_LINES: usize = 300;

/// In points, from the page's lower left corner.
#[derive(Clone)]
pub struct Piece {
    pub text: String,
    pub left: f32,
    pub right: f32,
    pub baseline: f32,
    pub size: f32,
    pub is_code: bool,
}

/// Pieces without a wide gap between them, from left to right.
struct Line(Vec<Piece>);

impl Piece {
    fn is_level_with(&self, other: &Self) -> bool {
        (self.baseline - other.baseline).abs() < SAME_LINE * self.size.max(other.size)
    }

    fn is_prose(&self) -> bool {
        self.text.chars().map(|c| if c.is_ascii() { 1 } else { 2 }).sum::<usize>() > PROSE_CHARS
    }

    fn append(&mut self, next: Piece) {
        let is_inside_word = self.text.ends_with(is_unspaced) && next.text.starts_with(is_unspaced);
        if next.left - self.right > WORD_GAP * next.size && !is_inside_word {
            self.text.push(' ');
        }
        if next.text.len() > self.text.len() {
            (self.baseline, self.size) = (next.baseline, next.size);
        }
        self.text += &next.text;
        (self.right, self.is_code) = (self.right.max(next.right), self.is_code && next.is_code);
    }
}

impl Line {
    fn of(mut pieces: Vec<Piece>) -> Self {
        pieces.sort_by(|a, b| a.left.total_cmp(&b.left));
        let mut stretches = Vec::<Piece>::new();
        for piece in pieces {
            match stretches.last_mut().filter(|last| piece.left - last.right < CELL_GAP * piece.size.max(1.0)) {
                Some(last) => last.append(piece),
                None => stretches.push(piece),
            }
        }
        Self(stretches)
    }

    fn is_row(&self) -> bool {
        self.0.iter().filter(|cell| cell.text.trim().chars().count() > 1).count() >= TABLE_SIZE
    }

    fn spans_columns(&self) -> bool {
        self.0.iter().filter(|stretch| stretch.is_prose()).count() > 1
    }

    /// As one piece. A clause's number stands apart from its first words, and a justified line has wide spaces.
    fn joined(&self) -> Option<Piece> {
        self.0.iter().cloned().reduce(|mut whole, stretch| {
            whole.text.push(' ');
            whole.append(stretch);
            whole
        })
    }

    /// With each cell under those above it.
    fn set_from(&self, margin: f32) -> String {
        self.0.iter().fold(String::new(), |line, cell| {
            let column = (((cell.left - margin) / CHARACTER_WIDTH) as usize).min(MAX_INDENT);
            let gap = column.saturating_sub(line.chars().count()).max(if line.is_empty() { 0 } else { 2 });
            format!("{line}{}{}", " ".repeat(gap), text::squeeze(&cell.text))
        })
    }
}

fn from_the_top(pieces: &[Piece]) -> Vec<Line> {
    let mut pieces = pieces.to_vec();
    pieces.sort_by(|a, b| b.baseline.total_cmp(&a.baseline));
    pieces
        .chunk_by(|a, b| a.baseline - b.baseline < a.size.min(b.size) / 2.0)
        .map(|line| Line::of(line.to_vec()))
        .collect()
}

/// Some programs draw one font at a time, so a piece may belong in a line that was drawn earlier.
fn in_given_order(pieces: &[Piece]) -> Vec<Line> {
    let mut lines = Vec::<(Piece, Vec<Piece>)>::new();
    for piece in pieces {
        let touches = |(extent, _): &(Piece, _)| {
            let reach = CELL_GAP * piece.size / 2.0;
            extent.is_level_with(piece) && piece.left < extent.right + reach && piece.right > extent.left - reach
        };
        let goes_on = lines.last().is_some_and(|(extent, _)| extent.is_level_with(piece));
        let from_end = if goes_on { Some(0) } else { lines.iter().rev().take(MAX_SEARCHED_LINES).position(touches) };
        match from_end.and_then(|from_end| lines.iter_mut().nth_back(from_end)) {
            Some((extent, line)) => {
                (extent.left, extent.right) = (extent.left.min(piece.left), extent.right.max(piece.right));
                if piece.size > extent.size {
                    (extent.baseline, extent.size) = (piece.baseline, piece.size);
                }
                line.push(piece.clone());
            }
            None => lines.push((piece.clone(), vec![piece.clone()])),
        }
    }
    lines.into_iter().map(|(_, line)| Line::of(line)).collect()
}

fn is_in_columns(lines: &[Line]) -> bool {
    lines.iter().filter(|line| line.spans_columns()).count() >= COLUMN_LINES
}

/// Whether the lines were drawn across two columns, or in no order from the top.
fn is_disordered(lines: &[Line]) -> bool {
    let lines_that_climb = lines.windows(2).filter(|pair| pair[1].0[0].baseline > pair[0].0[0].baseline).count();
    let across = lines.iter().filter(|line| line.spans_columns()).count();
    (across >= COLUMN_LINES && across * 3 > lines.len()) || lines_that_climb * 4 > lines.len()
}

fn ends_sentence(line: &str) -> bool {
    line.trim_end()
        .trim_end_matches(['”', '"', ')', '）'])
        .ends_with(['.', '!', '?', ':', ';', '。', '！', '？', '：', '；'])
}

/// Such as `•`, `2.`, `(a)`, `一、` or `第三条`.
fn opens_item(line: &str) -> bool {
    let start = text::prefix(line.trim_start(), 6);
    let is_numbered = start.starts_with(|c: char| c.is_ascii_digit() || "一二三四五六七八九十".contains(c))
        && start.contains(['.', '、', '．', ')']);
    is_numbered
        || start.starts_with(['•', '(', '（', '-', '–', '['])
        || (start.starts_with('第') && start.contains(['条', '條', '章']))
}

/// Whether `next` is there only because `line` had no room for its first word.
fn wraps(line: &Piece, next: &Piece, margin: f32, usual_leading: f32) -> bool {
    let first_word = next.text.trim_start().chars().take_while(|c| !c.is_whitespace() && !is_unspaced(*c)).count();
    let room_needed = (first_word as f32 * 0.6 + 2.0) * next.size;
    let is_full = margin - line.right < room_needed && line.right - line.left >= MIN_FULL_LINE * line.size;
    if !is_full
        || (line.is_code && next.is_code)
        || (line.size - next.size).abs() > 0.12 * line.size
        || line.text.contains(". . .")
    {
        return false;
    }
    let (leading, has_ended) = (line.baseline - next.baseline, ends_sentence(&line.text));
    if leading < 0.0 {
        // The top of the next column.
        return next.left > line.right && !has_ended;
    }
    let is_indented = next.left > line.left + line.size / 2.0;
    let is_next_line = leading < (MAX_LEADING * line.size).min(1.25 * usual_leading) && next.left < line.right;
    is_next_line && !next.text.trim_start().starts_with('•') && !(has_ended && (is_indented || opens_item(&next.text)))
}

/// The step between most lines of running text.
fn usual_leading(lines: &[Piece]) -> f32 {
    let step = |pair: &[Piece]| {
        Some(pair[0].baseline - pair[1].baseline).filter(|step| *step > pair[0].size * 0.8 && pair[0].is_prose())
    };
    let mut steps: Vec<_> = lines.windows(2).filter_map(step).collect();
    steps.sort_by(f32::total_cmp);
    steps.get(steps.len().saturating_sub(1) / 2).copied().unwrap_or(f32::MAX)
}

/// A hyphen at a line's end goes, unless the page spells that word with one elsewhere.
fn join_wrapped(paragraph: &mut String, next: &str, page: &str) {
    let broken_word = paragraph.strip_suffix(['-', '\u{ad}', '‐']).filter(|stem| stem.ends_with(char::is_alphabetic));
    if let Some(stem) = broken_word {
        let (head, tail) =
            (stem.rsplit(' ').next().unwrap_or(stem), next.split(|c: char| !c.is_alphabetic()).next().unwrap_or(next));
        if next.starts_with(char::is_lowercase) && !head.contains('-') && !page.contains(&format!("{head}-{tail}")) {
            paragraph.pop();
        }
    } else if !paragraph.ends_with(is_unspaced) && !next.starts_with(is_unspaced) {
        paragraph.push(' ');
    }
    *paragraph += next;
}

fn write(lines: &[Line], has_table: bool) -> String {
    let joined: Vec<_> = lines.iter().filter_map(Line::joined).collect();
    let page = joined.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n");
    let (leading, left_margin) = (usual_leading(&joined), joined.iter().map(|line| line.left).fold(f32::MAX, f32::min));
    let is_set =
        |line: &Line| line.0.len() > 1 && (has_table || line.is_row()) && (line.0.len() > 2 || !line.0[1].is_prose());
    let mut text = String::new();
    for (at, (line, whole)) in lines.iter().zip(&joined).enumerate() {
        let words = if is_set(line) { line.set_from(left_margin) } else { text::squeeze(&whole.text) };
        let Some(above) = at.checked_sub(1).map(|above| &joined[above]) else {
            text = words;
            continue;
        };
        let near = &joined[at.saturating_sub(NEIGHBOURS + 1)..joined.len().min(at + NEIGHBOURS)];
        let in_column = near.iter().filter(|other| other.left < above.right && (other.size - above.size).abs() < 1.0);
        let margin = in_column.map(|other| other.right).fold(above.right, f32::max);
        if !is_set(line) && !is_set(&lines[at - 1]) && wraps(above, whole, margin, leading) {
            join_wrapped(&mut text, &words, &page);
        } else {
            let is_close =
                (0.0..(1.25 * leading).min(MAX_LEADING * above.size)).contains(&(above.baseline - whole.baseline));
            text.extend([if is_close || (is_set(line) && is_set(&lines[at - 1])) { "\n" } else { "\n\n" }, &words]);
        }
    }
    text
}

/// Fonts give ligatures, and radicals in place of the characters that look the same. No search would find those.
fn in_usual_characters(text: &str) -> String {
    let mut usual = String::new();
    for c in text.chars() {
        match c {
            '\u{fb00}'..='\u{fb06}' | '\u{2e80}'..='\u{2fdf}' | '\u{f900}'..='\u{faff}' => usual.extend(c.nfkc()),
            _ => usual.push(c),
        }
    }
    usual
}

/// `drawn` is in the order of drawing. `by_position` gives the pieces in a likelier order, where that one makes no sense.
pub fn text_of(mut drawn: Vec<Piece>, by_position: impl FnOnce() -> Option<Vec<Piece>>) -> String {
    let has_text = |piece: &Piece| !piece.text.trim().is_empty();
    drawn.retain(has_text);
    let (mut lines, rows) = (in_given_order(&drawn), from_the_top(&drawn));
    // A sparse table would pass for columns, and its cells are often drawn one column at a time.
    let is_two_columns = is_in_columns(&rows) || lines.windows(2).any(|pair| is_column_break(&pair[0], &pair[1]));
    let has_table = rows.iter().filter(|line| line.is_row()).count() >= TABLE_SIZE && !is_two_columns;
    if has_table {
        lines = rows;
    } else if is_disordered(&lines) {
        lines = by_position()
            .map_or(rows, |pieces| in_given_order(&pieces.into_iter().filter(has_text).collect::<Vec<_>>()));
    }
    in_usual_characters(&write(&lines, has_table))
}

/// Whether prose goes on far up the page, and to the right.
fn is_column_break(line: &Line, next: &Line) -> bool {
    let (end, start) = (&line.0[line.0.len() - 1], &next.0[0]);
    start.left > end.right && start.baseline - end.baseline > 20.0 * end.size && (end.is_prose() || start.is_prose())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each character is 5 points wide.
    fn page(pieces: &[(f32, f32, &str)]) -> String {
        let piece = |&(left, baseline, text): &(f32, f32, &str)| {
            let width = text.chars().map(|c| if c.is_ascii() { 5.0 } else { 10.0 }).sum::<f32>();
            Piece { text: text.into(), left, right: left + width, baseline, size: 10.0, is_code: false }
        };
        text_of(pieces.iter().map(piece).collect(), || None)
    }

    #[test]
    fn a_word_in_another_font_stays_in_its_line_whenever_it_is_drawn() {
        let [the, word, rest, below] = [
            (0.0, 700.0, "The"),
            (20.0, 700.5, "regional"),
            (65.0, 700.0, "fund pays for all charg-"),
            (0.0, 688.0, "ing points."),
        ];
        for order in [[the, word, rest, below], [the, rest, below, word]] {
            assert_eq!(page(&order), "The regional fund pays for all charging points.");
        }
    }

    #[test]
    fn wrapped_lines_are_joined_and_clauses_are_not() {
        let lines = [
            (20.0, 700.0, "对新建并投入运营的各类公共直流充"),
            (0.0, 681.0, "电桩按每千瓦三百元给予一次性补贴。"),
            (0.0, 662.0, "第二条 本办法自发布之日起施⾏。"),
        ];
        assert_eq!(
            page(&lines),
            "对新建并投入运营的各类公共直流充电桩按每千瓦三百元给予一次性补贴。\n第二条 本办法自发布之日起施行。"
        );
        assert_eq!(page(&[(0.0, 700.0, "Ann Berg"), (0.0, 688.0, "Oslo")]), "Ann Berg\nOslo");
    }

    #[test]
    fn columns_are_read_one_after_the_other() {
        let line = |left: f32, nth: u8, text| (left, 700.0 - 12.0 * f32::from(nth), text);
        let (first, second) = ("the first column has these words in", "and the second has some other words");
        let lines: Vec<_> =
            (0..6).map(|nth| line(0.0, nth, first)).chain((0..6).map(|nth| line(200.0, nth, second))).collect();
        assert_eq!(page(&lines), [[first; 6], [second; 6]].concat().join(" "));
    }
}
