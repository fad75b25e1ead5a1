//! Turns the lines that came and went into the entries of `changes`, each with its rank.

use std::collections::HashSet;

use super::{calendar, long_line};
use crate::{page::read::tree::Line, text};

const MAX_LINE_CHARS: usize = 300;
const MAX_GONE_ENTRIES: usize = 12;
/// A longer run of siblings that went together is summed up.
const MAX_GONE_SIBLINGS: usize = 4;
/// Lines of one popup are not all in a row where it shared a few with another.
const MAX_GAP: usize = 4;
const SITE_FURNITURE: [&str; 6] = ["navigation", "banner", "contentinfo", "complementary", "menubar", "search"];
/// A line that changes inside one of these means little without it.
const HOLDERS: [&str; 5] = ["row", "listitem", "listbox", "menu", "treeitem"];

/// In the order in which they are told.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Alert,
    Dialog,
    Main,
    Content,
    Furniture,
    Gone,
}

pub struct Entry {
    pub rank: Rank,
    pub text: String,
}

impl Entry {
    pub fn new(rank: Rank, mark: char, text: &str) -> Self {
        // A ref and its states follow the name, and need room of their own.
        let limit = MAX_LINE_CHARS + if text.contains("\" [") { 100 } else { 0 };
        Self { rank, text: format!("{mark} {}", text::shorten(text, limit)) }
    }

    fn indented(self, depth: usize) -> Self {
        Self { text: "  ".repeat(depth) + &self.text, ..self }
    }
}

fn parents(lines: &[Line]) -> Vec<Option<usize>> {
    let mut open: Vec<usize> = Vec::new();
    let parent_of = |at: usize| {
        while open.last().is_some_and(|&last| lines[last].depth >= lines[at].depth) {
            open.pop();
        }
        let parent = open.last().copied();
        open.push(at);
        parent
    };
    (0..lines.len()).map(parent_of).collect()
}

fn ranks(lines: &[Line], parents: &[Option<usize>]) -> Vec<Rank> {
    let mut ranks: Vec<Rank> = Vec::with_capacity(lines.len());
    for (line, parent) in lines.iter().zip(parents) {
        let around = parent.map_or(Rank::Content, |parent| ranks[parent]);
        let is_invalid =
            line.text.rsplit_once("] ").is_some_and(|(_, states)| states.split(' ').any(|state| state == "invalid"));
        ranks.push(match line.role() {
            _ if line.is_urgent || is_invalid => Rank::Alert,
            "alert" | "alertdialog" | "status" => Rank::Alert,
            "dialog" => Rank::Dialog.min(around),
            "main" => Rank::Main.min(around),
            role if SITE_FURNITURE.contains(&role) && around >= Rank::Main => Rank::Furniture,
            _ => around,
        });
    }
    ranks
}

/// The places of the alerts and their lines.
pub fn alerts(lines: &[Line]) -> Vec<usize> {
    let parents = parents(lines);
    let is_alert = |at: usize| lines[at].role() == "alert";
    (0..lines.len()).filter(|&at| is_alert(at) || parents[at].is_some_and(is_alert)).collect()
}

/// `went` holds places in `before`, and `came` in `after`.
pub fn of_changes(before: &[Line], went: &[usize], after: &[Line], came: &[usize]) -> Vec<Entry> {
    let (parents, mut entries) = (parents(after), Vec::new());
    let ranks = ranks(after, &parents);
    let calendar = calendar::among(after, came);
    let mut replaced = HashSet::new();
    // For each line that is told, how far it is indented.
    let mut indents: Vec<Option<usize>> = vec![None; after.len()];
    for &at in came {
        let (line, rank) = (&after[at], ranks[at]);
        if let Some(calendar) = calendar.as_ref().filter(|calendar| calendar.lines.contains(&at)) {
            entries.extend((at == calendar.lines.start).then(|| Entry::new(rank, '+', &calendar.summary)));
            continue;
        }
        // A bare `row` or `list` says nothing that the indentation does not.
        if !line.text.contains(' ')
            && !["alert", "alertdialog", "dialog", "listbox", "menu", "tree"].contains(&line.role())
        {
            continue;
        }
        if let Some(holder) = parents[at].filter(|&parent| indents[parent].is_none() && is_holder(&after[parent])) {
            entries.push(Entry::new(rank, '=', &format!("{} {}", after[holder].role(), quoted_name(&after[holder]))));
            indents[holder] = Some(0);
        }
        let mut above =
            std::iter::successors(parents[at], |&parent| parents[parent]).filter(|&parent| ranks[parent] == rank);
        let indent = above.find_map(|parent| indents[parent]).map_or(0, |indent| indent + 1);
        indents[at] = Some(indent);
        let edited = long_line::edited(line, before, went);
        replaced.extend(edited.as_ref().map(|(was, _)| *was));
        let text = edited.as_ref().map_or(&*line.text, |(_, text)| text);
        entries.push(Entry::new(rank, '+', text).indented(indent));
    }
    let is_day = |at: &usize| calendar.as_ref().is_some_and(|calendar| calendar.lines.contains(at));
    let came = came.iter().filter(|at| !is_day(at)).map(|&at| &after[at]);
    let renewed: HashSet<_> = came.clone().filter_map(|line| Some(line.reference?.number)).collect();
    let redrawn: HashSet<_> = came.map(Line::without_ref).collect();
    let is_gone = |at: &usize| {
        let line = &before[*at];
        let is_renewed = line.reference.is_some_and(|reference| renewed.contains(&reference.number));
        !is_renewed && !replaced.contains(at) && !redrawn.contains(&line.without_ref())
    };
    entries.extend(gone(before, &went.iter().copied().filter(is_gone).collect::<Vec<_>>()));
    entries
}

fn is_holder(line: &Line) -> bool {
    HOLDERS.contains(&line.role()) && !line.name().is_empty()
}

fn quoted_name(line: &Line) -> String {
    format!("\"{}\"", text::shorten(line.name(), 60))
}

fn gone(lines: &[Line], went: &[usize]) -> Vec<Entry> {
    let mut groups: Vec<&[usize]> = Vec::new();
    for run in went.chunk_by(|a, b| b - a <= MAX_GAP) {
        let (first, mut rest) = (groups.len(), run);
        while let Some(&top) = rest.first() {
            let inner = rest[1..]
                .iter()
                .take_while(|&&at| (top + 1..=at).rev().take(MAX_GAP).all(|at| lines[at].depth > lines[top].depth))
                .count();
            groups.push(&rest[..=inner]);
            rest = &rest[inner + 1..];
        }
        if groups.len() - first > MAX_GONE_SIBLINGS {
            groups.splice(first.., [run]);
        }
    }
    let summed_up = |group: &&[usize]| {
        let (top, named) = (
            &lines[group[0]],
            group.iter().map(|&at| &lines[at]).find(|line| !line.name().is_empty() || line.text.contains(" value="))?,
        );
        let holder = if top.text.contains(' ') { String::new() } else { format!("{} with ", top.text) };
        let more = if group.len() > 1 { format!(", and {} more lines", group.len() - 1) } else { String::new() };
        Some(Entry::new(Rank::Gone, '-', &format!("{holder}{}{more}", text::shorten(&named.text, 120))))
    };
    let mut entries: Vec<_> = groups.iter().filter_map(summed_up).collect();
    if entries.len() > MAX_GONE_ENTRIES {
        let text = format!("… {} more lines went", entries.len() - MAX_GONE_ENTRIES);
        entries.splice(MAX_GONE_ENTRIES.., [Entry { rank: Rank::Gone, text }]);
    }
    entries
}
