//! What the library that reads an `.xlsx` passes over: hidden rows, a text's start before its first formatted run,
//! and parts that do not lie where Excel puts them.

use std::{
    collections::{BTreeSet, HashMap},
    io::{Cursor, Read, Write},
};

use quick_xml::events::{BytesStart, Event};
use roxmltree::Document;
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::xml::attribute;

const WORKBOOK: &str = "xl/workbook.xml";

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// Of one sheet, or of the shared texts.
#[derive(Default)]
pub struct PartFacts {
    pub hidden_rows: BTreeSet<usize>,
    /// By a cell's reference, or by a shared text's position.
    pub lost_starts: HashMap<String, String>,
}

#[derive(Default)]
pub struct Facts {
    /// By the sheet's name.
    pub sheets: HashMap<String, PartFacts>,
    pub shared: PartFacts,
    /// Its writer could not compute formulas, and asks Excel to.
    pub awaits_computing: bool,
}

struct Relation {
    id: String,
    kind: String,
    part: String,
}

fn text_of(archive: &mut Archive, part: &str) -> Option<String> {
    let mut text = String::new();
    archive.by_name(part).ok()?.read_to_string(&mut text).ok().map(|_| text)
}

fn relations_of(archive: &mut Archive, part: &str) -> Option<Vec<Relation>> {
    let (folder, name) = part.split_at(part.rfind('/').map_or(0, |at| at + 1));
    let (xml, base) =
        (text_of(archive, &format!("{folder}_rels/{name}.rels"))?, url::Url::parse(&format!("zip:///{part}")).ok()?);
    let relation = |node| {
        let part = base.join(attribute(node, "Target")?).ok()?.path().trim_start_matches('/').to_owned();
        Some(Relation { id: attribute(node, "Id")?.into(), kind: attribute(node, "Type")?.into(), part })
    };
    Some(Document::parse(&xml).ok()?.descendants().filter_map(relation).collect())
}

/// The same workbook with its parts under `xl/`. None where they are there already, or it is no workbook.
pub fn in_usual_places(file: &[u8]) -> Option<Vec<u8>> {
    let mut archive =
        ZipArchive::new(Cursor::new(file)).ok().filter(|archive| archive.index_for_name(WORKBOOK).is_none())?;
    let main =
        relations_of(&mut archive, "")?.into_iter().find(|relation| relation.kind.ends_with("/officeDocument"))?.part;
    let workbook = text_of(&mut archive, &main)
        .filter(|xml| Document::parse(xml).is_ok_and(|xml| xml.root_element().tag_name().name() == "workbook"))?;
    let (mut parts, mut relations) = (vec![(WORKBOOK.to_owned(), workbook)], String::new());
    for (at, Relation { id, kind, part }) in relations_of(&mut archive, &main)?.into_iter().enumerate() {
        let target = match kind.rsplit('/').next()? {
            "worksheet" => format!("worksheets/sheet{at}.xml"),
            name @ ("sharedStrings" | "styles") => format!("{name}.xml"),
            _ => continue,
        };
        let [id, kind] = [&id, &kind].map(|text| crate::html::escape(text));
        relations += &format!(r#"<Relationship Id="{id}" Type="{kind}" Target="{target}"/>"#);
        parts.push((format!("xl/{target}"), text_of(&mut archive, &part)?));
    }
    parts.push(("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{relations}</Relationships>")));
    let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        copy.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).ok()?;
        copy.write_all(text.as_bytes()).ok()?;
    }
    Some(copy.finish().ok()?.into_inner())
}

fn value_of(tag: &BytesStart, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.value.into_owned())
}

fn is_on(flag: Option<&str>) -> bool {
    matches!(flag, Some("1" | "true"))
}

/// Streamed, for a sheet may have a million cells.
fn scan(xml: &str) -> PartFacts {
    let (mut facts, mut reader) = (PartFacts::default(), quick_xml::Reader::from_str(xml));
    let (mut row, mut shared, mut place, mut start) = (0, 0, String::new(), None::<String>);
    loop {
        let (tag, has_content) = match reader.read_event() {
            Ok(Event::Start(tag)) => (tag, true),
            Ok(Event::Empty(tag)) => (tag, false),
            Ok(Event::Eof) | Err(_) => return facts,
            Ok(_) => continue,
        };
        match tag.local_name().as_ref() {
            "row" => {
                row = value_of(&tag, "r").and_then(|number| number.parse().ok()).unwrap_or(row + 1);
                let is_hidden = is_on(value_of(&tag, "hidden").as_deref())
                    || value_of(&tag, "ht").is_some_and(|height| height == "0");
                facts.hidden_rows.extend(is_hidden.then_some(row));
            }
            "c" => (place, start) = (value_of(&tag, "r").unwrap_or_default(), None),
            "si" => (place, start, shared) = (shared.to_string(), None, shared + 1),
            "t" if has_content => {
                start =
                    reader.read_text(tag.name()).ok().map(|text| html_escape::decode_html_entities(&*text).into_owned())
            }
            "r" | "rPh" if has_content => {
                facts.lost_starts.extend(
                    start.take().filter(|_| tag.local_name().as_ref() == "r").map(|start| (place.clone(), start)),
                );
                reader.read_to_end(tag.name()).ok();
            }
            _ => {}
        }
    }
}

/// None for a file that is encrypted.
pub fn facts(file: &[u8]) -> Option<Facts> {
    let mut archive = ZipArchive::new(Cursor::new(file)).ok()?;
    let (xml, relations) = (text_of(&mut archive, WORKBOOK)?, relations_of(&mut archive, WORKBOOK)?);
    let workbook = Document::parse(&xml).ok()?;
    let mut scanned = |part: &str| text_of(&mut archive, part).map(|xml| scan(&xml)).unwrap_or_default();
    let named = |name| workbook.descendants().filter(move |node| node.tag_name().name() == name);
    let sheet = |node| {
        let relation = relations.iter().find(|relation| attribute(node, "id") == Some(&relation.id))?;
        Some((attribute(node, "name")?.to_owned(), scanned(&relation.part)))
    };
    Some(Facts {
        sheets: named("sheet").filter_map(sheet).collect(),
        shared: scanned("xl/sharedStrings.xml"),
        awaits_computing: named("calcPr").any(|node| is_on(attribute(node, "fullCalcOnLoad"))),
    })
}
