//! The sheets of an Excel file, with each cell as the spreadsheet shows it.

use std::{collections::BTreeSet, sync::LazyLock};

use office_oxide::{
    Document,
    xls::{self, XlsDocument},
    xlsx::{self, CellRef, SheetState, XlsxDocument},
};

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

use super::{
    number_format::{NumberFormat, Style},
    old_formats::OldFormats,
    package::{self, Facts, PartFacts},
};
use crate::{research::reading::Format, text};

#[derive(Serialize, Deserialize)]
pub struct Sheet {
    pub name: String,
    pub is_hidden: bool,
    /// Only those that show something.
    pub rows: Vec<Row>,
    /// Comments, and the text of shapes and charts.
    pub notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Row {
    /// From 1.
    pub number: usize,
    pub cells: Vec<Cell>,
    pub is_hidden: bool,
    /// One of its cells is merged with the one above.
    pub is_merged_up: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Cell {
    /// From 0.
    pub column: usize,
    pub text: String,
    /// How it was read for the keys of a job's ledger in format 1, where that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub former: Option<String>,
}

/// How the text of a formula begins that has no value.
pub const UNCOMPUTED: &str = "[no value saved for =";

/// How a file spells a control character, such as `_x000D_`.
static ESCAPE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new("_x([0-9A-Fa-f]{4})_").ok());

impl Cell {
    fn new(column: usize, text: String, former: String) -> Self {
        Self { column, former: (former != text).then_some(former), text }
    }

