//! The settings of Ansible that matter only to plays and expressions. They are judged only when those are read.

use std::path::{Path, PathBuf};

use super::config::{Config, Setting};
use super::root::Root;
use crate::diagnostics::Result;

#[derive(Default)]
pub struct PlaySettings {
    home: Option<Setting>,
    roles_path: Option<Setting>,
    collections_path: Option<Setting>,
    private_role_vars: Option<Setting>,
    playbook_vars_root: Option<Setting>,
    pub allows_broken_conditionals: bool,
    pub caches_facts: bool,
    /// The default for a `constructed` source.
    pub constructs_with_extra_vars: bool,
}

impl PlaySettings {
    pub fn read(config: &Config) -> Self {
        let is_true = |setting: Option<Setting>| setting.is_some_and(|setting| setting.is_true());
        Self {
            home: config.get("ANSIBLE_HOME", "home"),
            roles_path: config.get("ANSIBLE_ROLES_PATH", "roles_path"),
            collections_path: config.get("ANSIBLE_COLLECTIONS_PATH", "collections_path"),
            private_role_vars: config.get("ANSIBLE_PRIVATE_ROLE_VARS", "private_role_vars"),
            playbook_vars_root: config.get("ANSIBLE_PLAYBOOK_VARS_ROOT", "playbook_vars_root"),
            allows_broken_conditionals: is_true(config.get(
                "ANSIBLE_ALLOW_BROKEN_CONDITIONALS",
                "allow_broken_conditionals",
            )),
            caches_facts: config
                .get("ANSIBLE_CACHE_PLUGIN", "fact_caching")
                .is_some_and(|cache| !cache.word().ends_with("memory")),
            constructs_with_extra_vars: is_true(config.get_any(
                &["ANSIBLE_INVENTORY_USE_EXTRA_VARS"],
                &[("inventory_plugins", "use_extra_vars")],
            )),
        }
    }

    pub fn roles_path(&self, root: &Root) -> Vec<PathBuf> {
        self.search_path(
            &self.roles_path,
            "roles",
            &["/usr/share/ansible/roles", "/etc/ansible/roles"],
            root,
        )
    }

    pub fn collections_path(&self, root: &Root) -> Vec<PathBuf> {
        self.search_path(
            &self.collections_path,
            "collections",
            &["/usr/share/ansible/collections"],
            root,
        )
    }

    /// Whether the whole play sees the variables of a role. Setting it to false also opens up those that are included.
    pub fn is_role_public(&self, is_included: bool) -> bool {
        !self
            .private_role_vars
            .as_ref()
            .map_or(is_included, Setting::is_true)
    }

    /// With another root, the tasks of a role get the `group_vars` inside that role.
    pub fn check_roles_use_playbook_vars(&self) -> Result<()> {
        match &self.playbook_vars_root {
            Some(setting) if setting.word() != "top" => {
                Err(setting
                    .fault("is not top, so hostorder cannot tell what the tasks of a role see"))
            }
            _ => Ok(()),
        }
    }

    /// A confined project has nothing outside it, so such entries are left out.
    fn search_path(
        &self,
        setting: &Option<Setting>,
        in_home: &str,
        shared: &[&str],
        root: &Root,
    ) -> Vec<PathBuf> {
        if let Some(setting) = setting {
            return setting
                .paths(':')
                .filter_map(|path| setting.locate(path, root))
                .collect();
        }
        let home = match &self.home {
            Some(setting) => setting.locate(setting.word(), root),
            None => root.locate("~/.ansible", Path::new("")),
        };
        let shared = shared
            .iter()
            .filter_map(|path| root.locate(path, Path::new("")));
        home.map(|home| home.join(in_home))
            .into_iter()
            .chain(shared)
            .collect()
    }
}
