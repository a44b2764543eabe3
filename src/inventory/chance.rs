//! Where Ansible leaves the order of hosts to chance.
//!
//! It lists a group level by level, and takes the parents of one level in the order of their memory addresses.

use foldhash::HashSet;

use super::graph::Graph;
use crate::diagnostics::{Place, Result, WarningCode, Warnings};
use crate::ids::{GroupId, HostId};
use crate::limits::Budget;
use crate::vars::Target;

/// The hosts of `top` whose places in its list can differ between two runs of Ansible, as sets whose members
/// change places only with each other.
pub fn shuffled_hosts(graph: &Graph, top: GroupId, budget: &Budget) -> Result<Vec<Vec<HostId>>> {
    if graph.has_declared_order {
        return Ok(Vec::new());
    }
    let levels = levels_below(graph, top, budget)?;
    let has_children = |&&group: &&GroupId| !graph.groups[group].children.is_empty();
    if levels
        .iter()
        .all(|level| level.iter().filter(has_children).count() < 2)
    {
        return Ok(Vec::new());
    }
    let mut listed: HashSet<_> = graph.groups[top].hosts.iter().copied().collect();
    let mut shuffled = Vec::new();
    for level in &levels {
        let mut lists = Vec::new();
        for &parent in level {
            lists.push(new_hosts_of_children(graph, parent, &listed, budget)?);
        }
        // Whichever parent comes first, the result is the same if each list only continues the shorter ones.
        let longest = lists.iter().max_by_key(|list| list.len());
        let is_settled =
            longest.is_none_or(|longest| lists.iter().all(|list| longest.starts_with(list)));
        let new_hosts: Vec<_> = lists
            .into_iter()
            .flatten()
            .filter(|&host| listed.insert(host))
            .collect();
        if !is_settled {
            shuffled.push(new_hosts);
        }
    }
    Ok(shuffled)
}

/// `subject` completes the sentence "... on the order of GROUP".
pub fn warn_of_chance(warnings: &mut Warnings, subject: &str, graph: &Graph, group: GroupId) {
    let msg = format_args!(
        "{subject} on the order of {}, which Ansible leaves to chance where groups nest two deep; \
         the inventory plugin hostorder.core.declared_order gives it this order",
        graph.describe(Target::Group(group))
    );
    warnings.add(WarningCode::OrderUndefined, Place::NOWHERE, msg);
}

/// `top`, its children, and so on, each group at the first level that has it.
fn levels_below(graph: &Graph, top: GroupId, budget: &Budget) -> Result<Vec<Vec<GroupId>>> {
    let mut reached = HashSet::from_iter([top]);
    let mut levels = Vec::new();
    let mut level = vec![top];
    while !level.is_empty() {
        let mut next = Vec::new();
        for &parent in &level {
            let parent = &graph.groups[parent];
            budget.work(1 + 4 * parent.children.len(), TASK)?;
            next.extend(parent.child_ids().filter(|&child| reached.insert(child)));
        }
        levels.push(std::mem::replace(&mut level, next));
    }
    Ok(levels)
}

fn new_hosts_of_children(
    graph: &Graph,
    parent: GroupId,
    listed: &HashSet<HostId>,
    budget: &Budget,
) -> Result<Vec<HostId>> {
    let mut found = HashSet::default();
    let mut hosts = Vec::new();
    for link in &graph.groups[parent].children {
        let own = &graph.groups[link.child].hosts;
        budget.work(1 + 4 * own.len(), TASK)?;
        hosts.extend(
            own.iter()
                .filter(|&host| !listed.contains(host) && found.insert(*host)),
        );
    }
    Ok(hosts)
}

const TASK: &str = "checking the order of the groups";
