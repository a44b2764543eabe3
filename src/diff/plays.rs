//! Compares the variables that the plays of two playbooks see.

use std::collections::hash_map::Entry;
use std::mem;
use std::rc::Rc;

use foldhash::HashMap;
use smol_str::SmolStr;

use super::causes::Tracer;
use super::changes::VariableChange;
use super::collector::Collector;
use super::comparer::Comparer;
use super::encrypted::{LockedChange, LockedFile, LockedFiles, compare_locked};
use super::groups::compare_members;
use super::inner::Inside;
use super::likeness::Likeness;
use super::pairing::{AFTER, BEFORE, TASK, on_both};
use super::screening::Screening;
use crate::diagnostics::Result;
use crate::ids::{HostId, IdVec};
use crate::inventory::{Inventory, InventoryWorld, LOCALHOST_NAMES};
use crate::limits::Budget;
use crate::playbook::{PreparedPlay, Scope, Session};
use crate::template::Prepared;

/// A play before the change and after it. One side may lack it.
type PlayPair<'p> = [Option<&'p PreparedPlay>; 2];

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
    let pairs = pair_plays(plays, collector.budget)?;
    let mut shortcuts = Shortcuts::new(&pairs, collector)?;
    for pair in pairs {
        let name = pair[AFTER].or(pair[BEFORE]).map_or("", |play| &play.name);
        let hosts = hosts_of_both(pair, collector)?;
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
                &mut shortcuts,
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
) -> Result<Vec<PlayPair<'p>>> {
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

fn hosts_of_both(pair: PlayPair, collector: &Collector) -> Result<[Option<Vec<HostId>>; 2]> {
    let inventories = collector.pairing.inventories;
    let hosts =
        [BEFORE, AFTER].map(|side| pair[side].map(|play| hosts_of(play, inventories[side])));
    let count: usize = hosts.iter().flatten().map(Vec::len).sum();
    collector.budget.work(4 * count, TASK)?;
    Ok(hosts)
}

/// All that spares evaluating every template for every host in every play.
struct Shortcuts<'b> {
    screening: Screening<'b>,
    likeness: Likeness<'b>,
    prepared: [Prepared; 2],
}

impl<'b> Shortcuts<'b> {
    fn new(pairs: &[PlayPair], collector: &Collector<'b>) -> Result<Self> {
        let (pairing, budget) = (collector.pairing, collector.budget);
        let (mut screening, mut likeness) = (
            Screening::new(pairing, budget),
            Likeness::new(pairing, budget),
        );
        let twins = pairs
            .iter()
            .filter_map(|pair| pair[AFTER].and(pair[BEFORE]));
        let keeps_order = twins.is_sorted_by_key(|play| play.position);
        for &pair @ [before, after] in pairs {
            let [hosts_before, hosts_after] =
                hosts_of_both(pair, collector)?.map(Option::unwrap_or_default);
            let twins: Vec<_> = hosts_before
                .into_iter()
                .filter_map(|host| pairing.twin(BEFORE, host))
                .collect();
            let hosts = [&twins[..], &hosts_after];
            for side in [BEFORE, AFTER] {
                if let Some(play) = pair[side] {
                    likeness.note_tasks(play, hosts[side])?;
                }
            }
            if keeps_order {
                screening.note_tasks(pair, hosts)?;
            } else {
                // A play may come before another on one side only.
                screening.note_tasks([before, None], hosts)?;
                screening.note_tasks([None, after], hosts)?;
            }
        }
        Ok(Self {
            screening,
            likeness,
            prepared: Default::default(),
        })
    }
}

fn compare_play(
    sessions: &[Session; 2],
    plays: [&PreparedPlay; 2],
    hosts: [&[HostId]; 2],
    shortcuts: &mut Shortcuts,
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
    let mut insides = HashMap::default();
    // Even with no host, so that a broken file is refused.
    insides.insert(Vec::new(), Inside::new(sessions, plays, &[])?);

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
    let views = inventory_worlds.each_ref().map(InventoryWorld::view);
    let mut screening = shortcuts.screening.begin_play(plays, views, &pairs)?;
    let mut likeness = shortcuts.likeness.begin_play(plays, views)?;
    for pair in pairs {
        let stacks =
            on_both(|side| viewpoints[side].stack(&inventory_worlds[side], Some(pair[side])))?;
        let worlds = [BEFORE, AFTER].map(|side| {
            viewpoints[side].world(&stacks[side], &inventory_worlds[side], Some(pair[side]))
        });
        let names = screening.names(worlds.each_ref(), pair)?;
        let unnamed_files = stacks.iter().flat_map(|stack| stack.unnamed_files.clone());
        let Inside {
            edits,
            secrets,
            unread,
        } = match insides.entry(unnamed_files.collect()) {
            Entry::Occupied(known) => &*known.into_mut(),
            Entry::Vacant(place) => {
                let inside = Inside::new(sessions, plays, place.key())?;
                place.insert(inside)
            }
        };
        let files = [BEFORE, AFTER].map(|side| {
            let of_play = stacks[side]
                .unread
                .iter()
                .chain(&unread[side])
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
        let mut comparer = Comparer::new(
            worlds.each_ref(),
            mem::take(&mut shortcuts.prepared),
            budget,
        );
        (comparer.locked_anywhere, comparer.locked_on_host) =
            (locked_anywhere, LockedChange::between(&files));
        comparer.inner_secrets = Some(secrets);
        comparer.suspects = Some(&names);
        let kind = likeness.kind_of(comparer.worlds, pair, comparer.locked_on_host)?;
        for name in &names {
            let compare = || {
                tracer.compare(
                    &mut comparer,
                    [Scope::Play; 2],
                    Some(&play),
                    name,
                    collector,
                )
            };
            if let Some(place) = likeness.once(kind, name, compare)? {
                collector.add_host(place, pair[AFTER])?;
            }
        }
        let has_locked_change = comparer.locked_on_host != LockedChange::None;
        for edit in edits {
            let hides_values = has_locked_change || secrets.contains(&edit.name);
            if let Some(change) = edit.change_in(comparer.worlds, hides_values)? {
                let play = Some(play.clone());
                let place = collector.place_of(VariableChange { play, ..change })?;
                collector.add_host(place, pair[AFTER])?;
            }
        }
        shortcuts.prepared = comparer.into_prepared();
        compare_locked(collector, pair[AFTER], &files)?;
    }
    Ok(())
}
