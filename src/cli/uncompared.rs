//! The files that a change edits, and that its diff has not compared. Without them, "no host is affected" would
//! read the same whether a template was edited or nothing was.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::git::Repository;
use crate::diagnostics::Result;
use crate::limits::Budget;
use crate::project::{
    DirectoryEntry, FileContents, FileId, FileKind, FileTree, NameFilter, normalize,
};

/// A tree that notes which files are read from it.
pub struct Watched<'t> {
    tree: &'t dyn FileTree,
    read: RefCell<Vec<PathBuf>>,
}

impl<'t> Watched<'t> {
    pub fn new(tree: &'t dyn FileTree) -> Self {
        Self {
            tree,
            read: RefCell::default(),
        }
    }
}

impl FileTree for Watched<'_> {
    fn kind(&self, path: &Path) -> Result<FileKind> {
        self.tree.kind(path)
    }

    fn list(&self, directory: &Path, wanted: &NameFilter) -> Result<Vec<DirectoryEntry>> {
        self.tree.list(directory, wanted)
    }

    fn read(&self, path: &Path, budget: &Budget) -> Result<FileContents<'_>> {
        self.read.borrow_mut().push(path.to_owned());
        self.tree.read(path, budget)
    }

    fn identity(&self, directory: &Path) -> Option<FileId> {
        self.tree.identity(directory)
    }
}

/// Paths start at the top of the repository, and are sorted.
#[derive(Default)]
pub struct Uncompared {
    pub files: Vec<String>,
    /// Playbooks, tasks and settings, of which only what bears on variables and hosts was compared.
    pub compared_in_part: Vec<String>,
}

impl Uncompared {
    /// `maybe_changed` are from the top, and `compared_in_part` from the current directory.
    pub fn find(
        repository: &Repository,
        maybe_changed: Vec<PathBuf>,
        sides: &[Watched; 2],
        compared_in_part: &BTreeSet<String>,
        budget: &Budget,
    ) -> Self {
        if maybe_changed.is_empty() {
            return Self::default();
        }
        let changed: BTreeSet<_> = maybe_changed.into_iter().collect();
        let read = sides.each_ref().map(|side| side.read.take());
        let read = real_paths(
            read.iter().flatten().map(PathBuf::as_path),
            &changed,
            repository,
        );
        let partial = real_paths(compared_in_part.iter().map(Path::new), &changed, repository);
        let is_partial = |path: &PathBuf| {
            partial.contains(path) || read.contains(path) && path.ends_with("ansible.cfg")
        };
        let mut uncompared = Self::default();
        for name in &changed {
            let path = repository.top.join(name);
            let list = match (is_partial(&path), read.contains(&path)) {
                (true, _) => &mut uncompared.compared_in_part,
                (false, false) => &mut uncompared.files,
                (false, true) => continue,
            };
            let [before, after] = sides.each_ref().map(|side| {
                let file = side.tree.read(&path, budget).ok()?;
                Some((file.is_executable, file.bytes))
            });
            if before.is_none() || before != after {
                list.push(name.to_string_lossy().into_owned());
            }
        }
        uncompared
    }

    pub fn count(&self) -> usize {
        self.files.len() + self.compared_in_part.len()
    }
}

/// Those of `paths` that may be among `changed`, made absolute. A vars directory is often a symlink.
fn real_paths<'p>(
    paths: impl Iterator<Item = &'p Path>,
    changed: &BTreeSet<PathBuf>,
    repository: &Repository,
) -> HashSet<PathBuf> {
    let names: HashSet<_> = changed.iter().map(|path| path.file_name()).collect();
    let here = repository.top.join(&repository.prefix);
    let spellings = |path: &Path| {
        let written = normalize(&here.join(path));
        // The file itself may be gone from the work tree.
        let beside = written
            .parent()
            .and_then(|directory| fs::canonicalize(directory).ok());
        let beside = beside
            .zip(written.file_name())
            .map(|(directory, name)| directory.join(name));
        [fs::canonicalize(&written).ok(), beside, Some(written)]
    };
    paths
        .filter(|path| names.contains(&path.file_name()) || path.is_symlink())
        .flat_map(spellings)
        .flatten()
        .collect()
}
