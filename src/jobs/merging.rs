//! What `/merge-vars` and `/inventory` share: their options, and how merged variables and groups are written.

use std::borrow::Cow;

use super::strict::Strict;
use super::wire::{Field, Kind, Reply, Request};
use crate::base::{Budget, Result, Warning, Warnings};
use crate::formats::json::decode_embedded;
use crate::inventory::{Graph, Inventory, Walker, audit_resources};
use crate::merge::{Candidate, Contest, HashBehaviour, Knowledge, Variables};

pub const EXPLAIN: Field = Field {
    name: "explain",
    kind: Kind::Flag,
    help: "Also list every definition of each variable, winner first",
};
pub const HASH_BEHAVIOUR: Field = Field {
    name: "hash_behaviour",
    kind: Kind::Choice(&["replace", "merge"]),
    help: "`replace` (default) takes the winning mapping whole and `merge` merges mappings, as Ansible's setting does",
};
pub const DECODE_JSON: Field = Field {
    name: "decode_json",
    kind: Kind::Flag,
    help: "Turn strings that hold a JSON list or object, as `jsonencode` makes them, into real ones",
};

#[derive(Default)]
pub struct Options {
    pub explain: bool,
    pub behaviour: HashBehaviour,
    decode_json: bool,
    pub strict: Strict,
}

impl Options {
    /// Takes the options that `request` gives, and keeps the others.
    pub fn update(&mut self, request: &mut Request) -> Result<()> {
        self.explain = request.flag(&EXPLAIN)?.unwrap_or(self.explain);
        let behaviour = request
            .choice(&HASH_BEHAVIOUR)?
            .map(|at| [HashBehaviour::Replace, HashBehaviour::Merge][at]);
        self.behaviour = behaviour.unwrap_or(self.behaviour);
        self.decode_json = request.flag(&DECODE_JSON)?.unwrap_or(self.decode_json);
        if let Some(strict) = Strict::take(request)? {
            self.strict = strict;
        }
        Ok(())
    }

    /// Decodes and audits the variables. `warnings` are those of the request so far.
    pub fn apply<'a>(
        &self,
        inventory: &'a Inventory,
        warnings: Warnings,
        budget: &'a Budget,
    ) -> Result<Merging<'a>> {
        let variables = match self.decode_json {
            true => Cow::Owned(
                inventory
                    .variables
                    .changed(|value| decode_embedded(value, budget), budget)?,
            ),
            false => Cow::Borrowed(&inventory.variables),
        };
        let mut all = inventory.warnings.clone();
        audit_resources(
            &inventory.graph,
            &variables,
            self.behaviour,
            &mut all,
            budget,
        )?;
        all.absorb(warnings);
        let warnings = self.strict.check(all)?;
        Ok(Merging {
            graph: &inventory.graph,
            variables,
            behaviour: self.behaviour,
            warnings,
            budget,
        })
    }
}

/// An inventory under the options of one request.
pub struct Merging<'a> {
    pub graph: &'a Graph,
    pub variables: Cow<'a, Variables>,
    pub behaviour: HashBehaviour,
    pub warnings: Vec<Warning>,
    pub budget: &'a Budget<'a>,
}

/// Writes the winning values as fields of the open object.
pub fn write_values<'m, 'a: 'm>(
    mut contests: impl Iterator<Item = Contest<'m, 'a>>,
    behaviour: HashBehaviour,
    budget: &Budget,
    reply: &mut Reply,
) -> Result<()> {
    contests.try_for_each(|contest| match contest.value(behaviour, budget)? {
        Some(value) => reply.key(contest.key)?.value(&value),
        None => Ok(()),
    })
}

/// Writes each variable's definitions as a field of the open object. `write_origin` says where one came from.
pub fn write_explanation<'m, 'a: 'm>(
    mut contests: impl Iterator<Item = Contest<'m, 'a>>,
    reply: &mut Reply,
    write_origin: impl Fn(&Candidate, &mut Reply) -> Result<()>,
) -> Result<()> {
    let write = |candidate: &Candidate, reply: &mut Reply| {
        write_origin(candidate, reply)?;
        match candidate.definition {
            definition if definition.knowledge != Knowledge::Known => {
                reply.key("unknown")?.json(&true)
            }
            definition if definition.sensitive => reply.key("sensitive")?.json(&true),
            definition => reply.key("value")?.value(&definition.value),
        }
    };
    contests.try_for_each(|contest| {
        let mut best_first = contest.best_first();
        reply.key(contest.key)?.list(|reply| {
            best_first.try_for_each(|candidate| reply.object(|reply| write(candidate, reply)))
        })
    })
}

/// Writes Ansible's `groups` variable.
pub fn write_groups(graph: &Graph, budget: &Budget, reply: &mut Reply) -> Result<()> {
    let mut walker = Walker::new(graph, budget)?;
    reply.key("groups")?.object(|reply| {
        graph
            .group_names
            .iter()
            .enumerate()
            .try_for_each(|(group, name)| {
                reply.key(name)?.strings(
                    walker
                        .hosts_of(group)?
                        .iter()
                        .map(|&host| &graph.host_names[host]),
                )
            })
    })
}
