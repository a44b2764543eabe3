//! Picks the variables of a play that are worth comparing.
//!
//! A real project has thousands of templates, and nearly every play sees them on nearly every host. A template can
//! differ only if something that it names does, so the rest are never evaluated. In doubt, a variable is picked.

use std::collections::hash_map::Entry;
use std::path::PathBuf;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use smol_str::SmolStr;

use super::dependents::Dependents;
use super::meaning::is_unchanged;
use super::pairing::{AFTER, BEFORE, Pairing, TASK, on_both};
use crate::diagnostics::Result;
use crate::ids::HostId;
use crate::inventory::{HostContests, VarsView};
use crate::limits::Budget;
use crate::playbook::{NamePattern, PlayWorld, PreparedPlay, Regrouping, Slot, Stack, VarSet};
use crate::value::Value;
use crate::vars::Contest;

/// What these words stand for is not compared here, so every template that has one is a suspect.
const NOT_COMPARED: [&str; 2] = ["group_names", "hostvars"];

/// The words through which a template gets the hosts of a group: a variable, and a lookup.
const OF_GROUPS: [&str; 2] = ["groups", "inventory_hostnames"];

/// What holds for all the plays of two playbooks.
pub struct Screening<'b> {
    /// What tasks set in one way before the change and in another after it, and the groups if they differ.
    set_otherwise: Vec<SmolStr>,
    /// Whether such a task does not spell out what it sets.
    sets_any_otherwise: bool,
    /// The hosts that run a play which sets variables on one side only, by their ids after the change.
    moved: HashSet<HostId>,
    by_directories: HashMap<[PathBuf; 2], InventorySuspects<'b>>,
    budget: &'b Budget,
}

struct InventorySuspects<'b> {
    suspects: Dependents<'b>,
    /// The hosts whose variables have been looked at, by their ids after the change.
    seen: HashSet<HostId>,
}

impl<'b> Screening<'b> {
    pub fn new(pairing: &Pairing, budget: &'b Budget) -> Self {
        let [before, after] = pairing.inventories.map(|inventory| &inventory.graph);
        let has_other_groups = !before.has_same_shape(after);
        let words = OF_GROUPS.into_iter().filter(|_| has_other_groups);
        Self {
            set_otherwise: words.map(SmolStr::new_static).collect(),
            sets_any_otherwise: false,
            moved: HashSet::default(),
            by_directories: HashMap::default(),
            budget,
        }
    }

    /// Takes note of what a play leaves to the later ones. A side may lack the play.
    /// The `hosts` of both sides have the ids after the change.
    pub fn note_tasks(
        &mut self,
        plays: [Option<&PreparedPlay>; 2],
        hosts: [&[HostId]; 2],
    ) -> Result<()> {
        let [before, after] = plays.map(|play| play.map_or(&[][..], PreparedPlay::regroupings));
        if !before
            .iter()
            .map(Regrouping::reach)
            .eq(after.iter().map(Regrouping::reach))
        {
            self.set_otherwise
                .extend(OF_GROUPS.map(SmolStr::new_static));
        }

        let effects = plays.map(|play| {
            let effects = play.into_iter().flat_map(PreparedPlay::lasting_effects);
            effects.collect::<HashSet<_>>()
        });
        self.budget
            .work(32 * (effects[BEFORE].len() + effects[AFTER].len()), TASK)?;
        for effect in effects[BEFORE].symmetric_difference(&effects[AFTER]) {
            match &effect.names {
                NamePattern::Exact(name) => {
                    self.budget.push(&mut self.set_otherwise, name.clone())?
                }
                NamePattern::Around { .. } => self.sets_any_otherwise = true,
            }
        }
        if effects[BEFORE].is_disjoint(&effects[AFTER]) {
            return Ok(());
        }
        self.budget
            .work(8 * (hosts[BEFORE].len() + hosts[AFTER].len()), TASK)?;
        let [before, after] = hosts.map(|hosts| hosts.iter().copied().collect::<HashSet<_>>());
        self.moved.extend(before.symmetric_difference(&after));
        Ok(())
    }

