//! Where something was written.

use std::fmt;

/// A file and a line, as far as they are known.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place<'a> {
    pub file: Option<&'a str>,
    pub line: Option<u32>,
}

impl<'a> Place<'a> {
    /// For what is about the request and no file.
    pub const NOWHERE: Self = Self {
        file: None,
        line: None,
    };

    pub fn file(file: &'a str) -> Self {
        Self {
            file: Some(file),
            line: None,
        }
    }

    pub fn line(file: &'a str, line: u32) -> Self {
        Self {
            file: Some(file),
            line: Some(line),
        }
    }
}

/// Writes `file:line: `, which editors and terminals make a link of.
impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: "),
            (Some(file), None) => write!(f, "{file}: "),
            (None, _) => Ok(()),
        }
    }
}
