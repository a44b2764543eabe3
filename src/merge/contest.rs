//! The definitions of one variable, and the value that comes of them.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};

use super::{Candidate, Knowledge};
use crate::base::{Budget, Entry, Result, Value};

/// Ansible's setting of this name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HashBehaviour {
    /// The winner's value, whole.
    #[default]
    Replace,
    /// Mappings merge key by key, at any depth.
    Merge,
}

/// All that compete for one key of one host or group.
#[derive(Clone, Copy)]
pub struct Contest<'m, 'a> {
    pub key: &'a str,
    pub winner: &'m Candidate<'a>,
    /// From the lowest rank up to the winner.
    pub candidates: &'m [Candidate<'a>],
    /// A map whose keys a plan does not know, and how many of the candidates it outranks.
    pub(super) veil: Option<(&'m Candidate<'a>, usize)>,
}

impl<'m, 'a> Contest<'m, 'a> {
    /// The variable's value, or `None` if a plan cannot know it yet.
    #[inline]
    pub fn value(
        &self,
        behaviour: HashBehaviour,
        budget: &Budget,
    ) -> Result<Option<Cow<'a, Value>>> {
        if self.unknown(behaviour).is_some() {
            return Ok(None);
        }
        if !self.merges(behaviour) {
            return Ok(Some(Cow::Borrowed(&self.winner.definition.value)));
        }
        let batch = |batch: &[Candidate]| {
            merge(
                &batch
                    .iter()
                    .map(|c| &c.definition.value)
                    .collect::<Vec<_>>(),
                budget,
            )
        };
        let tier = |tier: &[Candidate]| {
            merge_each(
                tier.chunk_by(|a, b| a.layer.batch == b.layer.batch)
                    .map(batch),
                budget,
            )
        };
        merge_each(
            self.candidates
                .chunk_by(|a, b| a.layer.tier == b.layer.tier)
                .map(tier),
            budget,
        )
        .map(|value| Some(Cow::Owned(value)))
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
        let veil = self
            .veil
            .filter(|&(_, beaten)| Some(beaten) > deciding)
            .map(|(veil, _)| veil);
        veil.or(deciding
            .map(|at| &self.candidates[at])
            .filter(|other| other.definition.knowledge != Knowledge::Known))
    }

    /// Whether any part of the value is marked as sensitive.
    pub fn is_sensitive(&self, behaviour: HashBehaviour) -> bool {
        let counted = if self.merges(behaviour) {
            self.candidates
        } else {
            std::slice::from_ref(self.winner)
        };
        counted
            .iter()
            .any(|candidate| candidate.definition.sensitive)
    }

    /// Every candidate, as `explain` lists them.
    pub fn best_first(&self) -> impl Iterator<Item = &'m Candidate<'a>> + use<'m, 'a> {
        let veil = self
            .veil
            .filter(|&(_, beaten)| beaten == self.candidates.len());
        veil.map(|(veil, _)| veil)
            .into_iter()
            .chain(self.candidates.iter().rev())
    }

    /// Whether the value is made of several mappings.
    pub fn merges(&self, behaviour: HashBehaviour) -> bool {
        behaviour == HashBehaviour::Merge
            && self.candidates.len() > 1
            && self.winner.definition.value.as_map().is_some()
    }
}

fn merge_each(values: impl Iterator<Item = Result<Value>>, budget: &Budget) -> Result<Value> {
    merge(
        &values
            .collect::<Result<Vec<_>>>()?
            .iter()
            .collect::<Vec<_>>(),
        budget,
    )
}

/// Merges all of `values` in one pass, since pair by pair would copy the growing result each time.
fn merge(values: &[&Value], budget: &Budget) -> Result<Value> {
    let mappings = values
        .iter()
        .rev()
        .take_while(|value| value.as_map().is_some())
        .count();
    if mappings < 2 {
        return Ok(values.last().map_or(Value::Null, |&last| last.clone()));
    }
    let mut places = HashMap::new();
    let mut merged: Vec<(&Entry, Vec<&Value>)> = Vec::new();
    for entries in values[values.len() - mappings..]
        .iter()
        .filter_map(|value| value.as_map())
    {
        budget.work(12 * entries.len(), "merging mappings")?;
        for entry in entries {
            let place = *places.entry(entry.identity()).or_insert_with(|| {
                merged.push((entry, Vec::new()));
                merged.len() - 1
            });
            merged[place].1.push(&entry.value);
        }
    }
    let entries = merged.into_iter().map(|(first, values)| {
        Ok(Entry {
            value: merge(&values, budget)?,
            ..first.clone()
        })
    });
    entries.collect::<Result<_>>().map(Value::Map)
}
