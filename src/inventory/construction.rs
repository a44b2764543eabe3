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
use crate::value::{Entry, MaybeSecret, Value};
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

struct Membership {
    host: HostId,
    group: MaybeSecret<String>,
    parent: Option<MaybeSecret<String>>,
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
        let (budget, is_secret) = (builder.budget, builder.is_reading_secrets);
        // The groups see the composed variables, but those do not see each other.
        let composed = self.for_each_host(&so_far, is_secret, budget, |step, composed| {
            step.compose(composed)
        })?;
        let origin_in_copy = so_far
            .variables
            .add_provenance(builder.variables.provenance(origin).clone(), budget)?;
        for (host, Entry { key, line, .. }, value) in composed {
            let mut make_inert = |text: &Value| Ok(inert(text.as_str().unwrap_or_default()));
            let is_chosen = |part: &Value| part.as_str().is_some_and(is_template);
            let value = value
                .derive(|value| value.replacing(&is_chosen, &mut make_inert, budget))
                .into_result()?;
            let host = Target::Host(host);
            so_far
                .variables
                .define(host, key, value.clone(), origin_in_copy, budget)?;
            builder.define_maybe_secret(host, key, value, origin.on_line(*line))?;
        }

        for membership in self.for_each_host(&so_far, is_secret, budget, |step, memberships| {
            step.group(memberships)
        })? {
            let mut add_group = |name: &MaybeSecret<String>| {
                builder
                    .group_of_maybe_secret_name(&name.derive(|name| valid_group_name(name)))
                    .map_err(|error| error.at_line(membership.line))
            };
            let group = add_group(&membership.group)?;
            if let Some(parent) = membership.parent.as_ref().map(add_group).transpose()? {
                builder.add_child(parent, group, origin.on_line(membership.line))?;
            }
            builder.add_member(group, membership.host)?;
        }
        Ok(())
    }

    fn for_each_host<'c, T>(
        &'c self,
        so_far: &Inventory,
        is_secret: bool,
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
                    is_secret,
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
    /// Whether its file is, and so all that its expressions give.
    is_secret: bool,
    evaluator: &'s mut Evaluator<'e, HostsSoFar<'w>>,
    so_far: &'s Inventory,
    host: HostId,
    budget: &'s Budget,
}

impl<'c> Step<'c, '_, '_, '_> {
    fn compose(
        &mut self,
        composed: &mut Vec<(HostId, &'c Entry, MaybeSecret<Value>)>,
    ) -> Result<()> {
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
            let holds = self.settle(
                resolution,
                &format_args!("the group {}", quoted(key)),
                *line,
            )?;
            if holds.is_some_and(|holds| holds.test(|holds| *holds == Value::Bool(true))) {
                let membership = Membership {
                    host,
                    group: MaybeSecret::Plain(key.to_string()),
                    parent: None,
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
        let Some(key) = self.settle(resolution, &subject, line)? else {
            return Ok(());
        };
        if key.test(Value::is_falsy) && !(key.test(is_blank) && keyed.default_value.is_some()) {
            let is_fault = self.construction.is_strict
                && !key.test(|key| matches!(key, Value::List(_) | Value::Map(_)));
            return if is_fault {
                Err(self.fault(&subject, "is empty, and strict is set", line))
            } else {
                Ok(())
            };
        }
        let resolution = self.evaluator.value(self.host, &keyed.parent)?;
        let Some(parent) = self.settle(resolution, &"parent_group", line)? else {
            return Ok(());
        };
        let Some(names) = key.derive(|key| keyed.names(key)).into_option() else {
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
        let parent = parent
            .derive(|parent| {
                parent
                    .printed()
                    .filter(|_| !parent.is_falsy())
                    .map(String::from)
            })
            .into_option();
        for name in names.into_each() {
            let membership = Membership {
                host: self.host,
                group: name.map(|name| format!("{}{separator}{name}", keyed.prefix)),
                parent: parent.clone(),
                line,
            };
            let names = membership.parent.iter().chain([&membership.group]);
            self.budget
                .keep(names.map(|name| name.measure(String::len)).sum())?;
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
            _ if is_blank(written) && is_lenient => {
                Resolution::of(MaybeSecret::Plain(Value::Bool(true)))
            }
            Value::Text(text) if !text.trim().is_empty() => self.expression(written)?,
            _ => Resolution::of(MaybeSecret::Plain(written.clone())),
        };
        resolution.outcome = match resolution.outcome {
            Outcome::Known(value)
                if holds_template(written)
                    && value.test(|value| matches!(value, Value::Text(_))) =>
            {
                Outcome::Unknown("gives text, which Ansible would evaluate again".into())
            }
            Outcome::Known(value)
                if is_lenient || value.test(|value| matches!(value, Value::Bool(_))) =>
            {
                Outcome::Known(value.derive(|value| Value::Bool(!value.is_falsy())))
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
    ) -> Result<Option<MaybeSecret<Value>>> {
        match resolution.secret_if(self.is_secret).outcome {
            Outcome::Known(value) => Ok(Some(value)),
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
    Resolution::without_value(Outcome::Fails(reason.to_owned()))
}
