//! The part of a long value that a result shows.

use crate::text;

const MARGIN: usize = 60;
/// Of a longer write, only the two ends are shown.
const MAX_MIDDLE: usize = 400;

fn part(text: &str, start: usize, end: usize) -> &str {
    text::prefix(&text[text::prefix(text, start).len()..], end.saturating_sub(start))
}

/// The value without most of the `before` and `after` characters that the write left alone.
pub fn around(value: &str, before: usize, after: usize) -> String {
    let length = value.chars().count();
    let end = length - after.saturating_sub(MARGIN).min(length);
    let start = before.saturating_sub(MARGIN).min(end);
    let middle = match end - start {
        ..=MAX_MIDDLE => part(value, start, end).to_owned(),
        _ => format!("{}…{}", part(value, start, start + MAX_MIDDLE / 2), part(value, end - MAX_MIDDLE / 2, end)),
    };
    format!("{}{middle}{}", if start > 0 { "…" } else { "" }, if end < length { "…" } else { "" })
}

/// Both values, from a little before they first differ.
pub fn around_difference(expected: &str, readback: &str) -> [String; 2] {
    let same = expected.chars().zip(readback.chars()).take_while(|(a, b)| a == b).count();
    [expected, readback].map(|value| around(value, same, value.chars().count().saturating_sub(same + MAX_MIDDLE / 2)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_written_part_and_its_margins_are_shown() {
        let (before, after) = ("前".repeat(500), "后".repeat(500));
        let shown = around(&format!("{before}new{after}"), 500, 500);
        assert_eq!(shown, format!("…{}new{}…", "前".repeat(MARGIN), "后".repeat(MARGIN)));
        assert_eq!(around("short", 2, 1), "short");
        assert_eq!(around("short", 900, 900), "…");
        assert_eq!(around(&before, 0, 0).chars().count(), MAX_MIDDLE + 1);
        let [expected, readback] = around_difference(&format!("{before}a{after}"), &format!("{before}b"));
        assert!(expected.contains("前a后") && readback.ends_with("前b"));
    }
}
