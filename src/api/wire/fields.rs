//! A request's fields, from a JSON body or a query.
//!
//! Faults are reported in the order of an Ansible module: missing fields, then types, then unknown fields.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Deserialize;

use super::deserializer::{Field, FieldList};
use super::raw::{Found, Raw};
use super::schema::FieldNames;
use crate::diagnostics::{Code, Error, Result, did_you_mean};
use crate::formats::json::{MAX_DOCUMENT_DEPTH, Reader, Shape};
use crate::formats::text::Text;
use crate::limits::Budget;

const MOST_UNKNOWN_NAMED: usize = 20;

/// Calls `read` at the start of a JSON request body.
pub fn with_body<T>(
    body: &[u8],
    budget: &Budget,
    read: impl FnOnce(&mut Reader) -> Result<T>,
) -> Result<T> {
    let text = Text::decode(body);
    read(&mut Reader::new(text.whole(Code::InvalidJson)?, budget))
}

pub struct Fields<'a>(FieldList<'a>);

impl<'a> Fields<'a> {
    /// Reads a whole body.
    pub fn from_body(json: &mut Reader<'a>) -> Result<Self> {
        Self::from_streamed_body(json, &[], |_, json| json.skip())
    }

    /// Reads a whole body. The lists under the names `streamed` may be huge, so `stream` reads each where it stands.
    pub fn from_streamed_body(
        json: &mut Reader<'a>,
        streamed: &[&str],
        mut stream: impl FnMut(&str, &mut Reader<'a>) -> Result<()>,
    ) -> Result<Self> {
        let mut fields = Self::empty(false, json.budget);
        let shape = json.shape()?;
        if shape == Shape::Object {
            json.object(|json, name| {
                if !streamed.contains(&name.as_ref()) || json.shape()? != Shape::List {
                    return fields.push(name, Raw::read(json, MAX_DOCUMENT_DEPTH)?);
                }
                stream(&name, json)?;
                fields.push(name, Raw::Streamed)
            })?;
        } else {
            json.skip()?;
        }
        json.end()?;
        // `uri` sends null when a task has no body.
        if !matches!(shape, Shape::Object | Shape::Null) {
            return Err(Error::new(
                Code::InvalidJson,
                format!("the request must be a JSON object, not {}", shape.name()),
            ));
        }
        Ok(fields)
    }

    /// Reads an object inside a body, whose values may nest `depth` deep.
    pub fn from_object(json: &mut Reader<'a>, depth: usize) -> Result<Self> {
        let mut fields = Self::empty(false, json.budget);
        json.object(|json, name| fields.push(name, Raw::read(json, depth)?))?;
        Ok(fields)
    }

    pub fn from_query(
        pairs: impl Iterator<Item = (Cow<'a, str>, Cow<'a, str>)>,
        budget: &'a Budget,
    ) -> Result<Self> {
        let mut fields = Self::empty(true, budget);
        for (name, text) in pairs {
            fields.push(name, Raw::Text(text))?;
        }
        Ok(fields)
    }

    fn empty(is_query: bool, budget: &'a Budget) -> Self {
        Self(FieldList {
            fields: Vec::with_capacity(8),
            is_query,
            budget,
        })
    }

    fn push(&mut self, name: Cow<'a, str>, value: Raw<'a>) -> Result<()> {
        let field = Field {
            name,
            is_given: value.found() != Found::Null,
            value: Some(value),
        };
        self.0.budget.push(&mut self.0.fields, field)
    }

    /// Drops the fields for which `is_ignored` holds, given the name and whether the value is other than null.
    pub fn ignore(&mut self, is_ignored: impl Fn(&str, bool) -> bool) {
        self.0
            .fields
            .retain(|field| !is_ignored(&field.name, field.is_given));
    }

    /// Lets null be a value of the field `name`, where it otherwise means "not given".
    pub fn allow_null(&mut self, name: &str) {
        for field in self.0.fields.iter_mut().filter(|field| field.name == name) {
            field.is_given = true;
        }
    }

    /// Reads a `T` whose only field is `name`, and leaves that for [`Self::decode`] too.
    pub fn peek<T: Deserialize<'a> + JsonSchema>(&self, name: &str) -> Result<T> {
        let copy = |field: &Field<'a>| Field {
            name: field.name.clone(),
            value: field.value.clone(),
            ..*field
        };
        let fields = self
            .0
            .fields
            .iter()
            .filter(|field| field.name == name)
            .map(copy)
            .collect();
        T::deserialize(&mut FieldList { fields, ..self.0 })
            .map_err(|fault| self.missing_or::<T>(fault.in_field(name)))
    }

    /// Reads the request as a `T` and has `check` convert it, and only then refuses any field that `T` lacks.
    /// `module` is what Ansible's wording calls the job.
    pub fn decode<T, Checked>(
        mut self,
        module: &str,
        check: impl FnOnce(T) -> Result<Checked>,
    ) -> Result<Checked>
    where
        T: Deserialize<'a> + JsonSchema,
    {
        let request = T::deserialize(&mut self.0)
            .map_err(|fault| self.missing_or::<T>(fault.in_field(module)))?;
        let checked = check(request)?;
        if self.0.fields.iter().any(|field| field.value.is_some()) {
            return Err(self.unknown_fields(module, &FieldNames::of::<T>()));
        }
        Ok(checked)
    }

    /// Checks that at least one of two fields of `T` is given.
    pub fn require_either<T: JsonSchema>(&self, names: [&str; 2]) -> Result<()> {
        if names.iter().any(|name| self.has(name)) {
            return Ok(());
        }
        Err(self.missing(&names, " or ", &FieldNames::of::<T>()))
    }

    /// Checks that exactly one of two fields of `T` is given.
    pub fn require_one_of<T: JsonSchema>(&self, [first, second]: [&str; 2]) -> Result<()> {
        if self.has(first) && self.has(second) {
            let cause = format!("parameters are mutually exclusive: {first}|{second}");
            return Err(Error::new(Code::InvalidField, cause).in_field(second));
        }
        self.require_either::<T>([first, second])
    }

    fn has(&self, name: &str) -> bool {
        self.0
            .fields
            .iter()
            .any(|field| field.is_given && field.name == name)
    }

    /// serde stops at the first fault, but a module names all missing fields, and before anything else.
    fn missing_or<T: JsonSchema>(&self, error: Error) -> Error {
        let names = FieldNames::of::<T>();
        let missing: Vec<_> = names
            .required
            .iter()
            .map(String::as_str)
            .filter(|name| !self.has(name))
            .collect();
        if missing.is_empty() {
            error
        } else {
            self.missing(&missing, ", ", &names)
        }
    }

    fn missing(&self, missing: &[&str], separator: &str, names: &FieldNames) -> Error {
        let slip = self.unknown(names).find_map(|unknown| {
            let meant = did_you_mean(unknown, missing.iter().copied())?;
            Some(format!("'{unknown}' is unknown; {meant}"))
        });
        let error = Error::new(
            Code::MissingField,
            format!("missing required arguments: {}", missing.join(separator)),
        );
        error
            .in_field(missing.first().copied().unwrap_or_default())
            .or_hint(slip)
    }

    fn unknown(&self, names: &FieldNames) -> impl Iterator<Item = &str> {
        let given = self.0.fields.iter().map(|field| field.name.as_ref());
        given
            .filter(|&name| !names.all.iter().any(|known| known == name))
            .take(MOST_UNKNOWN_NAMED)
    }

    fn unknown_fields(&self, module: &str, names: &FieldNames) -> Error {
        let mut unknown: Vec<_> = self.unknown(names).collect();
        unknown.sort_unstable();
        let first = unknown.first().copied().unwrap_or_default();
        let cause = format!(
            "Unsupported parameters for ({module}) module: {}. Supported parameters include: {}.",
            unknown.join(", "),
            names.all.join(", ")
        );
        let with_that_ending = names
            .all
            .iter()
            .find(|name| name.ends_with(&format!("_{first}")));
        Error::new(Code::UnknownField, cause)
            .in_field(first)
            .or_hint(did_you_mean(first, names.all.iter().map(String::as_str)))
            .or_hint(with_that_ending.map(|name| format!("did you mean '{name}'?")))
    }
}

/// Calls `each` at every item of the streamed list `field`, with the item's path, such as `resources[2]`.
/// Each must have one of `shapes`.
pub fn each_item<'a>(
    field: &str,
    shapes: &[Shape],
    json: &mut Reader<'a>,
    mut each: impl FnMut(&mut Reader<'a>, &str) -> Result<()>,
) -> Result<()> {
    let mut position = 0;
    json.list(|json| {
        let path = smol_str::format_smolstr!("{field}[{position}]");
        position += 1;
        let shape = json.shape()?;
        let read = if shapes.contains(&shape) {
            each(json, &path)
        } else {
            json.skip()?;
            let wanted: Vec<_> = shapes.iter().map(|shape| shape.name()).collect();
            Err(Error::new(
                Code::InvalidField,
                format!(
                    "{path} must be {}, not {}",
                    wanted.join(" or "),
                    shape.name()
                ),
            ))
        };
        read.map_err(|error| {
            if error.code() == Code::InvalidJson {
                error
            } else {
                error.under_field(&path)
            }
        })
    })
}
