//! A file that may be JSON or YAML. The content decides, since the two type `1e3` differently.

use crate::base::{Budget, Code, Error, Result, Value, Warnings};
use crate::formats::doubt::{Level, Notes};
use crate::formats::json::Reader;
use crate::formats::text::Text;
use crate::formats::yaml;

pub struct Document {
    pub value: Value,
    pub warnings: Warnings,
}

impl Document {
    /// `Ok(Err(why))` if the text is not JSON.
    pub fn from_json(text: &Text, file: &str, top: Level, budget: &Budget) -> Result<Result<Self>> {
        let mut notes = Notes::new(file);
        let value = text.whole(Code::InvalidJson).and_then(|text| {
            Reader::new(text, budget)
                .like_python()
                .document(top, &mut notes)
        });
        match value {
            Ok(value) => Ok(Ok(Self {
                value,
                warnings: notes.warnings,
            })),
            Err(error) if error.code() == Code::InvalidJson => {
                Ok(Err(error.recode(Code::InvalidJson, Code::InvalidSource)))
            }
            Err(error) => Err(error),
        }
    }

    /// If it is not YAML either, the error is about the format that the author meant.
    pub fn from_yaml(
        text: &Text,
        file: &str,
        top: Level,
        not_json: Error,
        budget: &Budget,
    ) -> Result<Self> {
        let mut notes = Notes::new(file);
        match yaml::read(text, top, &mut notes, budget) {
            Ok(value) => Ok(Self {
                value,
                warnings: notes.warnings,
            }),
            Err(error) if error.code() == Code::InvalidSource && is_meant_as_json(text, file) => {
                Err(not_json)
            }
            Err(error) => Err(error),
        }
    }
}

fn is_meant_as_json(text: &Text, file: &str) -> bool {
    file.ends_with(".json")
        || text
            .as_str()
            .trim_start()
            .strip_prefix('{')
            .is_some_and(|rest| rest.trim_start().starts_with('"'))
}

pub fn is_encrypted(text: &Text) -> bool {
    text.as_str().starts_with("$ANSIBLE_VAULT")
}
