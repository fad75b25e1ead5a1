//! The user's rows again, each with its status. They can be mended and run as they are.

use super::summary::Board;
use crate::{
    client::Client,
    error::Result,
    files::{NewFile, Saved, sheet},
    html::Language,
    jobs::{definition::value::folded, input::sheet::STATUS_COLUMN},
};

const OWN_COLUMNS: [&str; 2] = [STATUS_COLUMN, "job_message"];

pub fn write(board: &Board, file: &NewFile, client: &Client, language: Language) -> Result<Saved> {
    let (sheet, job) = (&board.sheet, &board.job);
    let is_used = |name: &str| job.columns.iter().any(|used| folded(used) == folded(name));
    // Two columns of one name could not be told apart in the next run.
    let heading = |kept: &String| if is_used(kept) { format!("job_{kept}") } else { kept.clone() };
    let added: Vec<_> = OWN_COLUMNS.map(String::from).into_iter().chain(job.kept_columns.iter().map(heading)).collect();
    let width = sheet.rows.iter().map(|row| row.cells.len()).fold(sheet.columns.len(), usize::max);
    let name_of = |at: usize| sheet.columns.get(at).map_or("", String::as_str);
    let is_replaced = |&at: &usize| {
        sheet.status_column.is_some_and(|first| at >= first) && added.iter().any(|name| name == name_of(at))
    };
    let own: Vec<_> = (0..width).filter(|at| !is_replaced(at)).collect();
    let columns: Vec<_> = own.iter().map(|&at| name_of(at).to_owned()).chain(added.clone()).collect();

    let mut rows: Vec<_> = board
        .records
        .iter()
        .enumerate()
        .flat_map(|(at, planned)| planned.record.rows.iter().map(move |&row| (row, at)))
        .collect();
    rows.sort();
    let hidden: Vec<_> = (0..rows.len()).filter(|&at| sheet.rows[rows[at].0].is_hidden).collect();
    let lines = rows.iter().map(|&(row, at)| {
        let cells = own.iter().map(|&column| client.mask_stored(sheet.rows[row].text(column)));
        let kept =
            job.kept_columns.iter().map(|name| board.records[at].state.kept.get(name).cloned().unwrap_or_default());
        cells
            .chain([board.standings[at].status.name(), client.mask_stored(&board.message(at, language))])
            .chain(kept)
            .collect()
    });
    sheet::write_with(file, &columns, lines, sheet::Layout { hidden: &hidden, keeps_spelling: true })
}
