//! Compares the variables that one play gives each of its hosts.

use std::collections::hash_map::Entry;
use std::mem;
use std::path::PathBuf;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use smol_str::SmolStr;

use super::causes::Tracer;
use super::changes::VariableChange;
use super::collector::Collector;
use super::comparer::Comparer;
use super::encrypted::{LockedChange, LockedFile, LockedFiles, compare_locked, locked_among};
use super::inner::Inside;
use super::likeness::{Likeness, PlayLikeness};
use super::other_hosts::note_secrets_of_inventories;
use super::pairing::{AFTER, BEFORE, Pairing, on_both};
use super::screening::{PlayScreening, Screening};
use super::secrecy::is_secret_inside;
use crate::diagnostics::Result;
use crate::ids::{HostId, IdVec};
use crate::inventory::{Inventory, InventoryWorld, LOCALHOST_NAMES};
use crate::playbook::{PreparedPlay, Scope, Session};
use crate::template::Prepared;

/// All that spares evaluating every template for every host in every play.
pub struct Shortcuts<'b> {
    pub screening: Screening<'b>,
    pub likeness: Likeness<'b>,
    pub prepared: [Prepared; 2],
    /// The playbook directories whose secrets have been noted.
    pub noted_directories: HashSet<[PathBuf; 2]>,
}

/// A play that both sides have.
pub struct PairedPlay<'p> {
    /// As far as it may be shown.
    pub name: &'p str,
    pub sides: [&'p PreparedPlay; 2],
    pub hosts: [&'p [HostId]; 2],
    /// The imported playbooks that could not be decrypted, and that any of its values may have moved to.
    pub locked_playbooks: &'p [Vec<LockedFile<'p>>; 2],
}

pub fn compare_variables(
    sessions: &[Session; 2],
    play: &PairedPlay,
    shortcuts: &mut Shortcuts,
    tracer: &mut Tracer,
    collector: &mut Collector,
) -> Result<()> {
    let (pairing, budget, plays) = (collector.pairing, collector.budget, play.sides);
    let inventories =
        on_both(|side| inventory_of(&sessions[side], plays[side], pairing.inventories[side]))?;
    sessions[AFTER]
        .files
        .absorb(inventories[AFTER].warnings())?;
    let views = inventories.each_ref().map(|inventory| inventory.view());
    let locked = inventories
        .each_ref()
        .map(|inventory| LockedFiles::new(inventory));
    if shortcuts
        .noted_directories
        .insert(plays.map(|play| play.read.directory.clone()))
    {
        let inventories = inventories.each_ref().map(|inventory| &**inventory);
        note_secrets_of_inventories(inventories, &mut collector.moved_secrets, budget)?;
    }
    let pairs = common_hosts(play.hosts, pairing);
    let mut comparison = PlayComparison {
        sessions,
        plays,
        name: SmolStr::new(play.name),
        locked_playbooks: play.locked_playbooks,
        inventory_worlds: on_both(|side| {
            Ok(InventoryWorld::new(&inventories[side], views[side], budget)?.skipping_locked(true))
        })?,
        locked_anywhere: LockedChange::between(&locked.each_ref().map(LockedFiles::all)),
        locked,
        insides: HashMap::default(),
        screening: shortcuts.screening.begin_play(plays, views, &pairs)?,
        likeness: shortcuts.likeness.begin_play(plays, views)?,
        prepared: &mut shortcuts.prepared,
    };
    if pairs.is_empty() {
        // A broken file is refused all the same.
        Inside::new(sessions, plays, &Default::default())?;
    }
    tracer.begin_play();
    pairs
        .into_iter()
        .try_for_each(|pair| comparison.compare_host(pair, tracer, collector))
}

/// It has the same hosts under the same ids as `paired`, and the vars files of the play's directory.
fn inventory_of(
    session: &Session,
    play: &PreparedPlay,
    paired: &Inventory,
) -> Result<Rc<Inventory>> {
    let localhost = paired.graph.implicit_localhost;
    let localhost = localhost.map_or(LOCALHOST_NAMES[0], |host| &paired.graph.host_names[host]);
    session
        .inventories
        .with_vars_for(&play.read.directory, Some(localhost))
}

