//! A number as a spreadsheet shows it.

use ssfmt::{
    DateSystem, FormatOptions, Locale,
    ast::{DatePart, FormatPart},
};

/// Stands for the thousands separator until that is taken out. No format has it.
const NO_SEPARATOR: char = '\u{fdd0}';

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    AsShown,
    /// The same without thousands separators, and with each date as 2026-03-09.
    ForForms,
}

/// A cell's format: the code that its workbook gives, or else one that is known by its number.
#[derive(Clone, Copy, Default)]
pub struct NumberFormat<'a> {
    pub id: u32,
    pub code: Option<&'a str>,
    pub counts_from_1904: bool,
}

/// Excel draws these by the reader's region. Dates come year first, which cannot be read two ways.
fn regional_code(id: u32) -> Option<&'static str> {
    Some(match id {
        5 | 6 | 41 | 42 => "#,##0",
        7 | 8 | 43 | 44 => "#,##0.00",
        14 | 30 => "yyyy-mm-dd",
        22 => "yyyy-mm-dd h:mm",
        27 | 36 | 50 | 52 | 57 => r#"yyyy"年"m"月""#,
        28 | 29 | 51 | 53 | 54 | 58 => r#"m"月"d"日""#,
        31 => r#"yyyy"年"m"月"d"日""#,
        32 | 34 | 55 => r#"h"时"mm"分""#,
        33 | 35 | 56 => r#"h"时"mm"分"ss"秒""#,
        47 => "mm:ss.0",
        _ => return None,
    })
}

/// To 15 digits, as a spreadsheet keeps them.
fn general(value: f64) -> String {
    format!("{value:.14e}").parse().unwrap_or(value).to_string()
}

/// The format that writes the same date year first. None for a number, or a time alone.
fn year_first(code: &str) -> Option<&'static str> {
    use DatePart::*;
    let format = ssfmt::NumberFormat::parse(code).ok()?;
    let parts = &format.sections().first()?.parts;
    let has = |kinds: &[DatePart]| {
        parts.iter().any(|part| matches!(part, FormatPart::DatePart(kind) if kinds.contains(kind)))
    };
    match (has(&[Day, Day2]), has(&[Hour, Hour2]), has(&[Second, Second2])) {
        (false, ..) => None,
        (_, false, _) => Some("yyyy-mm-dd"),
        (.., false) => Some("yyyy-mm-dd hh:mm"),
        _ => Some("yyyy-mm-dd hh:mm:ss"),
    }
}

impl NumberFormat<'_> {
    pub fn show(self, value: f64, style: Style) -> String {
        let code = self.code.or(regional_code(self.id)).or(ssfmt::format_code_from_id(self.id));
        let Some(code) = code.filter(|code| !code.eq_ignore_ascii_case("general") && *code != "@") else {
            return general(value);
        };
        let date_system = if self.counts_from_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 };
        let (code, locale) = match style {
            Style::AsShown => (code, Locale::default()),
            Style::ForForms => {
                (year_first(code).unwrap_or(code), Locale { thousands_separator: NO_SEPARATOR, ..Locale::default() })
            }
        };
        let options = FormatOptions { date_system, locale };
        let format =
            |value| ssfmt::format(value, code, &options).ok().map(|shown| shown.trim().replace(NO_SEPARATOR, ""));
        match format(value) {
            // Only its colour says that it is negative, and text has none.
            Some(shown)
                if value < 0.0
                    && shown.contains(|c| ('1'..='9').contains(&c))
                    && format(-value).as_ref() == Some(&shown) =>
            {
                format!("-{shown}")
            }
            shown => shown.unwrap_or_else(|| general(value)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_a_spreadsheet_shows_them() {
        for (value, code, shown) in [
            (0.5451388888888888, "h:mm", "13:05"),
            (1.5625, "[h]:mm", "37:30"),
            (-5.0, "0.00;[Red]0.00", "-5.00"),
            (-5.0, "0.00;(0.00)", "(5.00)"),
            (501.0, "00000", "00501"),
            (123_000.0, r#"0\.0,"万""#, "12.3万"),
            (123_000.0, r#"0"."0,"万元""#, "12.3万元"),
            (0.256, "0.0%", "25.6%"),
            (46090.0, r#"yyyy"年"m"月"d"日""#, "2026年3月9日"),
            (0.1 + 0.2, "General", "0.3"),
            (13_800_138_000.0, "General", "13800138000"),
        ] {
            assert_eq!(
                NumberFormat { code: Some(code), ..NumberFormat::default() }.show(value, Style::AsShown),
                shown,
                "{code}"
            );
        }
        assert_eq!(NumberFormat { id: 14, ..NumberFormat::default() }.show(46090.0, Style::AsShown), "2026-03-09");
    }

    #[test]
    fn a_form_gets_no_thousands_separator_and_dates_year_first() {
        for (value, code, shown) in [
            (1234567.456, "#,##0.00", "1234567.46"),
            (501.0, "00000", "00501"),
            (46090.0, "dd/mm/yy", "2026-03-09"),
            (46090.5, "m/d/yyyy h:mm AM/PM", "2026-03-09 12:00"),
            (0.5, "h:mm", "12:00"),
        ] {
            let format = NumberFormat { code: Some(code), ..NumberFormat::default() };
            assert_eq!(format.show(value, Style::ForForms), shown, "{code}");
        }
    }
}
