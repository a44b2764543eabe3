//! The words of a template. Where it cannot be evaluated, they are all that is known of what it refers to.

use crate::value::{MaybeSecret, Value};

#[derive(Default)]
pub struct Mentions<'v> {
    /// What may be the name of a variable.
    pub names: Vec<&'v str>,
    /// What follows a dot or stands in quotes, and so may be a key of `hostvars` or `groups`.
    pub keys: Vec<&'v str>,
    /// Whether `groups` is used other than with a key that is written out, or through a lookup.
    pub has_computed_group: bool,
}

impl<'v> Mentions<'v> {
    /// Those of every template in `value`. They are for finding variables and groups, whose names are no secret.
    pub fn of(value: &'v MaybeSecret<Value>) -> Self {
        let mut mentions = Self::default();
        mentions.add(value.expose());
        mentions
    }

    fn add(&mut self, value: &'v Value) {
        match value {
            Value::Text(text) => self.add_text(text),
            Value::List(items) => {
                for item in items.iter() {
                    self.add(item);
                }
            }
            Value::Map(entries) => {
                for entry in entries.iter() {
                    self.add(&entry.value);
                }
            }
            _ => {}
        }
    }

    fn add_text(&mut self, text: &'v str) {
        let mut rest = text;
        while let Some((_, after_brace)) = rest.split_once('{') {
            rest = match after_brace.split_at_checked(1) {
                Some(("{", code)) => self.add_code(code, "}}"),
                Some(("%", code)) => self.add_code(code, "%}"),
                _ => after_brace,
            };
        }
    }

    /// Returns the text after `closing`.
    fn add_code(&mut self, mut code: &'v str, closing: &str) -> &'v str {
        let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let (mut last_sign, mut open_braces) = (' ', 0_usize);
        while let Some(first) = code.chars().next() {
            if let Some(after) = code.strip_prefix(closing).filter(|_| open_braces == 0) {
                return after;
            }
            let mut length = first.len_utf8();
            if matches!(first, '"' | '\'') {
                let quoted = code[1..].split(first).next().unwrap_or_default();
                self.keys.push(quoted);
                self.has_computed_group |= quoted.ends_with("inventory_hostnames");
                length = code.len().min(quoted.len() + 2);
            } else if is_in_word(first) {
                length = code
                    .find(|letter| !is_in_word(letter))
                    .unwrap_or(code.len());
                let (word, after) = code.split_at(length);
                match last_sign {
                    '.' => self.keys.push(word),
                    '|' => {}
                    _ => self.names.push(word),
                }
                self.has_computed_group |= word == "groups"
                    && ![".", "['", "[\""].iter().any(|key| after.starts_with(key));
            } else if first == '{' {
                open_braces += 1;
            } else if first == '}' {
                open_braces = open_braces.saturating_sub(1);
            }
            if !first.is_whitespace() {
                last_sign = first;
            }
            code = &code[length..];
        }
        code
    }
}
