//! `strict`: which warnings fail a job.

use super::code::Code;
use super::error::{Error, Result};
use super::warning::{Warning, WarningCode, Warnings};

/// The warnings that are to be errors. By default none is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Strict(Vec<WarningCode>);

impl Strict {
    /// Fails on any warning.
    pub fn all() -> Self {
        Self(WarningCode::ALL.to_vec())
    }

    /// Fails on these.
    pub fn only(codes: Vec<WarningCode>) -> Self {
        Self(codes)
    }

    /// The warnings to report, if none of them is fatal.
    pub fn check(&self, warnings: &Warnings) -> Result<Vec<Warning>> {
        let is_fatal = |warning: &Warning| self.0.contains(&warning.code);
        let (fatal, others): (Vec<_>, Vec<_>) = warnings.to_list().into_iter().partition(is_fatal);
        let Some(first) = fatal.first() else {
            return Ok(others);
        };
        let mut cause = format!("{}: {}", first.code.name(), first.msg);
        if fatal.len() > 1 {
            cause += &format!(" (and {} more)", fatal.len() - 1);
        }
        let error = Error::new(Code::StrictWarning, cause).at(first.place());
        Err(error.with_warnings(fatal))
    }
}
