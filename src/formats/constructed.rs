//! The configuration of Ansible's `constructed` inventory plugin.

use smol_str::SmolStr;

use super::faults::invalid_entry;
use crate::diagnostics::{Error, Result};
use crate::inventory::{Construction, KeyedGroups};
use crate::value::{Entry, Value, entry};

pub struct Constructed {
    /// Without what the settings of Ansible decide.
    pub construction: Construction,
    /// Whether expressions also see the vars files of the sources so far.
    pub reads_vars_files: bool,
    pub reads_extra_vars: Option<bool>,
}

/// The inventory plugin that a file with these keys configures, if any.
pub fn plugin_name(options: &[Entry]) -> Option<&str> {
    entry(options, "plugin")?.value.as_str()
}

/// Whether a file with these keys configures it.
pub fn matches(options: &[Entry]) -> bool {
    matches!(
        plugin_name(options),
        Some("constructed" | "ansible.builtin.constructed")
    )
}

pub fn read(options: &[Entry]) -> Result<Constructed> {
    let flag = |name| entry(options, name).map(|entry| entry.value.is_true_to_ansible());
    let mut keyed_groups = Vec::new();
    if let Some(listed) = entry(options, "keyed_groups") {
        let Value::List(items) = &listed.value else {
            return Err(wrong_type(listed, "a list"));
        };
        for item in items.iter() {
            let options = item.as_map().filter(|options| !options.is_empty());
            keyed_groups.push(read_keyed_groups(
                options.ok_or_else(|| wrong_type(listed, "a list of mappings"))?,
            )?);
        }
    }
    let construction = Construction {
        is_strict: flag("strict").unwrap_or(false),
        compose: mapping(options, "compose")?,
        groups: mapping(options, "groups")?,
        keyed_groups,
        has_leading_separator: flag("leading_separator").unwrap_or(true),
        ..Construction::default()
    };
    Ok(Constructed {
        construction,
        reads_vars_files: flag("use_vars_plugins").unwrap_or(false),
        reads_extra_vars: flag("use_extra_vars"),
    })
}

fn read_keyed_groups(options: &[Entry]) -> Result<KeyedGroups> {
    // An Ansible quirk: an option that is written and left empty prints as `None`.
    let text = |name: &str| {
        let written = options.iter().find(|entry| entry.key == name);
        written
            .map(|entry| {
                entry
                    .value
                    .printed()
                    .ok_or_else(|| wrong_type(entry, "a string"))
            })
            .transpose()
    };
    let value = |name| entry(options, name).map_or(Value::Null, |entry| entry.value.clone());
    let trailing_separator = entry(options, "trailing_separator");
    let default_value = entry(options, "default_value").and(text("default_value")?);
    if let (Some(entry), Some(_)) = (trailing_separator, &default_value) {
        return Err(invalid_entry(
            entry,
            "trailing_separator and default_value exclude each other",
        ));
    }
    Ok(KeyedGroups {
        line: entry(options, "key")
            .or(options.first())
            .map_or(1, |entry| entry.line),
        key: value("key"),
        prefix: text("prefix")?.unwrap_or_default(),
        separator: text("separator")?.unwrap_or(SmolStr::new_inline("_")),
        parent: value("parent_group"),
        default_value,
        has_trailing_separator: trailing_separator
            .is_none_or(|entry| entry.value != Value::Bool(false)),
    })
}

fn mapping(options: &[Entry], name: &str) -> Result<Vec<Entry>> {
    let Some(option) = entry(options, name) else {
        return Ok(Vec::new());
    };
    Ok(option
        .value
        .as_map()
        .ok_or_else(|| wrong_type(option, "a mapping"))?
        .to_vec())
}

fn wrong_type(entry: &Entry, wanted: &str) -> Error {
    invalid_entry(entry, format!("{} must be {wanted}", entry.key))
}
