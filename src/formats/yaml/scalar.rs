//! The types of YAML 1.1 scalars, as PyYAML has them.

use crate::diagnostics::Result;
use crate::formats::faults::invalid_yaml;
use crate::formats::lint::ValueLint;
use crate::formats::timestamp::timestamp;
use crate::value::Value;

/// What a node's tag asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Untagged,
    /// `!`, which types even quoted text by its looks.
    Implicit,
    Unsafe,
    Vault,
    Str,
    Int,
    Float,
    Bool,
    Null,
    Timestamp,
    Map,
    Seq,
    Set,
    Pairs,
}

impl Type {
    pub fn of_tag(tag: &str) -> Option<Self> {
        Some(
            match (
                tag,
                tag.strip_prefix("tag:yaml.org,2002:").unwrap_or_default(),
            ) {
                ("!", _) => Self::Implicit,
                ("!unsafe", _) => Self::Unsafe,
                ("!vault" | "!vault-encrypted", _) => Self::Vault,
                (_, "str" | "python/unicode") => Self::Str,
                (_, "int") => Self::Int,
                (_, "float") => Self::Float,
                (_, "bool") => Self::Bool,
                (_, "null") => Self::Null,
                (_, "timestamp") => Self::Timestamp,
                (_, "map" | "python/dict") => Self::Map,
                (_, "seq") => Self::Seq,
                (_, "set") => Self::Set,
                (_, "omap" | "pairs") => Self::Pairs,
                _ => return None,
            },
        )
    }
}

type Typed = (Value, Option<ValueLint>);

/// The value of a plain or a tagged scalar.
#[inline]
pub fn read(text: &str, tag: Type) -> Result<Typed> {
    let value = match tag {
        Type::Untagged => return by_looks(text),
        Type::Implicit if text.is_empty() => Some(Value::text(text)),
        // Ansible types these by their looks even when they are quoted, or end in a newline.
        Type::Implicit | Type::Unsafe => match by_looks(text.strip_suffix('\n').unwrap_or(text))? {
            (Value::Text(_), _) => Some(Value::text(text)),
            typed => return Ok(typed),
        },
        Type::Vault => by_looks(text)?
            .0
            .as_str()
            .map(|_| Value::Vault(text.into())),
        Type::Str => Some(Value::text(text)),
        Type::Null => Some(Value::Null),
        Type::Bool => boolean(&text.to_lowercase()),
        Type::Int => number(text.trim())?
            .map(|(value, _)| value)
            .filter(|value| !matches!(value, Value::Float(_))),
        Type::Float => match number(text.trim())? {
            Some((float @ Value::Float(_), _)) => Some(float),
            _ => text.trim().replace('_', "").parse().ok().map(Value::Float),
        },
        Type::Timestamp => timestamp(text)?,
        Type::Map | Type::Seq | Type::Set | Type::Pairs => None,
    };
    value
        .map(|value| (value, None))
        .ok_or_else(|| invalid_yaml("this value does not fit its tag"))
}

#[inline]
fn by_looks(text: &str) -> Result<Typed> {
    let typed = match text.as_bytes() {
        b"" | b"~" | b"null" | b"Null" | b"NULL" => Some((Value::Null, None)),
        b"=" | b"<<" => {
            return Err(invalid_yaml("a bare '=' or '<<' is not a value").with_hint("quote it"));
        }
        [b'0'..=b'9', _, _, _, b'-', ..] => timestamp(text)?.map(|date| (date, None)),
        [b'0'..=b'9' | b'+' | b'-' | b'.', ..] => number(text)?,
        _ => boolean(text).map(|flag| (flag, None)),
    };
    Ok(typed.unwrap_or_else(|| (Value::text(text), None)))
}

fn boolean(text: &str) -> Option<Value> {
    match text {
        "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            Some(Value::Bool(true))
        }
        "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Some(Value::Bool(false))
        }
        _ => None,
    }
}

fn number(text: &str) -> Result<Option<Typed>> {
    let (negative, body) = (
        text.starts_with('-'),
        text.strip_prefix(['+', '-']).unwrap_or(text),
    );
    let integer = |digits: &str, radix, lint| {
        let value = Value::integer(negative, digits, radix)
            .or_else(|| Value::integer(negative, &digits.replace('_', ""), radix));
        value.map(|value| Some((value, lint))).ok_or_else(|| {
            invalid_yaml("this number has no digits, or too many").with_hint("quote it")
        })
    };
    match body.as_bytes() {
        _ if body.contains(':') => {
            Ok(base_60(body, negative).map(|value| (value, Some(ValueLint::Base60))))
        }
        _ if body.contains('.') => Ok(float(text, body).map(Value::Float).map(|value| {
            let lint = ValueLint::of_float(text, &value);
            (value, lint)
        })),
        [b'0', b'x', _, ..] if is_run(&body[2..], 16) => integer(&body[2..], 16, None),
        [b'0', b'b', _, ..] if is_run(&body[2..], 2) => integer(&body[2..], 2, None),
        // File modes, such as 0644 and 02755, are meant as octal.
        [b'0', _, ..] if is_run(body, 8) => integer(
            body,
            8,
            (!matches!(body.len(), 4 | 5)).then_some(ValueLint::Octal),
        ),
        [b'0'] | [b'1'..=b'9', ..] if is_run(body, 10) => integer(body, 10, None),
        _ => Ok(None),
    }
}

