//! The row that was entered, by which an action becomes a step for any row: placeholders go where its cells were.

use std::cmp::Reverse;

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};

use super::history::PastAction;
use crate::{
    jobs::{
        definition::{template::placeholder, value},
        report::notes::Note,
    },
    page::compare::{self, Spelling},
    text,
    tools::Role,
};

pub const DATE_FORMATS: [&str; 16] = [
    "%Y-%m-%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%d-%m-%Y",
    "%Y%m%d",
    "%Y.%m.%d",
    "%-d/%-m/%Y",
    "%-m/%-d/%Y",
    "%Y/%-m/%-d",
    "%Y年%-m月%-d日",
    "%Y年%m月%d日",
    "%-d %b %Y",
    "%b %-d, %Y",
    "%B %-d, %Y",
];
pub const SEPARATORS: [&str; 8] = [";", "；", ",", "，", "、", "|", "\n", "/"];
/// A shorter cell inside a longer text is taken for chance.
const MIN_PART_CHARS: usize = 2;
/// Names that are about as like a label count as equally like it.
const LIKENESS_STEPS: f64 = 5.0;

#[derive(Clone, Default)]
pub struct Example {
    /// Each column with its cell, the longest cell first.
    pub cells: Vec<(String, String)>,
    /// In the order of their first use.
    pub used: Vec<String>,
    pub notes: Vec<Note>,
}

pub fn is_about(column: &str, label: &str) -> bool {
    let (column, label) = (value::folded(column), value::folded(label));
    !label.is_empty() && (label.contains(&column) || column.contains(label.trim_end_matches([':', '：', '*', ' '])))
}

/// Where `text` has `cell` as whole words or numbers.
pub fn position_of(cell: &str, text: &str) -> Option<usize> {
    let joins = |a: Option<char>, b: Option<char>| {
        a.zip(b).is_some_and(|(a, b)| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric())
    };
    let stands_alone = |&at: &usize| {
        !joins(text[..at].chars().next_back(), cell.chars().next())
            && !joins(cell.chars().next_back(), text[at + cell.len()..].chars().next())
    };
    text.match_indices(cell).map(|(at, _)| at).find(stands_alone).filter(|_| cell.chars().count() >= MIN_PART_CHARS)
}

impl Example {
    pub fn new(row: &Map<String, Value>) -> Self {
        let cell = |value: &Value| {
            if value.is_null() {
                String::new()
            } else {
                value.as_str().map_or(value.to_string(), |text| text.trim().into())
            }
        };
        let mut cells: Vec<_> = row.iter().map(|(column, value)| (text::squeeze(column), cell(value))).collect();
        cells.sort_by_key(|(_, cell)| Reverse(cell.len()));
        Self { cells, ..Self::default() }
    }

    pub fn cell(&self, column: &str) -> &str {
        self.cells.iter().find(|(other, _)| other == column).map_or("", |(_, cell)| cell)
    }

    /// The cell that `text` is, in any spelling.
    pub fn cell_spelt(&self, text: &str) -> Option<&str> {
        let spellings = [false, true].map(|decimal_comma| Spelling::Value { decimal_comma, is_number: false });
        let is_like = |cell: &&str| spellings.iter().any(|&each| compare::compare(cell, text, each).is_some());
        let mut cells = self.cells.iter().map(|(_, cell)| cell.as_str()).filter(|cell| !cell.is_empty());
        cells.clone().find(|cell| *cell == text.trim()).or_else(|| cells.find(is_like))
    }

    pub fn unused(&self) -> Vec<String> {
        self.cells.iter().map(|(column, _)| column.clone()).filter(|column| !self.used.contains(column)).collect()
    }

    /// Of several columns that fit, the one called most like the field, or else one that is not used yet.
    fn choose(&mut self, fitting: Vec<(String, String)>, label: &str) -> Option<String> {
        let rank = |(column, _): &&(String, String)| {
            let likeness = strsim::sorensen_dice(&value::folded(column), &value::folded(label));
            (Reverse((is_about(column, label), (likeness * LIKENESS_STEPS) as u32)), self.used.contains(column))
        };
        let (column, written) = fitting.iter().min_by_key(rank)?;
        if fitting.len() > 1 {
            let columns = fitting.iter().map(|(column, _)| column.clone()).collect();
            let is_named = is_about(column, label);
            self.notes.push(Note::Alike { columns, taken: column.clone(), label: label.into(), is_named });
        }
        self.used.push(column.clone());
        Some(written.clone())
    }

