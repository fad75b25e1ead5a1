//! What jobs keep on the disk.

pub mod folder;
pub mod ledger;
mod lines;
pub mod run_status;
pub mod screenshots;
