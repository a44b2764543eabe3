//! Every definition of every variable, each with its origin. Nothing is merged until somebody asks.

use super::provenance::{Origin, Provenance};
use crate::diagnostics::{Place, Result};
use crate::ids::{GroupId, HostId, Id, IdVec, KeyId, ProvenanceId};
use crate::limits::Budget;
use crate::names::Names;
use crate::value::{MaybeSecret, Value};

/// What a variable is set on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    Host(HostId),
    Group(GroupId),
}

impl Target {
    pub fn group(self) -> Option<GroupId> {
        match self {
            Self::Group(group) => Some(group),
            Self::Host(_) => None,
        }
    }
}

/// How much of a definition a Terraform plan knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Knowledge {
    Known,
    UnknownValue,
    /// The whole map is unknown, so it may turn out to define any key.
    UnknownMap,
}

/// One assignment.
#[derive(Clone, Debug)]
pub struct Definition {
    pub key: KeyId,
    pub value: MaybeSecret<Value>,
    pub origin: Origin,
    pub knowledge: Knowledge,
}

impl Definition {
    /// `None` if a plan does not know it yet.
    #[inline]
    pub fn known_value(&self) -> Option<&MaybeSecret<Value>> {
        (self.knowledge == Knowledge::Known).then_some(&self.value)
    }
}

/// The definitions of an inventory, in the order they were read.
#[derive(Clone, Debug, Default)]
pub struct Variables {
    pub keys: Names<KeyId>,
    provenances: IdVec<ProvenanceId, Provenance>,
    of_hosts: IdVec<HostId, Vec<Definition>>,
    of_groups: IdVec<GroupId, Vec<Definition>>,
    /// The position after that of the key which was defined last.
    likely_key: usize,
    has_resources: bool,
    /// Whether any definition is not [`Knowledge::Known`].
    pub has_unknowns: bool,
}

impl Variables {
    pub fn add_provenance(&mut self, provenance: Provenance, budget: &Budget) -> Result<Origin> {
        // The resources of a state share the name of its file.
        let own_name = match provenance.resource() {
            Some(resource) => resource.address.as_str(),
            None => provenance.file().unwrap_or_default(),
        };
        budget.keep(own_name.len())?;
        self.has_resources |= provenance.resource().is_some();
        self.provenances.push(provenance, budget).map(Origin::new)
    }

    #[inline]
    pub fn provenance(&self, origin: Origin) -> &Provenance {
        &self.provenances[origin.provenance]
    }

    pub fn place(&self, origin: Origin) -> Place<'_> {
        Place {
            file: self.provenance(origin).file(),
            line: origin.line(),
        }
    }

    pub fn has_resources(&self) -> bool {
        self.has_resources
    }

    /// Makes room for `count` more definitions on `target`. Growing one at a time would leave half of it unused.
    #[inline]
    pub fn expect(
        &mut self,
        target: Target,
        count: usize,
        budget: &Budget,
    ) -> Result<&mut Vec<Definition>> {
        let definitions = match target {
            Target::Host(host) => definitions_of(host, &mut self.of_hosts, budget)?,
            Target::Group(group) => definitions_of(group, &mut self.of_groups, budget)?,
        };
        budget.make_room(definitions, count)?;
        Ok(definitions)
    }

    /// Adds a definition that is known, unless the caller goes on to say otherwise.
    #[inline]
    pub fn define(
        &mut self,
        target: Target,
        key: &str,
        value: MaybeSecret<Value>,
        origin: Origin,
        budget: &Budget,
    ) -> Result<&mut Definition> {
        budget.work(key.len() / 16, "reading the variables")?;
        let key = self.intern_key(key, budget)?;
        let definition = Definition {
            key,
            value,
            origin,
            knowledge: Knowledge::Known,
        };
        Ok(self.expect(target, 1, budget)?.push_mut(definition))
    }

    /// Most hosts list the same keys in the same order, and a right guess spares the look-up.
    #[inline]
    fn intern_key(&mut self, key: &str, budget: &Budget) -> Result<KeyId> {
        let guess = KeyId::at(self.likely_key);
        let is_right = self.likely_key < self.keys.len() && &self.keys[guess] == key;
        let id = if is_right {
            guess
        } else {
            self.keys.intern(key, budget)?
        };
        self.likely_key = id.position() + 1;
        Ok(id)
    }

    #[inline]
    pub fn of(&self, target: Target) -> &[Definition] {
        let definitions = match target {
            Target::Host(host) => self.of_hosts.get(host),
            Target::Group(group) => self.of_groups.get(group),
        };
        definitions.map_or(&[], Vec::as_slice)
    }

    pub fn of_mut(&mut self, target: Target) -> &mut [Definition] {
        let definitions = match target {
            Target::Host(host) => self.of_hosts.get_mut(host),
            Target::Group(group) => self.of_groups.get_mut(group),
        };
        definitions.map_or(&mut [], Vec::as_mut_slice)
    }

    /// A copy that has the definitions of these variables and no others, and none of the other names.
    /// `names` is not empty.
    pub fn keeping_only(&self, names: &[impl AsRef<str>], budget: &Budget) -> Result<Self> {
        let mut keys = Names::default();
        let mut renamed = IdVec::filled(None, self.keys.len());
        for name in names {
            let key = keys.intern(name.as_ref(), budget)?;
            if let Some(old) = self.keys.find(name.as_ref()) {
                renamed[old] = Some(key);
            }
        }
        let keep = |all: &Vec<Definition>| {
            budget.work(1 + all.len() / 4, "picking out the variables")?;
            let mut kept = Vec::new();
            for definition in all {
                // A map whose keys are unknown may turn out to have any of them.
                let is_unknown_map = definition.knowledge == Knowledge::UnknownMap;
                if let Some(key) = renamed[definition.key].or(is_unknown_map.then(|| KeyId::at(0)))
                {
                    kept.push(Definition {
                        key,
                        ..definition.clone()
                    });
                }
            }
            budget.keep(size_of_val(all) + kept.capacity() * size_of::<Definition>())?;
            Ok(kept)
        };
        budget.keep(self.provenances.len() * size_of::<Provenance>())?;
        Ok(Self {
            of_hosts: self.of_hosts.iter().map(keep).collect::<Result<_>>()?,
            of_groups: self.of_groups.iter().map(keep).collect::<Result<_>>()?,
            provenances: self.provenances.clone(),
            keys,
            likely_key: 0,
            ..*self
        })
    }

    /// A copy in which `change` has replaced the values for which it gives another.
    pub fn changed(
        &self,
        change: impl Fn(&Value) -> Result<Option<Value>>,
        budget: &Budget,
    ) -> Result<Self> {
        let lists = self.of_hosts.iter().chain(self.of_groups.iter());
        let list_bytes: usize = lists
            .map(|list| size_of_val(list) + size_of_val(&list[..]))
            .sum();
        budget.keep(list_bytes + self.provenances.len() * size_of::<Provenance>())?;
        let mut copy = self.clone();
        for definition in copy
            .of_hosts
            .iter_mut()
            .chain(copy.of_groups.iter_mut())
            .flatten()
        {
            if let Some(value) = definition
                .value
                .derive(&change)
                .into_result()?
                .into_option()
            {
                definition.value = value;
            }
        }
        Ok(copy)
    }
}

#[inline]
fn definitions_of<'a, I: Id>(
    id: I,
    lists: &'a mut IdVec<I, Vec<Definition>>,
    budget: &Budget,
) -> Result<&'a mut Vec<Definition>> {
    while lists.get(id).is_none() {
        lists.push(Vec::new(), budget)?;
    }
    Ok(&mut lists[id])
}
