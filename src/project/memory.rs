//! Files that came in a request. Their paths are only names: nothing here touches a disk.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Component, Path};

use super::tree::{DirectoryEntry, FileContents, FileKind, FileTree, NameFilter};
use crate::diagnostics::{Code, Error, Result};
use crate::limits::{Budget, check_depth};

/// A directory of files in memory, or a single file, whose path is then empty.
#[derive(Debug)]
pub struct MemoryTree<'a>(Node<'a>);

#[derive(Debug)]
enum Node<'a> {
    File(Cow<'a, [u8]>),
    Directory(BTreeMap<String, Node<'a>>),
}

impl Default for MemoryTree<'_> {
    fn default() -> Self {
        Self(Node::Directory(BTreeMap::new()))
    }
}

impl<'a> MemoryTree<'a> {
    /// One file and no directory.
    pub fn file(contents: impl Into<Cow<'a, [u8]>>) -> Self {
        Self(Node::File(contents.into()))
    }

    /// Adds a file, and any directories on the way to it. `path` is relative, with `/` between its parts.
    pub fn insert(
        &mut self,
        path: &str,
        contents: impl Into<Cow<'a, [u8]>>,
        budget: &Budget,
    ) -> Result<()> {
        let invalid = |fault| Error::new(Code::InvalidField, format!("the path '{path}' {fault}"));
        check_path_length(path)?;
        let mut node = &mut self.0;
        for (depth, name) in path
            .split('/')
            .filter(|name| !matches!(*name, "" | "."))
            .enumerate()
        {
            check_depth(depth, "directories")?;
            if name == ".." || name.contains('\\') {
                return Err(invalid(
                    "must stay inside the directory, with '/' between its parts",
                ));
            }
            let Node::Directory(entries) = node else {
                return Err(invalid("lies below a file"));
            };
            // A map takes room for eleven entries at a time.
            let slots = if entries.is_empty() { 11 } else { 2 };
            budget.keep(name.len() + slots * size_of::<(String, Node)>())?;
            node = entries
                .entry(name.to_owned())
                .or_insert(Node::Directory(BTreeMap::new()));
        }
        let is_free = matches!(node, Node::Directory(entries) if entries.is_empty());
        if path.trim_matches(['/', '.']).is_empty() || !is_free {
            return Err(invalid("is empty, given twice, or also a directory"));
        }
        *node = Node::File(contents.into());
        Ok(())
    }

    fn find(&self, path: &Path) -> Option<&Node<'a>> {
        let mut node = &self.0;
        for part in path.components() {
            node = match (part, node) {
                (Component::CurDir, _) => node,
                (Component::Normal(name), Node::Directory(entries)) => {
                    entries.get(name.to_str()?)?
                }
                _ => return None,
            };
        }
        Some(node)
    }
}

impl Node<'_> {
    fn kind(&self) -> FileKind {
        match self {
            Self::File(_) => FileKind::File,
            Self::Directory(_) => FileKind::Directory,
        }
    }
}

impl FileTree for MemoryTree<'_> {
    fn kind(&self, path: &Path) -> Result<FileKind> {
        Ok(self.find(path).map_or(FileKind::Missing, Node::kind))
    }

    fn list(&self, directory: &Path, wanted: &NameFilter) -> Result<Vec<DirectoryEntry>> {
        let Some(Node::Directory(entries)) = self.find(directory) else {
            return Err(absent("directory"));
        };
        let entries = entries.iter().filter(|(name, _)| wanted.accepts(name));
        Ok(entries
            .map(|(name, node)| DirectoryEntry {
                name: name.into(),
                kind: node.kind(),
            })
            .collect())
    }

    fn read(&self, path: &Path, _: &Budget) -> Result<FileContents<'_>> {
        let Some(Node::File(bytes)) = self.find(path) else {
            return Err(absent("file"));
        };
        Ok(FileContents {
            bytes: Cow::Borrowed(bytes),
            is_executable: false,
        })
    }
}

fn absent(what: &str) -> Error {
    Error::new(
        Code::InvalidSource,
        format!("cannot read it: there is no such {what}"),
    )
}

/// A path is copied for each file below it, so it may be no longer than on a disk.
pub fn check_path_length(path: &str) -> Result<()> {
    const MOST_BYTES: usize = 4096;
    if path.len() <= MOST_BYTES {
        return Ok(());
    }
    let cause = format!("a name or path is longer than {MOST_BYTES} bytes, which is a fixed limit");
    Err(Error::new(Code::LimitExceeded, cause))
}
