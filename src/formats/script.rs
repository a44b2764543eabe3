//! The JSON that inventory scripts and `ansible-inventory --list` print. Names here have no ranges or ports.

use foldhash::HashSet;

use crate::base::{Entry, Result, Value};
use crate::inventory::Draft;
use crate::merge::Target;

/// Whether a JSON document has this shape, which a static inventory never does.
pub fn matches(groups: &[Entry]) -> bool {
    let members = || {
        groups
            .iter()
            .flat_map(|group| [group.value.get("hosts"), group.value.get("children")])
            .flatten()
    };
    let has_meta = groups
        .iter()
        .any(|group| group.key == "_meta" && group.value.get("hostvars").is_some());
    let has_lists = members()
        .chain(groups.iter().map(|group| &group.value))
        .any(|value| matches!(value, Value::List(_)));
    has_meta || (has_lists && members().all(|value| value.as_map().is_none()))
}

pub fn read(groups: &[Entry], file: &str, draft: &mut Draft) -> Result<()> {
    let origin = draft.begin_file(file)?;
    let mut listed = HashSet::default();
    for entry in groups.iter().filter(|entry| entry.key != "_meta") {
        let here = origin.on_line(entry.line);
        let group = draft
            .group(&entry.key)
            .map_err(|error| error.at_line(entry.line))?;
        let section = |name| {
            entry
                .value
                .as_map()?
                .iter()
                .find(|section| section.key == name)
        };
        let (hosts, variables, children) =
            match (section("hosts"), section("vars"), section("children")) {
                // An Ansible quirk: a mapping with none of the three is a host of that name and the group's variables.
                (None, None, None) if entry.value.as_map().is_some() => {
                    (vec![entry.key.as_str()], Some(entry), None)
                }
                (None, None, None) => (names(Some(entry))?, None, None),
                (hosts, variables, children) => (names(hosts)?, variables, children),
            };
        for name in hosts {
            let host = draft.host(name, here)?;
            draft.add_member(group, host)?;
            listed.insert(host);
        }
        for variable in mapping(variables)? {
            draft.define(
                Target::Group(group),
                &variable.key,
                variable.value.clone(),
                origin.on_line(variable.line),
            )?;
        }
        for name in names(children)? {
            let child = draft.group(name)?;
            draft.add_child(group, child, here)?;
        }
    }

    let meta = groups
        .iter()
        .find(|entry| entry.key == "_meta")
        .and_then(|meta| meta.value.as_map());
    let hostvars = meta
        .into_iter()
        .flatten()
        .find(|entry| entry.key == "hostvars");
    for entry in hostvars
        .and_then(|entry| entry.value.as_map())
        .unwrap_or_default()
    {
        if let Some(host) = draft
            .graph
            .host_names
            .find(&entry.key)
            .filter(|host| listed.contains(host))
        {
            let variables = mapping(Some(entry))?
                .iter()
                .map(|entry| (entry.key.as_str(), &entry.value, entry.line));
            draft.define_on_name(host, variables, origin.on_line(entry.line))?;
        }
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
        entry.fault(format!(
            "in the output of an inventory script, '{}' must be a list of names",
            entry.key
        ))
    })
}

fn mapping(entry: Option<&Entry>) -> Result<&[Entry]> {
    let Some(entry) = entry else { return Ok(&[]) };
    let variables = entry
        .value
        .as_map()
        .ok_or_else(|| entry.fault(format!("'{}' must be an object of variables", entry.key)))?;
    variables
        .iter()
        .try_for_each(Entry::check_depth)
        .map(|()| variables)
}
