//! Some variables of a play, as Ansible combines them: one mapping over another.

use std::borrow::Cow;
use std::rc::Rc;

use super::definition::Definition;
use crate::diagnostics::Result;
use crate::ids::{IdVec, KeyId};
use crate::limits::Budget;
use crate::names::Names;
use crate::value::{Entry, Value};
use crate::vars::{HashBehaviour, entries_to_merge, merge};

pub const TASK: &str = "merging the variables of the play";

/// Variables by name, in first-mention order.
#[derive(Default)]
pub struct VarSet {
    names: Names<KeyId>,
    slots: IdVec<KeyId, Slot>,
}

/// What some definitions of one variable come to.
#[derive(Clone)]
pub struct Slot {
    pub held: Held,
    /// From the lowest rank up. One that applies twice stands where it is last.
    pub definitions: Vec<Rc<Definition>>,
}

#[derive(Clone)]
pub struct Held {
    /// Or else why it is not known.
    pub value: Result<Value, String>,
    pub is_sensitive: bool,
}

impl Held {
    /// What `self` becomes when it is applied over `below`.
    pub fn over(
        &self,
        below: Option<&Self>,
        behaviour: HashBehaviour,
        budget: &Budget,
    ) -> Result<Self> {
        let (Ok(upper @ Value::Map(_)), Some(below), HashBehaviour::Merge) =
            (&self.value, below, behaviour)
        else {
            return Ok(self.clone());
        };
        match &below.value {
            Err(_) => Ok(below.clone()),
            Ok(lower @ Value::Map(_)) => {
                let entries = entries_to_merge(lower) + entries_to_merge(upper);
                budget.work(4 * entries, TASK)?;
                Ok(Self {
                    value: Ok(merge(vec![Cow::Borrowed(lower), Cow::Borrowed(upper)]).into_owned()),
                    is_sensitive: self.is_sensitive || below.is_sensitive,
                })
            }
            Ok(_) => Ok(self.clone()),
        }
    }
}

/// Puts `upper` after `definitions`.
pub fn stack_definitions(
    definitions: &mut Vec<Rc<Definition>>,
    upper: &[Rc<Definition>],
    budget: &Budget,
) -> Result<()> {
    budget.work(1 + definitions.len() * upper.len() / 8, TASK)?;
    definitions.retain(|lower| !upper.iter().any(|other| Rc::ptr_eq(lower, other)));
    budget.make_room(definitions, upper.len())?;
    definitions.extend_from_slice(upper);
    Ok(())
}

impl VarSet {
    fn combine(sets: &[Rc<VarSet>], behaviour: HashBehaviour, budget: &Budget) -> Result<Rc<Self>> {
        budget.work(sets.len(), TASK)?;
        let sets: Vec<_> = sets.iter().filter(|set| !set.is_empty()).collect();
        if let [only] = sets[..] {
            return Ok(only.clone());
        }
        let mut combined = Self::default();
        for (name, slot) in sets.into_iter().flat_map(|set| set.iter()) {
            combined.apply(name, slot, behaviour, budget)?;
        }
        Ok(Rc::new(combined))
    }

    /// Replaces any earlier definition of `name`.
    pub fn define(&mut self, name: &str, definition: Definition, budget: &Budget) -> Result<()> {
        let not_known = || {
            format!(
                "needs {name}, which {} at {} asks for",
                definition.layer,
                definition.place()
            )
        };
        let held = Held {
            value: definition.value.clone().ok_or_else(not_known),
            is_sensitive: definition.is_sensitive,
        };
        budget.keep(size_of::<Definition>())?;
        self.apply(
            name,
            &Slot {
                held,
                definitions: vec![Rc::new(definition)],
            },
            HashBehaviour::Replace,
            budget,
        )
    }

    fn apply(
        &mut self,
        name: &str,
        slot: &Slot,
        behaviour: HashBehaviour,
        budget: &Budget,
    ) -> Result<()> {
        budget.work(8 + name.len() / 16, TASK)?;
        let (key, is_new) = self.names.insert(name, budget)?;
        if is_new {
            budget.keep(size_of_val(&slot.definitions[..]))?;
            self.slots.push(slot.clone(), budget)?;
            return Ok(());
        }
        let lower = &mut self.slots[key];
        lower.held = slot.held.over(Some(&lower.held), behaviour, budget)?;
        if let (Ok(merged), HashBehaviour::Merge) = (&lower.held.value, behaviour) {
            budget.keep(entries_to_merge(merged) * size_of::<Entry>())?;
        }
        stack_definitions(&mut lower.definitions, &slot.definitions, budget)
    }

    pub fn is_empty(&self) -> bool {
        self.names.len() == 0
    }

    pub fn get(&self, name: &str) -> Option<&Slot> {
        self.names.find(name).map(|key| &self.slots[key])
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Slot)> {
        self.names.iter().zip(self.slots.iter())
    }
}

/// How sets of variables are combined.
#[derive(Clone, Copy)]
pub struct Combiner<'b> {
    pub behaviour: HashBehaviour,
    pub budget: &'b Budget,
}

impl Combiner<'_> {
    /// Each of `sets` over those before it, as `hash_behaviour` says.
    pub fn combine(self, sets: &[Rc<VarSet>]) -> Result<Rc<VarSet>> {
        VarSet::combine(sets, self.behaviour, self.budget)
    }

    /// The same where Ansible never merges mappings.
    pub fn overlay(self, sets: &[Rc<VarSet>]) -> Result<Rc<VarSet>> {
        VarSet::combine(sets, HashBehaviour::Replace, self.budget)
    }
}
