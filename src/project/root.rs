//! The directory that Ansible would be run in, and how far paths may lead from there.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use super::source::Source;
use super::tree::{FileKind, FileTree, normalize};

/// The top of a project.
pub struct Root<'a> {
    tree: &'a dyn FileTree,
    path: PathBuf,
    name: String,
    /// Without one, no setting may lead outside `path`.
    pub(super) environment: Option<Environment>,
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
        }
    }

    /// The current directory of a process, from which `tree` takes relative paths.
    pub fn current(tree: &'a dyn FileTree, environment: Environment) -> Self {
        Self {
            environment: Some(environment),
            ..Self::confined(tree, Path::new(""), "")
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
        let Some(environment) = &self.environment else {
            let path = normalize(&base.join(written.replace("{{CWD}}", ".")));
            let is_inside = path
                .components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
            return (is_inside && !written.starts_with('~') && !written.contains('$'))
                .then(|| self.at(&path));
        };
        let expanded = environment.expand(written);
        let source = self.at(&normalize(&base.join(&expanded)));
        // A stranger's setting must not bring the value of a variable into a log.
        Some(if written.contains('$') && expanded != written {
            source.named(written)
        } else {
            source
        })
    }

    /// `path` is absolute, or relative to this root.
    pub(super) fn at(&self, path: &Path) -> Source<'a> {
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
