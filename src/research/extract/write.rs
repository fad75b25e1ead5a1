//! Writes a tree as plain text or Markdown, keeping its tables, lists and code.

use dom_query::NodeRef;
use url::Url;

use crate::{research::reading::Format, text, web_url};

const MAX_DEPTH: usize = 400;
const MAX_COLUMN_SPAN: usize = 50;
const PARAGRAPHS: [&str; 8] = ["p", "blockquote", "dl", "figure", "article", "section", "hr", "table"];
const LINES: [&str; 19] = [
    "div",
    "li",
    "dt",
    "dd",
    "tr",
    "td",
    "th",
    "caption",
    "figcaption",
    "header",
    "footer",
    "main",
    "nav",
    "aside",
    "form",
    "address",
    "center",
    "summary",
    "fieldset",
];

pub struct Writer<'a> {
    markdown: bool,
    base: Option<&'a Url>,
    out: String,
    /// What must come before the next text: line ends, a space, a list's or heading's marker.
    newlines: usize,
    space: bool,
    marker: String,
    indent: String,
}

/// A table that lays a page out holds blocks; one of data holds short cells side by side.
fn rows_of_data<'a>(table: &NodeRef<'a>) -> Option<Vec<Vec<NodeRef<'a>>>> {
    let all = table.descendants();
    if all.iter().any(|node| ["table", "pre", "h1", "h2", "h3"].iter().any(|name| node.has_name(name))) {
        return None;
    }
    let rows: Vec<_> = all.iter().filter(|node| node.has_name("tr")).map(NodeRef::element_children).collect();
    (rows.iter().any(|cells| cells.len() > 1) && rows.iter().flatten().all(|cell| cell.normalized_char_count() < 500))
        .then_some(rows)
}

/// Highlighters give each line of code a block of its own, or end it with a break.
fn add_code(node: &NodeRef, code: &mut String, depth: usize) {
    if node.is_text() || depth > MAX_DEPTH {
        return code.push_str(&node.text());
    }
    let start = code.len();
    node.children_it(false).for_each(|child| add_code(&child, code, depth + 1));
    let is_line = ["div", "p", "li", "tr"].iter().any(|name| node.has_name(name));
    let is_ended = code[start..].ends_with('\n')
        || node.next_sibling().is_some_and(|next| next.is_text() && next.text().starts_with('\n'));
    if node.has_name("br") || (is_line && !is_ended) {
        code.push('\n');
    }
}

fn preformatted(node: &NodeRef) -> String {
    let mut code = String::new();
    add_code(node, &mut code, 0);
    code.replace('\u{a0}', " ").trim_matches('\n').trim_end().to_owned()
}

/// Puts each cell under its own heading. One that spans rows is repeated, and one that spans columns leaves them empty.
fn laid_out(rows: &[Vec<NodeRef>], text_of: impl Fn(&NodeRef) -> String) -> Vec<Vec<String>> {
    let mut grid: Vec<Vec<Option<String>>> = vec![Vec::new(); rows.len()];
    for (at, row) in rows.iter().enumerate() {
        let mut column = 0;
        for cell in row {
            column += grid[at].iter().skip(column).take_while(|taken| taken.is_some()).count();
            let span = |name| cell.attr(name).and_then(|span| span.trim().parse().ok()).unwrap_or(1).max(1);
            let (text, end) = (text_of(cell), column + span("colspan").min(MAX_COLUMN_SPAN));
            for line in grid[at..].iter_mut().take(span("rowspan")) {
                line.resize(line.len().max(end), None);
                line[column..end].fill(Some(String::new()));
                line[column] = Some(text.clone());
            }
            column = end;
        }
    }
    grid.into_iter().map(|line| line.into_iter().map(Option::unwrap_or_default).collect()).collect()
}

impl<'a> Writer<'a> {
    pub fn write(nodes: &[NodeRef], format: Format, base: Option<&'a Url>) -> String {
        let mut writer = Self {
            markdown: format == Format::Markdown,
            base,
            out: String::new(),
            newlines: 0,
            space: false,
            marker: String::new(),
            indent: String::new(),
        };
        for node in nodes {
            writer.end_line(2);
            writer.node(node, 0);
        }
        writer.out
    }

    fn end_line(&mut self, count: usize) {
        self.newlines = self.newlines.max(if self.indent.is_empty() { count } else { 1 });
    }

