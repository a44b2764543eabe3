//! A revision, the work tree or a directory as a tree of files, seen from the current directory.
//!
//! It follows each symlink itself, since one may be in a revision and not on the disk, or lead out of the repository
//! and back in. So it always knows whose file it has reached.

use std::cell::{Ref, RefCell};
use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use xxhash_rust::xxh3::xxh3_128;

use super::accesses::{Accesses, Foreign};
use super::directory::Directory;
use crate::cli::git::{Entry, Mode, Repository, Version, View, has_checkout};
use crate::diagnostics::{Code, Error, Result};
use crate::disk::{Disk, unreadable};
use crate::limits::{Budget, allocated};
use crate::project::{
    DirectoryEntry, FileContents, FileId, FileKind, FileTree, NameFilter, Purpose, Secrecy,
    check_path_length,
};

pub struct SideTree<'b> {
    /// The real path of its repository, or of what stands for one.
    boundary: PathBuf,
    /// That of the repository at `boundary`.
    view: Option<Rc<View>>,
    /// The real path of what was named as this side.
    pub(super) base: PathBuf,
    pub(super) current_directory: PathBuf,
    root: Rc<Directory>,
    accesses: RefCell<Accesses>,
    budget: &'b Budget,
}

/// What a path leads to.
enum Found {
    Directory(Rc<Directory>),
    File(Rc<Directory>, OsString, Entry),
    Missing,
}

/// Where a path ends if no symlink is followed.
enum Reached {
    End(Found),
    /// `rest` is the absolute path to go on with. For `is_own`, see [`Foreign`].
    Symlink {
        rest: PathBuf,
        is_own: bool,
    },
}

struct Route {
    found: Found,
    /// See [`Foreign`].
    is_through_own_symlink: bool,
}

impl<'b> SideTree<'b> {
    /// `versions` are its own, and the one that it is compared with.
    pub fn of_version(
        repository: &Rc<Repository>,
        versions: [&Version; 2],
        budget: &'b Budget,
    ) -> Result<Self> {
        let view = View::new(repository.clone(), versions[0].clone(), versions[1].clone());
        let top = repository.top();
        Self::new(top, top, Some(view), budget)
    }

    /// For --before or --after. Where there is no repository, a project's directory stands for one, and a source
    /// has no outside.
    pub fn of_path(path: &Path, is_project: bool, budget: &'b Budget) -> Result<Self> {
        let everywhere = Path::new("/");
        let Ok(base) = path.canonicalize() else {
            return Self::new(everywhere, everywhere, None, budget);
        };
        match Repository::holding(&base)? {
            Some(repository) => {
                let view = View::new(repository.clone(), Version::WorkTree, Version::Nothing);
                Self::new(&base, repository.top(), Some(view), budget)
            }
            None => Self::new(
                &base,
                if is_project { &base } else { everywhere },
                None,
                budget,
            ),
        }
    }

    fn new(base: &Path, boundary: &Path, view: Option<View>, budget: &'b Budget) -> Result<Self> {
        let view = view.map(Rc::new);
        let at_root = view.clone().filter(|_| boundary.parent().is_none());
        Ok(Self {
            root: Directory::open(
                "/".into(),
                at_root.map(|view| (view, PathBuf::new())),
                budget,
            )?,
            boundary: boundary.to_owned(),
            view,
            base: base.to_owned(),
            current_directory: env::current_dir().map_err(unreadable)?,
            accesses: RefCell::default(),
            budget,
        })
    }

