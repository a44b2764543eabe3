//! The lists that are in use.

use std::ops::Range;

use crate::diagnostics::{Code, Error, Result};
use crate::ids::{FormerClientId, FormerServerId, IdVec, ServerId};
use crate::limits::Budget;
use crate::names::Names;

/// The list that each host has now. It may name hosts and servers that are gone.
#[derive(Debug, Default)]
pub struct Previous {
    hosts: Names<FormerClientId>,
    servers: Names<FormerServerId>,
    /// All the lists, end to end.
    lists: Vec<FormerServerId>,
    spans: IdVec<FormerClientId, Range<usize>>,
}

/// What a placement does to one host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// It had no list.
    New,
    /// It keeps its list.
    Same,
    /// It gets another list, and so must be restarted.
    Different,
}

impl Previous {
    /// Records the list of `host`, which must not have one yet.
    pub fn add<'s>(
        &mut self,
        host: &str,
        list: impl IntoIterator<Item = &'s str>,
        budget: &Budget,
    ) -> Result<()> {
        budget.limits.check_hosts(self.hosts.len() + 1)?;
        if self.hosts.find(host).is_some() {
            return Err(
                Error::new(Code::InvalidField, "previous has two lists for one host")
                    .in_field("previous"),
            );
        }
        let start = self.lists.len();
        for server in list {
            budget.push(&mut self.lists, self.servers.intern(server, budget)?)?;
        }
        self.spans.push(start..self.lists.len(), budget)?;
        self.hosts.intern(host, budget)?;
        Ok(())
    }

    /// What it would mean to give `list` to `host`.
    pub fn change<'s>(&self, host: &str, list: impl Iterator<Item = &'s str>) -> Change {
        let Some(before) = self.list_of(host) else {
            return Change::New;
        };
        if before.iter().map(|&server| &self.servers[server]).eq(list) {
            Change::Same
        } else {
            Change::Different
        }
    }

    pub(super) fn list_of(&self, host: &str) -> Option<&[FormerServerId]> {
        let host = self.hosts.find(host)?;
        Some(&self.lists[self.spans[host].clone()])
    }

    /// For each former server, which of `servers` it is, unless it is gone.
    pub(super) fn survivors(
        &self,
        servers: &Names<ServerId>,
    ) -> IdVec<FormerServerId, Option<ServerId>> {
        self.servers.iter().map(|name| servers.find(name)).collect()
    }
}
