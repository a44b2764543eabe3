//! `weights` and `zones`: by name, or where there is an inventory also by a label.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Deserialize;

use super::labels::LabelField;
use super::wire::lenient::{Flag, Lenient, Name, lenient_field, read_entries, read_integer};
use super::wire::{FieldFault, Found, Raw};
use crate::inventory::Label;
use crate::placement::{Assigned, Rules};

#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Traits<'a> {
    pub weights: Option<Weights<'a>>,
    pub zones: Option<Zones<'a>>,
}

impl Traits<'_> {
    pub fn add_to<'r>(&'r self, rules: Rules<'r>) -> Rules<'r> {
        Rules {
            weights: self
                .weights
                .as_ref()
                .map(Weights::assigned)
                .unwrap_or_default(),
            zones: self.zones.as_ref().map(Zones::assigned).unwrap_or_default(),
            ..rules
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct LabelledTraits<'a> {
    pub weights: Option<WeightsOrLabel<'a>>,
    pub zones: Option<ZonesOrLabel<'a>>,
    /// For a `var:` label, leave out a vars file that cannot be decrypted, with a warning, instead of failing
    pub skip_encrypted: Option<Flag>,
}

impl LabelledTraits<'_> {
    pub fn add_to<'r>(&'r self, rules: Rules<'r>) -> Rules<'r> {
        let weights = self.weights.as_ref().map(|weights| match weights {
            NamesOrLabel::Names(weights) => weights.assigned(),
            NamesOrLabel::Label(WeightLabel(label)) => Assigned::ByLabel(label.clone()),
        });
        let zones = self.zones.as_ref().map(|zones| match zones {
            NamesOrLabel::Names(zones) => zones.assigned(),
            NamesOrLabel::Label(LabelField(label)) => Assigned::ByLabel(label.clone()),
        });
        Rules {
            weights: weights.unwrap_or_default(),
            zones: zones.unwrap_or_default(),
            skips_encrypted: Flag::is_set(self.skip_encrypted),
            ..rules
        }
    }
}

pub struct Weights<'a>(Vec<(Cow<'a, str>, u64)>);

impl Weights<'_> {
    fn assigned(&self) -> Assigned<'_, u64> {
        Assigned::ByName(
            self.0
                .iter()
                .map(|(server, weight)| (server.as_ref().into(), *weight))
                .collect(),
        )
    }
}

impl<'a> Lenient<'a> for Weights<'a> {
    fn read(raw: Raw<'a>) -> Result<Self, FieldFault> {
        let weight = |raw: Raw| {
            if raw.found() == Found::Null {
                Ok(1)
            } else {
                read_integer(raw)
            }
        };
        read_entries(
            raw,
            "an object of integers from 0 up, such as {db1: 3}",
            weight,
            FieldFault::wrong_value,
        )
        .map(Self)
    }
}

lenient_field!(Weights<'a>, deserialize_map, "Weights", |_| {
    "description": "For `balanced`: each server's share of the hosts, 1 by default; 0 drains a server",
    "type": "object",
    "additionalProperties": {"anyOf": [{"type": "integer", "minimum": 0}, {"type": "string"}, {"type": "null"}]},
});

pub struct Zones<'a>(Vec<(Cow<'a, str>, Cow<'a, str>)>);

impl Zones<'_> {
    fn assigned(&self) -> Assigned<'_, Cow<'_, str>> {
        Assigned::ByName(
            self.0
                .iter()
                .map(|(name, zone)| (name.as_ref().into(), zone.as_ref().into()))
                .collect(),
        )
    }
}

impl<'a> Lenient<'a> for Zones<'a> {
    fn read(raw: Raw<'a>) -> Result<Self, FieldFault> {
        let zone = |raw: Raw<'a>| {
            if raw.found() == Found::Null {
                Ok("".into())
            } else {
                raw.into_name()
            }
        };
        read_entries(
            raw,
            "an object of strings, such as {web1: east, db1: east}",
            zone,
            FieldFault::wrong_type,
        )
        .map(Self)
    }
}

lenient_field!(Zones<'a>, deserialize_map, "Zones", |generator| {
    "description": "For `balanced`: the zones of hosts and servers; a host tries its own zone first",
    "type": "object",
    "additionalProperties": generator.subschema_for::<Option<Name>>(),
});

pub struct WeightLabel(Label);

impl Lenient<'_> for WeightLabel {
    fn read(raw: Raw) -> Result<Self, FieldFault> {
        let found = raw.found();
        match LabelField::read(raw) {
            Ok(LabelField(label @ Label::Var(_))) => Ok(Self(label)),
            _ => Err(FieldFault::wrong_value(
                "a label of the form var:NAME",
                found,
                None,
            )),
        }
    }
}

lenient_field!(WeightLabel, deserialize_any, "WeightLabel", |_| {
    "description": "For `balanced`: `var:NAME` gives each server its weight, and one without that variable weighs 1",
    "type": "string",
});

/// An object with a value for each name, or a string that is a label.
pub enum NamesOrLabel<ByName, ByLabel> {
    Names(ByName),
    Label(ByLabel),
}

impl<'a, ByName: Lenient<'a>, ByLabel: Lenient<'a>> Lenient<'a> for NamesOrLabel<ByName, ByLabel> {
    fn read(raw: Raw<'a>) -> Result<Self, FieldFault> {
        match raw.found() {
            Found::Text => ByLabel::read(raw).map(Self::Label),
            _ => ByName::read(raw).map(Self::Names),
        }
    }
}

pub type WeightsOrLabel<'a> = NamesOrLabel<Weights<'a>, WeightLabel>;

lenient_field!(WeightsOrLabel<'a>, deserialize_map, "WeightsOrLabel", |generator| {
    "description": "For `balanced`: the weights of servers, by name or by a `var:` label",
    "anyOf": [generator.subschema_for::<Weights>(), generator.subschema_for::<WeightLabel>()],
});

pub type ZonesOrLabel<'a> = NamesOrLabel<Zones<'a>, LabelField>;

lenient_field!(ZonesOrLabel<'a>, deserialize_map, "ZonesOrLabel", |generator| {
    "description": "For `balanced`: the zones of hosts and servers, by name or by a label",
    "anyOf": [generator.subschema_for::<Zones>(), generator.subschema_for::<LabelField>()],
});
