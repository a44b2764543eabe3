//! What every part of one answer works with.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::extra_vars;
use super::files::Files;
use super::inventories::Inventories;
use super::role::RoleCache;
use super::spec::PlaybookSpec;
use super::var_set::{Combiner, VarSet};
use crate::diagnostics::{Code, Error, Result};
use crate::inventory::LOCALHOST_NAMES;
use crate::limits::Budget;
use crate::project::{Project, VarsOf};

pub struct Session<'p> {
    pub spec: &'p PlaybookSpec,
    pub files: Files<'p>,
    pub inventories: Inventories<'p>,
    pub roles: RefCell<RoleCache>,
    /// The names of the imported playbooks that could not be read.
    pub unread_playbooks: RefCell<BTreeSet<String>>,
    pub extra_vars: Rc<VarSet>,
    pub combiner: Combiner<'p>,
    pub budget: &'p Budget,
}

impl<'p> Session<'p> {
    pub fn new(
        project: &'p Project<'p>,
        spec: &'p PlaybookSpec,
        vars_of: VarsOf,
        budget: &'p Budget,
    ) -> Result<Self> {
        let files = Files::new(project, spec.host.is_some(), budget)?;
        Self::open(project, spec, files, spec.host.as_deref(), vars_of, budget)
    }

    /// For one side of a diff, which is about every host, the implicit localhost too.
    pub fn for_diff(
        project: &'p Project<'p>,
        spec: &'p PlaybookSpec,
        budget: &'p Budget,
    ) -> Result<Self> {
        let files = Files::for_diff(project, budget)?;
        Self::open(
            project,
            spec,
            files,
            Some(LOCALHOST_NAMES[0]),
            VarsOf::AllHosts,
            budget,
        )
    }

    fn open(
        project: &'p Project<'p>,
        spec: &'p PlaybookSpec,
        files: Files<'p>,
        host: Option<&'p str>,
        vars_of: VarsOf,
        budget: &'p Budget,
    ) -> Result<Self> {
        if spec.role.is_some() {
            files.tree.settings.check_roles_use_playbook_vars()?;
        }
        let inventories = Inventories::new(project, host, vars_of, budget)?;
        if inventories.bare.graph.rules.depends_on_extra_vars && !spec.extra_vars.is_empty() {
            let cause = "a constructed source has use_extra_vars, and hostorder gives it none";
            return Err(Error::new(Code::InvalidSource, cause)
                .with_hint("send the output of `ansible-inventory --list -e ...` instead"));
        }
        files.absorb(inventories.bare.warnings())?;
        let combiner = Combiner {
            behaviour: inventories.bare.graph.rules.hash_behaviour,
            budget,
        };
        let extra_vars = extra_vars::read(&spec.extra_vars, &files, combiner)?;
        Ok(Self {
            spec,
            files,
            inventories,
            roles: RefCell::default(),
            unread_playbooks: RefCell::default(),
            extra_vars,
            combiner,
            budget,
        })
    }
}
