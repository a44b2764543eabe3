//! Writes JSON straight from the model, and stops at the reply limit.

use std::borrow::Cow;
use std::io;

use serde::Serialize;

use crate::base::{Budget, Code, Error, Result, Value, escape_controls};

/// A reply in the making. Commas take care of themselves.
pub struct Reply<'a> {
    bytes: Vec<u8>,
    budget: &'a Budget<'a>,
}

impl<'a> Reply<'a> {
    /// The bytes of the object whose fields `write` writes.
    pub fn object_of(
        budget: &'a Budget,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Vec<u8>> {
        let mut reply = Self {
            bytes: Vec::new(),
            budget,
        };
        reply.object(write)?;
        match escape_controls(&reply.bytes) {
            Cow::Borrowed(_) => Ok(reply.bytes),
            Cow::Owned(escaped) => budget.check_reply_bytes(escaped.len()).map(|()| escaped),
        }
    }

    pub fn object(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.enclose(b"{", write, b"}")
    }

    pub fn list(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.enclose(b"[", write, b"]")
    }

    #[inline]
    pub fn key(&mut self, key: &str) -> Result<&mut Self> {
        self.enclose(b"\"", |reply| reply.escaped(key), b"\":")
            .map(|()| self)
    }

    #[inline]
    pub fn string(&mut self, text: &str) -> Result<()> {
        self.enclose(b"\"", |reply| reply.escaped(text), b"\"")
    }

    pub fn strings<'s>(&mut self, texts: impl IntoIterator<Item = &'s str>) -> Result<()> {
        self.list(|reply| texts.into_iter().try_for_each(|text| reply.string(text)))
    }

    /// One string of `parts` with `separator` between them.
    pub fn joined<'s>(
        &mut self,
        parts: impl IntoIterator<Item = &'s str>,
        separator: &str,
    ) -> Result<()> {
        let join = |reply: &mut Self| {
            let separators = [""].into_iter().chain(std::iter::repeat(separator));
            separators.zip(parts).try_for_each(|(before, part)| {
                reply.escaped(before).and_then(|()| reply.escaped(part))
            })
        };
        self.enclose(b"\"", join, b"\"")
    }

    #[inline]
    pub fn value(&mut self, value: &Value) -> Result<()> {
        if let Value::Text(text) = value {
            self.string(text)
        } else {
            self.json(value)
        }
    }

    pub fn json(&mut self, value: &(impl Serialize + ?Sized)) -> Result<()> {
        self.separate()?;
        serde_json::to_writer(&mut *self, value).map_err(|error| {
            io::Error::from(error)
                .downcast()
                .unwrap_or_else(|_| Error::new(Code::Internal, "the reply could not be written"))
        })
    }

    #[inline]
    fn enclose(
        &mut self,
        open: &[u8],
        write: impl FnOnce(&mut Self) -> Result<()>,
        close: &[u8],
    ) -> Result<()> {
        self.separate()?;
        self.push(open)?;
        write(self)?;
        self.push(close)
    }

    #[inline]
    fn separate(&mut self) -> Result<()> {
        if matches!(self.bytes.last(), None | Some(b'{' | b'[' | b':')) {
            Ok(())
        } else {
            self.push(b",")
        }
    }

    /// The inside of a string. Names almost never need escapes, and this test of them vectorises.
    #[inline]
    fn escaped(&mut self, text: &str) -> Result<()> {
        if !text.bytes().fold(false, |found, byte| {
            found | (byte < b' ') | (byte == b'"') | (byte == b'\\')
        }) {
            return self.push(text.as_bytes());
        }
        let quoted = serde_json::to_vec(text).unwrap_or_default();
        self.push(
            quoted
                .get(1..quoted.len().saturating_sub(1))
                .unwrap_or_default(),
        )
    }

    #[inline]
    fn push(&mut self, bytes: &[u8]) -> Result<()> {
        if bytes.len() > self.bytes.capacity() - self.bytes.len() {
            self.reserve(bytes.len())?;
        }
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    /// Makes room for about `more` bytes at once, which spares the copying as the reply grows.
    pub fn prepare_for(&mut self, more: usize) -> Result<()> {
        self.reserve(more.min(self.budget.limits.reply_bytes - self.bytes.len()))
    }

    #[cold]
    fn reserve(&mut self, more: usize) -> Result<()> {
        let needed = self.bytes.len().saturating_add(more);
        if needed > self.bytes.capacity() {
            self.budget.check_reply_bytes(needed)?;
            let capacity = needed
                .max(2 * self.bytes.capacity())
                .max(256)
                .min(self.budget.limits.reply_bytes);
            self.budget.hold(capacity - self.bytes.capacity())?;
            self.bytes.reserve_exact(capacity - self.bytes.len());
        }
        Ok(())
    }
}

impl io::Write for Reply<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.push(bytes).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
