//! The sheets of an Excel file, with each cell as the spreadsheet shows it.

use std::collections::BTreeSet;

use office_oxide::{
    Document,
    xls::{self, XlsDocument},
    xlsx::{self, CellRef, SheetState, XlsxDocument},
};

use serde::{Deserialize, Serialize};

use super::{
    number_format::{NumberFormat, Style},
    old_formats::OldFormats,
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
    /// Each with its column, from 0.
    pub cells: Vec<(usize, String)>,
}

fn rows_of<C: Iterator<Item = (usize, String)>>(rows: impl Iterator<Item = (usize, C)>) -> Vec<Row> {
    let row = |(number, cells): (usize, C)| Row {
        number,
        cells: cells.filter(|(_, shown)| !shown.trim().is_empty()).collect(),
    };
    rows.map(row).filter(|row| !row.cells.is_empty()).collect()
}

/// A cell that is merged down a column shows in each of its rows. `merged` has the column, and the first and last row.
fn fill_merged(rows: &mut [Row], merged: impl Iterator<Item = (usize, usize, usize)>) {
    for (column, first, last) in merged {
        let (from, to) =
            (rows.partition_point(|row| row.number < first), rows.partition_point(|row| row.number <= last));
        let Some([top, below @ ..]) = rows.get_mut(from..to) else { continue };
        let Some(cell) = top.cells.iter().find(|(at, _)| *at == column && top.number == first) else { continue };
        for row in below {
            row.cells.retain(|(at, _)| *at != column);
            row.cells.push(cell.clone());
        }
    }
}

fn shown_in_new(book: &XlsxDocument, cell: &xlsx::Cell, style: Style) -> String {
    use xlsx::CellValue::*;
    match &cell.value {
        Number(value) => {
            let styles = book.styles.as_ref();
            let id = styles.zip(cell.style_index).and_then(|(styles, at)| styles.number_format_id_for(at)).unwrap_or(0);
            let code = styles.and_then(|styles| styles.number_formats.get(&id)).map(|code| code.as_str());
            NumberFormat { id, code, counts_from_1904: book.workbook.date1904 }.show(*value, style)
        }
        String(text) | Error(text) => text.clone(),
        SharedString(at) => book.shared_strings.get(*at).unwrap_or_default().into(),
        Boolean(value) => value.to_string().to_uppercase(),
        Date(date) => date.to_iso_string(),
        _ => Default::default(),
    }
}

fn new_sheet(book: &XlsxDocument, sheet: &xlsx::Worksheet, style: Style) -> Sheet {
    // A program that writes formulas and cannot compute them leaves them all empty. Excel leaves those that give "".
    let mut formulas = sheet.rows.iter().flat_map(|row| &row.cells).filter(|cell| cell.formula().is_some());
    let is_computed = formulas.any(|cell| !shown_in_new(book, cell, style).is_empty());
    let shown = |cell: &xlsx::Cell| {
        let lacks_value = |formula: &&str| !is_computed && !formula.contains("\"\"");
        let unsaved = cell.formula().filter(lacks_value).map(|formula| format!("[no value saved for ={formula}]"));
        (cell.reference.col as usize, unsaved.unwrap_or_else(|| shown_in_new(book, cell, style)))
    };
    let comments = sheet.comments.iter().map(|comment| format!("Comment on {}: {}", comment.cell_ref, comment.text));
    let mut rows = rows_of(sheet.rows.iter().map(|row| (row.index as usize, row.cells.iter().map(shown))));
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
                (xls::CellValue::Number(value), Some((formats, look))) => formats.of_style(*look).show(*value, style),
                _ => sheet.display_text(row, column).unwrap_or_default().into_owned(),
            }
        };
        let cells = |row: usize| (0..sheet.rows[row].len()).map(move |column| (column, shown(row, column)));
        let mut rows = rows_of((0..sheet.rows.len()).map(|row| (row + 1, cells(row))));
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
    let new =
        document.as_xlsx().map(|book| book.worksheets.iter().map(|sheet| new_sheet(book, sheet, style)).collect());
    new.or_else(|| document.as_xls().map(|book| old_sheets(book, file, style)))
}

impl Sheet {
    /// A line for each row. A column that shows nothing is left out.
    fn table(&self, format: Format) -> String {
        let used: BTreeSet<_> = self.rows.iter().flat_map(|row| &row.cells).map(|(column, _)| *column).collect();
        let used: Vec<_> = used.into_iter().collect();
        let mut lines = Vec::new();
        for row in &self.rows {
            let mut cells = Vec::new();
            for (column, shown) in &row.cells {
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
