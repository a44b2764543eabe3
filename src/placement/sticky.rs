//! `balanced` with `previous`: of all answers that keep its guarantees, one that changes the fewest lists, and then
//! the fewest first choices.
//!
//! The guarantees on second choices hold among the hosts that share a first, which are a *row* here. Once a row's
//! size is fixed, what it can keep depends on no other row. So the sizes are chosen first, and then each row is filled.

use super::history::{History, ListCheck};
use super::knapsack::{self, Score};
use super::ranking::{Host, Pool, Server, cost};
use super::shares::Shares;
use crate::diagnostics::Result;
use crate::ids::{ClientId, IdVec, ServerId};
use crate::limits::Budget;

/// Seats the pools of one fleet.
pub struct Sticky<'a> {
    pub history: History<'a>,
    /// The hosts whose lists stand.
    pub is_kept: IdVec<ClientId, bool>,
    check: ListCheck,
    length: usize,
    slack: u8,
    server_count: usize,
    budget: &'a Budget,
}

/// The hosts of a pool whose first choice was one server.
struct Row<'p> {
    first: &'p Server,
    /// In the order of the queue.
    loyal: Vec<ClientId>,
    /// Those whose lists could stand, each with its second choice as a position among the fallbacks.
    keepable: Vec<(ClientId, Option<usize>)>,
}

/// The second choices of one row.
struct Seconds {
    /// `None` if its lists have no second choice that is balanced.
    shares: Option<Shares>,
    /// How many keepable lists have each fallback second.
    staying: Vec<usize>,
}

/// Some servers, and where each stands among them.
struct Choices<'p> {
    servers: &'p [Server],
    positions: IdVec<ServerId, Option<usize>>,
}

impl<'p> Choices<'p> {
    fn new(servers: &'p [Server], server_count: usize) -> Self {
        let mut positions = IdVec::filled(None, server_count);
        for (position, server) in servers.iter().enumerate() {
            positions[server.id] = Some(position);
        }
        Self { servers, positions }
    }

    fn position(&self, server: Option<ServerId>) -> Option<usize> {
        self.positions[server?]
    }
}

impl<'a> Sticky<'a> {
    /// `servers` are all there are, and each list has `length` of them.
    pub fn new(
        history: History<'a>,
        host_count: usize,
        servers: &[Server],
        length: usize,
        slack: u8,
        budget: &'a Budget,
    ) -> Self {
        Self {
            history,
            is_kept: IdVec::filled(false, host_count),
            check: ListCheck::new(servers, length),
            length,
            slack,
            server_count: servers.len(),
            budget,
        }
    }

    pub fn knows_any_of(&self, pool: &Pool) -> bool {
        pool.queue.iter().any(|&host| self.history.knows(host))
    }

    /// Sets the first and second choices of the hosts of `pool`. `live` is every server with weight.
    pub fn seat_pool(
        &mut self,
        hosts: &mut IdVec<ClientId, Host>,
        pool: &Pool,
        live: &[Server],
    ) -> Result<()> {
        let firsts = Choices::new(&pool.servers, self.server_count);
        let fallbacks = Choices::new(pool.fallbacks(live), self.server_count);
        let rows = self.rows(hosts, pool, &firsts, &fallbacks);
        let mut free_firsts = self.row_sizes(pool, &rows, &fallbacks)?;

        let mut free_seconds = Vec::new();
        let mut memory = self.budget.empty_reservation();
        for (row, free_firsts) in rows.iter().zip(&mut free_firsts) {
            let mut seats = self.second_seats(row, *free_firsts, &fallbacks)?;
            memory.add(size_of_val(&seats[..]))?;
            self.keep_lists(hosts, row, free_firsts, &mut seats);
            free_seconds.push(seats);
        }
        for &id in &pool.queue {
            if self.is_kept[id] {
                continue;
            }
            let host = &mut hosts[id];
            let row = firsts
                .position(host.first)
                .or_else(|| self.take_seat(id, host, &firsts, &mut free_firsts));
            let Some(row) = row else { continue };
            host.first = Some(firsts.servers[row].id);
            let second = self.take_seat(id, host, &fallbacks, &mut free_seconds[row]);
            host.second = second.map(|second| fallbacks.servers[second].id);
        }
        Ok(())
    }

