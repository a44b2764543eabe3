//! Sorts the definitions that reach one host or group into one contest per variable.

use std::cmp::Ordering;

use super::contest::{Candidate, Contest, Layer, UnknownMap};
use super::variables::{Knowledge, Target, Variables};
use crate::ids::{IdVec, KeyId};

/// Whether a contest keeps the candidates that lose. Only `explain` and merged mappings need them.
#[derive(Clone, Copy, PartialEq)]
pub enum Losers {
    Keep,
    Drop,
}

/// Scratch space that is used again for each host, so that merging allocates nothing.
pub struct Merger<'a> {
    variables: &'a Variables,
    losers: Losers,
    /// For each key that has been offered, its place in first-mention order.
    places: IdVec<KeyId, Option<u32>>,
    key_count: u32,
    candidates: Vec<Candidate<'a>>,
    /// Once sorted: where the candidates of each place begin, and then where the last ones end.
    starts: Vec<usize>,
    /// The best candidate whose keys are unknown.
    unknown_map: Option<Candidate<'a>>,
}

impl<'a> Merger<'a> {
    pub fn new(variables: &'a Variables, losers: Losers) -> Self {
        Self {
            variables,
            losers,
            places: IdVec::filled(None, variables.keys.len()),
            key_count: 0,
            candidates: Vec::new(),
            starts: Vec::new(),
            unknown_map: None,
        }
    }

    pub fn clear(&mut self) {
        for candidate in self.candidates.drain(..) {
            self.places[candidate.definition.key] = None;
        }
        self.key_count = 0;
        self.unknown_map = None;
    }

    /// Of two candidates of equal rank, the one offered later wins.
    #[inline]
    pub fn offer(&mut self, candidate: Candidate<'a>) {
        let beats = |other: &Candidate| compare_ranks(self.variables, &candidate, other).is_ge();
        if candidate.definition.knowledge == Knowledge::UnknownMap {
            if self.unknown_map.as_ref().is_none_or(beats) {
                self.unknown_map = Some(candidate);
            }
            return;
        }
        match self.places[candidate.definition.key] {
            Some(place) if self.losers == Losers::Drop => {
                let best = &mut self.candidates[place as usize];
                if beats(best) {
                    *best = candidate;
                }
            }
            Some(_) => self.candidates.push(candidate),
            None => {
                self.places[candidate.definition.key] = Some(self.key_count);
                self.key_count += 1;
                self.candidates.push(candidate);
            }
        }
    }

    /// The contests of the definitions that inventory files and resources put on `target` itself.
    pub fn own(&mut self, target: Target) -> Contests<'_, 'a> {
        self.clear();
        for (definition, sequence) in self.variables.of(target).iter().zip(0..) {
            if !self.variables.provenance(definition.origin).is_vars_file() {
                self.offer(Candidate {
                    definition,
                    group: None,
                    layer: Layer::default(),
                    sequence,
                });
            }
        }
        self.contests()
    }

    /// The contests of all that has been offered.
    pub fn contests(&mut self) -> Contests<'_, 'a> {
        let Self {
            variables,
            places,
            candidates,
            starts,
            ..
        } = self;
        starts.clear();
        if candidates.len() == self.key_count as usize {
            starts.extend(0..=candidates.len());
            return Contests(self);
        }
        let place = |candidate: &Candidate| places[candidate.definition.key];
        candidates.sort_by(|a, b| {
            place(a)
                .cmp(&place(b))
                .then_with(|| compare_ranks(variables, a, b))
        });
        let mut start = 0;
        for same_key in candidates.chunk_by(|a, b| a.definition.key == b.definition.key) {
            starts.push(start);
            start += same_key.len();
        }
        starts.push(start);
        Contests(self)
    }
}

/// One contest for each key, in first-mention order.
#[derive(Clone, Copy)]
pub struct Contests<'m, 'a>(&'m Merger<'a>);

impl<'m, 'a> Contests<'m, 'a> {
    pub fn len(self) -> usize {
        self.0.key_count as usize
    }

    pub fn iter(self) -> impl Iterator<Item = Contest<'m, 'a>> {
        (0..self.len()).map(move |place| self.at(place))
    }

    /// Where the contest for `key` stands, if there is one.
    #[inline]
    pub fn place_of(self, key: KeyId) -> Option<usize> {
        self.0.places[key].map(|place| place as usize)
    }

    #[inline]
    pub fn at(self, place: usize) -> Contest<'m, 'a> {
        let Merger {
            variables,
            candidates,
            starts,
            unknown_map,
            ..
        } = self.0;
        let candidates = &candidates[starts[place]..starts[place + 1]];
        let winner = &candidates[candidates.len() - 1];
        let unknown_map = unknown_map.as_ref().map(|map| UnknownMap {
            candidate: map,
            outranks: candidates
                .partition_point(|other| compare_ranks(variables, other, map).is_lt()),
        });
        Contest {
            key: &variables.keys[winner.definition.key],
            winner,
            candidates,
            unknown_map,
        }
    }

    /// The best of the maps whose keys a plan does not know.
    pub fn unknown_map(self) -> Option<&'m Candidate<'a>> {
        self.0.unknown_map.as_ref()
    }
}

#[inline]
fn compare_ranks(variables: &Variables, a: &Candidate, b: &Candidate) -> Ordering {
    let within_layer = |candidate: &Candidate| {
        let origin = candidate.definition.origin;
        (variables.provenance(origin).standing(), origin.provenance)
    };
    a.layer
        .cmp(&b.layer)
        .then_with(|| within_layer(a).cmp(&within_layer(b)))
}