    fn push(&mut self, piece: &str) {
        if self.newlines > 0 || self.out.is_empty() {
            let newlines = if self.out.is_empty() { 0 } else { self.newlines };
            self.out.extend(std::iter::repeat_n('\n', newlines));
            self.out += if self.marker.is_empty() { &self.indent } else { &self.marker };
            self.marker.clear();
        } else if self.space {
            self.out.push(' ');
        }
        (self.newlines, self.space) = (0, false);
        self.out += piece;
    }

    fn words(&mut self, raw: &str) {
        self.space |= raw.starts_with(char::is_whitespace);
        let words = text::squeeze(raw).replace(['\u{ad}', '\u{200b}', '\u{feff}'], "");
        if !words.is_empty() {
            self.push(&words);
            self.space = raw.ends_with(char::is_whitespace);
        }
    }

    fn children(&mut self, node: &NodeRef, depth: usize) {
        node.children_it(false).for_each(|child| self.node(&child, depth + 1));
    }

    fn one_line(&self, node: &NodeRef, depth: usize) -> String {
        let mut inner = Self { out: String::new(), marker: String::new(), indent: String::new(), ..*self };
        inner.children(node, depth);
        text::squeeze(&inner.out)
    }

    fn list(&mut self, list: &NodeRef, depth: usize) {
        let mut number = list
            .has_name("ol")
            .then(|| list.attr("start").and_then(|start| start.parse::<i32>().ok()).map_or(1, i64::from));
        let outer = self.indent.clone();
        self.end_line(2);
        for item in list.children_it(false) {
            if item.has_name("li") {
                let bullet = number.map_or("- ".into(), |number| format!("{number}. "));
                number = number.map(|number| number + 1);
                self.newlines = self.newlines.max(1);
                (self.marker, self.indent) =
                    (format!("{outer}{bullet}"), format!("{outer}{}", " ".repeat(bullet.len())));
            }
            self.node(&item, depth + 1);
        }
        self.marker.clear();
        self.indent = outer;
        self.end_line(2);
    }

    fn table(&mut self, table: &NodeRef, rows: &[Vec<NodeRef>], depth: usize) {
        self.end_line(2);
        table
            .element_children()
            .iter()
            .filter(|child| child.has_name("caption"))
            .for_each(|caption| self.node(caption, depth + 1));
        let mut is_first = true;
        for cells in laid_out(rows, |cell| self.one_line(cell, depth)) {
            if cells.iter().all(String::is_empty) {
                continue;
            }
            self.end_line(1);
            if !self.markdown {
                let filled = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
                self.push(&cells[..filled].join(" | "));
                continue;
            }
            self.push(&format!(
                "| {} |",
                cells.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>().join(" | ")
            ));
            if std::mem::take(&mut is_first) {
                self.end_line(1);
                self.push(&format!("|{}", " --- |".repeat(cells.len())));
            }
        }
        self.end_line(2);
    }

    fn code(&mut self, node: &NodeRef) {
        let code = preformatted(node);
        let fence = if code.contains("```") { "~~~~" } else { "```" };
        self.end_line(2);
        self.push(&if self.markdown { format!("{fence}\n{code}\n{fence}") } else { code });
        self.end_line(2);
    }

    fn link(&mut self, anchor: &NodeRef, depth: usize) {
        let address =
            anchor.attr("href").filter(|href| !href.starts_with('#')).and_then(|href| self.base?.join(&href).ok());
        let Some(address) = address.filter(|address| web_url::is_web(address.as_str())) else {
            return self.children(anchor, depth);
        };
        let (label, raw) = (self.one_line(anchor, depth), anchor.text());
        if !label.is_empty() {
            self.space |= raw.starts_with(char::is_whitespace);
            self.push(&format!(
                "[{}]({})",
                label.replace('[', "\\[").replace(']', "\\]"),
                address.as_str().replace('(', "%28").replace(')', "%29")
            ));
            self.space = raw.ends_with(char::is_whitespace);
        }
    }

