//! A `constructed` source: variables and groups that expressions make of the hosts read so far.

use std::fmt::Display;

use smol_str::SmolStr;

use super::builder::InventoryBuilder;
use super::model::Inventory;
use super::rules::valid_group_name;
use super::so_far::HostsSoFar;
use super::trust::inert;
use crate::diagnostics::{Code, Error, Result, quoted};
use crate::ids::HostId;
use crate::limits::Budget;
use crate::template::{Evaluator, Outcome, Resolution, holds_template, is_template};
use crate::value::{Entry, Value};
use crate::vars::{Origin, Target};

#[derive(Default)]
pub struct Construction {
    /// Whether an expression on which Ansible fails is an error, and not passed over.
    pub is_strict: bool,
    /// Variables, each with its expression.
    pub compose: Vec<Entry>,
    /// Groups, each with its condition.
    pub groups: Vec<Entry>,
    pub keyed_groups: Vec<KeyedGroups>,
    /// Whether a name without a prefix starts with the separator.
    pub has_leading_separator: bool,
    /// Whether a condition may give something other than a boolean.
    pub allows_broken_conditionals: bool,
    pub may_have_cached_facts: bool,
}

pub struct KeyedGroups {
    pub line: u32,
    pub key: Value,
    pub prefix: SmolStr,
    pub separator: SmolStr,
    pub parent: Value,
    /// What stands for an empty value.
    pub default_value: Option<SmolStr>,
    /// Whether the name for an empty value of a mapping ends in the separator.
    pub has_trailing_separator: bool,
}

/// A value, and whether it is made from a secret.
type Made = (Value, bool);

struct Membership {
    host: HostId,
    group: String,
    parent: Option<String>,
    is_sensitive: bool,
    line: u32,
}

impl Construction {
    /// `so_far` is a copy of what `builder` has.
    pub fn apply(
        &self,
        mut so_far: Inventory,
        origin: Origin,
        builder: &mut InventoryBuilder,
    ) -> Result<()> {
        let budget = builder.budget;
        // The groups see the composed variables, but those do not see each other.
        let composed =
            self.for_each_host(&so_far, budget, |step, composed| step.compose(composed))?;
        let origin_in_copy = so_far
            .variables
            .add_provenance(builder.variables.provenance(origin).clone(), budget)?;
        for (host, Entry { key, line, .. }, (value, is_sensitive)) in composed {
            let mut make_inert = |text: &Value| Ok(inert(text.as_str().unwrap_or_default()));
            let value = value.replacing(
                &|part| part.as_str().is_some_and(is_template),
                &mut make_inert,
                budget,
            )?;
            let host = Target::Host(host);
            so_far
                .variables
                .define(host, key, value.clone(), origin_in_copy, budget)?
                .is_sensitive = is_sensitive;
            builder
                .define(host, key, value, origin.on_line(*line))?
                .is_sensitive |= is_sensitive;
        }

        for membership in
            self.for_each_host(&so_far, budget, |step, memberships| step.group(memberships))?
        {
            let mut add_group = |name: &str| {
                let known = builder.graph.groups.len();
                let group = builder
                    .group(&valid_group_name(name))
                    .map_err(|error| error.at_line(membership.line))?;
                if membership.is_sensitive && builder.graph.groups.len() > known {
                    builder.graph.sensitive_names.insert(Target::Group(group));
                }
                Ok::<_, Error>(group)
            };
            let group = add_group(&membership.group)?;
            if let Some(parent) = membership.parent.as_deref().map(add_group).transpose()? {
                builder.add_child(parent, group, origin.on_line(membership.line))?;
            }
            builder.add_member(group, membership.host)?;
        }
        Ok(())
    }