    /// `views` are of the inventories that `plays` see, and `pairs` are the hosts to compare.
    pub fn begin_play<'s>(
        &'s mut self,
        plays: [&PreparedPlay; 2],
        views: [VarsView; 2],
        pairs: &[[HostId; 2]],
    ) -> Result<PlayScreening<'s, 'b>> {
        let budget = self.budget;
        let mut screening = PlayScreening {
            suspects: None,
            moved: &self.moved,
            last_stacks: Default::default(),
            budget,
        };
        if self.sets_any_otherwise
            || views[BEFORE].behaviour != views[AFTER].behaviour
            || views.iter().any(|view| view.variables.has_unknowns)
        {
            return Ok(screening);
        }
        let directories = plays.map(|play| play.read.directory.clone());
        let of_inventory = match self.by_directories.entry(directories) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(InventorySuspects::new(views, budget)?),
        };
        of_inventory.look_at(views, pairs, budget)?;
        let suspects = screening.suspects.insert(of_inventory.suspects.copy()?);
        for name in &self.set_otherwise {
            suspects.add(name)?;
        }
        Ok(screening)
    }
}

impl<'b> InventorySuspects<'b> {
    fn new(views: [VarsView; 2], budget: &'b Budget) -> Result<Self> {
        let mut suspects = Dependents::of(&NOT_COMPARED, budget);
        // A definition that only the side before has makes a suspect anyway, if it counts.
        suspects.note_inventory(views[AFTER])?;
        Ok(Self {
            suspects,
            seen: HashSet::default(),
        })
    }

    /// Adds the variables that the two inventories define differently for any of `pairs`.
    fn look_at(
        &mut self,
        views: [VarsView; 2],
        pairs: &[[HostId; 2]],
        budget: &Budget,
    ) -> Result<()> {
        let is_new = |pair: &[HostId; 2]| self.seen.insert(pair[AFTER]);
        let pairs: Vec<_> = pairs.iter().copied().filter(is_new).collect();
        if pairs.is_empty() {
            return Ok(());
        }
        budget.keep(size_of_val(&pairs[..]))?;
        let [mut before, mut after] = on_both(|side| {
            let hosts: Vec<_> = pairs.iter().map(|pair| pair[side]).collect();
            HostContests::pay_for(views[side], &hosts, budget)?;
            Ok(HostContests::new(views[side]))
        })?;
        for pair in pairs {
            let contests = [before.contests(pair[BEFORE]), after.contests(pair[AFTER])];
            let mut unmatched: HashMap<_, _> = contests[BEFORE]
                .iter()
                .map(|contest| (contest.key, contest))
                .collect();
            for contest in contests[AFTER].iter() {
                let twin = unmatched.remove(contest.key);
                if !twin.is_some_and(|twin| is_same_contest(&twin, &contest, views[AFTER])) {
                    self.suspects.add(contest.key)?;
                }
            }
            for name in unmatched.into_keys() {
                self.suspects.add(name)?;
            }
        }
        Ok(())
    }
}

/// The winner's tier counts too, since it decides which tasks may override the value.
fn is_same_contest(a: &Contest, b: &Contest, view: VarsView) -> bool {
    let [won, wins] = [a, b].map(|contest| &contest.winner.definition.value);
    if !view.behaviour.merges(Some(wins)) {
        return a.winner.layer.tier == b.winner.layer.tier && is_unchanged(won, wins);
    }
    a.candidates.len() == b.candidates.len()
        && a.candidates.iter().zip(b.candidates).all(|(a, b)| {
            a.layer == b.layer && is_unchanged(&a.definition.value, &b.definition.value)
        })
}

/// What holds for the hosts of one play.
pub struct PlayScreening<'s, 'b> {
    /// `None` if anything may differ.
    suspects: Option<Dependents<'b>>,
    moved: &'s HashSet<HostId>,
    /// The sets of the host before. Most hosts have the very same, which need no second look.
    last_stacks: [Vec<Rc<VarSet>>; 2],
    budget: &'b Budget,
}

