//! Integers of any size, written as Python takes them.

use std::fmt;

use smol_str::{SmolStr, ToSmolStr};

use crate::address::is_digits;

/// An integer in its shortest decimal spelling, so that `5`, `"5"` and `"+05"` are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Integer(SmolStr);

impl Integer {
    /// Zero.
    pub const ZERO: Integer = Integer(SmolStr::new_inline("0"));

    /// Reads what Python's `int()` reads: spaces around, a sign, and single underscores between digits.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let body = text.strip_prefix(['+', '-']).unwrap_or(text);
        if !body.split('_').all(is_digits) {
            return None;
        }
        let digits = body.trim_start_matches(['0', '_']);
        if digits.is_empty() {
            return Some(Self::ZERO);
        }
        let sign = text.starts_with('-').then_some('-');
        Some(Self(
            sign.into_iter()
                .chain(digits.chars().filter(char::is_ascii_digit))
                .collect(),
        ))
    }

    /// The same, for one that must fit a machine type.
    pub(crate) fn parse_as<T: std::str::FromStr>(text: &str) -> Option<T> {
        Self::parse(text)?.as_str().parse().ok()
    }

    /// Its digits, after a minus sign if it has one.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The floor-modulo, as Python's `%` has it. `divisor` is not 0.
    pub(crate) fn modulo(&self, divisor: usize) -> usize {
        let digits = self.0.trim_start_matches('-').bytes();
        let rest = digits.fold(0, |rest, digit| {
            (rest * 10 + u64::from(digit - b'0')) % divisor as u64
        }) as usize;
        if self.0.starts_with('-') {
            (divisor - rest) % divisor
        } else {
            rest
        }
    }
}

impl Default for Integer {
    fn default() -> Self {
        Self::ZERO
    }
}

impl From<i64> for Integer {
    fn from(integer: i64) -> Self {
        Self(integer.to_smolstr())
    }
}

impl fmt::Display for Integer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::Integer;

    #[test]
    fn spellings_of_one_integer_are_equal() {
        for (text, shortest) in [
            (" +1_000 ", "1000"),
            ("+05", "5"),
            ("-0_0", "0"),
            ("-007", "-7"),
        ] {
            assert_eq!(Integer::parse(text).unwrap().as_str(), shortest);
        }
        for text in ["", "-", "1__0", "_1", "1_", "1.0", "0x10", "+-5", "1 0"] {
            assert_eq!(Integer::parse(text), None, "{text}");
        }
    }

    #[test]
    fn modulo_floors_at_any_size() {
        assert_eq!(Integer::parse("-1").unwrap().modulo(7), 6);
        assert_eq!(Integer::parse("-14").unwrap().modulo(7), 0);
        assert_eq!(
            Integer::parse("340282366920938463463374607431768211457")
                .unwrap()
                .modulo(7),
            5
        );
    }
}
