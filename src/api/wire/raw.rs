//! What a request gave for one field, before it has a type.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::diagnostics::Result;
use crate::formats::json::{MAX_DOCUMENT_DEPTH, Reader, Shape, read_value};
use crate::limits::Budget;
use crate::value::{Lifetime, Value, ValueBuilder};

#[derive(Clone, Debug)]
pub enum Raw<'a> {
    Text(Cow<'a, str>),
    /// A number, a boolean, null, an object or a list inside a list, as it was written.
    Json(&'a str),
    List(Vec<Raw<'a>>),
    /// A list of strings that have no escapes. Long lists of names come so, and are read several times as fast.
    Strings(Vec<&'a str>),
    /// Only for a type that has asked for the entries of an object.
    Object(Vec<(Cow<'a, str>, Raw<'a>)>),
    /// A list that the job has read as it streamed past.
    Streamed,
}

/// The type of a [`Raw`], for a message.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Found {
    Null,
    Boolean,
    Integer,
    Decimal,
    Text,
    List,
    Object,
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Null => "null",
            Self::Boolean => "a boolean",
            Self::Integer => "an integer",
            Self::Decimal => "a decimal number",
            Self::Text => "a string",
            Self::List => "a list",
            Self::Object => "an object",
        })
    }
}

impl<'a> Raw<'a> {
    /// Reads a value that may nest `depth` deep.
    pub fn read(json: &mut Reader<'a>, depth: usize) -> Result<Self> {
        if json.shape()? != Shape::List {
            return Self::read_item(json, depth);
        }
        // Either list is built once more on its way to its type.
        if let Some(strings) = json.plain_strings()? {
            json.budget.keep(strings.len() * size_of::<Self>())?;
            return Ok(Self::Strings(strings));
        }
        let mut items = Vec::new();
        json.list(|json| {
            let item = Self::read_item(json, depth - 1)?;
            json.budget.push(&mut items, item)
        })?;
        json.budget.keep(items.len() * size_of::<Self>())?;
        Ok(Self::List(items))
    }

    pub fn text(text: &'a str) -> Self {
        Self::Text(text.into())
    }

    /// The items of a list, or else this itself.
    pub fn into_items(self) -> Result<Vec<Self>, Self> {
        match self {
            Self::List(items) => Ok(items),
            Self::Strings(strings) => Ok(strings.into_iter().map(Self::text).collect()),
            other => Err(other),
        }
    }

    /// Reads a value, and leaves a list as it was written.
    #[inline]
    pub fn read_item(json: &mut Reader<'a>, depth: usize) -> Result<Self> {
        if json.shape()? != Shape::Text {
            return json.raw_within(depth).map(Self::Json);
        }
        let text = json.string()?;
        if let Cow::Owned(unescaped) = &text {
            json.budget.keep(unescaped.len())?;
        }
        Ok(Self::Text(text))
    }

    /// The entries of the JSON object `text`.
    pub fn read_entries(text: &'a str, budget: &'a Budget) -> Result<Vec<(Cow<'a, str>, Self)>> {
        let mut json = Reader::new(text, budget);
        let mut entries = Vec::new();
        json.object(|json, key| {
            let value = Self::read_item(json, MAX_DOCUMENT_DEPTH)?;
            budget.push(&mut entries, (key, value))
        })?;
        json.end()?;
        Ok(entries)
    }

