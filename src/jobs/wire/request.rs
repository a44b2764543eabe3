//! A request's fields, from a JSON body, a query string or the command line.
//!
//! Faults are reported in the order of an Ansible module: missing fields, then types, then unknown fields.

use std::borrow::Cow;

use super::{Field, Form, Given, Kind, Mismatch};
use crate::base::{Budget, Code, Error, Result, did_you_mean};
use crate::formats::json::{FlatList, Reader, Shape};

pub struct Request<'a> {
    form: &'static Form,
    given: Vec<(&'static str, Given<'a>)>,
    unknown: Vec<Cow<'a, str>>,
    ignored_prefix: Option<&'static str>,
}

impl<'a> Request<'a> {
    const MOST_UNKNOWN_NAMED: usize = 20;

    /// Reads a whole body that has no streamed field.
    pub fn from_body(json: &mut Reader<'a>, form: &'static Form) -> Result<Self> {
        Self::from_streamed_body(json, form, |_, json| json.skip())
    }

    /// Reads the parameters of a module, among which Ansible puts settings of its own.
    pub fn from_module_arguments(json: &mut Reader<'a>, form: &'static Form) -> Result<Self> {
        Self {
            ignored_prefix: Some("_ansible_"),
            ..Self::new(form)
        }
        .read(json, |_, json| json.skip())?
        .expect(form)
    }

