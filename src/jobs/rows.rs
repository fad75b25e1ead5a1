//! The rows of a spreadsheet as people save it, with the numbers that it shows beside them.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value, value::RawValue};

use super::cells::{folded, quoted};
use crate::{
    decode,
    error::{Code, Error, Result},
    files,
    research::{self, Sheet},
    sync::off_thread,
};

pub const MAX_ROWS: usize = 100_000;
const MAX_BYTES: u64 = 100 << 20;
const MAX_COLUMNS: usize = 1000;
/// Titles and notes may fill this many rows above the header.
const MAX_TITLE_ROWS: usize = 50;
const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
const LISTED_COLUMNS: usize = 40;

pub struct Row {
    pub number: usize,
    pub cells: Vec<String>,
}

pub struct Rows {
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    /// Where each of the job's columns is.
    used: Vec<usize>,
    pub is_csv: bool,
}

fn refusal(problem: impl std::fmt::Display) -> Error {
    Error::invalid("rows", problem)
}

fn row_of<'a>(number: usize, cells: impl Iterator<Item = &'a str>) -> Row {
    let mut cells: Vec<_> = cells.take(MAX_COLUMNS).map(|cell| cell.trim().replace("\r\n", "\n")).collect();
    cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
    Row { number, cells }
}

/// The likeliest header among the first rows, and how many of the needed columns it has.
fn find_header(rows: &[Row], needed: &[String]) -> (usize, usize) {
    let fit = |(at, row): (usize, &Row)| {
        let names: Vec<_> = row.cells.iter().map(|cell| folded(cell)).collect();
        let found = needed.iter().filter(|name| names.contains(&folded(name))).count();
        // Where none has any, the first row of several cells is what the user hears of.
        (found, found == 0 && row.cells.iter().filter(|cell| !cell.is_empty()).count() > 1, std::cmp::Reverse(at))
    };
    let best = rows.iter().take(MAX_TITLE_ROWS).enumerate().map(fit).max();
    best.map_or((0, 0), |(found, _, at)| (at.0, found))
}

/// The first of several readings or sheets that has the most of the needed columns.
fn best_of<T>(candidates: impl Iterator<Item = (T, Vec<Row>)>, needed: &[String]) -> Option<(T, Vec<Row>)> {
    candidates.min_by_key(|(_, rows)| std::cmp::Reverse(find_header(rows, needed).1))
}

/// Adds up to `limit` rows that are not blank. Those before a fault stay.
fn read_records(text: &str, separator: u8, limit: usize, rows: &mut Vec<Row>) -> Result<()> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut record, mut number) = (csv::StringRecord::new(), 0);
    while rows.len() < limit {
        let from = reader.position().byte() as usize;
        if !reader.read_record(&mut record).map_err(|cause| refusal(format!("{cause}.")))? {
            break;
        }
        // The library passes over empty lines, which a spreadsheet numbers.
        let written = &text[from..reader.position().byte() as usize];
        let before = &written[..written.len() - written.trim_start_matches(['\r', '\n']).len()];
        let ends_last_line = text[..from].ends_with('\r') && before.starts_with('\n');
        number += 1 + before.replace("\r\n", "\n").len() - usize::from(ends_last_line);
        if written.matches('"').count() % 2 == 1 && record.iter().any(|cell| cell.contains(['\n', '\r'])) {
            return Err(refusal(format!(
                "row {number} opens a quote that is never closed, and so takes in the rows after it."
            )));
        }
        rows.extend(Some(row_of(number, record.iter())).filter(|row| !row.cells.is_empty()));
    }
    Ok(())
}

fn from_csv(bytes: &[u8], needed: &[String]) -> Result<Rows> {
    let text = decode::decode(bytes, "").text;
    // Excel takes this line as an instruction, and does not show it.
    let declared =
        text.split_once('\n').filter(|(first, _)| first.starts_with("sep=") && first.trim_end_matches('\r').len() == 5);
    let (text, mut separators) =
        declared.map_or((&text[..], SEPARATORS.to_vec()), |(first, rest)| (rest, vec![first.as_bytes()[4]]));
    let first_rows = |separator| {
        let mut rows = Vec::new();
        // A fault is told when the whole file is read.
        read_records(text, separator, MAX_TITLE_ROWS, &mut rows).ok();
        rows
    };
    separators.sort_by_cached_key(|&separator| {
        let rows = first_rows(separator);
        std::cmp::Reverse(rows.get(find_header(&rows, needed).0).map_or(0, |header| header.cells.len()))
    });
    let separator = best_of(separators.iter().map(|&separator| (separator, first_rows(separator))), needed);
    let (separator, mut rows) = (separator.map_or(b',', |(separator, _)| separator), Vec::new());
    read_records(text, separator, MAX_ROWS + MAX_TITLE_ROWS + 1, &mut rows)?;
    Ok(Rows { is_csv: true, ..Rows::under_header(rows, needed)? })
}

/// A number keeps its digits as they were written: 1.50 is not 1.5.
fn json_text(value: &RawValue) -> String {
    serde_json::from_str::<Option<String>>(value.get()).map_or_else(|_| value.get().into(), Option::unwrap_or_default)
}

