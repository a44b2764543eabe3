//! The vocabulary that every other module shares: errors, warnings, limits, names and values.

mod budget;
mod code;
mod error;
mod names;
mod value;
mod warning;

pub use budget::{Budget, Lender, Limits, MAX_DEPTH};
pub use code::Code;
pub use error::{Error, Result, did_you_mean, quoted};
pub use names::Names;
pub use value::{Entry, Value};
pub use warning::{Warning, WarningCode, Warnings};
