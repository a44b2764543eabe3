//! A play as templates see it at its start.

use std::rc::Rc;

use super::definition::Definition;
use super::earlier::Earlier;
use super::moment::Moment;
use super::regrouping::Regrouping;
use super::setters::{Lasts, Setter, Setters};
use super::stack::Stack;
use super::var_set::{Combiner, Held, TASK, VarSet, apply_over, stack_definitions};
use crate::diagnostics::Result;
use crate::ids::{HostId, KeyId};
use crate::inventory::{InventoryWorld, depends_on_the_run, is_magic};
use crate::limits::Budget;
use crate::names::Names;
use crate::template::{Binding, World};
use crate::vars::Target;

pub struct PlayWorld<'w, 'a> {
    pub inventory_world: &'w InventoryWorld<'a>,
    pub stack: &'w Stack,
    /// `None` for what a play decides before it has hosts.
    pub host: Option<HostId>,
    pub earlier: &'w Earlier,
    /// Those of the play itself, of which all up to `moment` may have run.
    pub setters: &'w Setters,
    pub moment: Option<Moment>,
    pub combiner: Combiner<'w>,
}

/// Stands for the play, where the question is about the inventory alone.
#[derive(Default)]
pub struct NoPlay {
    stack: Stack,
    earlier: Earlier,
    setters: Setters,
}

impl NoPlay {
    pub fn world<'w, 'a>(
        &'w self,
        inventory_world: &'w InventoryWorld<'a>,
        host: Option<HostId>,
        budget: &'w Budget,
    ) -> PlayWorld<'w, 'a> {
        let Self {
            stack,
            earlier,
            setters,
        } = self;
        let combiner = Combiner {
            behaviour: inventory_world.view().behaviour,
            budget,
        };
        PlayWorld {
            inventory_world,
            stack,
            host,
            earlier,
            setters,
            moment: None,
            combiner,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scope {
    Play,
    /// `hostvars` of a host, or of the localhost that Ansible makes up. They lack the variables of the play.
    Host(Option<HostId>),
    /// Those of a host that `add_host` may have added.
    Added,
}

impl PlayWorld<'_, '_> {
    /// The winning value of `name` as it is written, if it has one.
    pub fn held(&self, name: &str) -> Result<Option<Held>> {
        let mut held = self.apply(self.stack.below.iter(), name, None)?;
        if let Some(host) = self.host {
            let below = held.as_ref().and_then(|held| held.as_ref().ok());
            held = as_held(self.inventory_world.defined(host, name, below)?);
        }
        self.apply(self.stack.above_and_extra(), name, held)
    }

    /// The variables of `host`, in first-mention order, without those that Ansible sets itself.
    pub fn names(&self, host: HostId) -> Result<Names<KeyId>> {
        let stack = self.stack;
        let below = stack.below.iter().flat_map(|set| set.names());
        let above = stack.above_and_extra().flat_map(|set| set.names());
        let mut names = Names::default();
        // An include may have made the variables of another role public by now, and those no file shows.
        let has_run =
            |setter: &Setter| setter.lasts == Lasts::Play && Some(setter.moment) <= self.moment;
        let brought = self.setters.names(has_run);
        for name in below
            .chain(self.inventory_world.names_of(host)?)
            .chain(above)
            .chain(brought)
        {
            self.combiner.budget.work(8, TASK)?;
            if stack.leaves_to_users(name) {
                names.intern(name, self.combiner.budget)?;
            }
        }
        Ok(names)
    }

    /// The same as [`Self::held`], in any scope.
    pub fn held_in(&self, scope: Scope, name: &str) -> Result<Option<Held>> {
        match scope {
            Scope::Play => self.held(name),
            Scope::Host(Some(host)) => self.apply(
                [&self.stack.extra_vars].into_iter(),
                name,
                as_held(self.inventory_world.defined(host, name, None)?),
            ),
            Scope::Host(None) | Scope::Added => Ok(None),
        }
    }

    /// Every definition of `name` in `scope`, the winner first.
    pub fn definitions(&self, scope: Scope, name: &str) -> Result<Vec<Definition>> {
        let stack = self.stack;
        let (mut definitions, host) = match scope {
            Scope::Play => (self.best_first(stack.above_and_extra(), name)?, self.host),
            Scope::Host(host) => (
                self.best_first([&stack.extra_vars].into_iter(), name)?,
                host,
            ),
            Scope::Added => return Ok(Vec::new()),
        };
        if let Some(host) = host
            && let Some(variable) = self.inventory_world.explain(host, name)?
        {
            definitions.extend(variable.assignments.iter().map(Definition::from));
        }
        if scope == Scope::Play {
            definitions.extend(self.best_first(stack.below.iter(), name)?);
        }
        self.combiner.budget.work(8 * definitions.len(), TASK)?;
        Ok(definitions)
    }

    fn best_first<'s>(
        &self,
        sets: impl Iterator<Item = &'s Rc<VarSet>>,
        name: &str,
    ) -> Result<Vec<Definition>> {
        let mut definitions = Vec::new();
        for slot in sets.filter_map(|set| set.get(name)) {
            stack_definitions(&mut definitions, &slot.definitions, self.combiner.budget)?;
        }
        Ok(definitions
            .iter()
            .rev()
            .map(|definition| Definition::clone(definition))
            .collect())
    }

    fn apply<'s>(
        &self,
        sets: impl Iterator<Item = &'s Rc<VarSet>>,
        name: &str,
        mut held: Option<Held>,
    ) -> Result<Option<Held>> {
        let Combiner { behaviour, budget } = self.combiner;
        for set in sets {
            budget.work(2, TASK)?;
            if let Some(slot) = set.get(name) {
                held = Some(apply_over(&slot.held, held.as_ref(), behaviour, budget)?);
            }
        }
        Ok(held)
    }

    fn in_play(&self, name: &str) -> Result<Binding> {
        if let Some((_, binding)) = self.stack.magic.iter().find(|(magic, _)| *magic == name) {
            return Ok(binding.clone());
        }
        let held = self.held(name)?;
        if held.is_some() && (is_magic(name) || depends_on_the_run(name)) {
            return Ok(Binding::Unknown(format!(
                "needs {name}, which Ansible may set itself"
            )));
        }
        if let Some(binding) = self.inventory_world.magic(self.host, name) {
            return Ok(binding);
        }
        Ok(match (held, self.host) {
            (Some(held), _) => as_binding(held),
            (None, None) if depends_on_the_run(name) => {
                Binding::Unknown(format!("needs {name}, which depends on how Ansible is run"))
            }
            (None, None) => Binding::Undefined,
            (None, Some(host)) => match (
                self.inventory_world.not_defined(host, name)?,
                self.stack.unread.first(),
            ) {
                (Binding::Undefined, Some(unread)) => {
                    Binding::Unknown(format!("needs {name}, which {unread} may set"))
                }
                (binding, _) => binding,
            },
        })
    }

    fn in_hostvars(&self, host: Option<HostId>, name: &str) -> Result<Binding> {
        let binding = self.inventory_world.variable(host, name)?;
        if is_magic(name) || self.stack.extra_vars.get(name).is_none() {
            return Ok(binding);
        }
        let held = self.apply([&self.stack.extra_vars].into_iter(), name, as_held(binding))?;
        Ok(held.map_or(Binding::Undefined, as_binding))
    }

    /// Why `name` may no longer be what the files say.
    fn changed_by_a_task(&self, scope: Scope, name: &str) -> Result<Option<String>> {
        let host = match (scope, self.host) {
            (Scope::Play, Some(host)) | (Scope::Host(Some(host)), _) => {
                self.inventory_world.view().graph.name(Target::Host(host))
            }
            (Scope::Host(None), _) => "localhost",
            (Scope::Play, None) | (Scope::Added, _) => return Ok(None),
        };
        if name == "group_names" {
            let task = self.earlier.regrouping_of(host, self.combiner.budget)?;
            return Ok(task.map(|task| {
                format!(
                    "needs group_names, which {} may have changed",
                    task.describe()
                )
            }));
        }
        let mut setters = self.earlier.setters(host, name, self.combiner.budget)?;
        if scope == Scope::Play && self.moment.is_some() {
            let has_run = |(setter, _): &(&Setter, _)| {
                setter.lasts != Lasts::Role && Some(setter.moment) <= self.moment
            };
            setters.extend(self.setters.of(name, self.combiner.budget)?.filter(has_run));
        }
        if setters.is_empty() || is_magic(name) {
            return Ok(None);
        }
        let definitions = self.definitions(scope, name)?;
        let winner = definitions.first();
        // A task that could set any name at all would otherwise leave nothing to say.
        let setter = setters.into_iter().find(|&(setter, is_specific)| {
            setter.may_change(winner, self.combiner.behaviour) && (is_specific || winner.is_none())
        });
        Ok(setter.map(|(setter, _)| {
            format!(
                "needs {name}, which {} at {} may have set",
                setter.definition.layer,
                setter.definition.place()
            )
        }))
    }

    fn unless_regrouped(
        &self,
        what: &str,
        is_cause: impl Fn(&Regrouping) -> Result<bool>,
    ) -> Result<Option<Binding>> {
        for task in self.earlier.regroupings(self.combiner.budget)? {
            if is_cause(task)? {
                return Ok(Some(Binding::Unknown(format!(
                    "needs {what}, which {} may have changed",
                    task.describe()
                ))));
            }
        }
        Ok(None)
    }
}

fn as_held(binding: Binding) -> Option<Held> {
    match binding {
        Binding::Value(value) => Some(Ok(value)),
        Binding::Unknown(reason) => Some(Err(reason)),
        _ => None,
    }
}

fn as_binding(held: Held) -> Binding {
    held.map_or_else(Binding::Unknown, Binding::Value)
}

impl World for PlayWorld<'_, '_> {
    type Scope = Scope;

