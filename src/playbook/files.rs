//! The files of a playbook, each read once, and the warnings about them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use smol_str::SmolStr;

use super::definition::Definition;
use super::playbook_file::PlaybookFile;
use super::var_set::VarSet;
use crate::diagnostics::{Code, Error, Place, Result, Warning, WarningCode, Warnings};
use crate::formats::{Level, check_variable_depth};
use crate::limits::{Budget, MAX_DEPTH};
use crate::project::{FileKind, Parsed, PlayFiles, Project};
use crate::template::is_template;
use crate::value::{Entry, Value};

/// The endings that Ansible tries for a file of a role.
pub const ENDINGS: [&str; 3] = [".yml", ".yaml", ".json"];

pub const READING_TASKS: &str = "reading the tasks";

pub struct Files<'p> {
    pub tree: PlayFiles<'p>,
    parsed: RefCell<HashMap<PathBuf, Result<Rc<Parsed>>>>,
    warnings: RefCell<Warnings>,
    /// A role or a file that many plays use draws each warning once.
    reported: RefCell<HashSet<String>>,
    /// For each flood of warnings, by the last that it lists: how many more of it have been counted.
    unlisted: RefCell<HashMap<String, usize>>,
    /// Doubtful values matter only where variables are asked for.
    reports_values: bool,
    /// In a diff, the variables of a file with a syntax error must not seem to have been removed.
    is_for_diff: bool,
    /// The files that an include may or may not name, and that have such an error.
    broken_candidates: RefCell<BTreeMap<PathBuf, Error>>,
    /// In a diff, the names of those that may hold more than variables.
    compared_in_part: RefCell<BTreeSet<String>>,
    budget: &'p Budget,
}

/// How a task names a file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Naming {
    Certain,
    /// By a template or by its directory, so that it may never be read.
    Candidate,
}

impl Naming {
    pub fn of(written: &str) -> Self {
        if is_template(written) {
            Self::Candidate
        } else {
            Self::Certain
        }
    }
}

/// What was read, or else why it could not be. Only a limit ends the job.
pub type Attempt<T> = std::result::Result<T, Error>;

impl<'p> Files<'p> {
    pub fn new(project: &'p Project<'p>, reports_values: bool, budget: &'p Budget) -> Result<Self> {
        Ok(Self {
            tree: PlayFiles::new(project, budget)?,
            parsed: RefCell::default(),
            warnings: RefCell::default(),
            reported: RefCell::default(),
            reports_values,
            is_for_diff: false,
            broken_candidates: RefCell::default(),
            compared_in_part: RefCell::default(),
            unlisted: RefCell::default(),
            budget,
        })
    }

    pub fn for_diff(project: &'p Project<'p>, budget: &'p Budget) -> Result<Self> {
        Ok(Self {
            is_for_diff: true,
            ..Self::new(project, false, budget)?
        })
    }

    pub fn is_for_diff(&self) -> bool {
        self.is_for_diff
    }

    /// A playbook, or a file of tasks or of a role's metadata.
    pub fn read(&self, path: &Path) -> Result<Attempt<Rc<Parsed>>> {
        if !self.parsed.borrow().contains_key(path) {
            self.note_as_compared_in_part(path);
        }
        self.read_as(path, Level::InsideValue)
    }

