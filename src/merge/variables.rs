//! Every definition of every variable, each with its origin. Nothing is merged until somebody asks.

use smol_str::SmolStr;

use crate::base::{Budget, Names, Result, Value};

/// What a variable is set on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    Host(usize),
    Group(usize),
}

/// A file, or one Terraform resource.
#[derive(Clone, Debug)]
pub struct Provenance {
    /// The file's name; empty for a resource that came in the request itself.
    pub file: SmolStr,
    /// A resource's address; empty for a file.
    pub address: SmolStr,
    /// Counts the inventory files. Priorities compete within one, and a later one beats them all.
    pub document: u32,
    pub priority: i64,
    /// For a file in `group_vars` or `host_vars`, the inventory source that it lies beside.
    pub beside: Option<u32>,
}

impl Provenance {
    /// How it ranks among the sources that define a variable on one target. Higher wins.
    pub fn standing(&self) -> (u32, i64) {
        (self.document, self.priority)
    }
}

/// Where something was written: a position in the list of sources, and a line or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub source: u32,
    pub line: u32,
}

impl Origin {
    pub fn on_line(self, line: u32) -> Self {
        Self { line, ..self }
    }
}

/// How much of a definition a Terraform plan knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Knowledge {
    Known,
    UnknownValue,
    /// The whole map is unknown, so it may turn out to define any key.
    UnknownKeys,
}

/// One assignment.
#[derive(Clone, Debug)]
pub struct Definition {
    pub key: u32,
    pub value: Value,
    pub origin: Origin,
    pub knowledge: Knowledge,
    pub sensitive: bool,
}

/// The definitions of an inventory, in the order they were read.
#[derive(Clone, Debug, Default)]
pub struct Variables {
    pub keys: Names,
    sources: Vec<Provenance>,
    of_hosts: Vec<Vec<Definition>>,
    of_groups: Vec<Vec<Definition>>,
}

impl Variables {
    pub fn add_source(&mut self, source: Provenance, budget: &Budget) -> Result<Origin> {
        // The resources of a state share the name of its file.
        let name = if source.address.is_empty() {
            &source.file
        } else {
            &source.address
        };
        budget.hold(2 * size_of::<Provenance>() + name.len())?;
        self.sources.push(source);
        Ok(Origin {
            source: self.sources.len() as u32 - 1,
            line: 0,
        })
    }

    pub fn source(&self, origin: Origin) -> &Provenance {
        &self.sources[origin.source as usize]
    }

    pub fn has_resources(&self) -> bool {
        self.sources.iter().any(|source| !source.address.is_empty())
    }

    /// Adds a plain definition, which the caller may go on to mark.
    pub fn define(
        &mut self,
        target: Target,
        key: &str,
        value: Value,
        origin: Origin,
        budget: &Budget,
    ) -> Result<&mut Definition> {
        budget.work(key.len() / 16, "reading the variables")?;
        let key = self.keys.intern(key, budget)? as u32;
        let (lists, id) = match target {
            Target::Host(host) => (&mut self.of_hosts, host),
            Target::Group(group) => (&mut self.of_groups, group),
        };
        if lists.len() <= id {
            lists.resize_with(id + 1, Vec::new);
        }
        let list = &mut lists[id];
        if list.len() == list.capacity() {
            budget.hold(list.capacity().max(5) * size_of::<Definition>())?;
        }
        Ok(list.push_mut(Definition {
            key,
            value,
            origin,
            knowledge: Knowledge::Known,
            sensitive: false,
        }))
    }

    pub fn of(&self, target: Target) -> &[Definition] {
        let list = match target {
            Target::Host(host) => self.of_hosts.get(host),
            Target::Group(group) => self.of_groups.get(group),
        };
        list.map_or(&[], Vec::as_slice)
    }

    /// A copy in which `change` has replaced the values for which it gives another.
    pub fn changed(
        &self,
        change: impl Fn(&Value) -> Result<Option<Value>>,
        budget: &Budget,
    ) -> Result<Self> {
        let definitions = self
            .of_hosts
            .iter()
            .chain(&self.of_groups)
            .map(|list| list.len() + 1)
            .sum();
        budget.hold_items::<Definition>(definitions)?;
        budget.hold(self.sources.len() * size_of::<Provenance>())?;
        let mut copy = self.clone();
        for definition in copy
            .of_hosts
            .iter_mut()
            .chain(&mut copy.of_groups)
            .flatten()
        {
            if let Some(value) = change(&definition.value)? {
                definition.value = value;
            }
        }
        Ok(copy)
    }
}
