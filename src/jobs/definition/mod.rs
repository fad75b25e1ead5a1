//! What a job's file says, checked and typed.

pub mod job;
pub mod request;
pub mod stage;
pub mod step;
pub mod steps;
pub mod template;
pub mod value;