    fn variable(&self, scope: Scope, name: &str) -> Result<Binding> {
        if let Some(reason) = self.changed_by_a_task(scope, name)? {
            return Ok(Binding::Unknown(reason));
        }
        match scope {
            Scope::Play => self.in_play(name),
            Scope::Host(host) => self.in_hostvars(host, name),
            Scope::Added => Ok(Binding::Unknown(format!(
                "needs {name} of a host that add_host may have added"
            ))),
        }
    }

    fn host(&self, name: &str) -> Result<Option<Scope>> {
        if let Some(host) = self.inventory_world.host(name)? {
            return Ok(Some(Scope::Host(host)));
        }
        Ok(self
            .earlier
            .regroupings(self.combiner.budget)?
            .any(|task| task.may_add(name))
            .then_some(Scope::Added))
    }

    fn group(&self, name: &str) -> Result<Binding> {
        let changed = self.unless_regrouped("the hosts of a group", |task| {
            task.may_change(name, self.combiner.budget)
        })?;
        changed.map_or_else(|| self.inventory_world.group(name), Ok)
    }

    fn group_names(&self) -> Result<Binding> {
        self.unless_regrouped("the names of the groups", |_| Ok(true))?
            .map_or_else(|| self.inventory_world.group_names(), Ok)
    }

    fn host_names(&self) -> Result<Binding> {
        let changed =
            self.unless_regrouped("the names of the hosts", |task| Ok(task.adds_hosts()))?;
        changed.map_or_else(|| self.inventory_world.host_names(), Ok)
    }
}
