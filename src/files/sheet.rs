//! Writes a table as CSV, XLSX or JSON. A cell is never a formula.

use std::{
    io::{self, Seek, Write},
    sync::LazyLock,
};

use regex::Regex;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{NewFile, Saved};
use crate::error::Result;

pub const EXTENSIONS: [&str; 3] = ["csv", "xlsx", "json"];
const NAMESPACE: &str = "http://schemas.openxmlformats.org";

/// A number that a spreadsheet gives back digit for digit: no leading or trailing zero to lose, and not so long
/// that it would be shown with an exponent.
static EXACT_NUMBER: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"^(?:0|-?[1-9][0-9]{0,9}(?:\.[0-9]{0,4}[1-9])?|-?0\.[0-9]{0,4}[1-9])$").ok());

pub fn write(file: &NewFile, columns: &[String], rows: &[Vec<String>]) -> Result<Saved> {
    let all = || [columns].into_iter().chain(rows.iter().map(Vec::as_slice));
    file.write_with(|out| match file.extension().as_str() {
        "csv" => csv(out, all()),
        "xlsx" => xlsx(out, all()),
        _ => {
            #[derive(serde::Serialize)]
            struct Table<'a> {
                columns: &'a [String],
                rows: &'a [Vec<String>],
            }
            Ok(serde_json::to_writer(out, &Table { columns, rows })?)
        }
    })
}

fn csv_field(cell: &str) -> String {
    let is_amount = cell.len() > 1 && cell.bytes().skip(1).all(|byte| byte.is_ascii_digit() || b".,%".contains(&byte));
    let is_formula =
        cell.starts_with(['=', '@', '\t', '\r']) || (cell.starts_with(['+', '-']) && !is_amount && cell.len() > 1);
    let text = if is_formula { format!("'{cell}") } else { cell.to_owned() };
    if text.contains([',', ';', '"', '\n', '\r']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

fn csv<'a>(out: &mut impl Write, rows: impl Iterator<Item = &'a [String]>) -> io::Result<()> {
    // Without the mark, Excel reads the file in the system's code page.
    out.write_all("\u{feff}".as_bytes())?;
    for row in rows {
        write!(out, "{}\r\n", row.iter().map(|cell| csv_field(cell)).collect::<Vec<_>>().join(","))?;
    }
    Ok(())
}

fn xlsx_cell(cell: &str, place: &str) -> String {
    if EXACT_NUMBER.as_ref().is_some_and(|number| number.is_match(cell)) {
        return format!(r#"<c r="{place}"><v>{cell}</v></c>"#);
    }
    let is_illegal = |c: char| (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{fffe}' | '\u{ffff}');
    let text = cell.replace(is_illegal, "").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!(r#"<c r="{place}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>"#)
}

fn column_letters(column: usize) -> String {
    let before = if column < 26 { String::new() } else { column_letters(column / 26 - 1) };
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}

fn xlsx<'a>(out: impl Write + Seek, rows: impl Iterator<Item = &'a [String]>) -> io::Result<()> {
    let kind = "application/vnd.openxmlformats";
    let relation = |kind: &str, target: &str| {
        format!(
            r#"<Relationships xmlns="{NAMESPACE}/package/2006/relationships"><Relationship Id="rId1" Type="{NAMESPACE}/officeDocument/2006/relationships/{kind}" Target="{target}"/></Relationships>"#
        )
    };
    let parts = [
        (
            "[Content_Types].xml",
            format!(
                r#"<Types xmlns="{NAMESPACE}/package/2006/content-types"><Default Extension="rels" ContentType="{kind}-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/><Override PartName="/xl/workbook.xml" ContentType="{kind}-officedocument.spreadsheetml.sheet.main+xml"/><Override PartName="/xl/worksheets/sheet1.xml" ContentType="{kind}-officedocument.spreadsheetml.worksheet+xml"/></Types>"#
            ),
        ),
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml")),
        (
            "xl/workbook.xml",
            format!(
                r#"<workbook xmlns="{NAMESPACE}/spreadsheetml/2006/main" xmlns:r="{NAMESPACE}/officeDocument/2006/relationships"><sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>"#
            ),
        ),
        ("xl/worksheets/sheet1.xml", format!(r#"<worksheet xmlns="{NAMESPACE}/spreadsheetml/2006/main"><sheetData>"#)),
    ];
    let mut zip = ZipWriter::new(out);
    for (name, xml) in parts {
        zip.start_file(name, SimpleFileOptions::default())?;
        write!(zip, r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>{xml}"#)?;
    }
    for (row, number) in rows.zip(1..) {
        let filled = row.iter().enumerate().filter(|(_, cell)| !cell.is_empty());
        let cells: String =
            filled.map(|(at, cell)| xlsx_cell(cell, &format!("{}{number}", column_letters(at)))).collect();
        zip.write_all(format!(r#"<row r="{number}">{cells}</row>"#).as_bytes())?;
    }
    zip.write_all(b"</sheetData></worksheet>")?;
    zip.finish().map(drop).map_err(io::Error::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_stay_what_they_were() {
        let fields = ["=1+1", "-2+3", "@x", "-5.20", "a,\"b\"", "-"].map(csv_field);
        assert_eq!(fields, ["'=1+1", "'-2+3", "'@x", "-5.20", "\"a,\"\"b\"\"\"", "-"]);
        let is_number = |cell| xlsx_cell(cell, "A1").contains("<v>");
        assert!(["0", "-12.5", "1299"].into_iter().all(is_number));
        assert!(!["007", "110101199003071234", "1.50", "=A1", "1e5"].into_iter().any(is_number));
        assert_eq!([0, 25, 26, 701, 702].map(column_letters), ["A", "Z", "AA", "ZZ", "AAA"]);
    }
}
