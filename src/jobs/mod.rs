//! Saved jobs: steps that run for every row of a spreadsheet, with no model. `docs/jobs.md` is their manual.
//!
//! No row is sent twice, and no row is called done that was not seen to be. This module calls the client as a front end
//! does, and knows no page.

mod board;
mod books;
mod cells;
mod desk;
mod draft;
mod file;
mod folder;
mod history;
mod ledger;
mod plan;
mod report;
mod row;
mod rows;
mod run;
mod runs;
mod signs;
mod step;
mod tab;
mod template;
mod workplace;

pub use desk::Desk;
