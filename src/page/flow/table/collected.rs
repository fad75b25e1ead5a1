//! The rows that have been read so far.

use crate::{
    error::{Error, Result},
    page::script::answers::ScannedRow,
    text,
};

#[derive(Default)]
pub struct Collected {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// For each row, the addresses in its cells, where those were asked for.
    links: Vec<Vec<String>>,
    pub bytes: usize,
}

impl Collected {
    pub fn add(&mut self, ScannedRow { cells, links, .. }: ScannedRow) {
        self.bytes += cells.iter().chain(&links).map(String::len).sum::<usize>();
        self.rows.push(cells);
        self.links.push(links);
    }

    /// The places of the columns with these names, in that order.
    pub fn places_of(&self, names: &[String]) -> Result<Vec<usize>> {
        let tidy = |name: &str| text::squeeze(name).to_lowercase();
        let place = |name: &String| {
            let found = self
                .columns
                .iter()
                .position(|own| own == name)
                .or_else(|| self.columns.iter().position(|own| tidy(own) == tidy(name)));
            found.ok_or_else(|| {
                let known: Vec<_> =
                    self.columns.iter().filter(|own| !own.is_empty()).map(|own| text::quote(own)).collect();
                Error::invalid(
                    "columns",
                    format!(
                        "there is no {}. The table has {}.",
                        text::quote(name),
                        text::shorten(&known.join(", "), 1000)
                    ),
                )
            })
        };
        names.iter().map(place).collect()
    }

    /// Keeps the `wanted` columns, or else those that hold any text, each followed by its addresses if it has any.
    /// Names the unnamed, and gives every row the same cells.
    pub fn tidy(&mut self, wanted: &[String]) {
        let has_text =
            |rows: &[Vec<String>], at: usize| rows.iter().any(|row| row.get(at).is_some_and(|cell| !cell.is_empty()));
        let width = self.rows.iter().map(Vec::len).fold(self.columns.len(), usize::max);
        self.columns.resize(width, String::new());
        let filled = (0..width).filter(|&at| !self.columns[at].is_empty() || has_text(&self.rows, at)).collect();
        let kept: Vec<usize> = self.places_of(wanted).ok().filter(|places| !places.is_empty()).unwrap_or(filled);
        let kept: Vec<_> = kept.into_iter().map(|at| (at, has_text(&self.links, at))).collect();
        for (row, links) in self.rows.iter_mut().zip(std::mem::take(&mut self.links)) {
            let cell = |cells: &[String], at: usize| cells.get(at).cloned().unwrap_or_default();
            let cells =
                kept.iter().flat_map(|&(at, has_links)| [Some(cell(row, at)), has_links.then(|| cell(&links, at))]);
            *row = cells.flatten().collect();
        }
        let names = kept.iter().enumerate().flat_map(|(nth, &(at, has_links))| {
            let name = Some(self.columns[at].clone())
                .filter(|name| !name.is_empty())
                .unwrap_or_else(|| format!("column {}", nth + 1));
            [Some(name.clone()), has_links.then(|| format!("{name} link"))]
        });
        self.columns = names.flatten().collect();
    }
}
