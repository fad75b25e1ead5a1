//! A number as a spreadsheet shows it.

use ssfmt::{
    DateSystem, FormatOptions, Locale,
    ast::{DatePart, FormatPart},
};

/// Stands for the thousands separator until that is taken out. No format has it.
const NO_SEPARATOR: char = '\u{fdd0}';
const HIDING_CODE: &str = ";;;";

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

/// A spreadsheet shows zeros after the 15th digit, where the library writes out the binary value.
fn to_15_digits(shown: String, value: f64) -> String {
    let (exact, kept) = (format!("{:.0}", value.abs()), general(value.abs()));
    let digits: String = shown.chars().filter(char::is_ascii_digit).collect();
    if value.abs() < 1e15 || !digits.starts_with(&exact) || kept.len() != exact.len() {
        return shown;
    }
    let mut kept = kept.chars();
    shown.chars().map(|c| if c.is_ascii_digit() { kept.next().unwrap_or(c) } else { c }).collect()
}

/// A spreadsheet rounds the decimal 1.005 up. Its binary value lies just below, and would be rounded down.
fn past_half(value: f64) -> f64 {
    let is_half = value.fract() != 0.0 && general(value).ends_with('5');
    if is_half { value * (1.0 + 4.0 * f64::EPSILON) } else { value }
}

/// The library knows neither Chinese Excel's codes for the weekday and the half of the day, nor its names.
fn with_chinese_names(code: &str) -> (String, Locale) {
    if !["[$-804]", "[$-zh-CN]", "aaa", "上午/下午"].iter().any(|sign| code.contains(sign)) {
        return (code.into(), Locale::default());
    }
    let months = ["一月", "二月", "三月", "四月", "五月", "六月", "七月", "八月", "九月", "十月", "十一月", "十二月"];
    let locale = Locale {
        am_string: "上午",
        pm_string: "下午",
        month_names_short: ["1月", "2月", "3月", "4月", "5月", "6月", "7月", "8月", "9月", "10月", "11月", "12月"],
        month_names_full: months,
        day_names_short: if code.contains("aaa") {
            ["日", "一", "二", "三", "四", "五", "六"]
        } else {
            ["周日", "周一", "周二", "周三", "周四", "周五", "周六"]
        },
        day_names_full: ["星期日", "星期一", "星期二", "星期三", "星期四", "星期五", "星期六"],
        ..Locale::default()
    };
    (code.replace("aaaa", "dddd").replace("aaa", "ddd").replace("上午/下午", "AM/PM"), locale)
}

fn is_date_or_time(code: &str) -> bool {
    let has_date =
        |section: &ssfmt::ast::Section| section.parts.iter().any(|part| matches!(part, FormatPart::DatePart(_)));
    ssfmt::NumberFormat::parse(code).is_ok_and(|format| format.sections().iter().any(has_date))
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

/// A currency's sign or name, or the padding that sets amounts under each other.
fn is_for_money(code: &str) -> bool {
    let names_currency = code.split("[$").skip(1).any(|rest| !rest.starts_with('-'));
    let has_sign = code.replace("[$-", "").contains(['$', '€', '£', '¥', '￥', '₹', '₩', '₽', '元', '*']);
    (names_currency || has_sign) && !code.contains(['万', '亿', '千'])
}

impl NumberFormat<'_> {
    /// What a form is to get for a number that a spreadsheet draws as `drawn`.
    pub fn as_typed(self, value: f64, drawn: &str) -> String {
        // Its last digits are lost, which the exponent shows.
        if value.abs() >= 1e15 {
            return format!("{value:E}").replace('E', "E+");
        }
        let code = self.code.or(regional_code(self.id)).or(ssfmt::format_code_from_id(self.id)).unwrap_or_default();
        let is_dash = value == 0.0 && drawn.contains(['-', '–', '—']);
        let is_dressed =
            is_for_money(code) || is_dash || (value < 0.0 && (drawn.contains('(') || drawn.ends_with('-')));
        if !is_dressed || drawn.is_empty() || is_date_or_time(code) {
            return drawn.into();
        }
        let unsigned = NumberFormat { code: code.split(';').next(), ..self }.show(value.abs(), Style::ForForms);
        let figure = unsigned.trim_matches(|c: char| !c.is_ascii_digit() && c != '%');
        match figure.trim_end_matches('%').parse::<f64>() {
            Ok(shown) if !unsigned.contains(&format!(".{figure}")) => {
                format!("{}{figure}", if value < 0.0 && shown != 0.0 { "-" } else { "" })
            }
            _ => general(value),
        }
    }

    pub fn show(self, value: f64, style: Style) -> String {
        let code = self.code.or(regional_code(self.id)).or(ssfmt::format_code_from_id(self.id));
        let Some(code) = code.filter(|code| !code.eq_ignore_ascii_case("general") && *code != "@") else {
            return general(value);
        };
        if code == HIDING_CODE {
            return String::new();
        }
        let date_system = if self.counts_from_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 };
        let (code, mut locale) = with_chinese_names(code);
        let mut code = code.as_str();
        if style == Style::ForForms {
            (code, locale.thousands_separator) = (year_first(code).unwrap_or(code), NO_SEPARATOR);
        }
        let options = FormatOptions { date_system, locale };
        let format = |value| {
            let shown = ssfmt::format(past_half(value), code, &options).ok()?;
            Some(to_15_digits(shown.trim().replace(NO_SEPARATOR, ""), value))
        };
        let Some(shown) = format(value) else { return general(value) };
        // A day that no calendar has, or Chinese numerals. Any other format that shows nothing means to hide the value.
        if shown.is_empty() && value != 0.0 && (is_date_or_time(code) || code.contains("General")) {
            return general(value);
        }
        // Only its colour says that it is negative, and text has none.
        let lacks_sign =
            value < 0.0 && shown.contains(|c| ('1'..='9').contains(&c)) && format(-value).as_ref() == Some(&shown);
        if lacks_sign { format!("-{shown}") } else { shown }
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
            (489_290_024_005_183_000.0, "0", "489290024005183000"),
            (-489_290_024_005_183_000.0, "#,##0.00", "-489,290,024,005,183,000.00"),
            (2_994_626.0, "yyyy-mm-dd", "2994626"),
            (5.0, ";;;", ""),
            (1.005, "0.00", "1.01"),
            (-1.005, "#,##0.00", "-1.01"),
            (0.10075, "0.00%", "10.08%"),
            (1.005, "0.000000", "1.005000"),
            (46090.0, "yyyy/m/d aaaa", "2026/3/9 星期一"),
            (46090.0, "[$-804]aaa", "一"),
            (46090.75, r#"上午/下午h"时"mm"分""#, "下午6时00分"),
            (1280.5, "[DBNum2][$-804]General", "1280.5"),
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

    #[test]
    fn a_number_is_typed_as_a_number() {
        let accounting = r#"_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)"#;
        for (value, code, typed) in [
            (0.0, accounting, "0.00"),
            (-1234.5, accounting, "-1234.50"),
            (1234.5, "#,##0.00 [$€-407]", "1234.50"),
            (-0.05, "0.0%;(0.0%)", "-5.0%"),
            (5551234567.0, "(000) 000-0000", "(555) 123-4567"),
            (46090.0, "[$-804]yyyy/m/d", "2026-03-09"),
            (110_101_199_003_071_000.0, "0", "1.10101199003071E+17"),
        ] {
            let format = NumberFormat { code: Some(code), ..NumberFormat::default() };
            assert_eq!(format.as_typed(value, &format.show(value, Style::ForForms)), typed, "{code}");
        }
    }
}