    fn rows<'p>(
        &mut self,
        hosts: &IdVec<ClientId, Host>,
        pool: &'p Pool,
        firsts: &Choices,
        fallbacks: &Choices,
    ) -> Vec<Row<'p>> {
        let empty_row = |first| Row {
            first,
            loyal: Vec::new(),
            keepable: Vec::new(),
        };
        let mut rows: Vec<_> = pool.servers.iter().map(empty_row).collect();
        for &id in &pool.queue {
            let mut list = self.history.list(id);
            let Some(row) = firsts.position(list.next().flatten()) else {
                continue;
            };
            rows[row].loyal.push(id);
            if self
                .check
                .could_stand(&self.history, id, &hosts[id], pool.servers.len())
            {
                rows[row]
                    .keepable
                    .push((id, fallbacks.position(list.next().flatten())));
            }
        }
        rows
    }

    fn row_sizes(&self, pool: &Pool, rows: &[Row], fallbacks: &Choices) -> Result<Vec<usize>> {
        let Some(shares) = Shares::new(pool.servers.iter().map(|server| server.weight), self.slack)
        else {
            return Ok(Vec::new());
        };
        let loyal: Vec<_> = rows.iter().map(|row| row.loyal.len()).collect();
        let mut sizes = shares.split(pool.queue.len(), &loyal, |row| rows[row].first.hash);
        let shares: Vec<_> = shares.of(pool.queue.len()).collect();

        // These sizes are already the best for first choices and evenness. Mostly they also keep every list.
        let mut keeps_all = true;
        for (row, &size) in rows.iter().zip(&sizes) {
            keeps_all &= self.lists_kept(row, &[size], fallbacks)? == [row.keepable.len()];
        }
        if keeps_all {
            return Ok(sizes);
        }
        let scores = |row: usize, sizes: &[usize]| {
            let lists_kept = self.lists_kept(&rows[row], sizes, fallbacks)?;
            let score = |(&size, lists_kept)| {
                score(
                    lists_kept,
                    loyal[row].min(size),
                    shares[row].shortfall(size),
                )
            };
            Ok(sizes.iter().zip(lists_kept).map(score).collect())
        };
        knapsack::improve(&mut sizes, &shares, scores, self.budget)?;
        Ok(sizes)
    }

    /// The most lists that `row` could keep at each of `sizes`.
    fn lists_kept(&self, row: &Row, sizes: &[usize], fallbacks: &Choices) -> Result<Vec<usize>> {
        if row.keepable.is_empty() {
            return Ok(vec![0; sizes.len()]);
        }
        let Seconds { shares, staying } = self.seconds(row, fallbacks, sizes.len())?;
        let lists_kept = |&size: &usize| match &shares {
            Some(shares) => shares.most_staying(size, &staying),
            None => size.min(row.keepable.len()),
        };
        Ok(sizes.iter().map(lists_kept).collect())
    }

    /// Pays for splitting them `uses` times.
    fn seconds(&self, row: &Row, fallbacks: &Choices, uses: usize) -> Result<Seconds> {
        const STEPS_FOR_A_SHARE: usize = 4;
        let work = (uses * STEPS_FOR_A_SHARE).saturating_mul(fallbacks.servers.len());
        self.budget
            .work(work + row.keepable.len(), "keeping the lists in use")?;
        let mut staying = vec![0; fallbacks.servers.len()];
        for second in row.keepable.iter().filter_map(|&(_, second)| second) {
            staying[second] += 1;
        }
        let weight = |server: &Server| {
            if server.id == row.first.id {
                0
            } else {
                server.weight
            }
        };
        let shares = Shares::new(fallbacks.servers.iter().map(weight), self.slack);
        Ok(Seconds {
            shares: shares.filter(|_| self.length > 1),
            staying,
        })
    }

    /// How many hosts of a row of this size may have each fallback second. Empty if that is not balanced.
    fn second_seats(&self, row: &Row, size: usize, fallbacks: &Choices) -> Result<Vec<usize>> {
        if size == 0 {
            return Ok(Vec::new());
        }
        let Seconds { shares, staying } = self.seconds(row, fallbacks, 2)?;
        // Each row draws anew, or all would give their spare seats to the same server.
        let draw = |second: usize| {
            fallbacks.servers[second]
                .hash
                .wrapping_mul(row.first.hash | 1)
        };
        Ok(shares
            .map(|shares| shares.split(size, &staying, draw))
            .unwrap_or_default())
    }

    /// Lets the row's hosts keep their lists while there are seats, and then their first choices.
    fn keep_lists(
        &mut self,
        hosts: &mut IdVec<ClientId, Host>,
        row: &Row,
        free_firsts: &mut usize,
        free_seconds: &mut [usize],
    ) {
        for &(id, second) in &row.keepable {
            let seat = second.and_then(|second| free_seconds.get_mut(second));
            if *free_firsts == 0 || seat.as_deref() == Some(&0) {
                continue;
            }
            if let Some(free) = seat {
                *free -= 1;
            }
            *free_firsts -= 1;
            hosts[id].first = Some(row.first.id);
            self.is_kept[id] = true;
        }
        for &id in row
            .loyal
            .iter()
            .filter(|&&id| !self.is_kept[id])
            .take(*free_firsts)
        {
            hosts[id].first = Some(row.first.id);
            *free_firsts -= 1;
        }
    }

    /// A host that must move takes the next server of its old list that has room, to which it would have failed over
    /// anyway. Otherwise it takes the cheapest.
    fn take_seat(
        &self,
        id: ClientId,
        host: &Host,
        choices: &Choices,
        free: &mut [usize],
    ) -> Option<usize> {
        let has_room = |seat: &usize| free.get(*seat).is_some_and(|&free| free > 0);
        let familiar = self
            .history
            .list(id)
            .filter_map(|server| choices.position(server))
            .find(has_room);
        let cheapest = || {
            (0..free.len())
                .filter(has_room)
                .min_by_key(|&seat| cost(host, &choices.servers[seat]))
        };
        let seat = familiar.or_else(cheapest)?;
        free[seat] -= 1;
        Some(seat)
    }
}

/// What one size of a row is worth. Each term outweighs the next, even when those of all rows are added up. The last
/// keeps new hosts from using up the slack.
fn score(lists_kept: usize, first_choices_kept: usize, shortfall: i64) -> Score {
    ((lists_kept as Score) << 96) + ((first_choices_kept as Score) << 64)
        - Score::from(shortfall).pow(2)
}
