//! Whole operations: each sends its input, waits for what that started, and tells what came of it.

mod act;
mod choose;
mod dialog;
mod download;
mod eval;
mod interrupt;
mod list;
mod navigate;
mod outcome;
mod page;
mod picture;
mod reading;
mod seek;
mod settle;
mod wait;
mod write;

pub use page::Page;
