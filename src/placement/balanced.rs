//! `strategy: balanced`: even first choices, even second choices, and few moves when the fleet changes.
//!
//! Hosts queue by hash, and each takes the cheapest server that has room. Servers fill up only near the end of the
//! queue, so a change disturbs only the last hosts. They queue in the same order for their second choice, where
//! they are last again and so displace almost nobody.
//!
//! The order that this gives is a promise to users. docs/strategies.md states the procedure, and vectors pin it.

use foldhash::HashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::members::Members;
use super::ranking::{Host, Pool, Server, cost, list_part, servers_by_name};
use super::seats::Seats;
use crate::diagnostics::Result;
use crate::ids::{ClientId, IdVec, ServerId};
use crate::limits::Budget;
use crate::value::Integer;

/// The arrangement of a whole fleet.
#[derive(Debug)]
pub struct Balanced {
    hosts: IdVec<ClientId, Host>,
    /// By name, which settles equal costs.
    servers: Vec<Server>,
}

impl Balanced {
    pub fn new(members: &Members, modifier: &Integer, budget: &Budget) -> Result<Self> {
        let (host_count, server_count) = (members.hosts.len(), members.servers.len());
        budget.work(
            host_count.max(8).saturating_mul(3 * server_count + 10),
            "balancing the hosts",
        )?;
        // Each host is also in two queues, and each server in its pools.
        budget.keep(2 * host_count * size_of::<Host>() + 4 * server_count * size_of::<Server>())?;
        let seed = xxh3_64(modifier.as_str().as_bytes());

        let servers = servers_by_name(members, !seed);
        let live: Vec<_> = servers
            .iter()
            .copied()
            .filter(|server| server.weight > 0)
            .collect();
        let mut pools = HashMap::<_, Pool>::default();
        pools.entry(None).or_default().servers.clone_from(&live);
        for server in live.iter().filter(|server| server.zone.is_some()) {
            pools.entry(server.zone).or_default().servers.push(*server);
        }

        let hosts = members.hosts.ids().map(|id| Host {
            hash: xxh3_64_with_seed(members.hosts[id].as_bytes(), seed),
            zone: members.host_zones[id].filter(|&zone| pools.contains_key(&Some(zone))),
            first: None,
            second: None,
        });
        let mut balanced = Self {
            hosts: hosts.collect(),
            servers,
        };
        let mut queue: Vec<_> = balanced
            .hosts
            .ids()
            .map(|id| (balanced.hosts[id].hash, id))
            .collect();
        queue.sort_unstable_by(|a, b| {
            a.0.cmp(&b.0)
                .then_with(|| members.hosts[a.1].cmp(&members.hosts[b.1]))
        });
        for (_, id) in queue {
            pools
                .entry(balanced.hosts[id].zone)
                .or_default()
                .queue
                .push(id);
        }
        for pool in pools.values() {
            balanced.seat_pool(pool, &live);
        }
        Ok(balanced)
    }

    fn seat_pool(&mut self, pool: &Pool, live: &[Server]) {
        let sharing_a_first = self.seat(&pool.queue, &pool.servers, |host| &mut host.first);
        let fallbacks = pool.fallbacks(live);
        for (first, queue) in pool.servers.iter().zip(sharing_a_first) {
            if !queue.is_empty() {
                let others: Vec<_> = fallbacks
                    .iter()
                    .copied()
                    .filter(|server| server.id != first.id)
                    .collect();
                self.seat(&queue, &others, |host| &mut host.second);
            }
        }
    }

    /// Sets one choice of each host in `queue`, and returns the hosts of each of `servers`, still in that order.
    fn seat(
        &mut self,
        queue: &[ClientId],
        servers: &[Server],
        choice: impl Fn(&mut Host) -> &mut Option<ServerId>,
    ) -> Vec<Vec<ClientId>> {
        let mut seats = Seats::new(queue.len(), servers.iter().map(|server| server.weight));
        let mut chosen_by = vec![Vec::new(); servers.len()];
        for &id in queue {
            let host = &mut self.hosts[id];
            if let Some(seat) = seats.take(|seat| cost(host, &servers[seat])) {
                *choice(host) = Some(servers[seat].id);
                chosen_by[seat].push(id);
            }
        }
        chosen_by
    }

    pub fn size(&self) -> usize {
        self.hosts.len() + self.servers.len()
    }

    pub fn first_choice(&self, client: ClientId) -> Option<ServerId> {
        self.hosts[client].first
    }

    /// The servers, as `client` should try them.
    pub fn order(&self, client: ClientId) -> impl Iterator<Item = ServerId> {
        let host = &self.hosts[client];
        // One integer sorts much faster than a tuple of the part, the cost and the rank by name.
        let sort_key = |(rank, server): (usize, &Server)| {
            (list_part(host, server) as u128) << 96
                | u128::from(cost(host, server)) << 32
                | rank as u128
        };
        let mut keys: Vec<_> = self.servers.iter().enumerate().map(sort_key).collect();
        keys.sort_unstable();
        keys.into_iter()
            .map(|key| self.servers[key as u32 as usize].id)
    }
}
