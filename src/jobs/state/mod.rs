//! All that is decided about a record. It is pure: no browser, file or clock.
//!
//! `machine::apply` and `machine::next` are the whole of a record's logic, and the ledger is its events.

pub mod event;
pub mod learning;
pub mod machine;
pub mod plan;
pub mod reason;
pub mod standing;
pub mod verdict;
#[cfg(test)]
mod walk;
pub mod witness;
