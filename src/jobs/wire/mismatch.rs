//! The errors for a field of the wrong type or outside its choices. They name types, since a value may be a password.

use super::{Field, Kind};
use crate::base::{Code, Error, Result, did_you_mean};

/// What was found where something else was wanted.
pub struct Mismatch {
    /// Such as "a boolean".
    pub found: &'static str,
    /// The position of the item or entry at fault, if it is not the field as a whole.
    pub item: Option<usize>,
}

impl Field {
    pub fn mismatch(&self, Mismatch { found, item }: Mismatch) -> Error {
        // Where some strings or integers would do, the type is not the fault.
        let is_right_type = matches!(found, "a string" | "an integer")
            && match self.kind {
                Kind::MapOf(Kind::Integer) => item.is_some(),
                kind => matches!(kind, Kind::Integer | Kind::Flag | Kind::Serial),
            };
        let fault = match (item, is_right_type) {
            (None, true) => String::new(),
            (None, false) => format!(", not {found}"),
            (Some(item), true) => format!("; item {item} is not"),
            (Some(item), false) => format!("; item {item} is {found}"),
        };
        Error::new(
            Code::InvalidField,
            format!("{} must be {}{fault}", self.name, self.kind.wanted()),
        )
        .in_field(self.name)
    }

    /// The position of `word` among the field's choices or codes.
    pub fn position_of(&self, word: &str) -> Result<usize> {
        let choices = if let Kind::Choice(choices) | Kind::FlagOrCodes(choices) = self.kind {
            choices
        } else {
            &[]
        };
        choices
            .iter()
            .position(|&choice| choice == word.trim())
            .ok_or_else(|| {
                let cause = format!(
                    "value of {} must be one of: {}",
                    self.name,
                    choices.join(", ")
                );
                let hint = did_you_mean(word, choices.iter().copied());
                Error::new(Code::InvalidField, cause)
                    .in_field(self.name)
                    .or_hint(hint)
            })
    }
}

impl Kind {
    pub(super) fn wanted(self) -> &'static str {
        match self {
            Kind::Name | Kind::Choice(_) => "a string",
            Kind::Names => "a string or a list of strings",
            Kind::Integer => "an integer",
            Kind::Flag => "true or false",
            Kind::FlagOrCodes(_) => "true, false or a list of warning codes",
            Kind::Serial => "an integer, a whole percentage such as 25%, or a list of them",
            Kind::MapOf(Kind::Integer) => "an object of integers from 0 up, such as {db1: 3}",
            Kind::MapOf(Kind::Name) => "an object of strings, such as {web1: east, db1: east}",
            Kind::MapOf(Kind::Document) => "an object of paths and their text",
            Kind::MapOf(_) | Kind::Value => "an object",
            Kind::Document => "a string or an object",
            Kind::Documents => "a list of objects or strings",
            Kind::ListOf(_) => "a list of objects",
        }
    }
}
