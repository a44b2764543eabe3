//! A file or directory of a tree, together with the name that messages call it by.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use super::tree::{
    DirectoryEntry, FileContents, FileId, FileKind, FileTree, NameFilter, Purpose, Secrecy,
};
use crate::diagnostics::{Code, Error, Result};
use crate::limits::{Budget, Reservation};

/// The two may differ: a mount's files are never named by the server's path to them.
#[derive(Clone)]
pub struct Location<'t> {
    tree: &'t dyn FileTree,
    pub path: PathBuf,
    pub name: String,
}

impl<'t> Location<'t> {
    pub fn new(tree: &'t dyn FileTree, path: &Path, name: &str) -> Self {
        Self {
            tree,
            path: path.to_owned(),
            name: name.to_owned(),
        }
    }

    pub fn join(&self, entry: impl AsRef<Path>) -> Self {
        let entry_name = entry.as_ref().to_string_lossy();
        let name = match self.name.as_str() {
            "" => entry_name.into_owned(),
            directory => [directory.trim_end_matches('/'), &entry_name].join("/"),
        };
        Self {
            tree: self.tree,
            path: self.path.join(entry),
            name,
        }
    }

    /// The directory that this file lies in. A file that was sent alone has none.
    pub fn parent(&self) -> Option<Self> {
        let name = self
            .name
            .rfind('/')
            .map_or("", |slash| &self.name[..=slash]);
        Some(Self::new(self.tree, self.path.parent()?, name))
    }

    pub fn kind(&self) -> Result<FileKind> {
        self.tree
            .kind(&self.path)
            .map_err(|error| self.blame(error))
    }

    pub fn read<'b>(&self, purpose: Purpose, budget: &'b Budget) -> Result<LoadedFile<'t, 'b>> {
        let read = || {
            let secrecy = self.tree.secrecy(&self.path, purpose)?;
            let contents = self.tree.read(&self.path, budget)?;
            let loaded_bytes = match &contents.bytes {
                Cow::Owned(bytes) => bytes.len(),
                Cow::Borrowed(_) => 0,
            };
            Ok(LoadedFile {
                contents,
                secrecy,
                _memory: budget.reserve(loaded_bytes)?,
            })
        };
        read().map_err(|error| self.blame(error))
    }

    pub fn identity(&self) -> Option<FileId> {
        self.tree.identity(&self.path)
    }

    pub fn is_same_directory(&self, other: &Self) -> bool {
        let parts = |location: &Self| {
            location
                .path
                .components()
                .filter(|part| *part != Component::CurDir)
                .collect::<PathBuf>()
        };
        match (self.identity(), other.identity()) {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => {
                self.name.trim_matches(['.', '/']) == other.name.trim_matches(['.', '/'])
                    && parts(self) == parts(other)
            }
        }
    }

    pub fn blame(&self, error: Error) -> Error {
        error.in_file(&self.name)
    }
}

pub struct LoadedFile<'t, 'b> {
    pub contents: FileContents<'t>,
    pub secrecy: Secrecy,
    _memory: Reservation<'b>,
}

/// The directories that a walk is inside of, to notice a symlink that would make it endless.
#[derive(Clone, Default)]
pub struct Ancestors(Vec<FileId>);

impl Ancestors {
    /// Lists `directory`, and returns the ancestors of its entries too.
    pub fn enter(
        &self,
        directory: &Location,
        wanted: &NameFilter,
        budget: &Budget,
    ) -> Result<(Vec<DirectoryEntry>, Self)> {
        const STEPS_PER_ENTRY: usize = 100;
        let mut inside = self.clone();
        if let Some(id) = directory.identity() {
            if self.0.contains(&id) {
                let cause = "cannot read it: a symlink leads back to a directory above it";
                return Err(directory.blame(Error::new(Code::InvalidSource, cause)));
            }
            inside.0.push(id);
        }
        let entries = directory
            .tree
            .list(&directory.path, wanted)
            .map_err(|error| directory.blame(error))?;
        budget.work(
            STEPS_PER_ENTRY * (1 + entries.len()),
            "listing the directories",
        )?;
        Ok((entries, inside))
    }
}