    /// Reads a whole body. `stream` is called at the value of each field that holds a list of objects or documents.
    pub fn from_streamed_body(
        json: &mut Reader<'a>,
        form: &'static Form,
        stream: impl FnMut(&Field, &mut Reader<'a>) -> Result<()>,
    ) -> Result<Self> {
        let request = match json.shape()? {
            Shape::Object => Self::new(form).read(json, stream)?,
            // `uri` sends this when a task has no body.
            Shape::Null => json.skip().map(|()| Self::new(form))?,
            other => {
                json.skip()?;
                json.end()?;
                return Err(Error::new(
                    Code::InvalidJson,
                    format!("the request must be a JSON object, not {}", other.name()),
                ));
            }
        };
        json.end()?;
        request.expect(form)
    }

    /// Reads an object inside a body. The caller goes on with [`Self::expect`].
    pub fn from_object(json: &mut Reader<'a>, form: &'static Form) -> Result<Self> {
        Self::new(form).read(json, |_, json| json.skip())
    }

    fn read(
        mut self,
        json: &mut Reader<'a>,
        mut stream: impl FnMut(&Field, &mut Reader<'a>) -> Result<()>,
    ) -> Result<Self> {
        json.object(|json, key| {
            let Some(field) = self.form.field(&key) else {
                self.add_unknown(key);
                return json.skip();
            };
            let given = match (field.kind, json.shape()?) {
                (Kind::Value, _) | (Kind::MapOf(Kind::Value), Shape::Object) => {
                    Given::Value(json.value()?.into())
                }
                (_, Shape::Null) => return json.skip(),
                (Kind::Documents | Kind::ListOf(_), Shape::List) => {
                    stream(field, json).map(|()| Given::Streamed)?
                }
                _ => Given::read(json)?,
            };
            self.add(field, given)
        })?;
        Ok(self)
    }

    /// Reads a query string or options, where all is text: a list is a repeated name, and an object is its JSON.
    pub fn from_pairs(
        pairs: impl IntoIterator<Item = (impl Into<Cow<'a, str>>, impl Into<Cow<'a, str>>)>,
        form: &'static Form,
    ) -> Result<Self> {
        let mut request = Self::new(form);
        for (key, text) in pairs {
            let (key, text) = (key.into(), text.into());
            match form.field(&key) {
                None => request.add_unknown(key),
                Some(
                    field @ Field {
                        kind: Kind::Flag | Kind::FlagOrCodes(_),
                        ..
                    },
                ) if text.is_empty() => {
                    request.add(field, Given::Text("true".into()))?;
                }
                Some(
                    field @ Field {
                        kind: Kind::Serial, ..
                    },
                ) => {
                    text.split(',')
                        .for_each(|item| request.append(field, item.to_owned().into()));
                }
                Some(
                    field @ Field {
                        kind: Kind::FlagOrCodes(_),
                        ..
                    },
                ) => request.append(field, text),
                Some(
                    field @ Field {
                        kind: Kind::MapOf(_),
                        ..
                    },
                ) => request.add(field, Given::Raw(text))?,
                Some(field) => request.add(field, Given::Text(text))?,
            }
        }
        request.expect(form)
    }

    fn new(form: &'static Form) -> Self {
        Self {
            form,
            given: Vec::with_capacity(6),
            unknown: Vec::new(),
            ignored_prefix: None,
        }
    }

    fn add(&mut self, field: &Field, given: Given<'a>) -> Result<()> {
        if self.has(field) {
            return Err(
                Error::new(Code::InvalidField, format!("{} is given twice", field.name))
                    .in_field(field.name),
            );
        }
        self.given.push((field.name, given));
        Ok(())
    }

    fn append(&mut self, field: &Field, item: Cow<'a, str>) {
        let given = match self.take(field) {
            Some(Given::List(mut list)) => {
                list.items.push(item);
                Given::List(list)
            }
            Some(Given::Text(first)) => Given::List(FlatList {
                items: vec![first, item],
                not_strings: Vec::new(),
            }),
            _ => Given::Text(item),
        };
        self.given.push((field.name, given));
    }

    fn add_unknown(&mut self, key: Cow<'a, str>) {
        if self.unknown.len() < Self::MOST_UNKNOWN_NAMED
            && !self
                .ignored_prefix
                .is_some_and(|prefix| key.starts_with(prefix))
        {
            self.unknown.push(key);
        }
    }

    /// Holds the request to `form`, which may be narrower than the one that it was read with.
    pub fn expect(mut self, form: &'static Form) -> Result<Self> {
        self.form = form;
        let mut missing: Vec<_> = form
            .required
            .iter()
            .filter(|field| !self.has(field))
            .map(|field| field.name)
            .collect();
        missing.sort_unstable();
        if missing.is_empty() {
            Ok(self)
        } else {
            Err(self.missing(&missing, ", "))
        }
    }

    /// Checks that at least one of two fields is given.
    pub fn expect_either(&self, fields: [&Field; 2]) -> Result<()> {
        if fields.iter().any(|field| self.has(field)) {
            Ok(())
        } else {
            Err(self.missing(&fields.map(|f| f.name), " or "))
        }
    }

    /// Checks that exactly one of two fields is given.
    pub fn expect_one_of(&self, fields @ [a, b]: [&Field; 2]) -> Result<()> {
        if self.has(a) && self.has(b) {
            let cause = format!("parameters are mutually exclusive: {}|{}", a.name, b.name);
            return Err(Error::new(Code::InvalidField, cause).in_field(b.name));
        }
        self.expect_either(fields)
    }

    fn missing(&self, names: &[&str], separator: &str) -> Error {
        let slip = self.unknown.iter().find_map(|key| {
            Some(format!(
                "'{key}' is unknown; {}",
                did_you_mean(key, names.iter().copied())?
            ))
        });
        let error = Error::new(
            Code::MissingField,
            format!("missing required arguments: {}", names.join(separator)),
        );
        error
            .in_field(names.first().copied().unwrap_or_default())
            .or_hint(slip)
    }

    fn has(&self, field: &Field) -> bool {
        self.given.iter().any(|&(name, _)| name == field.name)
    }

    /// A copy of a field, which stays in the request.
    pub fn peek(&self, field: &Field) -> Option<Given<'a>> {
        self.given
            .iter()
            .find(|&&(name, _)| name == field.name)
            .map(|(_, given)| given.clone())
    }

    pub fn take(&mut self, field: &Field) -> Option<Given<'a>> {
        let at = self
            .given
            .iter()
            .position(|&(name, _)| name == field.name)?;
        Some(self.given.swap_remove(at).1)
    }

