//! A text with `{{Column}}` placeholders. It is read once, so what a cell holds is never a placeholder.

use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDateTime;

use super::value::{self, BadCell, Flaw};

/// What steps have kept, by the name of its column in the results.
pub type Kept = BTreeMap<String, String>;

/// The names that a job has used so far, as its file is read from the top.
#[derive(Default)]
pub struct Names {
    pub columns: Vec<String>,
    pub kept: Vec<String>,
    /// The columns that are used outside any `for_each`.
    pub of_head: BTreeSet<usize>,
    pub is_in_lines: bool,
    pub has_lines: bool,
}

impl Names {
    pub fn column(&mut self, name: &str) -> usize {
        let known = self.columns.iter().position(|known| value::folded(known) == value::folded(name));
        let at = known.unwrap_or(self.columns.len());
        self.columns.extend(known.is_none().then(|| name.trim().into()));
        self.of_head.extend((!self.is_in_lines).then_some(at));
        at
    }

    pub fn keep(&mut self, name: &str) {
        if !self.kept.iter().any(|kept| kept == name) {
            self.kept.push(name.into());
        }
    }
}

/// What a step's placeholders stand for.
#[derive(Clone, Copy)]
pub struct Values<'a> {
    /// One for each of the job's columns.
    pub cells: &'a [String],
    /// From 1, inside a `for_each`.
    pub line: usize,
    pub kept: &'a Kept,
}

#[derive(PartialEq)]
enum Source {
    Column(usize),
    Kept,
    LineNumber { first: usize },
}

pub struct Placeholder {
    pub name: String,
    source: Source,
    date_format: Option<String>,
}

enum Piece {
    Text(String),
    Cell(Placeholder),
}

pub struct Template {
    /// As the file has it.
    pub written: String,
    pieces: Vec<Piece>,
}

/// A column as a job's file writes it: `{{Name}}`.
pub fn placeholder(column: &str) -> String {
    format!("{{{{{column}}}}}")
}

impl Placeholder {
    fn parse(inside: &str, names: &mut Names) -> Result<Self, String> {
        let (name, format) = match inside.rsplit_once('|') {
            Some((name, format)) if format.contains('%') => (name.trim(), Some(format.trim())),
            _ => (inside.trim(), None),
        };
        if let Some(bad) = format.filter(|format| value::format_date(NaiveDateTime::default(), format).is_none()) {
            return Err(format!("has {}, which is no date format such as %d/%m/%Y", value::quoted(bad)));
        }
        let kept = names.kept.iter().find(|kept| value::folded(kept) == value::folded(name)).cloned();
        let source = match name {
            "" => return Err("has a placeholder that names no column".into()),
            "#" if names.is_in_lines => Source::LineNumber { first: 1 },
            "#0" if names.is_in_lines => Source::LineNumber { first: 0 },
            _ if kept.is_some() => Source::Kept,
            _ => Source::Column(names.column(name)),
        };
        Ok(Self { name: kept.unwrap_or(name.into()), source, date_format: format.map(Into::into) })
    }

    pub fn column(&self) -> Option<usize> {
        if let Source::Column(at) = self.source { Some(at) } else { None }
    }

    pub fn is_line_number(&self) -> bool {
        matches!(self.source, Source::LineNumber { .. })
    }

    /// None where it was not kept.
    pub fn cell_in(&self, values: Values) -> Option<String> {
        match self.source {
            Source::Column(at) => Some(values.cells.get(at).cloned().unwrap_or_default()),
            Source::Kept => values.kept.get(&self.name).filter(|kept| !kept.is_empty()).cloned(),
            Source::LineNumber { first } => Some((values.line + first).saturating_sub(1).to_string()),
        }
    }

    pub fn blame(&self, values: Values, flaw: Flaw) -> BadCell {
        BadCell { column: self.name.clone(), cell: self.cell_in(values).unwrap_or_default(), flaw }
    }

    pub fn text_in(&self, values: Values) -> Result<String, BadCell> {
        let text = || {
            let cell = self.cell_in(values).ok_or(Flaw::NotKept)?;
            value::require_value(&cell)?;
            let Some(format) = self.date_format.as_ref().filter(|_| !cell.is_empty()) else { return Ok(cell) };
            value::format_date(value::date(&cell)?, format).ok_or(Flaw::NoDate)
        };
        text().map_err(|flaw| self.blame(values, flaw))
    }
}

