//! A label as a field.

use super::wire::lenient::{Lenient, lenient_field};
use super::wire::{FieldFault, Raw};
use crate::inventory::Label;

pub struct LabelField(pub Label);

impl Lenient<'_> for LabelField {
    fn read(raw: Raw) -> Result<Self, FieldFault> {
        let not_a_label = || {
            FieldFault::wrong_value(
                "a label: var:NAME, group:WILDCARD or children:GROUP",
                raw.found(),
                None,
            )
        };
        match &raw {
            Raw::Text(text) => Label::parse(text).map(Self).ok_or_else(not_a_label),
            _ => Err(not_a_label()),
        }
    }
}

lenient_field!(LabelField, deserialize_any, "Label", |_| {
    "description": "Gives each host a value: `var:NAME`, `group:WILDCARD` or `children:GROUP`",
    "type": "string",
});