    fn for_each_host<'c, T>(
        &'c self,
        so_far: &Inventory,
        budget: &Budget,
        add: impl Fn(&mut Step<'c, '_, '_, '_>, &mut Vec<T>) -> Result<()>,
    ) -> Result<Vec<T>> {
        let world = HostsSoFar::new(so_far, self.may_have_cached_facts, budget);
        let mut evaluator = Evaluator::new(&world, budget);
        let mut found = Vec::new();
        for host in so_far.graph.host_names.ids() {
            add(
                &mut Step {
                    construction: self,
                    evaluator: &mut evaluator,
                    so_far,
                    host,
                    budget,
                },
                &mut found,
            )?;
            evaluator.forget(host);
        }
        Ok(found)
    }
}

/// The work for one host.
struct Step<'c, 's, 'e, 'w> {
    construction: &'c Construction,
    evaluator: &'s mut Evaluator<'e, HostsSoFar<'w>>,
    so_far: &'s Inventory,
    host: HostId,
    budget: &'s Budget,
}

impl<'c> Step<'c, '_, '_, '_> {
    fn compose(&mut self, composed: &mut Vec<(HostId, &'c Entry, Made)>) -> Result<()> {
        for variable in &self.construction.compose {
            let resolution = self.expression(&variable.value)?;
            if let Some(made) = self.settle(
                resolution,
                &format_args!("the variable {}", quoted(&variable.key)),
                variable.line,
            )? {
                self.budget.push(composed, (self.host, variable, made))?;
            }
        }
        Ok(())
    }

    fn group(&mut self, memberships: &mut Vec<Membership>) -> Result<()> {
        let host = self.host;
        for Entry {
            key, line, value, ..
        } in &self.construction.groups
        {
            let resolution = self.condition(value)?;
            if let Some((Value::Bool(true), _)) = self.settle(
                resolution,
                &format_args!("the group {}", quoted(key)),
                *line,
            )? {
                let membership = Membership {
                    host,
                    group: key.to_string(),
                    parent: None,
                    is_sensitive: false,
                    line: *line,
                };
                self.budget.push(memberships, membership)?;
            }
        }
        for keyed in &self.construction.keyed_groups {
            self.key_groups(keyed, memberships)?;
        }
        Ok(())
    }

    fn key_groups(&mut self, keyed: &KeyedGroups, memberships: &mut Vec<Membership>) -> Result<()> {
        let (line, subject) = (keyed.line, "the key");
        let resolution = self.expression(&keyed.key)?;
        let Some((key, is_sensitive)) = self.settle(resolution, &subject, line)? else {
            return Ok(());
        };
        if key.is_falsy() && !(is_blank(&key) && keyed.default_value.is_some()) {
            let is_fault =
                self.construction.is_strict && !matches!(key, Value::List(_) | Value::Map(_));
            return if is_fault {
                Err(self.fault(&subject, "is empty, and strict is set", line))
            } else {
                Ok(())
            };
        }
        let resolution = self.evaluator.value(self.host, &keyed.parent)?;
        let Some((parent, is_parent_sensitive)) = self.settle(resolution, &"parent_group", line)?
        else {
            return Ok(());
        };
        let Some(names) = keyed.names(&key) else {
            let error = self.fault(
                &subject,
                "must be a string, or a list or a mapping of single values",
                line,
            );
            return Err(error.with_hint("for a number or a boolean, add `| string`"));
        };
        let has_separator = self.construction.has_leading_separator || !keyed.prefix.is_empty();
        let separator = if has_separator {
            keyed.separator.as_str()
        } else {
            ""
        };
        for name in names {
            let membership = Membership {
                host: self.host,
                group: format!("{}{separator}{name}", keyed.prefix),
                parent: parent
                    .printed()
                    .filter(|_| !parent.is_falsy())
                    .map(String::from),
                is_sensitive: is_sensitive || is_parent_sensitive,
                line,
            };
            self.budget
                .keep(membership.group.len() + membership.parent.as_ref().map_or(0, String::len))?;
            self.budget.push(memberships, membership)?;
        }
        Ok(())
    }

    fn expression(&mut self, written: &Value) -> Result<Resolution> {
        match written {
            Value::Text(text) if text.trim_start().starts_with("{{") => Ok(fails(
                "is written with {{ }}, which an expression must not have",
            )),
            Value::Text(text) => self.evaluator.expression(self.host, text),
            _ => Ok(fails("is no expression; put it in quotes")),
        }
    }

    /// Its value, where that is known, is a boolean.
    fn condition(&mut self, written: &Value) -> Result<Resolution> {
        let is_lenient = self.construction.allows_broken_conditionals;
        let mut resolution = match written {
            Value::Text(text) if holds_template(written) && text.trim_start().starts_with('{') => {
                self.evaluator.value(self.host, written)?
            }
            _ if is_blank(written) && is_lenient => Resolution::of(Value::Bool(true)),
            Value::Text(text) if !text.trim().is_empty() => self.expression(written)?,
            _ => Resolution::of(written.clone()),
        };
        resolution.outcome = match resolution.outcome {
            Outcome::Known(Value::Text(_)) if holds_template(written) => {
                Outcome::Unknown("gives text, which Ansible would evaluate again".into())
            }
            Outcome::Known(value) if is_lenient || matches!(value, Value::Bool(_)) => {
                Outcome::Known(Value::Bool(!value.is_falsy()))
            }
            Outcome::Known(_) => Outcome::Fails("has a condition that gives no boolean".into()),
            other => other,
        };
        Ok(resolution)
    }

    /// `None` where Ansible fails, and passes over that. Doing the same for what is unknown would lose a group.
    fn settle(
        &self,
        resolution: Resolution,
        subject: &dyn Display,
        line: u32,
    ) -> Result<Option<Made>> {
        match resolution.outcome {
            Outcome::Known(value) => Ok(Some((value, resolution.is_sensitive))),
            Outcome::Fails(_) if !self.construction.is_strict => Ok(None),
            Outcome::Fails(reason) => Err(self.fault(subject, &reason, line)),
            Outcome::Unknown(reason) => Err(self
                .fault(subject, &reason, line)
                .with_hint("send the output of `ansible-inventory --list` instead")),
        }
    }

    fn fault(&self, subject: &dyn Display, complaint: &str, line: u32) -> Error {
        let host = self.so_far.graph.describe(Target::Host(self.host));
        Error::new(
            Code::InvalidSource,
            format!("for {host}, {subject} {complaint}"),
        )
        .at_line(line)
    }
}

