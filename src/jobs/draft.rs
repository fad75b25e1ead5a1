//! Turns the actions that entered one row into steps for any row, by putting placeholders where its cells were.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};

use super::{cells, history::PastAction};
use crate::{output::job::Draft, text};

const DATE_FORMATS: [&str; 16] = [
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
/// What is written or chosen. A cell may be all of it, or a part.
const VALUES: [&str; 11] =
    ["value", "text", "option", "label", "new", "files", "file", "prompt_text", "gone", "until", "within"];
/// What names a control. Only a whole cell counts, since "Save" would otherwise be found in "Save as".
const NAMES: [&str; 5] = ["target", "name", "from", "to", "old"];
/// A shorter cell inside a longer text is taken for chance.
const MIN_PART_CHARS: usize = 2;

struct Example {
    /// Each column with its cell, the longest cell first.
    cells: Vec<(String, String)>,
    used: Vec<String>,
    notes: Vec<String>,
}

fn placeholder(column: &str) -> String {
    format!("{{{{{column}}}}}")
}

fn is_about(column: &str, label: &str) -> bool {
    let (column, label) = (cells::folded(column), cells::folded(label));
    !label.is_empty() && (label.contains(&column) || column.contains(label.trim_end_matches([':', '：', '*', ' '])))
}

/// Where `text` has `cell` as whole words or numbers.
fn position_of(cell: &str, text: &str) -> Option<usize> {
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
    /// Of several columns that fit, the one called like the field, or else one that is not used yet.
    fn choose(&mut self, fitting: Vec<(String, String)>, label: &str) -> Option<String> {
        let (column, written) =
            fitting.iter().min_by_key(|(column, _)| (!is_about(column, label), self.used.contains(column)))?;
        if fitting.len() > 1 && !is_about(column, label) {
            let all: Vec<_> = fitting.iter().map(|(column, _)| column.as_str()).collect();
            self.notes.push(format!("{} are alike in the example, so check each use of {written}.", all.join(" and ")));
        }
        self.used.push(column.clone());
        Some(written.clone())
    }

    fn whole(&mut self, text: &str, label: &str) -> Option<String> {
        let equal = self.cells.iter().filter(|(_, cell)| !cell.is_empty() && cell == text.trim());
        let equal = equal.map(|(column, _)| (column.clone(), placeholder(column))).collect();
        let as_date = |(column, cell): &(String, String)| {
            let date = cells::date(cell).ok()?;
            let format =
                DATE_FORMATS.iter().find(|format| cells::format_date(date, format).as_deref() == Some(text))?;
            Some((
                column.clone(),
                placeholder(&format!("{column}|{format}")),
                date.format("%d").to_string() == date.format("%m").to_string(),
            ))
        };
        let dates: Vec<_> = self.cells.iter().filter_map(as_date).collect();
        self.choose(equal, label).or_else(|| {
            let unsure = dates.iter().filter(|(.., has_day_like_month)| *has_day_like_month);
            self.notes.extend(unsure.map(|(_, written, _)| format!("Check the order of day and month in {written}.")));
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

    fn text(&mut self, parameter: &str, text: &str, label: &str) -> String {
        let is_known = parameter == "url" || VALUES.contains(&parameter) || NAMES.contains(&parameter);
        match is_known.then(|| self.whole(text, label)).flatten() {
            Some(placeholder) => placeholder,
            None if parameter == "url" => self.in_url(text),
            None if VALUES.contains(&parameter) => self.in_parts(text),
            None => text.into(),
        }
    }

    /// Yes and no are too common to go by the value alone.
    fn tick(&mut self, step: &mut Map<String, Value>, label: &str) {
        let checked = step.get("checked") != Some(&json!(false));
        let fits =
            |(column, cell): &&(String, String)| is_about(column, label) && cells::yes_or_no(cell) == Ok(checked);
        let fitting = self.cells.iter().filter(fits).map(|(column, _)| (column.clone(), placeholder(column))).collect();
        step.extend(self.choose(fitting, label).map(|placeholder| ("checked".into(), json!(placeholder))));
    }

    fn generalise(&mut self, PastAction { mut step, rows, .. }: PastAction) -> Map<String, Value> {
        let is_cell =
            |row: &&String| self.cells.iter().any(|(_, cell)| cell == *row || position_of(cell, row).is_some());
        step.extend(rows.iter().find(is_cell).map(|row| ("within".into(), json!(row))));
        let label =
            ["target", "name", "css"].iter().find_map(|name| step.get(*name)?.as_str()).unwrap_or_default().to_owned();
        // A field's label stays, even where a cell happens to read like it.
        let names_field = ["value", "option", "label", "files"].iter().any(|name| step.contains_key(*name));
        for (parameter, value) in step.iter_mut().filter(|(name, _)| !names_field || !NAMES.contains(&name.as_str())) {
            let items = match value {
                Value::Array(items) => &mut items[..],
                value => std::slice::from_mut(value),
            };
            for item in items {
                if let Value::String(text) = item {
                    *text = self.text(parameter, text, &label);
                }
            }
        }
        if step["action"] == "check" {
            self.tick(&mut step, &label);
        }
        step
    }
}

pub fn draft(actions: Vec<PastAction>, example: &Map<String, Value>) -> Draft {
    let cell = |value: &Value| {
        if value.is_null() {
            String::new()
        } else {
            value.as_str().map_or(value.to_string(), |text| text.trim().into())
        }
    };
    let mut cells: Vec<_> = example.iter().map(|(column, value)| (text::squeeze(column), cell(value))).collect();
    cells.sort_by_key(|(_, cell)| std::cmp::Reverse(cell.len()));
    let notes =
        actions.iter().enumerate().filter_map(|(at, past)| Some(format!("steps[{at}] {}", past.note?))).collect();
    let mut example = Example { cells, used: Vec::new(), notes };
    let steps: Vec<_> = actions.into_iter().map(|past| example.generalise(past)).collect();
    let Example { cells, used, mut notes } = example;
    let unused: Vec<_> = cells
        .iter()
        .map(|(column, _)| column.as_str())
        .filter(|column| !used.iter().any(|used| used == column))
        .collect();
    if steps.is_empty() {
        notes.push("This client has done nothing yet. Enter one row first.".into());
    } else if !unused.is_empty() {
        notes.push(format!("No step uses these columns: {}.", unused.join(", ")));
    }
    notes.dedup();
    Draft { steps, notes }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_use_of_a_cell_becomes_its_placeholder_and_nothing_else_does() {
        let example =
            json!({"Code": "C 1", "Count": 1, "Price": 1, "Since": "2026-03-19", "Active": "否", "Town": "City"});
        let (done, drafted): (Vec<_>, Vec<_>) = [
            (
                json!({"url": "http://127.0.0.1:1/c11?q=C+1&1=x"}),
                json!({"url": "http://127.0.0.1:1/c11?q={{Code}}&1=x"}),
            ),
            (json!({"target": "Price:", "value": "1"}), json!({"target": "Price:", "value": "{{Price}}"})),
            (json!({"target": "Day", "value": "19/03/2026"}), json!({"target": "Day", "value": "{{Since|%d/%m/%Y}}"})),
            (json!({"target": "City", "option": ["City"]}), json!({"target": "City", "option": ["{{Town}}"]})),
            (json!({"text": "C 1 added after C 12"}), json!({"text": "{{Code}} added after C 12"})),
            (json!({"target": "Active", "checked": false}), json!({"target": "Active", "checked": "{{Active}}"})),
        ]
        .into_iter()
        .unzip();
        let past = |mut step: Value| {
            step["action"] = json!(if step.get("checked").is_some() { "check" } else { "other" });
            PastAction { step: step.as_object().unwrap().clone(), rows: Vec::new(), note: None }
        };
        let Draft { steps, notes } = draft(done.into_iter().map(past).collect(), example.as_object().unwrap());
        assert_eq!(steps, drafted.into_iter().map(|step| past(step).step).collect::<Vec<_>>());
        assert_eq!(notes, ["No step uses these columns: Count."]);
    }
}
