//! All that one side has read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::project::Purpose;

/// Its paths are absolute, and lead through no symlink.
#[derive(Default)]
pub struct Accesses {
    /// Each file, with the most revealing of its purposes.
    pub files: HashMap<PathBuf, Purpose>,
    pub directories: HashSet<PathBuf>,
    pub symlinks: HashSet<PathBuf>,
    /// In the order in which they were read.
    pub foreign: Vec<Foreign>,
    /// Those that have been taken for empty, each with the commit that it should be at.
    pub unseen_submodules: BTreeMap<PathBuf, Rc<str>>,
}

/// A file or a directory that is no part of the repository.
pub struct Foreign {
    /// As the loader has asked for it.
    pub asked: PathBuf,
    pub real: PathBuf,
    pub purpose: Purpose,
    /// Or else git ignores it.
    pub is_outside: bool,
    /// Whether a symlink that a change could have made is on the way there.
    pub is_through_own_symlink: bool,
}

impl Accesses {
    pub fn has_read(&self, path: &Path) -> bool {
        self.files.contains_key(path) || self.symlinks.contains(path)
    }
}
