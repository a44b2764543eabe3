//! Files that could not be decrypted. All that can be compared is their bytes.

use foldhash::HashMap;

use super::changes::EncryptedChange;
use super::collector::Collector;
use super::pairing::{AFTER, BEFORE, TASK};
use crate::diagnostics::{Place, Result, WarningCode};
use crate::ids::HostId;
use crate::inventory::{AncestorWalker, Inventory};
use crate::vars::Target;

/// The name of a file, and its digest.
pub type LockedFile<'a> = (&'a str, u128);

/// Finds the locked vars files that apply to a host.
pub struct LockedFiles<'a> {
    inventory: &'a Inventory,
    by_target: HashMap<Target, Vec<LockedFile<'a>>>,
    walker: AncestorWalker<'a>,
}

impl<'a> LockedFiles<'a> {
    pub fn new(inventory: &'a Inventory) -> Self {
        let mut by_target = HashMap::<_, Vec<_>>::default();
        for locked in &inventory.locked {
            by_target
                .entry(locked.target)
                .or_default()
                .extend(locked.error.file().zip(locked.digest));
        }
        Self {
            inventory,
            by_target,
            walker: AncestorWalker::new(&inventory.graph),
        }
    }

    pub fn of(&mut self, host: HostId) -> Vec<LockedFile<'a>> {
        if self.by_target.is_empty() {
            return Vec::new();
        }
        let groups = self
            .walker
            .with_ancestors(self.inventory.graph.groups_of(host));
        let targets = groups
            .iter()
            .copied()
            .map(Target::Group)
            .chain([Target::Host(host)]);
        targets
            .filter_map(|target| self.by_target.get(&target))
            .flatten()
            .copied()
            .collect()
    }
}

/// Counts each of the `files` of a host that the other side lacks as a change.
pub fn compare_locked(
    collector: &mut Collector,
    host: HostId,
    files: &[Vec<LockedFile>; 2],
) -> Result<()> {
    let (pairing, budget) = (collector.pairing, collector.budget);
    budget.work(
        (1 + files[BEFORE].len()) * files[AFTER].len() + files[BEFORE].len(),
        TASK,
    )?;
    let only_on = |side: usize| {
        files[side]
            .iter()
            .filter(move |(_, digest)| files[1 - side].iter().all(|(_, other)| other != digest))
    };
    for &(source, _) in only_on(AFTER).chain(only_on(BEFORE)) {
        collector.is_affected[host] = true;
        let changes = &mut collector.diff.encrypted;
        budget.work(changes.len(), TASK)?;
        let place = changes
            .iter()
            .rposition(|change| change.source == source)
            .unwrap_or(changes.len());
        if place == changes.len() {
            budget.push(
                changes,
                EncryptedChange {
                    source: source.to_owned(),
                    hosts: Vec::new(),
                },
            )?;
            let msg = format_args!(
                "this differs and could not be decrypted, so it counts as a change for all its hosts"
            );
            collector
                .diff
                .warnings
                .add(WarningCode::EncryptedChanged, Place::file(source), msg);
        }
        let hosts = &mut changes[place].hosts;
        if hosts
            .last()
            .is_none_or(|last| last != pairing.inventories[AFTER].host_name(host))
        {
            pairing.push_name(hosts, AFTER, host, budget)?;
        }
    }
    Ok(())
}
