//! A date as people write it, with or without a time.

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

const DAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
/// With any other word it is a code that holds a date, such as `INV-2026-03-09`.
const DATE_WORDS: [&str; 11] = ["t", "z", "am", "pm", "st", "nd", "rd", "th", "of", "at", "utc"];
const CHINESE_DATE_WORDS: &str = "年月日号时分秒星期周一二三四五六天";

pub struct Date {
    year: u32,
    month: u32,
    day: u32,
    /// 03/09/2026 is read month first, and may mean the other way round.
    is_ambiguous: bool,
    /// Hours, minutes and seconds.
    time: [u32; 3],
}

impl Date {
    pub fn read(text: &str) -> Option<Self> {
        let text = text.to_lowercase();
        let words: Vec<&str> = text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()).collect();
        let named = words.iter().find_map(|word| MONTHS.iter().position(|month| word.starts_with(month)));
        let is_date_word =
            |word: &&str| DATE_WORDS.contains(word) || MONTHS.iter().chain(&DAYS).any(|name| word.starts_with(name));
        let has_other_letters =
            text.contains(|c: char| c.is_alphabetic() && !c.is_ascii() && !CHINESE_DATE_WORDS.contains(c));
        if has_other_letters || !words.iter().all(is_date_word) {
            return None;
        }
        let runs: Vec<&str> = text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).collect();
        let (date, clock) = runs.split_at_checked(if named.is_some() { 2 } else { 3 })?;
        let number = |run: &str| run.parse::<u32>().ok();
        let year_at = date.iter().position(|run| run.len() == 4)?;
        let rest: Vec<u32> = date.iter().filter(|run| run.len() <= 2).filter_map(|run| number(run)).collect();
        let (month, day, is_ambiguous) = match (named, rest.as_slice()) {
            (Some(month), &[day]) => (month as u32 + 1, day, false),
            (None, &[day, month]) if year_at > 0 && day > 12 => (month, day, false),
            (None, &[month, day]) => (month, day, year_at > 0 && day <= 12),
            _ => return None,
        };
        let mut time = [0; 3];
        for (part, run) in time.iter_mut().zip(clock) {
            *part = number(run)?;
        }
        if words.contains(&"pm") || words.contains(&"am") {
            time[0] = time[0] % 12 + if words.contains(&"pm") { 12 } else { 0 };
        }
        let is_real = (1..=12).contains(&month) && (1..=31).contains(&day) && clock.len() <= 3;
        is_real.then_some(Self { year: number(date[year_at])?, month, day, is_ambiguous, time })
    }

    /// The year, the month and the day.
    pub fn day(&self) -> (u32, u32, u32) {
        (self.year, self.month, self.day)
    }

    pub fn time(&self) -> [u32; 3] {
        self.time
    }

    pub fn is_ambiguous(&self) -> bool {
        self.is_ambiguous && self.month != self.day
    }

    pub fn may_equal(&self, other: &Self) -> bool {
        let is_same_day = (self.month, self.day) == (other.month, other.day);
        // Two dates in the same style keep their order.
        let is_swapped = self.is_ambiguous != other.is_ambiguous && (self.month, self.day) == (other.day, other.month);
        (self.year, self.time) == (other.year, other.time) && (is_same_day || is_swapped)
    }
}
