//! Writes a table as CSV, XLSX or JSON. A cell is never a formula.

use std::{
    borrow::Cow,
    io::{self, Write},
    sync::LazyLock,
};

use regex::Regex;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, XlsxError};

use super::{NewFile, Saved};
use crate::error::Result;

pub const EXTENSIONS: [&str; 3] = ["csv", "xlsx", "json"];
/// A spreadsheet reads a CSV cell that begins with one of these as a formula. Chinese ones take the full-width forms too.
const FORMULA_STARTS: [char; 7] = ['=', '@', '＝', '＠', '\t', '\r', '\n'];
/// These do the same, unless a plain amount follows.
const SIGNS: [char; 4] = ['+', '-', '＋', '－'];

/// In characters.
const DATE_WIDTH: f64 = 20.0;

/// A number that a spreadsheet gives back digit for digit: no leading or trailing zero to lose, and not so long
/// that it would be shown with an exponent.
static EXACT_NUMBER: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"^(?:0|-?[1-9][0-9]{0,9}(?:\.[0-9]{0,4}[1-9])?|-?0\.[0-9]{0,4}[1-9])$").ok());

pub fn write(file: &NewFile, columns: &[String], rows: impl Iterator<Item = Vec<String>>) -> Result<Saved> {
    write_with(file, columns, rows, Layout::default())
}

/// For a workbook that is to be read again as the file that it came from.
#[derive(Clone, Copy, Default)]
pub struct Layout<'a> {
    /// The positions of the rows that it is not to show.
    pub hidden: &'a [usize],
    /// A date cell is read back as 2026-03-09, so a date in another spelling stays text.
    pub keeps_spelling: bool,
}

pub fn write_with(
    file: &NewFile,
    columns: &[String],
    rows: impl Iterator<Item = Vec<String>>,
    layout: Layout,
) -> Result<Saved> {
    let with_header = |rows| [columns.to_vec()].into_iter().chain(rows);
    file.write_with(|out| match file.extension().as_str() {
        "csv" => write_csv(out, with_header(rows)),
        "xlsx" => write_xlsx(out, with_header(rows), layout).map_err(io::Error::other),
        _ => {
            #[derive(serde::Serialize)]
            struct Table<'a> {
                columns: &'a [String],
                rows: Vec<Vec<String>>,
            }
            Ok(serde_json::to_writer(out, &Table { columns, rows: rows.collect() })?)
        }
    })
}

/// One that only looks guarded is guarded too, so that the guard can be taken off again.
fn needs_guard(cell: &str) -> bool {
    let is_amount = |rest: &str| rest.chars().all(|c| c.is_ascii_digit() || ".,%".contains(c));
    let cell = cell.trim_start_matches('\'');
    cell.starts_with(FORMULA_STARTS) || cell.strip_prefix(SIGNS).is_some_and(|rest| !is_amount(rest))
}

fn without_formula(cell: &str) -> Cow<'_, str> {
    if needs_guard(cell) { format!("'{cell}").into() } else { cell.into() }
}

/// A cell of a CSV that was written here, as it was before.
pub fn without_guard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|cell| needs_guard(cell)).unwrap_or(cell)
}

fn write_csv(mut out: impl Write, rows: impl Iterator<Item = Vec<String>>) -> io::Result<()> {
    // Without the mark, Excel reads the file in the system's code page.
    out.write_all("\u{feff}".as_bytes())?;
    // As the comment character, a semicolon gets its cell quoted: in many countries Excel would split the cell there.
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).comment(Some(b';')).from_writer(out);
    for row in rows {
        writer.write_record(row.iter().map(|cell| without_formula(cell).into_owned()))?;
    }
    writer.flush()
}

fn exact_number(cell: &str) -> Option<f64> {
    // In many countries 2.481 is two thousand and more.
    let may_be_thousands = cell
        .trim_start_matches('-')
        .split_once('.')
        .is_some_and(|(whole, rest)| whole != "0" && whole.len() <= 3 && rest.len() == 3);
    cell.parse().ok().filter(|_| !may_be_thousands && EXACT_NUMBER.as_ref().is_some_and(|number| number.is_match(cell)))
}

