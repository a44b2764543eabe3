//! The order of the values of `by` within one stage.
//!
//! It matters only while the batches differ in size: under `serial: [1, 10]`, a value with one host should go first.

use super::packing::Packing;
use super::sizes::Sizes;
use crate::diagnostics::Result;
use crate::limits::Budget;

/// Past these, not every order is tried.
const MOST_TRIES: usize = 20_000;
const MOST_DIFFERING_SIZES: usize = 16;

pub struct Sequence {
    /// Positions among the packings. It is their own order unless another needs fewer batches.
    pub order: Vec<usize>,
    /// A bound that holds in any order.
    pub at_least: usize,
}

impl Sequence {
    pub fn new(packings: &[Packing], sizes: Sizes, budget: &Budget) -> Result<Self> {
        let bounds = |sizes| {
            packings
                .iter()
                .map(|packing| Ok(packing.bound(sizes, budget)?.batches))
                .collect::<Result<Vec<_>>>()
        };
        let usual_bounds = bounds(sizes.after(usize::MAX))?;
        let usual_total = usual_bounds.iter().sum();
        let mut search = Search {
            packings,
            sizes,
            budget,
            usual_bounds,
            leading: Vec::new(),
            best: None,
            tries: 0,
        };
        let can_search = packings.len() == 1 || sizes.first.len() <= MOST_DIFFERING_SIZES;
        if can_search {
            search.extend(0, usual_total)?;
        }
        let (fewest, leading) = search.best.unwrap_or_default();
        let has_tried_all = can_search && search.tries <= MOST_TRIES;
        let others = (0..packings.len()).filter(|packing| !leading.contains(packing));
        Ok(Self {
            order: leading.iter().copied().chain(others).collect(),
            at_least: if has_tried_all {
                fewest
            } else {
                bounds(sizes.most_generous())?.iter().sum()
            },
        })
    }
}

struct Search<'s> {
    packings: &'s [Packing],
    sizes: Sizes<'s>,
    budget: &'s Budget,
    /// That of each packing once the batches are all of one size.
    usual_bounds: Vec<usize>,
    leading: Vec<usize>,
    /// The fewest batches so far, and the packings that lead.
    best: Option<(usize, Vec<usize>)>,
    tries: usize,
}

impl Search<'_> {
    /// The leading packings take `used` batches, and the others would usually take `left`.
    fn extend(&mut self, used: usize, left: usize) -> Result<()> {
        if used >= self.sizes.first.len() || self.leading.len() == self.packings.len() {
            if self
                .best
                .as_ref()
                .is_none_or(|&(fewest, _)| used + left < fewest)
            {
                self.best = Some((used + left, self.leading.clone()));
            }
            return Ok(());
        }
        for next in 0..self.packings.len() {
            if self.leading.contains(&next) {
                continue;
            }
            self.tries += 1;
            if self.tries > MOST_TRIES {
                break;
            }
            let batches = self.packings[next]
                .bound(self.sizes.after(used), self.budget)?
                .batches;
            self.leading.push(next);
            self.extend(used + batches, left - self.usual_bounds[next])?;
            self.leading.pop();
        }
        Ok(())
    }
}
