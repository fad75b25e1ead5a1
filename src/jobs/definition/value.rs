//! What a cell's text means: a column's name, a yes or a no, a date.

use std::{fmt::Write, sync::LazyLock};

use chrono::{NaiveDate, NaiveDateTime};
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::{page::Date, research::UNCOMPUTED, secrets::MASK, text};

/// Why a cell cannot be used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    Blank,
    SheetError,
    LostDigits,
    Uncomputed,
    Masked,
    NotYesOrNo,
    NoDate,
    TwoWayDate,
    LineBreak,
    OnlyDots,
    NoAddress,
    /// It is no cell, but what an earlier step was to keep.
    NotKept,
    LinesDisagree,
    /// The step's tool refuses it, in these words.
    Refused(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BadCell {
    pub column: String,
    pub cell: String,
    pub flaw: Flaw,
}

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
const ERRORS: [&str; 8] = ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!"];
/// How a spreadsheet shortens a number of twelve digits or more.
static SHORTENED: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"^-?[1-9](?:[.,][0-9]+)?E\+(?:1[1-9]|[2-9][0-9])$").ok());

/// Headings are the same whatever their case, and the spaces around them.
pub fn folded(name: &str) -> String {
    text::squeeze(&name.replace(['\u{feff}', '\u{200b}'], "").replace("_x000D_", " ")).to_lowercase()
}

pub fn quoted(cell: &str) -> String {
    text::quote(&text::shorten(cell, 60))
}

pub fn require_value(cell: &str) -> Result<(), Flaw> {
    match cell {
        _ if ERRORS.contains(&cell) => Err(Flaw::SheetError),
        _ if cell.starts_with(UNCOMPUTED) => Err(Flaw::Uncomputed),
        _ if SHORTENED.as_ref().is_some_and(|shortened| shortened.is_match(cell)) => Err(Flaw::LostDigits),
        _ if cell.contains(MASK) => Err(Flaw::Masked),
        _ => Ok(()),
    }
}

/// A blank is a no, as in a column where only some rows are ticked.
pub fn yes_or_no(cell: &str) -> Result<bool, Flaw> {
    match cell.to_lowercase().as_str() {
        word if YES.contains(&word) => Ok(true),
        word if NO.contains(&word) => Ok(false),
        _ => Err(Flaw::NotYesOrNo),
    }
}

pub fn date(cell: &str) -> Result<NaiveDateTime, Flaw> {
    if cell.len() == 8 && cell.bytes().all(|byte| byte.is_ascii_digit()) {
        return NaiveDate::parse_from_str(cell, "%Y%m%d").map(NaiveDateTime::from).map_err(|_| Flaw::NoDate);
    }
    let date = Date::read(cell).ok_or(Flaw::NoDate)?;
    if date.is_ambiguous() {
        return Err(Flaw::TwoWayDate);
    }
    let ((year, month, day), [hour, minute, second]) = (date.day(), date.time());
    let day = i32::try_from(year).ok().and_then(|year| NaiveDate::from_ymd_opt(year, month, day));
    day.and_then(|day| day.and_hms_opt(hour, minute, second)).ok_or(Flaw::NoDate)
}

/// None where the format is none.
pub fn format_date(date: NaiveDateTime, format: &str) -> Option<String> {
    let mut text = String::new();
    write!(text, "{}", date.format(format)).ok().map(|()| text)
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
        assert_eq!(date("03/09/2026"), Err(Flaw::TwoWayDate));
        assert!(["2026-02-30", "3/19/26", "46090", "soon"].iter().all(|cell| date(cell).is_err()));
        assert_eq!(format_date(NaiveDateTime::default(), "%Q"), None);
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
