//! A row and its cells, as their owner sees them.

use crate::{
    error::{Code, Result},
    text,
};

pub const MAX_ROWS: usize = 100_000;
pub const MAX_COLUMNS: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    pub text: String,
    /// How it was read for the keys of a ledger in format 1, where that differs.
    pub former: Option<Box<str>>,
}

#[derive(Debug, Default)]
pub struct Row {
    pub number: usize,
    /// Without the blank ones at its end.
    pub cells: Vec<Cell>,
    pub is_hidden: bool,
    /// One of its cells is merged with the one above.
    pub is_merged_up: bool,
}

fn tidy(text: &str) -> String {
    text.trim().replace("\r\n", "\n")
}

impl Cell {
    pub fn new(text: &str) -> Self {
        Self { text: tidy(text), former: None }
    }

    pub fn formerly(self, former: &str) -> Self {
        Self { former: Some(tidy(former)).filter(|former| *former != self.text).map(Into::into), ..self }
    }

    pub fn former_text(&self) -> &str {
        self.former.as_deref().unwrap_or(&self.text)
    }

    pub fn of_export(written: &str) -> Self {
        text::inside_text_formula(written).map_or_else(|| Self::new(written), |text| Self::new(&text).formerly(written))
    }
}

pub fn too_wide(number: usize) -> crate::error::Error {
    Code::TooLarge
        .because(format!("rows: row {number} has over {MAX_COLUMNS} columns. Delete those that the job does not need."))
}

pub fn too_long() -> crate::error::Error {
    Code::TooLarge.because(format!("rows: there are over {MAX_ROWS}. Split the file."))
}

impl Row {
    pub fn new(number: usize, mut cells: Vec<Cell>) -> Result<Self> {
        cells.truncate(cells.iter().rposition(|cell| !cell.text.is_empty()).map_or(0, |last| last + 1));
        if cells.len() > MAX_COLUMNS { Err(too_wide(number)) } else { Ok(Self { number, cells, ..Self::default() }) }
    }

    pub fn text(&self, at: usize) -> &str {
        self.cells.get(at).map_or("", |cell| &cell.text)
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| cell.text.as_str())
    }
}
