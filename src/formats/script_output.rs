//! The JSON that inventory scripts and `ansible-inventory --list` print. Names here have no ranges or ports.

use foldhash::HashSet;

use super::faults::{check_variable_depths, invalid_entry};
use crate::diagnostics::Result;
use crate::ids::HostId;
use crate::inventory::InventoryBuilder;
use crate::value::{Entry, Value};
use crate::vars::{Origin, Target};

const META: &str = "_meta";

/// Whether a JSON document has this shape, which a static inventory never does.
pub fn matches(groups: &[Entry]) -> bool {
    if groups
        .iter()
        .any(|group| group.key == META && group.value.get("hostvars").is_some())
    {
        return true;
    }
    let mut has_lists = false;
    for group in groups {
        has_lists |= matches!(group.value, Value::List(_));
        for members in ["hosts", "children"]
            .into_iter()
            .filter_map(|key| group.value.get(key))
        {
            match members {
                Value::List(_) => has_lists = true,
                Value::Map(_) => return false,
                _ => {}
            }
        }
    }
    has_lists
}

pub fn read(groups: &[Entry], file: &str, inventory: &mut InventoryBuilder) -> Result<()> {
    let origin = inventory.begin_file(file)?;
    let mut listed = HashSet::default();
    for entry in groups.iter().filter(|entry| entry.key != META) {
        read_group(entry, origin, &mut listed, inventory)?;
    }
    let meta = groups.iter().find(|entry| entry.key == META);
    let hostvars = meta.and_then(|meta| meta.value.get("hostvars")?.as_map());
    for entry in hostvars.unwrap_or_default() {
        if let Some(host) = inventory.graph.host_names.find(&entry.key)
            && listed.contains(&host)
        {
            inventory.define_on_name(host, variables(Some(entry))?, origin.on_line(entry.line))?;
        }
    }
    Ok(())
}

fn read_group(
    entry: &Entry,
    origin: Origin,
    listed: &mut HashSet<HostId>,
    inventory: &mut InventoryBuilder,
) -> Result<()> {
    let here = origin.on_line(entry.line);
    let group = inventory
        .group(&entry.key)
        .map_err(|error| error.at_line(entry.line))?;
    let section = |name| {
        entry
            .value
            .as_map()?
            .iter()
            .find(|section| section.key == name)
    };
    let (hosts, vars, children) = match (section("hosts"), section("vars"), section("children")) {
        // An Ansible quirk: a mapping with none of the three is a host of that name and the group's variables.
        (None, None, None) if entry.value.as_map().is_some() => {
            (vec![entry.key.as_str()], Some(entry), None)
        }
        (None, None, None) => (names(Some(entry))?, None, None),
        (hosts, vars, children) => (names(hosts)?, vars, children),
    };
    for name in hosts {
        let host = inventory.host(name, here)?;
        inventory.add_member(group, host)?;
        listed.insert(host);
    }
    for variable in variables(vars)? {
        inventory.define(
            Target::Group(group),
            &variable.key,
            variable.value.clone(),
            origin.on_line(variable.line),
        )?;
    }
    for name in names(children)? {
        let child = inventory.group(name)?;
        inventory.add_child(group, child, here)?;
    }
    Ok(())
}

fn names(entry: Option<&Entry>) -> Result<Vec<&str>> {
    let Some(entry) = entry else {
        return Ok(Vec::new());
    };
    let names = match &entry.value {
        Value::List(items) => items
            .iter()
            .map(|item| item.as_str().filter(|name| !name.is_empty()))
            .collect(),
        _ => None,
    };
    names.ok_or_else(|| {
        invalid_entry(
            entry,
            format!(
                "in the output of an inventory script, '{}' must be a list of names",
                entry.key
            ),
        )
    })
}

fn variables(entry: Option<&Entry>) -> Result<&[Entry]> {
    let Some(entry) = entry else { return Ok(&[]) };
    let Some(variables) = entry.value.as_map() else {
        return Err(invalid_entry(
            entry,
            format!("'{}' must be an object of variables", entry.key),
        ));
    };
    check_variable_depths(variables)?;
    Ok(variables)
}
