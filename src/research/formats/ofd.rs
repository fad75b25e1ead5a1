//! The text of an OFD file (GB/T 33190), in which Chinese offices publish. It is a ZIP with an XML file for each page.

use roxmltree::{Document, Node};

use super::{
    FileText,
    archive::{self, Archive},
    layout::{self, Piece},
    office::xml::{attribute, child, children},
    pages::{self, Printed},
};
use crate::{
    error::{Code, Result},
    files,
    text::is_unspaced,
};

const ROOT: &str = "OFD.xml";
const POINTS_IN_A_MILLIMETRE: f32 = 72.0 / 25.4;
/// In square millimetres.
const A4: f32 = 210.0 * 297.0;

struct Ofd<'a, 'b> {
    archive: &'a mut Archive<'b>,
    /// The path of each page's file.
    pages: Vec<String>,
}

pub fn is_ofd(archive: &Archive) -> bool {
    archive.index_for_name(ROOT).is_some()
}

fn with_xml<T>(archive: &mut Archive, path: &str, read: impl FnOnce(Node) -> T) -> Option<T> {
    let bytes = archive::member(archive, archive.index_for_name(path)?).ok()?;
    Some(read(Document::parse(&files::text_of(&bytes, path.as_ref()).ok()?).ok()?.root_element()))
}

fn named<'a, 'i>(root: Node<'a, 'i>, name: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    root.descendants().filter(move |node| node.tag_name().name() == name)
}

/// A place is given from the archive's root, or from the folder of the file that names it.
fn resolved(place: &str, from: &str) -> String {
    let folder = from.rfind('/').map_or("", |end| &from[..=end]);
    place
        .trim()
        .strip_prefix('/')
        .map_or_else(|| format!("{folder}{}", place.trim().trim_start_matches("./")), Into::into)
}

fn numbers(node: Node, name: &str) -> Vec<f32> {
    attribute(node, name).unwrap_or_default().split_whitespace().filter_map(|number| number.parse().ok()).collect()
}

/// The sum of the steps from each character to the next. `g 3 5` stands for three steps of 5.
fn advance(code: Node) -> Option<f32> {
    let (mut words, mut sum) = (attribute(code, "DeltaX")?.split_whitespace(), 0.0);
    while let Some(word) = words.next() {
        sum += match word {
            "g" => words.next()?.parse::<f32>().ok()? * words.next()?.parse::<f32>().ok()?,
            step => step.parse().ok()?,
        };
    }
    Some(sum)
}

fn pieces_of(object: Node) -> Vec<Piece> {
    let at = |numbers: &[f32], nth: usize, default| numbers.get(nth).copied().unwrap_or(default);
    let (corner, matrix) = (numbers(object, "Boundary"), numbers(object, "CTM"));
    let (wide, high) = (at(&matrix, 0, 1.0), at(&matrix, 3, 1.0));
    let size = at(&numbers(object, "Size"), 0, 4.0) * high.abs();
    let piece = |code: Node| {
        let text = code.text()?.to_owned();
        let width_of = |c: char| if is_unspaced(c) { size } else { size / 2.0 };
        let width = advance(code).map_or_else(
            || text.chars().map(width_of).sum(),
            |steps| steps * wide + text.chars().next_back().map_or(0.0, width_of),
        );
        let left = at(&corner, 0, 0.0) + at(&matrix, 4, 0.0) + wide * at(&numbers(code, "X"), 0, 0.0);
        let below_top = at(&corner, 1, 0.0) + at(&matrix, 5, 0.0) + high * at(&numbers(code, "Y"), 0, 0.0);
        let [left, right, baseline, size] =
            [left, left + width, -below_top, size].map(|length| length * POINTS_IN_A_MILLIMETRE);
        Some(Piece { text, left, right, baseline, size, is_code: false })
    };
    children(object, "TextCode").filter_map(piece).collect()
}

impl Printed for Ofd<'_, '_> {
    fn text(&mut self, page: usize) -> Option<String> {
        with_xml(self.archive, &self.pages[page], |root| {
            layout::text_of(named(root, "TextObject").flat_map(pieces_of).collect(), || None)
        })
    }

    fn picture_share(&mut self, page: usize) -> f32 {
        let area = |picture: Node| numbers(picture, "Boundary").iter().skip(2).product::<f32>();
        with_xml(self.archive, &self.pages[page], |root| named(root, "ImageObject").map(area).sum::<f32>() / A4)
            .unwrap_or(0.0)
    }
}

fn pages_of(archive: &mut Archive) -> Option<Vec<String>> {
    let roots = |ofd: Node| {
        children(ofd, "DocBody")
            .filter_map(|body| Some(resolved(child(body, "DocRoot")?.text()?, ROOT)))
            .collect::<Vec<_>>()
    };
    let mut pages = Vec::new();
    for root in with_xml(archive, ROOT, roots)? {
        pages.extend(with_xml(archive, &root, |document| {
            named(document, "Page")
                .filter_map(|page| Some(resolved(attribute(page, "BaseLoc")?, &root)))
                .collect::<Vec<_>>()
        })?);
    }
    Some(pages)
}

pub fn read(archive: &mut Archive) -> Result<FileText> {
    let pages = pages_of(archive).ok_or_else(|| Code::UnsupportedContent.because("The OFD file is damaged."))?;
    let count = pages.len();
    pages::read(&mut Ofd { archive, pages }, count, "ofd")
}
