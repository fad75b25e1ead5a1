//! The number formats and hidden rows of an `.xls` file, which the library that reads its cells keeps to itself.

use std::{
    collections::{BTreeSet, HashMap},
    io::Cursor,
};

use office_oxide::cfb::CfbReader;

use super::number_format::NumberFormat;

// The kinds of record, as [MS-XLS] 2.3 numbers them.
const END: u16 = 0x000A;
const DATE_MODE: u16 = 0x0022;
const ENCRYPTION: u16 = 0x002F;
const SHEET: u16 = 0x0085;
const ROW: u16 = 0x0208;
const CELL_STYLE: u16 = 0x00E0;
const FORMAT: u16 = 0x041E;

#[derive(Default)]
pub struct OldFormats {
    codes: HashMap<u16, String>,
    /// The format's number for each cell style.
    ids: Vec<u16>,
    counts_from_1904: bool,
    /// By the sheet's name.
    pub hidden_rows: HashMap<String, BTreeSet<usize>>,
}

/// Each record's kind and content, up to the end of the workbook's own part or of a sheet.
fn records(mut rest: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    std::iter::from_fn(move || {
        let (kind, length) = (word_at(rest, 0).filter(|kind| *kind != END)?, word_at(rest, 2)?);
        let record;
        (record, rest) = rest.get(4..)?.split_at_checked(length.into())?;
        Some((kind, record))
    })
}

/// A sheet's record says where it begins in the stream.
fn hidden_rows(stream: &[u8], sheet: &[u8]) -> Option<(String, BTreeSet<usize>)> {
    const HAS_NO_HEIGHT: u16 = 0x20;
    let start = usize::from(word_at(sheet, 0)?) | usize::from(word_at(sheet, 2)?) << 16;
    let hidden = |(kind, row): (u16, &[u8])| {
        (kind == ROW && word_at(row, 12)? & HAS_NO_HEIGHT != 0).then_some(usize::from(word_at(row, 0)?) + 1)
    };
    Some((text_of(sheet.get(7..)?)?, records(stream.get(start..)?).filter_map(hidden).collect()))
}

fn word_at(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes([*bytes.get(at)?, *bytes.get(at + 1)?]))
}

/// A flag says whether each character has one byte or two.
fn text_of(record: &[u8]) -> Option<String> {
    let (flags, characters) = record.split_first()?;
    Some(match flags & 1 {
        0 => characters.iter().map(|&byte| char::from(byte)).collect(),
        _ => encoding_rs::UTF_16LE.decode_without_bom_handling(characters).0.into_owned(),
    })
}

impl OldFormats {
    /// None for a file that is encrypted, or from before Excel 97.
    pub fn read(file: &[u8]) -> Option<Self> {
        let stream = CfbReader::new(Cursor::new(file)).ok()?.open_stream("Workbook").ok()?;
        let mut formats = Self::default();
        for (kind, record) in records(&stream) {
            match kind {
                SHEET => formats.hidden_rows.extend(hidden_rows(&stream, record)),
                ENCRYPTION => return None,
                DATE_MODE => formats.counts_from_1904 = word_at(record, 0)? != 0,
                CELL_STYLE => formats.ids.push(word_at(record, 2)?),
                FORMAT => drop(formats.codes.insert(word_at(record, 0)?, text_of(record.get(4..)?)?)),
                _ => {}
            }
        }
        Some(formats)
    }

    pub fn of_style(&self, style: u16) -> NumberFormat<'_> {
        let id = self.ids.get(usize::from(style)).copied().unwrap_or(0);
        let code = self.codes.get(&id).map(String::as_str);
        NumberFormat { id: id.into(), code, counts_from_1904: self.counts_from_1904 }
    }
}
