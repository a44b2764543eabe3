//! A file that may be JSON or YAML. The content decides, since the two type `1e3` differently.

use super::json::{self, Reader};
use super::lint::{FileWarnings, Level};
use super::text::Text;
use super::yaml;
use crate::diagnostics::{Code, Error, Result, Warnings};
use crate::limits::{Budget, Reservation};
use crate::value::{Value, ValueBuilder};

pub struct Document<'b> {
    pub value: Value,
    pub warnings: Warnings,
    _structure: Reservation<'b>,
}

/// The outcome of reading a text in a format that it need not be in.
pub enum Attempt<'b> {
    Read(Document<'b>),
    /// With what is wrong with it, taken as that format.
    OtherFormat(Error),
}

impl<'b> Document<'b> {
    /// The same as [`Self::read`], for the whole of a file.
    pub fn read_file(text: &Text, file: &str, top: Level, budget: &'b Budget) -> Result<Self> {
        text.check_not_binary()?;
        Self::read(text, file, top, budget).map_err(|error| text.blame_merge_conflict(error))
    }

    /// `top` is what the keys of its outermost mapping are.
    pub fn read(text: &Text, file: &str, top: Level, budget: &'b Budget) -> Result<Self> {
        let not_json = match Self::try_json(text, file, top, budget)? {
            Attempt::Read(document) => return Ok(document),
            Attempt::OtherFormat(not_json) => not_json,
        };
        match Self::try_yaml(text, file, top, not_json, budget)? {
            Attempt::Read(document) => Ok(document),
            Attempt::OtherFormat(error) => Err(error),
        }
    }

    pub fn try_json(
        text: &Text,
        file: &str,
        top: Level,
        budget: &'b Budget,
    ) -> Result<Attempt<'b>> {
        let read = Self::build(file, budget, |builder, warnings| {
            let mut json = Reader::new(text.whole(Code::InvalidJson)?, budget).like_python();
            json::read_document(&mut json, top, builder, warnings)
        });
        match read {
            Ok(document) => Ok(Attempt::Read(document)),
            Err(error) if error.code() == Code::InvalidJson => Ok(Attempt::OtherFormat(
                error.recode(Code::InvalidJson, Code::InvalidSource),
            )),
            Err(error) => Err(error),
        }
    }

    /// If it is not YAML either, the error is about the format that the author meant.
    pub fn try_yaml(
        text: &Text,
        file: &str,
        top: Level,
        not_json: Error,
        budget: &'b Budget,
    ) -> Result<Attempt<'b>> {
        match Self::build(file, budget, |builder, warnings| {
            yaml::read(text, top, builder, warnings, budget)
        }) {
            Ok(mut document) => {
                document.warnings.mark_as_of_yaml();
                Ok(Attempt::Read(document))
            }
            Err(error) if error.code() != Code::InvalidSource => Err(error),
            Err(_) if is_meant_as_json(text, file) => Ok(Attempt::OtherFormat(not_json)),
            Err(not_yaml) => Ok(Attempt::OtherFormat(not_yaml)),
        }
    }

    pub(super) fn build(
        file: &str,
        budget: &'b Budget,
        read: impl FnOnce(&mut ValueBuilder<'b>, &mut FileWarnings) -> Result<Value>,
    ) -> Result<Self> {
        let mut builder = ValueBuilder::new(budget);
        let mut warnings = FileWarnings::new(file);
        let value = read(&mut builder, &mut warnings)?;
        Ok(Self {
            value,
            warnings: warnings.found,
            _structure: builder.into_reservation(),
        })
    }
}

fn is_meant_as_json(text: &Text, file: &str) -> bool {
    let after_brace = text.as_str().trim_start().strip_prefix('{');
    file.ends_with(".json") || after_brace.is_some_and(|rest| rest.trim_start().starts_with('"'))
}
