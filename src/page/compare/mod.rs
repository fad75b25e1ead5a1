//! Whether a control holds what was written, perhaps in another spelling.

mod amount;
mod date;

pub use date::Date;

use self::amount::Amount;

const SEPARATORS: &str = "-()[]（）/.,，:_·•";
/// A national number has at least this many digits, so a shorter one is not taken for a phone's.
const PHONE_DIGITS: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Match {
    Exact,
    Reformatted,
}

/// How freely a kind of control may spell a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    /// A password.
    Exact,
    /// A textarea, which may only be trimmed.
    Lines,
    /// An editor spells blank lines and the ends of lines as it pleases, but not indentation.
    Editor,
    /// A one-line field. `decimal_comma` says that the page's language writes 1.234,5.
    Value { decimal_comma: bool, is_number: bool },
}

fn editor_lines(text: &str) -> impl Iterator<Item = String> {
    text.lines().map(|line| line.trim_end().replace('\u{a0}', " ")).filter(|line| !line.is_empty())
}

/// None where it holds something else.
pub fn compare(expected: &str, readback: &str, spelling: Spelling) -> Option<Match> {
    let is_same_value = match spelling {
        _ if expected == readback => return Some(Match::Exact),
        Spelling::Editor => return editor_lines(expected).eq(editor_lines(readback)).then_some(Match::Exact),
        Spelling::Exact => false,
        Spelling::Lines if expected.trim().contains('\n') => expected.trim_end() == readback.trim_end(),
        Spelling::Lines => expected.trim() == readback.trim(),
        Spelling::Value { decimal_comma, is_number } => {
            is_same_value(expected.trim(), readback.trim(), decimal_comma, is_number)
        }
    };
    is_same_value.then_some(Match::Reformatted)
}

/// For a value that no longer matches: whether it is gone or has become another, and was not only completed.
pub fn is_emptied_or_other_value(held: &str, now: &str, spelling: Spelling) -> bool {
    let has_content = |value: &str| value.contains(char::is_alphanumeric);
    let is_figure = |value: &str| {
        let digits = value.matches(char::is_numeric).count();
        Amount::read(value, false).is_some()
            || Date::read(value).is_some()
            || (digits > 0 && !value.contains(char::is_alphabetic))
    };
    let is_completed = content(now).contains(&content(held)) && has_content(held);
    !is_completed || (matches!(spelling, Spelling::Value { .. }) && is_figure(held) && is_figure(now))
}

fn is_same_value(expected: &str, readback: &str, decimal_comma: bool, is_number: bool) -> bool {
    if let (Some(wanted), Some(shown)) = (Date::read(expected), Date::read(readback)) {
        return wanted.may_equal(&shown);
    }
    let wanted = [Amount::read(expected, false), Amount::read(expected, true).filter(|_| decimal_comma)];
    match Amount::read(readback, decimal_comma) {
        Some(shown) if wanted.iter().flatten().any(|wanted| wanted.is_shown_as(&shown, is_number)) => true,
        Some(_) if wanted[0].is_some() => has_other_country_code(expected, readback),
        // A point or a sign is part of a number, and no separator.
        _ if wanted[0].as_ref().is_some_and(|wanted| !wanted.is_natural()) => false,
        _ => differs_by_separators(expected, readback) || has_other_country_code(expected, readback),
    }
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || SEPARATORS.contains(c)
}

fn content(text: &str) -> String {
    text.chars().filter(|c| !is_separator(*c)).flat_map(char::to_lowercase).collect()
}

fn differs_by_separators(expected: &str, readback: &str) -> bool {
    let has_outer_minus = |text: &str| text.starts_with('-') || text.ends_with('-');
    // An account writes a negative amount in brackets.
    let is_bracketed = |text: &str| {
        text.strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'))
            .is_some_and(|inner| Amount::read(inner, false).is_some())
    };
    let is_blank_mask = content(readback).is_empty();
    if content(expected) != content(readback)
        || is_bracketed(expected) != is_bracketed(readback)
        || (!is_blank_mask && has_outer_minus(expected) != has_outer_minus(readback))
    {
        return false;
    }
    // Where the writer set points, colons or slashes, the same digits in other groups are another address, time or date.
    let groups = |text: &str| {
        text.split(is_separator).filter(|group| !group.is_empty()).map(str::to_lowercase).collect::<Vec<_>>()
    };
    let is_grouped = |text: &str| text.contains(['.', ':', '/']);
    if (is_grouped(expected) || Date::read(expected).is_some()) && is_grouped(readback) {
        return groups(expected) == groups(readback);
    }
    // Words that lose what stood between them are other words. A number or a code is not.
    let (readback, mut wanted) = (readback.to_lowercase(), expected.chars().flat_map(char::to_lowercase).peekable());
    for c in readback.chars() {
        wanted.next_if_eq(&c);
    }
    wanted.next().is_none()
        || (!is_blank_mask && expected.matches(char::is_numeric).count() * 2 >= content(expected).chars().count())
}

