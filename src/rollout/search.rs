//! The batches of one packing: as few as can be found, and otherwise in the order asked for.

use super::greedy::{deal, first_fit};
use super::packing::{Assignment, Packing, TASK, batch_count};
use super::repair::shorten;
use super::sizes::Sizes;
use crate::diagnostics::Result;
use crate::limits::Budget;

/// The items of each batch, rising. No batch is empty. `effort` is how many steps a repair may take.
pub fn pack(
    packing: &Packing,
    sizes: Sizes,
    effort: usize,
    budget: &Budget,
) -> Result<Vec<Vec<usize>>> {
    let at_least = packing.bound(sizes, budget)?.batches;
    let in_order = first_fit(packing, 0..packing.len(), sizes, budget)?;
    if batch_count(&in_order) == at_least {
        return Ok(batches_of(&in_order));
    }

    const STEPS_TO_SORT_ONE: usize = 40;
    budget.work(STEPS_TO_SORT_ONE * packing.len(), TASK)?;
    let mut hardest_first: Vec<_> = (0..packing.len()).collect();
    hardest_first.sort_by_key(|&item| (packing.caps_of(item).is_empty(), packing.caps_of(item)));
    // Under `serial: [1, ...]` the first host is the one that its owner expects to go alone.
    let items = [0]
        .into_iter()
        .chain(hardest_first.iter().copied().filter(|&item| item != 0));
    let dealt = deal(packing, items, at_least, sizes, budget)?;
    let past_the_bound = |assignment: &Assignment| {
        assignment
            .iter()
            .filter(|&&batch| batch >= at_least)
            .count()
    };
    let mut best = if past_the_bound(&dealt) < past_the_bound(&in_order) {
        dealt
    } else {
        in_order.clone()
    };
    if batch_count(&best) > at_least {
        best = shorten(packing, best, at_least, sizes, effort, budget)?;
    }
    if batch_count(&best) >= batch_count(&in_order) {
        return Ok(batches_of(&in_order));
    }
    Ok(batches_of(&restore_order(
        packing,
        best,
        &hardest_first,
        sizes,
        budget,
    )?))
}

/// Brings early hosts forward, as far as that takes no more batches. In `alike`, items with the same caps adjoin.
fn restore_order(
    packing: &Packing,
    mut assignment: Assignment,
    alike: &[usize],
    sizes: Sizes,
    budget: &Budget,
) -> Result<Assignment> {
    sort_alike(packing, &mut assignment, alike);
    let mut batches = batches_of(&assignment);
    // Only batches of the same size can change places.
    if let Some(same_size) = batches.get_mut(sizes.first.len()..) {
        same_size.sort_by_key(|batch| batch.first().copied().unwrap_or(usize::MAX));
    }
    // Taken batch by batch, an item fits its own batch at the latest.
    let mut assignment = first_fit(packing, batches.into_iter().flatten(), sizes, budget)?;
    sort_alike(packing, &mut assignment, alike);
    Ok(assignment)
}

/// Items with the same caps can change places freely.
fn sort_alike(packing: &Packing, assignment: &mut [usize], alike: &[usize]) {
    let mut batches = Vec::new();
    for items in alike.chunk_by(|&a, &b| packing.caps_of(a) == packing.caps_of(b)) {
        batches.clear();
        batches.extend(items.iter().map(|&item| assignment[item]));
        batches.sort_unstable();
        for (&item, &batch) in items.iter().zip(&batches) {
            assignment[item] = batch;
        }
    }
}

fn batches_of(assignment: &[usize]) -> Vec<Vec<usize>> {
    let mut batches = vec![Vec::new(); batch_count(assignment)];
    for (item, &batch) in assignment.iter().enumerate() {
        batches[batch].push(item);
    }
    batches
}
