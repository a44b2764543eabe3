//! A revision as a tree of files, seen from the current directory.
//!
//! What is no part of any revision is read from the disk, and so is the same on both sides: files outside the
//! repository, and those that git ignores, such as a password file or installed roles.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Components, Path, PathBuf};

use super::git::{Objects, Repository, TreeEntry};
use crate::diagnostics::{Code, Error, Result};
use crate::disk::Disk;
use crate::limits::Budget;
use crate::project::{DirectoryEntry, FileContents, FileId, FileKind, FileTree, NameFilter};

pub struct GitTree<'r> {
    repository: &'r Repository,
    objects: RefCell<Objects>,
    /// The first is the top.
    directories: Vec<BTreeMap<OsString, Node>>,
}

enum Node {
    Directory(usize),
    File { object: String, is_executable: bool },
    Symlink { object: String },
    Submodule { commit: String },
    Ignored,
}

/// What a path leads to.
enum Found<'t> {
    Directory(usize),
    File {
        object: &'t str,
        is_executable: bool,
    },
    OnDisk(PathBuf),
    Missing,
}

impl<'r> GitTree<'r> {
    /// With no `commit` it has no files of its own, as before a repository's first.
    pub fn new(repository: &'r Repository, commit: Option<&str>) -> Result<Self> {
        let mut tree = Self {
            repository,
            objects: RefCell::new(repository.objects()?),
            directories: vec![BTreeMap::new()],
        };
        for TreeEntry { path, mode, object } in commit
            .map(|id| repository.list(id))
            .transpose()?
            .unwrap_or_default()
        {
            let node = match mode.as_str() {
                "120000" => Node::Symlink { object },
                "160000" => Node::Submodule { commit: object },
                _ => Node::File {
                    object,
                    is_executable: mode == "100755",
                },
            };
            tree.insert(&path, node);
        }
        for path in repository.ignored()? {
            tree.insert(&path, Node::Ignored);
        }
        Ok(tree)
    }

    /// What is there already stays.
    fn insert(&mut self, path: &Path, node: Node) {
        let mut directory = 0;
        for name in path.parent().into_iter().flatten() {
            let next = self.directories.len();
            let &mut Node::Directory(inner) = self.directories[directory]
                .entry(name.to_owned())
                .or_insert(Node::Directory(next))
            else {
                return;
            };
            if inner == next {
                self.directories.push(BTreeMap::new());
            }
            directory = inner;
        }
        if let Some(name) = path.file_name() {
            self.directories[directory]
                .entry(name.to_owned())
                .or_insert(node);
        }
    }

