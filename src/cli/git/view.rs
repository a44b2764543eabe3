//! One version of a repository as a play would find it, beside the version that it is compared with.
//!
//! What git ignores, such as a password file or installed roles, is in no revision, so both sides get it from the disk.
//! A file that only one of them tracks is lost to the other, although it is still on this disk.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, FileType};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::attributes::Conversion;
use super::objects::{Mode, Stored, Tree};
use super::program::{TASK, failed, path_of};
use super::repository::{Repository, Version};
use crate::diagnostics::{Code, Error, Result};
use crate::disk::{Disk, is_missing, unreadable};
use crate::limits::Budget;
use crate::project::{FileTree, Secrecy, check_path_length};

/// Its paths start at the top of its repository.
pub struct View {
    pub repository: Rc<Repository>,
    own: Version,
    other: Version,
}

/// Those of one directory.
pub type Entries = BTreeMap<OsString, Entry>;

#[derive(Clone)]
pub enum Entry {
    Stored(Stored),
    OnDisk {
        file_type: FileType,
        is_ignored: bool,
    },
}

impl Entry {
    pub fn is_directory(&self) -> bool {
        match self {
            Self::Stored(stored) => matches!(stored.mode, Mode::Directory | Mode::Submodule),
            Self::OnDisk { file_type, .. } => file_type.is_dir(),
        }
    }

    pub fn is_symlink(&self) -> bool {
        match self {
            Self::Stored(stored) => stored.mode == Mode::Symlink,
            Self::OnDisk { file_type, .. } => file_type.is_symlink(),
        }
    }

    pub fn is_ignored(&self) -> bool {
        matches!(
            self,
            Self::OnDisk {
                is_ignored: true,
                ..
            }
        )
    }
}

impl View {
    pub fn new(repository: Rc<Repository>, own: Version, other: Version) -> Self {
        Self {
            repository,
            own,
            other,
        }
    }

    pub fn entries(&self, directory: &Path, budget: &Budget) -> Result<Entries> {
        let repository = &self.repository;
        let stored = repository.stored_in(&self.own, directory, budget)?;
        budget.work(8 * stored.len(), TASK)?;
        let mut entries: Entries = stored
            .iter()
            .map(|(name, stored)| (name.clone(), Entry::Stored(stored.clone())))
            .collect();

        let ignored = repository.ignored(budget)?;
        let (is_work_tree, is_all_ignored) =
            (self.own == Version::WorkTree, ignored.covers(directory));
        if !is_work_tree && !is_all_ignored && !ignored.has_any_below(directory) {
            return Ok(entries);
        }
        let of_other = repository.stored_in(&self.other, directory, budget)?;
        for (name, file_type) in on_disk(&repository.top().join(directory), budget)? {
            let path = directory.join(&name);
            let is_ignored = is_all_ignored || ignored.lists(&path);
            let has_entries =
                || Ok::<_, Error>(file_type.is_dir() && !self.entries(&path, budget)?.is_empty());
            // An empty directory would hide the file of the same name from Ansible, so one counts only for what it has.
            let is_there = match (stored.get(&name), of_other.get(&name)) {
                (Some(own), _) => is_work_tree && own.mode != Mode::Submodule,
                (None, None) if is_work_tree => true,
                (None, Some(_)) if is_work_tree && repository.index(budget)?.has(&path) => true,
                // git has stopped tracking it, and anything of another kind is new.
                (None, Some(other)) if is_work_tree => match other.mode {
                    Mode::Directory => !file_type.is_dir() || has_entries()?,
                    Mode::Submodule => !file_type.is_dir(),
                    Mode::File { .. } | Mode::Symlink => has_entries()?,
                },
                // What the work tree has for certain, a revision must have too, or a clean tree would differ.
                (None, None) if is_ignored && self.other == Version::WorkTree => true,
                _ if file_type.is_dir() && has_file_with_stem(&stored, &name) => false,
                (None, None) if is_ignored => true,
                _ => (is_ignored || ignored.has_any_below(&path)) && has_entries()?,
            };
            if is_there {
                entries.insert(
                    name,
                    Entry::OnDisk {
                        file_type,
                        is_ignored,
                    },
                );
            }
        }
        Ok(entries)
    }

    /// The submodule at `path`, which this version has at `commit`. `None` if git cannot give that.
    pub fn submodule(
        &self,
        path: &Path,
        commit: &Rc<str>,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let Some(repository) = self.repository.nested(path)? else {
            return Ok(None);
        };
        let of_other = self.repository.stored_at(&self.other, path, budget)?;
        let other_commit = of_other
            .filter(|other| other.mode == Mode::Submodule)
            .map(|other| other.id);
        let if_fetched = |commit: &Rc<str>| repository.resolve(commit).ok().map(Version::Commit);
        let has_work_tree = repository.git.has_work_tree();
        let own = match self.own {
            // A checkout that lags behind would hide that the submodule has moved on.
            Version::WorkTree if has_work_tree => {
                let has_moved =
                    self.other != Version::Nothing && other_commit.as_ref() != Some(commit);
                let has_followed = || {
                    repository
                        .merge_base(commit, "HEAD")
                        .is_ok_and(|base| base == *commit)
                };
                (!has_moved || has_followed()).then_some(Version::WorkTree)
            }
            _ => if_fetched(commit),
        };
        let other = match self.other {
            Version::WorkTree if has_work_tree => Version::WorkTree,
            _ => other_commit
                .as_ref()
                .and_then(if_fetched)
                .unwrap_or(Version::Nothing),
        };
        Ok(own.map(|own| Self::new(repository, own, other)))
    }

