//! The definitions of one variable, and the value that comes of them.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Deserialize;

use super::mappings::merge;
use super::variables::{Definition, Knowledge};
use crate::ids::GroupId;
use crate::value::{MaybeSecret, Value};

/// Ansible's setting of this name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum HashBehaviour {
    /// The winner's value, whole.
    #[default]
    Replace,
    /// Mappings merge key by key, at any depth.
    Merge,
}

impl HashBehaviour {
    /// Whether `value` takes in the keys of the values that it beats.
    pub(crate) fn merges(self, value: Option<&MaybeSecret<Value>>) -> bool {
        self == Self::Merge && value.is_some_and(|value| value.test(Value::is_map))
    }
}

/// The coarse part of a definition's rank, which the caller's rules of precedence supply. Higher wins.
///
/// The levels are also how `hash_behaviour: merge` brackets its operands, which matters when a scalar stands
/// between two mappings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Layer {
    pub tier: u32,
    pub bracket: u32,
    pub position: u32,
}

/// A definition in the running.
#[derive(Clone, Copy, Debug)]
pub struct Candidate<'a> {
    pub definition: &'a Definition,
    /// The group through which it reaches a host.
    pub group: Option<GroupId>,
    pub layer: Layer,
    /// Its place among the definitions of its host or group, in the order they were read.
    pub sequence: u32,
}

/// A map whose keys a plan does not know. It may turn out to override any candidate that it outranks.
#[derive(Clone, Copy)]
pub struct UnknownMap<'m, 'a> {
    pub candidate: &'m Candidate<'a>,
    /// How many of a contest's candidates it outranks.
    pub outranks: usize,
}

/// All that compete for one key of one host or group.
#[derive(Clone, Copy)]
pub struct Contest<'m, 'a> {
    pub key: &'a str,
    pub winner: &'m Candidate<'a>,
    /// From the lowest rank up to the winner.
    pub candidates: &'m [Candidate<'a>],
    pub(super) unknown_map: Option<UnknownMap<'m, 'a>>,
}

impl<'m, 'a> Contest<'m, 'a> {
    /// The variable's value, or `None` if a plan cannot know it yet.
    #[inline]
    pub fn value(&self, behaviour: HashBehaviour) -> Option<Cow<'a, MaybeSecret<Value>>> {
        match self.unknown(behaviour) {
            Some(_) => None,
            None => Some(self.value_above(None, behaviour)),
        }
    }

    /// The value, where every candidate is known and `below` is what lower tiers came to.
    #[inline]
    pub fn value_above(
        &self,
        below: Option<&MaybeSecret<Value>>,
        behaviour: HashBehaviour,
    ) -> Cow<'a, MaybeSecret<Value>> {
        let winning = &self.winner.definition.value;
        let stands_alone = below.is_none() && self.candidates.len() == 1;
        if stands_alone || !behaviour.merges(Some(winning)) {
            return Cow::Borrowed(winning);
        }
        let candidates = self.candidates.iter();
        let values = candidates.map(|candidate| &candidate.definition.value);
        Cow::Owned(MaybeSecret::derive_from_all(
            values.chain(below),
            |values| {
                let layers = self.candidates.iter().map(|candidate| candidate.layer);
                let ranked: Vec<_> = layers.zip(values.iter().copied()).collect();
                let below = values.get(ranked.len()).copied().map(Cow::Borrowed);
                let tiers = ranked.chunk_by(|(a, _), (b, _)| a.tier == b.tier);
                merge(below.into_iter().chain(tiers.map(merge_tier)).collect()).into_owned()
            },
        ))
    }

    /// The candidate that keeps the value from being known.
    #[inline]
    pub fn unknown(&self, behaviour: HashBehaviour) -> Option<&'m Candidate<'a>> {
        // The value is made of this candidate and all above it; or of all, if every one is a mapping that merges.
        let deciding = match behaviour {
            HashBehaviour::Replace => self.candidates.len().checked_sub(1),
            HashBehaviour::Merge => self
                .candidates
                .iter()
                .rposition(|other| !other.definition.value.test(Value::is_map)),
        };
        if let Some(map) = self.unknown_map
            && deciding.is_none_or(|deciding| map.outranks > deciding)
        {
            return Some(map.candidate);
        }
        let deciding = &self.candidates[deciding?];
        (deciding.definition.knowledge != Knowledge::Known).then_some(deciding)
    }

    /// Every candidate, as `explain` lists them.
    pub fn best_first(&self) -> impl Iterator<Item = &'m Candidate<'a>> + Clone + use<'m, 'a> {
        let above_all = self
            .unknown_map
            .filter(|map| map.outranks == self.candidates.len());
        above_all
            .map(|map| map.candidate)
            .into_iter()
            .chain(self.candidates.iter().rev())
    }

    /// Whether the value is made of several mappings.
    pub fn merges(&self, behaviour: HashBehaviour) -> bool {
        self.candidates.len() > 1 && behaviour.merges(Some(&self.winner.definition.value))
    }
}

fn merge_tier<'a>(tier: &[(Layer, &'a Value)]) -> Cow<'a, Value> {
    match tier {
        [(_, only)] => Cow::Borrowed(only),
        _ => merge(
            tier.chunk_by(|(a, _), (b, _)| a.bracket == b.bracket)
                .map(merge_bracket)
                .collect(),
        ),
    }
}

fn merge_bracket<'a>(bracket: &[(Layer, &'a Value)]) -> Cow<'a, Value> {
    match bracket {
        [(_, only)] => Cow::Borrowed(only),
        _ => merge(
            bracket
                .iter()
                .map(|&(_, value)| Cow::Borrowed(value))
                .collect(),
        ),
    }
}
