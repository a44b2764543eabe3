//! Any sources as the JSON of an inventory script, shaped so that Ansible keeps declared order at any depth.
//!
//! Each group lists all its hosts, flattened, which leaves Ansible's own walk nothing to decide. It also lists its
//! children and its inline variables, so that depth and precedence stay Ansible's. Vars files are left for Ansible
//! to read: merged in here, they would outrank a playbook's `group_vars`.

use std::borrow::Cow;

use serde::Serialize;

use super::views::{ForPlay, HostList};
use super::wire::Pairs;
use crate::diagnostics::{Code, Error, Result};
use crate::ids::{GroupId, HostId};
use crate::inventory::{Graph, GroupLists, Inventory, pay_for_own_variables};
use crate::limits::Budget;
use crate::value::{MaybeSecret, Value};
use crate::vars::{Contest, Losers, Merger, Origin, Target};

/// The answer to `--list`.
#[derive(Serialize)]
pub struct Listing<'a> {
    #[serde(flatten)]
    groups: Pairs<&'a str, Group<'a>>,
    #[serde(rename = "_meta")]
    meta: Meta<'a>,
}

#[derive(Serialize)]
struct Group<'a> {
    hosts: HostList<'a>,
    children: Vec<&'a str>,
    vars: Vars<'a>,
}

#[derive(Serialize)]
struct Meta<'a> {
    hostvars: Pairs<&'a str, HostVars<'a>>,
}

/// The answer to `--host`. Ansible would set the first two to the script's own path.
#[derive(Default, Serialize)]
pub struct HostVars<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    inventory_file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inventory_dir: Option<&'a str>,
    #[serde(flatten)]
    own: Option<Vars<'a>>,
}

type Vars<'a> = Pairs<&'a str, ForPlay<Cow<'a, MaybeSecret<Value>>>>;

pub struct Script<'a> {
    inventory: &'a Inventory,
    groups: GroupLists,
    roll_call: Vec<HostId>,
}

impl<'a> Script<'a> {
    /// The sources must have been read under their absolute paths, which become each host's `inventory_file`.
    pub fn new(inventory: &'a Inventory, budget: &Budget) -> Result<Self> {
        let graph = &inventory.graph;
        let ungrouped = &graph.groups[GroupId::UNGROUPED];
        if ungrouped.parents != [GroupId::ALL] || !ungrouped.children.is_empty() {
            let cause = "'ungrouped' has a parent or a child, which a script cannot pass on";
            return Err(
                Error::new(Code::PlayWouldDiffer, cause).with_hint("use a group with another name")
            );
        }
        if inventory.group("_meta").is_some() {
            return Err(Error::new(
                Code::PlayWouldDiffer,
                "a script cannot have a group '_meta'",
            )
            .with_hint("rename the group"));
        }
        pay_for_own_variables(inventory.view(), budget)?;
        Ok(Self {
            inventory,
            groups: GroupLists::new(graph, budget)?,
            roll_call: roll_call(graph),
        })
    }

