//! Hosts, groups and the links between them, all known by position.

use std::fmt;
use std::sync::OnceLock;

use foldhash::HashSet;

use crate::base::{Budget, Code, Error, Names, Result, quoted};
use crate::merge::{Origin, Target, Variables};

pub const ALL: usize = 0;
pub const UNGROUPED: usize = 1;

/// The shape of an inventory. Hosts are in first-mention order and groups in creation order.
#[derive(Debug, Default)]
pub struct Graph {
    pub host_names: Names,
    pub group_names: Names,
    pub groups: Vec<Group>,
    /// Where each host was first mentioned.
    pub host_origins: Vec<Origin>,
    /// The hosts and groups whose names a state marks sensitive. A play needs those names, and a message does not.
    pub sensitive_names: HashSet<Target>,
    /// The groups that hold each host directly, end to end, and where each host's begin.
    memberships: Vec<usize>,
    membership_starts: Vec<usize>,
    hosts_by_name: OnceLock<Vec<usize>>,
    groups_by_name: OnceLock<Vec<usize>>,
}

#[derive(Debug, Default)]
pub struct Group {
    /// Its own hosts, without those of its children.
    pub hosts: Vec<usize>,
    pub children: Vec<Link>,
    pub parents: Vec<usize>,
    /// The longest path from `all`.
    pub depth: usize,
    pub priority: i64,
    /// Its place in the order in which groups' variables apply: by depth, then priority, then name.
    pub rank: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub child: usize,
    /// `None` for a link that Ansible implies.
    pub origin: Option<Origin>,
}

impl Graph {
    /// The groups that hold `host` directly, in creation order.
    pub fn groups_of(&self, host: usize) -> &[usize] {
        &self.memberships[self.membership_starts[host]..self.membership_starts[host + 1]]
    }

    /// The hosts of `all`, in first-mention order. Nesting `ungrouped` can leave a host outside it.
    pub fn listed_hosts(&self) -> impl Iterator<Item = usize> {
        (0..self.host_names.len()).filter(|&host| !self.groups_of(host).is_empty())
    }

    /// Such as `host 'web1'`, for a message.
    pub fn describe(&self, target: Target) -> impl fmt::Display {
        let kind = if let Target::Host(_) = target {
            "host"
        } else {
            "group"
        };
        fmt::from_fn(move |f| write!(f, "{kind} '{}'", self.shown_name(target)))
    }

    /// The name for a message or an explanation.
    pub fn shown_name(&self, target: Target) -> &str {
        if self.sensitive_names.contains(&target) {
            "(sensitive)"
        } else {
            self.name(target)
        }
    }

    /// The names that a hint may suggest.
    pub fn public_names(
        &self,
        targets: impl Iterator<Item = Target>,
    ) -> impl Iterator<Item = &str> {
        targets
            .filter(|target| !self.sensitive_names.contains(target))
            .map(|target| self.name(target))
    }

    pub fn name(&self, target: Target) -> &str {
        match target {
            Target::Host(host) => &self.host_names[host],
            Target::Group(group) => &self.group_names[group],
        }
    }

    pub fn hosts_by_name(&self) -> &[usize] {
        self.hosts_by_name.get_or_init(|| by_name(&self.host_names))
    }

    pub fn groups_by_name(&self) -> &[usize] {
        self.groups_by_name
            .get_or_init(|| by_name(&self.group_names))
    }

    /// Drops repeated hosts and children, and finds each group's parents and depth.
    pub(super) fn link(&mut self, variables: &Variables, budget: &Budget) -> Result<()> {
        let mut host_seen_in = vec![usize::MAX; self.host_names.len()];
        let mut child_seen_in = vec![usize::MAX; self.groups.len()];
        for (id, group) in self.groups.iter_mut().enumerate() {
            group
                .hosts
                .retain(|&host| std::mem::replace(&mut host_seen_in[host], id) != id);
            group
                .children
                .retain(|link| std::mem::replace(&mut child_seen_in[link.child], id) != id);
            group.depth = usize::from(id != ALL);
        }
        for parent in 0..self.groups.len() {
            for at in 0..self.groups[parent].children.len() {
                let child = self.groups[parent].children[at].child;
                self.groups[child].parents.push(parent);
            }
        }

        let mut parents_left: Vec<_> = self
            .groups
            .iter()
            .map(|group| group.parents.len())
            .collect();
        let mut ready: Vec<_> = (0..self.groups.len())
            .filter(|&id| parents_left[id] == 0)
            .collect();
        while let Some(parent) = ready.pop() {
            let depth = self.groups[parent].depth + 1;
            for at in 0..self.groups[parent].children.len() {
                let link = self.groups[parent].children[at];
                budget
                    .check_depth(depth, "groups")
                    .map_err(|error| link.blame(error, variables))?;
                self.groups[link.child].depth = self.groups[link.child].depth.max(depth);
                parents_left[link.child] -= 1;
                ready.extend((parents_left[link.child] == 0).then_some(link.child));
            }
        }
        match parents_left.iter().position(|&left| left > 0) {
            Some(stuck) => Err(self.cycle_above(stuck, &parents_left, variables)),
            None => Ok(()),
        }
    }

