//! Feeds the fields of a request to a derived `Deserialize`.

use std::borrow::Cow;

use serde::de::value::{BorrowedStrDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, Visitor};
use serde::forward_to_deserialize_any;

use super::fault::FieldFault;
use super::raw::{Found, Raw};
use crate::limits::Budget;

/// What starts the serde name of a field whose own fields stand beside the others. serde's `flatten` would first copy
/// the whole request, and lose the order in which the fields are declared.
const FLATTENED: &str = "..";

/// A request's fields, in the order they came.
pub struct FieldList<'a> {
    pub fields: Vec<Field<'a>>,
    /// In a query all is text, a list is a repeated name or has commas, and a name alone is a flag that is set.
    pub is_query: bool,
    pub budget: &'a Budget,
}

pub struct Field<'a> {
    pub name: Cow<'a, str>,
    /// False for null.
    pub is_given: bool,
    /// Taken once the request's type has asked for this name.
    pub value: Option<Raw<'a>>,
}

impl<'a> FieldList<'a> {
    /// Takes all that was given for `name`.
    #[inline]
    fn take(&mut self, name: &str) -> Option<FieldDeserializer<'a>> {
        let of_this_name = self.fields.iter_mut().filter(|field| field.name == name);
        let mut given =
            of_this_name.filter_map(|field| field.value.take().filter(|_| field.is_given));
        Some(FieldDeserializer {
            value: given.next()?,
            repeats: given.collect(),
            is_query: self.is_query,
            budget: self.budget,
        })
    }
}

impl<'de> Deserializer<'de> for &mut FieldList<'de> {
    type Error = FieldFault;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, FieldFault> {
        visitor.visit_map(DeclaredFields {
            list: self,
            names: names.iter(),
            next: None,
        })
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, FieldFault> {
        Err(FieldFault::Complete(crate::diagnostics::Error::internal()))
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

/// Hands over the fields in the order in which the struct declares them, so that its faults come in that order.
struct DeclaredFields<'l, 'a> {
    list: &'l mut FieldList<'a>,
    names: std::slice::Iter<'static, &'static str>,
    /// The field whose name was handed over last, unless that was [`FLATTENED`].
    next: Option<(&'static str, FieldDeserializer<'a>)>,
}

impl<'de> MapAccess<'de> for DeclaredFields<'_, 'de> {
    type Error = FieldFault;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, FieldFault> {
        for &name in &mut self.names {
            if !name.starts_with(FLATTENED) {
                let Some(field) = self.list.take(name) else {
                    continue;
                };
                self.next = Some((name, field));
            }
            return seed
                .deserialize(BorrowedStrDeserializer::new(name))
                .map(Some);
        }
        Ok(None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(
        &mut self,
        seed: V,
    ) -> Result<V::Value, FieldFault> {
        match self.next.take() {
            Some((name, field)) => seed
                .deserialize(field)
                .map_err(|fault| FieldFault::Complete(fault.in_field(name))),
            None => seed.deserialize(&mut *self.list),
        }
    }
}

/// All that was given under one name.
struct FieldDeserializer<'a> {
    value: Raw<'a>,
    repeats: Vec<Raw<'a>>,
    is_query: bool,
    budget: &'a Budget,
}

impl<'a> FieldDeserializer<'a> {
    fn single(self) -> Result<Raw<'a>, FieldFault> {
        if self.repeats.is_empty() {
            Ok(self.value)
        } else {
            Err(FieldFault::given_twice())
        }
    }

    fn is_bare_name(&self) -> bool {
        self.is_query && self.repeats.is_empty() && self.value.spelling() == Some("")
    }
}

impl<'de> Deserializer<'de> for FieldDeserializer<'de> {
    type Error = FieldFault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldFault> {
        self.single()?.deserialize_any(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldFault> {
        visitor.visit_some(self)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldFault> {
        if self.is_bare_name() {
            visitor.visit_borrowed_str("true")
        } else {
            self.deserialize_any(visitor)
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldFault> {
        if !self.is_query || self.is_bare_name() {
            return self.deserialize_bool(visitor);
        }
        let texts = [&self.value]
            .into_iter()
            .chain(&self.repeats)
            .filter_map(Raw::spelling);
        Raw::of_options(texts).deserialize_any(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldFault> {
        let budget = self.budget;
        let value = match self.single()? {
            ref object @ Raw::Json(json) if object.found() == Found::Object => {
                Raw::Object(Raw::read_entries(json, budget).map_err(FieldFault::Complete)?)
            }
            other => other,
        };
        value.deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, FieldFault> {
        let word = self
            .single()?
            .into_name()
            .map_err(|found| FieldFault::wrong_type("a string", found, None))?;
        visitor.visit_enum(word.trim().into_deserializer())
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct tuple
        tuple_struct struct identifier ignored_any
    }
}

/// Puts a [`Raw`] into serde's data model, for `RawVisitor` to take out again.
impl<'de> Deserializer<'de> for Raw<'de> {
    type Error = FieldFault;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldFault> {
        match self {
            Self::Text(Cow::Borrowed(text)) => visitor.visit_borrowed_str(text),
            Self::Text(Cow::Owned(text)) => visitor.visit_string(text),
            Self::Json(json) => visitor.visit_borrowed_bytes(json.as_bytes()),
            Self::List(items) => visitor.visit_seq(SeqDeserializer::new(items.into_iter())),
            Self::Strings(strings) => {
                let strings = strings.into_iter().map(BorrowedStrDeserializer::new);
                visitor.visit_newtype_struct(SeqDeserializer::new(strings))
            }
            Self::Object(entries) => {
                let entries = entries
                    .into_iter()
                    .map(|(key, value)| (Raw::Text(key), value));
                visitor.visit_map(MapDeserializer::new(entries))
            }
            Self::Streamed => visitor.visit_unit(),
        }
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl<'de> IntoDeserializer<'de, FieldFault> for Raw<'de> {
    type Deserializer = Self;

    #[inline]
    fn into_deserializer(self) -> Self {
        self
    }
}
