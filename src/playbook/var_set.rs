//! Some variables of a play, as Ansible combines them: one mapping over another.

use std::borrow::Cow;
use std::rc::Rc;

use super::definition::Definition;
use crate::diagnostics::Result;
use crate::ids::{IdVec, KeyId};
use crate::limits::{Budget, allocated};
use crate::names::Names;
use crate::value::{Entry, MaybeSecret, Value};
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

/// A value as it is written, or else why it is not known.
pub type Held = Result<MaybeSecret<Value>, String>;

/// What `upper` becomes when it is applied over `below`.
pub fn apply_over(
    upper: &Held,
    below: Option<&Held>,
    behaviour: HashBehaviour,
    budget: &Budget,
) -> Result<Held> {
    match (upper, below) {
        (Ok(upper), Some(Err(reason))) if behaviour.merges(Some(upper)) => Ok(Err(reason.clone())),
        (Ok(upper), Some(Ok(lower)))
            if behaviour.merges(Some(upper)) && behaviour.merges(Some(lower)) =>
        {
            let entries = lower.measure(entries_to_merge) + upper.measure(entries_to_merge);
            budget.work(4 * entries, TASK)?;
            Ok(Ok(MaybeSecret::derive_from_all(
                [lower, upper].into_iter(),
                |both| merge(both.into_iter().map(Cow::Borrowed).collect()).into_owned(),
            )))
        }
        _ => Ok(upper.clone()),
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
        let held = definition.value.clone().ok_or_else(not_known);
        budget.keep(allocated(size_of::<Definition>()))?;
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
            budget.keep(allocated(size_of_val(&slot.definitions[..])))?;
            self.slots.push(slot.clone(), budget)?;
            return Ok(());
        }
        let lower = &mut self.slots[key];
        lower.held = apply_over(&slot.held, Some(&lower.held), behaviour, budget)?;
        if let (Ok(merged), HashBehaviour::Merge) = (&lower.held, behaviour) {
            budget.keep(merged.measure(entries_to_merge) * size_of::<Entry>())?;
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
