//! Errors that several readers have in common.

use crate::diagnostics::{Code, Error, Result};
use crate::limits::{MAX_DEPTH, too_deep};
use crate::value::Entry;

pub fn invalid(cause: impl Into<String>) -> Error {
    Error::new(Code::InvalidSource, cause)
}

pub fn invalid_yaml(fault: &str) -> Error {
    invalid(format!("not valid YAML: {fault}"))
}

pub fn invalid_entry(entry: &Entry, cause: impl Into<String>) -> Error {
    invalid(cause).at_line(entry.line)
}

/// Refuses a variable whose value nests too deep. A whole document may nest deeper, because its groups do.
#[inline]
pub fn check_variable_depth(variable: &Entry) -> Result<()> {
    if variable.value.nests_within(MAX_DEPTH) {
        Ok(())
    } else {
        Err(too_deep("values").at_line(variable.line))
    }
}

pub fn check_variable_depths(variables: &[Entry]) -> Result<()> {
    variables.iter().try_for_each(check_variable_depth)
}
