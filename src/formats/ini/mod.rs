//! INI inventories.

mod lines;
mod literal;
mod reader;
mod scan;
mod words;

pub use lines::lines;
pub use reader::{header, read};
