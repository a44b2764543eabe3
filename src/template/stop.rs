//! The ways in which an evaluation ends without a value.

use std::rc::Rc;

use super::world::Outcome;
use crate::diagnostics::Error;

pub type Eval<T> = Result<T, Stop>;

/// Why there is no value.
///
/// Ansible turns a failed variable, filter or call into a placeholder that fails only when it is used, so
/// `1 | default(missing)` is 1. A gap is such a placeholder.
#[derive(Debug)]
pub struct Gap {
    pub kind: GapKind,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GapKind {
    /// What `default` replaces.
    Undefined,
    Cycle,
    /// It may be any value, or undefined, or an error.
    Unknown,
}

#[derive(Debug)]
pub enum Stop {
    /// A gap was used. The nearest filter, call or template gives that gap as its result.
    Gap(Rc<Gap>),
    /// Types or arguments on which Ansible fails, or for which we have not checked what it does. Whatever was being
    /// applied turns this into a gap that names it.
    Unchecked,
    /// Nothing that is being evaluated can be known, however it would treat a gap.
    Halt(&'static str),
    Error(Error),
}

impl Gap {
    pub fn new(kind: GapKind, reason: impl Into<String>) -> Rc<Self> {
        Rc::new(Self {
            kind,
            reason: reason.into(),
        })
    }

    /// For a gap inside a list or a mapping, where it is not certain that Ansible reaches it.
    pub fn doubted(&self) -> Stop {
        Stop::unknown(self.reason.clone())
    }
}

impl Stop {
    pub fn unknown(reason: impl Into<String>) -> Self {
        Self::Gap(Gap::new(GapKind::Unknown, reason))
    }

    pub fn unordered() -> Self {
        Self::unknown("needs an order that Ansible leaves to chance")
    }

    /// Says what was being applied, such as "the filter int", if this does not have its reason yet.
    pub fn applying(self, what: impl std::fmt::Display) -> Self {
        match self {
            Self::Unchecked => Self::unknown(format!(
                "needs {what} in a case that hostorder does not evaluate"
            )),
            other => other,
        }
    }

    /// The gap that stands for this, unless nothing may.
    pub fn into_gap(self) -> Eval<Rc<Gap>> {
        match self.applying("an operation") {
            Self::Gap(gap) => Ok(gap),
            other => Err(other),
        }
    }

    pub fn into_outcome(self) -> Result<Outcome, Error> {
        match self {
            Self::Gap(gap) if gap.kind == GapKind::Unknown => {
                Ok(Outcome::Unknown(gap.reason.clone()))
            }
            Self::Gap(gap) => Ok(Outcome::Fails(gap.reason.clone())),
            Self::Unchecked => self.applying("a value").into_outcome(),
            Self::Halt(reason) => Ok(Outcome::Unknown(reason.to_owned())),
            Self::Error(error) => Err(error),
        }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// Goes on only in a case that has been compared with Ansible.
pub fn require(is_checked: bool) -> Eval<()> {
    if is_checked {
        Ok(())
    } else {
        Err(Stop::Unchecked)
    }
}

pub trait OrUnchecked<T> {
    fn or_unchecked(self) -> Eval<T>;
}

impl<T> OrUnchecked<T> for Option<T> {
    fn or_unchecked(self) -> Eval<T> {
        self.ok_or(Stop::Unchecked)
    }
}

impl<T, E> OrUnchecked<T> for Result<T, E> {
    fn or_unchecked(self) -> Eval<T> {
        self.map_err(|_| Stop::Unchecked)
    }
}
