//! The rows of a spreadsheet under their header, with the numbers that it shows beside them.

use std::path::Path;

use serde_json::{Map, Value};

use super::{
    cell::{Cell, MAX_COLUMNS, too_long, too_wide},
    delimited, header, json,
};
use crate::{
    error::{Error, Result},
    files,
    jobs::definition::value::{folded, quoted},
    research,
    sync::off_thread,
};

pub use super::cell::{MAX_ROWS, Row};

/// The first of the columns that a run adds to its results.
pub const STATUS_COLUMN: &str = "job_status";
const MAX_BYTES: u64 = 100 << 20;
const LISTED_COLUMNS: usize = 40;

pub struct Sheet {
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    /// Where each of the job's columns is.
    used: Vec<usize>,
    pub is_csv: bool,
    /// Where the sheet is a run's results.
    pub status_column: Option<usize>,
}

fn refusal(problem: impl std::fmt::Display) -> Error {
    Error::invalid("rows", problem)
}

fn from_csv(bytes: &[u8], needed: &[String]) -> Result<Sheet> {
    let mut sheet = Sheet { is_csv: true, ..Sheet::under_header(delimited::read(bytes, needed)?, needed)? };
    if sheet.status_column.is_some() {
        for cell in sheet.rows.iter_mut().flat_map(|row| &mut row.cells) {
            *cell = Cell::new(files::sheet::without_guard(&cell.text)).formerly(cell.former_text());
        }
    }
    Ok(sheet)
}

fn from_json(text: &str, needed: &[String]) -> Result<Sheet> {
    let (columns, rows) = json::read(text)?;
    Sheet::new(columns, rows, needed)
}

fn row_of(row: &research::SheetRow) -> Result<Row> {
    let mut cells = Vec::new();
    for cell in &row.cells {
        if cell.column >= MAX_COLUMNS {
            return Err(too_wide(row.number));
        }
        cells.resize(cells.len().max(cell.column + 1), Cell::default());
        cells[cell.column] = Cell::new(&cell.text).formerly(cell.former.as_ref().unwrap_or(&cell.text));
    }
    Ok(Row { is_hidden: row.is_hidden, is_merged_up: row.is_merged_up, ..Row::new(row.number, cells)? })
}

/// Such as the "-----" under a database tool's header, or the "```" around a table from a chat.
fn is_ruled_line(row: &Row) -> bool {
    row.texts().all(|text| text.chars().all(|c| "-=_`".contains(c))) && row.texts().any(|text| text.len() >= 3)
}

fn from_workbook(sheets: Vec<research::Sheet>, wanted: Option<&str>, needed: &[String]) -> Result<Sheet> {
    let is_meant =
        |sheet: &&research::Sheet| wanted.map_or(!sheet.is_hidden, |wanted| folded(wanted) == folded(&sheet.name));
    let first_rows =
        |sheet: &research::Sheet| sheet.rows.iter().take(header::MAX_TITLE_ROWS + 1).flat_map(row_of).collect();
    let (sheet, _) = header::best_of(sheets.iter().filter(is_meant).map(|sheet| (sheet, first_rows(sheet))), needed)
        .ok_or_else(|| {
            let names: Vec<_> = sheets.iter().map(|sheet| quoted(&sheet.name)).collect();
            Error::invalid("sheet", format!("must be one of {}.", names.join(", ")))
        })?;
    Sheet::under_header(sheet.rows.iter().map(row_of).collect::<Result<_>>()?, needed)
}

