//! The hosts that a question is about, and so the files that can matter to it.

use super::graph::Graph;
use super::walk::AncestorWalker;
use crate::ids::{GroupId, HostId, IdVec};
use crate::vars::Target;

#[derive(Debug)]
pub struct Scope {
    hosts: IdVec<HostId, bool>,
    groups: IdVec<GroupId, bool>,
}

impl Scope {
    pub fn new(graph: &Graph, hosts: impl IntoIterator<Item = HostId>) -> Self {
        let mut scope = Self {
            hosts: IdVec::filled(false, graph.host_names.len()),
            groups: IdVec::filled(false, graph.groups.len()),
        };
        for host in hosts {
            scope.hosts[host] = true;
            scope.groups[GroupId::ALL] = true;
            for &group in graph.groups_of(host) {
                scope.groups[group] = true;
            }
        }
        let direct: Vec<_> = scope
            .groups
            .ids()
            .filter(|&group| scope.groups[group])
            .collect();
        if !direct.is_empty() {
            for &group in AncestorWalker::new(graph).with_ancestors(&direct) {
                scope.groups[group] = true;
            }
        }
        scope
    }

    /// Whether `target` is one of the hosts, or a group above one.
    pub fn has(&self, target: Target) -> bool {
        match target {
            Target::Host(host) => self.hosts[host],
            Target::Group(group) => self.groups[group],
        }
    }
}
