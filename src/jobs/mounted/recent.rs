//! A bounded memory of recent results.

use std::hash::Hash;
use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;

use crate::base::Result;

/// Remembers what it has made until `room` is used up, and then starts afresh.
pub struct Recent<K, V> {
    room: usize,
    /// The entries, and the sum of their sizes.
    kept: RwLock<(HashMap<K, Arc<V>>, usize)>,
}

impl<K: Hash + Eq, V> Recent<K, V> {
    /// What an entry counts for besides its size, so that tiny ones are bounded too.
    const OVERHEAD: usize = 1000;

    pub fn new(room: usize) -> Self {
        Self {
            room,
            kept: RwLock::default(),
        }
    }

    pub fn get(
        &self,
        key: K,
        make: impl FnOnce() -> Result<V>,
        size: impl FnOnce(&V) -> usize,
    ) -> Result<Arc<V>> {
        if let Some(known) = self
            .kept
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .0
            .get(&key)
        {
            return Ok(known.clone());
        }
        let made = Arc::new(make()?);
        let size = size(&made) + Self::OVERHEAD;
        let (entries, used) = &mut *self.kept.write().unwrap_or_else(PoisonError::into_inner);
        if *used + size > self.room {
            (*entries, *used) = Default::default();
        }
        if entries.insert(key, made.clone()).is_none() {
            *used += size;
        }
        Ok(made)
    }
}
