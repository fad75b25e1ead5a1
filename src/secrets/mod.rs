//! Passwords and one-time codes: where the user's stored ones are kept, and how all are kept out of what leaves.

pub mod fields;
mod mask;
mod spelling;
mod store;

pub use mask::{MASK, Secrets};
pub use store::{Kind, Store, StoredSecret};
