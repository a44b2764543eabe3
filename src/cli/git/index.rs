//! What a look at the work tree cannot tell: the files that git tracks or ignores, those that a sparse checkout leaves
//! out, and the commits of submodules.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::objects::{BYTES_PER_ENTRY, Mode, Stored, Tree};
use super::program::{Git, each_record, failed, path_of};
use crate::diagnostics::Result;
use crate::limits::Budget;

pub struct Index {
    /// Those of its files, and of the directories above them.
    paths: HashSet<PathBuf>,
    /// The entries that the disk does not stand for, by directory.
    not_checked_out: HashMap<PathBuf, Rc<Tree>>,
}

impl Index {
    pub fn read(git: &Git, budget: &Budget) -> Result<Self> {
        let mut index = Self {
            paths: HashSet::default(),
            not_checked_out: HashMap::default(),
        };
        each_entry(git, budget, |tag, stored, path| {
            let path = path_of(path);
            add_with_ancestors(&mut index.paths, &path, budget)?;
            if tag.eq_ignore_ascii_case("S") || stored.mode == Mode::Submodule {
                index.add_not_checked_out(&path, stored, budget)?;
            }
            Ok(())
        })?;
        Ok(index)
    }

    fn add_not_checked_out(
        &mut self,
        path: &Path,
        mut stored: Stored,
        budget: &Budget,
    ) -> Result<()> {
        for (path, directory) in path.ancestors().zip(path.ancestors().skip(1)) {
            let tree = Rc::make_mut(
                self.not_checked_out
                    .entry(directory.to_owned())
                    .or_default(),
            );
            let name = path.file_name().unwrap_or_default();
            if tree.insert(name.to_owned(), stored.clone()).is_some() {
                break;
            }
            budget.keep(BYTES_PER_ENTRY + path.as_os_str().len())?;
            stored.mode = Mode::Directory;
        }
        Ok(())
    }

    /// Whether git tracks this file, or any in this directory.
    pub fn has(&self, path: &Path) -> bool {
        self.paths.contains(path)
    }

    pub fn not_checked_out_in(&self, directory: &Path) -> Rc<Tree> {
        self.not_checked_out
            .get(directory)
            .cloned()
            .unwrap_or_default()
    }
}

/// The files of the index that git can tell the disk has unchanged, each with its id.
pub struct Untouched(HashMap<PathBuf, Rc<str>>);

impl Untouched {
    pub fn read(git: &Git, budget: &Budget) -> Result<Self> {
        let mut files = HashMap::default();
        each_entry(git, budget, |tag, stored, path| {
            budget.keep(BYTES_PER_ENTRY + path.len())?;
            // With any other tag, git does not look at the disk.
            files.extend((tag == "H").then(|| (path_of(path), stored.id)));
            Ok(())
        })?;
        let mut touched = git.command(&["diff-files", "-z", "--name-only", "--ignore-submodules"]);
        each_record(&mut touched, budget, |path| {
            files.remove(&path_of(path));
            Ok(())
        })?;
        Ok(Self(files))
    }

    pub fn has(&self, path: &Path, id: &str) -> bool {
        self.0.get(path).is_some_and(|own| **own == *id)
    }
}

fn add_with_ancestors(paths: &mut HashSet<PathBuf>, path: &Path, budget: &Budget) -> Result<()> {
    for path in path.ancestors() {
        if paths.contains(path) {
            break;
        }
        budget.keep(2 * (size_of::<PathBuf>() + path.as_os_str().len()))?;
        paths.insert(path.to_owned());
    }
    Ok(())
}

fn each_entry(
    git: &Git,
    budget: &Budget,
    mut take: impl FnMut(&str, Stored, &[u8]) -> Result<()>,
) -> Result<()> {
    each_record(
        &mut git.command(&["ls-files", "-z", "-v", "--stage"]),
        budget,
        |record| {
            let (tag, stored, path) =
                parse(record).ok_or_else(|| failed("git lists its index in an unknown form"))?;
            take(tag, stored, path)
        },
    )
}

/// A record is `TAG MODE ID STAGE`, a tab and the path.
fn parse(record: &[u8]) -> Option<(&str, Stored, &[u8])> {
    let (about, path) = record.split_at(memchr::memchr(b'\t', record)?);
    let mut words = str::from_utf8(about).ok()?.split(' ');
    let tag = words.next()?;
    let stored = Stored {
        mode: Mode::of_digits(words.next()?.as_bytes()),
        id: words.next()?.into(),
    };
    Some((tag, stored, &path[1..]))
}

/// The files and whole directories of the work tree that git ignores and does not track.
#[derive(Default)]
pub struct Ignored {
    paths: HashSet<PathBuf>,
    /// The directories on the way to those.
    above: HashSet<PathBuf>,
}

impl Ignored {
    pub fn read(git: &Git, budget: &Budget) -> Result<Self> {
        let mut ignored = Self::default();
        if !git.has_work_tree() {
            return Ok(ignored);
        }
        let mut command = git.command(&[
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--directory",
        ]);
        each_record(&mut command, budget, |record| {
            budget.keep(2 * (size_of::<PathBuf>() + record.len()))?;
            let path = path_of(record);
            if let Some(directory) = path.parent() {
                add_with_ancestors(&mut ignored.above, directory, budget)?;
            }
            ignored.paths.insert(path);
            Ok(())
        })?;
        Ok(ignored)
    }

    /// Whether git lists this very path. What lies in such a directory is ignored too.
    pub fn lists(&self, path: &Path) -> bool {
        self.paths.contains(path)
    }

    pub fn covers(&self, path: &Path) -> bool {
        path.ancestors().any(|path| self.lists(path))
    }

    pub fn has_any_below(&self, directory: &Path) -> bool {
        self.above.contains(directory)
    }
}
