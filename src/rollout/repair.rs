//! Takes away the last batch again and again, and finds its hosts a place in the others.
//!
//! A host that fits nowhere pushes others out, and those look for a place in turn. Each time a host has to push, it
//! becomes dearer to push out itself. So the hosts that are hard to place settle, and the easy ones move around them.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::packing::{Assignment, BATCH_SIZE, Packing, TASK, batch_count};
use super::sizes::Sizes;
use crate::diagnostics::Result;
use crate::limits::Budget;

/// How many of a cell's items are considered for pushing out.
const MOST_CANDIDATES: usize = 24;

/// The shortest assignment found, with no fewer than `at_least` batches, in about `effort` steps.
pub fn shorten(
    packing: &Packing,
    mut best: Assignment,
    at_least: usize,
    sizes: Sizes,
    effort: usize,
    budget: &Budget,
) -> Result<Assignment> {
    let mut repair = Repair::new(packing, &best, sizes);
    while repair.batches > at_least {
        let mut homeless = repair.remove_last_batch();
        while let Some(item) = homeless.pop() {
            if repair.steps > effort {
                return Ok(best);
            }
            let before = repair.steps;
            repair.place(item, &mut homeless);
            budget.work(repair.steps - before, TASK)?;
        }
        for (item, batch) in repair.moves.drain() {
            best[item] = batch;
        }
    }
    Ok(best)
}

struct Repair<'r> {
    packing: &'r Packing,
    sizes: Sizes<'r>,
    batches: usize,
    /// The items of each cap in each batch.
    cells: HashMap<(u32, u32), Vec<u32>>,
    /// Where items have gone since all last had a place.
    moves: HashMap<usize, usize>,
    /// What it costs to push each item out.
    prices: Vec<usize>,
    steps: usize,
    draws: u64,
}

impl<'r> Repair<'r> {
    fn new(packing: &'r Packing, assignment: &[usize], sizes: Sizes<'r>) -> Self {
        let mut repair = Self {
            packing,
            sizes,
            batches: batch_count(assignment),
            cells: HashMap::default(),
            moves: HashMap::default(),
            prices: (0..packing.len())
                .map(|item| 1 + packing.caps_of(item).len())
                .collect(),
            steps: 0,
            draws: 0,
        };
        for (item, &batch) in assignment.iter().enumerate() {
            repair.put(item, batch);
        }
        repair
    }

    fn remove_last_batch(&mut self) -> Vec<usize> {
        self.batches -= 1;
        let items = self
            .cells
            .remove(&(BATCH_SIZE, self.batches as u32))
            .unwrap_or_default();
        items.into_iter().map(|item| item as usize).collect()
    }

    /// Puts `item` where it pushes out the least, and adds those to `homeless`.
    fn place(&mut self, item: usize, homeless: &mut Vec<usize>) {
        let (mut best_price, mut best_batch, mut best_victims) = (usize::MAX, 0, Vec::new());
        let mut victims = Vec::new();
        let start = self.draw(self.batches);
        for batch in (start..self.batches).chain(0..start) {
            let price = self.choose_victims(item, batch, best_price, &mut victims);
            if price < best_price {
                (best_price, best_batch) = (price, batch);
                best_victims.clone_from(&victims);
            }
            if best_price == 0 {
                break;
            }
        }
        if best_price > 0 {
            self.prices[item] += 1;
        }
        for &victim in &best_victims {
            self.take_out(victim, best_batch);
        }
        homeless.extend(best_victims);
        self.put(item, best_batch);
        self.moves.insert(item, best_batch);
    }

    /// Chooses who must leave `batch` for `item`, and returns their price. It stops once that reaches `too_dear`.
    fn choose_victims(
        &mut self,
        item: usize,
        batch: usize,
        too_dear: usize,
        victims: &mut Vec<usize>,
    ) -> usize {
        const STEPS_PER_CELL: usize = 4;
        let packing = self.packing;
        let caps = packing.caps_of(item);
        let mut price = 0;
        victims.clear();
        for cap in packing.caps_and_size_of(item) {
            self.steps += STEPS_PER_CELL + victims.len();
            let frees_it = |&victim: &usize| {
                cap == BATCH_SIZE || packing.caps_of(victim).binary_search(&cap).is_ok()
            };
            let held = self.cells.get(&(cap, batch as u32)).map_or(0, Vec::len);
            if held < packing.room(self.sizes, cap, batch) || victims.iter().any(frees_it) {
                continue;
            }
            let start = self.draw(held);
            let cell = &self.cells[&(cap, batch as u32)];
            let candidates = cell[start..]
                .iter()
                .chain(&cell[..start])
                .take(MOST_CANDIDATES)
                .map(|&other| other as usize);
            // One that shares several caps with the item may make room in all of them.
            let shared = |other| {
                packing
                    .caps_of(other)
                    .iter()
                    .filter(|cap| caps.binary_search(cap).is_ok())
                    .count()
            };
            let Some(victim) =
                candidates.min_by_key(|&other| (self.prices[other] << 8) / (1 + shared(other)))
            else {
                continue;
            };
            self.steps += held.min(MOST_CANDIDATES) * (1 + caps.len());
            price += self.prices[victim];
            victims.push(victim);
            if price >= too_dear {
                break;
            }
        }
        price
    }

    fn put(&mut self, item: usize, batch: usize) {
        for cap in self.packing.caps_and_size_of(item) {
            self.cells
                .entry((cap, batch as u32))
                .or_default()
                .push(item as u32);
        }
    }

    fn take_out(&mut self, item: usize, batch: usize) {
        for cap in self.packing.caps_and_size_of(item) {
            if let Some(cell) = self.cells.get_mut(&(cap, batch as u32))
                && let Some(position) = cell.iter().position(|&other| other as usize == item)
            {
                self.steps += 1 + position / 8;
                cell.swap_remove(position);
            }
        }
    }

    /// A number below `count`. It looks random, and is the same in every run.
    fn draw(&mut self, count: usize) -> usize {
        self.draws += 1;
        (xxh3_64(&self.draws.to_le_bytes()) % count as u64) as usize
    }
}
