//! The settings that say which plugins Ansible runs. hostorder stands in for the built-in ones, and runs no other.

use super::config::{Config, Setting};
use super::file_names::{extension, in_vars_directories};
use super::location::{Ancestors, Location};
use super::tree::FileKind;
use crate::diagnostics::{Error, Result};
use crate::limits::Budget;

/// The inventory plugins whose work hostorder does, or refuses file by file.
const KNOWN_PLUGINS: [&str; 9] = [
    "host_list",
    "script",
    "auto",
    "yaml",
    "ini",
    "toml",
    "constructed",
    "generator",
    "advanced_host_list",
];

/// `enable_plugins`, unless it has its default.
#[derive(Default)]
pub struct InventoryPlugins(Option<Enabled>);

struct Enabled {
    setting: Setting,
    /// In the order in which Ansible tries them.
    known: Vec<&'static str>,
    has_others: bool,
}

impl InventoryPlugins {
    pub fn read(config: &Config) -> Self {
        let Some(setting) = config.get_any(
            &["ANSIBLE_INVENTORY_ENABLED"],
            &[("inventory", "enable_plugins")],
        ) else {
            return Self(None);
        };
        let (mut known, mut has_others) = (Vec::new(), false);
        for name in setting.list().map(short_name) {
            match KNOWN_PLUGINS.into_iter().find(|plugin| *plugin == name) {
                Some(plugin) if !known.contains(&plugin) => known.push(plugin),
                Some(_) => {}
                None => has_others |= !name.is_empty(),
            }
        }
        Self(Some(Enabled {
            setting,
            known,
            has_others,
        }))
    }

    pub fn has(&self, plugin: &str) -> bool {
        self.0
            .as_ref()
            .is_none_or(|enabled| enabled.known.contains(&plugin))
    }

    /// Whether the setting lists `plugin`, which is not on by default.
    pub fn names(&self, plugin: &str) -> bool {
        self.0.is_some() && self.has(plugin)
    }

    /// Checks that Ansible has the plugin that `source` needs.
    pub fn require(&self, plugin: &str, source: &str) -> Result<()> {
        match &self.0 {
            Some(enabled) if !self.has(plugin) => Err(enabled
                .setting
                .fault(&format!("lacks {plugin}, so Ansible cannot read {source}"))),
            _ => Ok(()),
        }
    }

    pub fn check_host_list(&self, list: &str) -> Result<()> {
        match &self.0 {
            Some(enabled) if self.has("advanced_host_list") && list.contains('[') => {
                let error = enabled
                    .setting
                    .fault("has advanced_host_list, whose ranges hostorder does not read");
                Err(error.with_hint("put the range in an inventory file"))
            }
            Some(_) if self.has("advanced_host_list") => Ok(()),
            _ => self.require("host_list", "a list of hosts"),
        }
    }

    /// INI takes almost any text, so a file with an ending of its own is more likely for another plugin.
    pub fn check_ini(&self, file: &str) -> Result<()> {
        match &self.0 {
            Some(enabled) if enabled.has_others && !["", ".ini"].contains(&extension(file)) => {
                let error = enabled.setting.fault(&format!(
                    "has a plugin that hostorder does not run, and that may read {file}"
                ));
                Err(error.with_hint("if that file is INI, end its name in .ini"))
            }
            _ => self.require("ini", file),
        }
    }

    /// For a YAML inventory. Where INI is tried first, it must fail before it has added a host.
    pub fn check_yaml(&self, file: &str, ini_fails_at_once: bool) -> Result<()> {
        let Some(enabled) = &self.0 else {
            return Ok(());
        };
        let first = enabled
            .known
            .iter()
            .find(|plugin| ["ini", "yaml"].contains(plugin));
        if first == Some(&"ini") && !ini_fails_at_once {
            let error = enabled.setting.fault(&format!(
                "has ini before yaml, so Ansible takes the first line of {file} for a host"
            ));
            return Err(error.with_hint("put yaml first"));
        }
        self.require("yaml", file)
    }
}

/// What gives hosts their variables from files.
#[derive(Default)]
pub enum VarsPlugins {
    /// `host_group_vars` alone, at its usual stage.
    #[default]
    Usual,
    None,
    /// Hosts and groups can still be answered for, and variables cannot.
    Refused(Error),
}

impl VarsPlugins {
    pub fn read(config: &Config, budget: &Budget) -> Self {
        Self::read_or_refuse(config, budget).unwrap_or_else(Self::Refused)
    }

    /// Whether `group_vars` and `host_vars` count. It is an error if variables cannot be known at all.
    pub fn reads_files(&self) -> Result<bool> {
        match self {
            Self::Refused(error) => Err(error.clone()),
            Self::None => Ok(false),
            Self::Usual => Ok(true),
        }
    }

    fn read_or_refuse(config: &Config, budget: &Budget) -> Result<Self> {
        if let Some(setting) = config.get("ANSIBLE_VARS_PLUGINS", "vars_plugins") {
            // Ansible's own directories, outside any project, are commonly listed first.
            for directory in setting
                .paths(':')
                .filter_map(|path| setting.resolve(path, config.root).ok())
            {
                if has_plugin(&directory.location(), budget)? {
                    let error =
                        setting.fault("names a directory with plugins, and hostorder runs nothing");
                    return Err(error.with_hint(
                        "for an answer without their variables, set ANSIBLE_VARS_PLUGINS=/dev/null",
                    ));
                }
            }
        }
        if let Some(setting) = config.get("ANSIBLE_VARS_ENABLED", "vars_plugins_enabled") {
            let names = || {
                setting
                    .list()
                    .map(short_name)
                    .filter(|name| !name.is_empty())
            };
            if names().any(|name| name != "host_group_vars") {
                let error = setting
                    .fault("has a plugin besides host_group_vars, and hostorder runs nothing");
                return Err(error.with_hint(
                    "for an answer without its variables, set ANSIBLE_VARS_ENABLED=host_group_vars",
                ));
            }
            if names().next().is_none() {
                return Ok(Self::None);
            }
        }
        let stage = config.get_any(
            &["ANSIBLE_VARS_PLUGIN_STAGE"],
            &[("vars_host_group_vars", "stage")],
        );
        match stage.or_else(|| config.get("ANSIBLE_RUN_VARS_PLUGINS", "run_vars_plugins")) {
            Some(setting) if !["task", "demand"].contains(&setting.word()) => {
                Err(setting.fault("has vars files read as the inventory is, which ranks them in a way that hostorder does not follow")
                    .with_hint("for the usual ranking, set ANSIBLE_VARS_PLUGIN_STAGE=task"))
            }
            _ => Ok(Self::Usual),
        }
    }
}

/// Whether `directory` holds any Python.
pub fn has_plugin(directory: &Location, budget: &Budget) -> Result<bool> {
    if directory.kind()? != FileKind::Directory {
        return Ok(false);
    }
    let (entries, _) = Ancestors::default().enter(directory, &in_vars_directories(), budget)?;
    Ok(entries.iter().any(|entry| {
        entry.name != "__init__.py" && extension(&entry.name.to_string_lossy()) == ".py"
    }))
}

fn short_name(plugin: &str) -> &str {
    plugin
        .trim_start_matches("ansible.builtin.")
        .trim_start_matches("ansible.legacy.")
}
