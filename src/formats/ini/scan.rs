//! Finds a byte of some kind, 16 bytes at a time. Most of a large inventory is runs of plain text.

use wide::u8x16;

/// The position of the first byte whose lane `is_wanted` sets.
#[inline]
pub fn first_wanted(bytes: &[u8], is_wanted: impl Fn(u8x16) -> u8x16) -> Option<usize> {
    let first_in = |block: [u8; 16]| {
        let mask = is_wanted(u8x16::from_array(block)).to_bitmask();
        (mask != 0).then(|| mask.trailing_zeros() as usize)
    };
    let (blocks, rest) = bytes.as_chunks();
    for (number, &block) in blocks.iter().enumerate() {
        if let Some(position) = first_in(block) {
            return Some(16 * number + position);
        }
    }
    let mut last = [0; 16];
    last[..rest.len()].copy_from_slice(rest);
    let position = first_in(last).filter(|&position| position < rest.len())?;
    Some(16 * blocks.len() + position)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_byte_at_any_place_and_none_past_the_end() {
        let is_zero = |block: u8x16| block.simd_eq(u8x16::splat(0));
        for length in 0..50 {
            assert_eq!(first_wanted(&vec![1; length], is_zero), None);
            for place in 0..length {
                let mut bytes = vec![1; length];
                bytes[place..].fill(0);
                assert_eq!(first_wanted(&bytes, is_zero), Some(place));
            }
        }
    }
}
