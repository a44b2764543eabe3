//! Compares the variables that the plays of two playbooks see.

use std::rc::Rc;

use smol_str::SmolStr;

use super::causes::Tracer;
use super::changes::VariableChange;
use super::collector::Collector;
use super::comparer::Comparer;
use super::encrypted::{LockedChange, LockedFile, LockedFiles, compare_locked};
use super::groups::compare_members;
use super::inner::{inner_edits, inner_secrets};
use super::pairing::{AFTER, BEFORE, TASK, on_both};
use crate::diagnostics::Result;
use crate::ids::{HostId, IdVec};
use crate::inventory::{Inventory, InventoryWorld, LOCALHOST_NAMES};
use crate::limits::Budget;
use crate::playbook::{PreparedPlay, Scope, Session};

/// The hosts and groups of both sides. If a play on either runs on localhost, both have one.
pub fn inventories_of_plays(
    sessions: &[Session; 2],
    plays: &[Vec<PreparedPlay>; 2],
) -> Result<[Rc<Inventory>; 2]> {
    // Ansible calls it by the name that is used first.
    let names = plays.each_ref().map(|plays| {
        let mut hosts = plays
            .iter()
            .filter_map(|play| play.hosts.at_most())
            .flatten();
        hosts.find(|name| LOCALHOST_NAMES.contains(&name.as_str()))
    });
    on_both(|side| {
        let inventories = &sessions[side].inventories;
        match names[side].or(names[1 - side]) {
            Some(name) => inventories.bare_with_localhost(name),
            None => Ok(inventories.bare.clone()),
        }
    })
}

pub fn compare_playbooks(
    sessions: &[Session; 2],
    plays: &[Vec<PreparedPlay>; 2],
    tracer: &mut Tracer,
    collector: &mut Collector,
) -> Result<()> {
    for pair in pair_plays(plays, collector.budget)? {
        let name = pair[AFTER].or(pair[BEFORE]).map_or("", |play| &play.name);
        let hosts = [BEFORE, AFTER]
            .map(|side| pair[side].map(|play| hosts_of(play, collector.pairing.inventories[side])));
        collector.budget.work(
            hosts.iter().flatten().map(|hosts| 4 * hosts.len()).sum(),
            TASK,
        )?;
        if let Some(change) = compare_members(
            collector,
            name.to_owned(),
            hosts.each_ref().map(Option::as_deref),
        )? {
            collector.budget.push(&mut collector.diff.plays, change)?;
        }
        if let ([Some(before), Some(after)], [Some(hosts_before), Some(hosts_after)]) =
            (pair, &hosts)
        {
            compare_play(
                sessions,
                [before, after],
                [hosts_before, hosts_after],
                tracer,
                collector,
            )?;
        }
    }
    on_both(|side| {
        sessions[side]
            .files
            .refuse_what_broke(&sessions[1 - side].files)
    })?;
    Ok(())
}

/// Plays are the same if they have the same name, or else the same pattern. Several such are paired in order.
fn pair_plays<'p>(
    [before, after]: &'p [Vec<PreparedPlay>; 2],
    budget: &Budget,
) -> Result<Vec<[Option<&'p PreparedPlay>; 2]>> {
    budget.work(before.len().saturating_mul(2 * after.len()), TASK)?;
    let mut unpaired: Vec<_> = before.iter().map(Some).collect();
    let mut pairs: Vec<_> = after.iter().map(|play| [None, Some(play)]).collect();
    let keys: [fn(&PreparedPlay) -> &str; 2] = [|play| &play.name, |play| &play.hosts.pattern];
    for key in keys {
        for [twin, play] in pairs.iter_mut().filter(|[twin, _]| twin.is_none()) {
            *twin = unpaired
                .iter_mut()
                .find_map(|other| other.take_if(|other| Some(key(other)) == play.map(key)));
        }
    }
    pairs.extend(
        unpaired
            .into_iter()
            .flatten()
            .map(|play| [Some(play), None]),
    );
    Ok(pairs)
}

/// Where they are not known, all that it may run on.
fn hosts_of(play: &PreparedPlay, inventory: &Inventory) -> Vec<HostId> {
    match play.hosts.at_most() {
        Some(names) => names
            .iter()
            .filter_map(|name| inventory.graph.find_host(name))
            .collect(),
        None => inventory.graph.listed_hosts().collect(),
    }
}

