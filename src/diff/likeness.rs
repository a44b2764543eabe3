//! Compares a variable once for all the hosts of a play that are alike.
//!
//! Hosts are of one kind if they have the same groups and sets of variables, and have run the same plays. All that
//! tells them apart is their names and their own variables, so whatever leads to neither is the same for them all.

use std::collections::hash_map::Entry;
use std::path::PathBuf;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use smol_str::SmolStr;

use super::collector::ChangePlace;
use super::dependents::Dependents;
use super::encrypted::LockedChange;
use super::inner::Inside;
use super::pairing::{AFTER, BEFORE, Pairing, TASK, on_both};
use crate::cache::BoundedCache;
use crate::diagnostics::Result;
use crate::ids::{GroupId, HostId, IdVec};
use crate::inventory::VarsView;
use crate::limits::{Budget, Reservation};
use crate::playbook::{Affected, PlayWorld, PreparedPlay, VarSet};

/// The words through which a template can tell one host from another, besides the hosts' own variables.
const OF_ONE_HOST: [&str; 5] = [
    "group_names",
    "inventory_dir",
    "inventory_file",
    "inventory_hostname",
    "inventory_hostname_short",
];

/// What holds for all the plays of two playbooks.
pub struct Likeness<'b> {
    /// By the ids after the change. Hosts with the same number have run the same plays that set variables.
    histories: IdVec<HostId, usize>,
    history_count: usize,
    /// The hosts whose variables a task sets by their names.
    singled_out: HashSet<SmolStr>,
    personal_by_directories: HashMap<[PathBuf; 2], Dependents<'b>>,
    budget: &'b Budget,
}

impl<'b> Likeness<'b> {
    pub fn new(pairing: &Pairing, budget: &'b Budget) -> Self {
        Self {
            histories: IdVec::filled(0, pairing.inventories[AFTER].graph.host_names.len()),
            history_count: 1,
            singled_out: HashSet::default(),
            personal_by_directories: HashMap::default(),
            budget,
        }
    }

    /// Takes note of what a play of either side leaves to the later ones. `hosts` have the ids after the change.
    pub fn note_tasks(&mut self, play: &PreparedPlay, hosts: &[HostId]) -> Result<()> {
        let mut sets_on_own_hosts = false;
        for effect in play.lasting_effects() {
            match effect.hosts {
                Affected::OfThePlay => sets_on_own_hosts = true,
                Affected::Named(host) => _ = self.singled_out.insert(host),
                Affected::Any => {}
            }
        }
        if sets_on_own_hosts {
            self.budget.work(4 * hosts.len(), TASK)?;
            let mut renumbered = HashMap::default();
            for &host in hosts {
                let next = self.history_count + renumbered.len();
                self.histories[host] = *renumbered.entry(self.histories[host]).or_insert(next);
            }
            self.history_count += renumbered.len();
        }
        Ok(())
    }

    /// `views` are of the inventories that `plays` see.
    pub fn begin_play<'l>(
        &'l mut self,
        plays: [&PreparedPlay; 2],
        views: [VarsView; 2],
    ) -> Result<PlayLikeness<'l, 'b>> {
        /// In comparisons: a few megabytes.
        const ROOM_FOR_RESULTS: usize = 100_000;
        let directories = plays.map(|play| play.read.directory.clone());
        let personal = match self.personal_by_directories.entry(directories) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(personal_variables(views, self.budget)?),
        };
        Ok(PlayLikeness {
            personal: personal.copy()?,
            histories: &self.histories,
            singled_out: &self.singled_out,
            noted_sets: HashMap::default(),
            kinds: HashMap::default(),
            results: BoundedCache::new(ROOM_FOR_RESULTS),
            memory: self.budget.empty_reservation(),
            budget: self.budget,
        })
    }
}

fn personal_variables<'b>(views: [VarsView; 2], budget: &'b Budget) -> Result<Dependents<'b>> {
    let mut personal = Dependents::of(&OF_ONE_HOST, budget);
    for view @ VarsView {
        graph, variables, ..
    } in views
    {
        let mut is_set_on_a_host = IdVec::filled(false, variables.keys.len());
        for definition in graph.host_targets().flat_map(|host| variables.of(host)) {
            is_set_on_a_host[definition.key] = true;
        }
        for key in variables.keys.ids().filter(|&key| is_set_on_a_host[key]) {
            personal.add(&variables.keys[key])?;
        }
        personal.note_inventory(view)?;
    }
    Ok(personal)
}

