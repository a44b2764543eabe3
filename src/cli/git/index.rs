//! What a look at the work tree cannot tell: the files that git ignores, those that a sparse checkout leaves out, and
//! the commits of submodules.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::objects::{BYTES_PER_ENTRY, Mode, Stored, Tree};
use super::program::{Git, each_record, failed, path_of};
use crate::diagnostics::Result;
use crate::limits::Budget;

/// The entries of the index that the disk does not stand for, by directory.
pub struct NotCheckedOut(HashMap<PathBuf, Rc<Tree>>);

impl NotCheckedOut {
    pub fn read(git: &Git, budget: &Budget) -> Result<Self> {
        let mut trees = HashMap::<_, Rc<Tree>>::default();
        each_record(
            &mut git.command(&["ls-files", "-z", "-t", "--stage"]),
            budget,
            |record| {
                let (is_skipped, mut stored, path) = parse(record)
                    .ok_or_else(|| failed("git lists its index in an unknown form"))?;
                if !is_skipped && stored.mode != Mode::Submodule {
                    return Ok(());
                }
                for path in path_of(path).ancestors() {
                    let (Some(directory), Some(name)) = (path.parent(), path.file_name()) else {
                        break;
                    };
                    let tree = Rc::make_mut(trees.entry(directory.to_owned()).or_default());
                    if tree.insert(name.to_owned(), stored.clone()).is_some() {
                        break;
                    }
                    budget.keep(BYTES_PER_ENTRY + path.as_os_str().len())?;
                    stored.mode = Mode::Directory;
                }
                Ok(())
            },
        )?;
        Ok(Self(trees))
    }

    pub fn in_directory(&self, directory: &Path) -> Rc<Tree> {
        self.0.get(directory).cloned().unwrap_or_default()
    }
}

/// A record is `TAG MODE ID STAGE`, a tab and the path.
fn parse(record: &[u8]) -> Option<(bool, Stored, &[u8])> {
    let (about, path) = record.split_at(memchr::memchr(b'\t', record)?);
    let mut words = str::from_utf8(about).ok()?.split(' ');
    let is_skipped = words.next()? == "S";
    let stored = Stored {
        mode: Mode::of_digits(words.next()?.as_bytes()),
        id: words.next()?.into(),
    };
    Some((is_skipped, stored, &path[1..]))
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
            for directory in path.ancestors().skip(1) {
                if !ignored.above.insert(directory.to_owned()) {
                    break;
                }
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
