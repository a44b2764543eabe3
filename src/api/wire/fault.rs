//! The errors for a field of the wrong type or outside its choices. They name types, since a value may be a password.

use std::fmt;

use serde::de;

use super::raw::Found;
use crate::diagnostics::{Code, Error, did_you_mean};

/// What is wrong with a field, before it is known which field it is.
#[derive(Debug)]
pub enum FieldFault {
    /// Completes the sentence "NAME ...".
    Complaint(String),
    NotAChoice {
        given: String,
        choices: &'static [&'static str],
    },
    /// An error that needs no more said, such as a limit.
    Complete(Error),
}

impl FieldFault {
    /// `wanted` completes "NAME must be ...". `item` is the position of the item or entry at fault.
    pub fn wrong_type(wanted: &str, found: Found, item: Option<usize>) -> Self {
        Self::Complaint(match item {
            None => format!("must be {wanted}, not {found}"),
            Some(item) => format!("must be {wanted}; item {item} is {found}"),
        })
    }

    /// For a field that takes some strings and integers, so that for those the type is not the fault.
    pub fn wrong_value(wanted: &str, found: Found, item: Option<usize>) -> Self {
        match (found, item) {
            (Found::Text | Found::Integer, None) => Self::Complaint(format!("must be {wanted}")),
            (Found::Text | Found::Integer, Some(item)) => {
                Self::Complaint(format!("must be {wanted}; item {item} is not"))
            }
            _ => Self::wrong_type(wanted, found, item),
        }
    }

    pub fn given_twice() -> Self {
        Self::Complaint("is given twice".into())
    }

    pub fn in_field(self, field: &str) -> Error {
        let invalid = |cause| Error::new(Code::InvalidField, cause).in_field(field);
        match self {
            Self::Complaint(complaint) => invalid(format!("{field} {complaint}")),
            Self::NotAChoice { given, choices } => {
                let hint = did_you_mean(&given, choices.iter().copied());
                invalid(format!(
                    "value of {field} must be one of: {}",
                    choices.join(", ")
                ))
                .or_hint(hint)
            }
            Self::Complete(error) => error,
        }
    }

    /// Carries it through a `Deserialize`, which cannot know that its error type is this one.
    pub fn into_serde<E: de::Error>(self) -> E {
        match self {
            Self::NotAChoice { given, choices } => E::unknown_variant(&given, choices),
            other => E::custom(other),
        }
    }
}

impl de::Error for FieldFault {
    fn custom<T: fmt::Display>(complaint: T) -> Self {
        Self::Complaint(complaint.to_string())
    }

    fn unknown_variant(given: &str, choices: &'static [&'static str]) -> Self {
        Self::NotAChoice {
            given: given.to_owned(),
            choices,
        }
    }
}

impl fmt::Display for FieldFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Complaint(complaint) => f.write_str(complaint),
            Self::NotAChoice { choices, .. } => write!(f, "must be one of: {}", choices.join(", ")),
            Self::Complete(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for FieldFault {}
