//! The number formats of an `.xls` file, which the library that reads its cells keeps to itself.

use std::{collections::HashMap, io::Cursor};

use office_oxide::cfb::CfbReader;

use super::number_format::NumberFormat;

// The kinds of record, as [MS-XLS] 2.3 numbers them.
const END: u16 = 0x000A;
const DATE_MODE: u16 = 0x0022;
const ENCRYPTION: u16 = 0x002F;
const CELL_STYLE: u16 = 0x00E0;
const FORMAT: u16 = 0x041E;

#[derive(Default)]
pub struct OldFormats {
    codes: HashMap<u16, String>,
    /// The format's number for each cell style.
    ids: Vec<u16>,
    counts_from_1904: bool,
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
        let (mut formats, mut rest) = (Self::default(), &stream[..]);
        loop {
            let (kind, length) = (word_at(rest, 0)?, word_at(rest, 2)?);
            let record;
            (record, rest) = rest.get(4..)?.split_at_checked(length.into())?;
            match kind {
                END => return Some(formats),
                ENCRYPTION => return None,
                DATE_MODE => formats.counts_from_1904 = word_at(record, 0)? != 0,
                CELL_STYLE => formats.ids.push(word_at(record, 2)?),
                FORMAT => drop(formats.codes.insert(word_at(record, 0)?, text_of(record.get(4..)?)?)),
                _ => {}
            }
        }
    }

    pub fn of_style(&self, style: u16) -> NumberFormat<'_> {
        let id = self.ids.get(usize::from(style)).copied().unwrap_or(0);
        let code = self.codes.get(&id).map(String::as_str);
        NumberFormat { id: id.into(), code, counts_from_1904: self.counts_from_1904 }
    }
}