/// Only a date with its year first can be read one way. Its format shows it as the page did.
static EXACT_DATE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"^([0-9]{4})([-/年])([0-9]{1,2})([-/月])([0-9]{1,2})(日?)(?: ([0-9]{2}):([0-9]{2})(?::([0-9]{2}))?)?$")
        .ok()
});

fn exact_date(cell: &str) -> Option<(ExcelDateTime, String)> {
    let parts = EXACT_DATE.as_ref()?.captures(cell)?;
    let number = |nth| parts.get(nth).and_then(|digits| digits.as_str().parse::<u8>().ok()).unwrap_or(0);
    let day = ExcelDateTime::from_ymd(parts[1].parse().ok()?, number(3), number(5)).ok().filter(|_| number(7) < 24)?;
    let literal = |nth: usize| parts[nth].chars().flat_map(|sign| ['\\', sign]).collect::<String>();
    let clock = parts.get(9).map(|_| " hh:mm:ss").or(parts.get(7).map(|_| " hh:mm")).unwrap_or_default();
    let (month, date) = ("m".repeat(parts[3].len()), "d".repeat(parts[5].len()));
    let format = format!("yyyy{}{month}{}{date}{}{clock}", literal(2), literal(4), literal(6));
    Some((day.and_hms(number(7).into(), number(8), number(9)).ok()?, format))
}

fn write_xlsx(
    out: impl Write + Send,
    rows: impl Iterator<Item = Vec<String>>,
    layout: Layout,
) -> Result<(), XlsxError> {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet_with_constant_memory()?;
    for at in layout.hidden {
        sheet.set_row_hidden(*at as u32 + 1)?;
    }
    for (cells, row) in rows.zip(0..) {
        for (cell, column) in cells.iter().zip(0..) {
            let reads_back = |(_, code): &(_, String)| !layout.keeps_spelling || code.starts_with(r"yyyy\-mm\-dd");
            match (exact_number(cell), exact_date(cell).filter(reads_back)) {
                (Some(number), _) => sheet.write_number(row, column, number)?,
                (_, Some((date, code))) => {
                    // In too narrow a column, a date is drawn as ####.
                    sheet.set_column_width(column, DATE_WIDTH)?;
                    sheet.write_datetime_with_format(row, column, date, &Format::new().set_num_format(code))?
                }
                _ => sheet.write_string(row, column, cell)?,
            };
        }
    }
    book.save_to_writer(out)
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Read};

    use super::*;

    fn row(cells: &[&str]) -> Vec<String> {
        cells.iter().map(|cell| cell.to_string()).collect()
    }

    #[test]
    fn no_csv_cell_is_a_formula() {
        for formula in ["=1+1", "-2+3", "@x", "\n=1", "\t=1", "＝1", "＋A1", "－A1", "＠x"] {
            assert_eq!(without_formula(formula), format!("'{formula}"));
        }
        let mut file = Vec::new();
        write_csv(&mut file, [row(&["-5.20", "a,\"b\"", "-", "x;=1"])].into_iter()).unwrap();
        assert_eq!(String::from_utf8(file).unwrap(), "\u{feff}-5.20,\"a,\"\"b\"\"\",-,\"x;=1\"\r\n");
    }

    #[test]
    fn xlsx_cells_stay_what_they_were() {
        assert_eq!(["0", "-12.5", "1299"].map(exact_number), [Some(0.0), Some(-12.5), Some(1299.0)]);
        assert_eq!(["007", "110101199003071234", "1.50", "=A1", "1e5", "2.481"].map(exact_number), [None; 6]);
        assert_eq!(exact_date("2026-03-09 12:00").map(|(date, _)| date.to_excel()), Some(46090.5));
        assert!(["03/09/2026", "2026-02-30", "2026-03-09 25:00"].iter().all(|text| exact_date(text).is_none()));
        let (mut file, mut sheet) = (Vec::new(), String::new());
        write_xlsx(&mut file, [row(&["Order_x0020_Date", "=A1"])].into_iter(), Layout::default()).unwrap();
        let mut archive = zip::ZipArchive::new(Cursor::new(file)).unwrap();
        archive.by_name("xl/worksheets/sheet1.xml").unwrap().read_to_string(&mut sheet).unwrap();
        // Excel reads `_x005F_` as the underscore itself.
        assert!(sheet.contains("Order_x005F_x0020_Date") && sheet.contains("<t>=A1</t>"), "{sheet}");
    }
}
