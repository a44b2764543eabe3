//! The loads that keep the guarantees of `balanced`: each server's share of some hosts, give or take the slack.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Exact shares are kept in these fractions of a host.
const PARTS_OF_A_HOST: i64 = 256;

/// What one server may take.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    pub least: usize,
    pub most: usize,
    exact: i64,
}

impl Share {
    /// How far `load` is below the exact share, in fractions of a host.
    pub fn shortfall(self, load: usize) -> i64 {
        self.exact - load as i64 * PARTS_OF_A_HOST
    }
}

/// Some servers' weights, of which at least one is above 0.
pub struct Shares {
    weights: Vec<u64>,
    total: u128,
    slack: u8,
}

impl Shares {
    /// `None` if no server has weight. `slack` is a percentage.
    pub fn new(weights: impl Iterator<Item = u64>, slack: u8) -> Option<Self> {
        let weights: Vec<_> = weights.collect();
        let total = weights.iter().copied().map(u128::from).sum();
        (total > 0).then_some(Self {
            weights,
            total,
            slack,
        })
    }

    /// Each server's share of so many hosts, rounded outward.
    pub fn of(&self, hosts: usize) -> impl Iterator<Item = Share> {
        let (total, slack) = (self.total, u128::from(self.slack));
        self.weights.iter().map(move |&weight| {
            let share = hosts as u128 * u128::from(weight);
            Share {
                least: (share * 100_u128.saturating_sub(slack) / (100 * total)) as usize,
                most: hosts.min((share * (100 + slack)).div_ceil(100 * total) as usize),
                exact: (share * PARTS_OF_A_HOST as u128 / total) as i64,
            }
        })
    }

    /// Splits the hosts so that the most of them can stay where they are, and then as evenly as that allows.
    /// `staying` is how many would stay at each server, and `draw` settles ties between servers.
    pub fn split(
        &self,
        hosts: usize,
        staying: &[usize],
        draw: impl Fn(usize) -> u64,
    ) -> Vec<usize> {
        let shares: Vec<_> = self.of(hosts).collect();
        let mut loads: Vec<_> = shares.iter().map(|share| share.least).collect();
        let claim = |server: usize, load: usize| {
            let share = shares[server];
            (load < share.most).then(|| {
                (
                    load < staying[server],
                    share.shortfall(load),
                    draw(server),
                    Reverse(server),
                )
            })
        };
        let mut claims: BinaryHeap<_> = (0..loads.len())
            .filter_map(|server| claim(server, loads[server]))
            .collect();
        for _ in loads.iter().sum::<usize>()..hosts {
            let Some((.., Reverse(server))) = claims.pop() else {
                break;
            };
            loads[server] += 1;
            claims.extend(claim(server, loads[server]));
        }
        loads
    }

    /// How many hosts [`Self::split`] would let stay, without splitting.
    pub fn most_staying(&self, hosts: usize, staying: &[usize]) -> usize {
        let (mut within_least, mut above_least, mut spare_seats) = (0, 0, hosts);
        for (share, &staying) in self.of(hosts).zip(staying) {
            within_least += staying.min(share.least);
            above_least += staying.min(share.most).saturating_sub(share.least);
            spare_seats -= share.least;
        }
        within_least + above_least.min(spare_seats)
    }
}
