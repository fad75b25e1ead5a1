//! Performs what `state` asks for, and tells it what was observed. It decides nothing about a record.

mod attempt;
mod commit;
mod confirm;
mod handle;
mod leftovers;
mod lookup;
mod run;
mod run_log;
mod session;
mod sign_in;
mod tab;
mod worker;

pub use handle::RunHandle;
pub use run::{Order, settle, start};
pub use tab::JobTab;
