//! The types of fields. They are lenient, because templates turn numbers into strings and back.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize};

use super::fault::FieldFault;
use super::raw::{Found, Raw};
use super::schema::IN_QUERY;
use crate::diagnostics::{Code, Error, Result, Strict, WarningCode};
use crate::limits::Budget;
use crate::value::Integer;

pub use super::raw::RawVisitor;

/// A type that a field can be read as. [`lenient_field`] makes it one that a request can derive from.
pub trait Lenient<'a>: Sized {
    fn read(raw: Raw<'a>) -> Result<Self, FieldFault>;

    /// For a door that has the field's value at hand, and no request to decode.
    fn read_field(field: &str, raw: Raw<'a>) -> Result<Self> {
        Self::read(raw).map_err(|fault| fault.in_field(field))
    }
}

/// Implements `Deserialize` and `JsonSchema` for a [`Lenient`] type. `$ask` is how it asks for its value:
///
/// - `deserialize_any` takes it as it came.
/// - `deserialize_bool` also takes a bare name in a query for true.
/// - `deserialize_seq` does that too, and takes repeats and commas in a query for a list.
/// - `deserialize_map` takes an object apart.
macro_rules! lenient_field {
    ($type:ty, $ask:ident, $name:literal, |$generator:pat_param| $schema:tt) => {
        impl<'de: 'a, 'a> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(
                deserializer: D,
            ) -> std::result::Result<Self, D::Error> {
                let raw = deserializer.$ask($crate::api::wire::lenient::RawVisitor)?;
                <Self as $crate::api::wire::lenient::Lenient<'a>>::read(raw)
                    .map_err(|fault| fault.into_serde())
            }
        }

        #[allow(clippy::extra_unused_lifetimes)]
        impl<'a> schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                $name.into()
            }

            fn json_schema($generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
    };
}

pub(crate) use lenient_field;

/// Reads each item of a list, or anything else as a list of one. `fault` is given the item's position.
pub fn read_each<'a, T>(
    raw: Raw<'a>,
    read: impl Fn(Raw<'a>) -> Result<T, Found>,
    fault: impl Fn(Found, Option<usize>) -> FieldFault,
) -> Result<Vec<T>, FieldFault> {
    let items = match raw.into_items() {
        Ok(items) => items,
        Err(single) => return Ok(vec![read(single).map_err(|found| fault(found, None))?]),
    };
    let read_at = |(position, item)| read(item).map_err(|found| fault(found, Some(position)));
    items.into_iter().enumerate().map(read_at).collect()
}

/// Reads each entry of an object. `fault` is given the entry's position.
pub fn read_entries<'a, T>(
    raw: Raw<'a>,
    wanted: &str,
    read: impl Fn(Raw<'a>) -> Result<T, Found>,
    fault: impl Fn(&str, Found, Option<usize>) -> FieldFault,
) -> Result<Vec<(Cow<'a, str>, T)>, FieldFault> {
    let Raw::Object(entries) = raw else {
        return Err(FieldFault::wrong_type(wanted, raw.found(), None));
    };
    let read_at = |(position, (key, value))| {
        Ok((
            key,
            read(value).map_err(|found| fault(wanted, found, Some(position)))?,
        ))
    };
    entries.into_iter().enumerate().map(read_at).collect()
}

/// An integer, or a string that spells one.
pub fn read_integer<T: FromStr>(raw: Raw) -> Result<T, Found> {
    raw.spelling()
        .and_then(Integer::parse_as)
        .ok_or(raw.found())
}

pub fn read_flag(raw: &Raw) -> Option<bool> {
    let word = raw.spelling()?.trim();
    let is_any = |words: [&str; 2]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    if is_any(["true", "yes"]) {
        Some(true)
    } else {
        is_any(["false", "no"]).then_some(false)
    }
}

/// A string, or an integer standing for its digits.
#[derive(Clone, Debug)]
pub struct Name<'a>(pub Cow<'a, str>);

impl<'a> Lenient<'a> for Name<'a> {
    fn read(raw: Raw<'a>) -> Result<Self, FieldFault> {
        raw.into_name()
            .map(Self)
            .map_err(|found| FieldFault::wrong_type("a string", found, None))
    }
}

