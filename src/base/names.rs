//! Names stored once, and known everywhere else by their position.

use std::hash::BuildHasher;
use std::ops::{Index, Range};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::{Budget, Code, Error, Result};

/// A set of names in first-mention order.
#[derive(Clone, Debug, Default)]
pub struct Names {
    text: String,
    ends: Vec<u32>,
    table: HashTable<Slot>,
    hasher: RandomState,
}

/// Holds more than a position, so that a look-up misses the cache once less and growing the table reads no name.
#[derive(Clone, Debug)]
struct Slot {
    id: u32,
    hash: u32,
    span: Range<u32>,
}

impl Slot {
    fn holds(&self, name: &str, hash: u32, text: &str) -> bool {
        self.hash == hash
            && &text.as_bytes()[self.span.start as usize..self.span.end as usize] == name.as_bytes()
    }
}

impl Names {
    /// The position of `name`, which is added at the end if it is new.
    pub fn intern(&mut self, name: &str, budget: &Budget) -> Result<usize> {
        let hash = self.hash(name);
        let Self {
            text, ends, table, ..
        } = self;
        match table.entry(
            widen(hash),
            |slot| slot.holds(name, hash, text),
            |slot| widen(slot.hash),
        ) {
            Entry::Occupied(known) => Ok(known.get().id as usize),
            Entry::Vacant(place) => {
                budget.hold(2 * name.len() + 48)?;
                let too_much = |_| {
                    Error::new(
                        Code::LimitExceeded,
                        "names take more than 4 GiB, which is a fixed limit",
                    )
                };
                let end = u32::try_from(text.len() + name.len()).map_err(too_much)?;
                place.insert(Slot {
                    id: ends.len() as u32,
                    hash,
                    span: text.len() as u32..end,
                });
                text.push_str(name);
                ends.push(end);
                Ok(ends.len() - 1)
            }
        }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        let hash = self.hash(name);
        self.table
            .find(widen(hash), |slot| slot.holds(name, hash, &self.text))
            .map(|slot| slot.id as usize)
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|id| &self[id])
    }

    /// What comes before the first `separator`, in each name that has one.
    pub fn prefixes_before(&self, separator: char) -> impl Iterator<Item = &str> {
        // One search of all the text spares the search of each name.
        let names_to_search = if self.text.contains(separator) {
            self.len()
        } else {
            0
        };
        self.iter()
            .take(names_to_search)
            .filter_map(move |name| Some(name.split_once(separator)?.0))
    }

    fn hash(&self, name: &str) -> u32 {
        self.hasher.hash_one(name) as u32
    }
}

impl Index<usize> for Names {
    type Output = str;

    #[inline]
    fn index(&self, id: usize) -> &str {
        let start = id.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.text[start as usize..self.ends[id] as usize]
    }
}

/// The table takes its bucket from a hash's low bits and its tag from the high ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
