//! Files and directories as the loader sees them, whether they came in a request or lie on a disk.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::diagnostics::Result;
use crate::limits::Budget;

/// A place to read from. The loader asks only for what Ansible would open.
///
/// Errors name no file: the loader adds the name that the user knows it by.
pub trait FileTree {
    /// What `path` leads to, through any symlinks.
    fn kind(&self, path: &Path) -> Result<FileKind>;

    /// The entries of `directory` whose names are `wanted`, in byte order, which is Ansible's.
    fn list(&self, directory: &Path, wanted: &NameFilter) -> Result<Vec<DirectoryEntry>>;

    /// The contents of the file at `path`. `budget` says how large a file is worth loading.
    fn read(&self, path: &Path, budget: &Budget) -> Result<FileContents<'_>>;

    /// Whether what the file at `path` holds may be shown. This is asked just before each file is read.
    fn secrecy(&self, _path: &Path, _purpose: Purpose) -> Result<Secrecy> {
        Ok(Secrecy::None)
    }

    /// What is the same for every path that leads to this directory. A tree without symlinks needs none.
    fn identity(&self, _directory: &Path) -> Option<FileId> {
        None
    }
}

/// What a file is read as. Of the later ones an answer shows more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Purpose {
    /// A vault password.
    Password,
    /// Settings, variables, plays or tasks.
    Other,
    /// Hosts and groups, whose names are shown.
    Inventory,
}

/// Why a file that is not encrypted is treated as one that was decrypted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Secrecy {
    /// It is not.
    None,
    /// It is not shared, as one is not that git ignores.
    Private,
    /// git stores it through the filter of this name.
    Filtered(String),
}

/// The names in a directory that the loader cares for. Hidden ones it never does, so an editor's files cost nothing.
#[derive(Clone, Debug)]
pub struct NameFilter {
    pub(super) ignored_endings: Arc<[String]>,
}

impl NameFilter {
    /// Whether a listing should have this name.
    pub fn accepts(&self, name: &str) -> bool {
        !name.starts_with('.')
            && !is_state_backup(name)
            && !self
                .ignored_endings
                .iter()
                .any(|ending| name.ends_with(ending))
    }
}

/// Terraform keeps earlier states beside the current one, where they would be read later and win. One is
/// `terraform.tfstate.backup`, and each `state rm` or `state mv` leaves a `terraform.tfstate.TIME.backup`.
fn is_state_backup(name: &str) -> bool {
    name.ends_with(".backup") && name.contains(".tfstate.")
}

/// What a path leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileKind {
    /// Something that can be read.
    File,
    /// A directory.
    Directory,
    /// Nothing, or a symlink to nothing.
    Missing,
}

/// One name in a directory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DirectoryEntry {
    /// Without the directory's path.
    pub name: OsString,
    /// What it leads to.
    pub kind: FileKind,
}

/// A file as it was read.
#[derive(Debug)]
pub struct FileContents<'a> {
    /// In whatever encoding it was saved.
    pub bytes: Cow<'a, [u8]>,
    /// Whether it has the permission that makes Ansible run it.
    pub is_executable: bool,
}

/// Tells one file from all others, as a device and an inode do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(pub u64, pub u64);

impl<T: FileTree + ?Sized> FileTree for &T {
    fn kind(&self, path: &Path) -> Result<FileKind> {
        (**self).kind(path)
    }

    fn list(&self, directory: &Path, wanted: &NameFilter) -> Result<Vec<DirectoryEntry>> {
        (**self).list(directory, wanted)
    }

    fn read(&self, path: &Path, budget: &Budget) -> Result<FileContents<'_>> {
        (**self).read(path, budget)
    }

    fn secrecy(&self, path: &Path, purpose: Purpose) -> Result<Secrecy> {
        (**self).secrecy(path, purpose)
    }

    fn identity(&self, directory: &Path) -> Option<FileId> {
        (**self).identity(directory)
    }
}

/// Resolves `..` by the letters of the path, as Ansible does, and not by where a symlink before it leads.
pub fn normalize(path: &Path) -> PathBuf {
    if !path.components().any(|part| part == Component::ParentDir) {
        return path.to_owned();
    }
    let mut normal = PathBuf::new();
    for part in path.components() {
        match (part, normal.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => {
                normal.pop();
            }
            _ => normal.push(part),
        }
    }
    if normal.as_os_str().is_empty() {
        ".".into()
    } else {
        normal
    }
}

#[cfg(test)]
mod tests {
    use super::normalize;

    #[test]
    fn dots_are_resolved_as_python_resolves_them() {
        for (path, normal) in [
            ("./a/b", "./a/b"),
            ("a/b/../c", "a/c"),
            ("./a/../../b", "../b"),
            ("/../a", "/a"),
            ("a/..", "."),
        ] {
            assert_eq!(normalize(path.as_ref()).to_str(), Some(normal));
        }
    }
}
