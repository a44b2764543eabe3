//! Building strings, lists and mappings, each paid for first.

use std::rc::Rc;

use super::machine::Machine;
use super::object::{Built, Dict, Entries, Key, List, Object};
use super::stop::Eval;
use crate::limits::check_depth;

/// With the slack of a growing vector.
const BYTES_PER_ITEM: usize = 2 * size_of::<Object>();
const BYTES_PER_ENTRY: usize = 2 * (size_of::<(Key, Object)>() + 16);
const BYTES_PER_CONTAINER: usize = 128;

impl Machine<'_> {
    /// Pays for memory that the current template may hold until it ends, and for filling it.
    pub fn spend(&mut self, bytes: usize) -> Eval<()> {
        self.run.memory.add(bytes)?;
        self.work(1 + bytes / 16)
    }

    pub fn spend_on_items(&mut self, count: usize) -> Eval<()> {
        self.spend(count.saturating_mul(BYTES_PER_ITEM))
    }

    /// Pays for a pass over some text.
    pub fn scan(&self, text: &str) -> Eval<()> {
        self.work(1 + text.len() / 2)
    }

    pub fn text(&mut self, text: &str) -> Eval<Object> {
        self.spend(text.len())?;
        Ok(Object::Text(text.into()))
    }

    pub fn write(&mut self, buffer: &mut String, text: &str) -> Eval<()> {
        self.write_repeated(buffer, text, 1)
    }

    pub fn write_repeated(&mut self, buffer: &mut String, text: &str, times: usize) -> Eval<()> {
        self.spend(text.len().saturating_mul(times).saturating_mul(2))?;
        match times {
            1 => buffer.push_str(text),
            _ => buffer.push_str(&text.repeat(times)),
        }
        Ok(())
    }

    pub fn push(&mut self, items: &mut Vec<Object>, item: Object) -> Eval<()> {
        self.spend_on_items(1)?;
        items.push(item);
        Ok(())
    }

    pub fn insert(&mut self, entries: &mut Entries, key: Key, value: Object) -> Eval<()> {
        if let Key::Text(text) = &key {
            self.scan(text)?;
        }
        self.spend(BYTES_PER_ENTRY)?;
        entries.insert(key, value);
        Ok(())
    }

    /// Gathers what `make` gives for each of some things.
    pub fn gather<T>(
        &mut self,
        things: impl IntoIterator<Item = T>,
        mut make: impl FnMut(&mut Self, T) -> Eval<Object>,
    ) -> Eval<Vec<Object>> {
        let mut items = Vec::new();
        for thing in things {
            let item = make(self, thing)?;
            self.push(&mut items, item)?;
        }
        Ok(items)
    }

    pub fn texts<'t>(&mut self, texts: impl IntoIterator<Item = &'t str>) -> Eval<Vec<Object>> {
        self.gather(texts, Self::text)
    }

    /// The items have been paid for.
    pub fn built(&mut self, items: Vec<Object>) -> Eval<List> {
        let depth = self.depth_around(items.iter())?;
        Ok(List::Built(Rc::new(Built {
            contents: items,
            depth,
        })))
    }

    pub fn list(&mut self, items: Vec<Object>) -> Eval<Object> {
        self.built(items).map(Object::List)
    }

    pub fn tuple(&mut self, items: Vec<Object>) -> Eval<Object> {
        self.built(items).map(Object::Tuple)
    }

    /// A list that is unordered if `source` is.
    pub fn list_like(&mut self, source: &Object, items: Vec<Object>) -> Eval<Object> {
        let list = self.built(items)?;
        Ok(match source {
            Object::Unordered(_) => Object::unordered(list),
            _ => Object::List(list),
        })
    }

    /// The entries have been paid for.
    pub fn dict(&mut self, entries: Entries) -> Eval<Object> {
        let depth = self.depth_around(entries.values())?;
        Ok(Object::Dict(Dict::Built(Rc::new(Built {
            contents: entries,
            depth,
        }))))
    }

    pub fn depth_around<'o>(&mut self, items: impl Iterator<Item = &'o Object>) -> Eval<usize> {
        self.spend(BYTES_PER_CONTAINER)?;
        let depth = 1 + items.map(Object::depth).max().unwrap_or(0);
        check_depth(depth, "a template's values")?;
        Ok(depth)
    }
}