    pub(super) fn accesses(&self) -> Ref<'_, Accesses> {
        self.accesses.borrow()
    }

    /// The absolute path of what `path` leads to, if there is anything.
    pub(super) fn real_path(&self, path: &Path) -> Option<PathBuf> {
        match self.find(path).ok()?.found {
            Found::Directory(directory) => Some(directory.path.clone()),
            Found::File(directory, name, _) => Some(directory.path.join(name)),
            Found::Missing => None,
        }
    }

    /// git's own directory holds credentials, and so counts as outside.
    pub(super) fn is_outside(&self, absolute: &Path) -> bool {
        let inside = absolute.strip_prefix(&self.boundary);
        !inside.is_ok_and(|inside| inside.iter().all(|name| !name.eq_ignore_ascii_case(".git")))
    }

    fn find(&self, path: &Path) -> Result<Route> {
        const MOST_SYMLINKS: usize = 40;
        let mut path = self.current_directory.join(path);
        let mut is_through_own_symlink = false;
        for _ in 0..MOST_SYMLINKS {
            match self.walk(&path)? {
                Reached::End(found) => {
                    return Ok(Route {
                        found,
                        is_through_own_symlink,
                    });
                }
                Reached::Symlink { rest, is_own } => {
                    path = rest;
                    is_through_own_symlink |= is_own;
                }
            }
        }
        Err(Error::new(
            Code::InvalidSource,
            "cannot read it: its symlinks lead in a circle",
        ))
    }

    /// `path` is absolute.
    fn walk(&self, path: &Path) -> Result<Reached> {
        self.budget
            .work(path.as_os_str().len() / 4, "following the paths")?;
        let (mut directory, mut above) = (self.root.clone(), Vec::new());
        let mut parts = path.components();
        while let Some(part) = parts.next() {
            let name = match part {
                Component::Normal(name) => name,
                Component::ParentDir => {
                    directory = above.pop().unwrap_or(directory);
                    continue;
                }
                _ => continue,
            };
            let entered = directory.entered.borrow().get(name).cloned();
            let inner = match entered {
                Some(inner) => inner,
                None => match directory.entry(name)? {
                    Some(entry) if entry.is_directory() => self.enter(&directory, name, &entry)?,
                    Some(entry) => {
                        if let Some(target) = self.follow(&directory, name, &entry)? {
                            return Ok(Reached::Symlink {
                                rest: target.components().chain(parts).collect(),
                                is_own: !entry.is_ignored() && !self.is_outside(&directory.path),
                            });
                        }
                        return Ok(Reached::End(match parts.next() {
                            None => Found::File(directory, name.to_owned(), entry),
                            Some(_) => Found::Missing,
                        }));
                    }
                    None => return Ok(Reached::End(Found::Missing)),
                },
            };
            above.push(std::mem::replace(&mut directory, inner));
        }
        Ok(Reached::End(Found::Directory(directory)))
    }

    /// The absolute path that `entry` leads to, if it is a symlink.
    fn follow(
        &self,
        directory: &Directory,
        name: &OsStr,
        entry: &Entry,
    ) -> Result<Option<PathBuf>> {
        if !entry.is_symlink() {
            return Ok(None);
        }
        let link = directory.path.join(name);
        let target = match (entry, &directory.in_git) {
            (Entry::Stored(stored), Some(in_git)) => {
                in_git.view.read_link(&stored.id, self.budget)?
            }
            // The target of a link in /dev/fd need not be a path.
            _ if directory.path.starts_with("/proc") && link.canonicalize().is_err() => {
                return Ok(None);
            }
            _ => fs::read_link(&link).map_err(unreadable)?,
        };
        if self.accesses.borrow_mut().symlinks.insert(link) {
            self.pay_for_path(directory, name)?;
        }
        Ok(Some(directory.path.join(target)))
    }

    fn enter(&self, outer: &Directory, name: &OsStr, entry: &Entry) -> Result<Rc<Directory>> {
        let path = outer.path.join(name);
        check_path_length(&path.to_string_lossy())?;
        let at_top = |view| (view, PathBuf::new());
        let in_git = match (&outer.in_git, entry) {
            (None, _) if path == self.boundary => self.view.clone().map(at_top),
            _ if self.is_separate_clone(outer, name, entry)? => {
                Repository::holding(&path)?.map(|clone| {
                    at_top(Rc::new(View::new(
                        clone,
                        Version::WorkTree,
                        Version::Nothing,
                    )))
                })
            }
            (None, _) => None,
            (Some(_), _) if name == ".git" => None,
            (Some(outer), Entry::Stored(stored)) if stored.mode == Mode::Submodule => {
                let inside = outer.path.join(name);
                match outer.view.submodule(&inside, &stored.id, self.budget)? {
                    Some(view) => Some(at_top(Rc::new(view))),
                    None => {
                        self.accesses
                            .borrow_mut()
                            .unseen_submodules
                            .insert(path.clone(), stored.id.clone());
                        let nothing = View::new(
                            outer.view.repository.clone(),
                            Version::Nothing,
                            Version::Nothing,
                        );
                        Some((Rc::new(nothing), inside))
                    }
                }
            }
            (Some(outer), _) => Some((outer.view.clone(), outer.path.join(name))),
        };
        let inner = Directory::open(path, in_git, self.budget)?;
        outer
            .entered
            .borrow_mut()
            .insert(name.to_owned(), inner.clone());
        Ok(inner)
    }

    /// Whether `entry` is a repository of its own inside this side, and no submodule.
    fn is_separate_clone(&self, outer: &Directory, name: &OsStr, entry: &Entry) -> Result<bool> {
        let is_on_disk = matches!(
            entry,
            Entry::OnDisk {
                is_ignored: false,
                ..
            }
        );
        let is_inside = outer.in_git.is_some()
            || outer.path.starts_with(&self.base) && self.base.parent().is_some();
        if !is_on_disk || !is_inside || !has_checkout(&outer.path.join(name)) {
            return Ok(false);
        }
        let in_git = outer.in_git.as_ref();
        in_git.map_or(Ok(true), |in_git| {
            in_git
                .view
                .is_separate_clone(&in_git.path.join(name), self.budget)
        })
    }

    /// `None` for a pipe or a device, which might never end. A directory is not entered for this.
    fn kind_of_entry(&self, directory: &Path, name: &OsStr, entry: &Entry) -> Option<FileKind> {
        let target;
        let entry = match entry
            .is_symlink()
            .then(|| self.find(&directory.join(name)).map(|route| route.found))
        {
            None => entry,
            Some(Ok(Found::File(_, _, file))) => {
                target = file;
                &target
            }
            Some(Ok(Found::Directory(_))) => return Some(FileKind::Directory),
            Some(Ok(Found::Missing)) => return Some(FileKind::Missing),
            // Reading it will name the fault.
            Some(Err(_)) => return Some(FileKind::File),
        };
        match entry {
            _ if entry.is_directory() => Some(FileKind::Directory),
            Entry::OnDisk { file_type, .. } => file_type.is_file().then_some(FileKind::File),
            Entry::Stored(_) => Some(FileKind::File),
        }
    }

    fn note_foreign(&self, foreign: Foreign) -> Result<()> {
        self.budget
            .keep(allocated(foreign.asked.capacity()) + allocated(foreign.real.capacity()))?;
        self.budget
            .push(&mut self.accesses.borrow_mut().foreign, foreign)
    }

    fn pay_for_path(&self, directory: &Directory, name: &OsStr) -> Result<()> {
        self.budget.keep(
            3 * size_of::<PathBuf>()
                + allocated(2 * (directory.path.as_os_str().len() + name.len())),
        )
    }
}

