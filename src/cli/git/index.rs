//! What a look at the work tree cannot tell: the files that git tracks or ignores, those that a sparse checkout leaves
//! out, and the commits of submodules.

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
        each_entry(git, budget, |tag, mut stored, path| {
            if !tag.eq_ignore_ascii_case("S") && stored.mode != Mode::Submodule {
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
        })?;
        Ok(Self(trees))
    }

    pub fn in_directory(&self, directory: &Path) -> Rc<Tree> {
        self.0.get(directory).cloned().unwrap_or_default()
    }
}

/// The files of the index, each with its id if git can tell that the disk has just that.
pub struct Tracked(HashMap<PathBuf, Option<Rc<str>>>);

impl Tracked {
    pub fn read(git: &Git, budget: &Budget) -> Result<Self> {
        let mut files = HashMap::default();
        each_entry(git, budget, |tag, stored, path| {
            budget.keep(BYTES_PER_ENTRY + path.len())?;
            // With any other tag, git does not look at the disk.
            files.insert(path_of(path), (tag == "H").then_some(stored.id));
            Ok(())
        })?;
        let mut touched = git.command(&["diff-files", "-z", "--name-only", "--ignore-submodules"]);
        each_record(&mut touched, budget, |path| {
            files.insert(path_of(path), None);
            Ok(())
        })?;
        Ok(Self(files))
    }

    pub fn has(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    pub fn has_any_below(&self, directory: &Path) -> bool {
        self.0.keys().any(|path| path.starts_with(directory))
    }

    pub fn is_untouched(&self, path: &Path, id: &str) -> bool {
        self.0
            .get(path)
            .is_some_and(|own| own.as_deref() == Some(id))
    }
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
