//! How a host of `balanced` ranks the servers, before any seat is counted.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::members::Members;
use crate::ids::{ClientId, ServerId, ZoneId};

#[derive(Debug)]
pub struct Host {
    pub hash: u64,
    /// `None` also where the host's zone has no server with weight.
    pub zone: Option<ZoneId>,
    pub first: Option<ServerId>,
    pub second: Option<ServerId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Server {
    pub id: ServerId,
    pub hash: u64,
    pub zone: Option<ZoneId>,
    pub weight: u64,
    inverse_weight: u64,
}

/// The hosts of one zone with its servers, or the remaining hosts with all servers.
#[derive(Default)]
pub struct Pool {
    pub queue: Vec<ClientId>,
    pub servers: Vec<Server>,
}

impl Pool {
    /// Where its second choices come from. `live` is every server with weight.
    pub fn fallbacks<'a>(&'a self, live: &'a [Server]) -> &'a [Server] {
        if self.servers.len() > 1 {
            &self.servers
        } else {
            live
        }
    }
}

/// The parts of a host's list, in their order.
#[derive(Clone, Copy, PartialEq)]
pub enum ListPart {
    First,
    Second,
    OwnPool,
    OtherZones,
    Drained,
}

pub fn servers_by_name(members: &Members, seed: u64) -> Vec<Server> {
    let server = |id| {
        let traits = members.servers[id];
        Server {
            id,
            hash: xxh3_64_with_seed(members.server_names[id].as_bytes(), seed),
            zone: traits.zone,
            weight: traits.weight,
            inverse_weight: u64::MAX / traits.weight.max(1),
        }
    };
    members
        .server_names
        .ids_by_name()
        .into_iter()
        .map(server)
        .collect()
}

pub fn list_part(host: &Host, server: &Server) -> ListPart {
    if host.first == Some(server.id) {
        ListPart::First
    } else if host.second == Some(server.id) {
        ListPart::Second
    } else if server.weight == 0 {
        ListPart::Drained
    } else if host.zone.is_none() || host.zone == server.zone {
        ListPart::OwnPool
    } else {
        ListPart::OtherZones
    }
}

/// Weighted rendezvous hashing in integers: an exponential draw over the weight, so that a server is the cheapest
/// for about its share of the hosts even before seats are counted.
pub fn cost(host: &Host, server: &Server) -> u64 {
    const SIX: u64 = 6 << 30;
    let uniform = draw(host, server);
    // x(6 - x) / (6 - 4x) is close to -ln(1 - x).
    let exponential = uniform * (SIX - uniform) / (SIX - 4 * uniform);
    ((u128::from(exponential) * u128::from(server.inverse_weight)) >> 32) as u64
}

/// Uniform in 30 bits, by SplitMix64's finaliser.
fn draw(host: &Host, server: &Server) -> u64 {
    let mut mixed = host.hash ^ server.hash;
    mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    (mixed ^ (mixed >> 31)) >> 34
}

/// The quickest number by which some servers rank as they do by [`cost`], whose division takes most of its time.
#[derive(Clone, Copy, Debug)]
pub enum RankBy {
    Cost,
    /// For one weight of at most 32 bits, a higher draw always costs more.
    Draw,
}

impl RankBy {
    pub fn among(servers: &[Server]) -> Self {
        let weight = servers.first().map_or(1, |server| server.weight);
        if weight <= u32::MAX.into() && servers.iter().all(|server| server.weight == weight) {
            Self::Draw
        } else {
            Self::Cost
        }
    }

    #[inline]
    pub fn of(self, host: &Host, server: &Server) -> u64 {
        match self {
            Self::Cost => cost(host, server),
            Self::Draw => draw(host, server),
        }
    }
}
