//! What people are told of a run. This is the only place where a state becomes a sentence.

mod html;
pub mod notes;
mod results;
pub mod summary;
pub mod wording;

use std::path::Path;

use self::summary::Board;
use super::{state::reason::StopReason, store::screenshots::Screenshots};
use crate::{
    client::Client,
    error::Result,
    files::{NewFile, Saved},
    html::Language,
    output::job::Summary,
};

/// A run that has ended.
pub struct Ended<'a> {
    pub name: &'a str,
    pub started: &'a str,
    pub board: &'a Board,
    pub stopped: Option<StopReason>,
    pub screenshots: &'a Screenshots,
    pub client: &'a Client,
}

impl Ended<'_> {
    /// Writes the results and the report. Gives the summary with their paths, or with the reason why one is missing.
    pub fn write(&self, folder: &Path) -> Summary {
        let stopped = self.stopped.as_ref().map(|reason| self.board.stop_message(reason, Language::English));
        let mut summary = Summary { running: false, stopped, ..self.board.summary() };
        let file = |ending: &str| NewFile { folder: folder.into(), name: format!("{}-{ending}", self.name) };
        let path_of = |saved: Result<Saved>, stopped: &mut Option<String>| {
            let tell = |error: &_| {
                *stopped = Some(format!("{} {error}.", stopped.as_deref().unwrap_or_default()).trim().into())
            };
            saved.inspect_err(tell).ok().map(|saved| saved.path)
        };
        let (results, language) =
            (file(if self.board.sheet.is_csv { "results.csv" } else { "results.xlsx" }), Language::of_system());
        summary.results = path_of(results::write(self.board, &results, self.client, language), &mut summary.stopped);
        let page = html::page(self, &summary, language);
        summary.report = path_of(file("report.html").write(page.as_bytes()), &mut summary.stopped);
        summary
    }
}
