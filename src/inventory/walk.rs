//! A group's hosts in declared order: its own, then its children's, then its grandchildren's.

use super::Graph;
use super::graph::Link;
use crate::base::{Budget, Result};

const TASK: &str = "listing the hosts of the groups";

/// Scratch space for walks. Marks carry the number of their walk, so they are never cleared.
pub struct Walker<'a> {
    graph: &'a Graph,
    budget: &'a Budget<'a>,
    walk: u32,
    group_seen_in: Vec<u32>,
    host_seen_in: Vec<u32>,
    groups: Vec<usize>,
    hosts: Vec<usize>,
}

impl<'a> Walker<'a> {
    pub fn new(graph: &'a Graph, budget: &'a Budget) -> Result<Self> {
        let (groups, hosts) = (graph.groups.len(), graph.host_names.len());
        budget.hold((groups + hosts) * 20)?;
        let (group_seen_in, host_seen_in) = (vec![0; groups], vec![0; hosts]);
        Ok(Self {
            graph,
            budget,
            walk: 0,
            group_seen_in,
            host_seen_in,
            groups: Vec::new(),
            hosts: Vec::new(),
        })
    }

    /// Ansible's `groups[group]`.
    pub fn hosts_of(&mut self, group: usize) -> Result<&[usize]> {
        self.hosts_with_children(group, &self.graph.groups[group].children)
    }

    /// What `groups[group]` would be if these were its children.
    pub(super) fn hosts_with_children(
        &mut self,
        group: usize,
        children: &[Link],
    ) -> Result<&[usize]> {
        self.start();
        self.hosts.clear();
        self.reach(group);
        let mut next = 0;
        while let Some(&id) = self.groups.get(next) {
            let own = &self.graph.groups[id];
            let children = if id == group { children } else { &own.children };
            self.budget
                .work(1 + own.hosts.len() + children.len(), TASK)?;
            let unseen = |&host: &usize| {
                std::mem::replace(&mut self.host_seen_in[host], self.walk) != self.walk
            };
            self.hosts.extend(own.hosts.iter().copied().filter(unseen));
            children.iter().for_each(|link| self.reach(link.child));
            next += 1;
        }
        Ok(&self.hosts)
    }

    /// `groups` and all that contain them, in no particular order.
    pub fn with_ancestors(
        &mut self,
        groups: impl IntoIterator<Item = usize>,
    ) -> Result<&mut [usize]> {
        self.start();
        groups.into_iter().for_each(|group| self.reach(group));
        let mut next = 0;
        while let Some(&id) = self.groups.get(next) {
            let parents = &self.graph.groups[id].parents;
            self.budget.work(1 + parents.len(), TASK)?;
            parents.iter().for_each(|&parent| self.reach(parent));
            next += 1;
        }
        Ok(&mut self.groups)
    }

    fn start(&mut self) {
        self.walk += 1;
        self.groups.clear();
    }

    fn reach(&mut self, group: usize) {
        if std::mem::replace(&mut self.group_seen_in[group], self.walk) != self.walk {
            self.groups.push(group);
        }
    }
}