    /// Whether the repository at `path` on the disk is no part of this one, and so has rules of its own.
    pub fn is_separate_clone(&self, path: &Path, budget: &Budget) -> Result<bool> {
        Ok(!self.repository.index(budget)?.has(path))
    }

    /// Where a symlink that is stored leads.
    pub fn read_link(&self, id: &str, budget: &Budget) -> Result<PathBuf> {
        let target = path_of(&self.repository.read(id, budget)?);
        check_path_length(&target.to_string_lossy())?;
        Ok(target)
    }

    /// The stored file at `path` as a checkout would write it. `beside` is its directory.
    pub fn read(
        &self,
        path: &Path,
        id: &str,
        beside: &Entries,
        budget: &Budget,
    ) -> Result<Vec<u8>> {
        let repository = &self.repository;
        let conversion = self.conversion(&self.own, path, beside, budget)?;
        if !conversion.changes_text {
            return repository.read(id, budget);
        }
        // The filter may need a key or a server, and the disk may have what it gave.
        if conversion == self.conversion(&Version::WorkTree, path, beside, budget)?
            && repository.is_checkout_of(path, id, budget)?
        {
            return Ok(Disk::PLAIN
                .read(&repository.top().join(path), budget)?
                .bytes
                .into_owned());
        }
        let converted = repository.read_converted(&self.own, path, id, budget);
        converted.map_err(|error| match conversion.filter {
            Some(filter) if error.code() == Code::GitFailed => {
                failed(format!("git's filter '{filter}' cannot give this file"))
            }
            _ => error,
        })
    }

    /// That of the file `entry` at `path`. What either side or the work tree keeps private is so on both sides.
    pub fn secrecy(
        &self,
        path: &Path,
        entry: &Entry,
        beside: &Entries,
        budget: &Budget,
    ) -> Result<Secrecy> {
        if entry.is_ignored() {
            return Ok(Secrecy::Private);
        }
        for version in [&self.own, &self.other, &Version::WorkTree] {
            if let Some(filter) = self.conversion(version, path, beside, budget)?.filter {
                return Ok(Secrecy::Filtered(filter.into()));
            }
        }
        let is_private = self.is_ignored_on_other_side(path, entry, budget)?;
        Ok(if is_private {
            Secrecy::Private
        } else {
            Secrecy::None
        })
    }

    fn conversion(
        &self,
        version: &Version,
        path: &Path,
        beside: &Entries,
        budget: &Budget,
    ) -> Result<Conversion> {
        let files = beside
            .iter()
            .filter(|(name, entry)| !entry.is_directory() && is_plain_name(name));
        let paths = files.map(|(name, _)| path.with_file_name(name));
        self.repository.conversion(version, path, paths, budget)
    }

    /// A commit that stops tracking a file most often does so for its secrets, and one that stops ignoring a file must
    /// not bring it to light.
    fn is_ignored_on_other_side(
        &self,
        path: &Path,
        entry: &Entry,
        budget: &Budget,
    ) -> Result<bool> {
        let repository = &self.repository;
        let is_tracked_there = match self.other {
            Version::WorkTree => repository.index(budget)?.has(path),
            _ => repository.stored_at(&self.other, path, budget)?.is_some(),
        };
        if is_tracked_there || !repository.would_ignore(&self.other, path, budget)? {
            return Ok(false);
        }
        // Whoever adds a file of the work tree to git means to share it.
        Ok(matches!(entry, Entry::Stored(_)) || !repository.index(budget)?.has(path))
    }
}

/// Ansible reads `web.yml` only if there is no directory `web`. One that a revision lacks must not hide its file.
fn has_file_with_stem(tree: &Tree, stem: &OsStr) -> bool {
    let from_stem = tree
        .range(stem.to_owned()..)
        .map(|(name, _)| Path::new(name));
    let mut alike = from_stem.take_while(|name| {
        name.as_os_str()
            .as_encoded_bytes()
            .starts_with(stem.as_encoded_bytes())
    });
    alike.any(|name| name.file_stem() == Some(stem))
}

/// A tree that was made by hand may have names that no checkout could, and git refuses questions about those.
fn is_plain_name(name: &OsStr) -> bool {
    Path::new(name).file_name() == Some(name) && name.len() <= 255
}

/// Nothing if there is no such directory, or if it is reached through a symlink, which a revision need not have.
fn on_disk(directory: &Path, budget: &Budget) -> Result<Vec<(OsString, FileType)>> {
    match directory.canonicalize() {
        Ok(real) if real == directory && real.is_dir() => {}
        Err(error) if !is_missing(&error) => return Err(unreadable(error)),
        _ => return Ok(Vec::new()),
    }
    let mut entries = Vec::new();
    for entry in fs::read_dir(directory).map_err(unreadable)? {
        budget.work(50, TASK)?;
        let entry = entry.map_err(unreadable)?;
        entries.push((entry.file_name(), entry.file_type().map_err(unreadable)?));
    }
    Ok(entries)
}
