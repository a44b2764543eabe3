//! Python's string and bytes literals.

use std::str::Chars;

use crate::value::Value;

#[derive(Clone, Copy)]
struct Prefix {
    raw: bool,
    bytes: bool,
}

/// Reads strings from the start of a text.
pub struct StringReader<'a> {
    pub rest: &'a str,
    /// Whether there was a `\N{...}`, which would take Unicode's table of names to read.
    pub has_named_escape: bool,
}

impl StringReader<'_> {
    /// One or more adjacent literals, joined. Ansible marks bytes as unsafe.
    pub fn strings(&mut self) -> Option<Value> {
        let first = self.prefix()?;
        let (mut text, mut next) = (String::new(), Some(first));
        while let Some(prefix) = next {
            if prefix.bytes != first.bytes {
                return None;
            }
            self.quoted(prefix, &mut text)?;
            next = self.prefix();
        }
        if !first.bytes {
            return Some(Value::text(&text));
        }
        let bytes: Vec<_> = text.chars().map(|letter| letter as u8).collect();
        Some(Value::Unsafe(String::from_utf8_lossy(&bytes).into()))
    }

    /// Steps up to the opening quote, if a string starts here.
    fn prefix(&mut self) -> Option<Prefix> {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        let length = self
            .rest
            .bytes()
            .take(3)
            .position(|byte| byte == b'"' || byte == b'\'')?;
        let (raw, bytes) = match self.rest[..length].to_ascii_lowercase().as_str() {
            "" | "u" => (false, false),
            "r" => (true, false),
            "b" => (false, true),
            "rb" | "br" => (true, true),
            _ => return None,
        };
        self.rest = &self.rest[length..];
        Some(Prefix { raw, bytes })
    }

    fn quoted(&mut self, prefix: Prefix, text: &mut String) -> Option<()> {
        let quote = ["\"\"\"", "'''", "\"", "'"]
            .into_iter()
            .find(|quote| self.rest.starts_with(quote))?;
        let mut letters = self.rest[quote.len()..].chars();
        while !letters.as_str().starts_with(quote) {
            match letters.next()? {
                '\\' if prefix.raw => text.extend(['\\', letters.next()?]),
                '\\' if !prefix.bytes && letters.as_str().starts_with("N{") => {
                    self.has_named_escape = true;
                }
                '\\' => text.push(escape(&mut letters, prefix.bytes)?),
                letter if prefix.bytes && !letter.is_ascii() => return None,
                letter => text.push(letter),
            }
        }
        self.rest = &letters.as_str()[quote.len()..];
        Some(())
    }
}

/// The character that a backslash and what follows stand for. An unknown escape keeps its backslash.
fn escape(letters: &mut Chars, bytes: bool) -> Option<char> {
    let rest = letters.as_str();
    let octal_digits = rest
        .bytes()
        .take(3)
        .take_while(|byte| (b'0'..=b'7').contains(byte))
        .count();
    let (digits, radix) = match rest.chars().next()? {
        '0'..='7' => (0..octal_digits, 8),
        'N' if !bytes => return None,
        'x' => (1..3, 16),
        'u' if !bytes => (1..5, 16),
        'U' if !bytes => (1..9, 16),
        name => {
            let Some(known) = "abfnrtv\\'\"".find(name) else {
                return Some('\\');
            };
            letters.next();
            return "\x07\x08\x0c\n\r\t\x0b\\'\"".chars().nth(known);
        }
    };
    let code = rest
        .get(digits.clone())
        .filter(|code| code.chars().all(|digit| digit.is_digit(radix)))?;
    *letters = rest[digits.end..].chars();
    char::from_u32(u32::from_str_radix(code, radix).ok()?)
}
