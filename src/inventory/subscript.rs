//! The `[0]` and `[1:3]` at the end of a pattern's term.

use crate::address::is_digits;

pub enum Subscript {
    Item(i64),
    /// Inclusive, unlike a Python slice.
    Slice(usize, usize),
}

impl Subscript {
    /// The term without its subscript, and the subscript, if it has one.
    pub fn split(term: &str) -> Option<(&str, Self)> {
        let (expression, inside) = term.strip_suffix(']')?.rsplit_once('[')?;
        if expression.is_empty() || expression.starts_with('~') {
            return None;
        }
        let number = |digits: &str| is_digits(digits).then(|| digits.parse().unwrap_or(i64::MAX));
        let subscript = match inside.split_once([':', '-']) {
            None => Self::Item(number(inside)?),
            Some(("", from_end)) if inside.starts_with('-') => Self::Item(-number(from_end)?),
            Some((from, "")) => Self::Slice(number(from)? as usize, usize::MAX),
            // An Ansible quirk: an end of 0 counts as no end at all.
            Some((from, to)) if number(to)? == 0 => Self::Item(number(from)?),
            Some((from, to)) => Self::Slice(number(from)? as usize, number(to)? as usize),
        };
        Some((expression, subscript))
    }

    /// `None` if an item is out of range. A slice never is, and nor is anything of an empty list.
    pub fn pick<'h, T>(&self, hosts: &'h [T]) -> Option<&'h [T]> {
        let Some(last) = hosts.len().checked_sub(1) else {
            return Some(hosts);
        };
        match *self {
            Self::Slice(from, to) => Some(hosts.get(from..=to.min(last)).unwrap_or_default()),
            Self::Item(index) => {
                let index = usize::try_from(if index < 0 {
                    index + hosts.len() as i64
                } else {
                    index
                })
                .ok()?;
                hosts.get(index..=index)
            }
        }
    }
}
