//! Reads Word, Excel and PowerPoint files, old and new. It runs in the worker.

mod equation;
mod number_format;
mod numbering;
mod old_formats;
mod package;
mod web_sheet;
mod word;
mod workbook;
pub(super) mod xml;

use std::io::Cursor;

use office_oxide::{Document, DocumentFormat};

pub use web_sheet::is_markup;
pub use workbook::{Row as SheetRow, Sheet, UNCOMPUTED};

use self::number_format::Style;
use crate::{
    error::{Code, Result},
    research::{extract, reading::Format},
};

const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

pub fn is_container(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP) || bytes.starts_with(COMPOUND_FILE)
}

/// Whether an archive is a document of Office's, and no mere collection of files.
pub fn is_package(archive: &zip::ZipArchive<Cursor<&[u8]>>) -> bool {
    ["[Content_Types].xml", "mimetype"].iter().any(|part| archive.index_for_name(part).is_some())
}

fn has_stream(bytes: &[u8], name: &str) -> bool {
    let name: Vec<u8> = name.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect();
    // Each entry of the directory begins with its name.
    bytes.chunks(128).any(|entry| entry.starts_with(&name))
}

/// By what the file holds, for servers label attachments as they please. One may be embedded in another.
fn formats(bytes: &[u8]) -> Vec<DocumentFormat> {
    use DocumentFormat::{Doc, Docx, Ppt, Pptx, Xls, Xlsx};
    if let Ok(archive) = zip::ZipArchive::new(Cursor::new(bytes))
        && bytes.starts_with(ZIP)
    {
        let parts = [("word/document.xml", Docx), ("xl/workbook.xml", Xlsx), ("ppt/presentation.xml", Pptx)];
        return parts
            .into_iter()
            .filter(|(part, _)| archive.index_for_name(part).is_some())
            .map(|(_, format)| format)
            .collect();
    }
    // Office encrypts a file that it only protects from changes, with a password that everybody knows.
    let locked = [Xlsx, Docx, Pptx].map(|format| ("EncryptedPackage", format));
    let streams = [("WordDocument", Doc), ("PowerPoint Document", Ppt), ("Workbook", Xls), ("Book", Xls)];
    streams.into_iter().chain(locked).filter(|(name, _)| has_stream(bytes, name)).map(|(_, format)| format).collect()
}

fn open(bytes: &[u8]) -> Result<Document> {
    let mut problem = match has_stream(bytes, "EncryptedPackage") {
        true => "it is encrypted".to_owned(),
        false => "it is damaged, or no Word, Excel or PowerPoint file".to_owned(),
    };
    for kind in formats(bytes) {
        let written_out = if kind == DocumentFormat::Docx { word::written_out(bytes) } else { None };
        match Document::from_reader(Cursor::new(written_out.unwrap_or_else(|| bytes.to_vec())), kind) {
            Ok(document) => return Ok(document),
            // Each try at the password takes a hundred thousand rounds of hashing.
            Err(cause) if cause.to_string().contains("password") => {
                problem = format!("it is encrypted ({cause})");
                break;
            }
            Err(cause) => problem = format!("it is damaged or encrypted ({cause})"),
        }
    }
    Err(Code::UnsupportedContent.because(format!("The file cannot be read: {problem}. Ask the user to open it.")))
}

fn has_lost_part(document: &Document) -> bool {
    document.damage().iter().any(|damage| damage.is_loss())
}

/// The text, and the kind of file as its usual extension.
pub fn text(bytes: &[u8], format: Format) -> Result<(String, &'static str)> {
    let moved = package::in_usual_places(bytes);
    let bytes = moved.as_deref().unwrap_or(bytes);
    let document = open(bytes)?;
    let mut text = match workbook::sheets(&document, bytes, Style::AsShown) {
        Some(sheets) => sheets.iter().map(|sheet| sheet.text(format)).collect::<Vec<_>>().join("\n\n"),
        None => extract::all_text(&document.to_html(), format),
    };
    if has_lost_part(&document) {
        text += "\n\n[The file is damaged, and a part of it could not be read.]";
    }
    Ok((text, document.format().extension()))
}

pub fn sheets_for_rows(bytes: &[u8]) -> Result<Vec<Sheet>> {
    if !is_container(bytes) {
        return web_sheet::read(bytes).map(|sheet| vec![sheet]);
    }
    let moved = package::in_usual_places(bytes);
    let bytes = moved.as_deref().unwrap_or(bytes);
    let document = open(bytes)?;
    let sheets = workbook::sheets(&document, bytes, Style::ForForms).filter(|_| !has_lost_part(&document));
    sheets.ok_or_else(|| Code::UnsupportedContent.because("rows: the file is no workbook, or a part of it is damaged."))
}