    fn whole(&mut self, text: &str, label: &str) -> Option<String> {
        let equal = self.cells.iter().filter(|(_, cell)| !cell.is_empty() && cell == text.trim());
        let equal = equal.map(|(column, _)| (column.clone(), placeholder(column))).collect();
        let as_date = |(column, cell): &(String, String)| {
            let date = value::date(cell).ok()?;
            let format =
                DATE_FORMATS.iter().find(|format| value::format_date(date, format).as_deref() == Some(text))?;
            Some((
                column.clone(),
                placeholder(&format!("{column}|{format}")),
                date.format("%d").to_string() == date.format("%m").to_string(),
            ))
        };
        let dates: Vec<_> = self.cells.iter().filter_map(as_date).collect();
        self.choose(equal, label).or_else(|| {
            let unsure = dates.iter().filter(|(.., has_day_like_month)| *has_day_like_month);
            self.notes.extend(unsure.map(|(column, ..)| Note::DayLikeMonth { column: column.clone() }));
            self.choose(dates.into_iter().map(|(column, written, _)| (column, written)).collect(), label)
        })
    }

    fn in_parts(&mut self, text: &str) -> String {
        let found =
            self.cells.iter().find_map(|(column, cell)| Some((column.clone(), position_of(cell, text)?, cell.len())));
        let Some((column, at, length)) = found else { return text.into() };
        self.used.push(column.clone());
        format!("{}{}{}", self.in_parts(&text[..at]), placeholder(&column), self.in_parts(&text[at + length..]))
    }

    /// A cell counts as a whole part of the path, or a whole value of the query.
    fn in_url(&mut self, url: &str) -> String {
        let path_at = url.match_indices('/').nth(2).map_or(url.len(), |(at, _)| at);
        let is_divider = |c| "/?&=#".contains(c);
        let part = |part: &str| {
            let (written, divider) = part.split_at(part.strip_suffix(is_divider).unwrap_or(part).len());
            let decoded = |written: &str| percent_decode_str(written).decode_utf8_lossy().into_owned();
            let spellings = [decoded(written), decoded(&written.replace('+', " "))];
            let found = spellings.iter().filter(|_| divider != "=").find_map(|text| self.whole(text, ""));
            found.unwrap_or(written.into()) + divider
        };
        url[..path_at].to_owned() + &url[path_at..].split_inclusive(is_divider).map(part).collect::<String>()
    }

    /// A name counts only where nothing but cells and signs make it up, since "Save" is also in "Save as".
    fn in_name(&mut self, name: &str) -> String {
        let mut tried = self.clone();
        let written = tried.in_parts(name);
        let is_all_cells = written
            .split("{{")
            .all(|piece| !piece.rsplit("}}").next().unwrap_or_default().contains(char::is_alphanumeric));
        if is_all_cells {
            *self = tried;
            return written;
        }
        if written != name {
            self.notes.push(Note::TargetHoldsCell { name: name.into(), written });
        }
        name.into()
    }

    fn text(&mut self, role: Role, text: &str, label: &str) -> String {
        if matches!(role, Role::Setting | Role::Locator | Role::Ordinal | Role::YesOrNo) {
            return text.into();
        }
        self.whole(text, label).unwrap_or_else(|| match role {
            Role::Address | Role::AddressPattern => self.in_url(text),
            Role::Target | Role::End | Role::Name => self.in_name(text),
            _ => self.in_parts(text),
        })
    }

    /// Yes and no are too common to go by the value alone.
    fn tick(&mut self, step: &mut Map<String, Value>, label: &str) {
        let checked = step.get("checked") != Some(&json!(false));
        let fits =
            |(column, cell): &&(String, String)| is_about(column, label) && value::yes_or_no(cell) == Ok(checked);
        let fitting = self.cells.iter().filter(fits).map(|(column, _)| (column.clone(), placeholder(column))).collect();
        step.extend(self.choose(fitting, label).map(|placeholder| ("checked".into(), json!(placeholder))));
    }

