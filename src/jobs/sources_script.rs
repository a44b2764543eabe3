//! Any sources as the JSON of an inventory script, shaped so that Ansible keeps declared order at any depth.
//!
//! Each group lists all its hosts, flattened, which leaves Ansible's own walk nothing to decide. It also lists its
//! children and its inline variables, so that depth and precedence stay Ansible's. Vars files are left for Ansible
//! to read: merged in here, they would outrank a playbook's `group_vars`.

use super::wire::Reply;
use crate::base::{Budget, Code, Error, Result, Value};
use crate::inventory::{ALL, Graph, Inventory, Resolver, UNGROUPED, Walker};
use crate::merge::{Contest, HashBehaviour, Origin, Target};

pub struct Script<'a> {
    inventory: &'a Inventory,
    /// `None` if Ansible's setting is not known.
    behaviour: Option<HashBehaviour>,
    resolver: Resolver<'a>,
    budget: &'a Budget<'a>,
}

impl<'a> Script<'a> {
    /// The sources must have been read under their absolute paths, which become each host's `inventory_file`.
    pub fn new(
        inventory: &'a Inventory,
        behaviour: Option<HashBehaviour>,
        budget: &'a Budget,
    ) -> Result<Self> {
        let graph = &inventory.graph;
        if graph.groups[UNGROUPED].parents != [ALL] || !graph.groups[UNGROUPED].children.is_empty()
        {
            let error = Error::new(
                Code::PlayWouldDiffer,
                "'ungrouped' has a parent or a child, which a script cannot pass on",
            );
            return Err(error.with_hint("use a group with another name"));
        }
        if graph.group_names.find("_meta").is_some() {
            return Err(Error::new(
                Code::PlayWouldDiffer,
                "a script cannot have a group '_meta'",
            )
            .with_hint("rename the group"));
        }
        Ok(Self {
            inventory,
            behaviour,
            resolver: Resolver::new(graph, &inventory.variables, budget)?,
            budget,
        })
    }

    pub fn write_list(&mut self, reply: &mut Reply) -> Result<()> {
        let graph = &self.inventory.graph;
        let mut walker = Walker::new(graph, self.budget)?;
        for id in [UNGROUPED, ALL]
            .into_iter()
            .chain(UNGROUPED + 1..graph.groups.len())
        {
            let hosts = if id == UNGROUPED {
                &roll_call(graph)
            } else {
                walker.hosts_of(id)?
            };
            // Ansible creates a group when it first meets the name. As children of `all` they are met in order.
            let children: Vec<_> = match id {
                ALL => (UNGROUPED..graph.groups.len()).collect(),
                _ => graph.groups[id]
                    .children
                    .iter()
                    .map(|link| link.child)
                    .collect(),
            };
            reply.key(&graph.group_names[id])?.object(|reply| {
                reply
                    .key("hosts")?
                    .strings(hosts.iter().map(|&host| &graph.host_names[host]))?;
                reply
                    .key("children")?
                    .strings(children.iter().map(|&child| &graph.group_names[child]))?;
                reply
                    .key("vars")?
                    .object(|reply| self.write_own(Target::Group(id), reply))
            })?;
        }
        reply.key("_meta")?.object(|reply| {
            reply.key("hostvars")?.object(|reply| {
                graph.host_names.iter().try_for_each(|name| {
                    reply
                        .key(name)?
                        .object(|reply| self.write_host(name, reply))
                })
            })
        })
    }

