//! The digests by which a ledger knows a record and its cells. A cell may be confidential, so it holds none.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use crate::{
    jobs::definition::value::{self, folded},
    page::Date,
    text,
};

/// A spreadsheet keeps this many, and writes zeros after them.
const KEPT_DIGITS: usize = 15;
const CURRENCY_SIGNS: [char; 6] = ['$', '€', '£', '¥', '₹', '元'];
const MAX_PADDING: usize = 8;
const MAX_GUESSES: usize = 400;

fn digest(parts: impl IntoIterator<Item = impl AsRef<str>>) -> [u8; 32] {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.as_ref().len() as u64).to_le_bytes());
        hash.update(part.as_ref());
    }
    hash.finalize().into()
}

fn short_digest(parts: impl IntoIterator<Item = impl AsRef<str>>) -> u32 {
    let [a, b, c, d, ..] = digest(parts);
    u32::from_le_bytes([a, b, c, d])
}

/// A cell as it is compared between runs. 2026-03-09 and 2026/3/9 are one.
fn lasting(cell: &str) -> String {
    let parts: Vec<_> = cell.split(['-', '/']).collect();
    let is_year_first = parts.len() == 3 && parts[0].len() == 4 && parts[1].len() <= 2 && parts[2].len() <= 2;
    let day = Some(cell).filter(|_| is_year_first).and_then(|cell| value::date(cell).ok());
    day.map_or_else(|| cell.replace("\r\n", "\n"), |day| day.date().to_string())
}

/// The key's cells are in the order of their columns' names.
pub fn key_of(cells: &[impl AsRef<str>]) -> String {
    text::hex(&digest(cells.iter().map(|cell| lasting(cell.as_ref())))[..16])
}

/// The number that a cell is, however it is drawn, in plain digits.
pub fn plain_number(cell: &str) -> Option<String> {
    let bare: String = cell.nfkc().filter(|c| !c.is_whitespace() && !CURRENCY_SIGNS.contains(c)).collect();
    let bracketed = bare.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let unsigned = bracketed.unwrap_or(bare.trim_start_matches(['\'', '+', '-']));
    let sign = if bracketed.is_some() || bare.starts_with('-') { "-" } else { "" };
    if unsigned.contains(['e', 'E']) && unsigned.starts_with(|c: char| c.is_ascii_digit()) {
        return unsigned
            .parse::<f64>()
            .ok()
            .filter(|number| number.is_finite())
            .map(|number| format!("{sign}{number}"));
    }
    let (figure, percent) = unsigned.strip_suffix('%').map_or((unsigned, ""), |figure| (figure, "%"));
    let is_decimal_mark = |&at: &usize| figure[at..].starts_with('.') || figure.len() - at != 4 || figure.contains('.');
    let (whole, fraction) =
        figure.rfind(['.', ',']).filter(is_decimal_mark).map_or((figure, ""), |at| (&figure[..at], &figure[at + 1..]));
    let is_grouped = whole.split([',', '.']).skip(1).all(|group| group.len() == 3);
    let digits = whole.replace([',', '.'], "");
    let is_number = is_grouped
        && figure.contains(|c: char| c.is_ascii_digit())
        && digits.chars().chain(fraction.chars()).all(|c| c.is_ascii_digit());
    let (whole, fraction) = (digits.trim_start_matches('0'), fraction.trim_end_matches('0'));
    let (zero, point) = (if whole.is_empty() { "0" } else { "" }, if fraction.is_empty() { "" } else { "." });
    is_number.then(|| format!("{sign}{zero}{whole}{point}{fraction}{percent}"))
}

/// The day and time that a cell may be, where days are written before months or after them.
fn day_of(cell: &str, is_day_first: bool) -> Option<(NaiveDate, [u32; 3])> {
    let (day, clock) = cell.split_once(' ').unwrap_or((cell, ""));
    let short_year = day
        .rsplit_once(['/', '.', '-'])
        .filter(|(before, year)| year.len() == 2 && before.find(['/', '.', '-']).is_some_and(|at| at <= 2));
    let in_full =
        short_year.map(|(before, year)| format!("{before}/{}{year} {clock}", if year < "50" { 20 } else { 19 }));
    let date = Date::read(in_full.as_deref().unwrap_or(cell))?;
    let (year, month, day) = date.day();
    let (month, day) = if date.is_ambiguous() && is_day_first { (day, month) } else { (month, day) };
    Some((NaiveDate::from_ymd_opt(year.try_into().ok()?, month, day)?, date.time()))
}

/// What stays of a cell when a spreadsheet saves it again, or a person types it again.
fn loose(cell: &str, is_day_first: bool) -> String {
    let text = folded(&cell.nfkc().collect::<String>());
    let clock = || {
        let parts = text.split(':').map(|part| part.parse::<u32>().ok()).collect::<Option<Vec<_>>>()?;
        matches!(parts.len(), 2 | 3).then(|| format!("{}:{}:{}", parts[0], parts[1], parts.get(2).unwrap_or(&0)))
    };
    let day = || day_of(&text, is_day_first).map(|(day, time)| format!("{day} {time:?}"));
    plain_number(&text).or_else(day).or_else(clock).unwrap_or_else(|| text.trim_start_matches(['\'', '+']).into())
}

/// Digests that the same key has in any spelling.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spellings(pub Vec<u64>);

impl Spellings {
    fn of_readings(readings: impl Iterator<Item = Vec<String>>) -> Self {
        // As many bits as any reader of JSON keeps.
        let short = |reading| digest(reading)[..6].iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
        let mut digests: Vec<_> = readings.map(short).collect();
        digests.sort();
        digests.dedup();
        Self(digests)
    }

