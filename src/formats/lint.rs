//! Ways in which Ansible reads a value other than its author meant.

use crate::diagnostics::{Place, WarningCode, Warnings, quoted};
use crate::value::{Lifetime, RepeatedKey, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueLint {
    TrailingZero,
    Octal,
    Base60,
    NotFinite,
    CommaList,
    CommentKept,
    Cut,
    Backslash,
}

impl ValueLint {
    /// For a float written as `text`. `1.10` is a version, but `0.50` and `2.00` are just numbers.
    pub fn of_float(text: &str, value: &Value) -> Option<Self> {
        let Value::Float(float) = value else {
            return None;
        };
        if !float.is_finite() {
            return Some(Self::NotFinite);
        }
        let (whole, fraction) = text.split_once('.')?;
        let is_version = whole.starts_with(|digit| ('1'..='9').contains(&digit))
            && fraction.ends_with('0')
            && fraction.bytes().all(|byte| byte.is_ascii_digit())
            && fraction.bytes().any(|byte| byte != b'0');
        is_version.then_some(Self::TrailingZero)
    }

    fn code_and_complaint(self) -> (WarningCode, &'static str) {
        match self {
            Self::TrailingZero => (
                WarningCode::LossyNumber,
                "is read as a float, which drops its final zero",
            ),
            Self::Octal => (
                WarningCode::LossyNumber,
                "has a leading zero, so it is read as an octal number",
            ),
            Self::Base60 => (
                WarningCode::LossyNumber,
                "has colons, so it is read as a base-60 number",
            ),
            Self::NotFinite => (
                WarningCode::NotFinite,
                "is infinite or NaN, which JSON can only give as a string",
            ),
            Self::CommaList => (
                WarningCode::CommaList,
                "has commas, so it is read as a list",
            ),
            Self::CommentKept => (
                WarningCode::CommentInValue,
                "keeps the comment after it as part of its value",
            ),
            Self::Cut => (
                WarningCode::ValueCut,
                "is cut at '#', and the rest of the line is lost",
            ),
            Self::Backslash => (
                WarningCode::BackslashDropped,
                "loses its unquoted backslashes",
            ),
        }
    }
}

/// What the keys of a mapping are.
#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Groups,
    Sections,
    Hosts,
    Variables,
    InsideValue,
}

/// Where a reader is in a document, so that a warning can name the variable and no key inside its value.
#[derive(Clone, Copy)]
pub struct KeyPath<'a> {
    /// The last key above any value.
    pub name: &'a str,
    pub level: Level,
}

impl<'a> KeyPath<'a> {
    pub fn top(level: Level) -> Self {
        Self { name: "", level }
    }

    #[inline]
    pub fn under(self, key: &'a str) -> Self {
        let level = match (self.level, key) {
            (Level::InsideValue, _) => return self,
            (Level::Groups, _) => Level::Sections,
            (Level::Sections, "children") => Level::Groups,
            (Level::Sections, "hosts" | "hostvars") => Level::Hosts,
            (Level::Sections | Level::Hosts, _) => Level::Variables,
            (Level::Variables, _) => Level::InsideValue,
        };
        Self { name: key, level }
    }

    /// How long what stands here is held.
    #[inline]
    pub fn lifetime(self) -> Lifetime {
        if self.level == Level::InsideValue {
            Lifetime::Job
        } else {
            Lifetime::Document
        }
    }
}

/// The warnings of one file. They are kept apart until it is clear which format it is in.
pub struct FileWarnings<'a> {
    file: &'a str,
    pub found: Warnings,
    /// Whether values now pass through a shell, which uses up one pair of quotes.
    pub is_on_host_line: bool,
}

impl<'a> FileWarnings<'a> {
    pub fn new(file: &'a str) -> Self {
        Self {
            file,
            found: Warnings::default(),
            is_on_host_line: false,
        }
    }

    pub fn add_repeat(&mut self, path: KeyPath, RepeatedKey { earlier, later, .. }: RepeatedKey) {
        let fault = if path.level == Level::InsideValue {
            "has a key that is repeated"
        } else {
            "is repeated"
        };
        let name = quoted(path.under(&later.key).name);
        let msg = format_args!(
            "{name} {fault}, so all that it held on line {} is lost",
            earlier.line
        );
        self.found.add(
            WarningCode::DuplicateKey,
            Place::line(self.file, later.line),
            msg,
        );
    }

    pub fn add(&mut self, lint: ValueLint, key: &str, line: u32) {
        let (code, complaint) = lint.code_and_complaint();
        let remedy = match lint {
            ValueLint::NotFinite | ValueLint::CommentKept => "",
            ValueLint::TrailingZero | ValueLint::CommaList if self.is_on_host_line => {
                r#"; to keep it as written, quote it twice: '"..."'"#
            }
            _ => "; quote it to keep it as written",
        };
        self.found.add(
            code,
            Place::line(self.file, line),
            format_args!("{} {complaint}{remedy}", quoted(key)),
        );
    }
}
