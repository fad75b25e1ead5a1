//! Turns a person's deeds into actions, as a model would have done them: a value that is a cell is written as that cell.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::{
    demonstration::Deed,
    example::{DATE_FORMATS, Example, SEPARATORS, is_about, position_of},
    history::{PastAction, parameters_for},
    shown_row::ShownRow,
};
use crate::{
    jobs::{definition::value, report::notes::Note},
    page::{
        Date,
        recording::{Aim, FieldKind, FieldValue, Manner, What},
    },
    secrets::MASK,
    text,
};

/// What stands between the steps of a path, as controls show one.
const PATH_MARKS: [char; 4] = ['/', '>', '›', '→'];

/// Every line's cells in one, since a value may be of any line.
pub struct Cells<'a> {
    row: &'a ShownRow,
    all: Example,
}

/// Without the flags and other pictures that a list may put before its options.
fn plain(option: &str) -> String {
    let is_picture = |c| matches!(c, '\u{2190}'..'\u{2c00}' | '\u{1f000}'..'\u{20000}');
    text::squeeze(option.trim_matches(|c: char| c.is_whitespace() || is_picture(c))).to_lowercase()
}

fn pieces<'t>(text: &'t str, separator: &str) -> Vec<&'t str> {
    text.split(separator).map(str::trim).filter(|piece| !piece.is_empty()).collect()
}

pub fn aimed(action: &str, aim: Option<&Aim>) -> PastAction {
    let mut step = Map::from_iter([("action".into(), json!(action))]);
    let Some(aim) = aim else { return PastAction { step, ..PastAction::default() } };
    let parameters = aim.target.as_ref().map_or(vec![("target", json!(aim.label))], |found| {
        let within = found.rows.first().map(|row| ("within", json!(row)));
        parameters_for(&found.locator)
            .into_iter()
            .chain(within)
            .chain(found.nth.map(|nth| ("nth", json!(nth))))
            .collect()
    });
    step.extend(parameters.into_iter().map(|(name, value)| (name.into(), value)));
    let rows = aim.target.as_ref().map(|found| found.rows.clone()).unwrap_or_default();
    PastAction { step, rows, label: Some(aim.label.clone()), ..PastAction::default() }
}

impl<'a> Cells<'a> {
    pub fn of(row: &'a ShownRow) -> Self {
        Self { row, all: Example { cells: row.lines.concat(), ..Example::default() } }
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.all.cells.iter().map(|(_, cell)| cell.as_str()).filter(|cell| !cell.is_empty())
    }

    /// A field with a calendar takes any date as 2026-03-09. Another gets it as the person typed it.
    fn typed(&self, field: &FieldValue) -> Option<String> {
        let text = field.values.first()?;
        let cell = self.all.cell_spelt(text)?;
        let Some(date) = value::date(cell).ok().filter(|_| Date::read(text).is_some()) else {
            return Some(cell.into());
        };
        let mut spellings = DATE_FORMATS.iter().filter_map(|format| value::format_date(date, format));
        let is_day = date.time() == chrono::NaiveTime::MIN;
        match field.kind {
            FieldKind::Date if is_day => spellings.next(),
            _ => spellings.find(|spelling| spelling == text).or(Some(cell.into())),
        }
    }

    fn option(&self, option: &str) -> Option<&str> {
        self.texts().find(|cell| plain(cell) == plain(option)).or_else(|| self.all.cell_spelt(option))
    }

    /// A path in one cell, or a path of which each step is a cell.
    fn path_of_cells(&self, steps: &[&str]) -> Option<String> {
        let is_path = |cell: &&str| cell.split(PATH_MARKS).map(plain).eq(steps.iter().map(|step| plain(step)));
        let cells = || steps.iter().map(|step| self.option(step)).collect::<Option<Vec<_>>>();
        self.texts().find(is_path).map(String::from).or_else(|| Some(cells()?.join(" > "))).filter(|_| steps.len() > 1)
    }

    /// The way to an option in a tree or a cascader. The next row's may be in a branch that is not open.
    fn path(&self, field: &FieldValue) -> Option<String> {
        let [shown] = &field.values[..] else { return None };
        let shown: Vec<_> = shown.split(PATH_MARKS).map(str::trim).collect();
        let leaf = *shown.last()?;
        let in_tree: Vec<_> = field.ancestry.iter().map(String::as_str).chain([leaf]).collect();
        let as_pressed = || {
            let steps: Vec<_> = field.path.iter().map(|step| self.option(step).unwrap_or(step)).collect();
            let leads_there = steps.len() > 1 && field.path.last().map(|last| plain(last)) == Some(plain(leaf));
            (leads_there && self.option(leaf).is_some()).then(|| steps.join(" > "))
        };
        self.path_of_cells(&in_tree).or_else(|| self.path_of_cells(&shown)).or_else(as_pressed)
    }

