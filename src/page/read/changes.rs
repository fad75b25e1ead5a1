//! The snapshot lines that came and went.

use std::collections::{HashMap, HashSet};

use super::tree::Line;
use crate::text;

const MAX_CHARS: usize = 1500;
/// A few lines are enough to tell what closed.
const MAX_GONE_LINES: usize = 15;
const MAX_LINE_CHARS: usize = 300;
/// Kept free for the line that counts what was left out.
const FOOTER_CHARS: usize = 50;

fn missing_from<'a>(lines: &'a [Line], other: &[Line]) -> Vec<&'a Line> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for line in other {
        *counts.entry(&line.text).or_default() += 1;
    }
    lines
        .iter()
        .filter(|line| counts.get_mut(&*line.text).filter(|count| **count > 0).map(|count| *count -= 1).is_none())
        .collect()
}

/// `+` marks a line that came or changed, `-` one that went, and `~` lines that only changed places.
pub fn between(before: &[Line], after: &[Line]) -> Option<String> {
    let same = |(a, b): &(&Line, &Line)| a.text == b.text;
    let start = before.iter().zip(after).take_while(same).count();
    let (before, after) = (&before[start..], &after[start..]);
    let end = before.iter().rev().zip(after.iter().rev()).take_while(same).count();
    let (before, after) = (&before[..before.len() - end], &after[..after.len() - end]);

    let came = missing_from(after, before);
    let renewed: HashSet<u64> = came.iter().filter_map(|line| Some(line.reference?.number)).collect();
    let went = missing_from(before, after)
        .into_iter()
        .filter(|line| line.reference.is_none_or(|reference| !renewed.contains(&reference.number)));
    let mut marked: Vec<_> = came.into_iter().map(|line| ('+', line)).chain(went.map(|line| ('-', line))).collect();
    // Out of its tree, a bare `row` or `list` says nothing.
    marked.retain(|(_, line)| line.text.contains(' '));
    if marked.is_empty() && before.len() == after.len() {
        marked.extend(after.iter().map(|line| ('~', line)));
    }
    let (mut shown, mut room) = (Vec::new(), MAX_CHARS - FOOTER_CHARS);
    let came_count = marked.iter().filter(|(mark, _)| *mark != '-').count();
    for (mark, line) in &marked {
        let entry = format!(
            "{mark} {}",
            text::shorten(&line.text, MAX_LINE_CHARS + if line.reference.is_some() { 100 } else { 0 })
        );
        let Some(left) =
            room.checked_sub(entry.chars().count() + 1).filter(|_| shown.len() < came_count + MAX_GONE_LINES)
        else {
            let advice = if *mark == '-' { " went" } else { "; take a snapshot" };
            shown.push(format!("… {} more lines{advice}", marked.len() - shown.len()));
            break;
        };
        room = left;
        shown.push(entry);
    }
    (!shown.is_empty()).then(|| shown.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::{super::tree::tests::lines, *};

    #[test]
    fn changed_gone_and_moved_lines() {
        let before = lines("0|1|checkbox|\"A\"|\n0|0|text|\"old\"|");
        assert_eq!(between(&before, &before), None);
        assert_eq!(
            between(&before, &lines("0|1|checkbox|\"A\"| checked")).unwrap(),
            "+ checkbox \"A\" [e1] checked\n- text \"old\""
        );
        assert_eq!(
            between(&before, &lines("0|0|text|\"old\"|\n0|1|checkbox|\"A\"|")).unwrap(),
            "~ text \"old\"\n~ checkbox \"A\" [e1]"
        );
        let flood = between(&before, &lines(&"0|0|text|\"很长的一行\"|\n".repeat(900))).unwrap();
        assert!(flood.chars().count() <= MAX_CHARS && flood.ends_with("take a snapshot"));
    }
}
