//! How the hosts of groups and plays differ.

use foldhash::HashSet;

use super::changes::{MembershipChange, Presence};
use super::collector::Collector;
use super::pairing::{AFTER, BEFORE, TASK};
use crate::diagnostics::Result;
use crate::ids::HostId;
use crate::inventory::HostWalker;

/// Records the groups that differ. Returns the names of all that do for a template, whatever hosts are in question.
pub fn compare_groups<'a>(collector: &mut Collector<'a>) -> Result<HashSet<&'a str>> {
    let (pairing, budget) = (collector.pairing, collector.budget);
    let [before, after] = pairing.inventories;
    let only_before = before
        .groups()
        .filter(|(_, name)| after.group(name).is_none());
    let [mut walker_before, mut walker_after] = pairing
        .inventories
        .map(|inventory| HostWalker::new(&inventory.graph));
    let mut changed = HashSet::default();
    for (_, name) in after.groups().chain(only_before) {
        let lists = [
            before
                .group(name)
                .map(|group| walker_before.hosts_of(group, budget))
                .transpose()?,
            after
                .group(name)
                .map(|group| walker_after.hosts_of(group, budget))
                .transpose()?,
        ];
        if let [Some(before), Some(after)] = lists
            && before
                .iter()
                .map(|&host| pairing.twin(BEFORE, host))
                .eq(after.iter().copied().map(Some))
        {
            continue;
        }
        changed.insert(name);
        // The keys of a reply must differ.
        let shown = match pairing.is_sensitive(name) {
            true => format!("(sensitive {})", collector.diff.groups.len() + 1),
            false => name.to_owned(),
        };
        let change = compare_members(collector, shown, lists)?;
        if let Some(change) = change.filter(|change| name != "all" || change.is_reordered) {
            budget.push(&mut collector.diff.groups, change)?;
        }
    }
    Ok(changed)
}

/// `None` if nothing differs for the hosts in question. Those that come or go are affected.
pub fn compare_members(
    collector: &mut Collector,
    name: String,
    lists: [Option<&[HostId]>; 2],
) -> Result<Option<MembershipChange>> {
    let (pairing, budget) = (collector.pairing, collector.budget);
    let presence = match lists {
        [None, _] => Presence::Created,
        [_, None] => Presence::Deleted,
        _ => Presence::Both,
    };
    let lists = lists.map(Option::unwrap_or_default);
    budget.work(8 * (lists[BEFORE].len() + lists[AFTER].len()), TASK)?;
    let members = lists.map(|list| list.iter().copied().collect::<HashSet<_>>());
    let mut only_on = [Vec::new(), Vec::new()];
    // Both by their ids after the change.
    let mut staying = [Vec::new(), Vec::new()];
    for side in [BEFORE, AFTER] {
        for &host in lists[side]
            .iter()
            .filter(|&&host| pairing.is_in_question(side, host))
        {
            let twin = pairing.twin(side, host);
            let after = if side == AFTER { Some(host) } else { twin };
            if twin.is_some_and(|twin| members[1 - side].contains(&twin)) {
                staying[side].push(after);
                continue;
            }
            pairing.push_name(&mut only_on[side], side, host, budget)?;
            if let Some(after) = after {
                collector.is_affected[after] = true;
            }
        }
    }
    let [removed, added] = only_on;
    let is_reordered = staying[BEFORE] != staying[AFTER];
    let is_empty_on_one_side =
        presence != Presence::Both && lists.iter().all(|list| list.is_empty());
    let differs = is_reordered || is_empty_on_one_side || !added.is_empty() || !removed.is_empty();
    Ok(differs.then_some(MembershipChange {
        name,
        presence,
        added,
        removed,
        is_reordered,
    }))
}