/// What holds for the hosts of one play.
pub struct PlayLikeness<'l, 'b> {
    /// The variables that may differ between hosts of one kind.
    personal: Dependents<'b>,
    histories: &'l IdVec<HostId, usize>,
    singled_out: &'l HashSet<SmolStr>,
    /// By their addresses, which they keep from being used again.
    noted_sets: HashMap<*const VarSet, Rc<VarSet>>,
    kinds: HashMap<Traits, Kind>,
    /// `None` for a variable that is the same on both sides.
    results: BoundedCache<(Kind, SmolStr), Option<ChangePlace>>,
    memory: Reservation<'b>,
    budget: &'b Budget,
}

/// Stands for the hosts that have the same [`Traits`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kind(usize);

#[derive(PartialEq, Eq, Hash)]
struct Traits {
    history: usize,
    locked_change: LockedChange,
    sides: [SideTraits; 2],
}

#[derive(PartialEq, Eq, Hash)]
struct SideTraits {
    groups: Vec<GroupId>,
    is_locked: bool,
    sets: Vec<*const VarSet>,
    unread: Vec<String>,
    unnamed_files: Vec<String>,
}

impl PlayLikeness<'_, '_> {
    /// `None` for a host that is like no other.
    pub fn kind_of(
        &mut self,
        worlds: [&PlayWorld; 2],
        pair: [HostId; 2],
        locked_change: LockedChange,
    ) -> Result<Option<Kind>> {
        let is_unique = |side: usize| {
            let VarsView {
                graph, variables, ..
            } = worlds[side].inventory_world.view();
            variables.has_unknowns
                || graph.localhost() == Some(pair[side])
                || self.singled_out.contains(&graph.host_names[pair[side]])
        };
        if is_unique(BEFORE) || is_unique(AFTER) {
            return Ok(None);
        }
        let traits = Traits {
            history: self.histories[pair[AFTER]],
            locked_change,
            sides: on_both(|side| self.side_traits(worlds[side], pair[side]))?,
        };
        let next = Kind(self.kinds.len());
        let items = traits
            .sides
            .iter()
            .map(|side| side.groups.len() + side.sets.len());
        let items: usize = items.sum();
        self.budget.work(64 + 2 * items, TASK)?;
        let kind = *self.kinds.entry(traits).or_insert(next);
        if kind == next {
            self.memory.add(2 * size_of::<Traits>() + 8 * items)?;
        }
        Ok(Some(kind))
    }

    fn side_traits(&mut self, world: &PlayWorld, host: HostId) -> Result<SideTraits> {
        let stack = world.stack;
        let mut sets = Vec::new();
        let all_sets = stack.below.iter().chain(stack.above_and_extra());
        for set in all_sets.filter(|set| !set.is_empty()) {
            sets.push(Rc::as_ptr(set));
            if self
                .noted_sets
                .insert(Rc::as_ptr(set), set.clone())
                .is_none()
            {
                for (name, slot) in set.iter() {
                    if let Ok(value) = &slot.held {
                        self.personal.note_definition(name, value)?;
                    }
                }
            }
        }
        Ok(SideTraits {
            groups: world.inventory_world.view().graph.groups_of(host).to_vec(),
            is_locked: world.inventory_world.is_locked(host)?,
            sets,
            unread: stack.unread.clone(),
            unnamed_files: stack.unnamed_files.clone(),
        })
    }

    /// What a task would make a variable from decides whether it is hidden, and may differ by host.
    pub fn note_inside(&mut self, inside: &Inside) -> Result<()> {
        for (name, inputs) in &inside.inputs {
            self.personal
                .note_reader(name, inputs.iter().map(SmolStr::as_str))?;
        }
        Ok(())
    }

    /// What `compare` gives for the variable `name`, or what it gave for another host of this kind.
    pub fn once(
        &mut self,
        kind: Option<Kind>,
        name: &SmolStr,
        compare: impl FnOnce() -> Result<Option<ChangePlace>>,
    ) -> Result<Option<ChangePlace>> {
        self.budget.work(16, TASK)?;
        let Some(kind) = kind.filter(|_| !self.personal.contains(name)) else {
            return compare();
        };
        let key = (kind, name.clone());
        if let Some(&result) = self.results.get(&key) {
            return Ok(result);
        }
        let result = compare()?;
        self.results.insert(key, result, 1);
        Ok(result)
    }
}
