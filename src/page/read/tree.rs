//! A snapshot's lines, and the views of them that a caller can ask for.

use std::{borrow::Cow, sync::Arc};

use super::refs::RefRanges;
use crate::{
    error::{Code, Error, Result},
    page::{
        ids::{ElementId, Ref},
        op::{Mode, SnapshotRequest},
    },
    text,
};

/// A longer list of options shows only in the full mode.
const INTERACTIVE_OPTIONS: usize = 25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Text,
    Heading,
    Option,
    /// A frame that has not been read, by its `<iframe>`'s id.
    Frame(ElementId),
    /// A frame whose lines follow, by the number in their refs.
    ReadFrame(u32),
    /// A frame of a site that the rules forbid.
    BlockedFrame,
    Other,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub depth: usize,
    pub kind: Kind,
    pub reference: Option<Ref>,
    pub text: Arc<str>,
    /// It is drawn as an error or a notice.
    pub is_urgent: bool,
    /// Sums up the calendar that it is a part of.
    pub calendar: Option<Arc<str>>,
}

impl Line {
    pub fn role(&self) -> &str {
        self.text.split(' ').next().unwrap_or("")
    }

    pub fn without_ref(&self) -> Cow<'_, str> {
        match self.reference {
            Some(reference) => self.text.replacen(&format!(" [{reference}]"), "", 1).into(),
            None => Cow::Borrowed(&self.text),
        }
    }

    /// Still in its JSON escapes.
    pub fn name(&self) -> &str {
        let Some(rest) = self.text[self.role().len()..].strip_prefix(" \"") else { return "" };
        let mut is_escaped = false;
        let is_end = |c| {
            !std::mem::replace(&mut is_escaped, false) && {
                is_escaped = c == '\\';
                c == '"'
            }
        };
        rest.split(is_end).next().unwrap_or("")
    }
}

pub type Lines = Vec<Line>;

/// A line as `encodeLine` in the page script wrote it.
pub struct EncodedLine<'a> {
    depth: usize,
    is_urgent: bool,
    pub id: Option<ElementId>,
    role: &'a str,
    name: &'a str,
    states: &'a str,
    calendar: Option<&'a str>,
}

impl<'a> EncodedLine<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let mut parts = line.splitn(6, '\t');
        let depth = parts.next()?;
        Some(Self {
            depth: depth.trim_end_matches('!').parse().ok()?,
            is_urgent: depth.ends_with('!'),
            id: ElementId::new(parts.next()?.parse::<u32>().ok()?.into()),
            role: parts.next()?,
            name: parts.next()?,
            states: parts.next()?,
            calendar: parts.next().filter(|summary| !summary.is_empty()),
        })
    }

    pub fn with_ref(self, frame: u32, ranges: &RefRanges) -> Line {
        let Self { depth, is_urgent, id, role, name, states, calendar } = self;
        let kind = match (role, id) {
            ("text" | "img" | "alert" | "status", _) => Kind::Text,
            ("heading", _) => Kind::Heading,
            ("option", _) => Kind::Option,
            ("iframe", Some(id)) => Kind::Frame(id),
            _ => Kind::Other,
        };
        let number = id.filter(|_| role != "iframe").and_then(|id| ranges.number_of(id));
        let reference = number.map(|number| Ref { frame, number });
        let space = if name.is_empty() { "" } else { " " };
        let text = match reference {
            Some(reference) => format!("{role}{space}{name} [{reference}]{states}"),
            None => format!("{role}{space}{name}{states}"),
        };
        Line { depth, kind, reference, text: text.into(), is_urgent, calendar: calendar.map(Into::into) }
    }
}

fn subtree_end(lines: &[Line], start: usize) -> usize {
    start + 1 + lines[start + 1..].iter().take_while(|line| line.depth > lines[start].depth).count()
}

pub fn subtree(lines: &[Line], root: Ref) -> Option<&[Line]> {
    let start =
        lines.iter().position(|line| line.reference.is_some_and(|reference| reference.number == root.number))?;
    Some(&lines[start..subtree_end(lines, start)])
}

fn add_ancestors(lines: &[Line], kept: &mut [bool]) {
    let mut wanted_above = 0;
    for (line, kept) in lines.iter().zip(kept).rev() {
        if *kept || line.depth < wanted_above {
            (*kept, wanted_above) = (true, line.depth);
        }
    }
}