impl Template {
    pub fn parse(written: &str, names: &mut Names) -> Result<Self, String> {
        let (mut pieces, mut text) = (Vec::new(), written);
        while let Some(start) = text.find("{{") {
            // In `{{{Code}}}` the outer braces are text.
            let start = start + text[start + 2..].bytes().take_while(|byte| *byte == b'{').count();
            let (inside, rest) = text[start + 2..].split_once("}}").ok_or("has a {{ that is never closed")?;
            pieces.extend((start > 0).then(|| Piece::Text(text[..start].into())));
            pieces.push(Piece::Cell(Placeholder::parse(inside, names)?));
            text = rest;
        }
        pieces.extend((!text.is_empty()).then(|| Piece::Text(text.into())));
        Ok(Self { written: written.into(), pieces })
    }

    pub fn placeholders(&self) -> impl Iterator<Item = &Placeholder> {
        self.pieces.iter().filter_map(|piece| if let Piece::Cell(cell) = piece { Some(cell) } else { None })
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.placeholders().filter_map(Placeholder::column)
    }

    pub fn has_cells(&self) -> bool {
        self.placeholders().next().is_some()
    }

    /// The placeholder, where it is the whole text.
    pub fn only_cell(&self) -> Option<&Placeholder> {
        self.placeholders().next().filter(|_| self.pieces.len() == 1)
    }

    /// Its column, or else the whole text.
    pub fn name(&self) -> &str {
        self.only_cell().map_or(&self.written, |cell| &cell.name)
    }

    pub fn fill_with<E>(&self, text_of: impl Fn(&Placeholder) -> Result<String, E>) -> Result<String, E> {
        let text = |piece: &Piece| match piece {
            Piece::Text(text) => Ok(text.clone()),
            Piece::Cell(cell) => text_of(cell),
        };
        self.pieces.iter().map(text).collect()
    }

    pub fn fill(&self, values: Values) -> Result<String, BadCell> {
        self.fill_with(|cell| cell.text_in(values))
    }

    /// For a text that names something. With a blank in it, it would name something else.
    pub fn fill_name(&self, values: Values) -> Result<String, BadCell> {
        self.fill_with(|cell| {
            Some(cell.text_in(values)?).filter(|text| !text.is_empty()).ok_or_else(|| cell.blame(values, Flaw::Blank))
        })
    }

    /// The steps of a path such as `{{Province}} > {{City}}`. A `>` in a cell divides nothing.
    pub fn fill_path(&self, values: Values) -> Result<Vec<String>, BadCell> {
        self.fill_name(values)?;
        let (mut path, mut step) = (Vec::new(), String::new());
        for piece in &self.pieces {
            match piece {
                Piece::Cell(cell) => step += &cell.text_in(values)?,
                Piece::Text(text) => text.chars().for_each(|c| match c {
                    '>' => path.push(std::mem::take(&mut step)),
                    _ => step.push(c),
                }),
            }
        }
        Ok(path.iter().chain([&step]).map(|step| step.trim().to_owned()).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled<T>(
        text: &str,
        cells: [&str; 2],
        fill: fn(&Template, Values) -> Result<T, BadCell>,
    ) -> Result<T, BadCell> {
        let mut names = Names {
            columns: vec!["A".into(), "B".into()],
            kept: vec!["K".into()],
            is_in_lines: true,
            ..Names::default()
        };
        fill(
            &Template::parse(text, &mut names).unwrap(),
            Values { cells: &cells.map(String::from), line: 3, kept: &Kept::new() },
        )
    }

    #[test]
    fn a_cell_is_never_read_as_a_placeholder_or_a_path() {
        assert_eq!(filled("{{ a }} and {{{B}}}", ["{{B}}", "b"], Template::fill).unwrap(), "{{B}} and {b}");
        assert_eq!(filled("{{A}} > x{{B}}", ["1 > 2", "3"], Template::fill_path).unwrap(), ["1 > 2", "x3"]);
        assert_eq!(
            filled("{{A|%d/%m/%Y}} {{#}} {{#0}}", ["2026-03-09", ""], Template::fill).unwrap(),
            "09/03/2026 3 2"
        );
    }

    #[test]
    fn flaws_name_their_column() {
        for (text, cell, column, flaw) in [
            ("Order {{B}}", "", "B", Flaw::Blank),
            ("{{A}}", "#N/A", "A", Flaw::SheetError),
            ("{{A}}", "1.10101E+17", "A", Flaw::LostDigits),
            ("{{k}}", "", "K", Flaw::NotKept),
        ] {
            let expected = BadCell { column: column.into(), cell: cell.into(), flaw };
            assert_eq!(filled(text, [cell, ""], Template::fill_name), Err(expected));
        }
        for bad in ["{{A", "{{ }}", "{{A|%Q}}"] {
            assert!(Template::parse(bad, &mut Names::default()).is_err(), "{bad}");
        }
    }
}
