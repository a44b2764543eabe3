//! Inventories in YAML's shape, whether they were written as YAML or as JSON.

use std::borrow::Cow;
use std::fmt::Display;

use super::faults::{check_variable_depth, check_variable_depths, invalid_entry};
use super::host_entry::add_hosts;
use crate::address::assignment_sign;
use crate::diagnostics::{Result, WarningCode, did_you_mean, quoted};
use crate::ids::GroupId;
use crate::inventory::InventoryBuilder;
use crate::value::{Entry, Value};
use crate::vars::{Origin, Target};

const SECTIONS: [&str; 3] = ["hosts", "children", "vars"];

pub fn read(groups: &[Entry], file: &str, inventory: &mut InventoryBuilder) -> Result<()> {
    check_is_no_plugin(groups)?;
    let origin = inventory.begin_file(file)?;
    for entry in groups {
        read_group(entry, origin, inventory)?;
    }
    Ok(())
}

pub(super) fn check_is_no_plugin(groups: &[Entry]) -> Result<()> {
    let Some(plugin) = groups
        .iter()
        .find(|entry| entry.key == "plugin" && !entry.value.is_falsy())
    else {
        return Ok(());
    };
    Err(invalid_entry(
        plugin,
        "this configures an inventory plugin, and hostorder runs nothing",
    )
    .with_hint("send the output of `ansible-inventory --list` instead"))
}

/// Returns the group, unless Ansible skips it.
fn read_group(
    entry: &Entry,
    origin: Origin,
    inventory: &mut InventoryBuilder,
) -> Result<Option<GroupId>> {
    let name = quoted(&entry.key);
    let sections = match &entry.value {
        Value::Map(sections) => &sections[..],
        Value::Null => &[],
        other => {
            let or_ini = if entry.key.contains('=') {
                "; if this is INI, end the file's name in .ini"
            } else {
                ""
            };
            let msg = format_args!(
                "{name} is skipped: a YAML group must be a mapping, not {}{or_ini}",
                other.kind()
            );
            inventory.warn(WarningCode::IgnoredKey, origin.on_line(entry.line), msg);
            return Ok(None);
        }
    };
    inventory
        .budget
        .work(8 + sections.len(), "reading the groups")?;
    let group = inventory
        .group(text_key(entry, "group")?)
        .map_err(|error| error.at_line(entry.line))?;
    // A colon is common in the name of a group that is written as a key.
    if entry.key.contains('=') {
        inventory.hide_if_slipped(Target::Group(group), &entry.key, origin.on_line(entry.line));
    }
    for section in sections {
        let here = origin.on_line(section.line);
        let read_member = match section.key.as_str() {
            "hosts" => read_host,
            "children" => read_child,
            "vars" => read_variable,
            other => {
                warn_of_unknown_section(other, &name, here, inventory);
                continue;
            }
        };
        for member in members(section, here, inventory)?.iter() {
            read_member(member, group, origin.on_line(member.line), inventory)
                .map_err(|error| error.at_line(member.line))?;
        }
    }
    Ok(Some(group))
}

pub(super) fn read_variable(
    entry: &Entry,
    group: GroupId,
    origin: Origin,
    inventory: &mut InventoryBuilder,
) -> Result<()> {
    check_variable_depth(entry)?;
    inventory.define(
        Target::Group(group),
        &entry.key,
        entry.value.clone(),
        origin,
    )?;
    Ok(())
}

/// The entries of `hosts`, `children` or `vars`. A string is one key with no value.
fn members<'v>(
    section: &'v Entry,
    origin: Origin,
    inventory: &mut InventoryBuilder,
) -> Result<Cow<'v, [Entry]>> {
    let key = &section.key;
    match (&section.value, section.value.as_str()) {
        (Value::Map(entries), _) => Ok(Cow::Borrowed(entries)),
        (Value::Null, _) => Ok(Cow::Borrowed(&[])),
        (_, Some(text)) => {
            if text.contains(char::is_whitespace) {
                let msg = format_args!(
                    "the lines under '{key}' fold into one name; end each of them with ':'"
                );
                inventory.warn(WarningCode::FoldedHosts, origin, msg);
            }
            if let Some(sign) = assignment_sign(text).filter(|_| key == "children") {
                let msg = format_args!(
                    "this group's name holds '{sign}'; a variable goes under 'vars', as `key: value`"
                );
                inventory.warn(WarningCode::VariableAsHost, origin, msg);
                let group = inventory.group(text)?;
                inventory.hide_if_slipped(Target::Group(group), text, origin);
            }
            Ok(Vec::from_iter(Entry::new(Value::text(text), section.line, Value::Null)).into())
        }
        (other, None) => {
            let error = invalid_entry(
                section,
                format!("'{key}' must be a mapping, not {}", other.kind()),
            );
            Err(error.with_hint("write each entry as `name:`, without a dash"))
        }
    }
}

pub(super) fn warn_of_unknown_section(
    section: &str,
    shown_group: impl Display,
    origin: Origin,
    inventory: &mut InventoryBuilder,
) {
    let hint = did_you_mean(section, SECTIONS)
        .unwrap_or("a group holds only hosts, children and vars".into());
    let msg = format_args!(
        "{} in group {shown_group} is skipped; {hint}",
        quoted(section)
    );
    inventory.warn(WarningCode::IgnoredKey, origin, msg);
}

fn read_host(
    entry: &Entry,
    group: GroupId,
    origin: Origin,
    inventory: &mut InventoryBuilder,
) -> Result<()> {
    let name = text_key(entry, "host")?;
    let variables = match entry.value.as_map() {
        Some(variables) => variables,
        None if entry.value.is_falsy() => &[],
        None => {
            let error = invalid_entry(
                entry,
                format!(
                    "a host's variables must be a mapping, not {}",
                    entry.value.kind()
                ),
            );
            return Err(
                error.with_hint("write each as `key: value` on its own line below the host")
            );
        }
    };
    check_variable_depths(variables)?;
    add_hosts(inventory, group, name, variables, origin)
}

/// An Ansible quirk: a child that is skipped as a group still counts if a group or a host has its name.
fn read_child(
    entry: &Entry,
    parent: GroupId,
    origin: Origin,
    inventory: &mut InventoryBuilder,
) -> Result<()> {
    let child = read_group(entry, origin, inventory)?
        .or_else(|| inventory.graph.group_names.find(&entry.key));
    match (child, inventory.graph.host_names.find(&entry.key)) {
        (Some(child), _) => inventory.add_child(parent, child, origin),
        (None, Some(host)) => inventory.add_member(parent, host),
        (None, None) => Err(invalid_entry(
            entry,
            format!(
                "child group {} must be a mapping, not {}",
                quoted(&entry.key),
                entry.value.kind()
            ),
        )),
    }
}

fn text_key<'v>(entry: &'v Entry, what: &str) -> Result<&'v str> {
    if entry.key_is_text {
        return Ok(&entry.key);
    }
    let cause = format!("this {what}'s name is read as a number, a boolean, a date or null");
    Err(invalid_entry(entry, cause).with_hint("quote it"))
}
