//! The JSON of `terraform.py`, with its sorted lists and its order of groups, so that switching moves no host.

use std::mem::replace;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::views::ForPlay;
use super::wire::Pairs;
use crate::diagnostics::{Result, Warning};
use crate::formats::terraform;
use crate::formats::text::Text;
use crate::ids::{GroupId, HostId, IdVec};
use crate::inventory::{Graph, InventoryBuilder, VarsView, audit_resources};
use crate::limits::Budget;
use crate::value::{MaybeSecret, Value};
use crate::vars::{Contest, HashBehaviour, Losers, Merger, Target, Variables};

/// A state with nothing added that it does not say: no `ungrouped`, and no children of `all`.
pub struct State {
    graph: Graph,
    variables: Variables,
    /// The groups that have a resource, in order.
    resource_groups: Vec<GroupId>,
    pub warnings: Vec<Warning>,
}

/// The answer to `--list`.
#[derive(Serialize)]
pub struct Listing<'a> {
    #[serde(rename = "_meta")]
    meta: Meta<'a>,
    #[serde(flatten)]
    groups: Pairs<&'a str, Group<'a>>,
}

#[derive(Serialize)]
struct Meta<'a> {
    hostvars: HostVars<'a>,
}

#[derive(Serialize)]
struct Group<'a> {
    children: Vec<&'a str>,
    hosts: Vec<&'a str>,
    vars: Vars<'a>,
}

type Vars<'a> = Pairs<&'a str, ForPlay<&'a MaybeSecret<Value>>>;

struct HostVars<'a>(&'a State);

impl Serialize for HostVars<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let state = self.0;
        let mut merger = state.merger();
        let mut hosts = serializer.serialize_map(None)?;
        for host in state.graph.host_targets() {
            hosts.serialize_entry(state.graph.name(host), &state.own_vars(host, &mut merger))?;
        }
        hosts.end()
    }
}

impl State {
    pub fn read(pulled: &[u8], label: &str, budget: &Budget) -> Result<Self> {
        let mut inventory = InventoryBuilder::new(budget)?;
        terraform::read_text(&Text::decode(pulled), label, &mut inventory)?;
        inventory.link()?;
        let InventoryBuilder {
            graph,
            variables,
            mut warnings,
            resource_groups,
            ..
        } = inventory;
        let view = VarsView {
            graph: &graph,
            variables: &variables,
            behaviour: HashBehaviour::Replace,
        };
        audit_resources(view, &mut warnings, budget)?;
        Ok(Self {
            graph,
            variables,
            resource_groups,
            warnings: warnings.to_list(),
        })
    }

    /// The answer to `--host`.
    pub fn host(&self, name: &str) -> Vars<'_> {
        match self.graph.host_names.find(name) {
            Some(host) => self.own_vars(Target::Host(host), &mut self.merger()),
            None => Pairs(Vec::new()),
        }
    }

    pub fn listing(&self) -> Listing<'_> {
        let graph = &self.graph;
        let mut merger = self.merger();
        let mut groups = Vec::new();
        for id in self.printed_groups() {
            let group = Group {
                children: sorted(
                    graph.groups[id]
                        .children
                        .iter()
                        .map(|link| &graph.group_names[link.child]),
                ),
                hosts: sorted(
                    self.own_hosts(id)
                        .into_iter()
                        .map(|host| &graph.host_names[host]),
                ),
                vars: self.own_vars(Target::Group(id), &mut merger),
            };
            groups.push((&graph.group_names[id], group));
        }
        Listing {
            meta: Meta {
                hostvars: HostVars(self),
            },
            groups: Pairs(groups),
        }
    }

    fn merger(&self) -> Merger<'_> {
        Merger::new(&self.variables, Losers::Keep)
    }

    /// terraform.py sets variables from the lowest priority up, and a key stays where it was first set.
    fn own_vars<'a>(&'a self, target: Target, merger: &mut Merger<'a>) -> Vars<'a> {
        let first_set = |contest: &Contest| {
            let lowest = contest.candidates.first()?;
            Some((
                self.variables
                    .provenance(lowest.definition.origin)
                    .standing(),
                lowest.sequence,
            ))
        };
        let is_known = |contest: &Contest| contest.unknown(HashBehaviour::Replace).is_none();
        let mut contests: Vec<_> = merger.own(target).iter().filter(is_known).collect();
        contests.sort_by_key(first_set);
        contests
            .iter()
            .map(|contest| (contest.key, ForPlay(&contest.winner.definition.value)))
            .collect()
    }

    /// In terraform.py, `all` lists every host.
    fn own_hosts(&self, group: GroupId) -> Vec<HostId> {
        match group {
            GroupId::ALL => self.graph.host_names.ids().collect(),
            _ => self.graph.groups[group].hosts.clone(),
        }
    }

    /// The groups that have a resource, then each host's by name. A group that is only a child gets no entry.
    fn printed_groups(&self) -> Vec<GroupId> {
        let mut with_hosts = Vec::new();
        for group in self.graph.groups.ids() {
            if let Some(first_host) = self.own_hosts(group).into_iter().min() {
                with_hosts.push((first_host, &self.graph.group_names[group], group));
            }
        }
        with_hosts.sort_unstable();
        let mut is_printed = IdVec::filled(false, self.graph.groups.len());
        let groups = self
            .resource_groups
            .iter()
            .copied()
            .chain(with_hosts.into_iter().map(|(.., group)| group));
        groups
            .filter(|&group| !replace(&mut is_printed[group], true))
            .collect()
    }
}

fn sorted<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut names: Vec<_> = names.collect();
    names.sort_unstable();
    names
}