fn compare_play(
    sessions: &[Session; 2],
    plays: [&PreparedPlay; 2],
    hosts: [&[HostId]; 2],
    tracer: &mut Tracer,
    collector: &mut Collector,
) -> Result<()> {
    let (pairing, budget) = (collector.pairing, collector.budget);
    tracer.begin_play();
    // These have the same hosts under the same ids as those of the pairing.
    let inventories = on_both(|side| {
        let graph = &pairing.inventories[side].graph;
        let localhost = graph
            .implicit_localhost
            .map_or(LOCALHOST_NAMES[0], |host| &graph.host_names[host]);
        sessions[side]
            .inventories
            .with_vars_for(&plays[side].read.directory, Some(localhost))
    })?;
    sessions[AFTER]
        .files
        .absorb(inventories[AFTER].warnings())?;
    let inventory_worlds = on_both(|side| {
        Ok(
            InventoryWorld::new(&inventories[side], inventories[side].view(), budget)?
                .skipping_locked(true),
        )
    })?;
    let viewpoints = [BEFORE, AFTER].map(|side| plays[side].viewpoint(&sessions[side]));
    let mut locked = inventories
        .each_ref()
        .map(|inventory| LockedFiles::new(inventory));
    let locked_anywhere = LockedChange::between(&locked.each_ref().map(LockedFiles::all));
    let play = SmolStr::new(&plays[AFTER].name);
    let [(inside_before, unread_before), (inside_after, unread_after)] =
        on_both(|side| plays[side].read.inner.read(&sessions[side]))?;
    let edits = inner_edits([&inside_before, &inside_after], budget)?;
    let secrets = inner_secrets([&inside_before, &inside_after]);
    let unread_inside = [unread_before, unread_after];

    let mut ran_before = IdVec::filled(false, pairing.inventories[BEFORE].graph.host_names.len());
    for &host in hosts[BEFORE] {
        ran_before[host] = true;
    }
    let twins = hosts[AFTER]
        .iter()
        .filter_map(|&host| Some([pairing.twin(AFTER, host)?, host]));
    let mut pairs: Vec<_> = twins
        .filter(|&[before, after]| ran_before[before] && pairing.is_in_question(AFTER, after))
        .collect();
    pairs.sort_unstable_by_key(|pair| pair[AFTER]);
    for pair in pairs {
        let stacks =
            on_both(|side| viewpoints[side].stack(&inventory_worlds[side], Some(pair[side])))?;
        let worlds = [BEFORE, AFTER].map(|side| {
            viewpoints[side].world(&stacks[side], &inventory_worlds[side], Some(pair[side]))
        });
        let names = on_both(|side| worlds[side].names(pair[side]))?;
        let only_before = names[BEFORE]
            .iter()
            .filter(|name| names[AFTER].find(name).is_none());
        let files = [BEFORE, AFTER].map(|side| {
            let of_play = stacks[side]
                .unread
                .iter()
                .chain(&unread_inside[side])
                .filter_map(|name| {
                    Some((
                        name.as_str(),
                        sessions[side].files.tree.digest_of_locked(name)?,
                    ))
                });
            of_play
                .chain(locked[side].of(pair[side]))
                .collect::<Vec<LockedFile>>()
        });
        let mut comparer = Comparer::new(worlds.each_ref(), budget);
        (comparer.locked_anywhere, comparer.locked_on_host) =
            (locked_anywhere, LockedChange::between(&files));
        comparer.inner_secrets = Some(&secrets);
        for name in names[AFTER].iter().chain(only_before) {
            tracer.compare(
                &mut comparer,
                [Scope::Play; 2],
                (pair[AFTER], Some(&play)),
                name,
                collector,
            )?;
        }
        let has_locked_change = comparer.locked_on_host != LockedChange::None;
        for edit in &edits {
            let hides_values = has_locked_change || secrets.contains(&edit.name);
            if let Some(change) = edit.change_in(comparer.worlds, hides_values)? {
                collector.add(
                    pair[AFTER],
                    VariableChange {
                        play: Some(play.clone()),
                        ..change
                    },
                )?;
            }
        }
        compare_locked(collector, pair[AFTER], &files)?;
    }
    Ok(())
}
