//! Walks over lists, mappings and strings, and looks keys up.

use std::sync::Arc;

use foldhash::HashMap;
use smol_str::{SmolStr, ToSmolStr};

use super::machine::{Listing, Machine, TextIndex};
use super::object::{Dict, Entries, Key, List, Object};
use super::stop::{Eval, Stop, require};
use crate::value::Entry;

/// From this length on, searching a written list or mapping for each host would be quadratic enough to notice.
const INDEXED_LENGTH: usize = 64;

impl Machine<'_> {
    /// What a `for` loop sees, each item evaluated. An item may be a gap, and the order may be one of chance.
    pub fn members(&mut self, object: &Object) -> Eval<Vec<Object>> {
        if let Some(list) = object.as_collection() {
            return self.gather(list.iter(), Self::force);
        }
        if let Object::Text(text) = object {
            return self.gather(text.chars(), |_, letter| {
                Ok(Object::Text(letter.to_smolstr()))
            });
        }
        match self.keys(object)? {
            keys @ Object::List(_) => self.members(&keys),
            other => Err(other.refusal()),
        }
    }

    /// Its members, none of them a gap, for what does not depend on their order.
    pub fn items_in_any_order(&mut self, object: &Object) -> Eval<Vec<Object>> {
        let items = self.members(object)?;
        refuse_gaps(items.iter())?;
        Ok(items)
    }

    /// Its members, none of them a gap, in their order.
    pub fn items(&mut self, object: &Object) -> Eval<Vec<Object>> {
        if let Object::Unordered(_) = object {
            return Err(Stop::unordered());
        }
        self.items_in_any_order(object)
    }

    /// The keys of a mapping, and anything else as it is.
    pub fn iterable(&mut self, object: Object) -> Eval<Object> {
        if object.is_mapping() {
            self.keys(&object)
        } else {
            Ok(object)
        }
    }

    pub fn keys(&mut self, mapping: &Object) -> Eval<Object> {
        let keys = match mapping {
            Object::Dict(Dict::Written(entries, _)) => {
                self.gather(entries.iter(), |machine, entry| {
                    machine.scan(&entry.key)?;
                    Key::of_entry(entry).map(Object::from)
                })?
            }
            Object::Dict(Dict::Built(built)) => {
                self.gather(built.contents.keys(), |_, key| Ok(key.clone().into()))?
            }
            Object::Groups => return self.listing(Listing::Groups)?.present(),
            Object::Hostvars => return self.listing(Listing::Hosts)?.present(),
            Object::Host(..) => return Err(Stop::unknown("needs all the variables of a host")),
            other => return Err(other.refusal()),
        };
        self.list(keys)
    }

    /// A mapping's entries, whose values may be pending.
    pub fn entries(&mut self, mapping: &Object) -> Eval<Entries> {
        let mut entries = Entries::default();
        if let Object::Dict(Dict::Written(written, scope)) = mapping {
            for entry in written.iter() {
                let value = Object::written(&entry.value, *scope);
                self.insert(&mut entries, Key::of_entry(entry)?, value)?;
            }
            return Ok(entries);
        }
        require(mapping.is_mapping())?;
        for key in self.items(mapping)? {
            let value = self.find(mapping, &key)?.ok_or(Stop::Unchecked)?;
            self.insert(&mut entries, Key::of(&key)?, value)?;
        }
        Ok(entries)
    }

    /// A mapping's entries, with each value evaluated and none a gap.
    pub fn evaluated_entries(&mut self, mapping: &Object) -> Eval<Entries> {
        let mut entries = self.entries(mapping)?;
        for value in entries.values_mut() {
            *value = self.force(value.clone())?;
        }
        refuse_gaps(entries.values())?;
        Ok(entries)
    }

    /// The key and value of each entry, as `dict.items()` gives them.
    pub fn pairs(&mut self, mapping: &Object) -> Eval<Vec<Object>> {
        let entries = self.evaluated_entries(mapping)?;
        self.gather(entries, |machine, (key, value)| {
            machine.tuple(vec![key.into(), value])
        })
    }

    pub fn length(&mut self, object: &Object) -> Eval<usize> {
        match (object, object.as_collection()) {
            (_, Some(list)) => Ok(list.len()),
            (Object::Dict(dict), _) => Ok(dict.len()),
            (Object::Text(text), _) => self.scan(text).map(|()| text.chars().count()),
            _ => {
                let keys = self.keys(object)?;
                self.length(&keys)
            }
        }
    }

    /// What a mapping holds under a key, which may be pending.
    pub fn find(&mut self, mapping: &Object, key: &Object) -> Eval<Option<Object>> {
        self.work(10)?;
        if let Object::Text(text) = key {
            self.scan(text)?;
        }
        let defined = |object: Object| Some(object).filter(|object| !object.is_undefined());
        Ok(match mapping {
            Object::Dict(Dict::Built(built)) => built.contents.get(&Key::of(key)?).cloned(),
            Object::Dict(Dict::Written(entries, scope)) => self
                .written_entry(entries, &Key::of(key)?)?
                .map(|entry| Object::written(&entry.value, *scope)),
            Object::Groups => defined(self.group(key.as_text()?)?),
            Object::Hostvars => {
                let host = key.as_text()?;
                let scope = self.world.host(host)?;
                scope.map(|scope| Object::Host(scope, host.clone()))
            }
            Object::Host(scope, host) => {
                defined(self.host_variable(*scope, host, key.as_text()?)?)
            }
            other => return Err(other.refusal()),
        })
    }

    fn written_entry<'e>(
        &mut self,
        entries: &'e Arc<[Entry]>,
        key: &Key,
    ) -> Eval<Option<&'e Entry>> {
        let text = match key {
            Key::Text(text) => text,
            Key::Int(int) => {
                self.work(4 * entries.len())?;
                let digits = int.to_smolstr();
                let mut others = entries.iter().filter(|entry| !entry.key_is_text);
                require(others.clone().all(|entry| Key::of_entry(entry).is_ok()))?;
                return Ok(others.find(|entry| entry.key == digits));
            }
        };
        if entries.len() < INDEXED_LENGTH {
            self.work(entries.len() * (1 + text.len() / 64))?;
            return Ok(entries
                .iter()
                .find(|entry| entry.key_is_text && entry.key == *text));
        }
        let indexed = Object::Dict(Dict::Written(entries.clone(), None));
        let positions = self.index(entries.as_ptr().addr(), indexed, entries.len(), || {
            let texts = entries
                .iter()
                .enumerate()
                .filter(|(_, entry)| entry.key_is_text);
            Some(texts.map(|(at, entry)| (entry.key.clone(), at)).collect())
        })?;
        Ok(positions.and_then(|positions| entries.get(*positions.get(text)?)))
    }

    /// Where an item first is in a list, as far as its order is known.
    pub fn position(&mut self, list: &List, item: &Object) -> Eval<Option<usize>> {
        if let Object::Text(text) = item
            && let Some(positions) = self.text_positions(list)?
        {
            let position = positions.get(text).copied();
            return self.scan(text).map(|()| position);
        }
        let members = self.items(&Object::List(list.clone()))?;
        self.position_among(item, &members)
    }

    /// The index of a long written list of plain text, such as a group.
    fn text_positions(&mut self, list: &List) -> Eval<Option<&HashMap<SmolStr, usize>>> {
        let List::Written(items, scope) = list else {
            return Ok(None);
        };
        if items.len() < INDEXED_LENGTH {
            return Ok(None);
        }
        // Any scope will do: it only tells templates from plain text.
        let judged = List::Written(items.clone(), scope.or(Some(self.run.scope)));
        let indexed = Object::List(list.clone());
        self.index(items.as_ptr().addr(), indexed, items.len(), || {
            let backwards = (0..judged.len()).rev();
            backwards
                .map(|at| Some((judged.get(at)?.as_text().ok()?.clone(), at)))
                .collect()
        })
    }

    fn index(
        &mut self,
        address: usize,
        indexed: Object,
        length: usize,
        build: impl FnOnce() -> Option<HashMap<SmolStr, usize>>,
    ) -> Eval<Option<&HashMap<SmolStr, usize>>> {
        if !self.prepared.indexes.contains_key(&address) {
            self.work(20 * length)?;
            self.budget
                .keep(length * 2 * size_of::<(SmolStr, usize)>())?;
        }
        let index = self
            .prepared
            .indexes
            .entry(address)
            .or_insert_with(|| TextIndex {
                _indexed: indexed,
                positions: build(),
            });
        Ok(index.positions.as_ref())
    }
}

fn refuse_gaps<'o>(mut items: impl Iterator<Item = &'o Object>) -> Eval<()> {
    match items.find(|item| matches!(item, Object::Gap(_))) {
        Some(gap) => Err(gap.refusal()),
        None => Ok(()),
    }
}