    /// A group that never became ready has a parent that did not either, so climbing must come round.
    fn cycle_above(
        &self,
        mut group: usize,
        parents_left: &[usize],
        variables: &Variables,
    ) -> Error {
        const MOST_NAMES: usize = 20;
        let (mut path, mut visited_at) = (Vec::new(), vec![None; self.groups.len()]);
        while visited_at[group].is_none() {
            visited_at[group] = Some(path.len());
            path.push(group);
            group = self.groups[group]
                .parents
                .iter()
                .copied()
                .find(|&id| parents_left[id] > 0)
                .unwrap_or(group);
        }
        path.push(group);
        let cycle = &mut path[visited_at[group].unwrap_or(0)..];
        cycle.reverse();

        let mut names: Vec<_> = cycle
            .iter()
            .take(MOST_NAMES)
            .map(|&id| quoted(self.shown_name(Target::Group(id))).to_string())
            .collect();
        names.extend((cycle.len() > MOST_NAMES).then(|| "...".into()));
        let error = Error::new(
            Code::GroupCycle,
            format!("groups contain each other: {}", names.join(" > ")),
        );
        let links = cycle.windows(2).flat_map(|pair| {
            self.groups[pair[0]]
                .children
                .iter()
                .find(|l| l.child == pair[1])
        });
        match links.max_by_key(|link| link.origin) {
            Some(closing) => closing.blame(error, variables),
            None => error,
        }
    }

    /// Adds what Ansible implies once the last source is read: the children of `all` and the hosts of `ungrouped`.
    pub(super) fn reconcile(&mut self) {
        let implied = |child| Link {
            child,
            origin: None,
        };
        self.groups[ALL]
            .children
            .retain(|link| link.child != UNGROUPED);
        self.groups[ALL].children.insert(0, implied(UNGROUPED));
        for id in UNGROUPED..self.groups.len() {
            if self.groups[id].parents.is_empty() {
                self.groups[id].parents.push(ALL);
                self.groups[ALL]
                    .children
                    .extend((id != UNGROUPED).then_some(implied(id)));
            }
        }

        let mut placed = vec![false; self.host_names.len()];
        self.groups[UNGROUPED + 1..]
            .iter()
            .flat_map(|group| &group.hosts)
            .for_each(|&host| placed[host] = true);
        // An Ansible quirk: a parent of `ungrouped` counts as another group, so it loses every host.
        let nested = self.groups[UNGROUPED].parents != [ALL];
        let ungrouped = &mut self.groups[UNGROUPED].hosts;
        ungrouped.retain(|&host| !std::mem::replace(&mut placed[host], true) && !nested);
        ungrouped.extend((0..placed.len()).filter(|&host| !placed[host]));
        self.index_memberships();
    }

    pub(super) fn rank_groups(&mut self) {
        let mut ids = by_name(&self.group_names);
        ids.sort_by_key(|&id| (self.groups[id].depth, self.groups[id].priority));
        (0..)
            .zip(ids)
            .for_each(|(rank, id)| self.groups[id].rank = rank);
    }

    fn index_memberships(&mut self) {
        let mut starts = vec![0; self.host_names.len() + 1];
        self.groups
            .iter()
            .flat_map(|group| &group.hosts)
            .for_each(|&host| starts[host] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        self.memberships = vec![ALL; total];
        for (id, group) in self.groups.iter().enumerate().rev() {
            for &host in &group.hosts {
                starts[host] -= 1;
                self.memberships[starts[host]] = id;
            }
        }
        self.membership_starts = starts;
    }
}

impl Link {
    /// Places `error` where this link was written.
    pub(super) fn blame(&self, error: Error, variables: &Variables) -> Error {
        let Some(origin) = self.origin else {
            return error;
        };
        let source = variables.source(origin);
        error
            .in_source(if source.file.is_empty() {
                &source.address
            } else {
                &source.file
            })
            .at_line(origin.line)
    }
}

fn by_name(names: &Names) -> Vec<usize> {
    let mut ids: Vec<_> = (0..names.len()).collect();
    ids.sort_unstable_by_key(|&id| &names[id]);
    ids
}
