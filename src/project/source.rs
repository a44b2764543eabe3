//! One `-i` option.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::location::Location;
use super::memory::MemoryTree;
use super::tree::{FileTree, normalize};

/// A file or a directory to read an inventory from.
pub struct Source<'a> {
    tree: Box<dyn FileTree + 'a>,
    path: PathBuf,
    name: String,
    pub(super) role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Inventory,
    /// Another program's output, where nothing means that the program failed.
    PipedOutput,
    /// A directory of which only `group_vars` and `host_vars` count.
    VarsOnly,
    /// Hosts with commas between them, which stand in its name.
    HostList,
}

impl<'a> Source<'a> {
    /// One file. As in Ansible, the ending of `name` picks the parser.
    pub fn file(name: &str, contents: impl Into<Cow<'a, [u8]>>) -> Self {
        Self::directory(name, MemoryTree::file(contents))
    }

    /// A directory of files in memory.
    pub fn directory(name: &str, files: MemoryTree<'a>) -> Self {
        Self::in_tree(files, Path::new("")).named(name)
    }

    /// The file or directory at `path` in `tree`. The `group_vars` and `host_vars` beside a file belong to it.
    pub fn in_tree(tree: impl FileTree + 'a, path: &Path) -> Self {
        let path = normalize(path);
        Self {
            tree: Box::new(tree),
            name: path.to_string_lossy().into_owned(),
            path,
            role: Role::Inventory,
        }
    }

    /// What another program printed. It is an error if that is nothing.
    pub fn piped(name: &str, output: Vec<u8>) -> Self {
        Self {
            role: Role::PipedOutput,
            ..Self::file(name, output)
        }
    }

    /// Hosts with commas between them, as in `-i web1,web2,`.
    pub fn host_list(list: &str) -> Self {
        Self {
            role: Role::HostList,
            ..Self::file(list, Vec::new())
        }
    }

    /// Sets the name that messages and origins use in place of the path.
    pub fn named(self, name: &str) -> Self {
        Self {
            name: name.to_owned(),
            ..self
        }
    }

    /// Takes only the `group_vars` and `host_vars` of this directory.
    pub fn vars_only(self) -> Self {
        Self {
            role: Role::VarsOnly,
            ..self
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn location(&self) -> Location<'_> {
        Location::new(&*self.tree, &self.path, &self.name)
    }
}