    /// Several choices may be one cell, with a sign between them.
    fn split(&mut self, step: &mut Map<String, Value>, label: &str) -> Option<()> {
        let name = ["option", "files"].into_iter().find(|name| step.get(*name).is_some_and(Value::is_array))?;
        let mut chosen: Vec<_> = step[name].as_array()?.iter().filter_map(Value::as_str).collect();
        chosen.sort_unstable();
        let is_cut_by = |cell: &str, separator: &str| {
            let mut pieces: Vec<_> = cell.split(separator).map(str::trim).collect();
            pieces.sort_unstable();
            pieces.len() > 1 && pieces == chosen
        };
        let separator = SEPARATORS.iter().find(|sign| self.cells.iter().any(|(_, cell)| is_cut_by(cell, sign)))?;
        let fitting = self.cells.iter().filter(|(_, cell)| is_cut_by(cell, separator));
        let written = self.choose(fitting.map(|(column, _)| (column.clone(), placeholder(column))).collect(), label)?;
        step.extend([(name.into(), json!(written)), ("split".into(), json!(separator))]);
        Some(())
    }

    pub fn generalise(&mut self, PastAction { step, rows, label, column, .. }: &PastAction) -> Map<String, Value> {
        let (mut step, action) = (step.clone(), step["action"].as_str().unwrap_or_default());
        let is_cell =
            |row: &&String| self.cells.iter().any(|(_, cell)| cell == *row || position_of(cell, row).is_some());
        step.extend(rows.iter().find(is_cell).map(|row| ("within".into(), json!(row))));
        let named = ["target", "name", "css"].iter().find_map(|name| step.get(*name)?.as_str());
        let label = label.as_deref().or(named).unwrap_or_default().to_owned();
        if let Some(column) = column {
            let given = ["value", "option", "checked", "files"].into_iter().find(|name| step.contains_key(*name));
            step.insert(given.unwrap_or("target").into(), json!(placeholder(column)));
            self.used.push(column.clone());
            return step;
        }
        if self.split(&mut step, &label).is_some() {
            return step;
        }
        // A field's label stays, even where a cell happens to read like it.
        let names_field =
            step.keys().any(|name| matches!(Role::of(action, name), Role::Value | Role::Choices)) || action == "select";
        for (role, value) in step.iter_mut().map(|(name, value)| (Role::of(action, name), value)) {
            if names_field && matches!(role, Role::Target | Role::Name) {
                continue;
            }
            let items = match value {
                Value::Array(items) => &mut items[..],
                value => std::slice::from_mut(value),
            };
            for item in items {
                if let Value::String(text) = item {
                    *text = self.text(role, text, &label);
                }
            }
        }
        if step["action"] == "check" {
            self.tick(&mut step, &label);
        }
        step
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_use_of_a_cell_becomes_its_placeholder_and_nothing_else_does() {
        let example =
            json!({"Code": "C 1", "Count": 1, "Price": 1, "Since": "2026-03-19", "Active": "否", "Town": "City"});
        let mut example = Example::new(example.as_object().unwrap());
        for (action, mut done, mut drafted) in [
            (
                "navigate",
                json!({"url": "http://127.0.0.1:1/c11?q=C+1&1=x"}),
                json!({"url": "http://127.0.0.1:1/c11?q={{Code}}&1=x"}),
            ),
            ("fill", json!({"target": "Price:", "value": "1"}), json!({"target": "Price:", "value": "{{Price}}"})),
            (
                "fill",
                json!({"target": "Day", "value": "19/03/2026"}),
                json!({"target": "Day", "value": "{{Since|%d/%m/%Y}}"}),
            ),
            (
                "select",
                json!({"target": "City", "option": ["City"]}),
                json!({"target": "City", "option": ["{{Town}}"]}),
            ),
            ("wait", json!({"text": "C 1 added after C 12"}), json!({"text": "{{Code}} added after C 12"})),
            (
                "check",
                json!({"target": "Active", "checked": false}),
                json!({"target": "Active", "checked": "{{Active}}"}),
            ),
            ("click", json!({"target": "C 1 - City"}), json!({"target": "{{Code}} - {{Town}}"})),
        ] {
            (done["action"], drafted["action"]) = (json!(action), json!(action));
            let past = PastAction { step: done.as_object().unwrap().clone(), ..PastAction::default() };
            assert_eq!(json!(example.generalise(&past)), drafted);
        }
        let columns = vec!["Count".into(), "Price".into()];
        let by_label = Note::Alike { columns, taken: "Price".into(), label: "Price:".into(), is_named: true };
        assert_eq!((example.unused(), example.notes), (vec!["Count".into()], vec![by_label]));
    }
}
