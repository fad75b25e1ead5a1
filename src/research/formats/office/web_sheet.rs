//! A web page's tables as the one sheet that Excel opens them as. Web systems export these under the name `.xls`.

use scraper::{ElementRef, Html, Node};

use super::workbook::{Cell, Row, Sheet};
use crate::{
    decode,
    error::{Code, Result},
    text,
};

const OPENING_BYTES: usize = 2048;
const MAX_SPAN: usize = 100_000;

pub fn is_markup(bytes: &[u8]) -> bool {
    let opening = decode::decode(&bytes[..bytes.len().min(OPENING_BYTES)], "").text;
    opening.trim_start().starts_with('<') || opening.trim_start().to_lowercase().starts_with("mime-version:")
}

fn named<'a>(element: ElementRef<'a>, names: &'a [&str]) -> impl Iterator<Item = ElementRef<'a>> {
    element.descendent_elements().filter(|inner| names.contains(&inner.value().name()))
}

fn text_of(cell: ElementRef) -> String {
    let piece = |node: &Node| match node {
        Node::Text(text) => text.replace(['\n', '\r'], " "),
        Node::Element(element) if ["br", "p", "div"].contains(&element.name()) => "\n".into(),
        _ => String::new(),
    };
    let whole: String = cell.descendants().map(|node| piece(node.value())).collect();
    let text = whole.lines().map(text::squeeze).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    text::inside_text_formula(&text).unwrap_or(text)
}

pub fn read(bytes: &[u8]) -> Result<Sheet> {
    let source = decode::decode(bytes, "").text;
    let page = Html::parse_document(&source);
    let is_other_format = !source.trim_start().starts_with('<')
        || named(page.root_element(), &["worksheet", "frameset"]).next().is_some();
    // Each is a cell, how many columns it takes, and the last row that it reaches.
    let (mut rows, mut from_above) = (Vec::new(), Vec::<(Cell, usize, usize)>::new());
    for (line, number) in
        named(page.root_element(), &["tr"]).filter(|row| named(*row, &["table"]).next().is_none()).zip(1..)
    {
        from_above.retain(|(.., last)| *last >= number);
        let (is_merged_up, mut column) = (!from_above.is_empty(), 0);
        for cell in named(line, &["td", "th"]) {
            while let Some((above, width, _)) =
                from_above.iter().find(|(above, width, _)| (above.column..above.column + width).contains(&column))
            {
                column = above.column + width;
            }
            let span = |name| cell.attr(name).and_then(|span| span.trim().parse().ok()).unwrap_or(1).clamp(1, MAX_SPAN);
            from_above.push((
                Cell { column, text: text_of(cell), former: None },
                span("colspan"),
                number + span("rowspan") - 1,
            ));
        }
        let cells: Vec<_> =
            from_above.iter().map(|(cell, ..)| cell.clone()).filter(|cell| !cell.text.is_empty()).collect();
        let is_hidden = line.attr("hidden").is_some()
            || line.attr("style").is_some_and(|style| style.replace(' ', "").contains("display:none"));
        rows.extend((!cells.is_empty()).then_some(Row { number, cells, is_hidden, is_merged_up }));
    }
    if is_other_format || rows.is_empty() {
        return Err(Code::UnsupportedContent.because(
            "rows: the file is a web page or XML with no table of its own. Open it in Excel, and save it as .xlsx.",
        ));
    }
    Ok(Sheet { name: "Sheet1".into(), is_hidden: false, rows, notes: Vec::new() })
}
