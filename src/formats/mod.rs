//! Readers for what users write and what their tools print. Each reports what it finds to an `InventoryBuilder`.

pub mod document;
mod faults;
mod host_entry;
pub mod ini;
pub mod json;
mod lint;
pub mod script_output;
pub mod terraform;
pub mod text;
mod yaml;
pub mod yaml_inventory;

pub use faults::check_variable_depth;
pub use lint::Level;
