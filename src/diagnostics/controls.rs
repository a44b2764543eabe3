//! JSON may hold U+007F to U+009F as they are, but a terminal obeys them: U+009B starts a command.

use std::borrow::Cow;
use std::io::{self, Write};

/// Writes each of them as `\u00XX`, which in a JSON string means the same. `text` is whole UTF-8 characters.
pub fn escape_controls(text: &[u8]) -> Cow<'_, [u8]> {
    let mut escaped = Vec::new();
    let mut copied = 0;
    for at in memchr::memchr2_iter(0x7f, 0xc2, text) {
        let (code, length) = match text[at..] {
            [0x7f, ..] => (0x7f, 1),
            [_, code @ 0x80..=0x9f, ..] => (code, 2),
            _ => continue,
        };
        escaped.extend_from_slice(&text[copied..at]);
        escaped.extend_from_slice(format!("\\u{code:04x}").as_bytes());
        copied = at + length;
    }
    if copied == 0 {
        return Cow::Borrowed(text);
    }
    escaped.extend_from_slice(&text[copied..]);
    Cow::Owned(escaped)
}

/// Applies [`escape_controls`] to each write.
pub struct EscapingWriter<W>(pub W);

impl<W: Write> Write for EscapingWriter<W> {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        self.0.write_all(&escape_controls(text))?;
        Ok(text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
