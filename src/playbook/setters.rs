//! The places that may set variables while a play runs.

use std::rc::Rc;

use foldhash::HashMap;
use smol_str::SmolStr;

use super::definition::{Definition, Layer};
use super::files::READING_TASKS;
use super::moment::Moment;
use super::name_pattern::NamePattern;
use crate::diagnostics::Result;
use crate::limits::Budget;
use crate::vars::HashBehaviour;

#[derive(Clone)]
pub struct Setter {
    /// With no value.
    pub definition: Definition,
    /// It replaces the values of this layer and of all below.
    pub outranks: Layer,
    pub hosts: Affected,
    pub moment: Moment,
    pub lasts: Lasts,
}

/// Which tasks see what has been set.
#[derive(Clone, Copy, PartialEq)]
pub enum Lasts {
    /// Only those of the role that is included.
    Role,
    Play,
    Run,
}

/// The hosts whose variables a task sets.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Affected {
    OfThePlay,
    /// As with `delegate_facts`.
    Any,
    Named(SmolStr),
}

impl Setter {
    pub fn new(definition: Definition, moment: Moment) -> Self {
        let outranks = match definition.layer {
            Layer::IncludeVars | Layer::SetFact | Layer::Register => Layer::Register,
            // Within the inventory, a group or a host may turn out to beat any other.
            Layer::GroupBy => Layer::PlaybookGroupVars,
            layer => layer,
        };
        Self {
            definition,
            outranks,
            hosts: Affected::OfThePlay,
            moment,
            lasts: Lasts::Run,
        }
    }

    /// `winner` is the definition that the variable has without it.
    pub fn may_change(&self, winner: Option<&Definition>, behaviour: HashBehaviour) -> bool {
        winner.is_none_or(|winner| {
            // Where mappings merge, even the lowest layer can add a key.
            winner.layer <= self.outranks || behaviour.merges(winner.value.as_ref())
        })
    }
}

/// What a setter does to the plays after its own, wherever it stands.
#[derive(PartialEq, Eq, Hash)]
pub struct LastingEffect {
    pub names: NamePattern,
    outranks: Layer,
    pub hosts: Affected,
}

/// Those of one play.
#[derive(Default)]
pub struct Setters {
    by_name: HashMap<SmolStr, Vec<Rc<Setter>>>,
    /// Those whose names are templates, or lie in a file that is not known.
    by_pattern: Vec<(NamePattern, Rc<Setter>)>,
}

impl Setters {
    pub fn add(
        &mut self,
        setter: Setter,
        names: impl IntoIterator<Item = NamePattern>,
        budget: &Budget,
    ) -> Result<()> {
        budget.keep(size_of::<Setter>())?;
        let setter = Rc::new(setter);
        for name in names {
            budget.work(8, READING_TASKS)?;
            let NamePattern::Exact(name) = name else {
                budget.push(&mut self.by_pattern, (name, setter.clone()))?;
                continue;
            };
            budget.keep(2 * size_of::<(SmolStr, Vec<Rc<Setter>>)>())?;
            let setters = self.by_name.entry(name).or_default();
            budget.push(setters, setter.clone())?;
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.by_name.is_empty() && self.by_pattern.is_empty()
    }

    pub fn lasting(&self) -> impl Iterator<Item = LastingEffect> {
        let named = self.by_name.iter().flat_map(|(name, setters)| {
            let names = NamePattern::Exact(name.clone());
            setters.iter().map(move |setter| (names.clone(), setter))
        });
        let matching = self
            .by_pattern
            .iter()
            .map(|(names, setter)| (names.clone(), setter));
        named
            .chain(matching)
            .filter(|(_, setter)| setter.lasts == Lasts::Run)
            .map(|(names, setter)| LastingEffect {
                names,
                outranks: setter.outranks,
                hosts: setter.hosts.clone(),
            })
    }

    /// The names that any setter which `is_chosen` has, sorted.
    pub fn names(&self, is_chosen: impl Fn(&Setter) -> bool) -> Vec<&str> {
        let chosen = self
            .by_name
            .iter()
            .filter(|(_, setters)| setters.iter().any(|setter| is_chosen(setter)));
        let mut names: Vec<_> = chosen.map(|(name, _)| name.as_str()).collect();
        names.sort_unstable();
        names
    }

    /// Each that may set `name`, and whether it does more than match every name.
    pub fn of(&self, name: &str, budget: &Budget) -> Result<impl Iterator<Item = (&Setter, bool)>> {
        let named = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        budget.work(
            2 + named.len() + self.by_pattern.len(),
            "looking for the tasks that set a variable",
        )?;
        let matching = self
            .by_pattern
            .iter()
            .filter(move |(pattern, _)| pattern.matches(name));
        let matching = matching.map(|(pattern, setter)| (&**setter, *pattern != NamePattern::ANY));
        Ok(named.iter().map(|setter| (&**setter, true)).chain(matching))
    }
}
