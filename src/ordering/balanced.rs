//! `strategy: balanced`: even first choices, even second choices, and few moves when the fleet changes.
//!
//! The order that this gives is a promise to users. docs/strategies.md states the procedure and vectors pin it.

use foldhash::{HashMap, HashMapExt};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Modifier;
use super::assignment::assign;
use crate::base::{Budget, Result};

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
    /// Its place among the servers by name, which settles equal costs.
    rank: usize,
}

impl Balanced {
    /// Arranges distinct `hosts` over distinct `servers`, of which at least one has weight.
    pub fn new(hosts: &[Member], servers: &[Member], modifier: &Modifier, budget: &Budget) -> Result<Self> {
        budget.check_pairs(hosts.len(), servers.len())?;
        budget.hold((hosts.len() + servers.len()) * 128)?;
        let seed = xxh3_64(modifier.as_str().as_bytes());
        let hash = |member: &Member, seed| xxh3_64_with_seed(member.name.as_bytes(), seed);

        let mut by_name: Vec<_> = (0..servers.len()).collect();
        by_name.sort_unstable_by_key(|&server| servers[server].name);
        let mut plan = Self { hosts: Vec::with_capacity(hosts.len()), servers: Vec::new() };
        plan.servers.extend(servers.iter().map(|server| Server {
            hash: hash(server, !seed),
            zone: server.zone,
            weight: server.weight,
            rank: 0,
        }));
        by_name.iter().enumerate().for_each(|(rank, &server)| plan.servers[server].rank = rank);

        // A pool is the hosts of one zone with its servers, or the remaining hosts with all servers.
        let live: Vec<_> = by_name.into_iter().filter(|&server| servers[server].weight > 0).collect();
        let mut pools: HashMap<Option<usize>, (Vec<usize>, Vec<usize>)> = HashMap::new();
        pools.entry(None).or_default().1.clone_from(&live);
        for &server in live.iter().filter(|&&server| servers[server].zone.is_some()) {
            pools.entry(servers[server].zone).or_default().1.push(server);
        }
        plan.hosts.extend(hosts.iter().map(|host| Host {
            hash: hash(host, seed),
            zone: host.zone.filter(|_| pools.contains_key(&host.zone)),
            choices: [None; 2],
        }));

        // One order of arrival for any order of input, so that even a tie in cost has one outcome.
        let mut arrivals: Vec<_> = plan.hosts.iter().map(|host| host.hash).zip(0..).collect();
        arrivals
            .sort_unstable_by(|a: &(u64, usize), b| a.0.cmp(&b.0).then_with(|| hosts[a.1].name.cmp(hosts[b.1].name)));
        for (_, host) in arrivals {
            pools.entry(plan.hosts[host].zone).or_default().0.push(host);
        }
        for (hosts, own) in pools.values() {
            let sharing_a_first = plan.choose(0, hosts, own, budget)?;
            let fallbacks = if own.len() > 1 { own } else { &live };
            for (first, hosts) in own.iter().zip(sharing_a_first).filter(|(_, hosts)| !hosts.is_empty()) {
                let others: Vec<_> = fallbacks.iter().copied().filter(|server| server != first).collect();
                plan.choose(1, &hosts, &others, budget)?;
            }
        }
        Ok(plan)
    }

    /// Sets one choice of `hosts` from `servers`, and returns the hosts of each of them.
    fn choose(
        &mut self,
        choice: usize,
        hosts: &[usize],
        servers: &[usize],
        budget: &Budget,
    ) -> Result<Vec<Vec<usize>>> {
        let mut chosen_by = vec![Vec::new(); servers.len()];
        if servers.is_empty() {
            return Ok(chosen_by);
        }
        let host_hashes: Vec<_> = hosts.iter().map(|&host| self.hosts[host].hash).collect();
        let (hashes, weights): (Vec<_>, Vec<_>) =
            servers.iter().map(|&server| (self.servers[server].hash, self.servers[server].weight)).unzip();
        let seats = assign(hosts.len(), &weights, |host, server| cost(host_hashes[host], hashes[server]), budget)?;
        for (&host, seat) in hosts.iter().zip(seats) {
            self.hosts[host].choices[choice] = Some(servers[seat] as u32);
            chosen_by[seat].push(host);
        }
        Ok(chosen_by)
    }

    /// Fills `order` with the positions of the servers, as the host at `position` should try them.
    pub fn order(&self, position: usize, order: &mut Vec<usize>) {
        let host = &self.hosts[position];
        let key = |at: usize, server: &Server| {
            let class: i64 = match host.choices.iter().position(|&choice| choice == Some(at as u32)) {
                Some(choice) => choice as i64,
                None if server.weight == 0 => 4,
                None if host.zone.is_none() || host.zone == server.zone => 2,
                None => 3,
            };
            (class << COST_BITS | cost(host.hash, server.hash), server.rank as u32, at as u32)
        };
        let mut keys: Vec<_> = self.servers.iter().enumerate().map(|(at, server)| key(at, server)).collect();
        keys.sort_unstable();
        order.clear();
        order.extend(keys.iter().map(|&(.., at)| at as usize));
    }
}

/// Enough that equal sums never occur in practice, and few enough that sums along a path fit an `i64`.
const COST_BITS: u32 = 48;

/// The top bits of SplitMix64's finaliser over the two hashes.
fn cost(host: u64, server: u64) -> i64 {
    let mut mixed = host ^ server;
    mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((mixed ^ (mixed >> 31)) >> (64 - COST_BITS)) as i64
}
