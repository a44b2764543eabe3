//! Bytes to text.

use std::borrow::Cow;

use crate::diagnostics::{Code, Error, Place, Result, WarningCode, Warnings};

/// Stands for bytes that are not UTF-8. Unicode sets it aside for such use, whereas a file may well hold a U+FFFD.
pub const DAMAGE: char = '\u{fdd0}';

/// A file's text, without any byte-order mark.
pub struct Text<'a> {
    text: Cow<'a, str>,
    /// The character that stands for undecodable bytes, if there were any.
    damage: Option<char>,
    had_byte_order_mark: bool,
}

impl<'a> Text<'a> {
    /// Reads UTF-8, or UTF-16 where a byte-order mark says so.
    pub fn decode(bytes: &'a [u8]) -> Self {
        let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(bytes);
        let had_byte_order_mark = encoding_rs::Encoding::for_bom(bytes).is_some();
        if !is_damaged || encoding != encoding_rs::UTF_8 {
            return Self {
                text,
                damage: is_damaged.then_some(char::REPLACEMENT_CHARACTER),
                had_byte_order_mark,
            };
        }
        let mut marked = String::with_capacity(text.len());
        for chunk in bytes
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(bytes)
            .utf8_chunks()
        {
            marked.push_str(chunk.valid());
            if !chunk.invalid().is_empty() {
                marked.push(DAMAGE);
            }
        }
        Self {
            text: marked.into(),
            damage: Some(DAMAGE),
            had_byte_order_mark,
        }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Refuses a name or value of this text that is damaged. Comments never come here, so they may be.
    pub fn check(&self, piece: &str) -> Result<()> {
        if self.damage.is_some_and(|mark| piece.contains(mark)) {
            Err(not_utf8(Code::InvalidSource))
        } else {
            Ok(())
        }
    }

    /// All of the text, for JSON, which has no comments.
    pub fn whole(&self, code: Code) -> Result<&str> {
        match self.damage.and_then(|mark| self.text.find(mark)) {
            Some(at) => Err(not_utf8(code).at_line(line_of(&self.text, at))),
            None => Ok(&self.text),
        }
    }

    /// For a format in which Ansible cannot read past such a mark.
    pub fn warn_of_byte_order_mark(&self, file: &str, warnings: &mut Warnings) {
        if self.had_byte_order_mark {
            let msg = format_args!(
                "Ansible fails on this file's byte-order mark; save it as plain UTF-8"
            );
            warnings.add(WarningCode::ByteOrderMark, Place::line(file, 1), msg);
        }
    }

    /// Explains a failure to read this text by its conflict markers, if it has any.
    pub fn blame_merge_conflict(&self, error: Error) -> Error {
        if !error.is_fault_of_input() {
            return error;
        }
        match self
            .text
            .lines()
            .zip(1..)
            .find(|(line, _)| line.starts_with("<<<<<<< "))
        {
            Some((_, line)) => Error::new(
                Code::InvalidSource,
                "a merge conflict here has not been resolved",
            )
            .at_line(line),
            None => error,
        }
    }

    /// Refuses what would otherwise read as INI hosts with strange names.
    pub fn check_not_binary(&self) -> Result<()> {
        let Some(at) = memchr::memchr(0, self.text.as_bytes()) else {
            return Ok(());
        };
        let error = Error::new(
            Code::InvalidSource,
            "there is a NUL byte: this is binary, or UTF-16 without a byte-order mark",
        );
        Err(error
            .at_line(line_of(&self.text, at))
            .with_hint("if it is text, save it as UTF-8"))
    }
}

fn not_utf8(code: Code) -> Error {
    Error::new(code, "this line has bytes that are not UTF-8").with_hint("save it as UTF-8")
}

fn line_of(text: &str, at: usize) -> u32 {
    1 + count_lines(&text.as_bytes()[..at])
}

pub fn count_lines(bytes: &[u8]) -> u32 {
    memchr::memchr_iter(b'\n', bytes).count() as u32
}
