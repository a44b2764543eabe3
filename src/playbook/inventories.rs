//! The inventory of each playbook directory, with no more vars files read than the question needs.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;
use smol_str::SmolStr;

use crate::diagnostics::Result;
use crate::inventory::{Inventory, InventoryWorld};
use crate::limits::Budget;
use crate::project::{Project, VarsOf};

/// Calls `attempt` with the vars files of one host, and again with those of all if a template asked about another.
/// `attempt` says whether that happened.
pub fn with_enough_vars<T>(attempt: impl Fn(VarsOf) -> Result<(T, bool)>) -> Result<T> {
    let (answer, wanted_unread_host) = attempt(VarsOf::OneHost)?;
    if !wanted_unread_host {
        return Ok(answer);
    }
    match attempt(VarsOf::AllHosts) {
        Ok((better, _)) => Ok(better),
        // A broken file of some other host leaves those templates unknown.
        Err(error) if error.is_fault_of_input() => Ok(answer),
        Err(error) => Err(error),
    }
}

/// A playbook directory, and the host whose vars files must be read.
type Wanted = (PathBuf, Option<SmolStr>);

pub struct Inventories<'p> {
    /// With no vars file, and no made-up localhost.
    pub bare: Rc<Inventory>,
    wanted_unread_host: Cell<bool>,
    pub project: &'p Project<'p>,
    host: Option<&'p str>,
    vars_of: VarsOf,
    by_directory: RefCell<HashMap<Wanted, Rc<Inventory>>>,
    budget: &'p Budget,
}

impl<'p> Inventories<'p> {
    pub fn new(
        project: &'p Project<'p>,
        host: Option<&'p str>,
        vars_of: VarsOf,
        budget: &'p Budget,
    ) -> Result<Self> {
        Ok(Self {
            bare: Rc::new(project.load_sources_only(budget)?),
            wanted_unread_host: Cell::new(false),
            project,
            host,
            vars_of,
            by_directory: RefCell::default(),
            budget,
        })
    }

    /// Whether a template has asked about a host whose vars files were not read.
    pub fn wanted_unread_host(&self) -> bool {
        self.wanted_unread_host.get()
    }

    /// To be called when templates have been evaluated in `inventory_world`.
    pub fn note_wants_of(&self, inventory_world: &InventoryWorld) {
        if inventory_world.wanted_unread_host() {
            self.wanted_unread_host.set(true);
        }
    }

    /// For what a play in `directory` decides before it has hosts. Only `hostvars` leads to variables there.
    pub fn without_host(&self, directory: &Path) -> Result<Rc<Inventory>> {
        match self.vars_of {
            VarsOf::OneHost => Ok(self.bare.clone()),
            VarsOf::AllHosts => self.with_vars(directory),
        }
    }

    /// With no vars file, and with a localhost. One that has to be made up is called `name`.
    pub fn bare_with_localhost(&self, name: &str) -> Result<Rc<Inventory>> {
        if self.bare.graph.localhost().is_some() {
            return Ok(self.bare.clone());
        }
        let mut inventory = self.project.load_sources_only(self.budget)?;
        inventory.add_implicit_localhost(name, self.budget)?;
        Ok(Rc::new(inventory))
    }

    pub fn with_vars(&self, directory: &Path) -> Result<Rc<Inventory>> {
        self.with_vars_for(directory, self.host)
    }

    /// `host` stands in place of the one that was asked about.
    pub fn with_vars_for(&self, directory: &Path, host: Option<&str>) -> Result<Rc<Inventory>> {
        let wanted = (directory.to_owned(), host.map(SmolStr::new));
        if let Some(inventory) = self.by_directory.borrow().get(&wanted) {
            return Ok(inventory.clone());
        }
        let inventory =
            Rc::new(
                self.project
                    .load_for_play(directory, host, self.vars_of, self.budget)?,
            );
        self.by_directory
            .borrow_mut()
            .insert(wanted, inventory.clone());
        Ok(inventory)
    }
}