impl Sheet {
    fn new(columns: Vec<String>, rows: Vec<Row>, needed: &[String]) -> Result<Self> {
        let names: Vec<_> = columns.iter().map(|name| folded(name)).collect();
        let count = |name: &String| names.iter().filter(|other| **other == folded(name)).count();
        let listed = |names: Vec<&String>| {
            names.iter().take(LISTED_COLUMNS).map(|name| quoted(name)).collect::<Vec<_>>().join(", ")
        };
        let missing: Vec<_> = needed.iter().filter(|name| count(name) == 0).collect();
        if columns.is_empty() && rows.is_empty() {
            return Err(refusal("there are none: it is empty."));
        }
        if !missing.is_empty() {
            let there = listed(columns.iter().filter(|name| !name.is_empty()).collect());
            return Err(refusal(format!(
                "the job needs the column {}, which is missing. The columns are: {there}.",
                listed(missing)
            )));
        }
        if let Some(name) = needed.iter().find(|name| count(name) > 1) {
            return Err(refusal(format!("two columns are called {}. Rename one.", quoted(name))));
        }
        if rows.len() > MAX_ROWS {
            return Err(too_long());
        }
        let used = needed.iter().filter_map(|name| names.iter().position(|other| *other == folded(name))).collect();
        Ok(Self {
            status_column: names.iter().position(|name| name == STATUS_COLUMN),
            columns,
            rows,
            used,
            is_csv: false,
        })
    }

    fn under_header(mut rows: Vec<Row>, needed: &[String]) -> Result<Self> {
        let header::Header { columns, end, .. } = header::find(&rows, needed);
        let above: Vec<_> = rows.drain(..end).collect();
        // Files that were pasted together, and printed lists, repeat their header.
        let headings: Vec<_> = above
            .iter()
            .filter(|row| row.texts().filter(|text| columns.iter().any(|name| name == text)).count() > 1)
            .collect();
        rows.retain(|row| !is_ruled_line(row) && headings.iter().all(|heading| !row.texts().eq(heading.texts())));
        Self::new(columns, rows, needed)
    }

    pub fn from_values(values: &[Map<String, Value>], needed: &[String]) -> Result<Self> {
        from_json(&serde_json::json!(values).to_string(), needed)
    }

