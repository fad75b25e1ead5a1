//! Writes out what Word computes as it draws, equations and the numbers of clauses, so that they are read as text.

use std::{
    io::{Cursor, Read, Write},
    ops::Range,
};

use roxmltree::{Document, Node};
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::{
    equation,
    numbering::Numbering,
    xml::{attribute, child, children, value_at},
};

const BODY: &str = "word/document.xml";
/// Styles that are based on each other may form a circle.
const MAX_STYLE_DEPTH: usize = 20;
const NO_NUMBER: &str = r#"<w:numPr><w:numId w:val="0"/></w:numPr>"#;

fn run_of(text: &str) -> String {
    format!(r#"<w:r><w:t xml:space="preserve">{}</w:t></w:r>"#, text.replace('&', "&amp;").replace('<', "&lt;"))
}

/// The list and the level of a paragraph, from its own properties or else its style's.
fn place_in_list<'a>(properties: Node<'a, '_>, styles: Option<Node<'a, '_>>) -> Option<(u32, u8)> {
    let style = |id: &str| children(styles?, "style").find(|style| attribute(*style, "styleId") == Some(id));
    let based_on = |derived: &Node| style(value_at(*derived, &["basedOn"])?);
    let inherited = std::iter::successors(value_at(properties, &["pStyle"]).and_then(style), based_on);
    let inherited: Vec<_> = inherited.take(MAX_STYLE_DEPTH).collect();
    let setting = |name| {
        let of_style = || inherited.iter().find_map(|style| value_at(*style, &["pPr", "numPr", name]));
        value_at(properties, &["numPr", name]).or_else(of_style)
    };
    Some((setting("numId")?.parse().ok()?, setting("ilvl").map_or(Some(0), |level| level.parse().ok())?))
}

/// What to put in the place of which bytes, in their order.
fn replacements(
    body: &Document,
    styles: Option<&Document>,
    mut numbering: Option<Numbering>,
) -> Vec<(Range<usize>, String)> {
    let mut replacements = Vec::new();
    for node in body.descendants() {
        let is_within = |name| node.ancestors().skip(1).any(|outer| outer.tag_name().name() == name);
        match node.tag_name().name() {
            "oMathPara" | "oMath" if !is_within("oMathPara") && !is_within("oMath") => {
                replacements.push((node.range(), run_of(&equation::line_of(node))))
            }
            // A text box is there twice, and a paragraph that a revision has deleted has no number.
            "pPr"
                if !is_within("Fallback")
                    && !is_within("pPr")
                    && child(node, "rPr").and_then(|mark| child(mark, "del")).is_none() =>
            {
                let place = place_in_list(node, styles.map(Document::root_element));
                let label = place
                    .zip(numbering.as_mut())
                    .and_then(|((list, level), numbering)| numbering.next_label(list, level));
                let Some(label) = label else { continue };
                let kept = node.children().filter(|setting| setting.tag_name().name() != "numPr");
                let kept: String = kept.map(|setting| &body.input_text()[setting.range()]).collect();
                replacements
                    .push((node.range(), format!("<w:pPr>{kept}{NO_NUMBER}</w:pPr>{}", run_of(&format!("{label} ")))));
            }
            _ => {}
        }
    }
    replacements
}

/// The file with those written out. None where it has none, or is not as Word writes one.
pub fn written_out(file: &[u8]) -> Option<Vec<u8>> {
    let mut archive = ZipArchive::new(Cursor::new(file)).ok()?;
    let mut part = |name| {
        let mut xml = String::new();
        archive.by_name(name).ok()?.read_to_string(&mut xml).ok().map(|_| xml)
    };
    let (xml, styles, numbering) = (part(BODY)?, part("word/styles.xml"), part("word/numbering.xml"));
    let body =
        Document::parse(&xml).ok().filter(|body| body.root_element().lookup_namespace_uri(Some("w")).is_some())?;
    let styles = styles.as_deref().and_then(|styles| Document::parse(styles).ok());
    let (mut rewritten, mut done) = (String::new(), 0);
    for (range, text) in replacements(&body, styles.as_ref(), numbering.as_deref().and_then(Numbering::new)) {
        rewritten.extend([xml.get(done..range.start)?, &text]);
        done = range.end;
    }
    if done == 0 {
        return None;
    }
    let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
    for at in (0..archive.len()).filter(|at| Some(*at) != archive.index_for_name(BODY)).collect::<Vec<_>>() {
        copy.raw_copy_file(archive.by_index_raw(at).ok()?).ok()?;
    }
    copy.start_file(BODY, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).ok()?;
    copy.write_all((rewritten + &xml[done..]).as_bytes()).ok()?;
    Some(copy.finish().ok()?.into_inner())
}
