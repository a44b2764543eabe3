//! Python's way of quoting, for the messages that playbooks may already match on.

use std::fmt::Write;

/// Only the start of a long text is quoted.
pub fn repr(text: &str) -> String {
    const MOST_BYTES: usize = 1024;
    let text = &text[..text.floor_char_boundary(MOST_BYTES)];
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

#[cfg(test)]
mod tests {
    use super::repr;

    #[test]
    fn quotes_as_python_does() {
        assert_eq!(repr("it's"), r#""it's""#);
        assert_eq!(repr("o'\"x\\\n"), r#"'o\'"x\\\n'"#);
        assert_eq!(repr("he\u{301}\u{200b}\u{a0}"), "'he\u{301}\\u200b\\xa0'");
    }
}
