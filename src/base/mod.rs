//! The vocabulary that every other module shares: errors, warnings, limits, names and values.

mod budget;
mod code;
mod controls;
mod entry;
mod error;
mod integer;
mod names;
mod value;
mod warning;

pub use budget::{Budget, Limits, MAX_DEPTH, Supervisor, Usage, size};
pub use code::Code;
pub use controls::escape_controls;
pub use entry::Entry;
pub use error::{Error, HIDDEN, Result, did_you_mean, quoted};
pub use integer::Integer;
pub use names::Names;
pub use value::Value;
pub use warning::{Warning, WarningCode, Warnings};
