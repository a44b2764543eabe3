//! The `explain` command: `/inventory` for one host, made for showing to people, so without anything sensitive.

use serde::Serialize;

use super::inventory::Definition;
use super::merging::Merging;
use super::wire::Pairs;
use crate::diagnostics::{Code, Error, Result, Warning, did_you_mean};
use crate::ids::{GroupId, HostId};
use crate::inventory::{GroupLists, Resolver, Shown, Variable};
use crate::limits::Budget;
use crate::value::Value;
use crate::vars::Target;

#[derive(Serialize)]
pub struct Response<'a> {
    groups: Pairs<&'a str, Vec<&'a str>>,
    hostvars: Pairs<&'a str, Pairs<&'a str, &'a Value>>,
    warnings: &'a [Warning],
    explain: Explanation<'a>,
}

#[derive(Serialize)]
struct Explanation<'a> {
    hostvars: Pairs<&'a str, Pairs<&'a str, Vec<Definition<'a>>>>,
}

pub struct Answer<'a> {
    merging: &'a Merging<'a>,
    host: HostId,
    pub variables: Vec<Variable<'a>>,
}

/// Explains the variable `only`, or else all of them.
pub fn run<'a>(
    merging: &'a Merging,
    host: HostId,
    only: Option<&str>,
    budget: &Budget,
) -> Result<Answer<'a>> {
    let mut variables = Resolver::new(merging.view()).explain(host, budget)?;
    if let Some(only) = only {
        if !variables.iter().any(|variable| variable.name == only) {
            let cause = format!(
                "no source gives '{}' a variable '{only}'",
                &merging.graph.host_names[host]
            );
            let hint = did_you_mean(only, variables.iter().map(|variable| variable.name));
            return Err(Error::new(Code::ValueNotFound, cause).or_hint(hint));
        }
        variables.retain(|variable| variable.name == only);
    }
    Ok(Answer {
        merging,
        host,
        variables,
    })
}

impl Answer<'_> {
    pub fn host_name(&self) -> &str {
        &self.merging.graph.host_names[self.host]
    }

    pub fn response(&self, budget: &Budget) -> Result<Response<'_>> {
        let mut values = Vec::new();
        let mut definitions = Vec::new();
        for variable in &self.variables {
            if let Shown::Value(value) = variable.shown() {
                values.push((variable.name, value));
            }
            definitions.push((
                variable.name,
                variable
                    .assignments
                    .iter()
                    .copied()
                    .map(Definition::from)
                    .collect(),
            ));
        }
        Ok(Response {
            groups: self.shown_groups(budget)?,
            hostvars: Pairs(vec![(self.host_name(), Pairs(values))]),
            warnings: &self.merging.warnings,
            explain: Explanation {
                hostvars: Pairs(vec![(self.host_name(), Pairs(definitions))]),
            },
        })
    }

    fn shown_groups(&self, budget: &Budget) -> Result<Pairs<&str, Vec<&str>>> {
        let graph = self.merging.graph;
        let lists = GroupLists::new(graph, budget)?;
        // Whoever asked about this host knows its name.
        let name = |&host: &HostId| {
            if host == self.host {
                self.host_name()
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