    fn readings(cells: &[&str]) -> [Vec<String>; 2] {
        [false, true].map(|is_day_first| cells.iter().map(|cell| loose(cell, is_day_first)).collect())
    }

    /// Those by which a key is sought.
    pub fn of(cells: &[&str]) -> Self {
        Self::of_readings(Self::readings(cells).into_iter())
    }

    /// Those under which it is kept, which is also as a spreadsheet would round it.
    pub fn to_keep(cells: &[&str]) -> Self {
        let rounded = |cell: &String| match cell.len() > KEPT_DIGITS && cell.bytes().all(|byte| byte.is_ascii_digit()) {
            true => format!("{:0<1$}", &cell[..KEPT_DIGITS], cell.len()),
            false => cell.clone(),
        };
        Self::of_readings(
            Self::readings(cells).into_iter().flat_map(|reading| [reading.iter().map(rounded).collect(), reading]),
        )
    }
}

fn other_spellings(cell: &str) -> Vec<String> {
    let mut all =
        vec![cell.into(), cell.to_uppercase(), cell.to_lowercase(), cell.nfkc().collect(), format!("+{cell}")];
    all.extend([false, true].into_iter().filter_map(|is_day_first| Some(day_of(cell, is_day_first)?.0.to_string())));
    if let Some(number) = plain_number(cell) {
        let point = if number.contains('.') { "" } else { "." };
        all.extend((1..=4).map(|zeros| format!("{number}{point}{}", "0".repeat(zeros))));
        all.extend((0..=MAX_PADDING).map(|zeros| format!("{}{number}", "0".repeat(zeros))));
    }
    let mut seen = std::collections::HashSet::new();
    all.retain(|spelling| seen.insert(spelling.clone()));
    all
}

/// A ledger in format 1 has no `Spellings`, so the keys that these cells may have had are tried in turn.
pub fn earlier_keys(cells: &[&str]) -> Vec<String> {
    let mut keys: Vec<Vec<String>> = vec![Vec::new()];
    for spellings in cells.iter().map(|cell| other_spellings(cell)) {
        let longer = |spelling: &String| {
            keys.iter().map(|key| [&key[..], std::slice::from_ref(spelling)].concat()).collect::<Vec<_>>()
        };
        keys = spellings.iter().flat_map(longer).take(MAX_GUESSES).collect();
    }
    keys.iter().map(|key| key_of(key)).collect()
}

/// For each column, digests of its name and of its cells.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint(pub Vec<(u32, u32)>);

impl Fingerprint {
    /// `rows` are a record's lines, or its one row.
    pub fn new(key: &str, columns: &[String], rows: &[Vec<String>]) -> Self {
        let of_column = |(at, column): (usize, &String)| {
            let cells = rows.iter().map(|row| lasting(&row[at]));
            (short_digest([folded(column)]), short_digest([key.to_owned()].into_iter().chain(cells)))
        };
        Self(columns.iter().enumerate().map(of_column).collect())
    }

    /// Which of its columns `earlier` had too, with other cells.
    pub fn changed_since(&self, earlier: &Self) -> Vec<usize> {
        let differs = |&(column, cell): &(u32, u32)| earlier.0.iter().any(|then| then.0 == column && then.1 != cell);
        (0..self.0.len()).filter(|&at| differs(&self.0[at])).collect()
    }

    pub fn has_news_since(&self, earlier: &Self) -> bool {
        self.0.iter().any(|cell| !earlier.0.contains(cell))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_taken_for(now: &str, earlier: &str) -> bool {
        Spellings::of(&[now]).0.iter().any(|digest| Spellings::to_keep(&[earlier]).0.contains(digest))
    }

    #[test]
    fn keys_are_told_apart_and_never_change() {
        assert_ne!(key_of(&["ab", "c"]), key_of(&["a", "bc"]));
        assert_eq!(key_of(&["C001", "2026/3/9"]), "634ddb9dc0e8c486df31ef56ce332982");
        assert_eq!(["2026/3/9", "007", "2026-13-1"].map(lasting), ["2026-03-09", "007", "2026-13-1"]);
    }

    #[test]
    fn a_key_is_known_in_the_spellings_that_a_spreadsheet_gives_it() {
        let guessed = [
            ("1", "0001"),
            ("2.5", "2.50"),
            ("86138", "+86138"),
            ("c-1", "C-1"),
            ("3/9/2026", "2026-03-09"),
            ("09.03.26", "2026-03-09"),
        ];
        let others = [
            ("C1", "Ｃ１"),
            ("1234.5", "$1,234.50"),
            ("2,5", "2.50"),
            ("-5", "(5.00)"),
            ("1.00E+05", "1E5"),
            ("9:05", "09:05:00"),
        ];
        for (now, earlier) in guessed.into_iter().chain(others).chain([("110101199003071000", "110101199003071234")]) {
            assert!(is_taken_for(now, earlier), "{now} {earlier}");
        }
        assert!(guessed.iter().all(|(now, earlier)| earlier_keys(&[now]).contains(&key_of(&[earlier]))));
        for (now, earlier) in [
            ("2026-09-03", "2026-03-09"),
            ("110101199003071235", "110101199003071234"),
            ("10", "1"),
            ("C-01", "C-1"),
            ("1.2.3", "12.3"),
        ] {
            assert!(!is_taken_for(now, earlier), "{now} {earlier}");
        }
    }
}
