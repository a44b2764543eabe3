//! Errors and warnings. Neither ever repeats a variable's value, a server list or a line of a file.

mod body;
mod code;
mod controls;
mod error;
mod hints;
mod place;
mod strict;
mod warning;

pub use code::Code;
pub use error::{Error, Result};
pub use strict::Strict;
pub use warning::{Warning, WarningCode, Warnings};

pub(crate) use body::{ErrorBody, ModuleEcho};
pub(crate) use code::Fault;
pub(crate) use controls::{EscapingWriter, escape_controls, is_deceptive};
pub(crate) use hints::{did_you_mean, quoted};
pub(crate) use place::Place;

/// Stands for a name or a value that may not be shown.
pub(crate) const SENSITIVE: &str = "(sensitive)";
