//! `serial`, as the most hosts in each batch.

use std::fmt;

/// The sizes from some batch on. The last one repeats.
#[derive(Clone, Copy)]
pub struct Sizes<'a> {
    pub first: &'a [usize],
    pub rest: usize,
}

impl<'a> Sizes<'a> {
    pub fn new(sizes: &'a [usize]) -> Self {
        let rest = sizes.last().copied().unwrap_or(usize::MAX);
        let differing = sizes
            .iter()
            .rposition(|&size| size != rest)
            .map_or(0, |last| last + 1);
        Self {
            first: &sizes[..differing],
            rest,
        }
    }

    #[inline]
    pub fn of(self, batch: usize) -> usize {
        self.first.get(batch).copied().unwrap_or(self.rest)
    }

    pub fn after(self, batches: usize) -> Self {
        Self {
            first: self.first.get(batches..).unwrap_or_default(),
            ..self
        }
    }

    /// As if every batch could be as large as the largest.
    pub fn most_generous(self) -> Self {
        Self {
            first: &[],
            rest: self.first.iter().copied().fold(self.rest, usize::max),
        }
    }

    /// The fewest batches for `hosts` hosts, of which one batch may have only `room`. That is at least 1.
    pub fn batches_for(self, mut hosts: usize, room: usize) -> usize {
        for (batch, &size) in self.first.iter().enumerate() {
            if hosts == 0 {
                return batch;
            }
            hosts = hosts.saturating_sub(size.min(room));
        }
        self.first.len() + hosts.div_ceil(self.rest.min(room))
    }
}

/// Such as `1, then 25`.
impl fmt::Display for Sizes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_SHOWN: usize = 5;
        let word = |size: usize| {
            if size == usize::MAX {
                "all".to_owned()
            } else {
                size.to_string()
            }
        };
        for &size in self.first.iter().take(MOST_SHOWN) {
            write!(f, "{}, then ", word(size))?;
        }
        let more = if self.first.len() > MOST_SHOWN {
            "others, then "
        } else {
            ""
        };
        write!(f, "{more}{}", word(self.rest))
    }
}
