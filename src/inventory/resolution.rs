//! The variables of hosts with their templates filled in.

use smol_str::SmolStr;

use super::fleet_values::FleetValues;
use super::model::Inventory;
use super::precedence::VarsView;
use super::resolved::Resolved;
use super::world::InventoryWorld;
use crate::diagnostics::Result;
use crate::ids::HostId;
use crate::limits::Budget;
use crate::template::{Evaluator, holds_template};
use crate::value::Value;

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
    let inventory_world =
        InventoryWorld::new(inventory, view, budget)?.skipping_locked(skips_locked);
    let mut evaluator = Evaluator::new(&inventory_world, budget);
    let mut values = FleetValues::new(view);
    let mut all = Vec::new();
    for &host in hosts {
        let mut templates = Vec::new();
        values.visit(host, |name, value| {
            budget.work(value.measure(Value::weight), "looking for templates")?;
            if !value.test(holds_template) {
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
