//! Ansible's `groups` variable.

use super::graph::Graph;
use super::walk::HostWalker;
use crate::diagnostics::Result;
use crate::ids::{GroupId, HostId, IdVec};
use crate::limits::Budget;

/// The hosts of every group, in declared order.
pub struct GroupLists(IdVec<GroupId, Vec<HostId>>);

impl GroupLists {
    pub fn new(graph: &Graph, budget: &Budget) -> Result<Self> {
        // The shortest that a name can be in a list of JSON.
        const LEAST_BYTES_PER_NAME: usize = r#""a","#.len();
        let mut walker = HostWalker::new(graph);
        let mut lists = IdVec::default();
        let mut names = 0;
        for group in graph.groups.ids() {
            let hosts = walker.hosts_of(group, budget)?;
            names += hosts.len();
            budget
                .limits
                .check_reply_bytes(names * LEAST_BYTES_PER_NAME)?;
            budget.keep(size_of_val(hosts))?;
            lists.push(hosts.to_vec(), budget)?;
        }
        Ok(Self(lists))
    }

    pub fn hosts_of(&self, group: GroupId) -> &[HostId] {
        &self.0[group]
    }
}
