//! Of a long line that was edited, the part that differs.

use crate::page::read::tree::Line;

const LONG: usize = 200;
const HEAD: usize = 50;
const CONTEXT: usize = 30;
const MAX_DIFFERENCE: usize = 160;
/// More lines than this went when the page was replaced, and not edited.
const MAX_CANDIDATES: usize = 50;

/// The place in `before` of the line that this one was, and its own text cut down to the difference.
pub fn edited(line: &Line, before: &[Line], went: &[usize]) -> Option<(usize, String)> {
    if line.text.len() < LONG || went.len() > MAX_CANDIDATES {
        return None;
    }
    let new: Vec<char> = line.text.chars().collect();
    let shared_with = |&at: &usize| {
        let old = &before[at].text;
        let start = old.chars().zip(&new).take_while(|(a, b)| a == *b).count();
        let end = old.chars().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == *b).count();
        (at, start, end)
    };
    let candidates = went.iter().filter(|&&at| before[at].reference == line.reference);
    let (was, start, end) = candidates.map(shared_with).max_by_key(|(_, start, end)| start + end)?;
    if new.len() < LONG || (start + end) * 2 < new.len() {
        return None;
    }
    let from = start.saturating_sub(CONTEXT);
    let to = ((new.len() - end).min(start + MAX_DIFFERENCE) + CONTEXT).min(new.len());
    let part = |range: std::ops::Range<usize>| new[range].iter().collect::<String>();
    let mut text = if from > HEAD { format!("{}…{}", part(0..HEAD), part(from..to)) } else { part(0..to) };
    if to < new.len() {
        text.push('…');
    }
    if let Some(tag) = line.reference.map(|reference| format!(" [{reference}]")).filter(|tag| !text.contains(tag)) {
        text += &tag;
    }
    Some((was, text))
}
