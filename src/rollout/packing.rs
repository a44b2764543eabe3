//! The hosts of one stage and one value of `by`. They share no batch with others, so they are packed by themselves.

use foldhash::HashMap;

use super::problem::Problem;
use super::sizes::Sizes;
use crate::diagnostics::Result;
use crate::limits::Budget;

pub const TASK: &str = "planning the rollout";

/// Stands for `serial` among the caps.
pub const BATCH_SIZE: u32 = u32::MAX;

/// Here a host is an *item*: its position in `hosts`.
pub struct Packing {
    pub stage: usize,
    /// Positions in the problem, rising.
    pub hosts: Vec<usize>,
    /// Only those that can bind, the tightest first.
    pub caps: Vec<Cap>,
    /// The caps of each item, rising, end to end.
    item_caps: Vec<u32>,
    item_starts: Vec<usize>,
}

/// What is left of one pool here.
pub struct Cap {
    pub pool: usize,
    pub items: Vec<usize>,
    /// How many of them one batch may have, which is at least 1.
    pub room: usize,
}

/// A number of batches that no rollout can go below.
#[derive(Clone, Copy)]
pub struct Bound {
    pub batches: usize,
    /// The cap that it comes from, or else it is from `serial`.
    pub cap: Option<usize>,
}

impl Packing {
    /// By stage, and within a stage by each value's first host.
    pub fn split(problem: &Problem) -> Vec<Self> {
        let mut packings: Vec<Self> = Vec::new();
        let mut by_key = HashMap::default();
        // For each host, its packing and its item there.
        let mut places = Vec::with_capacity(problem.hosts.len());
        for (host, (&stage, &value)) in problem.stages.iter().zip(&problem.values).enumerate() {
            let packing = *by_key.entry((stage, value)).or_insert(packings.len());
            if packing == packings.len() {
                packings.push(Self {
                    stage,
                    hosts: Vec::new(),
                    caps: Vec::new(),
                    item_caps: Vec::new(),
                    item_starts: Vec::new(),
                });
            }
            places.push((packing, packings[packing].hosts.len()));
            packings[packing].hosts.push(host);
        }
        for (position, pool) in problem.pools.iter().enumerate() {
            let mut members: Vec<_> = pool
                .members
                .iter()
                .filter_map(|&host| Some(places[problem.positions[host]?]))
                .collect();
            members.sort_by_key(|&(packing, _)| packing);
            for together in members
                .chunk_by(|a, b| a.0 == b.0)
                .filter(|together| together.len() > pool.room)
            {
                let items = together.iter().map(|&(_, item)| item).collect();
                packings[together[0].0].caps.push(Cap {
                    pool: position,
                    items,
                    room: pool.room,
                });
            }
        }
        for packing in &mut packings {
            packing.index_caps();
        }
        packings.sort_by_key(|packing| packing.stage);
        packings
    }

    fn index_caps(&mut self) {
        self.caps
            .sort_by(|a, b| (b.items.len() * a.room).cmp(&(a.items.len() * b.room)));
        let mut ends = vec![0; self.len() + 1];
        for &item in self.caps.iter().flat_map(|cap| &cap.items) {
            ends[item] += 1;
        }
        for item in 1..ends.len() {
            ends[item] += ends[item - 1];
        }
        // Filled from the back, so that each end moves down to become the start.
        self.item_caps = vec![0; ends[self.len()]];
        for (position, cap) in self.caps.iter().enumerate().rev() {
            for &item in &cap.items {
                ends[item] -= 1;
                self.item_caps[ends[item]] = position as u32;
            }
        }
        self.item_starts = ends;
    }

    pub fn len(&self) -> usize {
        self.hosts.len()
    }

    #[inline]
    pub fn caps_of(&self, item: usize) -> &[u32] {
        &self.item_caps[self.item_starts[item]..self.item_starts[item + 1]]
    }

    /// The caps of `item`, and then [`BATCH_SIZE`].
    #[inline]
    pub fn caps_and_size_of(&self, item: usize) -> impl Iterator<Item = u32> {
        self.caps_of(item).iter().copied().chain([BATCH_SIZE])
    }

    /// How many items of `cap` may be in `batch`.
    #[inline]
    pub fn room(&self, sizes: Sizes, cap: u32, batch: usize) -> usize {
        if cap == BATCH_SIZE {
            sizes.of(batch)
        } else {
            self.caps[cap as usize].room
        }
    }

    /// The most that `serial`, or any one cap together with it, asks for.
    pub fn bound(&self, sizes: Sizes, budget: &Budget) -> Result<Bound> {
        budget.work(
            (1 + self.caps.len()) * (1 + sizes.first.len().min(self.len())),
            TASK,
        )?;
        let mut bound = Bound {
            batches: sizes.batches_for(self.len(), usize::MAX),
            cap: None,
        };
        for (position, cap) in self.caps.iter().enumerate() {
            let batches = sizes.batches_for(cap.items.len(), cap.room);
            if batches > bound.batches {
                bound = Bound {
                    batches,
                    cap: Some(position),
                };
            }
        }
        Ok(bound)
    }
}

/// For each item, its batch.
pub type Assignment = Vec<usize>;

pub fn batch_count(assignment: &[usize]) -> usize {
    assignment.iter().max().map_or(0, |last| last + 1)
}
