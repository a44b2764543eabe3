//! Ansible's host patterns, such as `web:&prod:!web[0]`.

use std::fmt;

use super::subscript::Subscript;
use crate::address::is_address;
use crate::diagnostics::{Code, Error, Result};

/// The terms of a pattern, as written. The default selects every host.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pattern {
    terms: Vec<String>,
}

impl Pattern {
    /// Reads a pattern as a play's `hosts` has it.
    pub fn parse(text: &str) -> Result<Self> {
        Self::of_field("pattern", &[text])
    }

    /// Reads the texts of a request's `field` as one pattern.
    pub(crate) fn of_field(field: &str, texts: &[impl AsRef<str>]) -> Result<Self> {
        const MOST_BYTES: usize = 8 << 20;
        let invalid = |code, fault| Error::new(code, format!("{field} {fault}")).in_field(field);
        let texts = || texts.iter().map(AsRef::as_ref);
        if texts().map(|text| text.len() + 1).sum::<usize>() > MOST_BYTES {
            return Err(invalid(
                Code::LimitExceeded,
                "is longer than 8 MiB, which is a fixed limit",
            ));
        }
        if texts().any(|text| text.contains("{{") || text.contains("{%")) {
            return Err(invalid(
                Code::InvalidPattern,
                "holds a template, which only a play can fill in",
            )
            .with_hint("send the pattern that it stands for"));
        }
        let terms: Vec<_> = texts().flat_map(Self::split).map(str::to_owned).collect();
        if terms.is_empty() {
            let hint = match field {
                // These often come from an earlier answer. If that had no host, `all` would restart the fleet.
                "limit" | "pattern" => {
                    "that selects no host: if nothing is left to do, skip the call. Otherwise, is a variable unset?"
                }
                _ => "is a variable unset? To select every host, write `all`",
            };
            return Err(invalid(Code::InvalidField, "is empty").with_hint(hint));
        }
        Ok(Self { terms })
    }

    /// The terms of `text`. Commas part them; only without a comma do colons and spaces.
    pub(crate) fn split(text: &str) -> impl Iterator<Item = &str> {
        let terms = if text.contains(',') || is_address(text) {
            text.split(',').collect()
        } else {
            words(text)
        };
        terms
            .into_iter()
            .map(str::trim)
            .filter(|term| !term.is_empty())
    }

    /// A term without its sign and its subscript.
    pub(crate) fn expression_of(term: &str) -> &str {
        let term = term.strip_prefix(['&', '!']).unwrap_or(term);
        Subscript::split(term).map_or(term, |(expression, _)| expression)
    }

    pub(crate) fn terms(&self) -> impl Iterator<Item = &str> + Clone {
        self.terms.iter().map(String::as_str)
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&if self.terms.is_empty() {
            "all".to_owned()
        } else {
            self.terms.join(",")
        })
    }
}

/// Splits at colons, spaces and unpaired brackets, but never inside `[...]`.
fn words(text: &str) -> Vec<&str> {
    let last_close = text.rfind(']').unwrap_or(0);
    let (mut words, mut start, mut in_brackets) = (Vec::new(), 0, false);
    for (at, letter) in text.char_indices() {
        if in_brackets || (letter == '[' && at < last_close) {
            in_brackets = letter != ']';
        } else if letter.is_whitespace() || matches!(letter, ':' | '[' | ']') {
            if start < at {
                words.push(&text[start..at]);
            }
            start = at + letter.len_utf8();
        }
    }
    words.push(&text[start..]);
    words
}
