//! Reads a role with its dependencies, but not yet their tasks.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::definition::{Definition, Layer};
use super::files::{ENDINGS, Files, items, parent_of, text_of};
use super::playbook_file::PlaybookFile;
use super::role::{Role, RoleVariables};
use super::role_search::{FoundRole, RoleSearch};
use super::stacking::Viewpoint;
use super::var_set::VarSet;
use crate::diagnostics::{Code, Error, Result, WarningCode};
use crate::limits::{allocated, check_depth};
use crate::project::FileKind;
use crate::value::{Entry, Value, entry};

/// Where a role is used, any other key is a parameter.
const KEYWORDS: &str = "any_errors_fatal become become_exe become_flags become_method become_user check_mode collections \
    connection debugger delegate_facts delegate_to diff environment ignore_errors ignore_unreachable module_defaults \
    name no_log port remote_user role run_once tags throttle timeout vars when";

/// The name of a role, and all that stands with it.
pub struct Mention<'m> {
    pub name: Value,
    pub keywords: &'m [Entry],
    pub file: &'m PlaybookFile,
    pub line: u32,
    pub collections: &'m [String],
    /// The files to read in place of `main`.
    pub defaults_from: Option<String>,
    pub vars_from: Option<String>,
}

impl<'m> Mention<'m> {
    /// An item of `roles` or of `dependencies`, which is the keyword on `line`.
    pub fn in_list(
        item: &'m Value,
        file: &'m PlaybookFile,
        line: u32,
        collections: &'m [String],
    ) -> Result<Self> {
        let keywords = item.as_map().unwrap_or_default();
        let named = ["role", "name", "src"]
            .iter()
            .find_map(|key| entry(keywords, key));
        let (name, line) = named.map_or((item, line), |named| (&named.value, named.line));
        if text_of(name).is_none() {
            return Err(
                Error::new(Code::InvalidSource, "this role has no name").at(file.place(line))
            );
        }
        Ok(Self {
            name: name.clone(),
            keywords,
            file,
            line,
            collections,
            defaults_from: None,
            vars_from: None,
        })
    }
}

pub struct RoleReader<'v, 'p> {
    viewpoint: Viewpoint<'v, 'p>,
    /// The roles whose dependencies are being read.
    open: Vec<PathBuf>,
    /// What could not be read and may set variables.
    pub unread: Vec<String>,
}

impl<'v, 'p> RoleReader<'v, 'p> {
    pub fn new(viewpoint: Viewpoint<'v, 'p>) -> Self {
        Self {
            viewpoint,
            open: Vec::new(),
            unread: Vec::new(),
        }
    }

    /// `None`, with a warning, if there is no such role.
    pub fn read(&mut self, mention: &Mention) -> Result<Option<Rc<Role>>> {
        let session = self.viewpoint.session;
        let place = mention.file.place(mention.line);

        let Some(FoundRole {
            name,
            collection,
            path,
        }) = self.find(mention)?
        else {
            return Ok(None);
        };
        if self.open.contains(&path) {
            return Err(Error::new(
                Code::InvalidSource,
                format!("the role '{name}' depends on itself"),
            )
            .at(place));
        }
        check_depth(self.open.len(), "the dependencies of roles")
            .map_err(|error| error.at(place))?;

        let here = |layer| Definition {
            role: Some(name.clone()),
            ..Definition::at(layer, &mention.file.name, Some(mention.line))
        };
        let is_parameter = |entry: &&Entry| {
            !KEYWORDS
                .split_whitespace()
                .any(|keyword| keyword == entry.key)
        };
        let is_compared = |entry: &&Entry| {
            is_parameter(entry) || ["tags", "vars", "when"].contains(&entry.key.as_str())
        };
        let keyword_vars = entry(mention.keywords, "vars").and_then(|vars| vars.value.as_map());
        let mut role = Role {
            defaults: self.variables(
                &path.join("defaults"),
                &mention.defaults_from,
                mention,
                &here(Layer::RoleDefaults),
            )?,
            vars: self.variables(
                &path.join("vars"),
                &mention.vars_from,
                mention,
                &here(Layer::RoleVars),
            )?,
            parameters: session.files.set_of(
                mention.keywords.iter().filter(is_parameter),
                mention.file,
                &here(Layer::RoleParams),
            )?,
            keyword_vars: session.files.set_of(
                keyword_vars.unwrap_or_default(),
                mention.file,
                &here(Layer::RoleVars),
            )?,
            usage: Some(Value::Map(
                mention
                    .keywords
                    .iter()
                    .filter(is_compared)
                    .cloned()
                    .collect(),
            )),
            collections: collection.iter().map(ToString::to_string).collect(),
            name,
            collection,
            path,
            ..Role::default()
        };
        session.budget.keep(role.own_bytes())?;
        self.open.push(role.path.clone());
        self.read_metadata(&mut role)?;
        self.open.pop();
        Ok(Some(Rc::new(role)))
    }

