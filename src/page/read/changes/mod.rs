//! The snapshot lines that came and went, with the news first.

mod calendar;
mod entries;
mod long_line;
mod unchanged;

use std::{borrow::Cow, collections::HashMap};

use self::entries::{Entry, Rank};
pub use self::unchanged::{is_behind_dialog, with_page_behind};
use super::tree::Line;
use crate::text;

const MAX_CHARS: usize = 1500;
const ABRIDGED_CHARS: usize = 300;
/// Kept free for the lines that count what was left out.
const FOOTER_CHARS: usize = 90;

fn with_ref(line: &Line) -> Cow<'_, str> {
    Cow::Borrowed(&line.text)
}

/// The places of the lines that `other` lacks. Lines are alike where their `key` is.
fn missing_from(lines: &[Line], other: &[Line], key: fn(&Line) -> Cow<'_, str>) -> Vec<usize> {
    let same = |(a, b): &(&Line, &Line)| a.text == b.text;
    let start = lines.iter().zip(other).take_while(same).count();
    let end = lines[start..].iter().rev().zip(other[start..].iter().rev()).take_while(same).count();
    let mut counts: HashMap<Cow<str>, usize> = HashMap::new();
    for line in &other[start..other.len() - end] {
        *counts.entry(key(line)).or_default() += 1;
    }
    let is_missing =
        |at: &usize| counts.get_mut(&key(&lines[*at])).filter(|count| **count > 0).map(|count| *count -= 1).is_none();
    (start..lines.len() - end).filter(is_missing).collect()
}

/// `+` marks a line that came or changed, `-` one that went, `~` one that moved, and `=` one that holds the next.
/// `verified` describes a control whose new state the result has told already.
pub fn between(before: &[Line], after: &[Line], verified: Option<&str>) -> Option<String> {
    let (mut came, mut went) = (missing_from(after, before, with_ref), missing_from(before, after, with_ref));
    if came.is_empty() && went.is_empty() {
        let moved = before.iter().zip(after).filter(|(old, new)| old.text != new.text && new.text.contains(' '));
        return fitted(moved.map(|(_, line)| Entry::new(Rank::Content, '~', &line.text)).collect(), None);
    }
    let is_verified = |line: &Line| verified.is_some_and(|control| line.text.starts_with(&format!("{control} [")));
    let own: Vec<_> = came.iter().map(|&at| &after[at]).filter(|line| is_verified(line)).collect();
    if let [own] = own[..]
        && !own.text.contains(" invalid")
    {
        // A native list's options are part of its state.
        let is_told = |lines: &[Line], at: usize| {
            let is_option = |line: &&Line| line.reference.is_none() && line.text.starts_with("option ");
            lines[..=at].iter().rev().find(|line| !is_option(line)).is_some_and(|line| line.reference == own.reference)
        };
        let was_there = |at: usize| {
            before
                .iter()
                .any(|old| old.text.trim_end_matches(" selected") == after[at].text.trim_end_matches(" selected"))
        };
        came.retain(|&at| !is_told(after, at) || !(after[at].reference == own.reference || was_there(at)));
        went.retain(|&at| !is_told(before, at));
    }
    let redrawn = unchanged::drop_redrawn(before, &mut went, after, &mut came);
    let mut footer = (redrawn > 0).then(|| format!("… {redrawn} controls were redrawn as they were"));
    if is_behind_dialog(after) && !is_behind_dialog(before) && !went.is_empty() {
        went.clear();
        footer = Some("… the page behind the dialog is not shown".into());
    }
    fitted(entries::of_changes(before, &went, after, &came), footer)
}

/// After a navigation: the new page, less what the last one had too.
pub fn on_new_page(before: &[Line], after: &[Line]) -> Option<String> {
    let mut came = missing_from(after, before, Line::without_ref);
    // A second wrong password is news as much as the first.
    came.extend(entries::alerts(after));
    came.sort_unstable();
    came.dedup();
    let shared = after.len() - came.len();
    let footer = (shared > 0).then(|| format!("… and {shared} lines as on the last page"));
    fitted(entries::of_changes(&[], &[], after, &came), footer)
}

/// For a step whose caller had the next one ready, and so needs only the first of its news.
pub fn abridge(changes: &mut String) {
    if changes.chars().count() > ABRIDGED_CHARS + FOOTER_CHARS {
        let kept = text::prefix(changes, ABRIDGED_CHARS);
        let end = kept.rfind('\n').or_else(|| changes.find('\n'));
        if let Some(end) = end {
            changes.replace_range(end.., "\n… more; take a snapshot");
        }
    }
}

