//! How many hosts each server may still take.

/// Each server has its share of the hosts, rounded down. The seats that rounding leaves over go, one each,
/// to the first servers that need them: tying them to fixed servers would move more hosts.
pub struct Seats {
    /// Only those with room, in the order in which they were given.
    servers: Vec<Share>,
    left_over: usize,
}

struct Share {
    server: usize,
    free: usize,
    may_round_up: bool,
}

impl Seats {
    /// Exactly `hosts` seats, if there is any server. Every weight is above 0.
    pub fn new(hosts: usize, weights: impl Iterator<Item = u64> + Clone) -> Self {
        let total: u128 = weights.clone().map(u128::from).sum();
        let shares = weights.map(|weight| hosts as u128 * u128::from(weight));
        let servers: Vec<_> = shares
            .enumerate()
            .map(|(server, share)| Share {
                server,
                free: (share / total) as usize,
                may_round_up: share % total != 0,
            })
            .collect();
        let mut seats = Self {
            left_over: hosts - servers.iter().map(|share| share.free).sum::<usize>(),
            servers,
        };
        seats.drop_full_servers();
        seats
    }

    /// Takes a seat at the server that costs least of those with room, or at the first such.
    #[inline]
    pub fn take(&mut self, cost: impl Fn(usize) -> u64) -> Option<usize> {
        // Which one is cheapest is a toss-up, so a branch on that would mostly be mispredicted.
        let (mut cheapest, mut least) = (0, u64::MAX);
        for (position, share) in self.servers.iter().enumerate() {
            let cost = cost(share.server);
            cheapest = std::hint::select_unpredictable(cost < least, position, cheapest);
            least = least.min(cost);
        }
        let share = self.servers.get_mut(cheapest)?;
        let server = share.server;
        match share.free.checked_sub(1) {
            Some(free) => share.free = free,
            None => {
                share.may_round_up = false;
                self.left_over -= 1;
            }
        }
        if share.free == 0 {
            self.drop_full_servers();
        }
        Some(server)
    }

    fn drop_full_servers(&mut self) {
        self.servers
            .retain(|share| share.free > 0 || (share.may_round_up && self.left_over > 0));
    }
}
