//! Judges what the two sides have read: a change may not lead out of the repository, or into a submodule that is not there.
//!
//! Both sides are read by turns, so this can be told only at the end. Until then what is foreign is a secret.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::accesses::Foreign;
use super::tree::SideTree;
use crate::diagnostics::{Code, Error, Place, Result, WarningCode, Warnings};
use crate::diff::SIDES;
use crate::project::{Purpose, normalize};

/// What the user has named, and the change has not.
pub struct Trusted {
    /// Where the side before looks for roles, collections and vars files, as its tree is asked for them.
    pub directories: Vec<PathBuf>,
    /// The sources that flags name, as the tree after is asked for them.
    pub sources: Vec<PathBuf>,
}

/// The warnings about what neither side could see.
pub fn check_accesses(sides: &[SideTree; 2], trusted: &Trusted) -> Result<Warnings> {
    let warnings = check_submodules(sides)?;
    let [before, after] = sides;
    let real_directories = trusted
        .directories
        .iter()
        .filter_map(|directory| before.real_path(directory));
    let judge = Judge {
        sides,
        trusted,
        real_directories: real_directories.collect(),
    };
    let accesses = after.accesses();
    match accesses
        .foreign
        .iter()
        .find(|foreign| !judge.allows(foreign))
    {
        Some(foreign) => Err(refusal(foreign).on_side(SIDES[1])),
        None => Ok(warnings),
    }
}

/// Both revisions get what is foreign from the same disk. If that is all, no edit could ever show.
pub fn check_reads_from_git(sides: &[SideTree; 2]) -> Result<()> {
    let accesses = sides.each_ref().map(SideTree::accesses);
    let foreign: HashSet<_> = accesses
        .iter()
        .flat_map(|side| &side.foreign)
        .map(|foreign| &foreign.real)
        .collect();
    let mut files = accesses.iter().flat_map(|side| &side.files);
    if foreign.is_empty()
        || files.any(|(path, &purpose)| purpose != Purpose::Password && !foreign.contains(path))
    {
        return Ok(());
    }
    let cause = "every file of this project is ignored by git or lies outside the repository, so no revision has it";
    Err(Error::new(Code::GitFailed, cause)
        .with_hint("keep a copy of it, and use --before and --after"))
}

struct Judge<'j, 'b> {
    sides: &'j [SideTree<'b>; 2],
    trusted: &'j Trusted,
    real_directories: Vec<PathBuf>,
}

impl Judge<'_, '_> {
    /// The values of a foreign file stay hidden in any case. The names in an inventory do not, and almost any line of
    /// text is the name of a host.
    fn allows(&self, foreign: &Foreign) -> bool {
        let [before, after] = self.sides;
        let earlier = before.accesses();
        let paths = [
            foreign.real.clone(),
            moved(&foreign.real, &after.base, &before.base),
        ];
        let mut purposes = paths.iter().filter_map(|path| earlier.files.get(path));
        if purposes.any(|&purpose| purpose >= foreign.purpose) {
            return true;
        }
        if foreign.purpose == Purpose::Inventory {
            return !foreign.is_through_own_symlink
                && self.trusted.sources.contains(&foreign.asked);
        }
        let is_known = |directory: &Path| {
            earlier.directories.contains(directory)
                || self.real_directories.iter().any(|real| real == directory)
        };
        !foreign.is_outside
            || paths.iter().flat_map(|path| path.ancestors()).any(is_known)
            || self.is_linked_by_user(foreign)
    }

    /// As a role is that its author has linked into the path of roles.
    fn is_linked_by_user(&self, foreign: &Foreign) -> bool {
        let after = &self.sides[1];
        let absolute = |path: &Path| normalize(&after.current_directory.join(path));
        let asked = absolute(&foreign.asked);
        let is_in_trusted = |directory: &PathBuf| asked.starts_with(absolute(directory));
        !foreign.is_through_own_symlink
            && asked != foreign.real
            && (!after.is_outside(&asked) || self.trusted.directories.iter().any(is_in_trusted))
    }
}

/// What lies from `to` as `path` does from `from`.
fn moved(path: &Path, from: &Path, to: &Path) -> PathBuf {
    let mut starts = from.ancestors().zip(to.ancestors());
    let found = starts.find_map(|(from, to)| {
        Some(
            to.components()
                .chain(path.strip_prefix(from).ok()?.components())
                .collect(),
        )
    });
    found.unwrap_or_else(|| path.to_owned())
}

fn refusal(foreign: &Foreign) -> Error {
    let (cause, hint) = match foreign.is_outside {
        true => (
            "this lies outside the repository, and only the change leads there",
            "bring it into the repository; or, if you trust it, name it with -i, -e or ANSIBLE_ROLES_PATH",
        ),
        false => (
            "git ignores this file or did so before, and only the change makes an inventory of it",
            "if the names in it may be shown, name it with -i or add it to git",
        ),
    };
    Error::new(Code::OutsideRepository, cause)
        .in_file(&foreign.asked.to_string_lossy())
        .with_hint(hint)
}

/// One that is at the same commit on both sides has not changed, whatever it holds.
fn check_submodules(sides: &[SideTree; 2]) -> Result<Warnings> {
    const REMEDY: &str = "run `git submodule update --init --recursive`, and `git fetch` in it if its clone is shallow";
    let name = |side: &SideTree, path: &Path| {
        path.strip_prefix(&side.current_directory)
            .unwrap_or(path)
            .to_string_lossy()
            .into_owned()
    };
    for (own, other) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
        for (path, commit) in &own.accesses().unseen_submodules {
            if other
                .accesses()
                .unseen_submodules
                .get(&moved(path, &own.base, &other.base))
                != Some(commit)
            {
                let cause = format!(
                    "the diff needs this submodule at {commit:.12}, and it is not checked out at that"
                );
                return Err(Error::new(Code::GitFailed, cause)
                    .in_file(&name(own, path))
                    .with_hint(REMEDY));
            }
        }
    }
    let mut warnings = Warnings::default();
    for path in sides[1].accesses().unseen_submodules.keys() {
        let msg = format_args!(
            "this submodule is the same on both sides and not checked out, so its hosts and variables are missing from the answer; {REMEDY}"
        );
        warnings.add(
            WarningCode::FileNotRead,
            Place::file(&name(&sides[1], path)),
            msg,
        );
    }
    Ok(warnings)
}
