//! Writes a response as JSON, and stops at the reply limit.

use std::borrow::Cow;
use std::io;

use serde::{Serialize, Serializer};

use crate::diagnostics::{Error, Result, escape_controls};
use crate::limits::Budget;

/// The JSON of `response`. A fair guess at its length in `expected_bytes` spares the copying as it grows.
pub fn encode(
    response: &impl Serialize,
    expected_bytes: usize,
    budget: &Budget,
) -> Result<Vec<u8>> {
    let mut buffer = CappedBuffer {
        bytes: Vec::new(),
        expected_bytes,
        budget,
    };
    buffer.grow(
        expected_bytes
            .min(budget.limits.reply_bytes)
            .min(budget.room() / 4),
    )?;
    if let Err(error) = serde_json::to_writer(&mut buffer, response) {
        return Err(io::Error::from(error)
            .downcast()
            .unwrap_or_else(|_| Error::internal()));
    }
    if let Cow::Owned(escaped) = escape_controls(&buffer.bytes) {
        budget.limits.check_reply_bytes(escaped.len())?;
        budget.keep(escaped.capacity())?;
        return Ok(escaped);
    }
    Ok(buffer.bytes)
}

struct CappedBuffer<'b> {
    bytes: Vec<u8>,
    expected_bytes: usize,
    budget: &'b Budget,
}

impl CappedBuffer<'_> {
    #[cold]
    fn grow(&mut self, more: usize) -> Result<()> {
        let needed = self.bytes.len().saturating_add(more);
        self.budget.limits.check_reply_bytes(needed)?;
        let mut wanted = (2 * self.bytes.capacity()).max(256);
        if needed <= self.expected_bytes {
            wanted = wanted.min(self.expected_bytes);
        }
        // Spare room is never a reason to refuse.
        let affordable = self.bytes.capacity().saturating_add(self.budget.room());
        let capacity = wanted
            .min(affordable)
            .min(self.budget.limits.reply_bytes)
            .max(needed);
        self.budget.keep(capacity - self.bytes.capacity())?;
        self.bytes.reserve_exact(capacity - self.bytes.len());
        Ok(())
    }
}

impl io::Write for CappedBuffer<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes)?;
        Ok(bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if bytes.len() > self.bytes.capacity() - self.bytes.len() {
            self.grow(bytes.len()).map_err(io::Error::other)?;
        }
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// An object whose keys keep their order.
pub struct Pairs<K, V>(pub Vec<(K, V)>);

impl<K, V> FromIterator<(K, V)> for Pairs<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self(pairs.into_iter().collect())
    }
}

impl<K: Serialize, V: Serialize> Serialize for Pairs<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}