impl PlayScreening<'_, '_> {
    /// The variables to compare for one host, sorted. Some may be set on neither side.
    pub fn names(&mut self, worlds: [&PlayWorld; 2], pair: [HostId; 2]) -> Result<Vec<SmolStr>> {
        let stacks = worlds.map(|world| world.stack);
        let is_locked = on_both(|side| worlds[side].inventory_world.is_locked(pair[side]))?;
        let is_made_up = |side: usize| {
            worlds[side].inventory_world.view().graph.implicit_localhost == Some(pair[side])
        };
        // Each of these bears on names that no file defines, which a template may still ask for.
        let is_ordinary = !self.moved.contains(&pair[AFTER])
            && !is_made_up(BEFORE)
            && !is_made_up(AFTER)
            && is_locked[BEFORE] == is_locked[AFTER]
            && stacks[BEFORE].unread.is_empty() == stacks[AFTER].unread.is_empty();
        let Some(suspects) = self.suspects.as_mut().filter(|_| is_ordinary) else {
            return all_names(worlds, pair);
        };

        for (name, _) in stacks.iter().flat_map(|stack| &stack.magic) {
            suspects.add(name)?;
        }
        let sets = line_up(stacks);
        for (place, (before, after)) in sets[BEFORE].iter().zip(&sets[AFTER]).enumerate() {
            let is_seen = |side: usize, set| {
                let last = self.last_stacks[side].get(place);
                last.is_some_and(|last| Rc::ptr_eq(last, set))
            };
            if !(is_seen(BEFORE, before) && is_seen(AFTER, after)) {
                add_differing(suspects, before, after, self.budget)?;
            }
        }
        self.last_stacks = sets;
        let is_variable = |name: &&str| stacks[AFTER].leaves_to_users(name);
        let names: Vec<_> = suspects
            .names()
            .filter(is_variable)
            .map(SmolStr::new)
            .collect();
        self.budget.work(4 * names.len(), TASK)?;
        Ok(names)
    }
}

fn all_names(worlds: [&PlayWorld; 2], pair: [HostId; 2]) -> Result<Vec<SmolStr>> {
    let sides = on_both(|side| worlds[side].names(pair[side]))?;
    let mut names: Vec<_> = sides
        .iter()
        .flat_map(|names| names.iter().map(SmolStr::new))
        .collect();
    names.sort_unstable();
    names.dedup();
    Ok(names)
}

/// The sets of both stacks, with empty ones added so that those in one place have the same rank.
fn line_up(stacks: [&Stack; 2]) -> [Vec<Rc<VarSet>>; 2] {
    let below = stacks[BEFORE].below.len().max(stacks[AFTER].below.len());
    let above = stacks[BEFORE].above.len().max(stacks[AFTER].above.len());
    stacks.map(|stack| {
        let mut sets = stack.below.clone();
        sets.resize_with(below, Rc::default);
        sets.extend_from_slice(&stack.above);
        sets.resize_with(below + above, Rc::default);
        sets.push(stack.extra_vars.clone());
        sets
    })
}

fn add_differing(
    suspects: &mut Dependents,
    before: &VarSet,
    after: &VarSet,
    budget: &Budget,
) -> Result<()> {
    for (name, slot) in after.iter() {
        let value = slot.held.as_ref().ok();
        budget.work(
            8 + value.map_or(0, |value| value.measure(Value::weight)),
            TASK,
        )?;
        match value {
            Some(value)
                if before
                    .get(name)
                    .is_some_and(|twin| is_same_slot(twin, slot)) =>
            {
                suspects.note_definition(name, value)?;
            }
            _ => suspects.add(name)?,
        }
    }
    for name in before.names().filter(|name| after.get(name).is_none()) {
        suspects.add(name)?;
    }
    Ok(())
}

fn is_same_slot(a: &Slot, b: &Slot) -> bool {
    let layer = |slot: &Slot| slot.definitions.last().map(|winner| winner.layer);
    layer(a) == layer(b) && matches!((&a.held, &b.held), (Ok(a), Ok(b)) if is_unchanged(a, b))
}
