//! One variable of one host, without merging all its others. A template may ask that of every host.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::precedence::{Precedence, VarsView};
use crate::diagnostics::Result;
use crate::ids::{HostId, KeyId};
use crate::limits::Budget;
use crate::vars::{Contest, Definition, Losers, Merger, Target, Variables, entries_to_merge};

pub(super) const TASK: &str = "looking up the variables of templates";

pub struct Lookup<'a> {
    view: VarsView<'a>,
    precedence: Precedence<'a>,
    merger: Merger<'a>,
    index: DefinitionIndex<'a>,
    /// The host that was asked about last, with its groups and itself from the lowest rank up.
    last_host: Option<HostId>,
    targets: Vec<Target>,
}

/// What the inventory says of one variable of a host.
pub enum Found<'m, 'a> {
    Defined(Contest<'m, 'a>),
    Undefined,
    /// A plan has a map of variables whose keys it does not know yet.
    NotKnown,
}

impl<'a> Lookup<'a> {
    pub fn new(view: VarsView<'a>) -> Self {
        Self {
            view,
            precedence: Precedence::new(view),
            merger: Merger::new(view.variables, Losers::Keep),
            index: DefinitionIndex::new(view.variables),
            last_host: None,
            targets: Vec::new(),
        }
    }

    pub fn find(&mut self, host: HostId, name: &str, budget: &Budget) -> Result<Found<'_, 'a>> {
        let VarsView {
            graph, variables, ..
        } = self.view;
        if self.last_host.replace(host) != Some(host) {
            let groups = self.precedence.ranked_groups(graph.groups_of(host));
            self.targets.clear();
            self.targets
                .extend(groups.iter().copied().map(Target::Group));
            self.targets.push(Target::Host(host));
            budget.work(self.precedence.steps_of_last_walk(), TASK)?;
        }
        let key = variables.keys.find(name);
        self.merger.clear();
        for &target in &self.targets {
            if variables.has_unknowns {
                budget.work(1 + variables.of(target).len(), TASK)?;
                self.precedence.offer(target, &mut self.merger);
            } else if let Some(key) = key {
                let definitions = self.index.find(target, key, budget)?;
                self.precedence
                    .offer_some(target, definitions, &mut self.merger);
            }
        }
        let contests = self.merger.contests();
        let Some(place) = key.and_then(|key| contests.place_of(key)) else {
            return Ok(contests
                .unknown_map()
                .map_or(Found::Undefined, |_| Found::NotKnown));
        };
        let contest = contests.at(place);
        if contest.merges(self.view.behaviour) {
            let entries = contest
                .candidates
                .iter()
                .map(|each| each.definition.value.measure(entries_to_merge));
            budget.work(2 * entries.sum::<usize>(), TASK)?;
        }
        Ok(Found::Defined(contest))
    }
}

/// Finds the definitions of one key on a host or group. Those that have many are sorted when first asked about.
pub struct DefinitionIndex<'a> {
    variables: &'a Variables,
    sorted: HashMap<Target, Vec<(KeyId, u32)>>,
    found: Vec<u32>,
}

impl<'a> DefinitionIndex<'a> {
    const WORTH_SORTING: usize = 32;

    pub fn new(variables: &'a Variables) -> Self {
        Self {
            variables,
            sorted: HashMap::default(),
            found: Vec::new(),
        }
    }

    /// Each with its place among the definitions of `target`.
    pub fn find(
        &mut self,
        target: Target,
        key: KeyId,
        budget: &Budget,
    ) -> Result<impl Iterator<Item = (&'a Definition, u32)>> {
        let definitions = self.variables.of(target);
        let keys = || definitions.iter().map(|definition| definition.key).zip(0..);
        self.found.clear();
        if definitions.len() < Self::WORTH_SORTING {
            self.found.extend(
                keys()
                    .filter(|&(other, _)| other == key)
                    .map(|(_, place)| place),
            );
        } else {
            let sorted = match self.sorted.entry(target) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => {
                    budget.keep(definitions.len() * size_of::<(KeyId, u32)>())?;
                    let mut sorted: Vec<_> = keys().collect();
                    sorted.sort_unstable();
                    place.insert(sorted)
                }
            };
            let from_key = sorted[sorted.partition_point(|&(other, _)| other < key)..].iter();
            self.found.extend(
                from_key
                    .take_while(|&&(other, _)| other == key)
                    .map(|&(_, place)| place),
            );
        }
        budget.work(4 + self.found.len(), TASK)?;
        Ok(self
            .found
            .iter()
            .map(|&place| (&definitions[place as usize], place)))
    }
}
