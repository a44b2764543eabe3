//! The values of a label, and reading them from a variable.

use std::borrow::Cow;

use foldhash::HashMap;
use smol_str::SmolStr;

use super::host_contests::HostContests;
use super::model::Inventory;
use super::precedence::VarsView;
use super::resolved::Resolved;
use super::world::InventoryWorld;
use crate::diagnostics::{Code, Error, Result};
use crate::ids::{HostId, IdVec, LabelValueId};
use crate::limits::Budget;
use crate::names::Names;
use crate::template::{Evaluator, holds_template};
use crate::value::{MaybeSecret, Value};
use crate::vars::Target;

pub(super) const TASK: &str = "labelling the hosts";

/// One value of a label.
#[derive(Debug)]
pub struct LabelValue {
    /// The text of the variable, or the name of the group.
    pub text: MaybeSecret<String>,
    /// Those of the hosts in question that have it. There is at least one.
    pub hosts: Vec<HostId>,
}

impl LabelValue {
    /// Its text, for a message.
    pub fn shown(&self) -> &str {
        self.text.shown()
    }
}

/// Reads a `var:` label.
pub struct VariableReader<'a> {
    pub name: &'a str,
    pub inventory: &'a Inventory,
    /// It has no other variable than this one.
    pub view: VarsView<'a>,
    pub budget: &'a Budget,
}

const NOT_KNOWN: &str = "is not known until apply";

impl VariableReader<'_> {
    pub fn read(&self, hosts: &[HostId]) -> Result<Vec<LabelValue>> {
        let Self {
            name, view, budget, ..
        } = *self;
        let templates = match self.inventory.kept_templates.get(name) {
            Some(templates) => Cow::Borrowed(templates),
            None => Cow::Owned(self.resolve_templates(hosts)?),
        };
        HostContests::pay_for(view, hosts, budget)?;
        let mut host_contests = HostContests::new(view);
        let mut texts = Names::<LabelValueId>::default();
        let mut values = IdVec::default();
        for &host in hosts {
            let fault = |complaint: &str| {
                let host = view.graph.describe(Target::Host(host));
                Error::new(
                    Code::InvalidLabel,
                    format!("var:{name} of {host} {complaint}"),
                )
            };
            let contests = host_contests.contests(host);
            let Some(contest) = contests.iter().next() else {
                match contests.unknown_map() {
                    Some(_) => return Err(fault(NOT_KNOWN)),
                    None => continue,
                }
            };
            let fault = |complaint: &str| {
                fault(complaint).at(view.variables.place(contest.winner.definition.origin))
            };
            let written = contest
                .value(view.behaviour)
                .ok_or_else(|| fault(NOT_KNOWN))?;
            let value = match templates.get(&host) {
                None => written,
                Some(Resolved::Value(value)) => Cow::Owned(MaybeSecret::Plain(value.clone())),
                Some(Resolved::Sensitive(secret)) => {
                    Cow::Owned(MaybeSecret::Secret(secret.clone()))
                }
                Some(Resolved::Unknown(reason)) => return Err(fault(reason)),
            };
            let text = value.derive(|value| label_text(value).map_err(fault));
            let Some(text) = text.into_result()?.into_option() else {
                continue;
            };
            let length = text.measure(SmolStr::len);
            budget.work(length / 16, TASK)?;
            // Hosts with the same text share a value. This table never leaves the function.
            let (id, is_new) = texts.insert(text.expose(), budget)?;
            if is_new {
                budget.keep(length)?;
                values.push(
                    LabelValue {
                        text: text.derive(SmolStr::to_string),
                        hosts: Vec::new(),
                    },
                    budget,
                )?;
            }
            values[id].text.conceal_if(text.is_secret());
            budget.push(&mut values[id].hosts, host)?;
        }
        Ok(values.into_vec())
    }

    /// For those of `hosts` whose value holds a template, what that comes to.
    pub fn resolve_templates(&self, hosts: &[HostId]) -> Result<HashMap<HostId, Resolved>> {
        let Self {
            name,
            inventory,
            view,
            budget,
        } = *self;
        let mut templates = HashMap::default();
        let mut definitions = view
            .graph
            .group_targets()
            .chain(view.graph.host_targets())
            .flat_map(|target| view.variables.of(target));
        if !definitions.any(|definition| definition.value.test(holds_template)) {
            return Ok(templates);
        }
        // Whoever asks about a host with a locked file has chosen to go without that.
        let skips_locked = !inventory.locked_for(hosts).is_empty();
        let inventory_world =
            InventoryWorld::new(inventory, inventory.view(), budget)?.skipping_locked(skips_locked);
        let mut evaluator = Evaluator::new(&inventory_world, budget);
        HostContests::pay_for(view, hosts, budget)?;
        let mut host_contests = HostContests::new(view);
        for &host in hosts {
            let value = host_contests
                .contests(host)
                .iter()
                .next()
                .and_then(|contest| contest.value(view.behaviour));
            if value.is_some_and(|value| value.test(holds_template)) {
                budget.keep(2 * size_of::<(HostId, Resolved)>())?;
                templates.insert(
                    host,
                    Resolved::new(evaluator.variable(Some(host), name)?, budget)?,
                );
                evaluator.forget(Some(host));
            }
        }
        Ok(templates)
    }
}

/// `None` for null and the empty string. The error completes the sentence "var:NAME of HOST ...".
fn label_text(value: &Value) -> Result<Option<SmolStr>, &'static str> {
    match (value, value.printed()) {
        (Value::Null, _) => Ok(None),
        (_, Some(text)) => Ok(Some(text).filter(|text| !text.is_empty())),
        (Value::Vault(_), _) => Err("is encrypted, and there is no password for it"),
        _ => Err("must be a single value, and not a list or a mapping"),
    }
}

impl Inventory {
    /// Drops every variable but `names`. Their templates are first filled in, since they may need the others.
    pub(crate) fn keep_only_for_labels(&mut self, names: &[String], budget: &Budget) -> Result<()> {
        let hosts: Vec<_> = self.graph.listed_hosts().collect();
        for name in names {
            let variables = self.variables.keeping_only(&[name], budget)?;
            let view = VarsView {
                variables: &variables,
                ..self.view()
            };
            let mut templates = VariableReader {
                name,
                inventory: self,
                view,
                budget,
            }
            .resolve_templates(&hosts)?;
            for resolved in templates.values_mut() {
                // The reason would name one of the other variables.
                if let Resolved::Unknown(reason) = resolved {
                    *reason = "holds a template that is not known before a play runs".to_owned();
                }
            }
            self.kept_templates.insert(name.clone(), templates);
        }
        self.variables = match names {
            [] => Default::default(),
            _ => self.variables.keeping_only(names, budget)?,
        };
        Ok(())
    }
}