impl FileTree for SideTree<'_> {
    fn kind(&self, path: &Path) -> Result<FileKind> {
        Ok(match self.find(path)?.found {
            Found::Directory(_) => FileKind::Directory,
            Found::File(..) => FileKind::File,
            Found::Missing => FileKind::Missing,
        })
    }

    fn list(&self, path: &Path, wanted: &NameFilter) -> Result<Vec<DirectoryEntry>> {
        let Route {
            found: Found::Directory(directory),
            is_through_own_symlink,
        } = self.find(path)?
        else {
            return Err(absent("directory"));
        };
        let is_new = self
            .accesses
            .borrow_mut()
            .directories
            .insert(directory.path.clone());
        if is_new {
            self.pay_for_path(&directory, OsStr::new(""))?;
        }
        if self.is_outside(&directory.path) {
            self.note_foreign(Foreign {
                asked: path.to_owned(),
                real: directory.path.clone(),
                purpose: Purpose::Other,
                is_outside: true,
                is_through_own_symlink,
            })?;
        }
        let Some(in_git) = &directory.in_git else {
            return Disk::PLAIN.list(&directory.path, wanted);
        };
        let entries = in_git
            .entries
            .iter()
            .filter(|(name, _)| wanted.accepts(&name.to_string_lossy()));
        let with_kind = |(name, entry): (&OsString, &Entry)| {
            Some(DirectoryEntry {
                kind: self.kind_of_entry(path, name, entry)?,
                name: name.clone(),
            })
        };
        Ok(entries.filter_map(with_kind).collect())
    }

    fn secrecy(&self, path: &Path, purpose: Purpose) -> Result<Secrecy> {
        let Route {
            found: Found::File(directory, name, entry),
            is_through_own_symlink,
        } = self.find(path)?
        else {
            return Ok(Secrecy::None);
        };
        let real = directory.path.join(&name);
        let earlier = self.accesses.borrow().files.get(&real).copied();
        if earlier.is_none() {
            self.pay_for_path(&directory, &name)?;
        }
        self.accesses
            .borrow_mut()
            .files
            .insert(real.clone(), purpose.max(earlier.unwrap_or(purpose)));
        if purpose == Purpose::Password {
            return Ok(Secrecy::Private);
        }
        let is_outside = self.is_outside(&real);
        let secrecy = match &directory.in_git {
            _ if is_outside => Secrecy::Private,
            Some(in_git) => in_git.view.secrecy(
                &in_git.path.join(&name),
                &entry,
                &in_git.entries,
                self.budget,
            )?,
            None => Secrecy::None,
        };
        if let (Secrecy::Private, Entry::OnDisk { file_type, .. }) = (&secrecy, entry) {
            let may_never_end = !file_type.is_file() && real != Path::new("/dev/null");
            self.note_foreign(Foreign {
                asked: path.to_owned(),
                real,
                purpose,
                is_outside,
                is_through_own_symlink,
            })?;
            if may_never_end {
                return Err(Error::new(
                    Code::InvalidSource,
                    "cannot read it for both sides: it is a pipe or a device",
                ));
            }
        }
        Ok(secrecy)
    }

    fn read(&self, path: &Path, budget: &Budget) -> Result<FileContents<'_>> {
        let Found::File(directory, name, entry) = self.find(path)?.found else {
            return Err(absent("file"));
        };
        match (entry, &directory.in_git) {
            (Entry::Stored(stored), Some(in_git)) => Ok(FileContents {
                bytes: in_git
                    .view
                    .read(&in_git.path.join(name), &stored.id, &in_git.entries, budget)?
                    .into(),
                is_executable: stored.mode
                    == Mode::File {
                        is_executable: true,
                    },
            }),
            _ => Disk::PLAIN.read(&directory.path.join(name), budget),
        }
    }

    fn identity(&self, directory: &Path) -> Option<FileId> {
        let hash = xxh3_128(self.real_path(directory)?.as_os_str().as_bytes());
        Some(FileId((hash >> 64) as u64, hash as u64))
    }
}

fn absent(what: &str) -> Error {
    Error::new(
        Code::InvalidSource,
        format!("cannot read it: there is no such {what}"),
    )
}
