//! Whether a field holds what was written.

#[derive(Debug, PartialEq)]
pub enum Match {
    Exact,
    /// The page added only spaces, brackets or inner hyphens.
    Reformatted,
    Different,
}

/// Editors spell blank lines and the ends of lines as they please.
fn editor_form(text: &str) -> String {
    text.replace('\u{a0}', " ")
        .lines()
        .map(str::trim_end)
        .filter(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn compare(expected: &str, readback: &str, is_editor: bool) -> Match {
    if expected == readback || (is_editor && editor_form(expected) == editor_form(readback)) {
        return Match::Exact;
    }
    let inner = readback.find(char::is_alphanumeric).unwrap_or(0)..readback.rfind(char::is_alphanumeric).unwrap_or(0);
    let mut wanted = expected.chars().peekable();
    let only_gained = readback.char_indices().all(|(at, c)| {
        wanted.next_if_eq(&c).is_some()
            || c.is_whitespace()
            || "()[]（）".contains(c)
            || (c == '-' && inner.contains(&at))
    });
    if only_gained && wanted.next().is_none() { Match::Reformatted } else { Match::Different }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_harmless_additions_match() {
        assert_eq!(compare("5551234567", "(555) 123-4567", false), Match::Reformatted);
        assert_eq!(compare("a\n\nb", "a\nb\n", true), Match::Exact);
        for (expected, readback) in [
            ("5", "-5"),
            ("5", "5-"),
            ("1000", "1,000"),
            ("abc", "ABC"),
            ("abcdef", "abc"),
            ("a b", "ab"),
            ("a-b", "ab"),
            ("", "x"),
            ("a\nb", "a b"),
        ] {
            assert_eq!(compare(expected, readback, false), Match::Different, "{expected} as {readback}");
        }
    }
}
