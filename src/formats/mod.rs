//! Readers for what users write and what their tools print. Those of inventories report to an `InventoryBuilder`.

pub mod config;
pub mod constructed;
pub mod document;
mod faults;
mod host_entry;
pub mod host_list;
pub mod ini;
pub mod json;
pub mod key_values;
mod lint;
pub mod script_output;
pub mod stand_ins;
pub mod terraform;
pub mod text;
mod timestamp;
pub mod toml;
pub mod vault;
mod yaml;
pub mod yaml_inventory;

pub use faults::{check_variable_depth, invalid};
pub use lint::Level;
