//! Rules that are valid, and may still protect less than their author thinks.

use super::check::{batch_of_each, most_down_at_once};
use super::problem::Problem;
use super::spec::{Max, MaxDown, RolloutSpec};
use crate::diagnostics::{Error, Place, Result, WarningCode};
use crate::ids::HostId;
use crate::inventory::{Host, Inventory, Label, LabelValue, Pattern};
use crate::limits::Budget;

/// Those to restart that no rule of `max_down` counts, if there is any such rule.
pub fn hosts_under_no_rule<'a>(problem: &Problem<'a>) -> Vec<Host<'a>> {
    let mut is_counted = vec![problem.pools.is_empty(); problem.hosts.len()];
    let members = problem.pools.iter().flat_map(|pool| &pool.members);
    for position in members.filter_map(|&host| problem.positions[host]) {
        is_counted[position] = true;
    }
    let hosts = problem.hosts.iter().zip(is_counted);
    hosts
        .filter_map(|(&host, is_counted)| (!is_counted).then_some(host))
        .collect()
}

/// A pattern such as `etcd_*` makes one pool of staging and production, whose minority is most of either.
/// `batches` have the positions of their hosts.
pub fn warn_of_joined_quorums(
    problem: &mut Problem,
    batches: &[Vec<usize>],
    spec: &RolloutSpec,
    inventory: &Inventory,
    budget: &Budget,
) -> Result<()> {
    let batch_of = batch_of_each(problem, batches).ok_or_else(Error::internal)?;
    for pool in &problem.pools {
        let MaxDown {
            hosts: Some(pattern),
            per: None,
            max: Max::Minority,
        } = &spec.max_down[pool.rule]
        else {
            continue;
        };
        for group in groups_named_by(pattern, &pool.members, inventory, budget)? {
            let is_restarted = group
                .hosts
                .iter()
                .any(|&host| problem.positions[host].is_some());
            let (size, at_once) = (
                group.hosts.len(),
                most_down_at_once(&group.hosts, problem, &batch_of),
            );
            if is_restarted && (1..at_once).contains(&Max::Minority.of(size)) {
                let msg = format_args!(
                    "max_down[{}] takes the minority of {} hosts together, so {at_once} of the {size} in '{}' are down at once; \
                     if that is a quorum of its own, use `per` (--max-down-per) with a label such as group:WILDCARD",
                    pool.rule,
                    pool.members.len(),
                    group.shown(),
                );
                problem
                    .warnings
                    .add(WarningCode::MinorityOfSeveral, Place::NOWHERE, msg);
            }
        }
    }
    Ok(())
}

/// Each group that a term of `pattern` adds, by its name or by a wildcard, with those of its hosts that are in `hosts`.
fn groups_named_by(
    pattern: &Pattern,
    hosts: &[HostId],
    inventory: &Inventory,
    budget: &Budget,
) -> Result<Vec<LabelValue>> {
    let may_name_groups = |term: &&str| {
        !term.starts_with(['!', '&', '~'])
            && (term.contains(['*', '?']) || inventory.group(term).is_some())
    };
    let mut groups = Vec::new();
    for term in pattern.terms().filter(may_name_groups) {
        match Label::Group(term.to_owned()).values(inventory, hosts, budget) {
            Ok(values) => groups.extend(values),
            // The wildcard is for the names of hosts.
            Err(error) if error.is_fault_of_input() => {}
            Err(error) => return Err(error),
        }
    }
    Ok(groups)
}
