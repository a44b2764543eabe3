//! The hosts of an inventory that is still being read, as a `constructed` source sees them.
//!
//! Ansible has not yet added what it implies. So a host gets the variables of `all` only if it was put there, or
//! into a group that was.

use std::cell::RefCell;

use super::lookup::DefinitionIndex;
use super::magic;
use super::model::Inventory;
use super::walk::AncestorWalker;
use crate::diagnostics::Result;
use crate::ids::{GroupId, HostId};
use crate::limits::Budget;
use crate::template::{Binding, World};
use crate::value::Value;
use crate::vars::{Candidate, Contest, Knowledge, Layer, Losers, Merger, Origin, Target};

pub struct HostsSoFar<'a> {
    inventory: &'a Inventory,
    may_have_cached_facts: bool,
    walker: RefCell<AncestorWalker<'a>>,
    index: RefCell<DefinitionIndex<'a>>,
    merger: RefCell<Merger<'a>>,
    budget: &'a Budget,
}

/// From the lowest rank up.
#[derive(Clone, Copy)]
enum TierSoFar {
    InlineGroup,
    FileGroup,
    InlineHost,
    FileHost,
}

impl<'a> HostsSoFar<'a> {
    pub fn new(inventory: &'a Inventory, may_have_cached_facts: bool, budget: &'a Budget) -> Self {
        Self {
            inventory,
            may_have_cached_facts,
            walker: RefCell::new(AncestorWalker::new(&inventory.graph)),
            index: RefCell::new(DefinitionIndex::new(&inventory.variables)),
            merger: RefCell::new(Merger::new(&inventory.variables, Losers::Keep)),
            budget,
        }
    }

    fn groups_of(&self, host: HostId) -> Result<Vec<GroupId>> {
        let Inventory {
            graph, variables, ..
        } = self.inventory;
        let direct = graph.groups_of(host);
        let mut walker = self.walker.borrow_mut();
        let mut groups = walker.with_ancestors(direct).to_vec();
        self.budget
            .work(2 * walker.steps, "constructing the groups")?;
        let is_in_all = direct.contains(&GroupId::ALL)
            || groups
                .iter()
                .any(|&group| graph.groups[group].parents.contains(&GroupId::ALL))
            || variables
                .provenance(graph.host_origins[host])
                .resource()
                .is_some();
        groups.retain(|&group| group != GroupId::ALL || is_in_all);
        Ok(groups)
    }

    fn layer(&self, target: Target, origin: Origin) -> Layer {
        let provenance = self.inventory.variables.provenance(origin);
        let rank = target
            .group()
            .map_or(0, |group| self.inventory.graph.groups[group].rank);
        let (tier, bracket, position) = match (target, provenance.is_vars_file()) {
            (Target::Group(_), false) => (TierSoFar::InlineGroup, rank, 0),
            (Target::Group(_), true) => {
                (TierSoFar::FileGroup, provenance.standing().document, rank)
            }
            (Target::Host(_), false) => (TierSoFar::InlineHost, 0, 0),
            (Target::Host(_), true) => (TierSoFar::FileHost, provenance.standing().document, 0),
        };
        Layer {
            tier: tier as u32,
            bracket,
            position,
        }
    }
}

/// Here Ansible applies the files of a host's groups in no order that depends on the groups.
fn is_left_to_chance(contest: &Contest, merges: bool) -> bool {
    let from_files = || {
        contest
            .candidates
            .iter()
            .filter(|each| each.layer.tier == TierSoFar::FileGroup as u32)
    };
    let Some(last) = from_files().next_back() else {
        return false;
    };
    let disagrees = |other: &Candidate| {
        other.group != last.group
            && !other
                .definition
                .value
                .test_with(&last.definition.value, Value::eq)
    };
    (merges || contest.winner.layer == last.layer) && from_files().any(disagrees)
}

impl World for HostsSoFar<'_> {
    type Scope = HostId;

    fn variable(&self, host: HostId, name: &str) -> Result<Binding> {
        let Inventory {
            graph, variables, ..
        } = self.inventory;
        let unknown = |reason: &str| Ok(Binding::Unknown(format!("needs {name}, which {reason}")));
        let groups = self.groups_of(host)?;
        if let Some(binding) = magic::of_host(graph, host, name, || groups.clone()) {
            return Ok(binding);
        }
        if name == "inventory_dir" || name == "inventory_file" {
            return unknown("depends on where Ansible is run");
        }
        let mut merger = self.merger.borrow_mut();
        merger.clear();
        for target in groups
            .into_iter()
            .map(Target::Group)
            .chain([Target::Host(host)])
        {
            if variables.has_unknowns
                && variables
                    .of(target)
                    .iter()
                    .any(|each| each.knowledge == Knowledge::UnknownMap)
            {
                return unknown("is not known until apply");
            }
            let Some(key) = variables.keys.find(name) else {
                continue;
            };
            for (definition, sequence) in self.index.borrow_mut().find(target, key, self.budget)? {
                merger.offer(Candidate {
                    definition,
                    group: target.group(),
                    layer: self.layer(target, definition.origin),
                    sequence,
                });
            }
        }
        let Some(contest) = merger.contests().iter().next() else {
            return match self.may_have_cached_facts && name.starts_with("ansible_") {
                true => unknown("may be in the cache of facts"),
                false => Ok(Binding::Undefined),
            };
        };
        let behaviour = graph.rules.hash_behaviour;
        if is_left_to_chance(&contest, contest.merges(behaviour)) {
            return unknown(
                "the files of two of its groups set, and here Ansible does not rank those",
            );
        }
        match contest.value(behaviour) {
            Some(value) => Ok(Binding::Value(value.into_owned())),
            None => unknown("is not known until apply"),
        }
    }

    // There is neither `groups` nor `hostvars` yet, so nothing leads to these.

    fn host(&self, _: &str) -> Result<Option<HostId>> {
        Ok(None)
    }

    fn group(&self, _: &str) -> Result<Binding> {
        Ok(Binding::Undefined)
    }

    fn group_names(&self) -> Result<Binding> {
        Ok(Binding::Undefined)
    }

    fn host_names(&self) -> Result<Binding> {
        Ok(Binding::Undefined)
    }
}
