//! The files that a change edits, and that its diff has not compared. Without them, "no host is affected" would
//! read the same whether a template was edited or nothing was.

use std::collections::BTreeSet;
use std::path::Path;

use foldhash::HashSet;

use super::tree::SideTree;
use crate::cli::git::{Repository, Version, changed_files};
use crate::diagnostics::Result;
use crate::limits::Budget;

/// Paths start at the top of the repository, and are sorted.
#[derive(Default)]
pub struct Uncompared {
    pub files: Vec<String>,
    /// Playbooks, tasks and settings, of which only what bears on variables and hosts was compared.
    pub compared_in_part: Vec<String>,
}

impl Uncompared {
    /// `compared_in_part` are from the current directory.
    pub fn find(
        repository: &Repository,
        versions: &[Version; 2],
        sides: &[SideTree; 2],
        compared_in_part: &BTreeSet<String>,
        budget: &Budget,
    ) -> Result<Self> {
        let [Version::Commit(before), after] = versions else {
            return Ok(Self::default());
        };
        let real_paths = |name| {
            sides
                .iter()
                .filter_map(move |side| side.real_path(Path::new(name)))
        };
        let partial: HashSet<_> = compared_in_part.iter().flat_map(real_paths).collect();
        let is_read = |path: &Path| sides.iter().any(|side| side.accesses().has_read(path));
        let is_partial =
            |path: &Path| partial.contains(path) || is_read(path) && path.ends_with("ansible.cfg");
        let mut changed = changed_files(
            repository,
            before,
            after,
            &|path| is_partial(path) || !is_read(path),
            budget,
        )?;
        changed.sort_unstable();
        changed.dedup();

        let mut uncompared = Self::default();
        for path in changed {
            let list = if is_partial(&path) {
                &mut uncompared.compared_in_part
            } else {
                &mut uncompared.files
            };
            let name = path.strip_prefix(repository.top()).unwrap_or(&path);
            list.push(name.to_string_lossy().into_owned());
        }
        Ok(uncompared)
    }

    pub fn count(&self) -> usize {
        self.files.len() + self.compared_in_part.len()
    }
}
