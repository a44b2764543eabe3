//! Splits a host line as Python's `shlex` does. Unlike a shell, it ends the line at a `#` inside a word.

use std::borrow::Cow;

use wide::u8x16;

use super::scan::first_wanted;
use crate::diagnostics::Result;
use crate::formats::faults::invalid;
use crate::formats::lint::ValueLint;

#[derive(Default)]
pub struct Word<'a> {
    /// Without its quotes and backslashes.
    pub text: Cow<'a, str>,
    pub lint: Option<ValueLint>,
}

pub struct Words<'a> {
    rest: &'a str,
}

impl<'a> Words<'a> {
    pub fn new(line: &'a str) -> Self {
        Self { rest: line }
    }

    #[inline]
    fn word(&mut self) -> Result<Word<'a>> {
        let mut word = Word {
            text: Cow::Borrowed(self.plain_run()),
            lint: None,
        };
        loop {
            let mut letters = self.rest.chars();
            match letters.next() {
                Some('\\') => {
                    let escaped = letters.next().ok_or_else(|| {
                        invalid("a host line cannot end in '\\' or go on to the next")
                    })?;
                    if escaped.is_alphanumeric() {
                        word.lint = Some(ValueLint::Backslash);
                    }
                    word.text.to_mut().push(escaped);
                }
                Some(quote @ ('\'' | '"')) => loop {
                    match letters
                        .next()
                        .ok_or_else(|| invalid("a quote on this host line is not closed"))?
                    {
                        letter if letter == quote => break,
                        '\\' if quote == '"' && letters.as_str().starts_with(['"', '\\']) => {
                            word.text.to_mut().extend(letters.next())
                        }
                        letter => word.text.to_mut().push(letter),
                    }
                },
                Some('#') => {
                    self.rest = "";
                    return Ok(Word {
                        lint: Some(ValueLint::Cut),
                        ..word
                    });
                }
                _ => return Ok(word),
            }
            self.rest = letters.as_str();
            word.text.to_mut().push_str(self.plain_run());
        }
    }

    fn plain_run(&mut self) -> &'a str {
        let end = first_wanted(self.rest.as_bytes(), |block| {
            let is = |byte| block.simd_eq(u8x16::splat(byte));
            is(b' ') | is(b'\t') | is(b'#') | is(b'\\') | is(b'\'') | is(b'"')
        });
        let (run, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        run
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = Result<Word<'a>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        (!self.rest.is_empty() && !self.rest.starts_with('#')).then(|| self.word())
    }
}
