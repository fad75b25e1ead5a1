//! Tells a row of totals from a record.

use std::collections::HashSet;

use super::{cell::Row, key::plain_number, sheet::Sheet};
use crate::{
    jobs::definition::{job::Job, value::folded},
    research::UNCOMPUTED,
};

const WORDS: [&str; 22] = [
    "total",
    "totals",
    "subtotal",
    "sub-total",
    "sum",
    "summe",
    "gesamt",
    "gesamtsumme",
    "zwischensumme",
    "totale",
    "totaal",
    "somme",
    "suma",
    "итого",
    "всего",
    "합계",
    "合计",
    "总计",
    "小计",
    "汇总",
    "合計",
    "總計",
];
const CHINESE_WORDS: [&str; 10] = ["合计", "总计", "小计", "汇总", "共计", "累计", "合計", "總計", "小計", "総計"];
/// A longer text with such a word is the name of an item.
const MAX_LABEL_CHARS: usize = 12;
/// Among more rows, nearly any smaller number is the sum of some.
const MAX_TRIED_ROWS: usize = 16;
/// Each number above may have been rounded for show.
const ROUNDING: f64 = 0.005;

/// Such as `Total:`, `Grand total`, `合 计` or `北京 汇总`.
fn is_word(cell: &str) -> bool {
    let cell = folded(cell);
    let joined = cell.replace(' ', "");
    cell.split(|c: char| !c.is_alphanumeric() && c != '-').any(|word| WORDS.contains(&word))
        || CHINESE_WORDS.iter().any(|word| joined.contains(word))
}

fn number(cell: &str) -> Option<f64> {
    plain_number(cell)?.trim_end_matches('%').parse().ok()
}

/// One column's sum over some of the rows above, and how many numbers went into it.
#[derive(Clone, Copy, Default)]
struct Sum {
    value: f64,
    count: u32,
}

/// A total may sum all rows, those on show, those since the last total, or those of the last key.
#[derive(Clone, Copy, Default)]
struct Sums {
    all: Sum,
    shown: Sum,
    since_total: Sum,
    of_last_key: Sum,
}

impl Sums {
    fn add(&mut self, value: f64, is_hidden: bool) {
        let shown = Some(&mut self.shown).filter(|_| !is_hidden);
        for sum in [&mut self.all, &mut self.since_total, &mut self.of_last_key].into_iter().chain(shown) {
            *sum = Sum { value: sum.value + value, count: sum.count + 1 };
        }
    }

    fn is_summed_by(&self, cell: &str) -> bool {
        let fits = |value: f64, sum: &Sum| {
            sum.count > 0 && (sum.value - value).abs() <= (ROUNDING * f64::from(sum.count + 1)).min(0.49)
        };
        let is_sum_formula =
            cell.starts_with(UNCOMPUTED) && ["SUM(", "SUBTOTAL("].iter().any(|name| cell.to_uppercase().contains(name));
        is_sum_formula
            || number(cell).is_some_and(|value| {
                [self.all, self.shown, self.since_total, self.of_last_key].iter().any(|sum| fits(value, sum))
            })
    }
}

/// A CSV that was saved from a filtered sheet has all its rows, and ends with the total of those that were on show.
fn ends_with_total_of_some(sheet: &Sheet) -> bool {
    let Some((last, above)) = sheet.rows.split_last() else { return false };
    let is_bare = |cell: &str| cell.is_empty() || is_word(cell) || number(cell).is_some();
    let sums_some = |column: usize, has_decimal_comma: bool| {
        let cents = |row: &Row| {
            let cell = if has_decimal_comma {
                row.text(column).replace('.', "").replace(',', ".")
            } else {
                row.text(column).into()
            };
            number(&cell).map(|value| (value * 100.0).round() as i64)
        };
        let (Some(total), parts) = (cents(last), above.iter().filter_map(cents).collect::<Vec<_>>()) else {
            return false;
        };
        if parts.len() > MAX_TRIED_ROWS {
            return total.unsigned_abs()
                <= parts.iter().fold(0, |sum: u64, part| sum.saturating_add(part.unsigned_abs()));
        }
        let with = |sums: HashSet<i64>, part: &i64| {
            sums.iter().flat_map(|sum| [*sum, sum.saturating_add(*part)]).chain([*part]).collect()
        };
        parts.iter().fold(HashSet::new(), with).contains(&total)
    };
    last.texts().any(is_word)
        && last.texts().all(is_bare)
        && (0..last.cells.len()).any(|column| sums_some(column, false) || sums_some(column, true))
}