fn select<'a>(lines: &'a [Line], request: &SnapshotRequest) -> Vec<&'a Line> {
    let mut options_in_a_row = 0;
    let in_mode = |line: &Line| {
        options_in_a_row = if line.kind == Kind::Option { options_in_a_row + 1 } else { 0 };
        line.reference.is_some()
            || match request.mode {
                Mode::Full => true,
                Mode::Interactive => {
                    matches!(line.kind, Kind::Heading | Kind::Frame(_) | Kind::ReadFrame(_) | Kind::BlockedFrame)
                        || (1..=INTERACTIVE_OPTIONS).contains(&options_in_a_row)
                }
                Mode::Compact => false,
            }
    };
    let mut kept: Vec<bool> = lines.iter().map(in_mode).collect();
    if let Some(find) = &request.find {
        let quoted = text::quote(&text::squeeze(find)).to_lowercase();
        let spellings = [&quoted[1..quoted.len() - 1], &find.to_lowercase()];
        let mut found = vec![false; lines.len()];
        for (at, line) in lines.iter().enumerate() {
            let text = line.text.to_lowercase();
            if spellings.iter().any(|spelling| text.contains(spelling)) {
                // A row is found in order to use its controls.
                let end = if ["row", "listitem", "generic"].iter().any(|role| text.starts_with(role)) {
                    subtree_end(lines, at)
                } else {
                    at + 1
                };
                found[at + 1..end].copy_from_slice(&kept[at + 1..end]);
                found[at] = true;
            }
        }
        kept = found;
    }
    if request.mode != Mode::Compact {
        add_ancestors(lines, &mut kept);
    }
    lines.iter().zip(kept).filter_map(|(line, kept)| kept.then_some(line)).collect()
}

pub struct View {
    pub text: String,
    pub next_offset: Option<usize>,
}

/// `header` and as many whole lines as fit in `max_chars`.
pub fn view(header: &str, lines: &[Line], request: &SnapshotRequest, max_chars: usize) -> Result<View> {
    let lines = match request.subtree {
        None => lines,
        Some(root) => subtree(lines, root).ok_or_else(|| {
            Code::StaleRef.because(format!("The ref {root} is no longer shown on the page. Take a new snapshot."))
        })?,
    };
    let base_depth = lines.first().map_or(0, |line| line.depth);
    let selected = select(lines, request);
    if request.offset > 0 && request.offset >= selected.len() {
        return Err(Error::invalid(
            "offset",
            format!("the snapshot has only {} lines now. Start again from 0.", selected.len()),
        ));
    }
    let mut text = text::prefix(header, max_chars).to_owned();
    let mut room = max_chars - text.chars().count();
    if let Some(find) = request.find.as_ref().filter(|_| selected.is_empty()) {
        let said = format!("\nNo line holds {}.", text::quote(text::prefix(find, 60)));
        return Ok(View { text: text + text::prefix(&said, room), next_offset: None });
    }
    let mut next = request.offset;
    for line in selected.iter().skip(request.offset).take(request.max_lines.unwrap_or(usize::MAX)) {
        let indent = if request.mode == Mode::Compact { 0 } else { 2 * (line.depth - base_depth) };
        let start = text.len();
        text.push('\n');
        text.extend(std::iter::repeat_n(' ', indent));
        text.push_str("- ");
        text.push_str(&line.text);
        let Some(left) = room.checked_sub(text[start..].chars().count()) else {
            // A line longer than a whole page is cut, or paging would never get past it.
            let kept = if next == request.offset { text::prefix(&text[start..], room).len() } else { 0 };
            text.truncate(start + kept);
            let next_offset = next + usize::from(next == request.offset);
            return Ok(View { text, next_offset: Some(next_offset) });
        };
        (room, next) = (left, next + 1);
    }
    Ok(View { text, next_offset: (next < selected.len()).then_some(next) })
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn lines(encoded: &str) -> Lines {
        let mut ranges = RefRanges::default();
        ranges.extend(1, 100);
        let encoded = encoded.replace('|', "\t");
        encoded.lines().filter_map(EncodedLine::parse).map(|line| line.with_ref(0, &ranges)).collect()
    }

    const PAGE: &str = "0|0|heading|\"Orders\"| level=1\n0|0|text|\"Two open\"|\n0|0|table||\n1|1|row|\"Lamp\"|\n2|2|button|\"Ship\"|\n1|0|row|\"Desk\"|";

    fn request(mode: Mode) -> SnapshotRequest {
        SnapshotRequest { mode, find: None, subtree: None, offset: 0, max_lines: None, frames: true }
    }

    #[test]
    fn modes_find_and_subtrees() {
        let shown = |request| view("", &lines(PAGE), &request, 999).unwrap().text;
        let row = "\n- table\n  - row \"Lamp\" [e1]\n    - button \"Ship\" [e2]";
        assert_eq!(shown(request(Mode::Interactive)), format!("\n- heading \"Orders\" level=1{row}"));
        assert_eq!(shown(request(Mode::Compact)), "\n- row \"Lamp\" [e1]\n- button \"Ship\" [e2]");
        assert_eq!(shown(SnapshotRequest { find: Some("LAMP".into()), ..request(Mode::Full) }), row);
        assert_eq!(
            shown(SnapshotRequest { subtree: Ref::parse("e2"), ..request(Mode::Full) }),
            "\n- button \"Ship\" [e2]"
        );
    }

    #[test]
    fn pages_join_up_to_the_whole() {
        let (lines, mut joined, mut offset) = (lines(PAGE), String::new(), Some(0));
        while let Some(from) = offset {
            let page = view("", &lines, &SnapshotRequest { offset: from, ..request(Mode::Full) }, 40).unwrap();
            assert!(page.text.chars().count() <= 40);
            joined += &page.text;
            offset = page.next_offset;
        }
        assert_eq!(joined, view("", &lines, &request(Mode::Full), 999).unwrap().text);
    }
}
