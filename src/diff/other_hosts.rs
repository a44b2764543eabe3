//! The hosts that a limit or a playbook leaves out. A value that the diff would show may have gone into a vault of theirs.

use std::mem;

use super::causes::Tracer;
use super::collector::Collector;
use super::encrypted::{LockedChange, LockedFiles};
use super::groups::compare_groups;
use super::inventories::compare_inventories;
use super::meaning::{holds_secret, same_meaning};
use super::moved_secrets::MovedSecrets;
use super::pairing::{Pairing, on_both};
use super::spec::DiffSpec;
use crate::diagnostics::Result;
use crate::inventory::Inventory;
use crate::limits::Budget;
use crate::value::{MaybeSecret, Value};

/// Compares all hosts, and keeps nothing of that but what must be hidden.
pub fn note_secrets_of_all_hosts(
    inventories: [&Inventory; 2],
    moved_secrets: &mut MovedSecrets,
    budget: &Budget,
    compare_variables: impl FnOnce(&mut Tracer, &mut Collector) -> Result<()>,
) -> Result<()> {
    let everyone = Pairing::new(inventories, None, budget)?;
    let mut collector = Collector::new(&everyone, budget);
    let changed_groups = compare_groups(&mut collector)?;

    collector.moved_secrets = mem::take(moved_secrets);
    let outcome = compare_variables(&mut Tracer::new(&changed_groups, false), &mut collector);
    *moved_secrets = collector.moved_secrets;
    match outcome {
        // Nobody asked about those hosts, so a fault of theirs does not fail the diff.
        Err(error) if error.is_fault_of_input() => {
            moved_secrets.note_failed_search();
            Ok(())
        }
        outcome => outcome,
    }
}

/// Takes note of what the inventories of a play keep secret for any host, whether the play runs on it or not.
pub fn note_secrets_of_inventories(
    inventories: [&Inventory; 2],
    moved_secrets: &mut MovedSecrets,
    budget: &Budget,
) -> Result<()> {
    if has_other_secrets(inventories) {
        return note_secrets_of_all_hosts(
            inventories,
            moved_secrets,
            budget,
            |tracer, collector| compare_inventories(&DiffSpec::default(), tracer, collector),
        );
    }
    on_both(|side| moved_secrets.note_inventory(side, inventories[side].view(), budget))?;
    Ok(())
}

/// Whether anything may have gone into a vault, or come out of one.
fn has_other_secrets(inventories: [&Inventory; 2]) -> bool {
    let locked = inventories.map(|inventory| LockedFiles::new(inventory).all());
    let [mut before, mut after] = inventories.map(|inventory| {
        let values = inventory.view().written_values();
        values.filter(|value| holds_secret(value))
    });
    let is_kept = |value: &MaybeSecret<Value>| {
        after
            .next()
            .is_some_and(|other| value.test_with(other, same_meaning))
    };
    LockedChange::between(&locked) != LockedChange::None
        || !before.all(is_kept)
        || after.next().is_some()
}
