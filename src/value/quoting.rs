//! Python's way of writing strings and floats.

use std::fmt::Write;

use smol_str::{SmolStr, format_smolstr};

/// What Python's `repr` makes of a string.
pub fn python_quoted(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') {
        '"'
    } else {
        '\''
    };
    let mut quoted = String::from(quote);
    for letter in text.chars() {
        let code = u32::from(letter);
        // Rust and Python hold the same characters unprintable, except that Rust adds a leading combining mark.
        let is_printable =
            || matches!(letter, ' '..='~') || format!("a{letter}").escape_debug().count() == 2;
        _ = match letter {
            '\n' | '\r' | '\t' | '\\' => write!(quoted, "{}", letter.escape_default()),
            _ if letter == quote => write!(quoted, "\\{quote}"),
            _ if is_printable() => quoted.write_char(letter),
            '\0'..='\u{ff}' => write!(quoted, "\\x{code:02x}"),
            '\0'..='\u{ffff}' => write!(quoted, "\\u{code:04x}"),
            _ => write!(quoted, "\\U{code:08x}"),
        };
    }
    quoted.push(quote);
    quoted
}

/// What Python's `repr` makes of a float.
pub fn python_float(float: f64) -> SmolStr {
    if float.is_nan() {
        return "nan".into();
    }
    let number = format_smolstr!("{float:?}");
    // Python's exponents have a sign, and two digits at least.
    match number.split_once('e') {
        None => number,
        Some((digits, exponent)) => match exponent.strip_prefix('-') {
            Some(exponent) => format_smolstr!("{digits}e-{exponent:0>2}"),
            None => format_smolstr!("{digits}e+{exponent:0>2}"),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::python_quoted;

    #[test]
    fn quotes_as_python_does() {
        assert_eq!(python_quoted("it's"), r#""it's""#);
        assert_eq!(python_quoted("o'\"x\\\n"), r#"'o\'"x\\\n'"#);
        assert_eq!(
            python_quoted("he\u{301}\u{200b}\u{a0}"),
            "'he\u{301}\\u200b\\xa0'"
        );
    }
}
