//! What the forms of `/dist-sort` share: the options, `src_list`, and one host's list in the reply.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use super::python_repr::repr;
use super::wire::lenient::{Lenient, Name, NameList, lenient_field, read_entries, read_integer};
use super::wire::{FieldFault, Found, IN_QUERY, Raw, schema_like};
use crate::diagnostics::{Code, Error, Result};
use crate::limits::Budget;
use crate::placement::{Rules, ServerId, Strategy};
use crate::value::Integer;

/// What Ansible's wording calls every form of this job.
pub const MODULE: &str = "dist_sort";

#[derive(Default, Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Options<'a> {
    /// What separates the servers in a string; a comma by default
    pub delimiter: Option<Name<'a>>,
    pub sort_modifier: Option<Modifier<'a>>,
    /// `rotate` by default
    pub strategy: Option<Strategy>,
    pub weights: Option<Weights<'a>>,
    pub zones: Option<Zones<'a>>,
}

impl Options<'_> {
    pub fn delimiter(&self) -> &str {
        self.delimiter
            .as_ref()
            .map_or(",", |delimiter| &delimiter.0)
    }

    pub fn rules(&self) -> Result<Rules<'_>> {
        let mut rules = Rules {
            strategy: self.strategy.unwrap_or_default(),
            ..Rules::default()
        };
        if let Some(modifier) = &self.sort_modifier {
            rules.modifier = modifier.integer()?;
        }
        if let Some(Weights(weights)) = &self.weights {
            rules.weights = weights
                .iter()
                .map(|(server, weight)| (server.as_ref().into(), *weight))
                .collect();
        }
        if let Some(Zones(zones)) = &self.zones {
            rules.zones = zones
                .iter()
                .map(|(name, zone)| (name.as_ref().into(), zone.as_ref().into()))
                .collect();
        }
        Ok(rules)
    }
}

/// Takes anything. As in the module, one that is no integer is a failure of the job and not of the request.
#[derive(Clone)]
pub struct Modifier<'a>(pub Raw<'a>);

impl Modifier<'_> {
    pub fn integer(&self) -> Result<Integer> {
        if let Some(integer) = self.0.spelling().and_then(Integer::parse) {
            return Ok(integer);
        }
        let written = match &self.0 {
            Raw::Text(text) => repr(text),
            Raw::Json("true") => repr("True"),
            Raw::Json("false") => repr("False"),
            other => repr(&serde_json::to_string(other).unwrap_or_default()),
        };
        // Python cuts it here too.
        let written: String = written.chars().take(200).collect();
        let cause = format!("invalid literal for int() with base 10: {written}");
        Err(Error::new(Code::InvalidModifier, cause).in_field("sort_modifier"))
    }
}

/// An integer in its shortest spelling, and anything else as it was given.
impl Serialize for Modifier<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.integer() {
            Ok(integer) => Raw::Json(integer.as_str()).serialize(serializer),
            Err(_) => self.0.serialize(serializer),
        }
    }
}

impl<'a> Lenient<'a> for Modifier<'a> {
    fn read(raw: Raw<'a>) -> Result<Self, FieldFault> {
        Ok(Self(raw))
    }
}

lenient_field!(Modifier<'a>, deserialize_any, "SortModifier", |_| {
    "description": "An integer of any size, or a string that spells one: `rotate` adds it to the host's position, and for `balanced` it picks the arrangement",
    "anyOf": [{"type": "integer"}, {"type": "string"}],
    IN_QUERY: {"type": "integer"},
});

pub struct Weights<'a>(Vec<(Cow<'a, str>, u64)>);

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

/// The servers, and the form that the answer takes.
pub struct Servers<'a> {
    pub names: Vec<&'a str>,
    /// `None` if the answer is a list.
    pub delimiter: Option<&'a str>,
}

impl<'a> Servers<'a> {
    /// Refuses the ways of passing `src_list` that the module garbles.
    pub fn parse(src_list: &'a NameList, delimiter: &'a str, budget: &Budget) -> Result<Self> {
        if delimiter.is_empty() {
            return Err(Error::new(Code::EmptyDelimiter, "empty separator").in_field("delimiter"));
        }
        src_list.check_not_spelt("src_list")?;
        let names = src_list.split(delimiter, budget)?;
        if let NameList::Items(_) = src_list {
            return Ok(Self {
                names,
                delimiter: None,
            });
        }
        if let [first, others @ ..] = &names[..]
            && first.contains("://")
            && !others.is_empty()
            && !others.iter().any(|other| other.contains("://"))
        {
            let cause =
                "src_list is one URL with several servers, and reordering would scramble it";
            let hint = "pass only the servers, and build the URL around the answer";
            return Err(Error::new(Code::UrlAsList, cause)
                .in_field("src_list")
                .with_hint(hint));
        }
        Ok(Self {
            names,
            delimiter: Some(delimiter),
        })
    }

    /// The length of one host's list as JSON, or a little less.
    pub fn list_bytes(&self) -> usize {
        let between = self.delimiter.map_or("\",\"".len(), str::len);
        let names: usize = self.names.iter().map(|name| name.len()).sum();
        names + between.saturating_mul(self.names.len().saturating_sub(1)) + 2
    }
}

/// One host's order of the servers.
#[derive(Clone, Copy)]
pub struct ServerList<'a> {
    pub servers: &'a Servers<'a>,
    pub order: &'a [ServerId],
}

impl ServerList<'_> {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.order
            .iter()
            .map(|server| *server.of(&self.servers.names))
    }

    /// Whether it differs from the order that was given.
    pub fn is_changed(&self) -> bool {
        self.names().ne(self.servers.names.iter().copied())
    }
}

impl Serialize for ServerList<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some(delimiter) = self.servers.delimiter else {
            return serializer.collect_seq(self.names());
        };
        let mut joined = String::with_capacity(self.servers.list_bytes());
        for (position, name) in self.names().enumerate() {
            if position > 0 {
                joined.push_str(delimiter);
            }
            joined.push_str(name);
        }
        serializer.serialize_str(&joined)
    }
}

#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
enum TextOrList {
    Text(String),
    List(Vec<String>),
}

schema_like!(
    ServerList<'_>,
    "ServerList",
    TextOrList,
    "A delimited string or a list, as `src_list` was"
);
