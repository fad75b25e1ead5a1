//! The rows of a CSV, whatever its separator and encoding.

use super::{
    cell::{Cell, MAX_ROWS, Row, too_long},
    header::{self, MAX_TITLE_ROWS},
};
use crate::{
    decode,
    error::{Error, Result},
};

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// A file may repeat its header before every row.
const MAX_LINES: usize = 2 * MAX_ROWS + MAX_TITLE_ROWS;

/// Adds up to `limit` rows that are not blank. Those before a fault stay.
fn read_records(text: &str, separator: u8, limit: usize, rows: &mut Vec<Row>) -> Result<()> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut record, mut number) = (csv::StringRecord::new(), 0);
    while rows.len() < limit {
        let from = reader.position().byte() as usize;
        if !reader.read_record(&mut record).map_err(|cause| Error::invalid("rows", format!("{cause}.")))? {
            break;
        }
        // The library passes over empty lines, which a spreadsheet numbers.
        let written = &text[from..reader.position().byte() as usize];
        let before = &written[..written.len() - written.trim_start_matches(['\r', '\n']).len()];
        let ends_last_line = text[..from].ends_with('\r') && before.starts_with('\n');
        number += 1 + before.replace("\r\n", "\n").len() - usize::from(ends_last_line);
        if written.matches('"').count() % 2 == 1 && record.iter().any(|cell| cell.contains(['\n', '\r'])) {
            return Err(Error::invalid(
                "rows",
                format!("row {number} opens a quote that is never closed, and so takes in the rows after it."),
            ));
        }
        rows.extend(
            Some(Row::new(number, record.iter().map(Cell::of_export).collect())?).filter(|row| !row.cells.is_empty()),
        );
    }
    Ok(())
}

pub fn read(bytes: &[u8], needed: &[String]) -> Result<Vec<Row>> {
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
    separators
        .sort_by_cached_key(|&separator| std::cmp::Reverse(header::find(&first_rows(separator), needed).columns.len()));
    let separator = header::best_of(separators.iter().map(|&separator| (separator, first_rows(separator))), needed);
    let (separator, mut rows) = (separator.map_or(b',', |(separator, _)| separator), Vec::new());
    read_records(text, separator, MAX_LINES + 1, &mut rows)?;
    if rows.len() > MAX_LINES { Err(too_long()) } else { Ok(rows) }
}
