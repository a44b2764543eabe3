//! The variables of a play that only some of its tasks may see: those of roles, blocks, tasks and `include_vars`.

use std::path::PathBuf;
use std::rc::Rc;

use foldhash::HashSet;
use smol_str::SmolStr;

use super::definition::{Definition, Layer};
use super::session::Session;
use super::var_set::VarSet;
use crate::diagnostics::Result;

pub type NamedDefinition = (SmolStr, Rc<Definition>);

#[derive(Default)]
pub struct InnerVariables {
    pub(super) sets: Vec<Rc<VarSet>>,
    /// Each that an `include_vars` may read.
    pub(super) files: Vec<PathBuf>,
    /// What could not be read of the included roles.
    pub(super) unread: Vec<String>,
}

impl InnerVariables {
    /// All their definitions, and the names of what could not be read.
    pub fn read(&self, session: &Session) -> Result<(Vec<NamedDefinition>, Vec<String>)> {
        let Session { files, budget, .. } = session;
        let (mut sets, mut unread) = (self.sets.clone(), self.unread.clone());
        let mut seen_files = HashSet::default();
        for path in self.files.iter().filter(|&path| seen_files.insert(path)) {
            match files.read_variables(path, &Definition::at(Layer::IncludeVars, "", Some(1)))? {
                Ok(read) => sets.extend(read),
                Err(_) => unread.push(files.tree.name(path)),
            }
        }
        let mut definitions = Vec::new();
        let mut seen_sets = HashSet::default();
        for set in sets.iter().filter(|set| seen_sets.insert(Rc::as_ptr(set))) {
            for (name, slot) in set.iter() {
                if let Some(definition) = slot.definitions.last() {
                    budget.push(&mut definitions, (name.into(), definition.clone()))?;
                }
            }
        }
        Ok((definitions, unread))
    }
}
