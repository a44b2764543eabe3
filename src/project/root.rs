//! The directory that Ansible would be run in, and how far paths may lead from there.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use super::source::{Role, Source};
use super::tree::{FileKind, FileTree, normalize};

/// The top of a project.
#[derive(Clone)]
pub struct Root<'a> {
    tree: &'a dyn FileTree,
    path: PathBuf,
    name: String,
    /// Without one, no setting may lead outside `path`.
    pub(super) environment: Option<Environment>,
    pub(super) is_earlier_version: bool,
    /// An absolute path into one of these leads to the same place below `path`.
    stands_for: Vec<PathBuf>,
}

/// What a process has besides its files.
#[derive(Clone, Default)]
pub struct Environment {
    /// Those that start with `ANSIBLE_` are settings, and any may be named in a path.
    pub variables: HashMap<String, String>,
    /// What `~` stands for.
    pub home: Option<String>,
    /// The absolute path of the current directory.
    pub directory: String,
    /// Ansible trusts no configuration file in a directory that everyone may write to.
    pub is_directory_public: bool,
}

impl<'a> Root<'a> {
    /// A project that stands alone: only its own ansible.cfg counts, and none of its settings may lead outside it.
    /// It lies at `path` in `tree`, and messages call it `name`. Either may be empty.
    pub fn confined(tree: &'a dyn FileTree, path: &Path, name: &str) -> Self {
        Self {
            tree,
            path: path.to_owned(),
            name: name.to_owned(),
            environment: None,
            is_earlier_version: false,
            stands_for: Vec::new(),
        }
    }

    /// The current directory of a process, from which `tree` takes relative paths.
    pub fn current(tree: &'a dyn FileTree, environment: Environment) -> Self {
        Self {
            environment: Some(environment),
            ..Self::confined(tree, Path::new(""), "")
        }
    }

    /// The same, with the project at `path` in its tree. Messages name its files from there.
    pub fn moved_to(self, path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            ..self
        }
    }

    /// The same, as one of several copies of a project. `directories` are the absolute paths of them all.
    ///
    /// Every copy takes the first for the current directory, so that `playbook_dir` is the same in each. A path into
    /// any of them leads into this copy.
    pub fn standing_for(mut self, directories: &[PathBuf]) -> Self {
        if let (Some(environment), Some(current)) = (&mut self.environment, directories.first()) {
            environment.directory = current.to_string_lossy().into_owned();
            if let Some(variable) = environment.variables.get_mut("PWD") {
                variable.clone_from(&environment.directory);
            }
        }
        self.stands_for = directories.to_vec();
        self
    }

    /// The same, where an absolute path leads where it says.
    pub(super) fn standing_for_itself(&self) -> Self {
        Self {
            stands_for: Vec::new(),
            ..self.clone()
        }
    }

    /// The same, as it was before some change. A source or a playbook that is not there yet then counts as empty.
    pub fn before_a_change(self) -> Self {
        Self {
            is_earlier_version: true,
            ..self
        }
    }

    /// The source that `-i written` names here: a file, a directory or a list of hosts.
    /// `None` if that would lead outside a confined project.
    pub fn source(&self, written: &str) -> Option<Source<'a>> {
        if written.contains(',')
            && matches!(
                self.tree.kind(&self.path.join(written)),
                Ok(FileKind::Missing) | Err(_)
            )
        {
            return Some(Source::host_list(written));
        }
        self.resolve(written, Path::new(""))
    }

    /// What the path `written` leads to from the directory `base`, with `~` and variables filled in.
    /// `None` if that is outside a confined project.
    pub(crate) fn resolve(&self, written: &str, base: &Path) -> Option<Source<'a>> {
        let source = self.at(&self.locate(written, base)?);
        // A stranger's setting must not bring the value of a variable into a log.
        let has_variable = |environment: &Environment| {
            written.contains('$') && environment.expand(written) != written
        };
        Some(if self.environment.as_ref().is_some_and(has_variable) {
            source.named(written)
        } else {
            source
        })
    }

    /// The same, as a path that is absolute or starts at this root.
    pub(super) fn locate(&self, written: &str, base: &Path) -> Option<PathBuf> {
        if let Some(environment) = &self.environment {
            return Some(normalize(&base.join(environment.expand(written))));
        }
        let path = normalize(&base.join(written.replace("{{CWD}}", ".")));
        let is_inside = path
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        (is_inside && !written.starts_with('~') && !written.contains('$')).then_some(path)
    }

    /// The path of a file or directory that is a source here.
    pub(super) fn path_of<'s>(&self, source: &'s Source) -> Option<&'s Path> {
        let is_in_tree = matches!(source.role, Role::Inventory | Role::VarsOnly);
        source
            .path()
            .strip_prefix(&self.path)
            .ok()
            .filter(|_| is_in_tree)
    }

    /// `path` is absolute, or relative to this root.
    pub(crate) fn at(&self, path: &Path) -> Source<'a> {
        // One copy may lie inside another, so the longest directory counts.
        let insides = self
            .stands_for
            .iter()
            .filter_map(|directory| path.strip_prefix(directory).ok());
        let path = insides
            .min_by_key(|inside| inside.as_os_str().len())
            .unwrap_or(path);
        let name = Path::new(&self.name).join(path);
        Source::in_tree(self.tree, &self.path.join(path)).named(&name.to_string_lossy())
    }

    pub(super) fn variable(&self, name: &str) -> Option<&str> {
        self.environment
            .as_ref()?
            .variables
            .get(name)
            .map(String::as_str)
    }
}

impl Environment {
    /// A variable that is not set stays as it is written.
    fn expand(&self, path: &str) -> String {
        let path = path.replace("{{CWD}}", &self.directory);
        let path = shellexpand::env_with_context_no_errors(&path, |name| self.variables.get(name));
        shellexpand::tilde_with_context(&path, || self.home.as_ref()).into_owned()
    }
}
