//! From a spreadsheet as people save it to the records that a job sends.

mod cell;
mod delimited;
mod header;
mod json;
pub mod key;
pub mod record;
pub mod sheet;
mod totals;