fn fitted(mut entries: Vec<Entry>, footer: Option<String>) -> Option<String> {
    entries.sort_by_key(|entry| entry.rank);
    let (mut shown, mut room) = (Vec::new(), MAX_CHARS - FOOTER_CHARS);
    for entry in &entries {
        let Some(left) = room.checked_sub(entry.text.chars().count() + 1) else {
            let rest = &entries[shown.len()..];
            let advice = if rest.iter().all(|entry| entry.rank == Rank::Gone) { " went" } else { "; take a snapshot" };
            shown.push(format!("… {} more lines{advice}", rest.len()));
            return Some(shown.join("\n"));
        };
        room = left;
        shown.push(entry.text.clone());
    }
    shown.extend(footer);
    (!shown.is_empty()).then(|| shown.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::{super::tree::tests::lines, *};

    fn between(before: &[Line], after: &[Line]) -> Option<String> {
        super::between(before, after, None)
    }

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

    #[test]
    fn a_new_page_leads_with_its_news() {
        let menu = |first: u32| format!("0|0|navigation||\n1|{first}|link|\"Home\"|\n");
        let after = menu(2) + "1|3|link|\"Extra\"|\n0|0|heading|\"Post\"|\n0!|0|text|\"Saved\"|";
        assert_eq!(
            on_new_page(&lines(&menu(1)), &lines(&after)).unwrap(),
            "+ text \"Saved\"\n+ heading \"Post\"\n+ link \"Extra\" [e3]\n… and 2 lines as on the last page"
        );
    }

    #[test]
    fn a_popup_opens_nested_and_closes_in_a_line() {
        let popup = lines("0|1|listbox|\"Size\"|\n1|2|option|\"S\"|\n1|3|option|\"M\"|");
        assert_eq!(
            between(&[], &popup).unwrap(),
            "+ listbox \"Size\" [e1]\n  + option \"S\" [e2]\n  + option \"M\" [e3]"
        );
        assert_eq!(between(&popup, &[]).unwrap(), "- listbox \"Size\" [e1], and 2 more lines");
    }

    #[test]
    fn a_redrawn_form_lists_what_changed_and_what_only_a_ref_tells_apart() {
        let form = |first: u32, city: &str| {
            let controls =
                [("textbox", "Name", ""), ("textbox", "City", city), ("button", "Drop", ""), ("button", "Drop", "")];
            let line = |((role, name, state), id)| format!("0|{id}|{role}|\"{name}\"|{state}\n");
            lines(&controls.into_iter().zip(first..).map(line).collect::<String>())
        };
        assert_eq!(
            between(&form(1, ""), &form(5, " invalid")).unwrap(),
            "+ textbox \"City\" [e6] invalid\n+ button \"Drop\" [e7]\n+ button \"Drop\" [e8]\n- textbox \"City\" [e2]\n… 1 controls were redrawn as they were"
        );
    }

    #[test]
    fn a_dialog_leaves_out_the_page_behind_it_but_not_what_changed_there() {
        let page = |row: &str| lines(&format!("0|1|button|\"Add\"|\n0|0|text|\"{row}\"|"));
        let dialog = lines("0|0|dialog|\"New\"|\n1|2|button|\"Save\"|");
        assert_eq!(
            between(&page("Old"), &dialog).unwrap(),
            "+ dialog \"New\"\n  + button \"Save\" [e2]\n… the page behind the dialog is not shown"
        );
        let closed = between(&with_page_behind(&dialog, &page("Old")), &page("Fresh")).unwrap();
        assert_eq!(closed, "+ text \"Fresh\"\n- text \"Old\"\n- dialog \"New\", and 1 more lines");
    }

    #[test]
    fn abridged_changes_keep_their_first_whole_lines_and_say_so() {
        let all =
            between(&[], &lines(&format!("{}0!|0|text|\"Saved\"|", "0|0|text|\"很长的一行\"|\n".repeat(90)))).unwrap();
        let mut short = all.clone();
        abridge(&mut short);
        let kept = short.strip_suffix("… more; take a snapshot").unwrap();
        assert!(
            all.starts_with(kept) && kept.starts_with("+ text \"Saved\"") && kept.chars().count() <= ABRIDGED_CHARS + 1
        );
    }

    #[test]
    fn a_long_line_shows_where_it_differs() {
        let line = |word: &str| lines(&format!("0|0|text|\"{} {word} {}\"|", "字".repeat(500), "z".repeat(500)));
        let changes = between(&line("before"), &line("after")).unwrap();
        assert!(
            changes.contains("字 after z") && changes.chars().count() < 200 && !changes.contains('\n'),
            "{changes}"
        );
    }
}