lenient_field!(Name<'a>, deserialize_any, "Name", |_| {
    "description": "A string, or an integer standing for its digits",
    "anyOf": [{"type": "string"}, {"type": "integer"}],
    IN_QUERY: {"type": "string"},
});

/// A list of names, or a string that is still to be split.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum NameList<'a> {
    Text(Cow<'a, str>),
    Items(Vec<Cow<'a, str>>),
}

impl<'a> Lenient<'a> for NameList<'a> {
    fn read(raw: Raw<'a>) -> Result<Self, FieldFault> {
        let fault =
            |found, item| FieldFault::wrong_type("a string or a list of strings", found, item);
        match raw {
            Raw::Strings(names) => Ok(Self::Items(names.into_iter().map(Cow::Borrowed).collect())),
            Raw::List(_) => read_each(raw, Raw::into_name, fault).map(Self::Items),
            _ => raw
                .into_name()
                .map(Self::Text)
                .map_err(|found| fault(found, None)),
        }
    }
}

// Integers are taken but not published: a typed client could then not send back a reply's list of strings.
lenient_field!(NameList<'a>, deserialize_any, "NameList", |_| {
    "description": "A list of names, or one string",
    "anyOf": [{"type": "array", "items": {"type": "string"}}, {"type": "string"}],
    IN_QUERY: {"type": "string"},
});

impl<'a> NameList<'a> {
    /// The string, or each item, as it is.
    pub fn texts(&self) -> &[Cow<'a, str>] {
        match self {
            Self::Text(text) => std::slice::from_ref(text),
            Self::Items(items) => items,
        }
    }

    /// The items, or the names in the string.
    pub fn split(&self, delimiter: &str, budget: &Budget) -> Result<Vec<&str>> {
        let mut names = Vec::new();
        match self {
            Self::Items(items) => {
                budget.make_room(&mut names, items.len())?;
                names.extend(items.iter().map(AsRef::as_ref));
            }
            Self::Text(text) => {
                for name in split_names(text, delimiter) {
                    budget.push(&mut names, name)?;
                }
            }
        }
        Ok(names)
    }

    /// Advice, if this is a list that a template has turned into text. `[::1],[::2]` is not one.
    pub fn spelling_hint(&self) -> Option<String> {
        let Self::Text(text) = self else { return None };
        let inside = |open, close| text.trim().strip_prefix(open)?.strip_suffix(close);
        let inside = inside('[', ']').or_else(|| inside('(', ')'))?.trim();
        let is_list = inside.is_empty()
            || inside.trim_start_matches('u').starts_with(['\'', '"'])
            || (inside.contains(',') && !inside.contains([']', ')']));
        is_list.then(|| "this string spells a list; pass the list itself, as \"{{ groups.web }}\" with nothing around it".into())
    }

    pub fn check_not_spelt(&self, field: &str) -> Result<()> {
        let Some(hint) = self.spelling_hint() else {
            return Ok(());
        };
        Err(Error::new(
            Code::ListAsString,
            format!("{field} is a list spelt as a string"),
        )
        .in_field(field)
        .with_hint(hint))
    }
}

/// The names are trimmed, and empty ones dropped.
pub fn split_names<'t>(text: &'t str, delimiter: &str) -> impl Iterator<Item = &'t str> {
    text.split(delimiter)
        .map(str::trim)
        .filter(|name| !name.is_empty())
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Flag(pub bool);

impl Flag {
    pub fn is_set(flag: Option<Self>) -> bool {
        flag.is_some_and(|flag| flag.0)
    }
}

impl Lenient<'_> for Flag {
    fn read(raw: Raw) -> Result<Self, FieldFault> {
        read_flag(&raw)
            .map(Self)
            .ok_or_else(|| FieldFault::wrong_value("true or false", raw.found(), None))
    }
}

lenient_field!(Flag, deserialize_bool, "Flag", |_| {
    "description": "A boolean, or `true`, `yes`, `false` or `no` as a string in any case",
    "anyOf": [{"type": "boolean"}, {"type": "string"}],
    IN_QUERY: {"type": "boolean"},
});

/// `strict` as a field. The core's type is public, and this way of reading it is not.
#[derive(Clone, Debug, Default)]
pub struct StrictField(pub Strict);

impl StrictField {
    pub fn or_default(field: Option<Self>) -> Strict {
        field.unwrap_or_default().0
    }
}

