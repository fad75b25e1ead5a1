//! Calls and events over a transport: the browser's pipe, or the extension's relay.

mod body;
mod connection;
mod message;
pub mod pipe;
mod trace;

pub use body::{Body, Resource, Stream};
pub use connection::{Connection, Framing, Pending, Session};
pub use message::Event;
