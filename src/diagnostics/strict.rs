//! `strict`: which warnings fail a job.

use super::code::Code;
use super::error::{Error, Result};
use super::warning::{Warning, WarningCode, Warnings};

/// The warnings that are to be errors. By default none is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Strict(Vec<WarningCode>);

impl Strict {
    /// Fails on any warning that is more than advice.
    pub fn all() -> Self {
        Self(
            WarningCode::ALL
                .iter()
                .copied()
                .filter(|code| !code.is_advice())
                .collect(),
        )
    }

    /// Also fails on `code`, even if that is advice.
    pub fn with(mut self, code: WarningCode) -> Self {
        if !self.0.contains(&code) {
            self.0.push(code);
        }
        self
    }

    /// Does not fail on `code`.
    pub fn without(mut self, code: WarningCode) -> Self {
        self.0.retain(|&other| other != code);
        self
    }

    /// The warnings to report, if none of them is fatal.
    pub fn check(&self, warnings: &Warnings) -> Result<Vec<Warning>> {
        let is_fatal = |warning: &Warning| self.0.contains(&warning.code);
        let (fatal, mut others): (Vec<_>, Vec<_>) =
            warnings.to_list().into_iter().partition(is_fatal);
        others.retain(|warning| !warning.code.is_only_on_request());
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