    pub async fn read(path: &Path, sheet: Option<String>, needed: Vec<String>) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if !["csv", "tsv", "txt", "xlsx", "xlsm", "xls", "json"].contains(&extension.as_str()) {
            return Err(refusal("must be a .csv, .xlsx, .xls or .json file."));
        }
        let (path, own_path) = (path.to_owned(), path.to_owned());
        let bytes = off_thread(move || files::read_bytes(&own_path, MAX_BYTES)).await?;
        // Many systems export a web page or text under the name .xls.
        if research::is_office_file(&bytes) || (extension.starts_with("xls") && research::is_markup(&bytes)) {
            let sheets = research::sheets_for_rows(&bytes).await?;
            return off_thread(move || from_workbook(sheets, sheet.as_deref(), &needed)).await;
        }
        off_thread(move || match extension.as_str() {
            "json" => from_json(&files::text_of(&bytes, &path)?, &needed),
            "xlsx" | "xlsm" => Err(refusal("the file is damaged, or no Excel workbook.")),
            "xls" => from_csv(&bytes, &needed).map(|sheet| Sheet { is_csv: false, ..sheet }),
            _ => from_csv(&bytes, &needed),
        })
        .await
    }

    /// A row's cell for each of the job's columns.
    pub fn used<'a>(&'a self, row: &'a Row) -> impl Iterator<Item = &'a Cell> {
        static BLANK: Cell = Cell { text: String::new(), former: None };
        self.used.iter().map(|&at| row.cells.get(at).unwrap_or(&BLANK))
    }

    /// In a CSV, a separator that was not quoted moves every later cell into the wrong column.
    pub fn overflows(&self, row: &Row) -> bool {
        // Results have such cells under blank headings, before their own columns.
        let end = self.status_column.unwrap_or(usize::MAX);
        let width = self.columns[..end.min(self.columns.len())]
            .iter()
            .rposition(|name| !name.is_empty())
            .map_or(0, |at| at + 1);
        self.is_csv && row.texts().take(end).skip(width).any(|text| !text.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn needed() -> Vec<String> {
        vec!["Name".into(), "Code".into()]
    }

    fn listed(rows: Sheet) -> Vec<(usize, String)> {
        rows.rows
            .iter()
            .map(|row| (row.number, rows.used(row).map(|cell| cell.text.as_str()).collect::<Vec<_>>().join("/")))
            .collect()
    }

    #[test]
    fn a_csv_reads_the_same_however_it_was_saved() {
        let clean = "Customers, March\n\n code ,NAME\n007,\"张三丰, 先生\"\n\n,\n8,\"李\n四\"\n9,王五\n";
        let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let with = |separator: &str| clean.replace(',', separator).replace(&format!("丰{separator}"), "丰,");
        for bytes in [
            clean.into(),
            format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
            encoding_rs::GBK.encode(clean).0.into_owned(),
            utf16,
            with(";").into_bytes(),
            with("\t").trim_end().into(),
            format!("sep=:\r\n{}", with(":")).into_bytes(),
        ] {
            let expected = [(4, "张三丰, 先生/007".into()), (7, "李\n四/8".into()), (8, "王五/9".into())];
            assert_eq!(listed(from_csv(&bytes, &needed()).unwrap()), expected, "{}", String::from_utf8_lossy(&bytes));
        }
    }

    #[test]
    fn a_file_that_cannot_be_trusted_is_refused_with_its_cause() {
        for (text, cause) in [
            ("Title\nCode;Town\n1;x", "\"Name\", which is missing. The columns are: \"Code\", \"Town\""),
            ("Code,Name,name\n1,a,b", "two columns are called"),
            ("Code,Name\n1,\"Ann\n2,Bo\n", "row 2 opens a quote"),
            ("", "empty"),
        ] {
            let message = from_csv(text.as_bytes(), &needed()).err().unwrap().message;
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn json_numbers_keep_their_digits() {
        let rows =
            from_json(r#"[{"Code": 1.50, "Name": null}, {"name": "B", "Code": 110101199003071234567}]"#, &needed());
        assert_eq!(listed(rows.unwrap()), [(1, "/1.50".into()), (2, "B/110101199003071234567".into())]);
        let table = from_json(r#"{"columns": ["Code", "Name"], "rows": [["1", "A"]]}"#, &needed());
        assert_eq!(listed(table.unwrap()), [(1, "A/1".into())]);
    }

    #[test]
    fn an_export_reads_as_a_spreadsheet_would_show_it() {
        for (text, expected) in [
            ("Code,\"Name_x000D_\"\n\"=\"\"0503\"\"\",=A1&\"x\"", (2, "=A1&\"x\"/0503")),
            ("Code,Name\n----,----\n-,--\n```", (3, "--/-")),
            ("Code,Person,\n,Name,Age\n1,Ann,7", (3, "Ann/1")),
            ("Code,Name,job_status\n'+86 138,''=1,done", (2, "'=1/+86 138")),
        ] {
            assert_eq!(listed(from_csv(text.as_bytes(), &needed()).unwrap()), [(expected.0, expected.1.into())]);
        }
    }

    #[test]
    fn a_row_that_overflows_does_so_in_its_results_too() {
        for text in ["Code,Name\n1,Berg, Ann\n2,Bo", "Code,Name,,job_status\n1,Berg,Ann,not_sent\n2,Bo,,done"] {
            let sheet = from_csv(text.as_bytes(), &needed()).unwrap();
            assert_eq!(sheet.rows.iter().map(|row| sheet.overflows(row)).collect::<Vec<_>>(), [true, false]);
        }
    }

    #[test]
    fn nothing_is_cut_without_a_word() {
        let pages = |count| format!("Code,Name\n{}", "1,a\n".repeat(999)).repeat(count);
        assert_eq!(from_csv(pages(100).as_bytes(), &needed()).unwrap().rows.len(), 99_900);
        for (text, cause) in
            [(pages(120), "over 100000"), (format!("Code,Name\n1,a{}x", ",".repeat(1000)), "row 2 has over 1000")]
        {
            assert!(from_csv(text.as_bytes(), &needed()).err().unwrap().message.contains(cause));
        }
    }
}
