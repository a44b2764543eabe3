//! The groups of a TOML inventory. Unlike in YAML, they do not nest: `children` is a list of names.

use super::values::read_document;
use crate::diagnostics::{Code, Result, WarningCode, quoted};
use crate::formats::document::Document;
use crate::formats::faults::{check_variable_depths, invalid_entry};
use crate::formats::host_entry::add_hosts;
use crate::formats::text::Text;
use crate::formats::yaml_inventory::{check_is_no_plugin, read_variable, warn_of_unknown_section};
use crate::ids::GroupId;
use crate::inventory::InventoryBuilder;
use crate::value::{Entry, Value};
use crate::vars::Origin;

pub fn read(text: &Text, file: &str, inventory: &mut InventoryBuilder) -> Result<()> {
    let budget = inventory.budget;
    let document = Document::build(file, budget, |builder, warnings| {
        read_document(text.whole(Code::InvalidSource)?, builder, warnings, budget)
    })?;
    text.warn_of_byte_order_mark(file, &mut inventory.warnings);
    inventory.warnings.absorb(document.warnings);
    let groups = document.value.as_map().unwrap_or_default();
    check_is_no_plugin(groups)?;
    let origin = inventory.begin_file(file)?;
    inventory.trust.is_reading_toml = true;
    for group in groups {
        read_group(group, origin, inventory).map_err(|error| error.at_line(group.line))?;
    }
    inventory.trust.is_reading_toml = false;
    Ok(())
}

fn read_group(entry: &Entry, origin: Origin, inventory: &mut InventoryBuilder) -> Result<()> {
    let name = quoted(&entry.key);
    let Some(sections) = entry.value.as_map() else {
        let msg = format_args!(
            "{name} is skipped: a TOML group must be a table, not {}",
            entry.value.kind()
        );
        inventory.warn(WarningCode::IgnoredKey, origin.on_line(entry.line), msg);
        return Ok(());
    };
    let group = inventory.group(&entry.key)?;
    for section in sections {
        let here = origin.on_line(section.line);
        match section.key.as_str() {
            "hosts" => {
                for host in table(section, "'hosts'")? {
                    read_host(host, group, origin.on_line(host.line), inventory)
                        .map_err(|error| error.at_line(host.line))?;
                }
            }
            "vars" => {
                for variable in table(section, "'vars'")? {
                    read_variable(variable, group, origin.on_line(variable.line), inventory)?;
                }
            }
            "children" => read_children(section, group, here, inventory)?,
            other => {
                warn_of_unknown_section(other, &name, here, inventory);
            }
        }
    }
    Ok(())
}

fn read_host(
    entry: &Entry,
    group: GroupId,
    origin: Origin,
    inventory: &mut InventoryBuilder,
) -> Result<()> {
    let variables = table(entry, "a host's variables")
        .map_err(|error| error.with_hint("a host with none is `name = {}`"))?;
    check_variable_depths(variables)?;
    add_hosts(inventory, group, &entry.key, variables, origin)
}

fn read_children(
    section: &Entry,
    parent: GroupId,
    origin: Origin,
    inventory: &mut InventoryBuilder,
) -> Result<()> {
    let not_names = || invalid_entry(section, "'children' must be a list of group names");
    let Value::List(names) = &section.value else {
        return Err(not_names());
    };
    for name in names.iter() {
        let name = name.as_str().ok_or_else(not_names)?;
        let child = inventory.group(name)?;
        // An Ansible quirk: it looks the child up by the name that it has just changed.
        if &inventory.graph.group_names[child] != name {
            let cause = format!(
                "force_valid_group_names renames {}, and then Ansible cannot find it",
                quoted(name)
            );
            return Err(invalid_entry(section, cause).with_hint("write the name with '_'"));
        }
        inventory.add_child(parent, child, origin)?;
    }
    Ok(())
}

fn table<'v>(entry: &'v Entry, what: &str) -> Result<&'v [Entry]> {
    let wrong_type = || {
        invalid_entry(
            entry,
            format!("{what} must be a table, not {}", entry.value.kind()),
        )
    };
    entry.value.as_map().ok_or_else(wrong_type)
}
