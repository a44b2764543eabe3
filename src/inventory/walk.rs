//! Walks down from a group to its hosts, and up from groups to those that contain them.

use std::mem::replace;

use super::graph::{Graph, Link};
use crate::diagnostics::Result;
use crate::ids::{GroupId, HostId, Id, IdVec};
use crate::limits::Budget;

/// What one walk has reached, in order. Marks carry the number of their walk, so they are never cleared.
struct Reached<I> {
    walk: u32,
    seen_in: IdVec<I, u32>,
    in_order: Vec<I>,
}

impl<I: Id> Reached<I> {
    fn new(count: usize) -> Self {
        Self {
            walk: 0,
            seen_in: IdVec::filled(0, count),
            in_order: Vec::new(),
        }
    }

    fn start_walk(&mut self) {
        self.walk += 1;
        self.in_order.clear();
    }

    #[inline]
    fn reach(&mut self, id: I) {
        if replace(&mut self.seen_in[id], self.walk) != self.walk {
            self.in_order.push(id);
        }
    }
}

/// Lists a group's hosts in declared order: its own, then its children's, then its grandchildren's.
pub struct HostWalker<'a> {
    graph: &'a Graph,
    groups: Reached<GroupId>,
    hosts: Reached<HostId>,
}

impl<'a> HostWalker<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            groups: Reached::new(graph.groups.len()),
            hosts: Reached::new(graph.host_names.len()),
        }
    }

    /// Ansible's `groups[group]`.
    pub fn hosts_of(&mut self, group: GroupId, budget: &Budget) -> Result<&[HostId]> {
        self.hosts_with_children(group, &self.graph.groups[group].children, budget)
    }

    /// What `groups[top]` would be if these were its children.
    pub(super) fn hosts_with_children(
        &mut self,
        top: GroupId,
        top_children: &[Link],
        budget: &Budget,
    ) -> Result<&[HostId]> {
        self.groups.start_walk();
        self.hosts.start_walk();
        self.groups.reach(top);
        let mut visited = 0;
        while let Some(&id) = self.groups.in_order.get(visited) {
            let group = &self.graph.groups[id];
            let children = if id == top {
                top_children
            } else {
                &group.children
            };
            budget.work(
                1 + group.hosts.len() + children.len(),
                "listing the hosts of the groups",
            )?;
            for &host in &group.hosts {
                self.hosts.reach(host);
            }
            for link in children {
                self.groups.reach(link.child);
            }
            visited += 1;
        }
        Ok(&self.hosts.in_order)
    }
}

/// One walk is linear in the inventory, so it takes no budget. A caller that makes many pays for [`Self::steps`].
pub struct AncestorWalker<'a> {
    graph: &'a Graph,
    groups: Reached<GroupId>,
    /// What the last walk cost.
    pub steps: usize,
}

impl<'a> AncestorWalker<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            groups: Reached::new(graph.groups.len()),
            steps: 0,
        }
    }

    /// `groups`, all that contain them, and `all`, in no particular order.
    pub fn with_ancestors(&mut self, groups: &[GroupId]) -> &[GroupId] {
        self.groups.start_walk();
        self.groups.reach(GroupId::ALL);
        for &group in groups {
            self.groups.reach(group);
        }
        self.steps = 0;
        let mut visited = 0;
        while let Some(&id) = self.groups.in_order.get(visited) {
            let parents = &self.graph.groups[id].parents;
            for &parent in parents {
                self.groups.reach(parent);
            }
            self.steps += 1 + parents.len();
            visited += 1;
        }
        &self.groups.in_order
    }
}
