//! The variables of hosts with their templates filled in.

use smol_str::SmolStr;

use super::explanation::Shown;
use super::fleet_values::FleetValues;
use super::model::Inventory;
use super::precedence::VarsView;
use super::scopes::Scopes;
use crate::diagnostics::Result;
use crate::ids::HostId;
use crate::limits::Budget;
use crate::template::{Evaluator, Outcome, Resolution, holds_template};
use crate::value::Value;

/// What a variable that holds a template comes to.
#[derive(Clone, Debug, PartialEq)]
pub enum Resolved {
    /// Its value, with the types that Ansible gives.
    Value(Value),
    /// It is known, and was computed from something sensitive.
    Sensitive(Value),
    /// Why it cannot be known before a play runs, such as `needs the fact ansible_pkg_mgr`.
    Unknown(String),
}

impl Resolved {
    /// The value, as far as it may be shown to people.
    pub fn shown(&self) -> Shown<'_> {
        match self {
            Self::Value(value) => Shown::Value(value),
            Self::Sensitive(_) => Shown::Sensitive,
            Self::Unknown(_) => Shown::Unknown,
        }
    }

    /// Pays for keeping it. Parts of a value may be shared, so that also bounds the work of writing it out.
    pub(crate) fn new(resolution: Resolution, budget: &Budget) -> Result<Self> {
        match resolution.outcome {
            Outcome::Known(value) => {
                pay_for(&value, budget)?;
                Ok(if resolution.is_sensitive {
                    Self::Sensitive(value)
                } else {
                    Self::Value(value)
                })
            }
            Outcome::Fails(reason) | Outcome::Unknown(reason) => {
                budget.keep(reason.len())?;
                Ok(Self::Unknown(reason))
            }
        }
    }
}

fn pay_for(value: &Value, budget: &Budget) -> Result<()> {
    budget.work(1, "resolving the templates")?;
    budget.keep(size_of::<Value>() + value.as_str().map_or(0, str::len))?;
    match value {
        Value::List(items) => items.iter().try_for_each(|item| pay_for(item, budget)),
        Value::Map(entries) => entries
            .iter()
            .try_for_each(|entry| pay_for(&entry.value, budget)),
        _ => Ok(()),
    }
}

/// Those of one host's variables that hold a template, in first-mention order.
pub type HostTemplates = Vec<(SmolStr, Resolved)>;

/// Resolves the variables of each of `hosts`. `view` is of `inventory`.
pub fn resolve_hosts(
    inventory: &Inventory,
    view: VarsView,
    hosts: &[HostId],
    skips_locked: bool,
    budget: &Budget,
) -> Result<Vec<HostTemplates>> {
    FleetValues::pay_for(view, hosts, budget)?;
    let scopes = Scopes::new(inventory, view, skips_locked, budget)?;
    let mut evaluator = Evaluator::new(&scopes, budget);
    let mut values = FleetValues::new(view);
    let mut all = Vec::new();
    for &host in hosts {
        let mut templates = Vec::new();
        values.visit(host, |name, value| {
            if !holds_template(value) {
                return Ok(());
            }
            let resolved = Resolved::new(evaluator.variable(Some(host), name)?, budget)?;
            budget.push(&mut templates, (name.into(), resolved))
        })?;
        evaluator.forget(Some(host));
        budget.push(&mut all, templates)?;
    }
    Ok(all)
}