    fn of_number(column: usize, value: f64, format: NumberFormat, style: Style) -> Self {
        let drawn = format.show(value, style);
        Self::new(column, if style == Style::ForForms { format.as_typed(value, &drawn) } else { drawn.clone() }, drawn)
    }
}

fn unescaped(text: &str) -> String {
    let character = |found: &Captures| {
        u32::from_str_radix(&found[1], 16).ok().and_then(char::from_u32).map_or(found[0].into(), String::from)
    };
    ESCAPE.as_ref().map_or(text.into(), |escape| escape.replace_all(text, character).into_owned())
}

fn rows_of<C: Iterator<Item = Cell>>(
    rows: impl Iterator<Item = (usize, C)>,
    hidden: Option<&BTreeSet<usize>>,
) -> Vec<Row> {
    let row = |(number, cells): (usize, C)| Row {
        number,
        cells: cells.filter(|cell| !cell.text.trim().is_empty()).collect(),
        is_hidden: hidden.is_some_and(|hidden| hidden.contains(&number)),
        is_merged_up: false,
    };
    rows.map(row).filter(|row| !row.cells.is_empty()).collect()
}

/// A cell that is merged down a column shows in each of its rows. `merged` has the column, and the first and last row.
fn fill_merged(rows: &mut [Row], merged: impl Iterator<Item = (usize, usize, usize)>) {
    for (column, first, last) in merged {
        let (from, to) =
            (rows.partition_point(|row| row.number < first), rows.partition_point(|row| row.number <= last));
        let Some([top, below @ ..]) = rows.get_mut(from..to) else { continue };
        let Some(cell) = top.cells.iter().find(|cell| cell.column == column && top.number == first) else { continue };
        for row in below {
            row.is_merged_up = true;
            row.cells.retain(|cell| cell.column != column);
            row.cells.push(cell.clone());
        }
    }
}

fn cell_in_new(book: &XlsxDocument, facts: &Facts, own: &PartFacts, cell: &xlsx::Cell, style: Style) -> Cell {
    use xlsx::CellValue::*;
    let column = cell.reference.col as usize;
    let (start, rest) = match &cell.value {
        Number(value) => {
            let styles = book.styles.as_ref();
            let id = styles.zip(cell.style_index).and_then(|(styles, at)| styles.number_format_id_for(at)).unwrap_or(0);
            let code = styles.and_then(|styles| styles.number_formats.get(&id)).map(|code| code.as_str());
            return Cell::of_number(
                column,
                *value,
                NumberFormat { id, code, counts_from_1904: book.workbook.date1904 },
                style,
            );
        }
        String(text) | Error(text) => {
            let place = format!("{}{}", CellRef::col_name(cell.reference.col), cell.reference.row + 1);
            (own.lost_starts.get(&place).filter(|start| !text.starts_with(*start)), text.clone())
        }
        SharedString(at) => {
            (facts.shared.lost_starts.get(&at.to_string()), book.shared_strings.get(*at).unwrap_or_default().into())
        }
        Boolean(value) => (None, value.to_string().to_uppercase()),
        Date(date) => (None, date.to_iso_string()),
        _ => Default::default(),
    };
    Cell::new(column, unescaped(&format!("{}{rest}", start.map_or("", |start| start))), rest)
}

fn new_sheet(book: &XlsxDocument, facts: &Facts, sheet: &xlsx::Worksheet, style: Style) -> Sheet {
    let nothing = PartFacts::default();
    let own = facts.sheets.get(&sheet.name).unwrap_or(&nothing);
    let stored = |cell| cell_in_new(book, facts, own, cell, style);
    // A program that writes formulas and cannot compute them leaves them all empty, or stores a zero and asks Excel to
    // compute. Excel leaves those empty that give "".
    let mut formulas = sheet.rows.iter().flat_map(|row| &row.cells).filter(|cell| cell.formula().is_some());
    let is_computed = formulas.any(|cell| !stored(cell).text.is_empty());
    let shown = |cell| {
        let Cell { column, text, former } = stored(cell);
        let Some(formula) = xlsx::Cell::formula(cell) else { return Cell { column, text, former } };
        let (unsaved, is_zero) =
            (format!("{UNCOMPUTED}{formula}]"), matches!(cell.value, xlsx::CellValue::Number(0.0)));
        match () {
            () if !is_computed && !formula.contains("\"\"") => Cell { column, text: unsaved, former: None },
            () if facts.awaits_computing && (is_zero || text.is_empty()) => {
                Cell::new(column, unsaved, former.unwrap_or(text))
            }
            () => Cell { column, text, former },
        }
    };
    let comments = sheet.comments.iter().map(|comment| format!("Comment on {}: {}", comment.cell_ref, comment.text));
    let rows = sheet.rows.iter().map(|row| (row.index as usize, row.cells.iter().map(shown)));
    let mut rows = rows_of(rows, Some(&own.hidden_rows));
    let corners = |range: &String| {
        let (top, bottom) =
            range.split_once(':').and_then(|(top, bottom)| CellRef::parse(top).zip(CellRef::parse(bottom)))?;
        Some((top.col as usize, top.row as usize + 1, bottom.row as usize + 1))
    };
    fill_merged(&mut rows, sheet.merged_cells.iter().filter(|_| style == Style::ForForms).filter_map(corners));
    let shapes = sheet.text_shapes.iter().map(|shape| shape.text.clone());
    Sheet {
        name: sheet.name.clone(),
        is_hidden: sheet.state != SheetState::Visible,
        rows,
        notes: comments.chain(shapes).chain(sheet.chart_text.iter().map(ToString::to_string)).collect(),
    }
}

fn old_sheets(book: &XlsDocument, file: &[u8], style: Style) -> Vec<Sheet> {
    let formats = OldFormats::read(file);
    let sheet = |sheet: &xls::Sheet| {
        let shown = |row: usize, column: usize| {
            let look = sheet.xf.get(row).and_then(|styles| styles.get(column));
            match (&sheet.rows[row][column], formats.as_ref().zip(look)) {
                (xls::CellValue::Number(value), Some((formats, look))) => {
                    Cell::of_number(column, *value, formats.of_style(*look), style)
                }
                _ => Cell {
                    column,
                    text: sheet.display_text(row, column).unwrap_or_default().into_owned(),
                    former: None,
                },
            }
        };
        let cells = |row: usize| (0..sheet.rows[row].len()).map(move |column| shown(row, column));
        let hidden = formats.as_ref().and_then(|formats| formats.hidden_rows.get(&sheet.name));
        let mut rows = rows_of((0..sheet.rows.len()).map(|row| (row + 1, cells(row))), hidden);
        let corners = |&(first, last, column, _): &(u16, u16, u16, u16)| {
            (column.into(), usize::from(first) + 1, usize::from(last) + 1)
        };
        fill_merged(&mut rows, sheet.merged_cells.iter().filter(|_| style == Style::ForForms).map(corners));
        let comment = |comment: &xls::XlsComment| {
            format!(
                "Comment on {}{}: {}",
                CellRef::col_name(comment.col.into()),
                u32::from(comment.row) + 1,
                comment.text
            )
        };
        Sheet {
            name: sheet.name.clone(),
            is_hidden: sheet.hidden,
            rows,
            notes: sheet.comments.iter().map(comment).chain(sheet.chart_text.iter().cloned()).collect(),
        }
    };
    book.sheets.iter().map(sheet).collect()
}

/// None where the document is no workbook.
pub fn sheets(document: &Document, file: &[u8], style: Style) -> Option<Vec<Sheet>> {
    let new = document.as_xlsx().map(|book| {
        let facts = package::facts(file).unwrap_or_default();
        book.worksheets.iter().map(|sheet| new_sheet(book, &facts, sheet, style)).collect()
    });
    new.or_else(|| document.as_xls().map(|book| old_sheets(book, file, style)))
}

impl Sheet {
    /// A line for each row. A column that shows nothing is left out.
    fn table(&self, format: Format) -> String {
        let used: BTreeSet<_> = self.rows.iter().flat_map(|row| &row.cells).map(|cell| cell.column).collect();
        let used: Vec<_> = used.into_iter().collect();
        let mut lines = Vec::new();
        for row in &self.rows {
            let mut cells = Vec::new();
            for Cell { column, text: shown, .. } in &row.cells {
                let at = used.partition_point(|other| other < column);
                cells.resize(cells.len().max(at + 1), String::new());
                cells[at] = text::squeeze(shown);
            }
            if format == Format::Text || used.len() == 1 {
                lines.push(cells.join(" | "));
                continue;
            }
            cells.resize(used.len(), String::new());
            let escaped: Vec<_> = cells.iter().map(|cell| cell.replace('|', "\\|")).collect();
            lines.push(format!("| {} |", escaped.join(" | ")));
            if lines.len() == 1 {
                lines.push(format!("|{}", " --- |".repeat(used.len())));
            }
        }
        lines.join("\n")
    }

    pub fn text(&self, format: Format) -> String {
        let mark = if format == Format::Markdown { "## " } else { "" };
        let heading = format!("{mark}{}{}", self.name, if self.is_hidden { " [hidden sheet]" } else { "" });
        let parts = [heading, self.table(format), self.notes.join("\n")];
        parts.into_iter().filter(|part| !part.trim().is_empty()).collect::<Vec<_>>().join("\n\n")
    }
}
