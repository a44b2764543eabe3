//! The definitions of one variable, and the value that comes of them.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Deserialize;

use super::mappings::merge;
use super::variables::{Definition, Knowledge};
use crate::ids::GroupId;
use crate::value::Value;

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
    pub(crate) fn merges(self, value: Option<&Value>) -> bool {
        self == Self::Merge && value.is_some_and(|value| value.as_map().is_some())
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
    pub fn value(&self, behaviour: HashBehaviour) -> Option<Cow<'a, Value>> {
        match self.unknown(behaviour) {
            Some(_) => None,
            None => Some(self.value_above(None, behaviour)),
        }
    }

    /// The value, where every candidate is known and `below` is what lower tiers came to.
    #[inline]
    pub fn value_above<'v>(
        &self,
        below: Option<&'v Value>,
        behaviour: HashBehaviour,
    ) -> Cow<'v, Value>
    where
        'a: 'v,
    {
        let winning = &self.winner.definition.value;
        let stands_alone = below.is_none() && self.candidates.len() == 1;
        if stands_alone || !behaviour.merges(Some(winning)) {
            return Cow::Borrowed(winning);
        }
        let tiers = self
            .candidates
            .chunk_by(|a, b| a.layer.tier == b.layer.tier)
            .map(merge_tier);
        merge(
            below
                .map(Cow::Borrowed)
                .into_iter()
                .chain(tiers.map(|tier| tier as Cow<'v, Value>))
                .collect(),
        )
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
                .rposition(|other| other.definition.value.as_map().is_none()),
        };
        if let Some(map) = self.unknown_map
            && deciding.is_none_or(|deciding| map.outranks > deciding)
        {
            return Some(map.candidate);
        }
        let deciding = &self.candidates[deciding?];
        (deciding.definition.knowledge != Knowledge::Known).then_some(deciding)
    }

    /// Whether any part of the value is marked as sensitive.
    pub fn is_sensitive(&self, behaviour: HashBehaviour) -> bool {
        if self.merges(behaviour) {
            self.candidates
                .iter()
                .any(|candidate| candidate.definition.is_sensitive)
        } else {
            self.winner.definition.is_sensitive
        }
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

fn merge_tier<'a>(tier: &[Candidate<'a>]) -> Cow<'a, Value> {
    match tier {
        [only] => Cow::Borrowed(&only.definition.value),
        _ => merge(
            tier.chunk_by(|a, b| a.layer.bracket == b.layer.bracket)
                .map(merge_bracket)
                .collect(),
        ),
    }
}

fn merge_bracket<'a>(bracket: &[Candidate<'a>]) -> Cow<'a, Value> {
    match bracket {
        [only] => Cow::Borrowed(&only.definition.value),
        _ => merge(
            bracket
                .iter()
                .map(|candidate| Cow::Borrowed(&candidate.definition.value))
                .collect(),
        ),
    }
}
