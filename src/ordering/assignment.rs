//! The cheapest way to seat hosts at servers so that each server gets its weighted share.
//!
//! Seating greedily would meet the shares too, but one change then sets off a long chain of moves. The cheapest
//! seating changes along one shortest path, and it is defined by its cost alone and not by this code.
//!
//! This is a minimum-cost flow by successive shortest paths. Hosts arrive one at a time. The graph has a node for
//! each server, and an edge `a -> b` is the cheapest move of one of `a`'s hosts to `b`. Shares are rarely whole
//! numbers, so one more node, the *pool*, hands out the seats that rounding down leaves over.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::base::{Budget, Result};

const TASK: &str = "balancing the hosts";

/// For each of `hosts` hosts, the position in `weights` of its server. Every weight is above 0.
pub fn assign(
    hosts: usize,
    weights: &[u64],
    cost: impl Fn(usize, usize) -> i64,
    budget: &Budget,
) -> Result<Vec<usize>> {
    budget.work(hosts.max(1).saturating_mul(weights.len()), TASK)?;
    let total: u128 = weights.iter().copied().map(u128::from).sum();
    let mut nodes: Vec<_> = (weights.iter().map(|&weight| hosts as u128 * u128::from(weight)))
        .map(|share| Node { free: (share / total) as usize, may_round_up: share % total != 0, ..Node::default() })
        .collect();
    let left_over = hosts - nodes.iter().map(|node| node.free).sum::<usize>();
    nodes.push(Node { free: left_over, ..Node::default() });

    let mut seating = Seating { cost, budget, seats: Vec::with_capacity(hosts), labels: Vec::new(), nodes };
    (0..hosts).try_for_each(|host| seating.add(host))?;
    Ok(seating.seats)
}

#[derive(Default)]
struct Node {
    /// Seats still empty, of the share rounded down.
    free: usize,
    may_round_up: bool,
    /// Whether the server holds a seat from the pool.
    rounded_up: bool,
    /// The node's potential. With prices added, every host prefers the server that it sits at.
    price: i64,
    /// Hosts that came here since `moves` was last brought up to date. Most servers never need it to be.
    newcomers: Vec<usize>,
    /// For each other server, this one's hosts by the cost of moving there. Those who left are dropped when met.
    moves: Vec<BinaryHeap<Reverse<(i64, usize)>>>,
}

/// What Dijkstra's search knows of one node.
#[derive(Clone, Copy)]
struct Label {
    distance: i64,
    settled: bool,
    step: Step,
}

/// The last step of the best path to a node.
#[derive(Clone, Copy)]
enum Step {
    Arrive,
    Move { host: usize, from: usize },
    RoundUp { server: usize },
    RoundDown,
}

struct Seating<'a, F> {
    cost: F,
    budget: &'a Budget<'a>,
    /// The servers, then the pool.
    nodes: Vec<Node>,
    seats: Vec<usize>,
    labels: Vec<Label>,
}