    /// Takes a field and converts it with `read`.
    pub fn get<T>(
        &mut self,
        field: &Field,
        read: impl FnOnce(Given<'a>) -> Result<T, Mismatch>,
    ) -> Result<Option<T>> {
        self.take(field)
            .map(read)
            .transpose()
            .map_err(|found| field.mismatch(found))
    }

    pub fn name(&mut self, field: &Field) -> Result<Option<Cow<'a, str>>> {
        self.get(field, Given::name)
    }

    pub fn flag(&mut self, field: &Field) -> Result<Option<bool>> {
        self.get(field, |given| given.flag())
    }

    /// The position of the given word among the field's choices.
    pub fn choice(&mut self, field: &Field) -> Result<Option<usize>> {
        self.name(field)?
            .map(|word| field.position_of(&word))
            .transpose()
    }

    /// Checks the type of a streamed field, which was handed to the job only if it is a list.
    pub fn streamed(&mut self, field: &Field) -> Result<()> {
        self.get(field, |given| {
            if let Given::Streamed = given {
                Ok(())
            } else {
                Err(given.found())
            }
        })
        .map(drop)
    }

    /// The entries of an object, each converted with `read`; none if it is not given.
    pub fn map<T>(
        &mut self,
        field: &Field,
        budget: &'a Budget,
        read: impl Fn(Given<'a>) -> Result<T, Mismatch>,
    ) -> Result<Vec<(Cow<'a, str>, T)>> {
        let mut entries = Vec::new();
        let mut add = |key, given| {
            budget.hold_items::<(Cow<str>, T)>(1)?;
            let found = |found| {
                field.mismatch(Mismatch {
                    item: Some(entries.len()),
                    ..found
                })
            };
            let value = read(given).map_err(found)?;
            entries.push((key, value));
            Ok(())
        };
        match self.take(field) {
            None => {}
            Some(Given::Raw(Cow::Borrowed(raw))) if raw.starts_with('{') => {
                let mut json = Reader::new(raw, budget);
                json.object(|json, key| add(key, Given::read_item(json)?))?;
                json.end()?;
            }
            Some(other) => return Err(field.mismatch(other.found())),
        }
        Ok(entries)
    }

    /// Refuses whatever has not been taken.
    pub fn finish(self) -> Result<()> {
        let mut unknown: Vec<_> = self
            .unknown
            .iter()
            .map(AsRef::as_ref)
            .chain(self.given.iter().map(|&(name, _)| name))
            .collect();
        unknown.sort_unstable();
        let Some(&first) = unknown.first() else {
            return Ok(());
        };
        let mut known: Vec<_> = self.form.fields().map(|field| field.name).collect();
        known.sort_unstable();
        let cause = format!(
            "Unsupported parameters for ({}) module: {}. Supported parameters include: {}.",
            self.form.name,
            unknown.join(", "),
            known.join(", ")
        );
        let ending = || {
            known
                .iter()
                .find(|name| name.ends_with(&format!("_{first}")))
                .map(|name| format!("did you mean '{name}'?"))
        };
        Err(Error::new(Code::UnknownField, cause)
            .in_field(first)
            .or_hint(did_you_mean(first, known.iter().copied()).or_else(ending)))
    }
}

/// Calls `each` at every item of a streamed field, with the item's path, such as `resources[2]`.
pub fn each_item<'a>(
    field: &Field,
    json: &mut Reader<'a>,
    mut each: impl FnMut(&mut Reader<'a>, &str) -> Result<()>,
) -> Result<()> {
    let mut position = 0;
    json.list(|json| {
        let path = smol_str::format_smolstr!("{}[{position}]", field.name);
        position += 1;
        match (json.shape()?, field.kind) {
            (Shape::Object, _) | (Shape::Text, Kind::Documents) => each(json, &path),
            (other, kind) => {
                json.skip()?;
                let wanted = if let Kind::Documents = kind {
                    Kind::Document.wanted()
                } else {
                    "an object"
                };
                Err(Error::new(
                    Code::InvalidField,
                    format!("{path} must be {wanted}, not {}", other.name()),
                ))
            }
        }
        .map_err(|error| {
            if error.code() == Code::InvalidJson {
                error
            } else {
                error.under_field(&path)
            }
        })
    })
}
