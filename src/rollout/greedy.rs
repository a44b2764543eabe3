//! Two quick ways to fill batches, neither of which moves a host once it is placed.

use foldhash::HashMap;

use super::packing::{Assignment, Packing, TASK};
use super::sizes::Sizes;
use crate::diagnostics::Result;
use crate::limits::Budget;

/// Puts each of `items` in turn into the first batch that has room for it.
pub fn first_fit(
    packing: &Packing,
    items: impl Iterator<Item = usize>,
    sizes: Sizes,
    budget: &Budget,
) -> Result<Assignment> {
    let mut batches = Batches::new(packing, sizes, budget);
    for item in items {
        let batch = batches.first_with_room(item, 0)?;
        batches.put(item, batch);
    }
    Ok(batches.assignment)
}

/// Deals `items` round `count` batches like cards, which spreads each cap thinly. One that fits none goes after them.
pub fn deal(
    packing: &Packing,
    items: impl Iterator<Item = usize>,
    count: usize,
    sizes: Sizes,
    budget: &Budget,
) -> Result<Assignment> {
    let mut batches = Batches::new(packing, sizes, budget);
    let mut next = 0;
    for item in items {
        let mut batch = batches.first_with_room(item, next)?;
        if batch >= count {
            batch = batches.first_with_room(item, 0)?;
        }
        if batch < count {
            next = (batch + 1) % count;
        }
        batches.put(item, batch);
    }
    Ok(batches.assignment)
}

struct Batches<'b> {
    packing: &'b Packing,
    sizes: Sizes<'b>,
    budget: &'b Budget,
    assignment: Assignment,
    /// By cap and batch. Most pairs never occur.
    cells: HashMap<(u32, u32), Cell>,
}

#[derive(Clone, Copy)]
enum Cell {
    Holding(u32),
    /// So are all from here up to this batch, which spares looking at each.
    FullUntil(u32),
}

impl<'b> Batches<'b> {
    fn new(packing: &'b Packing, sizes: Sizes<'b>, budget: &'b Budget) -> Self {
        Self {
            packing,
            sizes,
            budget,
            assignment: vec![0; packing.len()],
            cells: HashMap::default(),
        }
    }

    fn first_with_room(&mut self, item: usize, from: usize) -> Result<usize> {
        const STEPS_PER_CELL: usize = 4;
        let caps = self.packing.caps_of(item);
        let mut batch = from as u32;
        loop {
            self.budget.work(STEPS_PER_CELL * (1 + caps.len()), TASK)?;
            let before = batch;
            for cap in self.packing.caps_and_size_of(item) {
                batch = self.skip_full(cap, batch);
            }
            if batch == before {
                return Ok(batch as usize);
            }
        }
    }

    /// The first batch from `from` on in which `cap` has room.
    fn skip_full(&mut self, cap: u32, from: u32) -> u32 {
        let mut open = from;
        while let Some(&Cell::FullUntil(next)) = self.cells.get(&(cap, open)) {
            open = next;
        }
        // The next search takes the same way in one step.
        let mut passed = from;
        while passed != open
            && let Some(Cell::FullUntil(next)) = self.cells.get_mut(&(cap, passed))
        {
            passed = std::mem::replace(next, open);
        }
        open
    }

    fn put(&mut self, item: usize, batch: usize) {
        self.assignment[item] = batch;
        for cap in self.packing.caps_and_size_of(item) {
            let room = self.packing.room(self.sizes, cap, batch);
            let cell = self
                .cells
                .entry((cap, batch as u32))
                .or_insert(Cell::Holding(0));
            if let Cell::Holding(held) = *cell {
                *cell = if held as usize + 1 < room {
                    Cell::Holding(held + 1)
                } else {
                    Cell::FullUntil(batch as u32 + 1)
                };
            }
        }
    }
}