fn from_json(text: &str, needed: &[String]) -> Result<Rows> {
    /// As `table` writes it.
    #[derive(Deserialize)]
    struct Table<'a> {
        columns: Vec<String>,
        #[serde(borrow)]
        rows: Vec<Vec<&'a RawValue>>,
    }
    let malformed = |cause| refusal(format!("must be a list of objects, or {{columns, rows}} ({cause})."));
    if text.trim_start().starts_with('{') {
        let Table { columns, rows } = serde_json::from_str(text).map_err(malformed)?;
        return Rows::numbered_from_one(
            columns,
            rows.iter().map(|row| row.iter().map(|cell| json_text(cell)).collect()),
            needed,
        );
    }
    let objects: Vec<&RawValue> = serde_json::from_str(text).map_err(malformed)?;
    let (mut columns, mut rows) = (Vec::<String>::new(), Vec::new());
    let mut positions = std::collections::HashMap::new();
    for object in objects {
        let in_order: Map<String, Value> = serde_json::from_str(object.get()).map_err(malformed)?;
        let written: std::collections::HashMap<String, &RawValue> =
            serde_json::from_str(object.get()).map_err(malformed)?;
        let mut cells = Vec::new();
        for name in in_order.keys() {
            let at = *positions.entry(folded(name)).or_insert_with(|| {
                columns.push(name.clone());
                columns.len() - 1
            });
            if at >= MAX_COLUMNS {
                return Err(refusal(format!("has over {MAX_COLUMNS} columns.")));
            }
            cells.resize(cells.len().max(at + 1), String::new());
            cells[at] = written.get(name).map(|value| json_text(value)).unwrap_or_default();
        }
        rows.push(cells);
    }
    Rows::numbered_from_one(columns, rows.into_iter(), needed)
}

fn from_workbook(sheets: Vec<Sheet>, wanted: Option<&str>, needed: &[String]) -> Result<Rows> {
    let names: Vec<_> = sheets.iter().map(|sheet| quoted(&sheet.name)).collect();
    let is_meant = |sheet: &Sheet| wanted.map_or(!sheet.is_hidden, |wanted| folded(wanted) == folded(&sheet.name));
    let rows_of = |sheet: Sheet| {
        let spread = |row: research::SheetRow| {
            let mut cells = Vec::new();
            for (column, text) in row.cells.iter().filter(|(column, _)| *column < MAX_COLUMNS) {
                cells.resize(cells.len().max(column + 1), "");
                cells[*column] = text;
            }
            row_of(row.number, cells.into_iter())
        };
        ((), sheet.rows.into_iter().map(spread).collect())
    };
    let (_, rows) = best_of(sheets.into_iter().filter(is_meant).map(rows_of), needed)
        .ok_or_else(|| Error::invalid("sheet", format!("must be one of {}.", names.join(", "))))?;
    Rows::under_header(rows, needed)
}

impl Rows {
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
            return Err(Code::TooLarge.because(format!("rows: there are over {MAX_ROWS}. Split the file.")));
        }
        let used = needed.iter().filter_map(|name| names.iter().position(|other| *other == folded(name))).collect();
        Ok(Self { columns, rows, used, is_csv: false })
    }

    fn under_header(mut rows: Vec<Row>, needed: &[String]) -> Result<Self> {
        let header = rows.drain(..rows.len().min(find_header(&rows, needed).0 + 1)).next_back();
        let columns = header.map(|header| header.cells).unwrap_or_default();
        // Files that were pasted together, and printed lists, repeat their header.
        rows.retain(|row| columns.len() < 2 || row.cells != columns);
        Self::new(columns, rows, needed)
    }

    fn numbered_from_one(
        columns: Vec<String>,
        rows: impl Iterator<Item = Vec<String>>,
        needed: &[String],
    ) -> Result<Self> {
        let rows = rows.zip(1..).map(|(cells, number)| row_of(number, cells.iter().map(String::as_str)));
        Self::new(columns, rows.filter(|row| !row.cells.is_empty()).collect(), needed)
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
        // Many systems export text under the name .xls.
        if research::is_office_file(&bytes) {
            let sheets = research::sheets_for_rows(&bytes).await?;
            return off_thread(move || from_workbook(sheets, sheet.as_deref(), &needed)).await;
        }
        off_thread(move || match extension.as_str() {
            "json" => from_json(&files::text_of(&bytes, &path)?, &needed),
            "xlsx" | "xlsm" => Err(refusal("the file is damaged, or no Excel workbook.")),
            "xls" => from_csv(&bytes, &needed).map(|rows| Rows { is_csv: false, ..rows }),
            _ => from_csv(&bytes, &needed),
        })
        .await
    }

    /// A row's cell for each of the job's columns.
    pub fn used_cells<'a>(&self, row: &'a Row) -> Vec<&'a str> {
        self.used.iter().map(|&at| row.cells.get(at).map_or("", String::as_str)).collect()
    }

    /// In a CSV, a separator that was not quoted moves every later cell into the wrong column.
    pub fn overflows(&self, row: &Row) -> bool {
        self.is_csv && row.cells.len() > self.columns.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn needed() -> Vec<String> {
        vec!["Name".into(), "Code".into()]
    }

    fn listed(rows: Rows) -> Vec<(usize, String)> {
        rows.rows.iter().map(|row| (row.number, rows.used_cells(row).join("/"))).collect()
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
}
