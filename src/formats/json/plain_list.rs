//! A list of names as programs write it: `["a", "b"]`, with no escape and no line break.
//!
//! Most of a large `/dist-sort` request is such a list, and this reads it three times as fast as the general parser.
//! It takes nothing that the parser would read otherwise, and leaves every fault to the parser.

use wide::u8x64;

use crate::diagnostics::Result;
use crate::limits::Budget;

/// The strings of such a list at the start of `text`, and its length in bytes.
pub fn read<'a>(text: &'a str, budget: &Budget) -> Result<Option<(Vec<&'a str>, usize)>> {
    let bytes = text.as_bytes();
    if !bytes.starts_with(b"[\"") {
        return Ok(None);
    }
    let mut strings = Vec::new();
    budget.make_room(&mut strings, 32)?;
    let mut marks = Marks::of(bytes);
    // What follows each closing quote is checked, so the next mark is an opening one.
    while let (Some(opening), Some(closing)) = (marks.next(), marks.next()) {
        budget.push(&mut strings, &text[opening + 1..closing])?;
        match bytes[closing..] {
            [b'"', b',', b' ', b'"', ..] | [b'"', b',', b'"', ..] => {}
            [b'"', b']', ..] => return Ok(Some((strings, closing + 2))),
            _ => break,
        }
    }
    Ok(None)
}

/// The offsets of the bytes that mean something in a string: quotes, backslashes and control characters.
struct Marks<'a> {
    bytes: &'a [u8],
    block_start: usize,
    /// A bit for each mark of the block that is still to come.
    in_block: u64,
}

const BLOCK: usize = 64;

impl<'a> Marks<'a> {
    fn of(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            block_start: 0,
            in_block: in_first_block(bytes),
        }
    }
}

impl Iterator for Marks<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        while self.in_block == 0 {
            self.block_start += BLOCK;
            self.in_block = in_first_block(self.bytes.get(self.block_start..)?);
        }
        let offset = self.block_start + self.in_block.trailing_zeros() as usize;
        self.in_block &= self.in_block - 1;
        Some(offset)
    }
}

#[inline]
fn in_first_block(bytes: &[u8]) -> u64 {
    let block = u8x64::from_array(bytes.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [b' '; BLOCK];
        padded[..bytes.len()].copy_from_slice(bytes);
        padded
    }));
    let is = |byte| block.simd_eq(u8x64::splat(byte));
    (is(b'"') | is(b'\\') | block.simd_lt(u8x64::splat(b' '))).to_bitmask()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::read;
    use crate::limits::Budget;

    #[test]
    fn both_usual_separators_are_taken() {
        let list = read(r#"["a", "é",""], "b"]"#, &Budget::default()).unwrap();
        assert_eq!(list, Some((vec!["a", "é", ""], 14)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn whatever_it_takes_is_the_same_list_in_json(text in r#"\["(a|a{50,70}|é|", "|","|"|\\|\t|,|\]){0,6}"\]"#) {
            if let Some((strings, length)) = read(&text, &Budget::default()).unwrap() {
                let expected: Vec<String> = serde_json::from_str(&text[..length]).unwrap();
                prop_assert_eq!(strings, expected);
            }
        }
    }
}
