//! Saved jobs: steps that run for every row of a spreadsheet, with no model. `docs/jobs.md` is their manual.
//!
//! No row is sent twice, and no row is called done that was not seen to be. This module calls the client as a front end
//! does, and knows no page. Each part imports only those after it: `manager`, `authoring`, `execute`, `report`, `store`,
//! `state`, `input`, `definition`.

mod authoring;
mod definition;
mod execute;
mod input;
mod manager;
mod report;
mod state;
mod store;

pub use authoring::recorder::{Outcome as RecordingOutcome, RecordOrder};
pub use execute::RunHandle;
pub use manager::JobManager;
pub use report::notes::Note;
