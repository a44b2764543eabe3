//! A role where it is used, and how Ansible combines its variables with those of its dependencies.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::rc::Rc;

use foldhash::HashMap;
use smol_str::SmolStr;

use super::moment::Moment;
use super::var_set::{Combiner, VarSet};
use crate::diagnostics::Result;
use crate::limits::{Budget, allocated};
use crate::value::{Entry, Value};

/// The variables in a directory of a role, by that directory and the name of its entry file.
pub type RoleCache = HashMap<(PathBuf, Option<String>), RoleVariables>;

#[derive(Clone, Default)]
pub struct RoleVariables {
    pub set: Rc<VarSet>,
    /// The files that could not be read.
    pub unread: Vec<String>,
}

#[derive(Default)]
pub struct Role {
    /// As it was written, but with its collection.
    pub name: SmolStr,
    pub collection: Option<SmolStr>,
    /// Where its tasks look for other roles.
    pub collections: Vec<String>,
    pub path: PathBuf,
    pub defaults: Rc<VarSet>,
    pub vars: Rc<VarSet>,
    /// These two stand where the role is used.
    pub parameters: Rc<VarSet>,
    pub keyword_vars: Rc<VarSet>,
    /// What Ansible compares besides name and path, to tell whether two uses of a role are the same.
    pub usage: Option<Value>,
    pub dependencies: Vec<Rc<Role>>,
    pub(super) all_defaults: OnceCell<Rc<VarSet>>,
    pub(super) exports: OnceCell<Rc<VarSet>>,
}

impl Role {
    /// Whether `name` stands for it, with or without its collection or its directory.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.path.file_name().is_some_and(|own| own == name)
    }

    /// What this use of it takes. Dependencies that are reached in many ways make very many.
    pub fn own_bytes(&self) -> usize {
        const COUNTERS: usize = 2 * size_of::<usize>();
        let usage = self
            .usage
            .as_ref()
            .and_then(Value::as_map)
            .unwrap_or_default();
        let allocations = [
            COUNTERS + size_of::<Self>(),
            COUNTERS + size_of::<VarSet>(),
            COUNTERS + size_of::<VarSet>(),
            COUNTERS + size_of_val::<[Entry]>(usage),
            self.path.capacity(),
            // Its name, and that of its collection twice.
            3 * self.name.len(),
        ];
        allocations.into_iter().map(allocated).sum()
    }

    /// Its name without its collection.
    pub fn short_name(&self) -> &str {
        let in_collection = self
            .collection
            .as_ref()
            .and_then(|collection| self.name.get(collection.len() + 1..));
        in_collection.unwrap_or(&self.name)
    }

    /// The defaults that it gives the whole play.
    pub fn all_defaults(&self, combiner: Combiner) -> Result<Rc<VarSet>> {
        if let Some(set) = self.all_defaults.get() {
            return Ok(set.clone());
        }
        let set = self.defaults_within(&[], combiner)?;
        Ok(self.all_defaults.get_or_init(|| set).clone())
    }

    /// The defaults of its own tasks. `chain` leads from a role of the play down to it.
    pub fn defaults_within(&self, chain: &[Rc<Role>], combiner: Combiner) -> Result<Rc<VarSet>> {
        let mut sets = Vec::new();
        for dependency in self.all_dependencies(combiner.budget)? {
            sets.push(dependency.all_defaults(combiner)?);
        }
        sets.extend(chain.iter().map(|role| role.defaults.clone()));
        sets.push(self.defaults.clone());
        combiner.combine(&sets)
    }

    /// The vars that it gives the whole play.
    pub fn exports(&self, combiner: Combiner) -> Result<Rc<VarSet>> {
        if let Some(set) = self.exports.get() {
            return Ok(set.clone());
        }
        let set = combiner.combine(&self.vars_with_dependencies(combiner)?)?;
        Ok(self.exports.get_or_init(|| set).clone())
    }

    /// The vars of its own tasks.
    pub fn vars_within(&self, chain: &[Rc<Role>], combiner: Combiner) -> Result<Rc<VarSet>> {
        let inherited = chain
            .iter()
            .flat_map(|role| [role.keyword_vars.clone(), role.vars.clone()]);
        let mut sets: Vec<_> = inherited.collect();
        sets.extend(self.vars_with_dependencies(combiner)?);
        sets.push(self.keyword_vars.clone());
        combiner.combine(&sets)
    }

    /// An Ansible quirk: a dependency that is reached twice counts at its first place here, and for defaults at both.
    fn vars_with_dependencies(&self, combiner: Combiner) -> Result<Vec<Rc<VarSet>>> {
        let mut seen = Vec::<&Role>::new();
        let mut sets = Vec::new();
        for dependency in self.all_dependencies(combiner.budget)? {
            combiner.budget.work(seen.len(), TASK)?;
            if !seen.iter().any(|other| other.is_same_use(dependency)) {
                sets.push(dependency.exports(combiner)?);
                seen.push(dependency);
            }
        }
        sets.push(self.vars.clone());
        Ok(sets)
    }

    fn is_same_use(&self, other: &Self) -> bool {
        (&self.name, &self.path, &self.usage) == (&other.name, &other.path, &other.usage)
    }

    /// Each after its own, and as often as it is reached.
    fn all_dependencies(&self, budget: &Budget) -> Result<Vec<&Role>> {
        let mut all = Vec::new();
        for dependency in &self.dependencies {
            all.extend(dependency.all_dependencies(budget)?);
            all.push(&**dependency);
        }
        budget.work(all.len(), TASK)?;
        Ok(all)
    }
}

const TASK: &str = "following the dependencies of the roles";

/// What surrounds a task, and gives it variables of its own.
#[derive(Clone, Default)]
pub struct Surroundings {
    /// From a role of the play down to the task's own.
    pub roles: Vec<Rc<Role>>,
    /// Of blocks and imports, from the outermost in.
    pub task_vars: Vec<Rc<VarSet>>,
    pub include_params: Vec<Rc<VarSet>>,
    /// When the first task of a role runs. `None` is the start of the play.
    pub moment: Option<Moment>,
}
