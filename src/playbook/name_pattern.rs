//! What is known of a name that a template or a wildcard stands for.

use smol_str::SmolStr;

use crate::template::is_template;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum NamePattern {
    Exact(SmolStr),
    /// Anything may stand between the two.
    Around {
        start: SmolStr,
        end: SmolStr,
    },
}

impl NamePattern {
    pub const ANY: Self = Self::Around {
        start: SmolStr::new_inline(""),
        end: SmolStr::new_inline(""),
    };

    pub fn of_template(text: &str) -> Self {
        if is_template(text) {
            Self::around(text, &['{'], &['}'])
        } else {
            Self::Exact(text.into())
        }
    }

    /// A term of a host pattern, without its sign and its subscript.
    pub fn of_term(term: &str) -> Self {
        if term.starts_with('~') {
            Self::ANY
        } else if term.contains(['*', '?', '[']) {
            Self::around(term, &['*', '?', '['], &['*', '?', ']'])
        } else {
            Self::Exact(term.into())
        }
    }

    fn around(text: &str, openings: &[char], closings: &[char]) -> Self {
        Self::Around {
            start: text.split(openings).next().unwrap_or_default().into(),
            end: text.rsplit_once(closings).map_or("", |(_, end)| end).into(),
        }
    }

    pub fn matches(&self, name: &str) -> bool {
        match self {
            Self::Exact(own) => own == name,
            Self::Around { start, end } => name
                .strip_prefix(start.as_str())
                .is_some_and(|rest| rest.ends_with(end.as_str())),
        }
    }

    /// Whether some name could match both.
    pub fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Exact(name), pattern) | (pattern, Self::Exact(name)) => pattern.matches(name),
            (
                Self::Around { start, end },
                Self::Around {
                    start: other_start,
                    end: other_end,
                },
            ) => {
                (start.starts_with(other_start.as_str()) || other_start.starts_with(start.as_str()))
                    && (end.ends_with(other_end.as_str()) || other_end.ends_with(end.as_str()))
            }
        }
    }
}