    fn find(&self, path: &Path) -> Result<Found<'_>> {
        const MOST_SYMLINKS: usize = 40;
        let mut path = self.repository.top.join(&self.repository.prefix).join(path);
        for _ in 0..MOST_SYMLINKS {
            match self.find_or_follow(&path)? {
                Ok(found) => return Ok(found),
                Err(followed) => path = followed,
            }
        }
        Err(Error::new(
            Code::InvalidSource,
            "cannot read it: its symlinks lead in a circle",
        ))
    }

    /// `path` is absolute. At a symlink, the inner error is the path to go on with.
    fn find_or_follow(&self, path: &Path) -> Result<Result<Found<'_>, PathBuf>> {
        let Ok(inside) = path.strip_prefix(&self.repository.top) else {
            return Ok(self.find_on_disk(PathBuf::new(), path.components()));
        };
        let mut parts = inside.components();
        let (mut reached, mut directories) = (self.repository.top.clone(), vec![0]);
        while let (Some(&directory), Some(part)) = (directories.last(), parts.clone().next()) {
            parts.next();
            let name = match part {
                Component::Normal(name) => name,
                Component::ParentDir => {
                    reached.pop();
                    directories.pop();
                    continue;
                }
                _ => continue,
            };
            let whole = |start: PathBuf| start.components().chain(parts.clone()).collect();
            let found = match self.directories[directory].get(name) {
                Some(&Node::Directory(inner)) => {
                    reached.push(name);
                    directories.push(inner);
                    continue;
                }
                Some(Node::Symlink { object }) => {
                    let target = self.objects.borrow_mut().read(object, &Budget::default())?;
                    return Ok(Err(whole(reached.join(OsStr::from_bytes(&target)))));
                }
                Some(Node::File {
                    object,
                    is_executable,
                }) if parts.clone().next().is_none() => Found::File {
                    object,
                    is_executable: *is_executable,
                },
                Some(Node::Submodule { commit }) => {
                    self.check_submodule(&reached.join(name), commit)?;
                    Found::OnDisk(whole(reached.join(name)))
                }
                Some(Node::Ignored) => {
                    let rest: PathBuf = whole(name.into());
                    return Ok(self.find_on_disk(reached, rest.components()));
                }
                Some(Node::File { .. }) | None => Found::Missing,
            };
            return Ok(Ok(found));
        }
        // Without a directory, `..` has led out of the repository, and the rest may lead back in.
        Ok(directories
            .last()
            .map(|&directory| Found::Directory(directory))
            .ok_or_else(|| reached.join(parts.as_path())))
    }

    /// Goes from `reached` along `rest`, outside the revision. A symlink or a `..` there may lead back into the
    /// repository, where the disk has the work tree instead, so the error is the path to go on with.
    fn find_on_disk(
        &self,
        mut reached: PathBuf,
        mut rest: Components,
    ) -> Result<Found<'_>, PathBuf> {
        let whole = reached.join(rest.as_path());
        while let Some(part) = rest.next() {
            match part {
                Component::ParentDir => _ = reached.pop(),
                _ => reached.push(part),
            }
            // The target of a link in /dev/fd need not be a path.
            if let Ok(target) = fs::read_link(&reached)
                && fs::canonicalize(&reached).is_ok()
            {
                reached.pop();
                return Err(reached.join(target).components().chain(rest).collect());
            }
            if reached == self.repository.top {
                return Err(reached.components().chain(rest).collect());
            }
        }
        Ok(Found::OnDisk(whole))
    }

    /// The checkout of a submodule stands for a revision only if that has the same commit of it.
    fn check_submodule(&self, path: &Path, commit: &str) -> Result<()> {
        let is_checked_out = Disk::PLAIN.kind(&path.join(".git"))? != FileKind::Missing;
        if !is_checked_out || self.repository.resolve(path, "HEAD")? == commit {
            return Ok(());
        }
        let error = Error::new(
            Code::GitFailed,
            "this is in a submodule that the revision has at another commit",
        );
        Err(error.with_hint("check out both sides, and use --before and --after"))
    }
}

impl FileTree for GitTree<'_> {
    fn kind(&self, path: &Path) -> Result<FileKind> {
        match self.find(path)? {
            Found::Directory(_) => Ok(FileKind::Directory),
            Found::File { .. } => Ok(FileKind::File),
            Found::OnDisk(path) => Disk::PLAIN.kind(&path),
            Found::Missing => Ok(FileKind::Missing),
        }
    }

    fn list(&self, directory: &Path, wanted: &NameFilter) -> Result<Vec<DirectoryEntry>> {
        match self.find(directory)? {
            Found::Directory(found) => {
                let names = self.directories[found]
                    .keys()
                    .filter(|name| wanted.accepts(&name.to_string_lossy()));
                names
                    .map(|name| {
                        Ok(DirectoryEntry {
                            name: name.clone(),
                            kind: self.kind(&directory.join(name))?,
                        })
                    })
                    .collect()
            }
            Found::OnDisk(path) => Disk::PLAIN.list(&path, wanted),
            Found::File { .. } | Found::Missing => Err(absent("directory")),
        }
    }

    fn read(&self, path: &Path, budget: &Budget) -> Result<FileContents<'_>> {
        match self.find(path)? {
            Found::File {
                object,
                is_executable,
            } => Ok(FileContents {
                bytes: self.objects.borrow_mut().read(object, budget)?.into(),
                is_executable,
            }),
            Found::OnDisk(path) => Disk::PLAIN.read(&path, budget),
            Found::Directory(_) | Found::Missing => Err(absent("file")),
        }
    }

    fn identity(&self, directory: &Path) -> Option<FileId> {
        const NO_DEVICE: u64 = u64::MAX;
        match self.find(directory).ok()? {
            Found::Directory(found) => Some(FileId(NO_DEVICE, found as u64)),
            Found::OnDisk(path) => Disk::PLAIN.identity(&path),
            Found::File { .. } | Found::Missing => None,
        }
    }
}

fn absent(what: &str) -> Error {
    Error::new(
        Code::InvalidSource,
        format!("cannot read it: the revision has no such {what}"),
    )
}
