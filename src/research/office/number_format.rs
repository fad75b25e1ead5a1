//! A number as a spreadsheet shows it.

use ssfmt::{DateSystem, FormatOptions};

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

impl NumberFormat<'_> {
    pub fn show(self, value: f64) -> String {
        let code = self.code.or(regional_code(self.id)).or(ssfmt::format_code_from_id(self.id));
        let Some(code) = code.filter(|code| !code.eq_ignore_ascii_case("general") && *code != "@") else {
            return general(value);
        };
        let date_system = if self.counts_from_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 };
        let format = |value| {
            let shown = ssfmt::format(value, code, &FormatOptions { date_system, ..FormatOptions::default() });
            shown.ok().map(|shown| shown.trim().to_owned())
        };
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
            assert_eq!(NumberFormat { code: Some(code), ..NumberFormat::default() }.show(value), shown, "{code}");
        }
        assert_eq!(NumberFormat { id: 14, ..NumberFormat::default() }.show(46090.0), "2026-03-09");
    }
}
