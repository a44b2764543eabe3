//! The field `extra_vars`.

use super::wire::lenient::{Lenient, lenient_field, read_each};
use super::wire::{FieldFault, Found, Raw};
use crate::diagnostics::Result;
use crate::limits::Budget;
use crate::playbook::ExtraVars;

/// Texts, and the JSON of objects.
pub struct ExtraVarsField<'a>(Vec<Raw<'a>>);

impl<'a> ExtraVarsField<'a> {
    /// Each as for `-e`.
    pub fn of_texts(texts: &'a [String]) -> Self {
        Self(texts.iter().map(|text| Raw::text(text)).collect())
    }

    pub fn check(field: Option<Self>, budget: &Budget) -> Result<Vec<ExtraVars>> {
        let check = |raw| match raw {
            Raw::Text(text) => Ok(ExtraVars::Written(text.into_owned())),
            object => object.into_value(budget).map(ExtraVars::Given),
        };
        field
            .into_iter()
            .flat_map(|field| field.0)
            .map(check)
            .collect()
    }
}

impl<'a> Lenient<'a> for ExtraVarsField<'a> {
    fn read(raw: Raw<'a>) -> Result<Self, FieldFault> {
        let read = |item: Raw<'a>| match item.found() {
            Found::Text | Found::Object => Ok(item),
            other => Err(other),
        };
        let fault = |found, item| {
            FieldFault::wrong_type(
                "an object, a string as for -e, or a list of those",
                found,
                item,
            )
        };
        read_each(raw, read, fault).map(Self)
    }
}

lenient_field!(ExtraVarsField<'a>, deserialize_any, "ExtraVars", |_| {
    "description": "Ansible's `-e`: variables, or a string such as `a=1 b=2` or `@vars.yml`, or a list of those in order",
    "anyOf": [
        {"type": "object", "additionalProperties": true},
        {"type": "string"},
        {"type": "array", "items": {"anyOf": [{"type": "object", "additionalProperties": true}, {"type": "string"}]}},
    ],
});
