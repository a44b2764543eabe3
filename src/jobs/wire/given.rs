//! What a request gave for one field, and the lenient ways to read it: playbooks turn numbers into strings and back.

use std::borrow::Cow;

use super::Mismatch;
use crate::base::{Integer, Result, Value};
use crate::formats::json::{FlatList, Reader, Shape};

#[derive(Clone, Debug)]
pub enum Given<'a> {
    Text(Cow<'a, str>),
    /// A number, a boolean, null, an object or a list inside a list, as its JSON text.
    Raw(Cow<'a, str>),
    List(FlatList<'a>),
    Value(Box<Value>),
    /// The job has read it already.
    Streamed,
}

impl<'a> Given<'a> {
    pub fn read(json: &mut Reader<'a>) -> Result<Self> {
        if json.shape()? == Shape::List {
            json.flat_list().map(Self::List)
        } else {
            Self::read_item(json)
        }
    }

    #[inline]
    pub fn read_item(json: &mut Reader<'a>) -> Result<Self> {
        if json.shape()? == Shape::Text {
            json.string().map(Self::Text)
        } else {
            json.raw().map(|raw| Self::Raw(raw.into()))
        }
    }

    /// Its type, as the fault.
    pub fn found(&self) -> Mismatch {
        let found = match self {
            Self::Text(_) => "a string",
            Self::List(_) | Self::Streamed => "a list",
            Self::Value(value) => value.kind(),
            Self::Raw(raw) => match raw.bytes().next() {
                Some(b'{') => "an object",
                Some(b'[') => "a list",
                Some(b't' | b'f') => "a boolean",
                Some(b'n') => "null",
                _ if is_integer(raw) => "an integer",
                _ => "a decimal number",
            },
        };
        Mismatch { found, item: None }
    }

    #[inline]
    pub fn name(self) -> Result<Cow<'a, str>, Mismatch> {
        match self {
            Self::Text(text) => Ok(text),
            Self::Raw(digits) if is_integer(&digits) => Ok(digits),
            other => Err(other.found()),
        }
    }

    /// Reads an entry of an object, where null means "not given" as it does for a field.
    pub fn unless_null<T>(
        self,
        read: impl FnOnce(Self) -> Result<T, Mismatch>,
    ) -> Result<Option<T>, Mismatch> {
        if matches!(&self, Self::Raw(raw) if raw == "null") {
            Ok(None)
        } else {
            read(self).map(Some)
        }
    }

    pub fn value(self) -> Result<Value, Mismatch> {
        if let Self::Value(value) = self {
            Ok(*value)
        } else {
            Err(self.found())
        }
    }

    pub fn mapping(self) -> Result<Value, Mismatch> {
        if matches!(&self, Self::Value(value) if value.as_map().is_some()) {
            self.value()
        } else {
            Err(self.found())
        }
    }

    /// Reads each item of a list, or anything else as a list of one.
    pub fn each<T>(
        self,
        mut read: impl FnMut(Self) -> Result<T, Mismatch>,
    ) -> Result<Vec<T>, Mismatch> {
        let Self::List(FlatList { items, not_strings }) = self else {
            return read(self).map(|item| vec![item]);
        };
        let read_at = |(at, item)| {
            let item = if not_strings.binary_search(&at).is_ok() {
                Self::Raw(item)
            } else {
                Self::Text(item)
            };
            read(item).map_err(|found| Mismatch {
                item: Some(at),
                ..found
            })
        };
        items.into_iter().enumerate().map(read_at).collect()
    }

    pub fn names(self) -> Result<Vec<Cow<'a, str>>, Mismatch> {
        match self {
            Self::List(list) if list.not_strings.is_empty() => Ok(list.items),
            _ => self.each(Self::name),
        }
    }

    /// An integer of any size.
    pub fn big_integer(&self) -> Option<Integer> {
        match self {
            Self::Text(text) | Self::Raw(text) => Integer::parse(text),
            _ => None,
        }
    }

    pub fn integer<T: std::str::FromStr>(self) -> Result<T, Mismatch> {
        self.big_integer()
            .and_then(|integer| integer.as_str().parse().ok())
            .ok_or_else(|| self.found())
    }

    pub fn flag(&self) -> Result<bool, Mismatch> {
        let word = match self {
            Self::Text(text) => text.trim(),
            Self::Raw(raw) => raw,
            _ => "",
        };
        let is_any = |words: [&str; 2]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
        match (is_any(["true", "yes"]), is_any(["false", "no"])) {
            (false, false) => Err(self.found()),
            (flag, _) => Ok(flag),
        }
    }
}

fn is_integer(raw: &str) -> bool {
    raw.bytes()
        .all(|byte| byte == b'-' || byte.is_ascii_digit())
}
