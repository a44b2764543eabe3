//! The files that differ between two versions.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::objects::Mode;
use super::program::{each_record, failed, path_of};
use super::repository::{Repository, Version};
use crate::diagnostics::Result;
use crate::limits::{Budget, allocated};

/// One line of git's raw diff. Each pair has the side before first.
struct Difference {
    path: PathBuf,
    /// `None` where there is nothing.
    modes: [Option<Mode>; 2],
    /// On the disk there is none yet, so the file may only have been touched.
    ids: [Option<Rc<str>>; 2],
}

/// The absolute paths of those that `is_wanted`, with the files inside submodules where git has both versions.
pub fn changed_files(
    repository: &Repository,
    before: &str,
    after: &Version,
    is_wanted: &dyn Fn(&Path) -> bool,
    budget: &Budget,
) -> Result<Vec<PathBuf>> {
    let mut changed = Vec::new();
    for difference in differences(repository, before, after, budget)? {
        let path = repository.top().join(&difference.path);
        if let Some(inside) =
            changed_in_submodule(repository, &difference, after, is_wanted, budget)?
        {
            changed.extend(inside);
        } else if is_wanted(&path) && !is_only_touched(repository, &difference, budget)? {
            changed.push(path);
        }
    }
    if *after == Version::WorkTree {
        let mut untracked =
            repository
                .git
                .command(&["ls-files", "-z", "--others", "--exclude-standard"]);
        each_record(&mut untracked, budget, |record| {
            let path = repository.top().join(path_of(record));
            budget.keep(2 * allocated(path.capacity()))?;
            changed.extend(is_wanted(&path).then_some(path));
            Ok(())
        })?;
    }
    Ok(changed)
}

fn differences(
    repository: &Repository,
    before: &str,
    after: &Version,
    budget: &Budget,
) -> Result<Vec<Difference>> {
    check_size(repository, before, budget)?;
    let options = [
        "-z",
        "--raw",
        "--no-abbrev",
        "--no-renames",
        "--ignore-submodules=none",
        before,
    ];
    let mut command = match after {
        Version::Commit(after) => {
            check_size(repository, after, budget)?;
            repository
                .git
                .command(&[&["diff-tree", "-r"][..], &options, &[after]].concat())
        }
        _ => repository
            .git
            .command(&[&["diff-index"][..], &options, &["--"]].concat()),
    };
    // A record with the modes and the ids comes before each path.
    let (mut differences, mut about) = (Vec::new(), None);
    each_record(&mut command, budget, |record| {
        let Some(about) = about.take() else {
            about = Some(String::from_utf8_lossy(record).into_owned());
            return Ok(());
        };
        budget.keep(3 * allocated(about.len() + record.len()))?;
        let difference = parse(&about, record)
            .ok_or_else(|| failed("git lists its changes in an unknown form"))?;
        budget.push(&mut differences, difference)
    })?;
    Ok(differences)
}

/// git holds a whole diff in memory before it prints any of it, whereas a listing can be stopped at a limit.
fn check_size(repository: &Repository, commit: &str, budget: &Budget) -> Result<()> {
    const BYTES_PER_FILE_IN_GIT: usize = 256;
    let mut in_git = budget.empty_reservation();
    let mut command = repository.git.command(&[
        "ls-tree",
        "-r",
        "-t",
        "-z",
        "--name-only",
        "--full-tree",
        commit,
    ]);
    each_record(&mut command, budget, |path| {
        in_git.add(BYTES_PER_FILE_IN_GIT + 2 * path.len())
    })
}

/// `about` is `:MODE MODE ID ID STATUS`, with zeros for what is not there.
fn parse(about: &str, path: &[u8]) -> Option<Difference> {
    let mut words = about
        .strip_prefix(':')?
        .split(' ')
        .map(|word| Some(word).filter(|word| word.bytes().any(|digit| digit != b'0')));
    Some(Difference {
        path: path_of(path),
        modes: [words.next()?, words.next()?]
            .map(|digits| Some(Mode::of_digits(digits?.as_bytes()))),
        ids: [words.next()?, words.next()?].map(|id| id.map(Rc::from)),
    })
}

fn changed_in_submodule(
    repository: &Repository,
    difference: &Difference,
    after: &Version,
    is_wanted: &dyn Fn(&Path) -> bool,
    budget: &Budget,
) -> Result<Option<Vec<PathBuf>>> {
    let ([Some(Mode::Submodule), Some(Mode::Submodule)], [Some(from), to]) =
        (difference.modes, &difference.ids)
    else {
        return Ok(None);
    };
    let Some(submodule) = repository.nested(&difference.path)? else {
        return Ok(None);
    };
    let to = match (after, to) {
        (Version::WorkTree, _) if submodule.git.has_work_tree() => Ok(Version::WorkTree),
        (_, Some(to)) => submodule.resolve(to).map(Version::Commit),
        (_, None) => return Ok(None),
    };
    let (Ok(from), Ok(to)) = (submodule.resolve(from), to) else {
        return Ok(None);
    };
    changed_files(&submodule, &from, &to, is_wanted, budget).map(Some)
}

fn is_only_touched(
    repository: &Repository,
    difference: &Difference,
    budget: &Budget,
) -> Result<bool> {
    let (
        Difference {
            path,
            modes: [before, after],
            ..
        },
        [Some(id), None],
    ) = (difference, &difference.ids)
    else {
        return Ok(false);
    };
    Ok(match before.filter(|_| before == after) {
        Some(Mode::File { .. }) => repository.is_checkout_of(path, id, budget)?,
        Some(Mode::Symlink) => {
            fs::read_link(repository.top().join(path)).ok()
                == Some(path_of(&repository.read(id, budget)?))
        }
        _ => false,
    })
}
