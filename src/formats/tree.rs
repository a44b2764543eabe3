//! Inventories in YAML's shape, whether they were written as YAML or as JSON.

use std::borrow::Cow;

use super::host_entry::add_hosts;
use crate::base::{Entry, Result, Value, WarningCode, did_you_mean, quoted};
use crate::inventory::{Draft, assignment_sign};
use crate::merge::{Origin, Target};

const SECTIONS: [&str; 3] = ["hosts", "children", "vars"];

pub fn read(groups: &[Entry], file: &str, draft: &mut Draft) -> Result<()> {
    if let Some(plugin) = groups
        .iter()
        .find(|entry| entry.key == "plugin" && !entry.value.is_falsy())
    {
        let error = plugin.fault("this configures an inventory plugin, and hostorder runs nothing");
        return Err(error.with_hint("send the output of `ansible-inventory --list` instead"));
    }
    let origin = draft.begin_file(file)?;
    groups
        .iter()
        .try_for_each(|entry| read_group(entry, origin, draft).map(drop))
}

/// Returns the group, unless Ansible skips it.
fn read_group(entry: &Entry, origin: Origin, draft: &mut Draft) -> Result<Option<usize>> {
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
            draft.warn(WarningCode::IgnoredKey, origin.on_line(entry.line), msg);
            return Ok(None);
        }
    };
    draft
        .budget
        .work(8 + sections.len(), "reading the groups")?;
    let group = draft
        .group(text_key(entry, "group")?)
        .map_err(|error| error.at_line(entry.line))?;
    for section in sections {
        let here = origin.on_line(section.line);
        if !SECTIONS.contains(&section.key.as_str()) {
            let advice = did_you_mean(&section.key, SECTIONS)
                .unwrap_or("a group holds only hosts, children and vars".into());
            draft.warn(
                WarningCode::IgnoredKey,
                here,
                format_args!(
                    "{} in group {name} is skipped; {advice}",
                    quoted(&section.key)
                ),
            );
            continue;
        }
        for member in members(section, here, draft)?.iter() {
            let here = origin.on_line(member.line);
            match section.key.as_str() {
                "hosts" => read_host(member, group, here, draft),
                "children" => read_child(member, group, here, draft),
                _ => member.check_depth().and_then(|()| {
                    draft
                        .define(
                            Target::Group(group),
                            &member.key,
                            member.value.clone(),
                            here,
                        )
                        .map(drop)
                }),
            }
            .map_err(|error| error.at_line(member.line))?;
        }
    }
    Ok(Some(group))
}

/// The entries of `hosts`, `children` or `vars`. A string is one key with no value.
fn members<'v>(section: &'v Entry, origin: Origin, draft: &mut Draft) -> Result<Cow<'v, [Entry]>> {
    let key = &section.key;
    match (&section.value, section.value.as_str()) {
        (Value::Map(entries), _) => Ok(Cow::Borrowed(entries)),
        (Value::Null, _) => Ok(Cow::Borrowed(&[])),
        (_, Some(text)) => {
            if text.contains(char::is_whitespace) {
                let msg = format_args!(
                    "the lines under '{key}' fold into one name; end each of them with ':'"
                );
                draft.warn(WarningCode::FoldedHosts, origin, msg);
            }
            if let Some(sign) = assignment_sign(text).filter(|_| key == "children") {
                let msg = format_args!(
                    "this group's name holds '{sign}'; a variable goes under 'vars', as `key: value`"
                );
                draft.warn(WarningCode::VariableAsHost, origin, msg);
            }
            Ok(Vec::from_iter(Entry::new(Value::text(text), section.line, Value::Null)).into())
        }
        (other, None) => {
            let error = section.fault(format!("'{key}' must be a mapping, not {}", other.kind()));
            Err(error.with_hint("write each entry as `name:`, without a dash"))
        }
    }
}

fn read_host(entry: &Entry, group: usize, origin: Origin, draft: &mut Draft) -> Result<()> {
    let name = text_key(entry, "host")?;
    let variables = match entry.value.as_map() {
        Some(variables) => variables,
        None if entry.value.is_falsy() => &[],
        None => {
            let error = entry.fault(format!(
                "a host's variables must be a mapping, not {}",
                entry.value.kind()
            ));
            return Err(
                error.with_hint("write each as `key: value` on its own line below the host")
            );
        }
    };
    variables.iter().try_for_each(Entry::check_depth)?;
    add_hosts(
        draft,
        group,
        name,
        variables
            .iter()
            .map(|entry| (entry.key.as_str(), &entry.value, entry.line)),
        origin,
    )
}

/// An Ansible quirk: a child that is skipped as a group still counts if a group or a host has its name.
fn read_child(entry: &Entry, parent: usize, origin: Origin, draft: &mut Draft) -> Result<()> {
    let child =
        read_group(entry, origin, draft)?.or_else(|| draft.graph.group_names.find(&entry.key));
    match (child, draft.graph.host_names.find(&entry.key)) {
        (Some(child), _) => draft.add_child(parent, child, origin),
        (None, Some(host)) => draft.add_member(parent, host),
        (None, None) => Err(entry.fault(format!(
            "child group {} must be a mapping, not {}",
            quoted(&entry.key),
            entry.value.kind()
        ))),
    }
}

fn text_key<'v>(entry: &'v Entry, what: &str) -> Result<&'v str> {
    let error = || {
        entry
            .fault(format!(
                "this {what}'s name is read as a number, a boolean, a date or null"
            ))
            .with_hint("quote it")
    };
    if entry.key_is_text {
        Ok(&entry.key)
    } else {
        Err(error())
    }
}
