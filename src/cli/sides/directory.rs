//! One directory of a side.

use std::cell::RefCell;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::PathBuf;
use std::rc::Rc;

use foldhash::HashMap;

use crate::cli::git::{Entries, Entry, View};
use crate::diagnostics::Result;
use crate::disk::{is_missing, unreadable};
use crate::limits::{Budget, allocated};

pub struct Directory {
    /// Absolute, and through no symlink.
    pub path: PathBuf,
    /// `None` for one that is only on the disk.
    pub in_git: Option<InGit>,
    /// Those of its directories that have been entered.
    pub entered: RefCell<HashMap<OsString, Rc<Directory>>>,
}

pub struct InGit {
    pub view: Rc<View>,
    /// From the top of that view.
    pub path: PathBuf,
    pub entries: Entries,
}

impl Directory {
    /// `in_git` is the view that it lies in, and its path there.
    pub fn open(
        path: PathBuf,
        in_git: Option<(Rc<View>, PathBuf)>,
        budget: &Budget,
    ) -> Result<Rc<Self>> {
        /// A map takes room for eleven entries at a time.
        const SPARE_ENTRIES: usize = 11;
        budget.keep(2 * size_of::<Self>() + 2 * allocated(path.capacity()))?;
        let mut directory = Self {
            path,
            in_git: None,
            entered: RefCell::default(),
        };
        if let Some((view, path)) = in_git {
            let entries = view.entries(&path, budget)?;
            let names: usize = entries.keys().map(|name| allocated(name.len())).sum();
            budget.keep(
                names + (SPARE_ENTRIES + 2 * entries.len()) * size_of::<(OsString, Entry)>(),
            )?;
            directory.in_git = Some(InGit {
                view,
                path,
                entries,
            });
        }
        Ok(Rc::new(directory))
    }

    pub fn entry(&self, name: &OsStr) -> Result<Option<Entry>> {
        // git's own directory is in no revision, and is there all the same.
        if let Some(in_git) = self.in_git.as_ref().filter(|_| name != ".git") {
            return Ok(in_git.entries.get(name).cloned());
        }
        match fs::symlink_metadata(self.path.join(name)) {
            Ok(metadata) => Ok(Some(Entry::OnDisk {
                file_type: metadata.file_type(),
                is_ignored: false,
            })),
            Err(error) if is_missing(&error) => Ok(None),
            Err(error) => Err(unreadable(error)),
        }
    }
}
