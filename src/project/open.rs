//! A project: what Ansible would read if it were run in one directory.

use std::path::{Path, PathBuf};

use super::config::{Config, Setting};
use super::file_names::VARS_DIRECTORIES;
use super::passwords::Password;
use super::plugins::InventoryPlugins;
use super::root::Root;
use super::settings::Settings;
use super::source::Source;
use super::tree::FileKind;
use crate::diagnostics::{Code, Error, Result, Warnings};
use crate::inventory::PlanSide;
use crate::limits::Budget;
use crate::vars::HashBehaviour;

const DEFAULT_INVENTORY: &str = "/etc/ansible/hosts";

/// Sources, with the settings and the passwords that they are to be read under. [`Self::load`] reads them.
#[derive(Default)]
pub struct Project<'a> {
    pub(super) sources: Vec<Source<'a>>,
    pub(super) root: Option<Root<'a>>,
    pub(super) playbook_dir: Option<Source<'a>>,
    /// One that was named for this question also beats the folder of a playbook.
    pub(super) is_playbook_dir_given: bool,
    pub(super) settings: Settings<'a>,
    pub(super) passwords: Vec<Password>,
    /// About the settings.
    pub(super) warnings: Warnings,
    pub(super) plan_side: PlanSide,
    pub(super) may_have_no_source: bool,
    config_file: Option<String>,
}

impl<'a> Project<'a> {
    /// Sources by themselves: with Ansible's default settings, and no playbook directory.
    pub fn of_sources(sources: Vec<Source<'a>>) -> Self {
        Self {
            sources,
            ..Self::default()
        }
    }

    /// The same for sources that were named at `root`.
    pub(crate) fn of_sources_at(root: &Root, mut sources: Vec<Source<'a>>) -> Self {
        if root.is_earlier_version {
            sources.retain(exists);
        }
        Self {
            may_have_no_source: root.is_earlier_version,
            ..Self::of_sources(sources)
        }
    }

    /// Reads the settings of `root`. Any `sources` and `playbook_dir` beat those, as flags do.
    pub fn open(
        root: &Root<'a>,
        sources: Vec<Source<'a>>,
        playbook_dir: Option<Source<'a>>,
        budget: &Budget,
    ) -> Result<Self> {
        let mut warnings = Warnings::default();
        let config = Config::find(root, &mut warnings, budget)?;
        let settings = Settings::read(&config, &mut warnings, budget)?;
        let sources = match &settings.inventory {
            _ if !sources.is_empty() => sources,
            Some(setting) => sources_of(setting, root, budget)?,
            None => Vec::from_iter(
                root.resolve(DEFAULT_INVENTORY, Path::new(""))
                    .filter(exists),
            ),
        };
        let is_playbook_dir_given = playbook_dir.is_some();
        let playbook_dir = match (playbook_dir, &settings.playbook_dir) {
            (Some(given), _) if is_directory(&given) => given,
            (Some(given), _) => {
                return Err(given.location().blame(Error::new(
                    Code::InvalidSource,
                    "the playbook directory is no directory",
                )));
            }
            (None, Some(setting)) => Some(setting.path(root)?)
                .filter(is_directory)
                .ok_or_else(|| setting.fault("names no directory"))?,
            (None, None) => root.at(Path::new("")),
        };
        let config_file = config.file_name().map(str::to_owned);
        Ok(Self {
            root: Some(root.clone()),
            playbook_dir: Some(playbook_dir),
            is_playbook_dir_given,
            settings,

            warnings,
            config_file,
            ..Self::of_sources_at(root, sources)
        })
    }

    /// The name of the configuration file that was used, if any was.
    pub fn config_file(&self) -> Option<&str> {
        self.config_file.as_deref()
    }

    /// Where it looks for vars files, roles and collections, as paths in its tree. They need not exist.
    pub(crate) fn search_directories(&self) -> Vec<PathBuf> {
        let mut directories = Vec::new();
        for source in self.sources.iter().chain(&self.playbook_dir) {
            let beside = if is_directory(source) {
                Some(source.path())
            } else {
                source.path().parent()
            };
            directories.extend(
                beside
                    .into_iter()
                    .flat_map(|beside| VARS_DIRECTORIES.map(|name| beside.join(name))),
            );
        }
        if let Some(root) = &self.root {
            let settings = &self.settings.play;
            let paths = [settings.roles_path(root), settings.collections_path(root)].concat();
            directories.extend(paths.iter().map(|path| root.at(path).path().to_owned()));
        }
        directories
    }

    /// Adds a source after the others.
    pub fn add_source(&mut self, source: Source<'a>) {
        self.sources.push(source);
    }

    /// Adds a password to those that the settings name.
    pub fn add_password(&mut self, password: Password) {
        self.passwords.push(password);
    }

    /// Reads every source as a Terraform plan, and takes this side of it.
    pub fn set_plan_side(&mut self, side: PlanSide) {
        self.plan_side = side;
    }

    /// Overrides that setting.
    pub fn set_hash_behaviour(&mut self, behaviour: HashBehaviour) {
        self.settings.rules.hash_behaviour = behaviour;
    }

    /// Where the password files that the settings name lie in their tree.
    pub(crate) fn password_files(&self) -> impl Iterator<Item = &Path> {
        let files = self.settings.vault.files.iter().flatten();
        files.map(|file| file.source.path())
    }

    /// Reads no password file that the settings name.
    pub(crate) fn forget_password_files(&mut self) {
        self.settings.vault.files.clear();
    }

    /// For the inventory script: there, `enable_plugins` is about the script itself and not about its sources.
    pub(crate) fn enable_default_plugins(&mut self) {
        self.settings.inventory_plugins = InventoryPlugins::default();
    }
}

fn sources_of<'a>(setting: &Setting, root: &Root<'a>, budget: &Budget) -> Result<Vec<Source<'a>>> {
    let mut sources = Vec::new();
    for path in setting.paths(',') {
        if path.is_empty() {
            return Err(setting.fault(
                "is empty or has a stray comma, which Ansible takes for the whole directory",
            ));
        }
        let source = setting.resolve(path, root)?;
        if !exists(&source) && !root.is_earlier_version {
            let error = setting.fault(&format!(
                "names {}, which does not exist",
                source.location().name
            ));
            return Err(error.or_hint(
                path.starts_with(['"', '\''])
                    .then(|| "Ansible takes the quotes for part of the path".into()),
            ));
        }
        budget.keep(2 * path.len())?;
        budget.push(&mut sources, source)?;
    }
    Ok(sources)
}

/// What cannot be looked at counts, so that reading it names the fault.
fn exists(source: &Source) -> bool {
    !matches!(source.location().kind(), Ok(FileKind::Missing))
}

fn is_directory(source: &Source) -> bool {
    matches!(source.location().kind(), Ok(FileKind::Directory))
}
