//! Reads a project: first its hosts and groups, and then the vars files that apply to the hosts in question.

use std::path::Path;

use foldhash::HashSet;

use super::file_names::VARS_PLUGINS;
use super::inventory_file::Reader;
use super::keyring::Keyring;
use super::location::Location;
use super::open::Project;
use super::plugins::has_plugin;
use super::source::{Role, Source};
use super::vars_files::{Beside, VarsLoader};
use super::vault_values;
use super::walk::{Walked, walk_sources};
use crate::diagnostics::{Code, Error, Place, Result, WarningCode};
use crate::ids::HostId;
use crate::inventory::{Inventory, InventoryBuilder, LOCALHOST_NAMES, Pattern, Ranking, Scope};
use crate::limits::Budget;

/// Whose vars files are read for a question about one host.
#[derive(Clone, Copy, PartialEq)]
pub enum VarsOf {
    OneHost,
    /// Its templates ask about others.
    AllHosts,
}

impl Project<'_> {
    /// Reads the sources in order, with every vars file that applies to any host.
    pub fn load(&self, budget: &Budget) -> Result<Inventory> {
        self.check_has_sources()?;
        self.load_for(
            |inventory| Ok(inventory.graph.listed_hosts().collect()),
            self.playbook_dir.as_ref(),
            budget,
        )
    }

    /// Reads hosts, groups and inline variables, and opens no vars file.
    pub fn load_without_vars_files(&self, budget: &Budget) -> Result<Inventory> {
        self.load_to_select(&Pattern::default(), budget)
    }

    /// The same, where a pattern that is only localhost needs no source.
    pub(crate) fn load_to_select(&self, pattern: &Pattern, budget: &Budget) -> Result<Inventory> {
        self.check_has_sources_for(pattern)?;
        self.load_sources_only(budget)
    }

    /// Opens no vars file, and needs no source at all.
    pub(crate) fn load_sources_only(&self, budget: &Budget) -> Result<Inventory> {
        let (inventory, _) = self.read_sources(&self.keyring(), budget)?;
        self.check_duplicate_keys(inventory)
    }

    /// Opens only the vars files that apply to the hosts within `limit`, so the variables of others are incomplete.
    pub(crate) fn load_within(
        &self,
        limit: Option<&Pattern>,
        budget: &Budget,
    ) -> Result<Inventory> {
        let Some(limit) = limit else {
            return self.load(budget);
        };
        self.check_has_sources()?;
        let choose = |inventory: &mut Inventory| {
            let selection = inventory
                .select(limit, budget)
                .map_err(|error| error.in_field("limit"))?;
            Ok(selection.hosts.iter().filter_map(|host| host.id).collect())
        };
        self.load_for(choose, self.playbook_dir.as_ref(), budget)
    }

    /// Opens the vars files for the host called `name`, if there is one. There always is a localhost.
    pub(crate) fn load_for_host(
        &self,
        name: &str,
        vars_of: VarsOf,
        budget: &Budget,
    ) -> Result<Inventory> {
        if !LOCALHOST_NAMES.contains(&name) {
            self.check_has_sources()?;
        }
        let choose =
            |inventory: &mut Inventory| choose_hosts(inventory, Some(name), vars_of, budget);
        self.load_for(choose, self.playbook_dir.as_ref(), budget)
    }

    /// As [`Self::load_for_host`], for a play whose file lies in `directory`.
    pub(crate) fn load_for_play(
        &self,
        directory: &Path,
        host: Option<&str>,
        vars_of: VarsOf,
        budget: &Budget,
    ) -> Result<Inventory> {
        let own = self
            .root
            .as_ref()
            .filter(|_| !self.is_playbook_dir_given)
            .map(|root| root.at(directory));
        let choose = |inventory: &mut Inventory| choose_hosts(inventory, host, vars_of, budget);
        self.load_for(choose, own.as_ref().or(self.playbook_dir.as_ref()), budget)
    }

    fn load_for(
        &self,
        choose: impl FnOnce(&mut Inventory) -> Result<Vec<HostId>>,
        playbook_dir: Option<&Source>,
        budget: &Budget,
    ) -> Result<Inventory> {
        let keyring = self.keyring();
        let (mut inventory, walked) = self.read_sources(&keyring, budget)?;
        let hosts = choose(&mut inventory)?;
        let scope = Scope::new(&inventory.graph, hosts);
        if self.settings.vars_plugins.reads_files()? {
            let mut loader = VarsLoader::new(
                &mut inventory,
                &scope,
                &self.settings.names,
                &keyring,
                budget,
            );
            self.read_vars_files(&mut loader, &walked, playbook_dir, budget)?;
        }
        vault_values::decrypt(&mut inventory, &scope, &keyring, budget)?;
        inventory.vars_read_for = Some(scope);
        self.check_duplicate_keys(inventory)
    }

    pub(super) fn keyring(&self) -> Keyring<'_> {
        Keyring::new(&self.passwords, &self.settings.vault)
    }

    fn read_sources(
        &self,
        keyring: &Keyring,
        budget: &Budget,
    ) -> Result<(Inventory, Vec<Walked<'_>>)> {
        let mut inventory = InventoryBuilder::new(budget)?;
        inventory.graph.rules = self.settings.rules.clone();
        inventory.warnings = self.warnings.clone();
        inventory.plan_side = self.plan_side;
        let mut reader = Reader {
            settings: &self.settings,
            keyring,
            inventory,
            directories: Vec::new(),
        };
        let walked = walk_sources(&self.sources, &mut reader)?;
        Ok((reader.inventory.finish()?, walked))
    }

    fn read_vars_files(
        &self,
        loader: &mut VarsLoader,
        walked: &[Walked],
        playbook_dir: Option<&Source>,
        budget: &Budget,
    ) -> Result<()> {
        let mut last_read = None;
        for ((source, is_read_again), position) in walked.iter().zip(later_repeats(walked)).zip(0..)
        {
            if let Some(directory) = &source.vars_directory
                && !is_read_again
                && loader.read(directory, Beside::Source(position))?
            {
                last_read = Some(directory);
            }
            for (name, path) in &source.nested_vars {
                let msg = format_args!(
                    "Ansible reads {name} only at the top of a directory source, so this one is ignored"
                );
                loader
                    .warnings()
                    .add(WarningCode::UnreadVars, Place::file(path), msg);
            }
        }

        let Some(playbook_dir) = playbook_dir.map(Source::location) else {
            return Ok(());
        };
        // Ansible would read the same files twice in a row, which changes nothing but the length of an explanation.
        let is_repeat = last_read.is_some_and(|last| last.is_same_directory(&playbook_dir))
            && self.settings.rules.ranking == Ranking::default();
        if !is_repeat {
            loader.read(&playbook_dir, Beside::Playbook)?;
        }
        let plugins = playbook_dir.join(VARS_PLUGINS);
        if has_plugin(&plugins, budget)? {
            let msg = format_args!(
                "a play runs these plugins and hostorder does not, so any variables that they set are missing"
            );
            loader
                .warnings()
                .add(WarningCode::PluginNotRun, Place::file(&plugins.name), msg);
        }
        Ok(())
    }

    /// A pattern that is only localhost needs none.
    pub(crate) fn check_has_sources_for(&self, pattern: &Pattern) -> Result<()> {
        if pattern.terms().next().is_some()
            && pattern.terms().all(|term| LOCALHOST_NAMES.contains(&term))
        {
            return Ok(());
        }
        self.check_has_sources()
    }

    /// Ansible would go on with no hosts, and nothing must look like success.
    fn check_has_sources(&self) -> Result<()> {
        if self.may_have_no_source
            || self
                .sources
                .iter()
                .any(|source| source.role != Role::VarsOnly)
        {
            return Ok(());
        }
        Err(Error::new(
            Code::MissingField,
            "no inventory is given, and no setting names one",
        )
        .in_field("project.inventory")
        .with_hint(
            "name one with -i (in a request, `project.inventory`), or set `inventory` in ansible.cfg",
        ))
    }

    fn check_duplicate_keys(&self, inventory: Inventory) -> Result<Inventory> {
        match inventory.warnings.first_repeat_in_yaml() {
            Some(repeat) if self.settings.refuses_duplicate_keys => {
                Err(Error::new(Code::InvalidSource, &repeat.msg)
                    .at(repeat.place())
                    .with_hint("this is an error because duplicate_dict_key says so"))
            }
            _ => Ok(inventory),
        }
    }
}

/// The host called `name`, if there is one, and perhaps all others.
fn choose_hosts(
    inventory: &mut Inventory,
    name: Option<&str>,
    vars_of: VarsOf,
    budget: &Budget,
) -> Result<Vec<HostId>> {
    let mut hosts = match name.map(|name| (name, inventory.host(name))) {
        Some((_, Ok(host))) => vec![host],
        Some((name, Err(_))) if LOCALHOST_NAMES.contains(&name) => {
            vec![inventory.add_implicit_localhost(name, budget)?]
        }
        _ => Vec::new(),
    };
    if vars_of == VarsOf::AllHosts {
        hosts.extend(inventory.graph.listed_hosts());
    }
    Ok(hosts)
}

/// For each source, whether a later one has the same vars directory. Only that later reading counts.
fn later_repeats(walked: &[Walked]) -> Vec<bool> {
    let mut later = HashSet::default();
    let mut repeats = vec![false; walked.len()];
    for (position, source) in walked.iter().enumerate().rev() {
        if let Some(id) = source.vars_directory.as_ref().and_then(Location::identity) {
            repeats[position] = !later.insert(id);
        }
    }
    repeats
}
