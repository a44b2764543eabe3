//! Readers for what users write and what their tools print. Each reports to a [`Draft`](crate::inventory::Draft).

pub mod document;
mod doubt;
mod host_entry;
pub mod ini;
pub mod json;
pub mod script;
pub mod terraform;
pub mod text;
pub mod tree;
mod yaml;

pub use doubt::Level;