    /// Run together, 10⁹ would read as 109, and 10⁻³ as a subtraction.
    fn superscript(&mut self, node: &NodeRef, depth: usize) {
        let follows_digit = !self.space && self.newlines == 0 && self.out.ends_with(|c: char| c.is_ascii_digit());
        if follows_digit
            && node.text().trim_start_matches(['+', '-', '−', '–']).starts_with(|c: char| c.is_ascii_digit())
        {
            self.push("^");
        }
        self.children(node, depth);
    }

    /// Without a mark, "~~30~~ 14 days" would read as two numbers that both hold.
    fn struck_out(&mut self, node: &NodeRef, depth: usize) {
        let (words, raw) = (self.one_line(node, depth), node.text());
        self.space |= raw.starts_with(char::is_whitespace);
        if !words.is_empty() {
            self.push(&format!("~~{words}~~"));
            self.space = raw.ends_with(char::is_whitespace);
        }
    }

    fn block(&mut self, node: &NodeRef, gap: usize, depth: usize) {
        self.end_line(gap);
        self.children(node, depth);
        self.end_line(gap);
    }

    fn node(&mut self, node: &NodeRef, depth: usize) {
        if node.is_text() || depth > MAX_DEPTH {
            return self.words(&node.text());
        }
        let name = node.node_name().unwrap_or_default();
        match &*name {
            "head" | "title" | "iframe" => {}
            "br" => self.newlines = (self.newlines + 1).min(2),
            "ul" | "ol" => self.list(node, depth),
            "pre" => self.code(node),
            "sup" => self.superscript(node, depth),
            "del" | "s" | "strike" => self.struck_out(node, depth),
            "a" if self.markdown => self.link(node, depth),
            "code" if self.markdown => self.push(&format!("`{}`", text::squeeze(&node.text()))),
            "table" => match rows_of_data(node) {
                Some(rows) => self.table(node, &rows, depth),
                None => self.block(node, 2, depth),
            },
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
                if self.markdown && self.marker.is_empty() {
                    self.marker = "#".repeat(name[1..].parse().unwrap_or(1)) + " ";
                }
                self.block(node, 2, depth);
                self.marker.clear();
            }
            name if PARAGRAPHS.contains(&name) => self.block(node, 2, depth),
            name if LINES.contains(&name) => self.block(node, 1, depth),
            _ => self.children(node, depth),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exponent_stays_apart_from_its_base() {
        let page = dom_query::Document::from(
            "4×10<sup>9</sup>/L, 10<sup>−3</sup> m<sup>2</sup>, the 2<sup>nd</sup> 5 <sup>1</sup>",
        );
        assert_eq!(Writer::write(&[page.root()], Format::Text, None), "4×10^9/L, 10^−3 m2, the 2nd 5 1");
    }

    #[test]
    fn spanning_cells_and_lines_of_code_keep_their_places() {
        let page = dom_query::Document::from(
            "<table><tr><th>Site<th>Month<th>Rain<tr><td rowspan=2>Ford<td>May<td>11<tr><td>June<td>21<tr><td colspan=2>Total<td>32</table>\
             <pre><div>if x:</div><div>  y()</div></pre>",
        );
        let table = "Site | Month | Rain\nFord | May | 11\nFord | June | 21\nTotal |  | 32";
        assert_eq!(Writer::write(&[page.root()], Format::Text, None), format!("{table}\n\nif x:\n  y()"));
    }

    #[test]
    fn structure_survives_in_both_formats() {
        let page = dom_query::Document::from(
            "<h2>Dose</h2><p>See <a href=/a>the <b>guide</b></a>.<ol start=3><li>One<ul><li>Inner</ul><li><p>Two</ol>\
             <table><tr><th>Drug<th>mg<tr><td>A|B<td>5</table><pre>if x:\n    y()</pre>",
        );
        let base = Url::parse("http://a.test/").unwrap();
        let write = |format| Writer::write(&[page.root()], format, Some(&base));
        let list = "3. One\n   - Inner\n4. Two";
        assert_eq!(
            write(Format::Text),
            format!("Dose\n\nSee the guide.\n\n{list}\n\nDrug | mg\nA|B | 5\n\nif x:\n    y()")
        );
        let table = "| Drug | mg |\n| --- | --- |\n| A\\|B | 5 |";
        assert_eq!(
            write(Format::Markdown),
            format!("## Dose\n\nSee [the guide](http://a.test/a).\n\n{list}\n\n{table}\n\n```\nif x:\n    y()\n```")
        );
    }
}