/// Those in question, in the inventory's order.
fn common_hosts(hosts: [&[HostId]; 2], pairing: &Pairing) -> Vec<[HostId; 2]> {
    let mut ran_before = IdVec::filled(false, pairing.inventories[BEFORE].graph.host_names.len());
    for &host in hosts[BEFORE] {
        ran_before[host] = true;
    }
    let mut pairs: Vec<_> = hosts[AFTER]
        .iter()
        .filter_map(|&host| Some([pairing.twin(AFTER, host)?, host]))
        .filter(|&[before, after]| ran_before[before] && pairing.is_in_question(AFTER, after))
        .collect();
    pairs.sort_unstable_by_key(|pair| pair[AFTER]);
    pairs
}

struct PlayComparison<'c, 'p, 'b> {
    sessions: &'c [Session<'p>; 2],
    plays: [&'c PreparedPlay; 2],
    name: SmolStr,
    inventory_worlds: [InventoryWorld<'c>; 2],
    locked: [LockedFiles<'c>; 2],
    locked_anywhere: LockedChange,
    locked_playbooks: &'c [Vec<LockedFile<'c>>; 2],
    /// By the names in `vars_files` that are not known for a host.
    insides: HashMap<[Vec<String>; 2], Inside>,
    screening: PlayScreening<'c, 'b>,
    likeness: PlayLikeness<'c, 'b>,
    prepared: &'c mut [Prepared; 2],
}

impl PlayComparison<'_, '_, '_> {
    fn compare_host(
        &mut self,
        pair: [HostId; 2],
        tracer: &mut Tracer,
        collector: &mut Collector,
    ) -> Result<()> {
        let (sessions, inventory_worlds) = (self.sessions, &self.inventory_worlds);
        let viewpoints = [BEFORE, AFTER].map(|side| self.plays[side].viewpoint(&sessions[side]));
        let stacks =
            on_both(|side| viewpoints[side].stack(&inventory_worlds[side], Some(pair[side])))?;
        let worlds = [BEFORE, AFTER].map(|side| {
            viewpoints[side].world(&stacks[side], &inventory_worlds[side], Some(pair[side]))
        });
        let unnamed_files = stacks.each_ref().map(|stack| stack.unnamed_files.clone());
        let inside: &Inside = match self.insides.entry(unnamed_files) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let inside = Inside::new(sessions, self.plays, place.key())?;
                self.likeness.note_inside(&inside)?;
                place.insert(inside)
            }
        };
        let locked_files = [BEFORE, AFTER].map(|side| {
            let unread = stacks[side].unread.iter().chain(&inside.unread[side]);
            locked_among(unread, &sessions[side])
                .chain(self.locked_playbooks[side].iter().copied())
                .chain(self.locked[side].of(pair[side]))
                .collect::<Vec<LockedFile>>()
        });

        let names = self.screening.names(worlds.each_ref(), pair)?;
        let mut comparer = Comparer::new(
            worlds.each_ref(),
            mem::take(self.prepared),
            collector.budget,
        );
        comparer.locked_anywhere = self.locked_anywhere;
        comparer.locked_on_host = LockedChange::between(&locked_files);
        comparer.inside = Some(inside);
        comparer.suspects = Some(&names);
        let kind = self
            .likeness
            .kind_of(comparer.worlds, pair, comparer.locked_on_host)?;
        let (scopes, play) = ([Scope::Play; 2], Some(&self.name));
        for name in &names {
            let compare = || tracer.compare(&mut comparer, scopes, play, name, collector);
            if let Some(place) = self.likeness.once(kind, name, compare)? {
                collector.add_host(place, pair[AFTER])?;
            }
        }

        for edit in &inside.edits {
            let hides_values = is_secret_inside(&mut comparer, &edit.name)?;
            if let Some(change) = edit.change_in(comparer.worlds, hides_values)? {
                let (moved_secrets, budget) = (&mut collector.moved_secrets, collector.budget);
                moved_secrets.note_secrets(edit.written(), budget)?;
                moved_secrets.note_credentials(&edit.name, edit.written(), budget)?;
                let play = play.cloned();
                let place = collector.place_of(VariableChange { play, ..change })?;
                collector.add_host(place, pair[AFTER])?;
            }
        }
        *self.prepared = comparer.into_prepared();
        compare_locked(collector, pair[AFTER], &locked_files)
    }
}
