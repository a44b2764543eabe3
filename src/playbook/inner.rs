//! The variables of a play that only some of its tasks may see: those of roles, blocks, tasks and `include_vars`.
//! A file of `vars_files` whose name is not known is like them, since it too may or may not count.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashSet;
use smol_str::{SmolStr, format_smolstr};

use super::definition::{Definition, Layer};
use super::files::Naming;
use super::includes::candidates_of_vars_files;
use super::session::Session;
use super::var_set::VarSet;
use crate::diagnostics::Result;

pub type NamedDefinition = (SmolStr, Rc<Definition>);

#[derive(Default)]
pub struct InnerVariables {
    pub(super) sets: Vec<Rc<VarSet>>,
    /// Each that an `include_vars` may read.
    pub(super) files: Vec<IncludedFile>,
    /// What could not be read of the tasks and of the included roles.
    pub(super) unread: BTreeSet<String>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct IncludedFile {
    pub path: PathBuf,
    pub naming: Naming,
    /// The `name` of the task: the variable that holds those of the file.
    pub under: Option<String>,
}

impl InnerVariables {
    /// All the definitions, and the names of what could not be read.
    /// `unnamed_files` are those of a stack of the play, which lies in `directory`.
    pub fn read(
        &self,
        session: &Session,
        directory: &Path,
        unnamed_files: &[String],
    ) -> Result<(Vec<NamedDefinition>, Vec<String>)> {
        let files = &session.files;
        let (mut definitions, mut unread) =
            (Vec::new(), Vec::from_iter(self.unread.iter().cloned()));
        let mut seen_sets = HashSet::default();
        for set in self
            .sets
            .iter()
            .filter(|set| seen_sets.insert(Rc::as_ptr(set)))
        {
            add_definitions(set, None, session, &mut definitions)?;
        }
        let as_candidate = |path| IncludedFile {
            path,
            naming: Naming::Candidate,
            under: None,
        };
        let candidates = candidates_of_vars_files(unnamed_files, directory, files)?;
        let candidates: Vec<_> = candidates.into_iter().map(as_candidate).collect();
        let included = self.files.iter().map(|file| (file, Layer::IncludeVars));
        let listed = candidates.iter().map(|file| (file, Layer::VarsFiles));
        let mut seen_files = HashSet::default();
        for (file, layer) in included
            .chain(listed)
            .filter(|&each| seen_files.insert(each))
        {
            let like = Definition::at(layer, "", Some(1));
            match files.read_variables(&file.path, &like)? {
                Ok(sets) => {
                    for set in sets {
                        add_definitions(&set, file.under.as_deref(), session, &mut definitions)?;
                    }
                }
                Err(error) => {
                    files.pass_over(&file.path, file.naming, error)?;
                    unread.push(files.tree.name(&file.path));
                }
            }
        }
        Ok((definitions, unread))
    }
}

/// Adds those that make up the values of `set`: each winner, and the mappings that are merged into it.
fn add_definitions(
    set: &VarSet,
    under: Option<&str>,
    session: &Session,
    definitions: &mut Vec<NamedDefinition>,
) -> Result<()> {
    let merges =
        |definition: &&Rc<Definition>| session.combiner.behaviour.merges(definition.value.as_ref());
    for (name, slot) in set.iter() {
        let name = match under {
            Some(outer) => format_smolstr!("{outer}.{name}"),
            None => name.into(),
        };
        session.budget.keep(name.len())?;
        let merged = slot.definitions.iter().rev().take_while(merges).count();
        let first = slot.definitions.len().saturating_sub(merged.max(1));
        for definition in &slot.definitions[first..] {
            session
                .budget
                .push(definitions, (name.clone(), definition.clone()))?;
        }
    }
    Ok(())
}
