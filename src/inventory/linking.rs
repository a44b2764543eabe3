//! What is done to the groups once the last source has been read.

use std::mem::replace;

use super::graph::{Graph, Link, Span};
use crate::diagnostics::{Code, Error, Result, quoted};
use crate::ids::{GroupId, IdVec};
use crate::limits::check_depth;
use crate::vars::{Target, Variables};

/// Where a group without a parent counts as standing.
#[derive(Clone, Copy)]
pub enum Parentless {
    UnderAll,
    AtTop,
}

/// Drops repeated hosts and children, and finds each group's parents and depth. It adds nothing that was not written.
pub fn link(graph: &mut Graph, variables: &Variables, parentless: Parentless) -> Result<()> {
    drop_repeats(graph);
    for id in graph.groups.ids() {
        graph.groups[id].depth = match parentless {
            Parentless::UnderAll if id != GroupId::ALL => 1,
            _ => 0,
        };
    }
    for parent in graph.groups.ids() {
        for child in children_of(graph, parent) {
            graph.groups[child.child].parents.push(parent);
        }
    }

    // A group's depth is final once all its parents have been visited.
    let mut parents_left: IdVec<GroupId, usize> = graph
        .groups
        .iter()
        .map(|group| group.parents.len())
        .collect();
    let mut ready: Vec<_> = graph
        .groups
        .ids()
        .filter(|&group| parents_left[group] == 0)
        .collect();
    while let Some(parent) = ready.pop() {
        let depth = graph.groups[parent].depth + 1;
        for link in children_of(graph, parent) {
            check_depth(depth, "groups").map_err(|error| blame(error, link, variables))?;
            let child = &mut graph.groups[link.child];
            child.depth = child.depth.max(depth);
            parents_left[link.child] -= 1;
            if parents_left[link.child] == 0 {
                ready.push(link.child);
            }
        }
    }
    match graph.groups.ids().find(|&group| parents_left[group] > 0) {
        Some(stuck) => Err(cycle_error(
            graph,
            &cycle_above(graph, stuck, &parents_left),
            variables,
        )),
        None => Ok(()),
    }
}

fn children_of(graph: &Graph, parent: GroupId) -> Vec<Link> {
    graph.groups[parent].children.clone()
}

fn drop_repeats(graph: &mut Graph) {
    let mut host_seen_in = IdVec::filled(None, graph.host_names.len());
    let mut child_seen_in = IdVec::filled(None, graph.groups.len());
    for id in graph.groups.ids() {
        let group = &mut graph.groups[id];
        group
            .hosts
            .retain(|&host| host_seen_in[host].replace(id) != Some(id));
        group
            .children
            .retain(|link| child_seen_in[link.child].replace(id) != Some(id));
    }
}

/// A group that never became ready has a parent that did not either, so climbing must come round.
/// Returns the cycle from parent to child, with its first group again at the end.
fn cycle_above(
    graph: &Graph,
    mut group: GroupId,
    parents_left: &IdVec<GroupId, usize>,
) -> Vec<GroupId> {
    let mut path = Vec::new();
    let mut visited_at = IdVec::filled(None, graph.groups.len());
    let cycle_start = loop {
        path.push(group);
        if let Some(earlier) = visited_at[group].replace(path.len() - 1) {
            break earlier;
        }
        let mut parents = graph.groups[group].parents.iter().copied();
        group = parents
            .find(|&parent| parents_left[parent] > 0)
            .unwrap_or(group);
    };
    path.drain(cycle_start..).rev().collect()
}

fn cycle_error(graph: &Graph, cycle: &[GroupId], variables: &Variables) -> Error {
    const MOST_NAMES: usize = 20;
    let name = |&group: &GroupId| quoted(graph.shown_name(Target::Group(group))).to_string();
    let mut names: Vec<_> = cycle.iter().take(MOST_NAMES).map(name).collect();
    if cycle.len() > MOST_NAMES {
        names.push("...".into());
    }
    let error = Error::new(
        Code::GroupCycle,
        format!("groups contain each other: {}", names.join(" > ")),
    );
    let link_between = |pair: &[GroupId]| {
        graph.groups[pair[0]]
            .children
            .iter()
            .find(|link| link.child == pair[1])
    };
    match cycle
        .windows(2)
        .filter_map(link_between)
        .max_by_key(|link| link.origin)
    {
        Some(&written_last) => blame(error, written_last, variables),
        None => error,
    }
}

/// Places `error` where `link` was written.
pub fn blame(error: Error, link: Link, variables: &Variables) -> Error {
    let Some(origin) = link.origin else {
        return error;
    };
    let error = error.at(variables.place(origin));
    match variables.provenance(origin).resource() {
        // One that came in the request itself has no file.
        Some(resource) => error.in_file(&resource.address),
        None => error,
    }
}

/// Adds what Ansible implies: the children of `all` and the hosts of `ungrouped`.
pub fn add_implied(graph: &mut Graph) {
    let implied = |child| Link {
        child,
        origin: None,
    };
    let top_level = &mut graph.groups[GroupId::ALL].children;
    top_level.retain(|link| link.child != GroupId::UNGROUPED);
    top_level.insert(0, implied(GroupId::UNGROUPED));
    for group in graph.groups.ids().filter(|&group| group != GroupId::ALL) {
        if graph.groups[group].parents.is_empty() {
            graph.groups[group].parents.push(GroupId::ALL);
            if group != GroupId::UNGROUPED {
                graph.groups[GroupId::ALL].children.push(implied(group));
            }
        }
    }

    let mut is_placed = IdVec::filled(false, graph.host_names.len());
    for group in graph
        .groups
        .ids()
        .filter(|group| ![GroupId::ALL, GroupId::UNGROUPED].contains(group))
    {
        for &host in &graph.groups[group].hosts {
            is_placed[host] = true;
        }
    }
    let ungrouped = &mut graph.groups[GroupId::UNGROUPED];
    // An Ansible quirk: a parent of `ungrouped` counts as another group, so it loses every host.
    let is_nested = ungrouped.parents != [GroupId::ALL];
    ungrouped
        .hosts
        .retain(|&host| !replace(&mut is_placed[host], true) && !is_nested);
    ungrouped
        .hosts
        .extend(is_placed.ids().filter(|&host| !is_placed[host]));
}

/// Lists, for each host, the groups that hold it.
pub fn index_memberships(graph: &mut Graph) {
    let mut counts = IdVec::filled(0, graph.host_names.len());
    for group in graph.groups.iter() {
        for &host in &group.hosts {
            counts[host] += 1;
        }
    }
    let mut spans = IdVec::filled(Span::default(), counts.len());
    let mut total = 0;
    for host in counts.ids() {
        spans[host] = Span {
            start: total,
            end: total,
        };
        total += counts[host];
    }
    graph.memberships = vec![GroupId::ALL; total];
    for group in graph.groups.ids() {
        for &host in &graph.groups[group].hosts {
            graph.memberships[spans[host].end] = group;
            spans[host].end += 1;
        }
    }
    graph.membership_spans = spans;
}

pub fn rank_groups(graph: &mut Graph) {
    let mut groups = graph.group_names.ids_by_name();
    // A priority ranks its group whether or not it may be shown.
    groups.sort_by_key(|&group| {
        (
            graph.groups[group].depth,
            *graph.groups[group].priority.expose(),
        )
    });
    for (group, rank) in groups.into_iter().zip(0..) {
        graph.groups[group].rank = rank;
    }
}
