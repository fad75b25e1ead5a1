//! Whole operations: each sends its input, waits for what that started, and tells what came of it.

mod act;
mod calendar;
mod cell;
mod choice_claim;
mod choose;
mod concealing;
mod dialog;
mod download;
mod errors;
mod eval;
mod interrupt;
mod list;
mod navigate;
mod outcome;
mod page;
mod page_tool;
mod pdf_viewer;
mod picture;
mod polling;
mod posting;
mod question;
mod reading;
mod record;
mod recording;
mod save;
mod seek;
mod settle;
mod sites;
mod table;
mod wait;
mod write;

pub use page::Page;
pub use reading::UNREAD_FRAME;
pub use record::pictures_are_written;
pub use save::save_stream;
