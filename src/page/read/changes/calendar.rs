//! Sums up a calendar that has opened, which would otherwise fill `changes` with its days.

use std::ops::Range;

use super::entries::MAX_GAP;
use crate::page::read::tree::Line;

/// The month's name, its arrows and the weekdays come before the days, and a button or two after.
const HEADER_LINES: usize = 24;
const FOOTER_LINES: usize = 6;
const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

pub struct Calendar {
    pub lines: Range<usize>,
    pub summary: String,
}

fn numbers(text: &str) -> impl Iterator<Item = u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok())
}

fn has_year(text: &str) -> bool {
    numbers(text).any(|number| (1900..2200).contains(&number))
}

fn is_day(line: &Line) -> bool {
    let name = line.name();
    let is_dated = has_year(name) && name.len() < 50 && numbers(name).any(|number| number <= 31);
    ["cell", "gridcell", "generic", "button", "link"].contains(&line.role())
        && (is_dated || name.parse().is_ok_and(|day: u32| day <= 31))
}

fn names_month(line: &Line) -> bool {
    let name = line.name().to_lowercase();
    name.len() < 30
        && (has_year(&name)
            || (name.ends_with('月') && !name.starts_with(['上', '下']))
            || MONTHS.iter().any(|month| name.starts_with(month)))
}

/// `came` holds places in `lines`.
pub fn among(lines: &[Line], came: &[usize]) -> Option<Calendar> {
    came.chunk_by(|a, b| b - a <= MAX_GAP).find_map(|run| {
        let days: Vec<_> = run.iter().copied().filter(|&at| is_day(&lines[at])).collect();
        let has_day = |day| days.iter().any(|&at| numbers(lines[at].name()).any(|number| number == day));
        let (first, last) = (*days.first()?, *days.last()?);
        if days.len() > 100 || last - first > days.len() + 40 || !(1..=28).all(has_day) {
            return None;
        }
        let is_part =
            |at: &usize| !lines[*at].is_urgent && !["textbox", "alert", "heading"].contains(&lines[*at].role());
        let start = (run[0]..first).rev().take(HEADER_LINES).take_while(is_part).last().unwrap_or(first);
        let end = (last + 1..=run[run.len() - 1]).take(FOOTER_LINES).take_while(is_part).last().unwrap_or(last);
        let month: Vec<_> = lines[start..first].iter().filter(|line| names_month(line)).map(Line::name).collect();
        if month.is_empty() && !has_year(lines[first].name()) {
            return None;
        }
        let disabled = days.iter().filter(|&&at| lines[at].text.contains(" disabled")).count();
        let summary = format!(
            "calendar \"{}\": {} days, {disabled} disabled. Click a day by its text, or take a snapshot",
            if month.is_empty() { lines[(first + last) / 2].name().into() } else { month.join(" ") },
            days.len()
        );
        Some(Calendar { lines: start..end + 1, summary })
    })
}
