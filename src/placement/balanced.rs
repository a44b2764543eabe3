//! `strategy: balanced`: even first choices, even second choices, and few moves when the fleet changes.
//!
//! Hosts queue by hash, and each takes the cheapest server that has room. Servers fill up only near the end of the
//! queue, so a change disturbs only the last hosts. They queue in the same order for their second choice, where
//! they are last again and so displace almost nobody.
//!
//! The order that this gives is a promise to users. docs/strategies.md states the procedure, and vectors pin it.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::history::History;
use super::members::Members;
use super::previous::{Change, Previous};
use super::ranking::{Host, Pool, RankBy, Server, list_part, servers_by_name};
use super::rules::Rules;
use super::seats::Seats;
use super::sticky::Sticky;
use crate::diagnostics::Result;
use crate::ids::{ClientId, Id, IdVec, ServerId, ZoneId};
use crate::limits::Budget;

/// The arrangement of a whole fleet.
#[derive(Debug)]
pub struct Balanced {
    hosts: IdVec<ClientId, Host>,
    /// By name, which settles equal costs.
    servers: Vec<Server>,
    /// Chosen for the servers with weight. Those without are only ever ranked among themselves.
    rank_by: RankBy,
    /// Of each list.
    length: usize,
    /// Empty without previous lists.
    fates: IdVec<ClientId, Fate>,
    /// The previous lists that stand, end to end. They need not be in order of cost.
    kept_lists: Vec<ServerId>,
}

#[derive(Clone, Copy, Debug)]
enum Fate {
    New,
    Kept { start: usize },
    Moved,
}

impl Balanced {
    pub fn new(
        members: &Members,
        rules: &Rules,
        previous: Option<&Previous>,
        budget: &Budget,
    ) -> Result<Self> {
        let (host_count, server_count) = (members.hosts.len(), members.servers.len());
        budget.work(
            host_count.max(8).saturating_mul(3 * server_count + 10),
            "balancing the hosts",
        )?;
        // Each host is also in two queues, and each server in its pools.
        budget.keep(2 * host_count * size_of::<Host>() + 4 * server_count * size_of::<Server>())?;
        let seed = xxh3_64(rules.modifier.as_str().as_bytes());

        let servers = servers_by_name(members, !seed);
        let live: Vec<_> = servers
            .iter()
            .copied()
            .filter(|server| server.weight > 0)
            .collect();
        let mut pools = BTreeMap::<_, Pool>::default();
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
            rank_by: RankBy::among(&live),
            length: rules.list_length(server_count),
            fates: IdVec::default(),
            kept_lists: Vec::new(),
        };
        balanced.queue_up(members, &mut pools);
        let Some(previous) = previous else {
            for pool in pools.values() {
                balanced.seat_pool(pool, &live);
            }
            return Ok(balanced);
        };

        let history = History::new(previous, members, budget)?;
        let mut sticky = Sticky::new(
            history,
            host_count,
            &balanced.servers,
            balanced.length,
            rules.slack,
            budget,
        );
        for pool in pools.values() {
            if sticky.knows_any_of(pool) {
                sticky.seat_pool(&mut balanced.hosts, pool, &live)?;
            } else {
                balanced.seat_pool(pool, &live);
            }
        }
        balanced.record_fates(&sticky, budget)?;
        Ok(balanced)
    }

    /// Hosts queue by hash, and then by name.
    fn queue_up(&self, members: &Members, pools: &mut BTreeMap<Option<ZoneId>, Pool>) {
        // Plain integers sort several times as fast as pairs. Each is the upper half of a hash, and then an id.
        let id_of = |key: u64| ClientId::at(key as u32 as usize);
        let key_of = |id: ClientId| self.hosts[id].hash >> 32 << 32 | id.position() as u64;
        let mut keys: Vec<_> = self.hosts.ids().map(key_of).collect();
        keys.sort_unstable();
        for tied in keys.chunk_by_mut(|a, b| a >> 32 == b >> 32) {
            if tied.len() > 1 {
                tied.sort_unstable_by_key(|&key| {
                    (self.hosts[id_of(key)].hash, &members.hosts[id_of(key)])
                });
            }
        }
        let zone_of = |key: u64| self.hosts[id_of(key)].zone;
        for neighbours in keys.chunk_by(|&a, &b| zone_of(a) == zone_of(b)) {
            let pool = pools.entry(zone_of(neighbours[0])).or_default();
            pool.queue.extend(neighbours.iter().copied().map(id_of));
        }
    }

    fn record_fates(&mut self, sticky: &Sticky, budget: &Budget) -> Result<()> {
        let kept = sticky.is_kept.iter().filter(|&&is_kept| is_kept).count();
        budget.make_room(&mut self.kept_lists, kept * self.length)?;
        for id in self.hosts.ids() {
            let fate = if sticky.is_kept[id] {
                let start = self.kept_lists.len();
                self.kept_lists.extend(sticky.history.list(id).flatten());
                Fate::Kept { start }
            } else if sticky.history.knows(id) {
                Fate::Moved
            } else {
                Fate::New
            };
            self.fates.push(fate, budget)?;
        }
        Ok(())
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
        let even_share = queue.len().div_ceil(servers.len().max(1));
        let mut chosen_by: Vec<_> = servers
            .iter()
            .map(|_| Vec::with_capacity(even_share))
            .collect();
        for &id in queue {
            let host = &mut self.hosts[id];
            if let Some(seat) = seats.take(|seat| self.rank_by.of(host, &servers[seat])) {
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

    pub fn change(&self, client: ClientId) -> Change {
        match self.fates.get(client) {
            None | Some(Fate::New) => Change::New,
            Some(Fate::Kept { .. }) => Change::Same,
            Some(Fate::Moved) => Change::Different,
        }
    }

    /// Adds the servers to `order`, as `client` should try them.
    pub fn order_into(&self, client: ClientId, order: &mut Vec<ServerId>) {
        if let Some(&Fate::Kept { start }) = self.fates.get(client) {
            return order.extend(&self.kept_lists[start..start + self.length]);
        }
        let host = &self.hosts[client];
        let seated = host.first.into_iter().chain(host.second);
        if self.length <= seated.clone().count() {
            return order.extend(seated.take(self.length));
        }
        // One integer sorts much faster than a tuple of the part, the cost and the rank by name.
        let sort_key = |(rank, server): (usize, &Server)| {
            (list_part(host, server) as u128) << 96
                | u128::from(self.rank_by.of(host, server)) << 32
                | rank as u128
        };
        let mut keys: Vec<_> = self.servers.iter().enumerate().map(sort_key).collect();
        keys.sort_unstable();
        order.extend(
            keys[..self.length]
                .iter()
                .map(|&key| self.servers[key as u32 as usize].id),
        );
    }
}
