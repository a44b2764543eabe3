//! A pull reader for JSON: strings borrow from the text, numbers keep their spelling, and what is not wanted
//! is skipped without being built.

use std::borrow::Cow;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};

use super::plain_list;
use crate::diagnostics::{Code, Error, Result};
use crate::formats::text::count_lines;
use crate::limits::{Budget, MAX_DEPTH, too_deep};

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
        match self {
            Self::Null => "null",
            Self::Bool => "a boolean",
            Self::Number => "a number",
            Self::Text => "a string",
            Self::List => "a list",
            Self::Object => "an object",
        }
    }
}

/// A position in a JSON text. Syntax errors have the code `invalid_json`.
#[derive(Clone)]
pub struct Reader<'a> {
    text: &'a str,
    jiter: Jiter<'a>,
    /// Where in `text` the input of `jiter` starts.
    origin: usize,
    pub budget: &'a Budget,
    /// The number of the line at the offset `counted_to`.
    line: u32,
    counted_to: usize,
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
            origin: 0,
            budget,
            line: 1,
            counted_to: 0,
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

    fn offset(&self) -> usize {
        self.origin + self.jiter.current_index()
    }

    pub fn line(&mut self) -> u32 {
        let offset = self.offset();
        self.line += count_lines(
            self.text
                .as_bytes()
                .get(self.counted_to..offset)
                .unwrap_or_default(),
        );
        self.counted_to = offset;
        self.line
    }

    #[inline]
    pub fn shape(&mut self) -> Result<Shape> {
        Ok(
            match self
                .jiter
                .peek()
                .map_err(|error| syntax(self.text, self.origin, error))?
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
            .map_err(|error| syntax(self.text, self.origin, error))?;
        Ok(borrow(self.text, found))
    }

    /// Lends out a string, which spares the copy of a large one with escapes.
    pub fn with_string<T>(&mut self, read: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        let found = self
            .jiter
            .next_str()
            .map_err(|error| syntax(self.text, self.origin, error))?;
        let _decoded = self.budget.reserve(found.len())?;
        read(found)
    }

    /// Steps over any value.
    pub fn skip(&mut self) -> Result<()> {
        self.jiter
            .next_skip()
            .map_err(|error| syntax(self.text, self.origin, error))
    }

    /// Steps over any value, and returns its text.
    pub fn raw(&mut self) -> Result<&'a str> {
        self.raw_within(MAX_DOCUMENT_DEPTH)
    }

    /// The same, for a value that may nest only `depth` deep.
    pub fn raw_within(&mut self, depth: usize) -> Result<&'a str> {
        self.shape()?;
        let start = self.offset();
        self.skip_deeply(depth)?;
        Ok(self.text.get(start..self.offset()).unwrap_or_default())
    }

    /// The library's own skip stops short of the depth that nested groups may reach.
    fn skip_deeply(&mut self, depth_left: usize) -> Result<()> {
        match (self.shape()?, depth_left.checked_sub(1)) {
            (Shape::List | Shape::Object, None) => Err(too_deep("values").at_line(self.line())),
            (Shape::List, Some(left)) => self.list(|json| json.skip_deeply(left)),
            (Shape::Object, Some(left)) => self.object(|json, _| json.skip_deeply(left)),
            _ => self.skip(),
        }
    }

    /// Calls `each` at every item, which it must consume.
    #[inline]
    pub fn list(&mut self, mut each: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let mut next = self.jiter.next_array();
        while next
            .map_err(|error| syntax(self.text, self.origin, error))?
            .is_some()
        {
            each(self)?;
            next = self.jiter.array_step();
        }
        Ok(())
    }

    /// Reads a list of names, if it is written in the usual way, and otherwise nothing. It ends [`Self::like_python`].
    pub fn plain_strings(&mut self) -> Result<Option<Vec<&'a str>>> {
        self.shape()?;
        let rest = self.text.get(self.offset()..).unwrap_or_default();
        let Some((strings, length)) = plain_list::read(rest, self.budget)? else {
            return Ok(None);
        };
        // The library cannot seek, so it starts anew after the list.
        self.origin = self.offset() + length;
        let scratch = std::mem::replace(&mut self.jiter, Jiter::new(&[])).into_tape();
        self.jiter = Jiter::with_tape(&rest.as_bytes()[length..], scratch);
        Ok(Some(strings))
    }

    /// Calls `each` with every key, at its value, which it must consume.
    #[inline]
    pub fn object(
        &mut self,
        mut each: impl FnMut(&mut Self, Cow<'a, str>) -> Result<()>,
    ) -> Result<()> {
        let mut next = self.jiter.next_object();
        while let Some(key) = next.map_err(|error| syntax(self.text, self.origin, error))? {
            let key = borrow(self.text, key);
            each(self, key)?;
            next = self.jiter.next_key();
        }
        Ok(())
    }

    /// Checks that only white space is left.
    pub fn end(&mut self) -> Result<()> {
        self.jiter
            .finish()
            .map_err(|error| syntax(self.text, self.origin, error))
    }
}

#[inline]
fn borrow<'a>(text: &'a str, found: &str) -> Cow<'a, str> {
    match within(text, found) {
        Some(slice) => Cow::Borrowed(slice),
        None => Cow::Owned(found.to_owned()),
    }
}

/// `found` as a part of `text`, which it is unless it had escapes. The library ties its lifetime to the reader
/// either way, so only its address can tell.
#[inline]
fn within<'a>(text: &'a str, found: &str) -> Option<&'a str> {
    let start = found.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
    text.get(start..start.saturating_add(found.len()))
}

#[cold]
fn syntax(text: &str, origin: usize, error: JiterError) -> Error {
    let before = &text[..text.floor_char_boundary(origin + error.index)];
    let line = 1 + count_lines(before.as_bytes());
    let column = 1 + before
        .chars()
        .rev()
        .take_while(|&letter| letter != '\n')
        .count();
    let cause = match error.error_type {
        JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded) => {
            return too_deep("values").at_line(line);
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
