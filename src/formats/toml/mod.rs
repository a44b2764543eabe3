//! TOML inventories.

mod groups;
mod values;

pub use groups::read;