    /// One cell, one cell that holds several choices, or a path of cells.
    fn chosen(&self, field: &FieldValue) -> Option<Value> {
        if let Some(path) = self.path(field) {
            return Some(json!(path));
        }
        let shown = field.values.join(", ");
        let is_shown = |piece: &&str| {
            let is_held =
                SEPARATORS.iter().any(|sign| pieces(&shown, sign).iter().any(|each| plain(each) == plain(piece)));
            is_held
                || field.values.iter().any(|each| plain(each) == plain(piece))
                || (shown.contains('+') && field.picked.iter().any(|each| each == piece))
        };
        let cuts = self.texts().flat_map(|cell| SEPARATORS.map(|sign| pieces(cell, sign)));
        let several = cuts.filter(|cut| cut.len() > 1 && cut.iter().all(is_shown)).max_by_key(Vec::len);
        // A control may show another line of the option that was pressed.
        let last_picked = field.picked.iter().rev().take(2).filter(|_| field.values.len() == 1 && !field.takes_several);
        self.option(&shown)
            .map(|cell| json!(cell))
            .or(several.map(|cut| json!(cut)))
            .or_else(|| last_picked.filter_map(|option| self.option(option)).next().map(|cell| json!(cell)))
    }

    /// The step's action, the parameter that it gives, and that as a cell if it is one.
    fn given(&self, field: &FieldValue) -> (&'static str, &'static str, Option<Value>) {
        let first = field.values.first().map_or("", String::as_str);
        match field.kind {
            FieldKind::Choice => ("select", "option", self.chosen(field)),
            FieldKind::Radio => ("check", "target", self.option(first).map(|cell| json!(cell))),
            FieldKind::Toggle => {
                let says_so = |(column, cell): &(String, String)| {
                    is_about(column, &field.aim.label) && value::yes_or_no(cell) == Ok(first == "true")
                };
                ("check", "checked", self.all.cells.iter().any(says_so).then(|| json!(first == "true")))
            }
            FieldKind::Files => {
                let path_of = |name: &String| {
                    self.texts()
                        .flat_map(|cell| pieces(cell, ";"))
                        .find(|path| path.rsplit(['/', '\\']).next() == Some(name))
                };
                (
                    "upload",
                    "files",
                    field.values.iter().map(path_of).collect::<Option<Vec<_>>>().map(|paths| json!(paths)),
                )
            }
            _ => ("fill", "value", self.typed(field).map(|text| json!(text))),
        }
    }

    pub fn holds_cell(&self, deed: &Deed) -> bool {
        deed.value().is_some_and(|field| !field.is_untouched && self.given(field).2.is_some())
    }

    /// None for a field that the job can leave alone.
    fn of_value(&self, field: &FieldValue, notes: &mut Vec<Note>) -> Option<PastAction> {
        let (action, name, cell) = self.given(field);
        let label = field.aim.label.clone();
        if field.values == [MASK] {
            notes.push(Note::Password { label });
            return None;
        }
        let as_entered = match field.kind {
            FieldKind::Toggle => json!(field.values == ["true"]),
            FieldKind::Choice | FieldKind::Files if field.values.len() != 1 => json!(field.values),
            _ => json!(field.values.concat()),
        };
        let is_blank =
            |(column, cell): &&(String, String)| cell.is_empty() && value::folded(column) == value::folded(&label);
        let blank =
            self.row.lines[0].iter().find(is_blank).filter(|_| cell.is_none() && field.kind != FieldKind::Radio);
        if field.values == field.before && cell.is_none() && blank.is_none() {
            return None;
        }
        let mut past = aimed(action, Some(&field.aim));
        if field.kind != FieldKind::Radio || cell.is_some() && past.step.contains_key("target") {
            past.step.insert(name.into(), cell.unwrap_or(as_entered));
        }
        past.column = blank.filter(|_| field.values == field.before).map(|(column, _)| column.clone());
        Some(past)
    }

    /// One for each deed, or None where that needs no step.
    pub fn actions(&self, deeds: &[Deed], notes: &mut Vec<Note>) -> Vec<Option<PastAction>> {
        let action_of = |(at, deed): (usize, &Deed)| {
            let mut past = match &deed.what {
                What::Value(field) => self.of_value(field, notes)?,
                What::Press(press) => {
                    let mut past = aimed(if press.key.is_some() { "press" } else { "click" }, press.aim.as_ref());
                    past.step.extend(press.key.clone().map(|key| ("key".into(), json!(key))));
                    past.step.extend(match press.manner {
                        Manner::Plain => None,
                        Manner::Double => Some(("count".into(), json!(2))),
                        Manner::Right => Some(("button".into(), json!("right"))),
                    });
                    let is_new_tab = |next: &Deed| deeds[..=at].iter().all(|earlier| earlier.tab != next.tab);
                    past.step.extend(deeds.get(at + 1).is_some_and(is_new_tab).then(|| ("follow".into(), json!(true))));
                    past
                }
                What::Hover(aim) => aimed("hover", Some(aim)),
                What::Said(_) | What::Finish => return None,
            };
            notes.extend(
                deed.what
                    .aim()
                    .filter(|aim| aim.target.is_none())
                    .map(|aim| Note::NoTarget { label: aim.label.clone() }),
            );
            (past.url, past.sent) = (deed.url.clone(), deed.requests.clone().map(|at| at as u64).collect());
            Some(past)
        };
        deeds.iter().enumerate().map(action_of).collect()
    }

