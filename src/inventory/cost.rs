//! What merging will cost. It is paid before any of a reply is written, so that a reply never stops half way.

use super::precedence::VarsView;
use super::walk::AncestorWalker;
use crate::diagnostics::Result;
use crate::ids::{GroupId, IdVec};
use crate::limits::Budget;
use crate::vars::{HashBehaviour, Target, entries_to_merge};

const TASK: &str = "merging the variables";

/// Weighs definitions in steps: one for each, and more for each entry of a mapping that may be merged.
pub struct Scales<'a> {
    view: VarsView<'a>,
    walker: AncestorWalker<'a>,
    group_weights: IdVec<GroupId, usize>,
}

impl<'a> Scales<'a> {
    pub fn new(view: VarsView<'a>) -> Self {
        Self {
            view,
            walker: AncestorWalker::new(view.graph),
            group_weights: view
                .graph
                .group_targets()
                .map(|group| own_weight(view, group))
                .collect(),
        }
    }

    /// The weight of a host's `direct` groups and of all above them.
    pub fn weigh_groups(&mut self, direct: &[GroupId]) -> usize {
        let definitions: usize = self
            .walker
            .with_ancestors(direct)
            .iter()
            .map(|&group| self.group_weights[group])
            .sum();
        definitions + self.walker.steps
    }

    pub fn weigh(&self, target: Target) -> usize {
        own_weight(self.view, target)
    }
}

fn own_weight(view: VarsView, target: Target) -> usize {
    const STEPS_PER_ENTRY: usize = 2;
    let definitions = view.variables.of(target);
    let entries = match view.behaviour {
        HashBehaviour::Replace => 0,
        HashBehaviour::Merge => definitions
            .iter()
            .map(|definition| definition.value.measure(entries_to_merge))
            .sum(),
    };
    definitions.len() + STEPS_PER_ENTRY * entries
}

pub fn pay(weight: usize, budget: &Budget) -> Result<()> {
    budget.work(1 + weight, TASK)
}

/// Pays for merging what each host and group sets on itself.
pub fn pay_for_own_variables(view: VarsView, budget: &Budget) -> Result<()> {
    for target in view.graph.host_targets().chain(view.graph.group_targets()) {
        pay(own_weight(view, target), budget)?;
    }
    Ok(())
}
