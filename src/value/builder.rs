//! Builds lists and mappings for the parsers. This is the one place where values are charged for.

use std::borrow::Borrow;

use foldhash::{HashMap, HashMapExt};
use smol_str::SmolStr;

use super::data::{Entry, Value};
use crate::diagnostics::Result;
use crate::limits::{Budget, Reservation};

/// What a shared allocation takes besides its contents.
const ARC_BYTES: usize = 2 * size_of::<usize>();

/// How long a value is held.
#[derive(Clone, Copy, PartialEq)]
pub enum Lifetime {
    /// The value of a variable, or a part of one, which an inventory keeps.
    Job,
    /// The structure of a document, which is dropped once it has been read.
    Document,
}

/// A key that a mapping has twice.
pub struct RepeatedKey<'a> {
    /// The position of its first mention among the mapping's entries.
    pub first_position: usize,
    pub earlier: &'a Entry,
    pub later: &'a Entry,
}

/// The items and entries of all open collections wait on two stacks, so a finished one is allocated once.
pub struct ValueBuilder<'b> {
    budget: &'b Budget,
    items: Vec<Value>,
    entries: Vec<Entry>,
    stacks: Reservation<'b>,
    document: Reservation<'b>,
}

impl<'b> ValueBuilder<'b> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            budget,
            items: Vec::new(),
            entries: Vec::new(),
            stacks: budget.empty_reservation(),
            document: budget.empty_reservation(),
        }
    }

    /// What has been paid for values of [`Lifetime::Document`].
    pub fn into_reservation(self) -> Reservation<'b> {
        self.document
    }

    #[inline]
    pub fn scalar(&mut self, value: Value, lifetime: Lifetime) -> Result<Value> {
        let text = match &value {
            Value::Text(text) if text.is_heap_allocated() => text.as_str(),
            Value::Printed(text) | Value::Unsafe(text) | Value::Vault(text) => text,
            Value::Number(raw) => raw.get(),
            _ => return Ok(value),
        };
        self.charge(text.len(), lifetime)?;
        Ok(value)
    }

    #[inline]
    pub fn key(&mut self, key: &str, lifetime: Lifetime) -> Result<SmolStr> {
        let key = SmolStr::new(key);
        if key.is_heap_allocated() {
            self.charge(key.len(), lifetime)?;
        }
        Ok(key)
    }

    /// Drops what was pushed for collections that will never be ended.
    pub fn abandon(&mut self) {
        self.items.clear();
        self.entries.clear();
    }

    /// Returns the mark to give to [`Self::end_list`].
    pub fn begin_list(&self) -> usize {
        self.items.len()
    }

    #[inline]
    pub fn push_item(&mut self, item: Value) -> Result<()> {
        self.stacks.push(&mut self.items, item)
    }

    pub fn end_list(&mut self, mark: usize, lifetime: Lifetime) -> Result<Value> {
        self.charge(size_of_val(&self.items[mark..]), lifetime)?;
        Ok(Value::List(self.items.drain(mark..).collect()))
    }

    /// Returns the mark to give to [`Self::end_map`].
    pub fn begin_map(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn push_entry(&mut self, entry: Entry) -> Result<()> {
        self.stacks.push(&mut self.entries, entry)
    }

    /// Moves the entries that were pushed last, `count` of them, to the front of their mapping.
    pub fn move_to_front(&mut self, mark: usize, count: usize) {
        if count > 0 {
            self.entries[mark..].rotate_right(count);
        }
    }

    /// A repeated key keeps its first position and takes its last value.
    pub fn end_map(
        &mut self,
        mark: usize,
        lifetime: Lifetime,
        mut on_repeat: impl FnMut(RepeatedKey),
    ) -> Result<Value> {
        self.charge(size_of_val(&self.entries[mark..]), lifetime)?;
        let repeats = repeated_keys(&self.entries[mark..]);
        if repeats.is_empty() {
            return Ok(Value::Map(self.entries.drain(mark..).collect()));
        }
        let mut entries: Vec<_> = self.entries.drain(mark..).map(Some).collect();
        for (first_position, again) in repeats {
            if let (Some(later), Some(earlier)) =
                (entries[again].take(), &mut entries[first_position])
            {
                on_repeat(RepeatedKey {
                    first_position,
                    earlier,
                    later: &later,
                });
                earlier.line = later.line;
                earlier.value = later.value;
            }
        }
        Ok(Value::Map(entries.into_iter().flatten().collect()))
    }

    #[inline]
    fn charge(&mut self, bytes: usize, lifetime: Lifetime) -> Result<()> {
        match lifetime {
            Lifetime::Job => self.budget.keep(ARC_BYTES + bytes),
            Lifetime::Document => self.document.add(ARC_BYTES + bytes),
        }
    }
}

/// For each repeated key, the position of its first mention and its own.
pub fn repeated_keys<E: Borrow<Entry>>(entries: &[E]) -> Vec<(usize, usize)> {
    const WORTH_HASHING: usize = 12;
    let mut repeats = Vec::new();
    if entries.len() < WORTH_HASHING {
        for (position, entry) in entries.iter().enumerate() {
            let is_same = |earlier: &E| earlier.borrow().identity() == entry.borrow().identity();
            if let Some(first) = entries[..position].iter().position(is_same) {
                repeats.push((first, position));
            }
        }
        return repeats;
    }
    let mut first_positions = HashMap::with_capacity(entries.len());
    for (position, entry) in entries.iter().enumerate() {
        let first = *first_positions
            .entry(entry.borrow().identity())
            .or_insert(position);
        if first != position {
            repeats.push((first, position));
        }
    }
    repeats
}