fn may_be_total(job: &Job, sheet: &Sheet, row: &Row) -> bool {
    let cells: Vec<_> = sheet.used(row).map(|cell| cell.text.as_str()).collect();
    let key = || job.key.iter().map(|&at| cells[at]);
    let is_figure = |cell: &str| cell.is_empty() || number(cell).is_some() || cell.starts_with(UNCOMPUTED);
    if key().any(is_word) {
        return key().all(|cell| is_word(cell) || is_figure(cell));
    }
    let has_word = row.texts().any(is_word);
    let is_blank = match job.has_stated_key {
        true => key().all(str::is_empty),
        false => key().all(is_figure) && (has_word || key().any(str::is_empty)),
    };
    // A line leaves its key blank too, and its quantity may be that of the lines above by chance.
    let is_line = job.line_columns.as_ref().is_some_and(|columns| {
        let named = columns
            .iter()
            .any(|&at| !is_figure(cells[at]) && (cells[at].chars().count() > MAX_LABEL_CHARS || !is_word(cells[at])));
        named || (!has_word && columns.iter().all(|&at| !cells[at].is_empty()))
    });
    is_blank && !is_line
}

/// For each row, whether its key is blank or a word for a total, and a number in it sums the rows above.
pub fn find(job: &Job, sheet: &Sheet) -> Vec<bool> {
    let (mut sums, mut last_key) = (Vec::<Sums>::new(), Vec::new());
    let status_column = sheet.status_column;
    let is_total = |row: &Row| {
        sums.resize(sums.len().max(row.cells.len()), Sums::default());
        // Results leave out the rows before `from_row`, and say what this was.
        let was_skipped = status_column.is_some_and(|at| row.text(at) == "skipped");
        let ends_sheet =
            || sheet.rows.last().is_some_and(|last| last.number == row.number) && ends_with_total_of_some(sheet);
        let sums_above = || row.texts().zip(&sums).any(|(cell, sums)| sums.is_summed_by(cell));
        if may_be_total(job, sheet, row) && (was_skipped || sums_above() || ends_sheet()) {
            sums.iter_mut().for_each(|sums| sums.since_total = Sum::default());
            return true;
        }
        let key: Vec<_> = sheet
            .used(row)
            .enumerate()
            .filter(|(at, _)| job.key.contains(at))
            .map(|(_, cell)| cell.text.clone())
            .collect();
        if key != last_key && key.iter().any(|cell| !cell.is_empty()) {
            sums.iter_mut().for_each(|sums| sums.of_last_key = Sum::default());
            last_key = key;
        }
        for (value, sums) in row.texts().zip(&mut sums).filter_map(|(cell, sums)| Some((number(cell)?, sums))) {
            sums.add(value, row.is_hidden);
        }
        false
    };
    sheet.rows.iter().map(is_total).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn totals_in(rows: &[[&str; 3]]) -> Vec<usize> {
        let job =
            json!({"key": ["Name"], "prepare": [{"action": "fill", "target": "A", "value": "{{Town}} {{Amount}}"}]});
        let job = Job::parse(&job).unwrap();
        let values: Vec<_> =
            rows.iter().map(|[name, town, amount]| json!({"Name": name, "Town": town, "Amount": amount})).collect();
        let sheet =
            Sheet::from_values(&serde_json::from_value::<Vec<_>>(json!(values)).unwrap(), &job.columns).unwrap();
        find(&job, &sheet).into_iter().enumerate().filter(|(_, is_total)| *is_total).map(|(at, _)| at).collect()
    }

    #[test]
    fn a_total_needs_both_its_word_and_its_sum() {
        let (ann, bo) = (["Ann", "Oslo", "1,000.50"], ["Bo", "Lund", "2"]);
        assert_eq!(
            totals_in(&[ann, bo, ["小计", "", "1002.5"], bo, ["", "", "2"], ["Grand total", "", "1004.50"]]),
            [2, 4, 5]
        );
        assert_eq!(totals_in(&[ann, bo, bo, ["Total", "", "1002.5"]]), [3], "of a filtered sheet");
        assert_eq!(totals_in(&[["Ann", "", "1.200"], ["Bo", "", "2,5"], ["Summe", "", "1.202,50"]]), [2]);
        assert!(totals_in(&[ann, bo, ["Total", "", "70"]]).is_empty(), "a company");
        assert!(
            totals_in(&[ann, bo, ["Cy", "Oslo", "1002.5"], ["Total", "", "7"], ["Total", "Paris", "8"]]).is_empty()
        );
    }
}
