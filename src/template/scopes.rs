//! Numbers the world's scopes, so that the rest of the evaluator need not be generic.

use std::cell::RefCell;

use indexmap::IndexSet;

use super::object::ScopeId;
use super::world::{Binding, World};
use crate::diagnostics::{Error, Result};
use crate::limits::Budget;

/// A [`World`] whose scopes are numbers.
pub type NumberedWorld<'a> = dyn World<Scope = ScopeId> + 'a;

pub struct Scopes<'a, W: World> {
    world: &'a W,
    budget: &'a Budget,
    seen: RefCell<IndexSet<W::Scope, foldhash::fast::RandomState>>,
}

impl<'a, W: World> Scopes<'a, W> {
    pub fn new(world: &'a W, budget: &'a Budget) -> Self {
        Self {
            world,
            budget,
            seen: RefCell::default(),
        }
    }

    pub fn find(&self, scope: W::Scope) -> Option<ScopeId> {
        self.seen.borrow().get_index_of(&scope).map(ScopeId)
    }

    pub fn number(&self, scope: W::Scope) -> Result<ScopeId> {
        if let Some(id) = self.find(scope) {
            return Ok(id);
        }
        self.budget.keep(2 * size_of::<W::Scope>() + 64)?;
        Ok(ScopeId(self.seen.borrow_mut().insert_full(scope).0))
    }
}

impl<W: World> World for Scopes<'_, W> {
    type Scope = ScopeId;

    fn variable(&self, scope: ScopeId, name: &str) -> Result<Binding> {
        let scope = self.seen.borrow().get_index(scope.0).copied();
        self.world
            .variable(scope.ok_or_else(Error::internal)?, name)
    }

    fn host(&self, name: &str) -> Result<Option<ScopeId>> {
        let scope = self.world.host(name)?;
        scope.map(|scope| self.number(scope)).transpose()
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