fn has_other_country_code(expected: &str, readback: &str) -> bool {
    let has_code_before = |international: &str, national: &str| {
        let (Some(whole), national) = (content(international).strip_prefix('+').map(str::to_owned), content(national))
        else {
            return false;
        };
        let is_number = national.len() >= PHONE_DIGITS && national.bytes().all(|byte| byte.is_ascii_digit());
        // Some countries dial a 0 at home in place of their code.
        let endings = [national.as_str(), national.trim_start_matches('0')];
        is_number && endings.iter().any(|ending| whole.strip_suffix(ending).is_some_and(|code| code.len() <= 3))
    };
    has_code_before(readback, expected) || has_code_before(expected, readback)
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINE: Spelling = Spelling::Value { decimal_comma: false, is_number: false };

    #[test]
    fn the_same_value_in_another_spelling_matches() {
        for (expected, readback) in [
            ("5551234567", "(555) 123-4567"),
            ("555-123-4567", "5551234567"),
            ("555-123-4567", "(555) 123-4567"),
            ("5551234567", "555.123.4567"),
            ("13812345678", "+86 138-1234-5678"),
            ("13812345678", "+8613812345678"),
            ("+86 138 1234 5678", "138 1234 5678"),
            ("02079460000", "+44 20 7946 0000"),
            ("1000", "1,000"),
            ("12345.6", "¥ 12,345.60"),
            ("12345.6", "12.345,60 €"),
            ("12345.6", "12 345,6"),
            ("-5", "-$5.00"),
            ("1234567", "12,34,567"),
            ("8", "8.00元"),
            ("50", "50 %"),
            ("$1,200", "1200"),
            ("100", "100.00 USD"),
            ("¥8", "8.00元"),
            ("0.5", ".50"),
            (".5", "0.50"),
            ("2026-03-09", "2026年3月9日"),
            ("2026-03-09", "03/09/2026"),
            ("2026-03-09", "9 March 2026"),
            ("2026-3-9", "2026-03-09 00:00:00"),
            ("20260309", "2026-03-09"),
            ("沪a12345", "沪A·12345"),
            ("abc ", "ABC"),
            ("12", "12__ ____"),
            ("", "____-__-__"),
        ] {
            assert_eq!(compare(expected, readback, LINE), Some(Match::Reformatted), "{expected} as {readback}");
        }
        assert_eq!(
            compare("1234", "1.234", Spelling::Value { decimal_comma: true, is_number: false }),
            Some(Match::Reformatted)
        );
        assert_eq!(
            compare("007", "7", Spelling::Value { decimal_comma: false, is_number: true }),
            Some(Match::Reformatted)
        );
        assert_eq!(compare("a\n\nb", "a\nb\n", Spelling::Editor), Some(Match::Exact));
    }

    #[test]
    fn another_value_never_matches() {
        for (expected, readback) in [
            ("5", "-5"),
            ("-5", "5"),
            ("5", "5-"),
            ("(500)", "500"),
            ("500", "(500)"),
            ("12.5", "125"),
            ("12.5", "1,25"),
            ("1234", "12.34"),
            ("1234", "1.234"),
            ("1234", "12,34"),
            ("6800.5", "5000.00"),
            ("1.005", "1.01"),
            ("12345678901234567890", "12345678901234567891"),
            ("5", "5k"),
            ("INV1001", "1001"),
            ("1001", "INV1001"),
            ("02134", "2134"),
            ("100 USD", "100 EUR"),
            ("100 USD", "100"),
            ("$100", "100 €"),
            ("50%", "$50"),
            ("INV-2026-03-09", "2026-03-09"),
            ("2026-03-09", "2026-09-03"),
            ("2026-03-09", "20/26/0309"),
            ("2026-03-09", "Sep 3, 2026"),
            ("03/09/2026", "09/03/2026"),
            ("2026-03-09 14:30", "2026-03-09"),
            ("1.11.1.1", "11.1.1.1"),
            ("13812345678", "+86 138-1234-567"),
            ("abcdef", "abc"),
            ("a b", "ab"),
            ("a-b", "ab"),
            ("", "x"),
            ("a\nb", "a b"),
        ] {
            assert_eq!(compare(expected, readback, LINE), None, "{expected} as {readback}");
        }
        assert_eq!(compare("secret", "SECRET", Spelling::Exact), None);
        assert_eq!(compare("abc", "ABC", Spelling::Lines), None);
        for spelling in [Spelling::Lines, Spelling::Editor] {
            assert_eq!(compare("if a:\n  b\nc", "if a:\n  b\n  c", spelling), None);
        }
    }

    #[test]
    fn a_value_that_was_only_completed_is_not_undone() {
        for (held, now, is_undone) in [
            ("6800.5", "5000.00", true),
            ("2026-12-26", "2026-12-28", true),
            ("2026-12-26", "____-__-__", true),
            ("bei", "Beijing", false),
            ("Ann", "Bob", true),
            ("abcdef", "abc", true),
            ("a.test", "https://a.test", false),
            ("100", "100 Main Street, Leeds", false),
        ] {
            assert_eq!(is_emptied_or_other_value(held, now, LINE), is_undone, "{held} as {now}");
        }
    }
}