    /// Writes one host's own variables as fields of the open object.
    pub fn write_host(&mut self, name: &str, reply: &mut Reply) -> Result<()> {
        let Inventory {
            graph, variables, ..
        } = self.inventory;
        let Some(host) = graph.host_names.find(name) else {
            return Ok(());
        };
        let own = variables.of(Target::Host(host));
        if graph.group_names.find(name).is_some() {
            let Some(first) = own.first() else {
                return Ok(());
            };
            let cause = format!(
                "'{name}' is a host and a group, and Ansible gives a script's variables for it to the group"
            );
            return Err(would_differ(cause, first.origin, self.inventory)
                .with_hint("rename one, or move the variables to host_vars"));
        }
        // Ansible would set these two to the script's own path.
        let file = &variables.source(graph.host_origins[host]).file;
        for (key, path) in [
            ("inventory_file", file.as_str()),
            (
                "inventory_dir",
                file.rsplit_once('/').map_or("", |(dir, _)| dir),
            ),
        ] {
            if !own
                .iter()
                .any(|definition| &variables.keys[definition.key as usize] == key)
            {
                reply.key(key)?.string(path)?;
            }
        }
        self.write_own(Target::Host(host), reply)
    }

    fn write_own(&mut self, target: Target, reply: &mut Reply) -> Result<()> {
        let Self {
            inventory,
            behaviour,
            budget,
            ..
        } = *self;
        let merger = self.resolver.own(target)?;
        if let Some(veil) = merger.veil() {
            return Err(not_known(veil.definition.origin, inventory));
        }
        merger.contests().try_for_each(|contest| {
            let value = faithful_value(&contest, behaviour, inventory, budget)?;
            reply.key(contest.key)?.value(&value)
        })
    }
}

/// The value, if JSON can carry it to a play unchanged.
fn faithful_value(
    contest: &Contest,
    behaviour: Option<HashBehaviour>,
    inventory: &Inventory,
    budget: &Budget,
) -> Result<Value> {
    let (key, origin) = (contest.key, contest.winner.definition.origin);
    let value = contest
        .value(behaviour.unwrap_or_default(), budget)?
        .ok_or_else(|| not_known(origin, inventory))?;
    if behaviour.is_none()
        && contest.candidates.len() > 1
        && contest.value(HashBehaviour::Merge, budget)?.as_ref() != Some(&value)
    {
        let cause = format!(
            "'{key}' is set to two mappings here, so its value depends on Ansible's hash_behaviour"
        );
        return Err(would_differ(cause, origin, inventory)
            .with_hint("set ANSIBLE_HASH_BEHAVIOUR to replace or merge"));
    }
    let is_changed_by_json = |part: &Value| match part {
        Value::Printed(_) => true,
        Value::Float(float) => !float.is_finite(),
        _ => part
            .as_map()
            .is_some_and(|entries| entries.iter().any(|entry| !entry.key_is_text)),
    };
    if value.any(&is_changed_by_json) {
        let cause = format!(
            "'{key}' holds a date, an infinity or a key that is not a string, which JSON would change"
        );
        return Err(would_differ(cause, origin, inventory)
            .with_hint("quote it, or move the variable to group_vars or host_vars"));
    }
    Ok(value.into_owned())
}

/// Every host in first-mention order, which is the order that wildcards follow.
///
/// Printed first, under `ungrouped`, this makes Ansible create them in that order. It then drops those that have
/// another group, so the truly ungrouped ones take each other's places to come out in their own order.
fn roll_call(graph: &Graph) -> Vec<usize> {
    let mut ungrouped = graph.groups[UNGROUPED].hosts.iter().copied();
    let is_ungrouped = |host| graph.groups_of(host).contains(&UNGROUPED);
    (0..graph.host_names.len())
        .filter_map(|host| {
            if is_ungrouped(host) {
                ungrouped.next()
            } else {
                Some(host)
            }
        })
        .collect()
}

fn not_known(origin: Origin, inventory: &Inventory) -> Error {
    let cause = format!(
        "a variable of {} is not known until apply",
        inventory.variables.source(origin).address
    );
    would_differ(cause, origin, inventory).with_hint("apply first, and use the state")
}

fn would_differ(cause: String, origin: Origin, inventory: &Inventory) -> Error {
    Error::new(Code::PlayWouldDiffer, cause)
        .in_source(&inventory.variables.source(origin).file)
        .at_line(origin.line)
}
