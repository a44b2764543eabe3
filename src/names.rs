//! Names stored once, and known everywhere else by their id.

use std::hash::BuildHasher;
use std::marker::PhantomData;
use std::ops::{Index, Range};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::diagnostics::{Code, Error, Result};
use crate::ids::{Id, first_ids};
use crate::limits::Budget;

/// A set of names in first-mention order.
#[derive(Clone, Debug)]
pub struct Names<I> {
    text: String,
    ends: Vec<u32>,
    table: HashTable<Slot>,
    hasher: RandomState,
    id: PhantomData<I>,
}

/// Holds more than a position, so that a look-up misses the cache once less and growing the table reads no name.
#[derive(Clone, Debug)]
struct Slot {
    position: u32,
    hash: u32,
    span: Range<u32>,
}

impl Slot {
    fn holds(&self, name: &str, hash: u32, text: &str) -> bool {
        self.hash == hash
            && &text.as_bytes()[self.span.start as usize..self.span.end as usize] == name.as_bytes()
    }
}

impl<I> Default for Names<I> {
    fn default() -> Self {
        Self {
            text: String::new(),
            ends: Vec::new(),
            table: HashTable::new(),
            hasher: RandomState::default(),
            id: PhantomData,
        }
    }
}

impl<I: Id> Names<I> {
    /// With room for `count` names, which are paid for as they are added.
    pub fn with_capacity(count: usize) -> Self {
        Self {
            ends: Vec::with_capacity(count),
            table: HashTable::with_capacity(count),
            ..Self::default()
        }
    }

    /// The id of `name`, and whether it is new and has been added at the end.
    #[inline]
    pub fn insert(&mut self, name: &str, budget: &Budget) -> Result<(I, bool)> {
        let hash = self.hash(name);
        let Self {
            text, ends, table, ..
        } = self;
        let place = match table.entry(
            widen(hash),
            |slot| slot.holds(name, hash, text),
            |slot| widen(slot.hash),
        ) {
            Entry::Occupied(known) => return Ok((I::at(known.get().position as usize), false)),
            Entry::Vacant(place) => place,
        };
        // The text, the table and the ends are each between half full and full.
        budget.keep(2 * (name.len() + size_of::<Slot>() + size_of::<u32>()))?;
        let Ok(end) = u32::try_from(text.len() + name.len()) else {
            return Err(Error::new(
                Code::LimitExceeded,
                "names take more than 4 GiB, which is a fixed limit",
            ));
        };
        place.insert(Slot {
            position: ends.len() as u32,
            hash,
            span: text.len() as u32..end,
        });
        text.push_str(name);
        ends.push(end);
        Ok((I::at(ends.len() - 1), true))
    }

    /// The id of `name`, which is added at the end if it is new.
    #[inline]
    pub fn intern(&mut self, name: &str, budget: &Budget) -> Result<I> {
        Ok(self.insert(name, budget)?.0)
    }

    pub fn find(&self, name: &str) -> Option<I> {
        let hash = self.hash(name);
        let slot = self
            .table
            .find(widen(hash), |slot| slot.holds(name, hash, &self.text))?;
        Some(I::at(slot.position as usize))
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The length of all the names together.
    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + Clone + use<I> {
        first_ids(self.len())
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.ids().map(|id| &self[id])
    }

    pub fn ids_by_name(&self) -> Vec<I> {
        let mut ids: Vec<_> = self.ids().collect();
        ids.sort_unstable_by_key(|&id| &self[id]);
        ids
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

impl<I: Id> Index<I> for Names<I> {
    type Output = str;

    #[inline]
    fn index(&self, id: I) -> &str {
        let start = match id.position().checked_sub(1) {
            Some(previous) => self.ends[previous],
            None => 0,
        };
        &self.text[start as usize..self.ends[id.position()] as usize]
    }
}

/// The table takes its bucket from a hash's low bits and its tag from the high ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
