//! Moves load between servers so that the sum of their scores is highest.
//!
//! Rounding makes a server's score rise and fall with its load, so moving one host at a time would get stuck. This
//! is a multiple-choice knapsack instead, which takes one load for each server and keeps their total.

use super::shares::Share;
use crate::diagnostics::Result;
use crate::limits::Budget;

/// Higher is better.
pub type Score = i128;

/// How many loads are tried on either side of the present ones, for all servers together. A pass takes about twice
/// its square in steps.
const REACH: usize = 1000;

/// `scores` gives a server's score at each of some loads.
///
/// The result is the best there is if no share spans more than `REACH` over the number of servers, and always if none
/// spans more than one host. Wider shares are searched in long strides first, and then in shorter ones.
pub fn improve(
    loads: &mut [usize],
    shares: &[Share],
    scores: impl Fn(usize, &[usize]) -> Result<Vec<Score>>,
    budget: &Budget,
) -> Result<()> {
    let reach = (REACH / shares.len().max(1)).max(1);
    let widest = shares.iter().map(|share| share.most - share.least).max();
    let mut stride = widest.unwrap_or(0).div_ceil(reach);
    while stride > 0 {
        let candidates: Vec<_> = loads
            .iter()
            .zip(shares)
            .map(|(&load, share)| Candidates::around(load, share, stride, reach))
            .collect();
        let picks = best_picks(&candidates, &scores, budget)?;
        for ((load, candidates), pick) in loads.iter_mut().zip(&candidates).zip(picks) {
            *load = candidates.load(pick);
        }
        // The next pass reaches several of these strides to either side.
        stride = (4 * stride).div_ceil(reach).min(stride / 2);
    }
    Ok(())
}

/// The loads that are tried for one server, in rising order.
struct Candidates {
    lowest: usize,
    stride: usize,
    count: usize,
    /// Which of them it has now.
    present: usize,
}

impl Candidates {
    fn around(load: usize, share: &Share, stride: usize, reach: usize) -> Self {
        let below = reach.min((load - share.least) / stride);
        let above = reach.min((share.most - load) / stride);
        Self {
            lowest: load - below * stride,
            stride,
            count: below + 1 + above,
            present: below,
        }
    }

    fn load(&self, pick: usize) -> usize {
        self.lowest + pick * self.stride
    }
}

/// One candidate for each server, by its position, where the positions add up to those of the present loads.
fn best_picks(
    candidates: &[Candidates],
    scores: impl Fn(usize, &[usize]) -> Result<Vec<Score>>,
    budget: &Budget,
) -> Result<Vec<usize>> {
    let total: usize = candidates.iter().map(|each| each.present).sum();
    let tried: usize = candidates.iter().map(|each| each.count).sum();
    budget.work(tried.saturating_mul(total + 1), "keeping the lists in use")?;
    let _table = budget.reserve(
        candidates
            .len()
            .saturating_mul((total + 1) * size_of::<u16>() + size_of::<Vec<u16>>()),
    )?;

    // For each sum of the picks so far: the best score, and each server's pick on the way to it.
    let mut best = vec![0];
    let mut picks_by_sum = Vec::new();
    for (server, candidates) in candidates.iter().enumerate() {
        let loads: Vec<_> = (0..candidates.count)
            .map(|pick| candidates.load(pick))
            .collect();
        let scores = scores(server, &loads)?;
        let best_for = |sum: usize| {
            let possible = sum.saturating_sub(best.len() - 1)..scores.len().min(sum + 1);
            possible
                .map(|pick| (best[sum - pick] + scores[pick], pick as u16))
                .max_by_key(|&(score, _)| score)
        };
        let highest_sum = total.min(best.len() + scores.len() - 2);
        let (next_best, picks): (Vec<_>, Vec<_>) = (0..=highest_sum).filter_map(best_for).unzip();
        best = next_best;
        picks_by_sum.push(picks);
    }

    let mut chosen = vec![0; candidates.len()];
    let mut sum = total;
    for (pick, picks) in chosen.iter_mut().zip(&picks_by_sum).rev() {
        *pick = usize::from(picks[sum]);
        sum -= *pick;
    }
    Ok(chosen)
}