impl<F: Fn(usize, usize) -> i64> Seating<'_, F> {
    fn pool(&self) -> usize {
        self.nodes.len() - 1
    }

    fn add(&mut self, host: usize) -> Result<()> {
        self.seats.push(0);
        let offers = (0..self.pool()).map(|server| (self.cost)(host, server) + self.nodes[server].price);
        self.labels.clear();
        self.labels.extend(offers.chain([i64::MAX]).map(|distance| Label {
            distance,
            settled: false,
            step: Step::Arrive,
        }));

        let mut end = self.nearest();
        if self.nodes[end].free == 0 {
            while self.nodes[end].free == 0 {
                self.settle(end)?;
                end = self.nearest();
            }
            let farthest = self.labels[end].distance;
            for (node, label) in self.nodes.iter_mut().zip(&self.labels).filter(|(_, label)| label.settled) {
                node.price += farthest - label.distance;
            }
        }
        self.nodes[end].free -= 1;
        self.follow_path_back(end, host);
        Ok(())
    }

    /// There are as many seats as hosts, so a node with room is reached before the nodes run out.
    fn nearest(&self) -> usize {
        let open = self.labels.iter().enumerate().filter(|(_, label)| !label.settled);
        open.min_by_key(|(_, label)| label.distance).map_or(0, |(node, _)| node)
    }

    fn settle(&mut self, from: usize) -> Result<()> {
        let pool = self.pool();
        self.budget.work(2 * pool, TASK)?;
        self.labels[from].settled = true;
        if from == pool {
            for server in 0..pool {
                if self.nodes[server].rounded_up {
                    self.relax(pool, server, 0, Step::RoundDown);
                }
            }
            return Ok(());
        }
        if self.nodes[from].may_round_up && !self.nodes[from].rounded_up {
            self.relax(from, pool, 0, Step::RoundUp { server: from });
        }
        self.list_moves(from)?;
        for to in (0..pool).filter(|&to| to != from) {
            if let Some((extra, host)) = self.cheapest_move(from, to) {
                self.relax(from, to, extra, Step::Move { host, from });
            }
        }
        Ok(())
    }

    fn relax(&mut self, from: usize, to: usize, cost: i64, step: Step) {
        let distance = self.labels[from].distance + cost + self.nodes[to].price - self.nodes[from].price;
        if distance < self.labels[to].distance {
            self.labels[to] = Label { distance, step, ..self.labels[to] };
        }
    }

    fn list_moves(&mut self, from: usize) -> Result<()> {
        let servers = self.pool();
        let node = &mut self.nodes[from];
        if node.newcomers.is_empty() {
            return Ok(());
        }
        let here: Vec<_> = node.newcomers.drain(..).map(|host| ((self.cost)(host, from), host)).collect();
        self.budget.work(here.len() * servers, TASK)?;
        if node.moves.is_empty() {
            // Later newcomers mostly take the place of hosts that left.
            self.budget.hold((here.len() + 2) * servers * size_of::<(i64, usize)>())?;
            node.moves.resize_with(servers, BinaryHeap::new);
        }
        for (to, moves) in node.moves.iter_mut().enumerate().filter(|&(to, _)| to != from) {
            moves.extend(here.iter().map(|&(cost, host)| Reverse(((self.cost)(host, to) - cost, host))));
        }
        Ok(())
    }

    fn cheapest_move(&mut self, from: usize, to: usize) -> Option<(i64, usize)> {
        let moves = self.nodes[from].moves.get_mut(to)?;
        loop {
            let &Reverse((extra, host)) = moves.peek()?;
            if self.seats[host] == from {
                return Some((extra, host));
            }
            moves.pop();
        }
    }

    fn follow_path_back(&mut self, mut node: usize, arriving: usize) {
        loop {
            node = match self.labels[node].step {
                Step::Arrive => return self.seat(arriving, node),
                Step::Move { host, from } => {
                    self.seat(host, node);
                    from
                }
                Step::RoundUp { server } => {
                    self.nodes[server].rounded_up = true;
                    server
                }
                Step::RoundDown => {
                    self.nodes[node].rounded_up = false;
                    self.pool()
                }
            };
        }
    }

    fn seat(&mut self, host: usize, server: usize) {
        self.seats[host] = server;
        self.nodes[server].newcomers.push(host);
    }
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64_with_seed;

    use super::assign;
    use crate::base::{Budget, Limits};

    /// Tries every seating.
    fn cheapest(hosts: usize, weights: &[u64], cost: impl Fn(usize, usize) -> i64) -> Vec<usize> {
        let (servers, total) = (weights.len(), weights.iter().sum::<u64>());
        let seatings = (0..servers.pow(hosts as u32))
            .map(|code| (0..hosts).map(|host| code / servers.pow(host as u32) % servers).collect::<Vec<_>>());
        let fair = |seats: &Vec<usize>| {
            weights.iter().enumerate().all(|(server, weight)| {
                let load = seats.iter().filter(|&&seat| seat == server).count() as u64;
                (load * total).abs_diff(hosts as u64 * weight) < total
            })
        };
        let price = |seats: &Vec<usize>| seats.iter().enumerate().map(|(host, &seat)| cost(host, seat)).sum::<i64>();
        seatings.filter(fair).min_by_key(price).unwrap()
    }

    #[test]
    fn finds_the_cheapest_fair_seating() {
        let shapes: [&[u64]; 6] = [&[1], &[1, 1], &[1, 1, 1], &[1, 2, 4], &[5, 1, 1, 1], &[2, 1, 1, 2]];
        for seed in 0..12 {
            let cost = |host: usize, server: usize| (xxh3_64_with_seed(&[host as u8, server as u8], seed) >> 16) as i64;
            for (weights, hosts) in shapes.iter().flat_map(|weights| (0..=6).map(move |hosts| (weights, hosts))) {
                let found = assign(hosts, weights, cost, &Budget::new(Limits::DEFAULT)).unwrap();
                assert_eq!(found, cheapest(hosts, weights, cost), "seed {seed}, {hosts} hosts, {weights:?}");
            }
        }
    }
}
