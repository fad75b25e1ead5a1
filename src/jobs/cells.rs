//! What a cell's text means: a column's name, a yes or a no, a date.

use std::fmt::Write;

use chrono::{NaiveDate, NaiveDateTime};

use crate::{page::Date, text};

/// Why a cell cannot be used, as the end of a sentence that begins with its column.
pub type Flaw = String;

const YES: [&str; 20] = [
    "true", "yes", "y", "1", "on", "x", "checked", "✓", "✔", "√", "☑", "是", "是的", "对", "對", "有", "真", "开",
    "启用", "勾选",
];
const NO: [&str; 19] = [
    "",
    "false",
    "no",
    "n",
    "0",
    "off",
    "unchecked",
    "☐",
    "否",
    "不",
    "不是",
    "错",
    "錯",
    "无",
    "無",
    "假",
    "关",
    "停用",
    "禁用",
];
/// What a spreadsheet shows in place of a value that it could not compute.
const ERRORS: [&str; 9] =
    ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "[no value saved for ="];

/// Headings are the same whatever their case, and the spaces around them.
pub fn folded(name: &str) -> String {
    text::squeeze(&name.replace(['\u{feff}', '\u{200b}'], "")).to_lowercase()
}

pub fn quoted(cell: &str) -> String {
    text::quote(&text::shorten(cell, 60))
}

pub fn require_value(cell: &str) -> Result<(), Flaw> {
    match ERRORS.iter().any(|error| cell == *error || (error.ends_with('=') && cell.starts_with(error))) {
        true => Err(format!("holds the spreadsheet's error {}", quoted(cell))),
        false => Ok(()),
    }
}

/// A blank is a no, as in a column where only some rows are ticked.
pub fn yes_or_no(cell: &str) -> Result<bool, Flaw> {
    match cell.to_lowercase().as_str() {
        word if YES.contains(&word) => Ok(true),
        word if NO.contains(&word) => Ok(false),
        _ => Err(format!("is {}, which is neither yes nor no", quoted(cell))),
    }
}

pub fn date(cell: &str) -> Result<NaiveDateTime, Flaw> {
    let no_date = || format!("is {}, which is no date. Write it as 2026-03-09", quoted(cell));
    if cell.len() == 8 && cell.bytes().all(|byte| byte.is_ascii_digit()) {
        return NaiveDate::parse_from_str(cell, "%Y%m%d").map(NaiveDateTime::from).map_err(|_| no_date());
    }
    let date = Date::read(cell).ok_or_else(no_date)?;
    if date.is_ambiguous() {
        return Err(format!("is {}, a date that can be read two ways. Write it as 2026-03-09", quoted(cell)));
    }
    let ((year, month, day), [hour, minute, second]) = (date.day(), date.time());
    let day = i32::try_from(year).ok().and_then(|year| NaiveDate::from_ymd_opt(year, month, day));
    day.and_then(|day| day.and_hms_opt(hour, minute, second)).ok_or_else(no_date)
}

/// None where the format is none.
pub fn format_date(date: NaiveDateTime, format: &str) -> Option<String> {
    let mut text = String::new();
    write!(text, "{}", date.format(format)).ok().map(|()| text)
}

/// A cell as it is compared between runs. A spreadsheet that saves a CSV again turns 2026-03-09 into 2026/3/9.
pub fn lasting(cell: &str) -> String {
    let parts: Vec<_> = cell.split(['-', '/']).collect();
    let is_year_first = parts.len() == 3 && parts[0].len() == 4 && parts[1].len() <= 2 && parts[2].len() <= 2;
    let day = Some(cell).filter(|_| is_year_first).and_then(|cell| date(cell).ok());
    day.map_or_else(|| cell.replace("\r\n", "\n"), |day| day.date().to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_read_only_where_it_can_be_read_one_way() {
        for cell in ["2026-03-19", "2026/3/19", "19.03.2026", "3/19/2026", "2026年3月19日", "19 March 2026", "20260319"]
        {
            assert_eq!(format_date(date(cell).unwrap(), "%d/%m/%Y").unwrap(), "19/03/2026", "{cell}");
        }
        assert!(date("03/09/2026").unwrap_err().contains("two ways"));
        assert!(["2026-02-30", "3/19/26", "46090", "soon"].iter().all(|cell| date(cell).is_err()));
        assert_eq!(format_date(NaiveDateTime::default(), "%Q"), None);
    }

    #[test]
    fn only_the_spelling_of_a_date_is_ignored_between_runs() {
        assert_eq!(
            ["2026/3/9", "2026-03-09", "007", "2026-13-1"].map(lasting),
            ["2026-03-09", "2026-03-09", "007", "2026-13-1"]
        );
    }

    #[test]
    fn yes_and_no_are_never_guessed() {
        assert_eq!(
            ["TRUE", "是", "No", "否", ""].map(|cell| yes_or_no(cell).unwrap()),
            [true, true, false, false, false]
        );
        assert!(yes_or_no("maybe").is_err());
    }
}
