//! Ways in which Ansible reads a value other than its author meant.

use std::fmt;

use crate::base::{Entry, Value, WarningCode, Warnings, quoted};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    TrailingZero,
    Octal,
    Base60,
    NotFinite,
    CommaList,
    CommentKept,
    Cut,
    Backslash,
}

impl Doubt {
    /// The doubt about a float written as `text`. `1.10` is a version, but `0.50` and `2.00` are just numbers.
    pub fn of_float(text: &str, value: &Value) -> Option<Self> {
        let Value::Float(float) = value else {
            return None;
        };
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let is_version = whole.starts_with(|digit| ('1'..='9').contains(&digit))
            && fraction.ends_with('0')
            && fraction.bytes().all(|byte| byte.is_ascii_digit())
            && fraction.bytes().any(|byte| byte != b'0');
        if float.is_finite() {
            is_version.then_some(Self::TrailingZero)
        } else {
            Some(Self::NotFinite)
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
pub struct Place<'a> {
    pub name: &'a str,
    level: Level,
}

impl<'a> Place<'a> {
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
}

/// The warnings of one file. They are kept apart until it is clear which format it is in.
pub struct Notes<'a> {
    pub file: &'a str,
    pub warnings: Warnings,
    /// Whether values now pass through a shell, which uses up one pair of quotes.
    pub is_on_host_line: bool,
}

impl<'a> Notes<'a> {
    pub fn new(file: &'a str) -> Self {
        Self {
            file,
            warnings: Warnings::default(),
            is_on_host_line: false,
        }
    }

    pub fn add_repeat(&mut self, place: Place, earlier: &Entry, later: &Entry) {
        let fault = if place.level == Level::InsideValue {
            "has a key that is repeated"
        } else {
            "is repeated"
        };
        let name = quoted(place.under(&later.key).name);
        let msg = format_args!(
            "{name} {fault}, so all that it held on line {} is lost",
            earlier.line
        );
        self.warnings
            .add(WarningCode::DuplicateKey, self.file, later.line, msg);
    }

    pub fn add(&mut self, doubt: Doubt, key: &str, line: u32) {
        use WarningCode::*;
        let mut warn = |code, msg: fmt::Arguments| {
            self.warnings
                .add(code, self.file, line, format_args!("{} {msg}", quoted(key)))
        };
        let quote = match doubt {
            Doubt::TrailingZero | Doubt::CommaList if self.is_on_host_line => {
                r#"to keep it as written, quote it twice: '"..."'"#
            }
            _ => "quote it to keep it as written",
        };
        match doubt {
            Doubt::TrailingZero => warn(
                LossyNumber,
                format_args!("is read as a float, which drops its final zero; {quote}"),
            ),
            Doubt::Octal => warn(
                LossyNumber,
                format_args!("has a leading zero, so it is read as an octal number; {quote}"),
            ),
            Doubt::Base60 => warn(
                LossyNumber,
                format_args!("has colons, so it is read as a base-60 number; {quote}"),
            ),
            Doubt::NotFinite => warn(
                NotFinite,
                format_args!("is infinite or NaN, which JSON can only give as a string"),
            ),
            Doubt::CommaList => warn(
                CommaList,
                format_args!("has commas, so it is read as a list; {quote}"),
            ),
            Doubt::CommentKept => warn(
                CommentInValue,
                format_args!("keeps the comment after it as part of its value"),
            ),
            Doubt::Cut => warn(
                ValueCut,
                format_args!("is cut at '#', and the rest of the line is lost; {quote}"),
            ),
            Doubt::Backslash => warn(
                BackslashDropped,
                format_args!("loses its unquoted backslashes; {quote}"),
            ),
        }
    }
}