    /// The columns that an action gives.
    pub fn columns_of(&self, past: &PastAction) -> Vec<String> {
        let mut tried = self.all.clone();
        tried.generalise(past);
        tried.used
    }

    /// Ticks whose names are the pieces of one cell become one step.
    fn join_ticks(&self, done: &mut Vec<(Deed, PastAction)>) {
        let is_tick = |(deed, past): &(Deed, PastAction), name: &str| {
            deed.value().is_some_and(|field| {
                field.kind == FieldKind::Toggle && field.values == ["true"] && plain(&field.aim.label) == plain(name)
            }) && past.step.contains_key("target")
        };
        for (column, cell) in &self.row.lines[0] {
            let separator = self.row.separator_in(column).unwrap_or(";");
            let names = pieces(cell, separator);
            let places: Option<Vec<_>> =
                names.iter().map(|name| done.iter().position(|each| is_tick(each, name))).collect();
            let Some(first) = places.as_ref().and_then(|places| places.iter().min().copied()) else { continue };
            let past = &mut done[first].1;
            past.step.shift_remove("checked");
            past.step.insert("split".into(), json!(separator));
            past.column = Some(column.clone());
            let mut at = 0..;
            done.retain(|_| {
                at.next().is_none_or(|at| at == first || !places.iter().flatten().any(|place| *place == at))
            });
        }
    }

    /// The shown row may have one choice where others have several. Few lists say that they take several.
    fn separator_for(&self, column: &str, field: &FieldValue) -> Option<&'static str> {
        let options: HashSet<_> = field.offered.iter().chain(&field.values).map(|option| plain(option)).collect();
        let cells: HashSet<_> = self.row.column(column).map(plain).collect();
        let cuts_into_options = |sign: &&str| {
            let is_option = |piece: &&str| options.contains(*piece) || cells.contains(*piece);
            let several = cells.iter().filter(|cell| !options.contains(*cell)).map(|cell| pieces(cell, sign));
            several.filter(|cut| cut.len() > 1).any(|cut| cut.iter().all(is_option))
        };
        let is_path = !field.ancestry.is_empty() || field.values.iter().any(|value| value.contains(PATH_MARKS));
        let by_options = SEPARATORS.into_iter().find(cuts_into_options).filter(|_| !is_path);
        by_options.or_else(|| self.row.separator_in(column).filter(|_| field.takes_several))
    }

    /// Decides on the values that are no cell, and the fields that were left as they were.
    pub fn settle(&self, mut done: Vec<(Deed, PastAction)>, notes: &mut Vec<Note>) -> Vec<PastAction> {
        self.join_ticks(&mut done);
        let is_untouched = |deed: &Deed| deed.value().is_some_and(|field| field.values == field.before);
        let touched = done.iter().filter(|(deed, _)| deed.value().is_some() && !is_untouched(deed));
        let mut used: Vec<_> = touched.flat_map(|(_, past)| self.columns_of(past)).collect();
        let mut actions = Vec::new();
        for (deed, mut past) in done {
            let (Some(field), columns) = (deed.value(), self.columns_of(&past)) else {
                actions.push(past);
                continue;
            };
            let (label, entered) = (field.aim.label.clone(), field.values.join(", "));
            let is_own = |column: &String| {
                !used.contains(column) && (field.kind == FieldKind::Radio || is_about(column, &label))
            };
            if is_untouched(&deed) && !columns.iter().any(is_own) {
                continue;
            }
            let mut free = self.row.lines[0].iter().filter(|(column, _)| !used.contains(column));
            if columns.is_empty() && field.kind == FieldKind::Toggle {
                let fitting: Vec<_> = free
                    .filter(|(_, cell)| !cell.is_empty() && value::yes_or_no(cell) == Ok(entered == "true"))
                    .collect();
                past.column = (fitting.len() == 1).then(|| fitting[0].0.clone());
                notes
                    .push(past.column.clone().map_or(Note::Fixed { label: label.clone(), value: entered }, |column| {
                        Note::TakenFor { column, label }
                    }));
            } else if columns.is_empty() {
                let is_part = self.texts().any(|cell| position_of(cell, &entered).is_some());
                past.column = free
                    .find(|(column, _)| !is_part && field.kind != FieldKind::Radio && is_about(column, &label))
                    .map(|(column, _)| column.clone());
                notes.push(match past.column.clone() {
                    Some(column) => Note::Differs { column, label, entered },
                    None => Note::Fixed { label, value: entered },
                });
            }
            let columns = self.columns_of(&past);
            if let ([column], FieldKind::Choice | FieldKind::Files) = (&columns[..], field.kind)
                && !past.step.contains_key("split")
            {
                past.step.extend(self.separator_for(column, field).map(|sign| ("split".into(), json!(sign))));
            }
            used.extend(columns);
            actions.push(past);
        }
        actions
    }
}
