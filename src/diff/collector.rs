//! Gathers the changes of all hosts, so that those with the same change share one entry.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::changes::{Content, Diff, Setting, VariableChange};
use super::masking::mask_credentials;
use super::meaning::{hash_meaning, same_meaning};
use super::moved_secrets::MovedSecrets;
use super::pairing::{AFTER, Pairing, TASK};
use crate::diagnostics::Result;
use crate::ids::{HostId, IdVec};
use crate::limits::Budget;
use crate::playbook::Definition;
use crate::value::Value;

/// Where a change is among those of the variables.
#[derive(Clone, Copy)]
pub struct ChangePlace(usize);

pub struct Collector<'a> {
    pub pairing: &'a Pairing<'a>,
    pub diff: Diff,
    pub budget: &'a Budget,
    /// For each host after the change.
    pub is_affected: IdVec<HostId, bool>,
    /// Each host that a change among the encrypted ones lists, with the place of that change.
    pub listed_as_locked: HashSet<(usize, HostId)>,
    pub moved_secrets: MovedSecrets,
    /// The places among the changes of variables, by their hash.
    places: HashMap<u64, Vec<usize>>,
    /// For each of those changes, the host that was added last.
    last_hosts: Vec<Option<HostId>>,
}

impl<'a> Collector<'a> {
    pub fn new(pairing: &'a Pairing<'a>, budget: &'a Budget) -> Self {
        let is_affected = IdVec::filled(false, pairing.inventories[AFTER].graph.host_names.len());
        Self {
            pairing,
            diff: Diff::default(),
            budget,
            is_affected,
            listed_as_locked: HashSet::default(),
            moved_secrets: MovedSecrets::default(),
            places: HashMap::default(),
            last_hosts: Vec::new(),
        }
    }

    /// A number that grows with each change that is found in a play.
    pub fn findings(&self) -> usize {
        self.diff.plays.len() + self.diff.variables.len() + self.listed_as_locked.len()
    }

    /// Finds the entry for `change`, which has no hosts yet, or makes one.
    pub fn place_of(&mut self, mut change: VariableChange) -> Result<ChangePlace> {
        mask_credentials(&mut change, self.budget)?;
        let weight: usize = change
            .settings()
            .into_iter()
            .flatten()
            .filter_map(|setting| setting.content.value())
            .map(Value::weight)
            .sum();
        let (variables, places) = (
            &mut self.diff.variables,
            self.places.entry(hash(&change)).or_default(),
        );
        self.budget
            .work((20 + 2 * weight) * (1 + places.len()), TASK)?;
        let place = match places
            .iter()
            .find(|&&place| is_same(&variables[place], &change))
        {
            Some(&place) => place,
            None => {
                let definitions: usize = change
                    .settings()
                    .into_iter()
                    .flatten()
                    .map(|each| each.definitions.len())
                    .sum();
                self.budget.keep(
                    128 + definitions * size_of::<Definition>() + weight * size_of::<Value>(),
                )?;
                places.push(variables.len());
                self.budget.push(variables, change)?;
                self.budget.push(&mut self.last_hosts, None)?;
                variables.len() - 1
            }
        };
        Ok(ChangePlace(place))
    }

    /// `host` is of the side after the change.
    pub fn add_host(&mut self, ChangePlace(place): ChangePlace, host: HostId) -> Result<()> {
        self.is_affected[host] = true;
        // The `vars` of an include are those of its task and of its role at once.
        if self.last_hosts[place].replace(host) == Some(host) {
            return Ok(());
        }
        self.pairing.push_name(
            &mut self.diff.variables[place].hosts,
            AFTER,
            host,
            self.budget,
        )
    }
}

/// What tells one definition from another, but for its value.
fn places(setting: &Setting) -> impl Iterator<Item = (&str, Option<u32>, Option<&str>)> {
    let definitions = setting.definitions.iter();
    definitions.map(|each| {
        (
            each.source.as_str(),
            each.line,
            each.resource
                .as_ref()
                .map(|resource| resource.address.as_str()),
        )
    })
}

fn hash(change: &VariableChange) -> u64 {
    let summaries = change.settings().map(|setting| {
        setting.map(|setting| {
            (
                places(setting).next(),
                setting.content.value().map(hash_meaning),
            )
        })
    });
    FixedState::default().hash_one((&change.name, &change.play, &change.via, summaries))
}

fn is_same(a: &VariableChange, b: &VariableChange) -> bool {
    let is_same_setting = |pair: (Option<&Setting>, Option<&Setting>)| match pair {
        (Some(a), Some(b)) => places(a).eq(places(b)) && is_same_content(&a.content, &b.content),
        (a, b) => a.is_none() && b.is_none(),
    };
    (&a.name, &a.play, &a.via) == (&b.name, &b.play, &b.via)
        && a.settings()
            .into_iter()
            .zip(b.settings())
            .all(is_same_setting)
}

fn is_same_content(a: &Content, b: &Content) -> bool {
    match (a, b) {
        (Content::Value(a), Content::Value(b)) => same_meaning(a, b),
        (
            Content::Unknown { why, written },
            Content::Unknown {
                why: other_why,
                written: other,
            },
        ) => why == other_why && written == other,
        // To tell which hosts share a secret would give part of it away.
        (Content::Sensitive, Content::Sensitive) => true,
        _ => false,
    }
}
