//! Every setting of Ansible that can change an answer is read here, or in [`plugins`](super::plugins),
//! [`passwords`](super::passwords) or [`play_settings`](super::play_settings). docs/projects.md has the table.

use super::config::{Config, Setting};
use super::file_names::FileNames;
use super::passwords::VaultSettings;
use super::play_settings::PlaySettings;
use super::plugins::{InventoryPlugins, VarsPlugins};
use crate::diagnostics::{Code, Result, WarningCode, Warnings, did_you_mean, quoted};
use crate::inventory::{Ranking, Rules, Tier};
use crate::limits::Budget;
use crate::regex::MeteredRegex;
use crate::vars::HashBehaviour;

/// In the order of [`Tier::OF_GROUPS`].
const PRECEDENCE_ENTRIES: [&str; 6] = [
    "all_inventory",
    "groups_inventory",
    "all_plugins_inventory",
    "all_plugins_play",
    "groups_plugins_inventory",
    "groups_plugins_play",
];

#[derive(Default)]
pub struct Settings<'a> {
    pub rules: Rules,
    pub names: FileNames,
    pub inventory_plugins: InventoryPlugins,
    pub vars_plugins: VarsPlugins,
    pub vault: VaultSettings<'a>,
    pub play: PlaySettings,
    pub refuses_duplicate_keys: bool,
    /// The default for `-i`. It is looked at only if that is not given.
    pub inventory: Option<Setting>,
    pub playbook_dir: Option<Setting>,
}

impl<'a> Settings<'a> {
    pub fn read(config: &Config<'_, 'a>, warnings: &mut Warnings, budget: &Budget) -> Result<Self> {
        let duplicate_keys = config.get("ANSIBLE_DUPLICATE_YAML_DICT_KEY", "duplicate_dict_key");
        Ok(Self {
            rules: read_rules(config, warnings)?,
            names: read_names(config, budget)?,
            inventory_plugins: InventoryPlugins::read(config),
            vars_plugins: VarsPlugins::read(config, budget),
            vault: VaultSettings::read(config, budget)?,
            play: PlaySettings::read(config),
            refuses_duplicate_keys: is_one_of(duplicate_keys, &["error"], &["warn", "ignore"])?,
            inventory: config.get("ANSIBLE_INVENTORY", "inventory"),
            playbook_dir: config.get("ANSIBLE_PLAYBOOK_DIR", "playbook_dir"),
        })
    }
}

fn read_rules(config: &Config, warnings: &mut Warnings) -> Result<Rules> {
    let hash_behaviour = config.get("ANSIBLE_HASH_BEHAVIOUR", "hash_behaviour");
    let merges = is_one_of(hash_behaviour, &["merge"], &["replace"])?;
    let group_names = config.get(
        "ANSIBLE_TRANSFORM_INVALID_GROUP_CHARS",
        "force_valid_group_names",
    );
    let mismatch = config.get_any(
        &["ANSIBLE_HOST_PATTERN_MISMATCH"],
        &[("inventory", "host_pattern_mismatch")],
    );
    Ok(Rules {
        hash_behaviour: if merges {
            HashBehaviour::Merge
        } else {
            HashBehaviour::Replace
        },
        ranking: match config.get("ANSIBLE_PRECEDENCE", "precedence") {
            Some(setting) => read_ranking(&setting, warnings)?,
            None => Ranking::default(),
        },
        renames_groups: is_one_of(group_names, &["always", "silently"], &["never", "ignore"])?,
        refuses_unmatched_terms: is_one_of(mismatch, &["error"], &["warning", "ignore"])?,
        depends_on_extra_vars: false,
    })
}

/// It is an error if the setting is in neither list. The default is among `others`.
fn is_one_of(setting: Option<Setting>, wanted: &[&str], others: &[&str]) -> Result<bool> {
    let Some(setting) = setting else {
        return Ok(false);
    };
    Ok(wanted.contains(&setting.choice(&[others, wanted].concat())?))
}

fn read_ranking(setting: &Setting, warnings: &mut Warnings) -> Result<Ranking> {
    let mut tiers = Vec::new();
    for entry in setting.list() {
        match PRECEDENCE_ENTRIES.iter().position(|known| *known == entry) {
            Some(position) => tiers.push(Tier::OF_GROUPS[position]),
            None if entry == "plugins_by_group" => {
                return Err(setting.fault("has plugins_by_group, on which Ansible itself fails"));
            }
            None if entry.is_empty() => {}
            None => {
                let hint = did_you_mean(entry, PRECEDENCE_ENTRIES)
                    .unwrap_or("are the commas in place?".into());
                let msg = format_args!(
                    "{} of {} is unknown, and ignored; {hint}",
                    quoted(entry),
                    setting.name
                );
                warnings.add(WarningCode::SettingIgnored, setting.place(), msg);
            }
        }
    }
    Ok(Ranking::new(&tiers))
}

fn read_names(config: &Config, budget: &Budget) -> Result<FileNames> {
    const YAML_VARIABLE: &str = "ANSIBLE_YAML_FILENAME_EXT";
    const YAML_OPTION: (&str, &str) = ("defaults", "yaml_valid_extensions");
    let mut names = FileNames::default();
    let options = [
        ("defaults", "inventory_ignore_extensions"),
        ("inventory", "ignore_extensions"),
    ];
    if let Some(setting) = config.get_any(&["ANSIBLE_INVENTORY_IGNORE"], &options) {
        names.in_sources.ignored_endings = short_list(&setting)?.into();
    }
    let options = [
        ("defaults", "inventory_ignore_patterns"),
        ("inventory", "ignore_patterns"),
    ];
    if let Some(setting) = config.get_any(&["ANSIBLE_INVENTORY_IGNORE_REGEX"], &options) {
        for pattern in short_list(&setting)? {
            let regex = MeteredRegex::anywhere(&pattern, |steps| {
                budget.work(steps, "reading the ignored patterns")
            });
            names
                .ignored_patterns
                .push(regex.map_err(|error| match error.code() {
                    Code::InvalidPattern => {
                        setting.fault(&format!("cannot be used: {}", error.cause()))
                    }
                    _ => error,
                })?);
        }
    }
    if let Some(setting) = config.get_any(&[YAML_VARIABLE], &[YAML_OPTION]) {
        names.vars_extensions = short_list(&setting)?;
    }
    let options = [
        YAML_OPTION,
        ("inventory_plugin_yaml", "yaml_valid_extensions"),
    ];
    if let Some(setting) =
        config.get_any(&[YAML_VARIABLE, "ANSIBLE_INVENTORY_PLUGIN_EXTS"], &options)
    {
        names.inventory_yaml_extensions = short_list(&setting)?;
    }
    Ok(names)
}

/// Each item is tried on every file.
fn short_list(setting: &Setting) -> Result<Vec<String>> {
    const MOST_ITEMS: usize = 100;
    if setting.list().count() > MOST_ITEMS {
        return Err(setting.fault(&format!(
            "has more than {MOST_ITEMS} items, which is a fixed limit"
        )));
    }
    Ok(setting.list().map(str::to_owned).collect())
}