    /// The texts of a repeated option or query parameter, each of which may have commas between its items.
    pub fn of_options<'t>(texts: impl Iterator<Item = &'t str>) -> Self {
        let mut items: Vec<_> = texts
            .flat_map(|text| text.split(','))
            .map(|item| Self::Text(item.to_owned().into()))
            .collect();
        if items.len() == 1 {
            items.remove(0)
        } else {
            Self::List(items)
        }
    }

    pub fn found(&self) -> Found {
        match self {
            Self::Text(_) => Found::Text,
            Self::List(_) | Self::Strings(_) | Self::Streamed => Found::List,
            Self::Object(_) => Found::Object,
            Self::Json(json) => match json.as_bytes() {
                [b'{', ..] => Found::Object,
                [b'[', ..] => Found::List,
                b"true" | b"false" => Found::Boolean,
                b"null" => Found::Null,
                digits
                    if digits
                        .iter()
                        .all(|&byte| byte == b'-' || byte.is_ascii_digit()) =>
                {
                    Found::Integer
                }
                _ => Found::Decimal,
            },
        }
    }

    /// A string, or the spelling of a number or a boolean.
    pub fn spelling(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Json(json) => Some(json),
            _ => None,
        }
    }

    /// A string, or an integer standing for its digits.
    #[inline]
    pub fn into_name(self) -> Result<Cow<'a, str>, Found> {
        match self {
            Self::Text(text) => Ok(text),
            Self::Json(digits) if self.found() == Found::Integer => Ok(digits.into()),
            other => Err(other.found()),
        }
    }

    /// As the value of a variable.
    pub fn into_value(self, budget: &Budget) -> Result<Value> {
        let mut builder = ValueBuilder::new(budget);
        match self {
            Self::Text(text) => builder.scalar(Value::text(&text), Lifetime::Job),
            Self::Json(json) => read_value(&mut Reader::new(json, budget)),
            Self::List(_) | Self::Strings(_) => {
                let mark = builder.begin_list();
                for item in self.into_items().unwrap_or_default() {
                    builder.push_item(item.into_value(budget)?)?;
                }
                builder.end_list(mark, Lifetime::Job)
            }
            Self::Object(_) | Self::Streamed => Ok(Value::Null),
        }
    }
}

/// As it was given.
impl Serialize for Raw<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Text(text) => serializer.serialize_str(text),
            Self::Json(json) => serde_json::from_str::<&RawValue>(json)
                .map_err(ser::Error::custom)?
                .serialize(serializer),
            Self::List(items) => serializer.collect_seq(items),
            Self::Strings(strings) => serializer.collect_seq(strings),
            Self::Object(entries) => {
                serializer.collect_map(entries.iter().map(|(key, value)| (key, value)))
            }
            Self::Streamed => serializer.serialize_unit(),
        }
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Raw<'a> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RawVisitor)
    }
}

/// Takes a [`Raw`] out of serde's data model. There, bytes stand for [`Raw::Json`] and a newtype for [`Raw::Strings`].
pub struct RawVisitor;

impl<'de> Visitor<'de> for RawVisitor {
    type Value = Raw<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a field of a request")
    }

    #[inline]
    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Raw<'de>, E> {
        Ok(Raw::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Raw<'de>, E> {
        Ok(Raw::Text(text.to_owned().into()))
    }

    fn visit_string<E>(self, text: String) -> Result<Raw<'de>, E> {
        Ok(Raw::Text(text.into()))
    }

    fn visit_borrowed_bytes<E: de::Error>(self, json: &'de [u8]) -> Result<Raw<'de>, E> {
        str::from_utf8(json).map(Raw::Json).map_err(E::custom)
    }

    fn visit_unit<E>(self) -> Result<Raw<'de>, E> {
        Ok(Raw::Streamed)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, strings: D) -> Result<Raw<'de>, D::Error> {
        Vec::deserialize(strings).map(Raw::Strings)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Raw<'de>, A::Error> {
        let mut items = Vec::with_capacity(list.size_hint().unwrap_or(0));
        while let Some(item) = list.next_element()? {
            items.push(item);
        }
        Ok(Raw::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Raw<'de>, A::Error> {
        let mut entries = Vec::with_capacity(object.size_hint().unwrap_or(0));
        while let Some((key, value)) = object.next_entry::<Raw, Raw>()? {
            entries.push((key.into_name().unwrap_or_default(), value));
        }
        Ok(Raw::Object(entries))
    }
}
