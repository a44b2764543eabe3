//! `strategy: balanced`: even first choices, even second choices, and few moves when the fleet changes.
//!
//! Hosts queue by hash, and each takes the cheapest server that has room. Servers fill up only near the end of the
//! queue, so a change disturbs only the last hosts. They queue in the same order for their second choice, where
//! they are last again and so displace almost nobody.
//!
//! The order that this gives is a promise to users. docs/strategies.md states the procedure, and vectors pin it.

use foldhash::{HashMap, HashMapExt};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::seats::Seats;
use crate::base::{Budget, Integer, Result};

/// A host or a server.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub name: &'a str,
    pub zone: Option<usize>,
    /// Read for servers only.
    pub weight: u64,
}

/// The arrangement of a whole fleet.
#[derive(Debug)]
pub struct Balanced {
    hosts: Vec<Host>,
    /// By name, which settles equal costs.
    servers: Vec<Server>,
}

#[derive(Debug)]
struct Host {
    hash: u64,
    /// `None` also where the host's zone has no server with weight.
    zone: Option<usize>,
    /// The first and the second choice.
    choices: [Option<u32>; 2],
}

#[derive(Debug)]
struct Server {
    hash: u64,
    zone: Option<usize>,
    weight: u64,
    inverse_weight: u64,
    /// Its place in the list that was given.
    position: usize,
}

/// The hosts of one zone with its servers, or the remaining hosts with all servers.
#[derive(Default)]
struct Pool {
    queue: Vec<usize>,
    servers: Vec<usize>,
}

impl Balanced {
    /// Arranges distinct `hosts` over distinct `servers`, of which at least one has weight.
    pub fn new(
        hosts: &[Member],
        servers: &[Member],
        modifier: &Integer,
        budget: &Budget,
    ) -> Result<Self> {
        budget.work(
            hosts.len().max(8).saturating_mul(3 * servers.len() + 10),
            "balancing the hosts",
        )?;
        budget.hold((hosts.len() + servers.len()) * 128)?;
        let seed = xxh3_64(modifier.as_str().as_bytes());
        let hash = |member: &Member, seed| xxh3_64_with_seed(member.name.as_bytes(), seed);

        let mut by_name: Vec<_> = servers.iter().enumerate().collect();
        by_name.sort_unstable_by_key(|(_, server)| server.name);
        let servers: Vec<_> = (by_name.into_iter())
            .map(|(position, server @ &Member { zone, weight, .. })| Server {
                hash: hash(server, !seed),
                zone,
                weight,
                inverse_weight: u64::MAX / weight.max(1),
                position,
            })
            .collect();
        let live: Vec<_> = (0..servers.len())
            .filter(|&server| servers[server].weight > 0)
            .collect();
        let mut pools = HashMap::<_, Pool>::new();
        pools.entry(None).or_default().servers.clone_from(&live);
        for &server in live
            .iter()
            .filter(|&&server| servers[server].zone.is_some())
        {
            pools
                .entry(servers[server].zone)
                .or_default()
                .servers
                .push(server);
        }

        let zone = |host: &Member| host.zone.filter(|_| pools.contains_key(&host.zone));
        let unplaced = hosts.iter().map(|host| Host {
            hash: hash(host, seed),
            zone: zone(host),
            choices: [None; 2],
        });
        let mut plan = Self {
            hosts: unplaced.collect(),
            servers,
        };
        let mut queue: Vec<(u64, usize)> =
            plan.hosts.iter().map(|host| host.hash).zip(0..).collect();
        queue.sort_unstable_by(|a, b| {
            a.0.cmp(&b.0)
                .then_with(|| hosts[a.1].name.cmp(hosts[b.1].name))
        });
        queue.into_iter().for_each(|(_, host)| {
            pools
                .entry(plan.hosts[host].zone)
                .or_default()
                .queue
                .push(host)
        });

        for Pool { queue, servers } in pools.values() {
            let sharing_a_first = plan.choose(0, queue, servers);
            let fallbacks = if servers.len() > 1 { servers } else { &live };
            for (first, queue) in servers
                .iter()
                .zip(sharing_a_first)
                .filter(|(_, queue)| !queue.is_empty())
            {
                plan.choose(
                    1,
                    &queue,
                    &fallbacks
                        .iter()
                        .copied()
                        .filter(|server| server != first)
                        .collect::<Vec<_>>(),
                );
            }
        }
        Ok(plan)
    }

    /// Sets one choice of each host in `queue`, and returns the hosts of each of `servers`, still in that order.
    fn choose(&mut self, choice: usize, queue: &[usize], servers: &[usize]) -> Vec<Vec<usize>> {
        let mut seats = Seats::new(
            queue.len(),
            servers.iter().map(|&server| self.servers[server].weight),
        );
        let mut chosen_by = vec![Vec::new(); servers.len()];
        for &id in queue {
            let host = &mut self.hosts[id];
            if let Some(seat) = seats.take(|seat| cost(host, &self.servers[servers[seat]])) {
                host.choices[choice] = Some(servers[seat] as u32);
                chosen_by[seat].push(id);
            }
        }
        chosen_by
    }

    /// Fills `order` with the positions of the servers, as the host at `position` should try them.
    pub fn order(&self, position: usize, order: &mut Vec<usize>) {
        let host = &self.hosts[position];
        let key = |(id, server): (usize, &Server)| {
            let class = match host
                .choices
                .iter()
                .position(|&choice| choice == Some(id as u32))
            {
                Some(choice) => choice as u128,
                None if server.weight == 0 => 4,
                None if host.zone.is_none() || host.zone == server.zone => 2,
                None => 3,
            };
            class << 96 | u128::from(cost(host, server)) << 32 | id as u128
        };
        let mut keys: Vec<_> = self.servers.iter().enumerate().map(key).collect();
        keys.sort_unstable();
        order.clear();
        order.extend(
            keys.iter()
                .map(|&key| self.servers[key as u32 as usize].position),
        );
    }
}

/// Weighted rendezvous hashing in integers: an exponential draw over the weight, so that a server is the cheapest
/// for about its share of the hosts even before seats are counted.
fn cost(host: &Host, server: &Server) -> u64 {
    const SIX: u64 = 6 << 30;
    // SplitMix64's finaliser.
    let mut mixed = host.hash ^ server.hash;
    mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    let uniform = (mixed ^ (mixed >> 31)) >> 34;
    // x(6 - x) / (6 - 4x) is close to -ln(1 - x).
    let exponential = uniform * (SIX - uniform) / (SIX - 4 * uniform);
    ((u128::from(exponential) * u128::from(server.inverse_weight)) >> 32) as u64
}
