//! Numbers the world's scopes, so that the rest of the evaluator need not be generic.

use std::cell::RefCell;

use indexmap::IndexSet;

use super::object::ScopeId;
use super::world::{Binding, World};
use crate::diagnostics::{Error, Result};
use crate::limits::{Budget, Reservation};

/// A [`World`] whose scopes are numbers.
pub type NumberedWorld<'a> = dyn World<Scope = ScopeId> + 'a;

/// How a scope was reached. A quirk: `hostvars` is undefined to the templates that are reached through it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Route {
    Direct,
    ThroughHostvars,
}

pub struct Numbering<'a, W: World> {
    world: &'a W,
    memory: RefCell<Reservation<'a>>,
    seen: RefCell<IndexSet<(W::Scope, Route), foldhash::fast::RandomState>>,
}

impl<'a, W: World> Numbering<'a, W> {
    pub fn new(world: &'a W, budget: &'a Budget) -> Self {
        Self {
            world,
            memory: RefCell::new(budget.empty_reservation()),
            seen: RefCell::default(),
        }
    }

    /// The numbers that a scope has so far, one for each route.
    pub fn numbers_of(&self, scope: W::Scope) -> impl Iterator<Item = ScopeId> {
        let seen = self.seen.borrow();
        let numbers =
            [Route::Direct, Route::ThroughHostvars].map(|route| seen.get_index_of(&(scope, route)));
        numbers.into_iter().flatten().map(ScopeId)
    }

    pub fn number(&self, scope: W::Scope) -> Result<ScopeId> {
        self.number_by(scope, Route::Direct)
    }

    fn number_by(&self, scope: W::Scope, route: Route) -> Result<ScopeId> {
        let (number, is_new) = self.seen.borrow_mut().insert_full((scope, route));
        if is_new {
            self.memory
                .borrow_mut()
                .add(2 * size_of::<W::Scope>() + 64)?;
        }
        Ok(ScopeId(number))
    }
}

impl<W: World> World for Numbering<'_, W> {
    type Scope = ScopeId;

    fn variable(&self, scope: ScopeId, name: &str) -> Result<Binding> {
        let seen = self.seen.borrow().get_index(scope.0).copied();
        let (scope, route) = seen.ok_or_else(Error::internal)?;
        Ok(match self.world.variable(scope, name)? {
            Binding::Hostvars if route == Route::ThroughHostvars => Binding::Undefined,
            binding => binding,
        })
    }

    fn host(&self, name: &str) -> Result<Option<ScopeId>> {
        let scope = self.world.host(name)?;
        scope
            .map(|scope| self.number_by(scope, Route::ThroughHostvars))
            .transpose()
    }

    fn group(&self, name: &str) -> Result<Binding> {
        self.world.group(name)
    }

    fn group_names(&self) -> Result<Binding> {
        self.world.group_names()
    }

    fn host_names(&self) -> Result<Binding> {
        self.world.host_names()
    }
}
