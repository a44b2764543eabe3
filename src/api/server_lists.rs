//! What the forms of `/dist-sort` share: the options, `src_list`, and one host's list in the reply.

use std::num::NonZeroUsize;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use super::previous::PreviousField;
use super::python_repr::repr;
use super::wire::lenient::{Lenient, Name, NameList, StrictField, lenient_field, read_integer};
use super::wire::{FieldFault, IN_QUERY, Raw, schema_like};
use crate::diagnostics::{Code, Error, Result, Warning, Warnings};
use crate::limits::Budget;
use crate::placement::{Previous, Rules, ServerId, Strategy};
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
    pub count: Option<Count>,
    pub previous: Option<PreviousField<'a>>,
    pub slack: Option<Slack>,
    pub strict: Option<StrictField>,
}

impl Options<'_> {
    pub fn delimiter(&self) -> &str {
        self.delimiter
            .as_ref()
            .map_or(",", |delimiter| &delimiter.0)
    }

    /// All but the weights and the zones.
    pub fn rules<'r>(&self) -> Result<Rules<'r>> {
        let modifier = self
            .sort_modifier
            .as_ref()
            .map(Modifier::integer)
            .transpose()?;
        Ok(Rules {
            strategy: self.strategy.unwrap_or_default(),
            modifier: modifier.unwrap_or_default(),
            count: self.count.as_ref().map(|count| count.0),
            slack: self.slack.as_ref().map_or(0, |slack| slack.0),
            ..Rules::default()
        })
    }

    pub fn previous(&self, budget: &Budget) -> Result<Option<Previous>> {
        self.previous
            .as_ref()
            .map(|previous| previous.lists(self.delimiter(), budget))
            .transpose()
    }

    pub fn check_warnings(&self, warnings: &Warnings) -> Result<Vec<Warning>> {
        StrictField::or_default(self.strict.clone()).check(warnings)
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

pub struct Count(pub NonZeroUsize);

impl Lenient<'_> for Count {
    fn read(raw: Raw) -> Result<Self, FieldFault> {
        read_integer(raw)
            .map(Self)
            .map_err(|found| FieldFault::wrong_value("an integer from 1 up", found, None))
    }
}

lenient_field!(Count, deserialize_any, "Count", |_| {
    "description": "Keep only so many servers of each list",
    "anyOf": [{"type": "integer", "minimum": 1}, {"type": "string"}],
    IN_QUERY: {"type": "integer", "minimum": 1},
});

pub struct Slack(u8);

impl Lenient<'_> for Slack {
    fn read(raw: Raw) -> Result<Self, FieldFault> {
        let text = raw.spelling().unwrap_or_default().trim();
        Integer::parse_as(text.strip_suffix('%').unwrap_or(text))
            .filter(|&percent| percent <= 100)
            .map(Self)
            .ok_or_else(|| {
                FieldFault::wrong_value("a whole percentage from 0 to 100", raw.found(), None)
            })
    }
}

lenient_field!(Slack, deserialize_any, "Slack", |_| {
    "description": "With `previous` and `balanced`: by what percentage a load may miss its share before a host is moved for it; 0 by default",
    "anyOf": [{"type": "integer", "minimum": 0, "maximum": 100}, {"type": "string"}],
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

    /// The bytes of JSON in a list of `length` servers, or fewer.
    pub fn list_bytes(&self, length: usize) -> usize {
        let mut name_bytes: Vec<_> = self.names.iter().map(|name| name.len()).collect();
        name_bytes.sort_unstable();
        let names: usize = name_bytes.iter().take(length).sum();
        let between = self.delimiter.map_or("\",\"".len(), str::len);
        names + between.saturating_mul(length.saturating_sub(1)) + 2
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

    /// Whether it differs from the list that was given.
    pub fn is_changed(&self) -> bool {
        self.names().ne(self.servers.names.iter().copied())
    }
}

impl Serialize for ServerList<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some(delimiter) = self.servers.delimiter else {
            return serializer.collect_seq(self.names());
        };
        let mut joined =
            String::with_capacity(self.names().map(|name| name.len() + delimiter.len()).sum());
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
