//! One repository: its revisions, and what each of its versions holds.

use std::cell::{OnceCell, RefCell};
use std::collections::hash_map::Entry;
use std::ffi::OsString;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;

use foldhash::HashMap;

use super::attributes::{Attributes, Conversion};
use super::hashing::Hashing;
use super::ignore_rules::{self, IgnoreRules};
use super::index::{Ignored, Index, Untouched};
use super::objects::{Mode, Objects, Stored, Tree};
use super::program::{Git, Process, TASK, failed, output};
use crate::diagnostics::Result;
use crate::disk::read_to_end;
use crate::limits::Budget;

const NOT_FETCHED: &str =
    "in a shallow clone, fetch it first, as with `git fetch --deepen=1` or `git fetch origin main`";

/// Both are far less than it takes, so that a fleet with a file for each host is not refused.
const STEPS_PER_PROCESS: usize = 5000;
const STEPS_PER_QUESTION: usize = 300;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Version {
    /// As before the first commit.
    Nothing,
    /// By its id, or that of its tree.
    Commit(Rc<str>),
    WorkTree,
}

/// Its paths start at its top. It is asked for nothing until that is needed, and then only once.
pub struct Repository {
    pub(super) git: Git,
    objects: Objects,
    index: OnceCell<Result<Index>>,
    ignored: OnceCell<Result<Ignored>>,
    untouched: OnceCell<Result<Untouched>>,
    hashing: RefCell<Hashing>,
    ignore_rules: RefCell<HashMap<Version, IgnoreRules>>,
    attributes: RefCell<HashMap<Version, Attributes>>,
    nested: RefCell<HashMap<PathBuf, Rc<Repository>>>,
}

impl Repository {
    /// The one around the current directory.
    pub fn here() -> Result<Rc<Self>> {
        let git = Git::here()
            .map_err(|error| error.with_hint("outside a repository, use --before and --after"));
        git.map(Self::new)
    }

    /// The one that `path` is a part of, if there is one and it does not ignore that. `path` is a real path.
    pub fn holding(path: &Path) -> Result<Option<Rc<Self>>> {
        let Some(top) = path.ancestors().find(|directory| has_checkout(directory)) else {
            return Ok(None);
        };
        let hint = "only git can tell which of its files are private; without git, compare copies that have no .git";
        let repository = Self::new(Git::around(top).map_err(|error| error.with_hint(hint))?);
        let is_ignored = output(
            repository
                .git
                .command(&["check-ignore", "--quiet", "--"])
                .arg(path),
        )
        .is_ok();
        Ok((!is_ignored).then_some(repository))
    }

    fn new(git: Git) -> Rc<Self> {
        Rc::new(Self {
            git,
            objects: Objects::default(),
            index: OnceCell::new(),
            ignored: OnceCell::new(),
            untouched: OnceCell::new(),
            hashing: RefCell::default(),
            ignore_rules: RefCell::default(),
            attributes: RefCell::default(),
            nested: RefCell::default(),
        })
    }

    /// The absolute path of its work tree.
    pub fn top(&self) -> &Path {
        &self.git.top
    }

