//! Calls and events over a transport: the browser's pipe, or the extension's relay.

mod connection;
pub mod pipe;

pub use connection::{Connection, Event, Framing, Session};
