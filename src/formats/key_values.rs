//! `a=1 b="two words"`, as `-e` and the short form of a task have it.

use super::faults::invalid;
use crate::diagnostics::Result;
use crate::value::{Entry, Value};

/// Ansible's name for the words that have no `=`.
pub const BARE_WORDS: &str = "_raw_params";

/// Every value is text. The entries are put on `line`, and a key may be repeated.
pub fn read(text: &str, line: u32) -> Result<Vec<Entry>> {
    let entry = |key: &str, value: &str| Entry {
        key: key.into(),
        key_is_text: true,
        line,
        value: Value::text(value),
    };
    let mut entries = Vec::new();
    let mut bare_words = Vec::new();
    for word in words(text)? {
        let unescaped = unescape(word)?;
        let is_sign = |&(at, _): &(usize, &str)| at > 0 && !unescaped[..at].ends_with('\\');
        match unescaped.match_indices('=').find(is_sign) {
            Some((at, _)) => entries.push(entry(
                unescaped[..at].trim(),
                unquoted(unescaped[at + 1..].trim()),
            )),
            None => bare_words.push(word),
        }
    }
    if !bare_words.is_empty() {
        entries.push(entry(BARE_WORDS, &bare_words.join(" ")));
    }
    Ok(entries)
}

/// Splits at spaces and line ends, but not inside quotes or a template.
fn words(text: &str) -> Result<Vec<&str>> {
    const BRACKETS: [(&str, &str); 3] = [("{{", "}}"), ("{%", "%}"), ("{#", "#}")];
    let mut words = Vec::new();
    let mut quote = None;
    let mut depths = [0_usize; BRACKETS.len()];
    let (mut start, mut end) = (0, 0);
    for piece in text.split([' ', '\n']) {
        let mut is_escaped = false;
        for letter in piece.chars() {
            match quote {
                _ if is_escaped => {}
                None if matches!(letter, '"' | '\'') => quote = Some(letter),
                Some(opening) if opening == letter => quote = None,
                _ => {}
            }
            is_escaped = letter == '\\';
        }
        for (depth, (opening, closing)) in depths.iter_mut().zip(BRACKETS) {
            *depth = (*depth + piece.matches(opening).count())
                .saturating_sub(piece.matches(closing).count());
        }
        end += piece.len();
        if quote.is_none() && depths == [0; BRACKETS.len()] {
            // A backslash alone continues the line.
            words.extend(Some(&text[start..end]).filter(|word| !matches!(*word, "" | "\\")));
            start = end + 1;
        }
        end += 1;
    }
    if start < end {
        return Err(invalid("a quote or a template is not closed"));
    }
    Ok(words)
}

/// Python's escapes. A backslash before anything else stays.
fn unescape(word: &str) -> Result<String> {
    let mut plain = String::new();
    let mut rest = word;
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let by_number = |digits: usize| {
            let hex = after
                .get(1..=digits)
                .filter(|hex| hex.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
            Some((
                char::from_u32(u32::from_str_radix(hex, 16).ok()?)?,
                1 + digits,
            ))
        };
        let escape = match after.chars().next() {
            Some(letter @ ('\\' | '\'' | '"')) => Some((letter, 1)),
            Some('a') => Some(('\x07', 1)),
            Some('b') => Some(('\x08', 1)),
            Some('f') => Some(('\x0c', 1)),
            Some('n') => Some(('\n', 1)),
            Some('r') => Some(('\r', 1)),
            Some('t') => Some(('\t', 1)),
            Some('v') => Some(('\x0b', 1)),
            Some('x') => by_number(2),
            Some('u') => by_number(4),
            Some('U') => by_number(8),
            Some('N') if after.starts_with("N{") => {
                return Err(invalid("hostorder does not read the escape \\N{...}")
                    .with_hint("write the letter itself"));
            }
            _ => None,
        };
        let (letter, length) = escape.unwrap_or(('\\', 0));
        plain.push(letter);
        rest = &after[length..];
    }
    Ok(plain + rest)
}

/// Without one pair of quotes around it.
pub fn unquoted(value: &str) -> &str {
    let inside = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    inside('"')
        .or_else(|| inside('\''))
        .filter(|inside| !inside.ends_with('\\'))
        .unwrap_or(value)
}
