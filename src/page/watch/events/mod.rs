//! Takes the browser's events for a tab: keeps its state in step, and answers what waits for an answer.

pub mod attach;
mod console;
mod dialogs;
mod everyday_downloads;
mod frames;
mod holding;
mod input;
mod interception;
mod network;
mod recorded;
mod sign_in;
