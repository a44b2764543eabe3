//! `group_by` and `add_host`, which change the inventory for the plays after their own.

use super::definition::Definition;
use super::name_pattern::NamePattern;
use crate::diagnostics::Result;
use crate::inventory::{Inventory, LOCALHOST_NAMES, Pattern};
use crate::limits::Budget;

pub struct Regrouping {
    task: Definition,
    /// The groups that may gain or lose hosts.
    groups: Vec<NamePattern>,
    /// The host that `add_host` adds.
    host: Option<NamePattern>,
}

impl Regrouping {
    /// `groups` are those that the task names.
    pub fn new(
        task: Definition,
        mut groups: Vec<NamePattern>,
        host: Option<NamePattern>,
        inventory: &Inventory,
        budget: &Budget,
    ) -> Result<Self> {
        budget.work(
            inventory.groups().len().saturating_mul(2 + groups.len()),
            TASK,
        )?;
        let is_named = |&(_, name): &(_, &str)| groups.iter().any(|group| group.matches(name));
        let named: Vec<_> = inventory
            .groups()
            .filter(is_named)
            .map(|(group, _)| group)
            .collect();
        for name in inventory.names_with_ancestors(&named).chain(["ungrouped"]) {
            budget.push(&mut groups, NamePattern::Exact(name.into()))?;
        }
        Ok(Self { task, groups, host })
    }

    /// All that tells it from another task, but for where it stands.
    pub fn reach(&self) -> (&[NamePattern], Option<&NamePattern>) {
        (&self.groups, self.host.as_ref())
    }

    pub fn adds_hosts(&self) -> bool {
        self.host.is_some()
    }

    pub fn may_add(&self, host: &str) -> bool {
        self.host.as_ref().is_some_and(|added| added.matches(host))
    }

    pub fn may_change(&self, group: &str, budget: &Budget) -> Result<bool> {
        budget.work(self.groups.len(), TASK)?;
        Ok(match group {
            "all" => self.adds_hosts(),
            _ => self.groups.iter().any(|changed| changed.matches(group)),
        })
    }

    /// Whether a term of a pattern may come to select other hosts.
    pub fn may_affect(&self, term: &str, inventory: &Inventory, budget: &Budget) -> Result<bool> {
        budget.work(8 + term.len() / 4, TASK)?;
        let expression = Pattern::expression_of(term);
        match NamePattern::of_term(expression) {
            NamePattern::Exact(_) if inventory.group(expression).is_some() => {
                self.may_change(expression, budget)
            }
            NamePattern::Exact(_) if LOCALHOST_NAMES.contains(&expression) => Ok(false),
            NamePattern::Exact(_) if inventory.graph.host_names.find(expression).is_some() => {
                Ok(false)
            }
            _ if expression == "*" => Ok(self.adds_hosts()),
            names => {
                budget.work(self.groups.len(), TASK)?;
                Ok(self
                    .groups
                    .iter()
                    .chain(&self.host)
                    .any(|changed| changed.overlaps(&names)))
            }
        }
    }

    /// Such as `group_by at site.yml:7`.
    pub fn describe(&self) -> String {
        format!("{} at {}", self.task.layer, self.task.place())
    }
}

pub const TASK: &str = "following group_by and add_host";
