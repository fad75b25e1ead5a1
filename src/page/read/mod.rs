//! Reading a page: snapshots, refs, changes, text and screenshots.

mod capture;
pub mod changes;
pub mod network;
mod refs;
pub mod screenshot;
pub mod snapshot;
mod snapshots;
pub mod text;
mod tree;

pub use capture::{Look, Reader, across_navigations};
pub use refs::RefCounter;
pub use snapshots::Snapshots;
pub use tree::Lines;
