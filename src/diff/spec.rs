//! What to compare, and how large a change may be.

use crate::inventory::Pattern;
use crate::playbook::ExtraVars;

/// All that decides a diff, besides the two projects.
#[derive(Clone, Debug, Default)]
pub struct DiffSpec {
    /// Only the hosts that it matches on either side are compared.
    pub limit: Option<Pattern>,
    /// Compare what the plays of this playbook see, in place of the inventories' variables.
    pub playbook: Option<String>,
    /// For both sides of `playbook`.
    pub extra_vars: Vec<ExtraVars>,
    /// Without `playbook`: turn strings that hold a JSON list or object into real ones.
    pub decodes_json: bool,
    /// Keep the definitions that lose, too.
    pub explains: bool,
    /// It is an error if more hosts are removed.
    pub max_removed: Option<Most>,
    /// It is an error if more hosts are affected.
    pub max_affected: Option<Most>,
}

/// A number of hosts that is not to be exceeded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Most {
    /// So many.
    Count(usize),
    /// This part of the hosts before the change, rounded down.
    Percent(usize),
}

impl Most {
    pub(super) fn of(self, hosts_before: usize) -> usize {
        match self {
            Self::Count(count) => count,
            Self::Percent(percent) => hosts_before.saturating_mul(percent) / 100,
        }
    }
}