/// Whether `text` is all digits and underscores.
fn is_run(text: &str, radix: u32) -> bool {
    text.chars()
        .all(|letter| letter == '_' || letter.is_digit(radix))
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|letter: char| letter.is_ascii_digit())
}

/// A float needs a dot, and a sign in any exponent. `body` is `text` without its sign.
fn float(text: &str, body: &str) -> Option<f64> {
    match body {
        ".inf" | ".Inf" | ".INF" => {
            return Some(if text.starts_with('-') {
                f64::NEG_INFINITY
            } else {
                f64::INFINITY
            });
        }
        ".nan" | ".NaN" | ".NAN" if text == body => return Some(f64::NAN),
        _ => {}
    }
    let (whole, rest) = body.split_once('.')?;
    let (fraction, exponent) = rest.split_at(
        rest.find(|letter: char| letter != '_' && !letter.is_ascii_digit())
            .unwrap_or(rest.len()),
    );
    let has_digits = if whole.is_empty() {
        text == body && starts_with_digit(fraction)
    } else {
        starts_with_digit(whole)
    };
    let valid_exponent = match exponent.as_bytes() {
        [b'e' | b'E', b'+' | b'-', digits @ ..] => digits.iter().all(u8::is_ascii_digit),
        other => other.is_empty(),
    };
    (has_digits && valid_exponent && is_run(whole, 10))
        .then(|| text.replace('_', "").parse().ok())?
}

fn base_60(body: &str, negative: bool) -> Option<Value> {
    const MOST_PLACES: usize = 1000;
    let (whole, fraction) = body
        .split_once('.')
        .map_or((body, None), |(whole, fraction)| (whole, Some(fraction)));
    let (first, places) = whole.split_once(':')?;
    let is_place =
        |place: &str| matches!(place.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']);
    let valid = starts_with_digit(first) && is_run(first, 10) && places.split(':').all(is_place);
    if !valid
        || body.len() > MOST_PLACES
        || !fraction.map_or(!first.starts_with('0'), |fraction| is_run(fraction, 10))
    {
        return None;
    }
    let first: num_bigint::BigUint = first.parse().ok()?;
    let total = places.split(':').try_fold(first, |total, place| {
        Some(total * 60u8 + place.parse::<u8>().ok()?)
    })?;
    match fraction {
        None => Value::integer(negative, &total.to_string(), 10),
        Some(fraction) => {
            let sign = if negative { "-" } else { "" };
            format!("{sign}{total}.{}", fraction.replace('_', ""))
                .parse()
                .ok()
                .map(Value::Float)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Type, read};

    fn json(text: &str) -> String {
        serde_json::to_string(&read(text, Type::Untagged).unwrap().0).unwrap()
    }

    #[test]
    fn types_as_yaml_1_1() {
        for (text, want) in [
            ("Off", "false"),
            ("010", "8"),
            ("-0x1F", "-31"),
            ("0b11", "3"),
            ("1_000", "1000"),
            ("1:30", "90"),
            ("1:30.5", "90.5"),
            ("52:54:00:12:34:56", "41135085296"),
            ("1.", "1.0"),
            (".5", "0.5"),
            ("1.0e+3", "1000.0"),
            ("-.inf", r#""-Infinity""#),
            (
                "2024-01-02 3:04:05.5Z",
                r#""2024-01-02T03:04:05.500000+00:00""#,
            ),
            (
                "2001-12-14 21:59:43.00 -5",
                r#""2001-12-14T21:59:43-05:00""#,
            ),
        ] {
            assert_eq!(json(text), want, "{text}");
        }
    }

    #[test]
    fn keeps_near_misses_as_text() {
        for text in [
            "y", "oFF", "08", "0o10", "1:60", "0:30", "1e3", "1.0e3", "-.5", "._", "2024-1-2",
            "10.0.0.1", "-", "1.0e+",
        ] {
            assert_eq!(json(text), format!("\"{text}\""));
        }
    }

    #[test]
    fn refuses_what_pyyaml_cannot_build() {
        for text in ["2024-13-45", "2023-02-29", "=", "<<", "0x_"] {
            assert!(read(text, Type::Untagged).is_err(), "{text}");
        }
    }
}
