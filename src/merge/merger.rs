//! Sorts the definitions that reach one host or group into one contest per variable.

use super::{Contest, Definition, Knowledge, Variables};
use crate::base::{Budget, Result};

/// The coarse part of a definition's rank, which the caller's rules of precedence supply. Higher wins.
///
/// The levels are also how `hash_behaviour: merge` brackets its operands, which matters when a scalar stands
/// between two mappings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Layer {
    pub tier: u32,
    pub batch: u32,
    pub position: u32,
}

/// A definition in the running.
#[derive(Clone, Copy, Debug)]
pub struct Candidate<'a> {
    pub definition: &'a Definition,
    /// The group through which it reaches a host.
    pub group: Option<usize>,
    pub layer: Layer,
}

/// Scratch space that is used again for each host, so that merging allocates nothing.
pub struct Merger<'a> {
    variables: &'a Variables,
    /// For each key, its place in first-mention order.
    places: Vec<Option<u32>>,
    keys: u32,
    candidates: Vec<Candidate<'a>>,
    /// The best candidate whose keys are unknown. Nothing below it can be told to win.
    veil: Option<Candidate<'a>>,
}

impl<'a> Merger<'a> {
    pub fn new(variables: &'a Variables, budget: &Budget) -> Result<Self> {
        budget.hold_items::<u32>(variables.keys.len())?;
        Ok(Self {
            variables,
            places: vec![None; variables.keys.len()],
            keys: 0,
            candidates: Vec::new(),
            veil: None,
        })
    }

    pub fn clear(&mut self) {
        for candidate in self.candidates.drain(..) {
            self.places[candidate.definition.key as usize] = None;
        }
        (self.keys, self.veil) = (0, None);
    }

    /// Of two candidates of equal rank, the one offered later wins.
    pub fn offer(&mut self, candidate: Candidate<'a>) {
        if candidate.definition.knowledge == Knowledge::UnknownKeys {
            self.veil = self
                .veil
                .into_iter()
                .chain([candidate])
                .max_by_key(|veil| rank(self.variables, veil));
            return;
        }
        self.places[candidate.definition.key as usize].get_or_insert_with(|| {
            self.keys += 1;
            self.keys
        });
        self.candidates.push(candidate);
    }

    pub fn veil(&self) -> Option<Candidate<'a>> {
        self.veil
    }

    /// One contest for each key, in first-mention order.
    pub fn contests(&mut self) -> impl Iterator<Item = Contest<'_, 'a>> {
        let Self {
            variables,
            places,
            candidates,
            veil,
            ..
        } = self;
        if candidates.len() > self.keys as usize {
            let place = |candidate: &Candidate| places[candidate.definition.key as usize];
            candidates.sort_by(|a, b| {
                place(a)
                    .cmp(&place(b))
                    .then_with(|| rank(variables, a).cmp(&rank(variables, b)))
            });
        }
        candidates
            .chunk_by(|a, b| a.definition.key == b.definition.key)
            .filter_map(|candidates| {
                let (winner, _) = candidates.split_last()?;
                let beaten_by = |veil| {
                    candidates
                        .partition_point(|other| rank(variables, other) < rank(variables, veil))
                };
                let veil = veil.as_ref().map(|veil| (veil, beaten_by(veil)));
                Some(Contest {
                    key: &variables.keys[winner.definition.key as usize],
                    winner,
                    candidates,
                    veil,
                })
            })
    }
}

fn rank(variables: &Variables, candidate: &Candidate) -> (Layer, (u32, i64), u32) {
    let origin = candidate.definition.origin;
    (
        candidate.layer,
        variables.source(origin).standing(),
        origin.source,
    )
}