    /// `parsed` was read from `path`.
    pub fn open<'v>(&self, path: &Path, parsed: &'v Parsed) -> (PlaybookFile, &'v Value) {
        PlaybookFile::open(&self.tree.name(path), parsed)
    }

    pub fn note_as_compared_in_part(&self, path: &Path) {
        if self.is_for_diff {
            self.compared_in_part
                .borrow_mut()
                .insert(self.tree.name(path));
        }
    }

    pub fn take_compared_in_part(&self) -> BTreeSet<String> {
        self.compared_in_part.take()
    }

    fn read_as(&self, path: &Path, top: Level) -> Result<Attempt<Rc<Parsed>>> {
        if let Some(parsed) = self.parsed.borrow().get(path) {
            return Ok(parsed.clone());
        }
        let parsed = unless_past_a_limit(self.tree.read(path, top))?.map(Rc::new);
        self.budget
            .keep(size_of::<Parsed>() + 2 * path.as_os_str().len())?;
        self.parsed
            .borrow_mut()
            .insert(path.to_owned(), parsed.clone());
        Ok(parsed)
    }

    /// A file of variables, which may be a list of mappings. Each becomes a set, whose definitions are like `like`.
    pub fn read_variables(
        &self,
        path: &Path,
        like: &Definition,
    ) -> Result<Attempt<Vec<Rc<VarSet>>>> {
        let parsed = match self.read_as(path, Level::Variables)? {
            Ok(parsed) => parsed,
            Err(error) => return Ok(Err(error)),
        };
        let (file, contents) = self.open(path, &parsed);
        let like = Definition {
            source: file.name.clone(),
            ..like.clone()
        };
        let mut sets = Vec::new();
        for mapping in items(contents) {
            let Some(entries) = mapping.as_map() else {
                let cause = format!("a vars file must be a mapping, not {}", mapping.kind());
                return Ok(Err(Error::new(Code::InvalidSource, cause).at(file.place(1))));
            };
            sets.push(self.set_of(entries, &file, &like)?);
        }
        if self.reports_values {
            self.absorb(&parsed.warnings)?;
        }
        Ok(Ok(sets))
    }

    /// The same, where a file that cannot be read has no sets, draws a warning, and is named in `unread`.
    pub fn read_variables_or_warn(
        &self,
        path: &Path,
        like: &Definition,
        unread: &mut Vec<String>,
    ) -> Result<Vec<Rc<VarSet>>> {
        self.read_variables(path, like)?.or_else(|error| {
            unread.push(self.tree.name(path));
            self.warn_of_unread(&error, "its variables are missing from the answer")?;
            Ok(Vec::new())
        })
    }

    /// The names of the variables in a file, if it can be read.
    pub fn read_top_keys(&self, path: &Path) -> Result<Option<Vec<SmolStr>>> {
        let Ok(parsed) = self.read_as(path, Level::Variables)? else {
            return Ok(None);
        };
        let (_, contents) = self.open(path, &parsed);
        let entries = contents.as_map().unwrap_or_default();
        self.budget.work(4 * entries.len(), READING_TASKS)?;
        Ok(Some(
            entries.iter().map(|entry| entry.key.clone()).collect(),
        ))
    }

    /// The variables of a mapping in `file`. Their definitions are like `like`, but for their lines and values.
    pub fn set_of<'e>(
        &self,
        entries: impl IntoIterator<Item = &'e Entry>,
        file: &PlaybookFile,
        like: &Definition,
    ) -> Result<Rc<VarSet>> {
        let mut opener = self.tree.opener();
        let mut set = VarSet::default();
        for entry in entries {
            check_variable_depth(entry).map_err(|error| error.in_file(&like.source))?;
            let mut value = file.guard(entry.value.clone());
            if let Some(opener) = &mut opener {
                let opened = opener.open_all(&value)?;
                if let Some(fault) = opened.fault {
                    self.warn_of_unread(
                        &fault.at(Place::line(&like.source, entry.line)),
                        "it stays encrypted",
                    )?;
                }
                value = opened.value;
            }
            let definition = Definition {
                line: like.line.and(Some(entry.line)),
                value: Some(value),
                ..like.clone()
            };
            set.define(&entry.key, definition, self.budget)?;
        }
        Ok(Rc::new(set))
    }

    /// The files of variables or tasks in `directory` and below it, in Ansible's order.
    pub fn all_in(&self, directory: &Path) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        self.add_files_in(directory, MAX_DEPTH, &mut files)?;
        Ok(files)
    }

    pub fn directly_in(&self, directory: &Path) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        self.add_files_in(directory, 0, &mut files)?;
        Ok(files)
    }

    fn add_files_in(
        &self,
        directory: &Path,
        levels_below: usize,
        files: &mut Vec<PathBuf>,
    ) -> Result<()> {
        for entry in unless_past_a_limit(self.tree.list(directory))?.unwrap_or_default() {
            let path = directory.join(&entry.name);
            let name = entry.name.to_string_lossy();
            let has_no_ending = !name.contains('.');
            match entry.kind {
                FileKind::Directory if has_no_ending && levels_below > 0 => {
                    self.add_files_in(&path, levels_below - 1, files)?
                }
                FileKind::File
                    if has_no_ending || ENDINGS.iter().any(|ending| name.ends_with(ending)) =>
                {
                    self.budget.push(files, path)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn must_refuse(&self, error: &Error) -> bool {
        self.is_for_diff && error.code() == Code::InvalidSource && error.line().is_some()
    }

    /// For a file that an include may read, and that could not be read.
    pub fn pass_over(&self, path: &Path, naming: Naming, error: Error) -> Result<()> {
        if !self.must_refuse(&error) {
            return Ok(());
        }
        if naming == Naming::Certain {
            return Err(error);
        }
        self.broken_candidates
            .borrow_mut()
            .insert(path.to_owned(), error);
        Ok(())
    }

    /// A broken candidate may not be meant for its include at all, unless the other side of the diff could read it.
    pub fn refuse_what_broke(&self, other_side: &Files) -> Result<()> {
        for (path, error) in self.broken_candidates.borrow().iter() {
            if other_side.parsed.borrow().contains_key(path)
                && !other_side.broken_candidates.borrow().contains_key(path)
            {
                return Err(error.clone());
            }
        }
        Ok(())
    }

    /// `loss` says what the answer lacks because of it.
    pub fn warn_of_unread(&self, error: &Error, loss: &str) -> Result<()> {
        if self.must_refuse(error) {
            return Err(error.clone());
        }
        self.warn(
            WarningCode::FileNotRead,
            error.place(),
            format_args!("{}; {loss}", error.cause()),
        )
    }

    pub fn warn(&self, code: WarningCode, place: Place, msg: fmt::Arguments) -> Result<()> {
        let text = format!("{place}{msg}");
        self.budget
            .work(8 + text.len() / 8, "collecting the warnings")?;
        if !self.reported.borrow().contains(&text) {
            self.budget.keep(text.len())?;
            self.reported.borrow_mut().insert(text);
            self.warnings.borrow_mut().add(code, place, msg);
        }
        Ok(())
    }

    pub fn absorb(&self, warnings: &Warnings) -> Result<()> {
        self.absorb_at(warnings, None)
    }

    /// `place` stands in place of their own.
    pub fn absorb_at(&self, warnings: &Warnings, place: Option<Place>) -> Result<()> {
        for warning in warnings.listed() {
            self.warn(
                warning.code,
                place.unwrap_or(warning.place()),
                format_args!("{}", warning.msg),
            )?;
        }
        // The inventory of each playbook directory brings the same flood again, and may add to it.
        for (code, count) in warnings.unlisted() {
            let last = warnings
                .listed()
                .iter()
                .rfind(|warning| warning.code == code);
            let mut unlisted = self.unlisted.borrow_mut();
            let counted = unlisted
                .entry(last.map(Warning::to_string).unwrap_or_default())
                .or_default();
            self.warnings
                .borrow_mut()
                .add_unlisted(code, count.saturating_sub(*counted));
            *counted = count.max(*counted);
        }
        Ok(())
    }

    pub fn take_warnings(&self) -> Warnings {
        self.warnings.take()
    }
}

pub fn unless_past_a_limit<T>(outcome: Result<T>) -> Result<Attempt<T>> {
    match outcome {
        Err(error) if !error.is_fault_of_input() => Err(error),
        outcome => Ok(outcome),
    }
}

/// The items of a list. Null has none, and anything else is one.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::List(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

/// A name may be written as a number.
pub fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::Int(int) => Some(int.to_string()),
        other => other.as_str().map(str::to_owned),
    }
}

pub fn parent_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}