impl KeyedGroups {
    /// The names of the groups for `key`, without the prefix. `None` if it has a part that is no name.
    fn names(&self, key: &Value) -> Option<Vec<String>> {
        let name = |value: &Value| match &self.default_value {
            Some(default_value) if is_blank(value) => Some(default_value.to_string()),
            _ => value.printed().map(String::from),
        };
        let name_of_entry = |entry: &Entry| {
            let key = match (entry.key_is_text, entry.key.as_str()) {
                (false, "true") => "True",
                (false, "false") => "False",
                (false, "null") => "None",
                (_, key) => key,
            };
            if is_blank(&entry.value) && !self.has_trailing_separator {
                return Some(key.to_owned());
            }
            Some(format!("{key}{}{}", self.separator, name(&entry.value)?))
        };
        match key {
            Value::List(items) => items.iter().map(name).collect(),
            Value::Map(entries) => entries.iter().map(name_of_entry).collect(),
            Value::Null | Value::Text(_) | Value::Unsafe(_) => Some(vec![name(key)?]),
            _ => None,
        }
    }
}

fn is_blank(value: &Value) -> bool {
    *value == Value::Null || value.as_str() == Some("")
}

fn fails(reason: &str) -> Resolution {
    Resolution {
        outcome: Outcome::Fails(reason.to_owned()),
        ..Resolution::of(Value::Null)
    }
}
