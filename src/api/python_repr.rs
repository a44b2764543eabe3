//! Python's way of quoting, for the messages that playbooks may already match on.

use crate::value::python_quoted;

/// Only the start of a long text is quoted.
pub fn repr(text: &str) -> String {
    const MOST_BYTES: usize = 1024;
    python_quoted(&text[..text.floor_char_boundary(MOST_BYTES)])
}
