//! Files that could not be decrypted. All that can be compared is their bytes.

use std::collections::BTreeSet;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::changes::EncryptedChange;
use super::collector::Collector;
use super::pairing::{AFTER, BEFORE, TASK};
use crate::diagnostics::{Place, Result, WarningCode};
use crate::ids::HostId;
use crate::inventory::{AncestorWalker, Inventory};
use crate::playbook::Session;
use crate::project::VARS_DIRECTORIES;
use crate::vars::Target;

/// The name of a file, and its digest.
pub type LockedFile<'a> = (&'a str, u128);

/// What has become of some locked files. The later ones hide more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LockedChange {
    None,
    /// A secret may have gone into one, or come out of it.
    Edited,
    /// One side has more of them, so the other may hold one's secrets in the clear.
    AddedOrRemoved,
}

impl LockedChange {
    pub fn between(files: &[Vec<LockedFile>; 2]) -> Self {
        let digests = files.each_ref().map(|files| {
            files
                .iter()
                .map(|&(_, digest)| digest)
                .collect::<BTreeSet<_>>()
        });
        if digests[BEFORE].len() != digests[AFTER].len() {
            Self::AddedOrRemoved
        } else if digests[BEFORE] != digests[AFTER] {
            Self::Edited
        } else {
            Self::None
        }
    }
}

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
            let file = locked.error.file().zip(locked.digest);
            // Its place decides what it beats, so one that has moved differs.
            let placed = file.map(|(name, digest)| {
                (
                    name,
                    digest ^ xxh3_128(from_vars_directory(name).as_bytes()),
                )
            });
            by_target.entry(locked.target).or_default().extend(placed);
        }
        Self {
            inventory,
            by_target,
            walker: AncestorWalker::new(&inventory.graph),
        }
    }

    pub fn all(&self) -> Vec<LockedFile<'a>> {
        self.by_target.values().flatten().copied().collect()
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

/// Those of the files called `names` that a playbook's reader could not decrypt.
pub fn locked_among<'n>(
    names: impl Iterator<Item = &'n String>,
    session: &Session,
) -> impl Iterator<Item = LockedFile<'n>> {
    names.filter_map(|name| Some((name.as_str(), session.files.tree.digest_of_locked(name)?)))
}

/// The end of a path, from `group_vars` or `host_vars` on. The start differs where two directories are compared.
fn from_vars_directory(name: &str) -> &str {
    let starts = VARS_DIRECTORIES.map(|directory| name.rfind(&format!("{directory}/")));
    &name[starts.into_iter().max().flatten().unwrap_or(0)..]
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
                "this differs or has moved, and could not be decrypted, so it counts as a change for all its hosts"
            );
            collector
                .diff
                .warnings
                .add(WarningCode::EncryptedChanged, Place::file(source), msg);
        }
        // An edited file is on both sides, and each play of a host comes by it again.
        if collector.listed_as_locked.insert((place, host)) {
            budget.keep(2 * size_of::<(usize, HostId)>())?;
            pairing.push_name(&mut changes[place].hosts, AFTER, host, budget)?;
        }
    }
    Ok(())
}
