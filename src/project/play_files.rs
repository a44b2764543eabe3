//! A project's files as the reader of a playbook needs them. Paths are absolute, or start at the project's top.

use std::cell::RefCell;
use std::path::{Component, Path, PathBuf};

use foldhash::HashMap;

use super::file_names::{GROUP_VARS, in_vars_directories};
use super::keyring::{Keyring, LockedFile};
use super::location::Ancestors;
use super::open::Project;
use super::play_settings::PlaySettings;
use super::root::Root;
use super::tree::{DirectoryEntry, FileKind, Purpose, normalize};
use super::vault_values::Opener;
use crate::diagnostics::{Code, Error, Result, Warnings};
use crate::formats::Level;
use crate::formats::document::Document;
use crate::formats::text::Text;
use crate::limits::Budget;
use crate::value::{MaybeSecret, Value};

pub struct PlayFiles<'p> {
    pub settings: &'p PlaySettings,
    pub roles_path: Vec<PathBuf>,
    pub collections_path: Vec<PathBuf>,
    project: &'p Project<'p>,
    root: &'p Root<'p>,
    keyring: Keyring<'p>,
    /// The digest of each file that could not be decrypted, by its name.
    locked: RefCell<HashMap<String, u128>>,
    budget: &'p Budget,
}

/// A file of YAML or JSON.
pub struct Parsed {
    pub value: MaybeSecret<Value>,
    pub warnings: Warnings,
}

impl<'p> PlayFiles<'p> {
    pub fn new(project: &'p Project<'p>, budget: &'p Budget) -> Result<Self> {
        let Some(root) = &project.root else {
            let error = Error::new(
                Code::InvalidField,
                "a playbook is read only as part of a project",
            );
            return Err(error.with_hint("leave out --no-project, and unset HOSTORDER_NO_PROJECT"));
        };
        let settings = &project.settings.play;
        Ok(Self {
            settings,
            roles_path: settings.roles_path(root),
            collections_path: settings.collections_path(root),
            project,
            root,
            keyring: project.keyring(),
            locked: RefCell::default(),
            budget,
        })
    }

    /// Where `written` leads from `directory`, by its letters. `None` if that is outside a confined project.
    pub fn locate(&self, directory: &Path, written: &str) -> Option<PathBuf> {
        let path = self.root.locate(written, directory)?;
        Some(
            path.components()
                .filter(|part| *part != Component::CurDir)
                .collect(),
        )
    }

    /// The same, if there is something. As on a disk, `..` can only lead out of a directory that exists.
    pub fn find(&self, directory: &Path, written: &str) -> Result<Option<PathBuf>> {
        if written.starts_with("..") && self.kind(directory)? != FileKind::Directory {
            return Ok(None);
        }
        match self.locate(directory, written) {
            Some(path) if self.kind(&path)? != FileKind::Missing => Ok(Some(path)),
            _ => Ok(None),
        }
    }

    /// What cannot be looked at is missing, as it is to Ansible.
    pub fn kind(&self, path: &Path) -> Result<FileKind> {
        const STEPS: usize = 200;
        self.budget.work(
            STEPS + path.as_os_str().len(),
            "looking for the files of the playbook",
        )?;
        match self.root.at(path).location().kind() {
            Err(error) if error.code() == Code::InvalidSource => Ok(FileKind::Missing),
            kind => kind,
        }
    }

    /// What messages call `path`.
    pub fn name(&self, path: &Path) -> String {
        self.root.at(path).location().name
    }

    /// `None` for a project that does not lie in a process's directory.
    pub fn absolute(&self, path: &Path) -> Option<String> {
        let top = Path::new(&self.root.environment.as_ref()?.directory);
        let path: PathBuf = normalize(&top.join(path)).components().collect();
        Some(path.to_string_lossy().into_owned())
    }

    /// In Ansible's order, without hidden names and backups.
    pub fn list(&self, directory: &Path) -> Result<Vec<DirectoryEntry>> {
        let source = self.root.at(directory);
        Ok(Ancestors::default()
            .enter(&source.location(), &in_vars_directories(), self.budget)?
            .0)
    }

    /// The `group_vars` directories that the sources and a playbook would have.
    pub fn group_vars_directories(&self, playbook_directory: &Path) -> Result<Vec<PathBuf>> {
        let mut directories = Vec::new();
        for source in &self.project.sources {
            let Some(path) = self.root.path_of(source) else {
                continue;
            };
            let beside = match self.kind(path)? {
                FileKind::Directory => Some(path),
                _ => path.parent(),
            };
            directories.extend(beside.map(|beside| beside.join(GROUP_VARS)));
        }
        directories.push(playbook_directory.join(GROUP_VARS));
        Ok(directories)
    }

    /// `top` is what the keys of its outermost mapping are.
    pub fn read(&self, path: &Path, top: Level) -> Result<Parsed> {
        let source = self.root.at(path);
        let file = source.location();
        let loaded = file.read(Purpose::Other, self.budget)?;
        let parse = |text: &Text, is_secret| {
            let document = Document::read_file(text, &file.name, top, self.budget)?;
            Ok(Parsed {
                value: MaybeSecret::new(document.value, is_secret),
                warnings: document.warnings,
            })
        };
        let parsed = self
            .keyring
            .with_text(&loaded, self.budget, parse)
            .map_err(|error| file.blame(error))?;
        parsed.map_err(|LockedFile { error, digest }| {
            self.locked.borrow_mut().insert(file.name.clone(), digest);
            file.blame(error)
        })
    }

    /// `None` unless the file of this name was read and could not be decrypted.
    pub fn digest_of_locked(&self, name: &str) -> Option<u128> {
        self.locked.borrow().get(name).copied()
    }

    /// Whether the files are from before a change, and so may lack what that adds.
    pub fn is_earlier_version(&self) -> bool {
        self.root.is_earlier_version
    }

    /// Decrypts the `!vault` values that there is a password for.
    pub fn opener(&self) -> Option<Opener<'_>> {
        self.keyring
            .may_have_passwords()
            .then(|| Opener::new(&self.keyring, self.budget))
    }
}
