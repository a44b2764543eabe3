//! A pull reader for JSON: strings borrow from the text, numbers keep their spelling, and what is not wanted
//! is skipped without being built.

use std::borrow::Cow;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};

use super::doubt::{Doubt, Level, Notes, Place};
use super::text::count_lines;
use crate::base::{Budget, Code, Entry, Error, MAX_DEPTH, Result, Value};

/// How deep a whole inventory may nest: two levels for each group, and then a value.
pub const MAX_DOCUMENT_DEPTH: usize = 3 * MAX_DEPTH + 4;

/// The type of the next value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Null,
    Bool,
    Number,
    Text,
    List,
    Object,
}

impl Shape {
    pub fn name(self) -> &'static str {
        [
            "null",
            "a boolean",
            "a number",
            "a string",
            "a list",
            "an object",
        ][self as usize]
    }
}

/// A list whose items are not looked into. A long list of names is read fastest this way.
#[derive(Clone, Debug, Default)]
pub struct FlatList<'a> {
    /// Each string's content, and the JSON text of anything else.
    pub items: Vec<Cow<'a, str>>,
    /// The positions of the latter.
    pub not_strings: Vec<usize>,
}

/// A position in a JSON text. Syntax errors have the code `invalid_json`.
#[derive(Clone)]
pub struct Reader<'a> {
    text: &'a str,
    jiter: Jiter<'a>,
    pub budget: &'a Budget<'a>,
    /// A line number, and the offset up to which it was counted.
    counted: (u32, usize),
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, budget: &'a Budget) -> Self {
        // Escaped strings are decoded into this. Untouched, it takes no memory, and it never has to be moved.
        const WORTH_RESERVING: usize = 1 << 20;
        let scratch = Vec::with_capacity(if text.len() < WORTH_RESERVING {
            0
        } else {
            text.len()
        });
        Self {
            text,
            jiter: Jiter::with_tape(text.as_bytes(), scratch),
            budget,
            counted: (1, 0),
        }
    }

    /// Also takes `NaN` and `Infinity`, which Python reads and writes.
    pub fn like_python(self) -> Self {
        Self {
            jiter: self.jiter.with_allow_inf_nan(),
            ..self
        }
    }

    /// A second reader at this position, to come back to a value later.
    pub fn bookmark(&mut self) -> Self {
        self.line();
        self.clone()
    }

    pub fn line(&mut self) -> u32 {
        let (line, from) = self.counted;
        let to = self.jiter.current_index();
        self.counted = (
            line + count_lines(self.text.as_bytes().get(from..to).unwrap_or_default()),
            to,
        );
        self.counted.0
    }

    #[inline]
    pub fn shape(&mut self) -> Result<Shape> {
        Ok(
            match self
                .jiter
                .peek()
                .map_err(|error| syntax(self.text, error))?
            {
                Peek::String => Shape::Text,
                Peek::Object => Shape::Object,
                Peek::Array => Shape::List,
                Peek::Null => Shape::Null,
                Peek::True | Peek::False => Shape::Bool,
                _ => Shape::Number,
            },
        )
    }

    #[inline]
    pub fn string(&mut self) -> Result<Cow<'a, str>> {
        let found = self
            .jiter
            .next_str()
            .map_err(|error| syntax(self.text, error))?;
        borrow(self.text, found, self.budget)
    }

    /// Lends out a string, which spares the copy of a large one with escapes.
    pub fn with_string<T>(&mut self, read: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        let found = self
            .jiter
            .next_str()
            .map_err(|error| syntax(self.text, error))?;
        self.budget.hold(found.len())?;
        read(found)
    }

    /// Steps over any value.
    pub fn skip(&mut self) -> Result<()> {
        self.jiter
            .next_skip()
            .map_err(|error| syntax(self.text, error))
    }

    /// Steps over any value, and returns its text.
    pub fn raw(&mut self) -> Result<&'a str> {
        self.shape()?;
        let start = self.jiter.current_index();
        self.skip_deeply(MAX_DOCUMENT_DEPTH)?;
        Ok(self
            .text
            .get(start..self.jiter.current_index())
            .unwrap_or_default())
    }

    /// The library's own skip stops short of the depth that nested groups may reach.
    fn skip_deeply(&mut self, depth_left: usize) -> Result<()> {
        match (self.shape()?, depth_left.checked_sub(1)) {
            (Shape::List | Shape::Object, None) => {
                Err(Budget::too_deep("values").at_line(self.line()))
            }
            (Shape::List, Some(left)) => self.list(|json| json.skip_deeply(left)),
            (Shape::Object, Some(left)) => self.object(|json, _| json.skip_deeply(left)),
            _ => self.skip(),
        }
    }

    /// Calls `each` at every item, which it must consume.
    #[inline]
    pub fn list(&mut self, mut each: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let mut next = self.jiter.next_array();
        while next.map_err(|error| syntax(self.text, error))?.is_some() {
            each(self)?;
            next = self.jiter.array_step();
        }
        Ok(())
    }

    pub fn flat_list(&mut self) -> Result<FlatList<'a>> {
        let FlatList {
            mut items,
            mut not_strings,
        } = FlatList::default();
        let mut next = self.jiter.next_array();
        while let Some(peek) = next.map_err(|error| syntax(self.text, error))? {
            if items.len() == items.capacity() {
                self.budget.hold_items::<Cow<str>>(items.len())?;
                items.reserve(items.len().max(32));
            }
            if peek == Peek::String {
                let found = self
                    .jiter
                    .known_str()
                    .map_err(|error| syntax(self.text, error))?;
                match within(self.text, found) {
                    Some(slice) => items.push(Cow::Borrowed(slice)),
                    None => items.push(borrow(self.text, found, self.budget)?),
                }
            } else {
                not_strings.push(items.len());
                items.push(self.raw()?.into());
            }
            next = self.jiter.array_step();
        }
        Ok(FlatList { items, not_strings })
    }

    /// Calls `each` with every key, at its value, which it must consume.
    #[inline]
    pub fn object(
        &mut self,
        mut each: impl FnMut(&mut Self, Cow<'a, str>) -> Result<()>,
    ) -> Result<()> {
        let mut next = self.jiter.next_object();
        while let Some(key) = next.map_err(|error| syntax(self.text, error))? {
            let key = borrow(self.text, key, self.budget)?;
            each(self, key)?;
            next = self.jiter.next_key();
        }
        Ok(())
    }

    /// Checks that only white space is left.
    pub fn end(&mut self) -> Result<()> {
        self.jiter
            .finish()
            .map_err(|error| syntax(self.text, error))
    }

    /// Builds the value of one variable.
    pub fn value(&mut self) -> Result<Value> {
        self.build(
            MAX_DEPTH,
            Place::top(Level::InsideValue),
            &mut Vec::new(),
            &mut None,
        )
    }

    /// Builds a whole inventory or vars file.
    pub(super) fn document(&mut self, top: Level, notes: &mut Notes) -> Result<Value> {
        let value = self.build(
            MAX_DOCUMENT_DEPTH,
            Place::top(top),
            &mut Vec::new(),
            &mut Some(notes),
        )?;
        self.end().map(|()| value)
    }

    fn build(
        &mut self,
        depth_left: usize,
        place: Place,
        stack: &mut Vec<Entry>,
        notes: &mut Option<&mut Notes>,
    ) -> Result<Value> {
        match (self.shape()?, depth_left.checked_sub(1)) {
            (Shape::Text, _) => {
                let text = self.string()?;
                self.budget.hold(text.len())?;
                Ok(Value::text(&text))
            }
            (Shape::Null | Shape::Bool | Shape::Number, _) => {
                let value = scalar(self.raw()?);
                if let (Value::Float(_), Some(notes)) = (&value, notes) {
                    notes.add(Doubt::NotFinite, place.name, self.line());
                }
                self.budget.hold(if let Value::Number(raw) = &value {
                    32 + raw.get().len()
                } else {
                    0
                })?;
                Ok(value)
            }
            (_, None) => Err(Budget::too_deep("values").at_line(self.line())),
            (Shape::List, Some(left)) => {
                let mut items = Vec::new();
                self.list(|json| {
                    json.budget.hold(3 * size_of::<Value>())?;
                    json.build(left, place, stack, notes)
                        .map(|item| items.push(item))
                })?;
                Ok(Value::List(items.into()))
            }
            (Shape::Object, Some(left)) => {
                let start = stack.len();
                self.object(|json, key| {
                    json.budget.hold(Entry::bytes_on(stack) + key.len())?;
                    let line = json.line();
                    let value = json.build(left, place.under(&key), stack, notes)?;
                    stack.push(Entry {
                        key: key.as_ref().into(),
                        key_is_text: true,
                        line,
                        value,
                    });
                    Ok(())
                })?;
                Ok(unmark(Entry::collect(
                    stack,
                    start,
                    |[(_, earlier), (_, later)]| {
                        if let Some(notes) = notes {
                            notes.add_repeat(place, earlier, later);
                        }
                    },
                )))
            }
        }
    }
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
    match json.value().and_then(|value| json.end().map(|()| value)) {
        Err(error) if error.code() == Code::InvalidJson => Ok(None),
        decoded => decoded.map(Some),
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
    match value.as_map() {
        Some(
            [
                Entry {
                    key,
                    value: Value::Text(text),
                    ..
                },
            ],
        ) if key == Value::VAULT_KEY => Value::Vault(text.as_str().into()),
        Some(
            [
                Entry {
                    key,
                    value: Value::Text(text),
                    ..
                },
            ],
        ) if key == Value::UNSAFE_KEY => Value::Unsafe(text.as_str().into()),
        _ => value,
    }
}

#[inline]
fn borrow<'a>(text: &'a str, found: &str, budget: &Budget) -> Result<Cow<'a, str>> {
    match within(text, found) {
        Some(slice) => Ok(Cow::Borrowed(slice)),
        None => budget
            .hold(2 * found.len())
            .map(|()| Cow::Owned(found.to_owned())),
    }
}

/// `found` lies in `text` unless it had escapes, but the library ties its lifetime to the reader either way.
#[inline]
fn within<'a>(text: &'a str, found: &str) -> Option<&'a str> {
    let start = found.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
    text.get(start..start.saturating_add(found.len()))
}

#[cold]
fn syntax(text: &str, error: JiterError) -> Error {
    let before = &text[..text.floor_char_boundary(error.index)];
    let line = 1 + count_lines(before.as_bytes());
    let column = 1 + before
        .chars()
        .rev()
        .take_while(|&letter| letter != '\n')
        .count();
    let cause = match error.error_type {
        JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded) => {
            return Budget::too_deep("values").at_line(line);
        }
        JiterErrorType::JsonError(JsonErrorType::ExpectedSomeIdent) => {
            "not valid JSON: expected value".to_owned()
        }
        JiterErrorType::JsonError(fault) => format!("not valid JSON: {fault}"),
        JiterErrorType::WrongType { expected, actual } => {
            format!("expected {expected} but found {actual}")
        }
    };
    Error::new(
        Code::InvalidJson,
        format!("{cause} at line {line}, column {column}"),
    )
    .at_line(line)
}
