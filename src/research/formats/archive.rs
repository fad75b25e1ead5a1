//! A ZIP of attachments: the text of each file, under its name.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::FileText;
use crate::{
    decode,
    error::{Code, Result},
    research::reading::{Unread, marks},
    text,
};

const MAX_MEMBERS: usize = 100;
/// Unpacked, for one member, and for the text of all.
const MAX_BYTES: usize = 50_000_000;

pub type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub fn open(bytes: &[u8]) -> Option<Archive<'_>> {
    ZipArchive::new(Cursor::new(bytes)).ok().filter(|_| bytes.starts_with(b"PK"))
}

pub fn member(archive: &mut Archive, at: usize) -> Result<Vec<u8>> {
    let unreadable =
        |cause: &dyn std::fmt::Display| Code::UnsupportedContent.because(format!("It cannot be unpacked ({cause})."));
    let mut bytes = Vec::new();
    let file = archive.by_index(at).map_err(|cause| unreadable(&cause))?;
    file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(|cause| unreadable(&cause))?;
    if bytes.len() > MAX_BYTES { Err(Code::TooLarge.because("It is over 50 MB.")) } else { Ok(bytes) }
}

/// Chinese Windows writes names in its own code page, and does not say so.
fn names(archive: &mut Archive) -> Vec<(usize, String)> {
    let raw = |at| archive.by_index_raw(at).map(|file| file.name_raw().to_vec()).unwrap_or_default();
    let raw: Vec<_> = (0..MAX_MEMBERS * 10).map(raw).collect();
    let encoding = decode::decode(&raw.join(&b'\n'), "").encoding;
    let is_file =
        |(_, name): &(usize, String)| !name.is_empty() && !name.ends_with('/') && !name.starts_with("__MACOSX/");
    raw.iter()
        .map(|name| text::shorten(&encoding.decode_without_bom_handling(name).0, 200))
        .enumerate()
        .filter(is_file)
        .collect()
}

pub fn read(archive: &mut Archive, read_member: impl Fn(Vec<u8>) -> Result<FileText>) -> Result<FileText> {
    let mut all = FileText { kind: "zip".into(), ..FileText::default() };
    for (nth, (at, name)) in names(archive).into_iter().enumerate() {
        if nth == MAX_MEMBERS || all.text.len() > MAX_BYTES {
            all.unread.push(Unread {
                what: format!("{name} and the files after it, which are too many"),
                ..Unread::default()
            });
            break;
        }
        match member(archive, at).and_then(&read_member) {
            Ok(file) => {
                all.text += &format!("{}\n\n", marks::as_attachment(&name, file.text.trim()));
                all.unread.extend(
                    file.unread.into_iter().map(|part| Unread { what: format!("{name}: {}", part.what), ..part }),
                );
            }
            Err(error) => {
                all.unread.push(Unread { what: format!("{name}: {}", error.without_advice()), ..Unread::default() })
            }
        }
    }
    if all.text.is_empty() {
        let causes: Vec<_> = all.unread.iter().take(3).map(|part| part.what.as_str()).collect();
        return Err(Code::UnsupportedContent
            .because(format!("The archive holds no file that can be read. {}", causes.join(" "))));
    }
    all.text.truncate(all.text.trim_end().len());
    Ok(all)
}
