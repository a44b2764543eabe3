//! How many hosts each server may still take.

/// Each server has its share of the hosts, rounded down. The seats that rounding leaves over go, one each,
/// to the first servers that need them: tying them to fixed servers would move more hosts.
pub struct Seats {
    servers: Vec<Share>,
    left_over: usize,
}

struct Share {
    free: usize,
    may_round_up: bool,
}

impl Seats {
    /// Exactly `hosts` seats, if there is any server. Every weight is above 0.
    pub fn new(hosts: usize, weights: impl Iterator<Item = u64> + Clone) -> Self {
        let total: u128 = weights.clone().map(u128::from).sum();
        let shares = weights.map(|weight| hosts as u128 * u128::from(weight));
        let servers: Vec<_> = shares
            .map(|share| Share {
                free: (share / total) as usize,
                may_round_up: share % total != 0,
            })
            .collect();
        Self {
            left_over: hosts - servers.iter().map(|share| share.free).sum::<usize>(),
            servers,
        }
    }

    /// Takes a seat at the server that costs least of those with room, or at the first such.
    pub fn take(&mut self, cost: impl Fn(usize) -> u64) -> Option<usize> {
        let has_room = |share: &Share| share.free > 0 || (share.may_round_up && self.left_over > 0);
        let server = (0..self.servers.len())
            .filter(|&server| has_room(&self.servers[server]))
            .min_by_key(|&server| cost(server))?;
        let share = &mut self.servers[server];
        match share.free.checked_sub(1) {
            Some(free) => share.free = free,
            None => {
                share.may_round_up = false;
                self.left_over -= 1;
            }
        }
        Some(server)
    }
}
