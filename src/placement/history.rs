//! The previous lists in terms of today's hosts and servers, and which of them could stand.

use super::members::Members;
use super::previous::Previous;
use super::ranking::{Host, ListPart, Server, list_part};
use crate::diagnostics::Result;
use crate::ids::{ClientId, FormerServerId, IdVec, ServerId};
use crate::limits::Budget;

pub struct History<'a> {
    lists: IdVec<ClientId, Option<&'a [FormerServerId]>>,
    survivors: IdVec<FormerServerId, Option<ServerId>>,
}

impl<'a> History<'a> {
    pub fn new(previous: &'a Previous, members: &Members, budget: &Budget) -> Result<Self> {
        // Each host also has a place in a row, in a kept list and among the changes.
        budget.keep(members.hosts.len() * 64)?;
        Ok(Self {
            lists: members
                .hosts
                .iter()
                .map(|host| previous.list_of(host))
                .collect(),
            survivors: previous.survivors(&members.server_names),
        })
    }

    pub fn knows(&self, host: ClientId) -> bool {
        self.lists[host].is_some()
    }

    /// The list that `host` had, with `None` for a server that is gone. A new host's is empty.
    pub fn list(&self, host: ClientId) -> impl ExactSizeIterator<Item = Option<ServerId>> {
        let list = self.lists[host].unwrap_or_default();
        list.iter().map(|&server| self.survivors[server])
    }
}

/// Tells whether a list has the form that `balanced` promises, whatever the loads are.
pub struct ListCheck {
    servers: IdVec<ServerId, Server>,
    length: usize,
    live_servers: usize,
    /// The last host in whose list each server was found.
    last_listed_by: IdVec<ServerId, Option<ClientId>>,
}

impl ListCheck {
    pub fn new(servers: &[Server], length: usize) -> Self {
        let mut by_id = servers.to_vec();
        by_id.sort_unstable_by_key(|server| server.id);
        Self {
            servers: by_id.into_iter().collect(),
            length,
            live_servers: servers.iter().filter(|server| server.weight > 0).count(),
            last_listed_by: IdVec::filled(None, servers.len()),
        }
    }

    /// `host` has no seat yet, and its pool has `own_servers`. It is asked about only once.
    pub fn could_stand(
        &mut self,
        history: &History,
        id: ClientId,
        host: &Host,
        own_servers: usize,
    ) -> bool {
        let list = history.list(id);
        if list.len() != self.length {
            return false;
        }
        list.enumerate().all(|(position, server)| {
            let Some(server) = server else { return false };
            let part = if position < own_servers {
                ListPart::OwnPool
            } else if position < self.live_servers {
                ListPart::OtherZones
            } else {
                ListPart::Drained
            };
            let is_repeat = self.last_listed_by[server].replace(id) == Some(id);
            !is_repeat && list_part(host, &self.servers[server]) == part
        })
    }
}
