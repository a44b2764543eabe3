//! What a rollout is asked to keep to.

use crate::inventory::{Label, Pattern, PlaySpec};

/// All that decides a rollout.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RolloutSpec {
    /// The hosts to restart, and who goes first where there is a choice. Its `serial` is the most in each batch.
    pub play: PlaySpec,
    /// Each holds in every batch.
    pub max_down: Vec<MaxDown>,
    /// Each batch has one value of it, and within a stage a value is finished before the next begins.
    pub by: Option<Label>,
    /// The stages before all other hosts. A host that is in several goes in the earliest.
    pub first: Vec<Pattern>,
    /// The stages after all other hosts. A host that is in several goes in the latest.
    pub last: Vec<Pattern>,
    /// Hosts that are out already. They count against every rule, and are in no batch.
    pub down: Vec<Pattern>,
}

impl RolloutSpec {
    /// The variables that its labels read.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        let labels = self
            .max_down
            .iter()
            .filter_map(|rule| rule.per.as_ref())
            .chain(&self.by);
        labels.filter_map(Label::variable)
    }
}

/// Of some hosts, only so many may be down at once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MaxDown {
    /// By default all, or with a label of groups those that have a value.
    pub hosts: Option<Pattern>,
    /// The rule then holds for each of its values.
    pub per: Option<Label>,
    /// How many.
    pub max: Max,
}

/// How many of a rule's hosts may be down. All of them count, and not only those being restarted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Max {
    /// A number of hosts.
    Count(usize),
    /// Rounded down, but at least one.
    Percent(u8),
    /// As many as leave a majority up.
    Minority,
}

impl Max {
    pub(super) fn of(self, hosts: usize) -> usize {
        match self {
            Self::Count(count) => count,
            Self::Percent(percent) => (hosts * usize::from(percent) / 100).max(1),
            Self::Minority => hosts.saturating_sub(1) / 2,
        }
    }
}
