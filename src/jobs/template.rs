//! A text with `{{Column}}` placeholders. It is read once, so what a cell holds is never a placeholder.

use chrono::NaiveDateTime;

use super::cells::{self, Flaw};

/// The columns that a job uses, in the order in which it first names them.
#[derive(Default)]
pub struct Columns(pub Vec<String>);

impl Columns {
    pub fn number_of(&mut self, name: &str) -> usize {
        self.0.iter().position(|known| cells::folded(known) == cells::folded(name)).unwrap_or_else(|| {
            self.0.push(name.trim().into());
            self.0.len() - 1
        })
    }
}

pub struct Placeholder {
    name: String,
    column: usize,
    date_format: Option<String>,
}

pub enum Piece {
    Text(String),
    Cell(Placeholder),
}

pub struct Template(pub Vec<Piece>);

impl Placeholder {
    fn parse(inside: &str, columns: &mut Columns) -> Result<Self, String> {
        let (name, format) = match inside.rsplit_once('|') {
            Some((name, format)) if format.contains('%') => (name, Some(format.trim())),
            _ => (inside, None),
        };
        if name.trim().is_empty() {
            return Err("has a placeholder that names no column".into());
        }
        if let Some(bad) = format.filter(|format| cells::format_date(NaiveDateTime::default(), format).is_none()) {
            return Err(format!("has {}, which is no date format such as %d/%m/%Y", cells::quoted(bad)));
        }
        Ok(Self { name: name.trim().into(), column: columns.number_of(name), date_format: format.map(Into::into) })
    }

    pub fn blame(&self, flaw: impl std::fmt::Display) -> Flaw {
        format!("{} {flaw}.", cells::quoted(&self.name))
    }

    /// `row` has a cell for each of the job's columns.
    pub fn text_in(&self, row: &[&str]) -> Result<String, Flaw> {
        let cell = row.get(self.column).copied().unwrap_or_default();
        cells::require_value(cell).map_err(|flaw| self.blame(flaw))?;
        let Some(format) = self.date_format.as_ref().filter(|_| !cell.is_empty()) else { return Ok(cell.into()) };
        let date = cells::date(cell).map_err(|flaw| self.blame(flaw))?;
        cells::format_date(date, format).ok_or_else(|| self.blame("does not fit its format"))
    }
}

impl Template {
    pub fn parse(mut text: &str, columns: &mut Columns) -> Result<Self, String> {
        let mut pieces = Vec::new();
        while let Some(start) = text.find("{{") {
            // In `{{{Code}}}` the outer braces are text.
            let start = start + text[start + 2..].bytes().take_while(|byte| *byte == b'{').count();
            let (inside, rest) = text[start + 2..].split_once("}}").ok_or("has a {{ that is never closed")?;
            pieces.extend((start > 0).then(|| Piece::Text(text[..start].into())));
            pieces.push(Piece::Cell(Placeholder::parse(inside, columns)?));
            text = rest;
        }
        pieces.extend((!text.is_empty()).then(|| Piece::Text(text.into())));
        Ok(Self(pieces))
    }

    pub fn placeholders(&self) -> impl Iterator<Item = &Placeholder> {
        self.0.iter().filter_map(|piece| if let Piece::Cell(cell) = piece { Some(cell) } else { None })
    }

    pub fn has_cells(&self) -> bool {
        self.placeholders().next().is_some()
    }

    /// The placeholder, where it is the whole text.
    pub fn only_cell(&self) -> Option<&Placeholder> {
        self.placeholders().next().filter(|_| self.0.len() == 1)
    }

    pub fn fill_with(&self, text_of: impl Fn(&Placeholder) -> Result<String, Flaw>) -> Result<String, Flaw> {
        let text = |piece: &Piece| match piece {
            Piece::Text(text) => Ok(text.clone()),
            Piece::Cell(cell) => text_of(cell),
        };
        self.0.iter().map(text).collect()
    }

    pub fn fill(&self, row: &[&str]) -> Result<String, Flaw> {
        self.fill_with(|cell| cell.text_in(row))
    }

    /// For a text that names something. With a blank in it, it would name something else.
    pub fn fill_name(&self, row: &[&str]) -> Result<String, Flaw> {
        self.fill_with(|cell| {
            Some(cell.text_in(row)?).filter(|text| !text.is_empty()).ok_or_else(|| cell.blame("is blank"))
        })
    }

    /// The steps of a path such as `{{Province}} > {{City}}`. A `>` in a cell divides nothing.
    pub fn fill_path(&self, row: &[&str]) -> Result<Vec<String>, Flaw> {
        self.fill_name(row)?;
        let (mut path, mut step) = (Vec::new(), String::new());
        for piece in &self.0 {
            match piece {
                Piece::Cell(cell) => step += &cell.text_in(row)?,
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

    fn template(text: &str) -> Template {
        Template::parse(text, &mut Columns(vec!["A".into(), "B".into()])).unwrap()
    }

    #[test]
    fn a_cell_is_never_read_as_a_placeholder_or_a_path() {
        assert_eq!(template("{{ a }} and {{{B}}}").fill(&["{{B}}", "b"]).unwrap(), "{{B}} and {b}");
        assert_eq!(template("{{A}} > x{{B}}").fill_path(&["1 > 2", "3"]).unwrap(), ["1 > 2", "x3"]);
        assert_eq!(template("{{A|%d/%m/%Y}}").fill(&["2026-03-09", ""]).unwrap(), "09/03/2026");
    }

    #[test]
    fn flaws_name_their_column() {
        assert_eq!(template("Order {{B}}").fill_name(&["", ""]).unwrap_err(), "\"B\" is blank.");
        assert!(template("{{A}}").fill(&["#N/A", ""]).unwrap_err().starts_with("\"A\" holds the spreadsheet's error"));
        for bad in ["{{A", "{{ }}", "{{A|%Q}}"] {
            assert!(Template::parse(bad, &mut Columns::default()).is_err(), "{bad}");
        }
    }
}