    fn find(&mut self, mention: &Mention) -> Result<Option<FoundRole>> {
        let Viewpoint { session, play, .. } = self.viewpoint;
        let search = RoleSearch {
            tree: &session.files.tree,
            playbook_directory: &play.directory,
            collections: mention.collections,
            beside: self.open.last().map(|needing| parent_of(needing)),
        };
        let (name, fault) = match self.viewpoint.evaluate_name(&mention.name, mention.file)? {
            Ok(name) => match search.find(&name)? {
                Some(found) => return Ok(Some(found)),
                None => (name, "is not installed".to_owned()),
            },
            Err(reason) => (text_of(&mention.name).unwrap_or_default(), reason),
        };
        let name = mention.file.shown(&name);
        let msg = format_args!(
            "the role '{name}' {fault}; its variables and its tasks are missing from the answer"
        );
        session.files.warn(
            WarningCode::RoleNotFound,
            mention.file.place(mention.line),
            msg,
        )?;
        self.note_unread(format!("the role {name}"))?;
        Ok(None)
    }

    fn note_unread(&mut self, what: String) -> Result<()> {
        let budget = self.viewpoint.session.budget;
        // The play takes a copy of the list.
        budget.keep(size_of::<String>() + allocated(what.capacity()))?;
        budget.push(&mut self.unread, what)
    }

    fn read_metadata(&mut self, role: &mut Role) -> Result<()> {
        let files = &self.viewpoint.session.files;
        let Some(path) = entry_point(files, &role.path.join("meta"), None, false)? else {
            return Ok(());
        };

        let metadata = match files.read(&path)? {
            Ok(metadata) => metadata,
            Err(error) => {
                self.note_unread(format!("a dependency of the role {}", role.name))?;
                self.note_unread(files.tree.name(&path))?;
                return files.warn_of_unread(
                    &error,
                    "the role's dependencies are missing from the answer",
                );
            }
        };
        let (file, metadata) = files.open(&path, &metadata);
        let keywords = metadata.as_map().unwrap_or_default();
        let budget = self.viewpoint.session.budget;
        for collection in collections_in(keywords) {
            budget.keep(allocated(collection.len()))?;
            budget.push(&mut role.collections, collection)?;
        }
        if let Some(dependencies) = entry(keywords, "dependencies") {
            for item in items(&dependencies.value) {
                let dependency = self.read(&Mention::in_list(
                    item,
                    &file,
                    dependencies.line,
                    &role.collections,
                )?)?;
                if let Some(dependency) = dependency {
                    budget.push(&mut role.dependencies, dependency)?;
                }
            }
        }
        Ok(())
    }

    fn variables(
        &mut self,
        directory: &Path,
        from: &Option<String>,
        mention: &Mention,
        like: &Definition,
    ) -> Result<Rc<VarSet>> {
        let cache = &self.viewpoint.session.roles;
        let key = (directory.to_owned(), from.clone());
        let cached = cache.borrow().get(&key).cloned();
        let variables = match cached {
            Some(variables) => variables,
            None => self.read_variables(directory, from.as_deref(), mention, like)?,
        };
        for name in &variables.unread {
            self.note_unread(name.clone())?;
        }
        Ok(cache
            .borrow_mut()
            .entry(key)
            .or_insert(variables)
            .set
            .clone())
    }

    fn read_variables(
        &self,
        directory: &Path,
        from: Option<&str>,
        mention: &Mention,
        like: &Definition,
    ) -> Result<RoleVariables> {
        let session = self.viewpoint.session;
        let files = &session.files;
        let (mut sets, mut unread) = (Vec::new(), Vec::new());
        let paths = match (entry_point(files, directory, from, true)?, from) {
            (Some(path), _) if files.tree.kind(&path)? == FileKind::Directory => {
                files.all_in(&path)?
            }
            (Some(path), _) => vec![path],
            (None, Some(from)) => vec![directory.join(mention.file.shown(from))],
            (None, None) => Vec::new(),
        };

        for path in paths {
            sets.extend(files.read_variables_or_warn(&path, like, &mut unread)?);
        }
        Ok(RoleVariables {
            set: session.combiner.combine(&sets)?,
            unread,
        })
    }
}

/// `main` in a directory of a role, or else the file `from`, with or without an ending.
pub fn entry_point(
    files: &Files,
    directory: &Path,
    from: Option<&str>,
    may_be_directory: bool,
) -> Result<Option<PathBuf>> {
    if files.tree.kind(directory)? != FileKind::Directory {
        return Ok(None);
    }
    let mut endings = ENDINGS.to_vec();
    endings.insert(if from.is_some() { 0 } else { ENDINGS.len() }, "");
    for ending in endings {
        let Some(path) = files
            .tree
            .locate(directory, &format!("{}{ending}", from.unwrap_or("main")))
        else {
            continue;
        };
        match files.tree.kind(&path)? {
            FileKind::File => return Ok(Some(path)),
            FileKind::Directory if may_be_directory => return Ok(Some(path)),
            _ => {}
        }
    }
    Ok(None)
}

/// The `collections` keyword of a play, a block, a task or a role.
pub fn collections_in(keywords: &[Entry]) -> impl Iterator<Item = String> {
    entry(keywords, "collections")
        .into_iter()
        .flat_map(|listed| items(&listed.value))
        .filter_map(text_of)
}