    /// The id of the commit or tree that `revision` names.
    pub fn resolve(&self, revision: &str) -> Result<Rc<str>> {
        let arguments = [
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{}}"),
        ];
        self.id_from(&arguments).map_err(|_| {
            failed(format!("git knows no revision '{revision}'"))
                .with_hint(format!("an inventory goes after -i and a playbook after --playbook; for a revision {NOT_FETCHED}"))
        })
    }

    /// Where `branch` has left `base`. Both are ids.
    pub fn merge_base(&self, base: &str, branch: &str) -> Result<Rc<str>> {
        self.id_from(&["merge-base", base, branch]).map_err(|_| {
            failed(format!(
                "git knows no commit that '{base}' and '{branch}' share"
            ))
            .with_hint(NOT_FETCHED)
        })
    }

    fn id_from(&self, arguments: &[&str]) -> Result<Rc<str>> {
        let line = output(&mut self.git.command(arguments))?;
        Ok(String::from_utf8_lossy(&line).trim().into())
    }

    /// The repository at `path` inside this one. It may have no work tree, and is `None` if git has nothing of it.
    pub(super) fn nested(&self, path: &Path) -> Result<Option<Rc<Self>>> {
        if let Some(known) = self.nested.borrow().get(path) {
            return Ok(Some(known.clone()));
        }
        let top = self.top().join(path);
        // A symlink of the work tree may stand where a revision has a submodule.
        let git = match has_checkout(&top) && top.canonicalize().is_ok_and(|real| real == top) {
            true => Some(Git::around(&top)?),
            false => self.git.kept_for_submodule(path),
        };
        let mut all = self.nested.borrow_mut();
        Ok(git.map(|git| all.entry(path.to_owned()).or_insert(Self::new(git)).clone()))
    }

    /// What git holds in `directory`. Of the work tree that is only what the disk does not stand for.
    pub(super) fn stored_in(
        &self,
        version: &Version,
        directory: &Path,
        budget: &Budget,
    ) -> Result<Rc<Tree>> {
        let commit = match version {
            Version::Nothing => return Ok(Rc::default()),
            Version::Commit(id) => id,
            Version::WorkTree => return Ok(self.index(budget)?.not_checked_out_in(directory)),
        };
        let mut tree = self.objects.tree(&self.git, commit, budget)?;
        for name in directory {
            budget.work(8, TASK)?;
            tree = match tree.get(name) {
                Some(Stored {
                    mode: Mode::Directory,
                    id,
                }) => self.objects.tree(&self.git, id, budget)?,
                _ => return Ok(Rc::default()),
            };
        }
        Ok(tree)
    }

    pub(super) fn stored_at(
        &self,
        version: &Version,
        path: &Path,
        budget: &Budget,
    ) -> Result<Option<Stored>> {
        let (Some(directory), Some(name)) = (path.parent(), path.file_name()) else {
            return Ok(None);
        };
        Ok(self
            .stored_in(version, directory, budget)?
            .get(name)
            .cloned())
    }

    /// As it is stored.
    pub(super) fn read(&self, id: &str, budget: &Budget) -> Result<Vec<u8>> {
        self.objects.read(&self.git, id, budget)
    }

    /// As a checkout of `version` would write it to `path`.
    pub(super) fn read_converted(
        &self,
        version: &Version,
        path: &Path,
        id: &str,
        budget: &Budget,
    ) -> Result<Vec<u8>> {
        budget.work(STEPS_PER_PROCESS, TASK)?;
        // git holds all of it in memory, so it must first be known to fit.
        drop(self.read(id, budget)?);
        let mut option = OsString::from("--path=");
        option.push(path);
        let mut command = self.with_attributes_of(version, &["cat-file", "--filters"]);
        let mut process = Process::start(command.arg(option).arg(id))?;
        let contents = read_to_end(process.replies(), 0, budget)?;
        process.finish().map(|()| contents)
    }

    /// Whether git would store the file on the disk as the object `id`.
    pub(super) fn is_checkout_of(&self, path: &Path, id: &str, budget: &Budget) -> Result<bool> {
        budget.work(STEPS_PER_QUESTION, TASK)?;
        let file = self.top().join(path);
        if !file.is_file() || file.canonicalize().is_ok_and(|real| real != file) {
            return Ok(false);
        }
        let untouched = self
            .untouched
            .get_or_init(|| Untouched::read(&self.git, budget));
        Ok(untouched.as_ref().map_err(Clone::clone)?.has(path, id)
            || self.hashing.borrow_mut().gives(&self.git, path, id)?)
    }

    pub(super) fn conversion(
        &self,
        version: &Version,
        path: &Path,
        beside: impl Iterator<Item = PathBuf>,
        budget: &Budget,
    ) -> Result<Conversion> {
        if *version == Version::Nothing {
            return Ok(Conversion::default());
        }
        let mut all = self.attributes.borrow_mut();
        let attributes = match all.entry(version.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(Attributes::start(
                &mut self.with_attributes_of(version, &Attributes::COMMAND),
            )?),
        };
        attributes.of(path, beside, budget)
    }

    /// Before 2.40, git takes those of the work tree for every version.
    fn with_attributes_of(&self, version: &Version, arguments: &[&str]) -> Command {
        let mut command = self.git.command(arguments);
        if let Version::Commit(id) = version {
            command.env("GIT_ATTR_SOURCE", &**id);
        }
        command
    }

    pub(super) fn ignored(&self, budget: &Budget) -> Result<&Ignored> {
        let ignored = self
            .ignored
            .get_or_init(|| Ignored::read(&self.git, budget));
        ignored.as_ref().map_err(Clone::clone)
    }

    pub(super) fn index(&self, budget: &Budget) -> Result<&Index> {
        let index = self.index.get_or_init(|| Index::read(&self.git, budget));
        index.as_ref().map_err(Clone::clone)
    }

    /// Whether git would ignore a file at `path` in `version`, if one were there and not tracked.
    pub(super) fn would_ignore(
        &self,
        version: &Version,
        path: &Path,
        budget: &Budget,
    ) -> Result<bool> {
        budget.work(STEPS_PER_QUESTION, TASK)?;
        if *version == Version::Nothing {
            return Ok(false);
        }
        let mut all = self.ignore_rules.borrow_mut();
        if *version == Version::WorkTree || self.has_rules_of_work_tree(version, path, budget)? {
            let answer = all
                .entry(Version::WorkTree)
                .or_default()
                .ignore(&self.git, path)?;
            if answer.is_some() || *version == Version::WorkTree {
                return Ok(answer.unwrap_or(true));
            }
        }
        let rules = all.entry(version.clone()).or_default();
        rules.copy_for(path, |directory| {
            let stored = self.stored_rules(version, directory, budget)?;
            stored.map(|id| self.read(&id, budget)).transpose()
        })?;
        Ok(rules.ignore(&self.git, path)?.unwrap_or(true))
    }

    fn has_rules_of_work_tree(
        &self,
        version: &Version,
        path: &Path,
        budget: &Budget,
    ) -> Result<bool> {
        for directory in path.ancestors().skip(1) {
            let file = directory.join(ignore_rules::FILE_NAME);
            let is_same = match self.stored_rules(version, directory, budget)? {
                Some(id) => self.is_checkout_of(&file, &id, budget)?,
                None => !self.top().join(file).exists(),
            };
            if !is_same {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The id of the `.gitignore` in `directory`. git follows no symlink to one.
    fn stored_rules(
        &self,
        version: &Version,
        directory: &Path,
        budget: &Budget,
    ) -> Result<Option<Rc<str>>> {
        let stored = self.stored_at(version, &directory.join(ignore_rules::FILE_NAME), budget)?;
        Ok(stored
            .filter(|stored| matches!(stored.mode, Mode::File { .. }))
            .map(|stored| stored.id))
    }
}

pub fn has_checkout(directory: &Path) -> bool {
    directory.join(".git").exists()
}
