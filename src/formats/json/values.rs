//! Builds values from JSON.

use super::reader::{MAX_DOCUMENT_DEPTH, Reader, Shape};
use crate::diagnostics::{Code, Result};
use crate::formats::lint::{FileWarnings, KeyPath, Level, ValueLint};
use crate::limits::{Budget, MAX_DEPTH, too_deep};
use crate::value::{Entry, Value, ValueBuilder};

/// Builds the value of one variable.
pub fn read_value(json: &mut Reader) -> Result<Value> {
    let mut builder = ValueBuilder::new(json.budget);
    Loader {
        builder: &mut builder,
        warnings: None,
    }
    .value(json, KeyPath::top(Level::InsideValue), MAX_DEPTH)
}

/// Builds a whole inventory or vars file.
pub fn read_document(
    json: &mut Reader,
    top: Level,
    builder: &mut ValueBuilder,
    warnings: &mut FileWarnings,
) -> Result<Value> {
    let value = Loader {
        builder,
        warnings: Some(warnings),
    }
    .value(json, KeyPath::top(top), MAX_DOCUMENT_DEPTH)?;
    json.end()?;
    Ok(value)
}

/// The list or object that a string holds, as `jsonencode` writes one. Other strings stay strings.
pub fn decode_embedded(value: &Value, budget: &Budget) -> Result<Option<Value>> {
    let Value::Text(text) = value else {
        return Ok(None);
    };
    if !text.trim_start().starts_with(['[', '{']) {
        return Ok(None);
    }
    budget.work(text.len(), "decoding JSON values")?;
    let mut json = Reader::new(text, budget);
    match read_value(&mut json) {
        Ok(value) => Ok(json.end().is_ok().then_some(value)),
        Err(error) if error.code() == Code::InvalidJson => Ok(None),
        Err(error) => Err(error),
    }
}

struct Loader<'l, 'b, 'w> {
    builder: &'l mut ValueBuilder<'b>,
    warnings: Option<&'l mut FileWarnings<'w>>,
}

impl Loader<'_, '_, '_> {
    fn value(&mut self, json: &mut Reader, path: KeyPath, depth_left: usize) -> Result<Value> {
        match json.shape()? {
            Shape::Text => self
                .builder
                .scalar(Value::text(&json.string()?), path.lifetime()),
            Shape::Null | Shape::Bool | Shape::Number => {
                let value = scalar(json.raw()?);
                if let (Value::Float(_), Some(warnings)) = (&value, &mut self.warnings) {
                    warnings.add(ValueLint::NotFinite, path.name, json.line());
                }
                self.builder.scalar(value, path.lifetime())
            }
            Shape::List | Shape::Object if depth_left == 0 => {
                Err(too_deep("values").at_line(json.line()))
            }
            Shape::List => self.list(json, path, depth_left - 1),
            Shape::Object => self.object(json, path, depth_left - 1),
        }
    }

    fn list(&mut self, json: &mut Reader, path: KeyPath, depth_left: usize) -> Result<Value> {
        let mark = self.builder.begin_list();
        json.list(|json| {
            let item = self.value(json, path, depth_left)?;
            self.builder.push_item(item)
        })?;
        self.builder.end_list(mark, path.lifetime())
    }

    fn object(&mut self, json: &mut Reader, path: KeyPath, depth_left: usize) -> Result<Value> {
        let mark = self.builder.begin_map();
        json.object(|json, key| {
            let line = json.line();
            let value = self.value(json, path.under(&key), depth_left)?;
            let key = self.builder.key(&key, path.lifetime())?;
            self.builder.push_entry(Entry {
                key,
                key_is_text: true,
                line,
                value,
            })
        })?;
        let mapping = self.builder.end_map(mark, path.lifetime(), |repeat| {
            if let Some(warnings) = &mut self.warnings {
                warnings.add_repeat(path, repeat);
            }
        });
        mapping.map(unmark)
    }
}

fn scalar(text: &str) -> Value {
    match text {
        "null" => Value::Null,
        "true" | "false" => Value::Bool(text == "true"),
        _ => Value::number(text).unwrap_or_else(|| Value::Float(text.parse().unwrap_or(f64::NAN))),
    }
}

/// Reads back the forms in which `ansible-inventory` prints `!vault` and `!unsafe`.
fn unmark(value: Value) -> Value {
    let Some(
        [
            Entry {
                key,
                value: Value::Text(text),
                ..
            },
        ],
    ) = value.as_map()
    else {
        return value;
    };
    match key.as_str() {
        Value::VAULT_KEY => Value::Vault(text.as_str().into()),
        Value::UNSAFE_KEY => Value::Unsafe(text.as_str().into()),
        _ => value,
    }
}
