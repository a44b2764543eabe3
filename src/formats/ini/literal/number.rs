//! Python's number literals.

use std::borrow::Cow;

use crate::value::Value;

#[derive(Clone, Copy)]
pub enum Number<'a> {
    Integer { digits: &'a str, radix: u32 },
    Float(f64),
    Imaginary(f64),
}

impl Number<'_> {
    pub fn value(self, negative: bool) -> Option<Value> {
        match self {
            Self::Integer { digits, radix } => {
                Value::integer(negative, &without_underscores(digits), radix)
            }
            Self::Float(float) => Some(Value::Float(if negative { -float } else { float })),
            Self::Imaginary(_) => None,
        }
    }

    pub fn as_float(self, negative: bool) -> Option<f64> {
        match self.value(negative)? {
            Value::Int(int) => Some(int as f64),
            Value::Float(float) => Some(float),
            _ => None,
        }
    }
}

/// The unsigned number at the start of `text`, and its length.
pub fn scan(text: &str) -> Option<(Number<'_>, usize)> {
    let bytes = text.as_bytes();
    if let [b'0', prefix, rest @ ..] = bytes
        && let Some(radix) = radix_of(*prefix)
    {
        let start = if rest.first() == Some(&b'_') { 3 } else { 2 };
        let end = digits_end(bytes, start, radix);
        return (end > start).then(|| {
            (
                Number::Integer {
                    digits: &text[start..end],
                    radix,
                },
                end,
            )
        });
    }

    let whole = digits_end(bytes, 0, 10);
    let mut end = if bytes.get(whole) == Some(&b'.') {
        digits_end(bytes, whole + 1, 10)
    } else {
        whole
    };
    if let [b'e' | b'E', rest @ ..] = &bytes[end..] {
        end = digits_end(
            bytes,
            end + 1 + usize::from(matches!(rest, [b'+' | b'-', ..])),
            10,
        );
    }
    let digits = &text[..end];
    let float = || without_underscores(digits).parse().ok();
    match bytes.get(end) {
        // Leaves addresses and versions before the cost of reading a float.
        Some(b'.') => None,
        Some(b'j' | b'J') => Some((Number::Imaginary(float()?), end + 1)),
        _ if end > whole => Some((Number::Float(float()?), end)),
        _ if end == 0
            || (digits.starts_with('0')
                && digits.contains(|digit| ('1'..='9').contains(&digit))) =>
        {
            None
        }
        _ => Some((Number::Integer { digits, radix: 10 }, end)),
    }
}

fn radix_of(prefix: u8) -> Option<u32> {
    match prefix.to_ascii_lowercase() {
        b'x' => Some(16),
        b'o' => Some(8),
        b'b' => Some(2),
        _ => None,
    }
}

/// The end of the digits at `start`, with single underscores between them.
fn digits_end(bytes: &[u8], start: usize, radix: u32) -> usize {
    let is_digit = |at: usize| {
        bytes
            .get(at)
            .is_some_and(|&byte| char::from(byte).is_digit(radix))
    };
    let mut end = start;
    while is_digit(end) || (end > start && bytes.get(end) == Some(&b'_') && is_digit(end + 1)) {
        end += 1;
    }
    end
}

fn without_underscores(digits: &str) -> Cow<'_, str> {
    if digits.contains('_') {
        digits.replace('_', "").into()
    } else {
        digits.into()
    }
}

/// A complex number as Python prints it.
pub fn complex(real: f64, imaginary: f64) -> Value {
    let is_pure = real == 0.0 && real.is_sign_positive();
    Value::Printed(
        if is_pure {
            format!("{imaginary}j")
        } else {
            format!("({real}{imaginary:+}j)")
        }
        .into(),
    )
}
