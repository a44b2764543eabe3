//! Readers for what users write and what their tools print. Each reports to a [`Draft`](crate::inventory::Draft).

mod doubt;
mod host_entry;
mod ini;
pub mod json;
mod script;
pub mod sources;
pub mod terraform;
pub mod text;
mod tree;
mod yaml;
