//! The `explain` command: `/inventory` for one host, made for showing to people, so without anything sensitive.

use serde::Serialize;

use super::inventory::Query;
use super::resolved::{KnownValues, UnknownReasons, templates_of};
use super::views::Definition;
use super::wire::Pairs;
use crate::diagnostics::{Result, Warning, Warnings};
use crate::ids::{GroupId, HostId};
use crate::inventory::{GroupLists, Inventory, InventoryWorld, Shown};
use crate::limits::Budget;
use crate::playbook::{Explained, explain_outside_plays, with_enough_vars};
use crate::project::Project;
use crate::value::Value;
use crate::vars::Target;

#[derive(Serialize)]
pub struct Response<'a> {
    groups: Pairs<&'a str, Vec<&'a str>>,
    hostvars: OfHost<'a, Pairs<&'a str, &'a Value>>,
    warnings: &'a [Warning],
    explain: Explanation<'a>,
    /// These two only where a value holds a template.
    #[serde(skip_serializing_if = "Option::is_none")]
    resolved: Option<OfHost<'a, KnownValues<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unknown: Option<OfHost<'a, UnknownReasons<'a>>>,
}

type OfHost<'a, T> = Pairs<&'a str, T>;

#[derive(Serialize)]
struct Explanation<'a> {
    hostvars: OfHost<'a, Pairs<&'a str, Vec<Definition<'a>>>>,
}

pub struct Answer {
    inventory: Inventory,
    /// They may say why a host or a variable is missing, so they are there even then.
    pub warnings: Vec<Warning>,
    pub found: Result<(HostId, Vec<Explained>)>,
}

/// Explains the variable `only` of `host`, or else all of them.
pub fn run(
    project: &Project,
    query: &Query,
    host: &str,
    only: Option<&str>,
    budget: &Budget,
) -> Result<Answer> {
    with_enough_vars(|vars_of| {
        let inventory = project.load_for_host(host, vars_of, budget)?;
        let host = inventory.host(host);
        let merging = query.apply(
            &inventory,
            &Vec::from_iter(host.clone()),
            Warnings::default(),
            budget,
        )?;
        let inventory_world = InventoryWorld::new(&inventory, merging.view(), budget)?
            .skipping_locked(query.skips_encrypted);
        let found = host.and_then(|host| {
            Ok((
                host,
                explain_outside_plays(&inventory_world, host, only, budget)?,
            ))
        });
        let wanted_unread_host = inventory_world.wanted_unread_host();
        drop(inventory_world);
        let warnings = merging.warnings;
        Ok((
            Answer {
                inventory,
                warnings,
                found,
            },
            wanted_unread_host,
        ))
    })
}

impl Answer {
    pub fn response(&self, budget: &Budget) -> Result<Response<'_>> {
        let (host, variables) = self.found.as_ref().map_err(Clone::clone)?;
        let name = self.inventory.host_name(*host);
        let mut values = Vec::new();
        let mut definitions = Vec::new();
        for variable in variables {
            if let Shown::Value(value) = variable.shown() {
                values.push((variable.name.as_str(), value));
            }
            definitions.push((
                variable.name.as_str(),
                variable.definitions.iter().map(Definition::from).collect(),
            ));
        }
        let has_templates = templates_of(variables).next().is_some();
        Ok(Response {
            groups: self.shown_groups(*host, budget)?,
            hostvars: Pairs(vec![(name, Pairs(values))]),
            warnings: &self.warnings,
            explain: Explanation {
                hostvars: Pairs(vec![(name, Pairs(definitions))]),
            },
            resolved: has_templates
                .then(|| Pairs(vec![(name, KnownValues::of(templates_of(variables)))])),
            unknown: has_templates
                .then(|| Pairs(vec![(name, UnknownReasons::of(templates_of(variables)))])),
        })
    }

    fn shown_groups(&self, asked_about: HostId, budget: &Budget) -> Result<Pairs<&str, Vec<&str>>> {
        let graph = &self.inventory.graph;
        let lists = GroupLists::new(graph, budget)?;
        // Whoever asked about this host knows its name.
        let name = |&host: &HostId| {
            if host == asked_about {
                &graph.host_names[host]
            } else {
                graph.shown_name(Target::Host(host))
            }
        };
        let is_shown = |&group: &GroupId| !graph.sensitive_names.contains(&Target::Group(group));
        let mut groups = Vec::new();
        for group in graph.groups.ids().filter(is_shown) {
            let mut names = Vec::new();
            budget.make_room(&mut names, lists.hosts_of(group).len())?;
            names.extend(lists.hosts_of(group).iter().map(name));
            groups.push((&graph.group_names[group], names));
        }
        Ok(Pairs(groups))
    }
}
