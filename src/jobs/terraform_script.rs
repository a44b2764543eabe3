//! The JSON of `terraform.py`, with its sorted lists and its order of groups, so that switching moves no host.

use std::ptr;

use super::merging::write_values;
use super::wire::Reply;
use crate::base::{Budget, Result, Warning};
use crate::formats::terraform;
use crate::formats::text::Text;
use crate::inventory::{ALL, Draft, Graph, Resolver, audit_resources};
use crate::merge::{Candidate, HashBehaviour, Target};

/// Writes the answer to `--list`, or to `--host` if `host` is given, and returns the warnings.
pub fn write(
    state: &[u8],
    label: &str,
    host: Option<&str>,
    budget: &Budget,
    reply: &mut Reply,
) -> Result<Vec<Warning>> {
    let mut draft = Draft::new(budget)?;
    terraform::read_text(&Text::decode(state), label, &mut draft)?;
    draft.link()?;
    let Draft {
        graph,
        variables,
        mut warnings,
        resource_groups,
        ..
    } = draft;
    audit_resources(
        &graph,
        &variables,
        HashBehaviour::Replace,
        &mut warnings,
        budget,
    )?;

    let mut resolver = Resolver::new(&graph, &variables, budget)?;
    let mut write_own = |target, reply: &mut Reply| {
        // terraform.py sets variables from the lowest priority up, and a key stays where it was first set.
        let mut contests: Vec<_> = resolver.own(target)?.contests().collect();
        let when_set = |first: &Candidate| {
            (
                variables.source(first.definition.origin).priority,
                ptr::from_ref(first.definition),
            )
        };
        contests.sort_by_key(|contest| contest.candidates.first().map(when_set));
        write_values(contests.into_iter(), HashBehaviour::Replace, budget, reply)
    };
    if let Some(name) = host {
        graph
            .host_names
            .find(name)
            .into_iter()
            .try_for_each(|host| write_own(Target::Host(host), reply))?;
        return Ok(warnings.into_list());
    }
    reply.key("_meta")?.object(|reply| {
        reply.key("hostvars")?.object(|reply| {
            let mut hosts = graph.host_names.iter().enumerate();
            hosts.try_for_each(|(host, name)| {
                reply
                    .key(name)?
                    .object(|reply| write_own(Target::Host(host), reply))
            })
        })
    })?;
    for id in printed_groups(&graph, resource_groups) {
        let group = &graph.groups[id];
        let children = group
            .children
            .iter()
            .map(|link| &graph.group_names[link.child])
            .collect();
        let hosts = if id == ALL {
            graph.host_names.iter().collect()
        } else {
            group
                .hosts
                .iter()
                .map(|&host| &graph.host_names[host])
                .collect()
        };
        reply.key(&graph.group_names[id])?.object(|reply| {
            reply.key("children")?.strings(sorted(children))?;
            reply.key("hosts")?.strings(sorted(hosts))?;
            reply
                .key("vars")?
                .object(|reply| write_own(Target::Group(id), reply))
        })?;
    }
    Ok(warnings.into_list())
}

/// The groups that have a resource, then each host's by name. A group that is only a child gets no entry.
fn printed_groups(graph: &Graph, mut groups: Vec<usize>) -> Vec<usize> {
    let first_host = |id: usize| {
        if id == ALL {
            (0..graph.host_names.len()).next()
        } else {
            graph.groups[id].hosts.iter().copied().min()
        }
    };
    let mut with_hosts: Vec<_> = (0..graph.groups.len())
        .filter_map(|id| Some((first_host(id)?, &graph.group_names[id], id)))
        .collect();
    with_hosts.sort_unstable();
    groups.extend(with_hosts.into_iter().map(|(.., id)| id));
    let mut seen = vec![false; graph.groups.len()];
    groups.retain(|&id| !std::mem::replace(&mut seen[id], true));
    groups
}

fn sorted(mut names: Vec<&str>) -> Vec<&str> {
    names.sort_unstable();
    names
}
