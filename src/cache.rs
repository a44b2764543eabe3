//! A cache that cannot outgrow its room.

use std::hash::Hash;

use foldhash::HashMap;

/// Remembers what it is given until its room is used up, and then starts afresh. What it holds therefore depends
/// only on the order and the sizes of what it was given.
pub struct BoundedCache<K, V> {
    entries: HashMap<K, V>,
    used: usize,
    room: usize,
}

impl<K: Hash + Eq, V> BoundedCache<K, V> {
    /// `room` is in the units of the sizes given to [`Self::insert`].
    pub fn new(room: usize) -> Self {
        Self {
            entries: HashMap::default(),
            used: 0,
            room,
        }
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.entries.get(key)
    }

    pub fn insert(&mut self, key: K, value: V, size: usize) {
        if self.used.saturating_add(size) > self.room {
            self.entries.clear();
            self.used = 0;
        }
        if self.entries.insert(key, value).is_none() {
            self.used += size;
        }
    }

    pub fn used(&self) -> usize {
        self.used
    }
}
