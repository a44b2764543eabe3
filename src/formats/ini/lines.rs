//! Lines as Python cuts and trims them.

use wide::u8x16;

use super::scan::first_wanted;

/// The lines that are neither blank nor a comment, trimmed, each with its number in an editor.
pub fn lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    let (mut rest, mut next_number) = (text, 1);
    let all = std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let (end, width) = find_break(rest.as_bytes());
        let line = (next_number, trim(&rest[..end]));
        next_number += u32::from(rest[end..].starts_with(['\n', '\r']));
        rest = &rest[end + width..];
        Some(line)
    });
    all.filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', ';']))
}

/// Where the next line break is, and how long. To Python, a form feed, U+0085 and U+2028 are breaks too.
fn find_break(bytes: &[u8]) -> (usize, usize) {
    let mut from = 0;
    let is_not_printable =
        |block: u8x16| block.simd_lt(u8x16::splat(b' ')) | block.simd_gt(u8x16::splat(b'~'));
    while let Some(skipped) = first_wanted(&bytes[from..], is_not_printable) {
        let at = from + skipped;
        match bytes[at..] {
            [b'\r', b'\n', ..] | [0xc2, 0x85, ..] => return (at, 2),
            [b'\n'..=b'\r' | 0x1c..=0x1e, ..] => return (at, 1),
            [0xe2, 0x80, 0xa8 | 0xa9, ..] => return (at, 3),
            _ => from = at + 1,
        }
    }
    (bytes.len(), 0)
}

pub fn is_space(letter: char) -> bool {
    letter.is_whitespace() || letter == '\x1f'
}

pub fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}