impl Lenient<'_> for StrictField {
    fn read(raw: Raw) -> Result<Self, FieldFault> {
        match read_flag(&raw) {
            Some(true) => return Ok(Self(Strict::all())),
            Some(false) => return Ok(Self::default()),
            None => {}
        }
        let fault = |found, item| {
            FieldFault::wrong_type("true, false or a list of warning codes", found, item)
        };
        let texts = read_each(raw, Raw::into_name, fault)?;
        let names = || texts.iter().flat_map(|text| text.split(',')).map(str::trim);
        let code = |name: &str| {
            WarningCode::named(name).ok_or_else(|| FieldFault::NotAChoice {
                given: name.to_owned(),
                choices: WarningCode::NAMES,
            })
        };
        // Exceptions alone can only be exceptions to `all`.
        let has_only_exceptions = !texts.is_empty() && names().all(|name| name.starts_with('!'));
        let mut strict = if has_only_exceptions || names().any(|name| name == "all") {
            Strict::all()
        } else {
            Strict::default()
        };
        for name in names().filter(|&name| name != "all" && !name.starts_with('!')) {
            strict = strict.with(code(name)?);
        }
        for name in names().filter_map(|name| name.strip_prefix('!')) {
            strict = strict.without(code(name)?);
        }
        Ok(Self(strict))
    }
}

lenient_field!(StrictField, deserialize_seq, "Strict", |_| {
    "description": "Fail on any warning but advice, or on those of a list: a `WarningCode`, `all`, or `!CODE` for an exception",
    "anyOf": [{"type": "boolean"}, {"type": "array", "items": {"type": "string"}}, {"type": "string"}],
});

/// Stands for a list that the job reads as it streams past.
pub struct Streamed<Item>(PhantomData<Item>);

/// An item of a [`Streamed`] list.
pub trait StreamedItem: JsonSchema {
    /// Completes the sentence "NAME must be ...".
    const WANTED: &str = "a list of objects";
}

impl<'de, Item: StreamedItem> Deserialize<'de> for Streamed<Item> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Raw::deserialize(deserializer)? {
            Raw::Streamed => Ok(Self(PhantomData)),
            other => Err(FieldFault::wrong_type(Item::WANTED, other.found(), None).into_serde()),
        }
    }
}

impl<Item: StreamedItem> JsonSchema for Streamed<Item> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        Vec::<Item>::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Vec::<Item>::json_schema(generator)
    }
}

/// A file's text. Ansible turns a file that it looks up into an object if it holds JSON, so that is taken too.
pub struct Document<'a>(pub Cow<'a, str>);

impl<'a> Document<'a> {
    pub fn read_text(raw: Raw<'a>) -> Result<Cow<'a, str>, Found> {
        match (raw.found(), raw) {
            (_, Raw::Text(text)) => Ok(text),
            (Found::Object, Raw::Json(object)) => Ok(object.into()),
            (found, _) => Err(found),
        }
    }
}

impl<'a> Lenient<'a> for Document<'a> {
    fn read(raw: Raw<'a>) -> Result<Self, FieldFault> {
        Self::read_text(raw)
            .map(Self)
            .map_err(|found| FieldFault::wrong_type("a string or an object", found, None))
    }
}

impl StreamedItem for Document<'_> {
    const WANTED: &'static str = "a list of objects or strings";
}

lenient_field!(Document<'a>, deserialize_any, "Document", |_| {
    "description": "A file's text, or an object standing for its JSON",
    "anyOf": [{"type": "string"}, {"type": "object", "additionalProperties": true}],
});

/// The JSON of an object that is still to be read.
pub struct Object<'a>(pub &'a str);

impl<'a> Object<'a> {
    pub fn read_json(raw: Raw<'a>) -> Result<&'a str, Found> {
        match (raw.found(), raw) {
            (Found::Object, Raw::Json(json)) => Ok(json),
            (found, _) => Err(found),
        }
    }
}

impl<'a> Lenient<'a> for Object<'a> {
    fn read(raw: Raw<'a>) -> Result<Self, FieldFault> {
        Self::read_json(raw)
            .map(Self)
            .map_err(|found| FieldFault::wrong_type("an object", found, None))
    }
}

lenient_field!(Object<'a>, deserialize_any, "Vars", |_| {
    "description": "Variables, with any JSON values",
    "type": "object",
    "additionalProperties": true,
});
