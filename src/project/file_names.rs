//! Which files Ansible reads, by their names.

use super::tree::NameFilter;
use crate::diagnostics::Result;
use crate::limits::Budget;
use crate::regex::MeteredRegex;

pub const GROUP_VARS: &str = "group_vars";
pub const HOST_VARS: &str = "host_vars";
pub const VARS_DIRECTORIES: [&str; 2] = [GROUP_VARS, HOST_VARS];
pub const VARS_PLUGINS: &str = "vars_plugins";

/// The settings about names.
pub struct FileNames {
    /// For the entries of a directory source.
    pub in_sources: NameFilter,
    pub ignored_patterns: Vec<MeteredRegex>,
    /// Besides none at all.
    pub inventory_yaml_extensions: Vec<String>,
    /// In the order in which Ansible tries them, after none at all.
    pub vars_extensions: Vec<String>,
}

impl Default for FileNames {
    fn default() -> Self {
        let words = |text: &str| text.split(' ').map(str::to_owned).collect::<Vec<_>>();
        let ignored_endings =
            words(".pyc .pyo .swp .bak ~ .rpm .md .txt .rst .orig .cfg .retry").into();
        Self {
            in_sources: NameFilter { ignored_endings },
            ignored_patterns: Vec::new(),
            inventory_yaml_extensions: words(".yml .yaml .json"),
            vars_extensions: words(".yml .yaml .json"),
        }
    }
}

impl FileNames {
    /// For an entry of a directory source that has passed [`Self::in_sources`].
    pub fn is_ignored(&self, name: &str, budget: &Budget) -> Result<bool> {
        for pattern in &self.ignored_patterns {
            if pattern.matches(name, |steps| {
                budget.work(steps, "matching the ignored patterns")
            })? {
                return Ok(true);
            }
        }
        Ok(name == VARS_PLUGINS)
    }

    pub fn may_be_yaml_inventory(&self, path: &str) -> bool {
        has_none_or_one_of(path, &self.inventory_yaml_extensions)
    }

    /// For a file inside the directory of one host or group.
    pub fn is_vars_file(&self, name: &str) -> bool {
        has_none_or_one_of(name, &self.vars_extensions)
    }

    /// What may follow the name of a host or group, in the order in which Ansible tries it.
    pub fn vars_endings(&self) -> Vec<String> {
        let dotted = |written: &String| match written {
            ending if ending.is_empty() || ending.contains('.') => ending.clone(),
            bare => format!(".{bare}"),
        };
        [String::new()]
            .into_iter()
            .chain(self.vars_extensions.iter().map(dotted))
            .collect()
    }
}

/// For the entries of `group_vars` and `host_vars`, at any depth.
pub fn in_vars_directories() -> NameFilter {
    NameFilter {
        ignored_endings: ["~".to_owned()].into(),
    }
}

fn has_none_or_one_of(path: &str, extensions: &[String]) -> bool {
    let extension = extension(path);
    extension.is_empty() || extensions.iter().any(|known| known == extension)
}

/// Whether Ansible reads this file of a directory as inventory, although its author cannot have meant that.
pub fn is_stray(path: &str) -> bool {
    const ENDINGS: [&str; 9] = [
        ".old", ".backup", ".save", ".copy", ".tmp", ".rej", ".sh", ".py", ".j2",
    ];
    file_name(path).starts_with("README") || ENDINGS.contains(&extension(path))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// With its dot, or empty.
pub fn extension(path: &str) -> &str {
    let name = file_name(path).trim_start_matches('.');
    name.rfind('.').map_or("", |dot| &name[dot..])
}

/// Whether the plugin `auto` looks in this file for the name of another.
pub fn has_plugin_ending(name: &str) -> bool {
    [".yml", ".yaml"].contains(&extension(name))
}
