//! Characters that change how the text around them is displayed. JSON may hold many of them as they are.

use std::borrow::Cow;
use std::io::{self, Write};

/// Whether it steers a terminal, as U+009B does, turns or breaks a line, or hides between other letters.
/// The joiners U+200C and U+200D are not among them, since words and emoji are spelt with those.
pub fn is_deceptive(letter: char) -> bool {
    let turns_text = matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let breaks_line = matches!(letter, '\u{2028}' | '\u{2029}');
    let is_invisible = matches!(
        letter,
        '\u{ad}' | '\u{200b}' | '\u{2060}'..='\u{2064}' | '\u{feff}'
    );
    letter.is_control() || turns_text || breaks_line || is_invisible
}

/// Writes each of those from U+007F up as `\uXXXX`, which in a JSON string means the same. `text` is whole UTF-8
/// characters.
pub fn escape_controls(text: &[u8]) -> Cow<'_, [u8]> {
    const DELETE: u8 = 0x7f;
    // With no early exit this is vectorised, and nearly every reply ends here.
    if text.iter().fold(0, |highest, &byte| byte.max(highest)) < DELETE {
        return Cow::Borrowed(text);
    }
    let needs_escape = |letter: char| letter >= char::from(DELETE) && is_deceptive(letter);
    let decoded = String::from_utf8_lossy(text);
    if !decoded.contains(needs_escape) {
        return Cow::Borrowed(text);
    }
    let mut escaped = Vec::with_capacity(text.len());
    for letter in decoded.chars() {
        _ = match needs_escape(letter) {
            true => write!(escaped, "\\u{:04x}", u32::from(letter)),
            false => write!(escaped, "{letter}"),
        };
    }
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