    pub fn listing(&self) -> Result<Listing<'_>> {
        let graph = &self.inventory.graph;
        let mut merger = self.merger();
        let mut groups = Vec::new();
        let others = graph
            .groups
            .ids()
            .filter(|group| ![GroupId::ALL, GroupId::UNGROUPED].contains(group));
        for id in [GroupId::UNGROUPED, GroupId::ALL].into_iter().chain(others) {
            let hosts = if id == GroupId::UNGROUPED {
                &self.roll_call
            } else {
                self.groups.hosts_of(id)
            };
            let children = match id {
                // Ansible creates a group when it first meets the name. As children of `all` they are met in order.
                GroupId::ALL => graph.group_names.iter().skip(1).collect(),
                _ => graph.groups[id]
                    .children
                    .iter()
                    .map(|link| &graph.group_names[link.child])
                    .collect(),
            };
            let vars = self.own_vars(Target::Group(id), &mut merger)?;
            groups.push((
                &graph.group_names[id],
                Group {
                    hosts: HostList { graph, hosts },
                    children,
                    vars,
                },
            ));
        }
        let mut hostvars = Vec::with_capacity(graph.host_names.len());
        for (host, name) in self.inventory.hosts() {
            hostvars.push((name, self.host_vars(host, &mut merger)?));
        }
        Ok(Listing {
            groups: Pairs(groups),
            meta: Meta {
                hostvars: Pairs(hostvars),
            },
        })
    }

    pub fn host(&self, name: &str) -> Result<HostVars<'a>> {
        match self.inventory.graph.host_names.find(name) {
            Some(host) => self.host_vars(host, &mut self.merger()),
            None => Ok(HostVars::default()),
        }
    }

    fn merger(&self) -> Merger<'a> {
        Merger::new(&self.inventory.variables, Losers::Keep)
    }

    fn host_vars(&self, host: HostId, merger: &mut Merger<'a>) -> Result<HostVars<'a>> {
        let Inventory {
            graph, variables, ..
        } = self.inventory;
        let name = &graph.host_names[host];
        if self.inventory.group(name).is_some() {
            let Some(first) = variables.of(Target::Host(host)).first() else {
                return Ok(HostVars::default());
            };
            let cause = format!(
                "'{name}' is a host and a group, and Ansible gives a script's variables for it to the group"
            );
            return Err(self
                .would_differ(cause, first.origin)
                .with_hint("rename one, or move the variables to host_vars"));
        }
        let own = self.own_vars(Target::Host(host), merger)?;
        let unless_set = |key, path| {
            own.0
                .iter()
                .all(|&(own_key, _)| own_key != key)
                .then_some(path)
        };
        let file = variables
            .provenance(graph.host_origins[host])
            .file()
            .unwrap_or_default();
        let directory = file.rsplit_once('/').map_or("", |(directory, _)| directory);
        Ok(HostVars {
            inventory_file: unless_set("inventory_file", file),
            inventory_dir: unless_set("inventory_dir", directory),
            own: Some(own),
        })
    }

    fn own_vars(&self, target: Target, merger: &mut Merger<'a>) -> Result<Vars<'a>> {
        let contests = merger.own(target);
        if let Some(map) = contests.unknown_map() {
            return Err(self.not_known(map.definition.origin));
        }
        let mut vars = Vec::with_capacity(contests.len());
        for contest in contests.iter() {
            vars.push((contest.key, self.faithful_value(&contest)?));
        }
        Ok(Pairs(vars))
    }

    /// The value, if JSON can carry it to a play unchanged.
    fn faithful_value(
        &self,
        contest: &Contest<'_, 'a>,
    ) -> Result<ForPlay<Cow<'a, MaybeSecret<Value>>>> {
        let (key, origin) = (contest.key, contest.winner.definition.origin);
        let value = contest
            .value(self.inventory.graph.rules.hash_behaviour)
            .ok_or_else(|| self.not_known(origin))?;
        if value.test(|value| value.any(&is_changed_by_json)) {
            let cause = format!(
                "'{key}' holds a date, an infinity or a key that is not a string, which JSON would change"
            );
            return Err(self
                .would_differ(cause, origin)
                .with_hint("quote it, or move the variable to group_vars or host_vars"));
        }
        Ok(ForPlay(value))
    }

    fn not_known(&self, origin: Origin) -> Error {
        let resource = self.inventory.variables.provenance(origin).resource();
        let cause = format!(
            "a variable of {} is not known until apply",
            resource.map_or("a plan", |resource| &resource.address)
        );
        self.would_differ(cause, origin)
            .with_hint("apply first, and use the state")
    }

    fn would_differ(&self, cause: String, origin: Origin) -> Error {
        Error::new(Code::PlayWouldDiffer, cause).at(self.inventory.variables.place(origin))
    }
}

fn is_changed_by_json(value: &Value) -> bool {
    match value {
        Value::Printed(_) => true,
        Value::Float(float) => !float.is_finite(),
        Value::Map(entries) => entries.iter().any(|entry| !entry.key_is_text),
        _ => false,
    }
}

/// Every host in first-mention order, which is the order that wildcards follow.
///
/// Printed first, under `ungrouped`, this makes Ansible create them in that order. It then drops those that have
/// another group, so the truly ungrouped ones take each other's places to come out in their own order.
fn roll_call(graph: &Graph) -> Vec<HostId> {
    let mut ungrouped = graph.groups[GroupId::UNGROUPED].hosts.iter().copied();
    let mut hosts = Vec::new();
    for host in graph.host_names.ids() {
        if graph.groups_of(host).contains(&GroupId::UNGROUPED) {
            hosts.extend(ungrouped.next());
        } else {
            hosts.push(host);
        }
    }
    hosts
}
