//! Names stored once, and known everywhere else by their position.

use std::hash::BuildHasher;
use std::ops::Index;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::{Budget, Result};

/// A set of names in first-mention order.
#[derive(Clone, Debug, Default)]
pub struct Names {
    text: String,
    ends: Vec<usize>,
    /// Each position with its hash, so that growing the table reads no name.
    table: HashTable<(u32, u32)>,
    hasher: RandomState,
}

impl Names {
    /// The position of `name`, which is added at the end if it is new.
    pub fn intern(&mut self, name: &str, budget: &Budget) -> Result<usize> {
        let hash = self.hash(name);
        let Self { text, ends, table, .. } = self;
        let same = |&(id, other): &(u32, u32)| other == hash && slice(text, ends, id as usize) == name;
        match table.entry(widen(hash), same, |&(_, hash)| widen(hash)) {
            Entry::Occupied(known) => Ok(known.get().0 as usize),
            Entry::Vacant(place) => {
                budget.hold(2 * name.len() + 40)?;
                place.insert((ends.len() as u32, hash));
                text.push_str(name);
                ends.push(text.len());
                Ok(ends.len() - 1)
            }
        }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        let hash = self.hash(name);
        let found = self.table.find(widen(hash), |&(id, other)| other == hash && &self[id as usize] == name);
        found.map(|&(id, _)| id as usize)
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|id| &self[id])
    }

    fn hash(&self, name: &str) -> u32 {
        self.hasher.hash_one(name) as u32
    }
}

impl Index<usize> for Names {
    type Output = str;

    fn index(&self, id: usize) -> &str {
        slice(&self.text, &self.ends, id)
    }
}

fn slice<'a>(text: &'a str, ends: &[usize], id: usize) -> &'a str {
    &text[id.checked_sub(1).map_or(0, |previous| ends[previous])..ends[id]]
}

/// The table takes its bucket from a hash's low bits and its tag from the high ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
