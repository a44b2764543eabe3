//! Rules that are valid, and may still protect less than their author thinks.

use indexmap::IndexMap;

use super::problem::{Pool, Problem};
use super::spec::{Max, RolloutSpec};
use crate::diagnostics::{Place, Result, WarningCode, Warnings};
use crate::inventory::{Graph, Host};
use crate::limits::Budget;
use crate::vars::Target;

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
pub fn warn_of_joined_quorums(
    problem: &Problem,
    spec: &RolloutSpec,
    graph: &Graph,
    warnings: &mut Warnings,
    budget: &Budget,
) -> Result<()> {
    let is_plain_minority = |pool: &&Pool| {
        let rule = &spec.max_down[pool.rule];
        matches!(rule.max, Max::Minority) && rule.per.is_none()
    };
    for pool in problem.pools.iter().filter(is_plain_minority) {
        let mut tallies = IndexMap::<_, Tally, foldhash::fast::RandomState>::default();
        for &host in &pool.members {
            let groups = graph.groups_of(host);
            budget.work(4 * groups.len(), "checking the rules")?;
            for &group in groups {
                let tally = tallies.entry(group).or_default();
                tally.in_pool += 1;
                tally.may_be_down +=
                    usize::from(problem.positions[host].is_some() || problem.is_down[host]);
            }
        }
        let at_risk = tallies.into_iter().find_map(|(id, tally)| {
            let group = &graph.groups[id];
            let is_whole = group.children.is_empty() && group.hosts.len() == tally.in_pool;
            let (at_once, minority) = (
                tally.may_be_down.min(pool.max),
                Max::Minority.of(tally.in_pool),
            );
            (is_whole && minority > 0 && at_once > minority).then_some((id, at_once, tally.in_pool))
        });
        if let Some((group, at_once, size)) = at_risk {
            let msg = format_args!(
                "max_down[{}] takes the minority of {} hosts together, so {at_once} of the {size} in {} may be down at once; \
                 if that is a quorum of its own, use `per` (--max-down-per) with a label such as group:WILDCARD",
                pool.rule,
                pool.members.len(),
                graph.describe(Target::Group(group)),
            );
            warnings.add(WarningCode::MinorityOfSeveral, Place::default(), msg);
        }
    }
    Ok(())
}

/// Of the hosts of one group.
#[derive(Default)]
struct Tally {
    in_pool: usize,
    may_be_down: usize,
}
