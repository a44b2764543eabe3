//! Hosts, groups and the links between them.

use std::fmt;
use std::sync::OnceLock;

use foldhash::HashSet;

use super::rules::Rules;
use crate::diagnostics::{Error, Result, SENSITIVE};
use crate::ids::{GroupId, HostId, IdVec};
use crate::names::Names;
use crate::value::MaybeSecret;
use crate::vars::{Origin, Target};

pub const LOCALHOST_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "::1"];

/// The shape of an inventory. Hosts are in first-mention order and groups in creation order.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub rules: Rules,
    pub host_names: Names<HostId>,
    pub group_names: Names<GroupId>,
    pub groups: IdVec<GroupId, Group>,
    /// Where each host was first mentioned.
    pub host_origins: IdVec<HostId, Origin>,
    /// The hosts and groups whose names a state marks, or a secret chose. A play needs those names, and a message does not.
    pub sensitive_names: HashSet<Target>,
    /// About the first name in a secret file that looks like a variable.
    pub(super) slipped_secret: Option<Error>,
    /// Whether the last source is the plugin `declared_order`, so that Ansible leaves no order to chance.
    pub has_declared_order: bool,
    /// The localhost that Ansible makes up, if it has been added. It is in no group.
    pub implicit_localhost: Option<HostId>,
    /// The groups that hold each host directly, end to end.
    pub(super) memberships: Vec<GroupId>,
    pub(super) membership_spans: IdVec<HostId, Span>,
    hosts_by_name: OnceLock<Vec<HostId>>,
    groups_by_name: OnceLock<Vec<GroupId>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Span {
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Group {
    /// Its own hosts, without those of its children.
    pub hosts: Vec<HostId>,
    pub children: Vec<Link>,
    pub parents: Vec<GroupId>,
    /// The longest path from `all`.
    pub depth: usize,
    pub priority: MaybeSecret<i64>,
    /// Its place in the order in which groups' variables apply: by depth, then priority, then name.
    pub rank: u32,
}

impl Group {
    pub fn child_ids(&self) -> impl Iterator<Item = GroupId> {
        self.children.iter().map(|link| link.child)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub child: GroupId,
    /// `None` for a link that Ansible implies.
    pub origin: Option<Origin>,
}

impl Graph {
    /// The groups that hold `host` directly, in creation order.
    #[inline]
    pub fn groups_of(&self, host: HostId) -> &[GroupId] {
        let Span { start, end } = self.membership_spans[host];
        &self.memberships[start..end]
    }

    /// The hosts of `all`, in first-mention order. Nesting `ungrouped` can leave a host outside it.
    pub fn listed_hosts(&self) -> impl Iterator<Item = HostId> {
        self.host_names
            .ids()
            .filter(|&host| !self.groups_of(host).is_empty())
    }

    /// The first host with any name of localhost. It answers to the others too.
    pub fn localhost(&self) -> Option<HostId> {
        LOCALHOST_NAMES
            .into_iter()
            .filter_map(|name| self.host_names.find(name))
            .min()
    }

    /// The host of exactly this name, where the names of localhost stand for each other.
    pub fn find_host(&self, name: &str) -> Option<HostId> {
        match self.host_names.find(name) {
            None if LOCALHOST_NAMES.contains(&name) => self.localhost(),
            host => host,
        }
    }

    /// Whether both have the same hosts and groups, linked alike and in the same order.
    pub fn has_same_shape(&self, other: &Self) -> bool {
        let is_same_group = |(own, other): (&Group, &Group)| {
            own.hosts == other.hosts && own.child_ids().eq(other.child_ids())
        };
        self.host_names.iter().eq(other.host_names.iter())
            && self.group_names.iter().eq(other.group_names.iter())
            && self
                .groups
                .iter()
                .zip(other.groups.iter())
                .all(is_same_group)
            && self.sensitive_names == other.sensitive_names
            && self.has_declared_order == other.has_declared_order
    }

    pub fn host_targets(&self) -> impl Iterator<Item = Target> + Clone + use<> {
        self.host_names.ids().map(Target::Host)
    }

    pub fn group_targets(&self) -> impl Iterator<Item = Target> + Clone + use<> {
        self.group_names.ids().map(Target::Group)
    }

    pub fn name(&self, target: Target) -> &str {
        match target {
            Target::Host(host) => &self.host_names[host],
            Target::Group(group) => &self.group_names[group],
        }
    }

    /// For an answer that programs act on. It can neither print a secret nor call a host by another name.
    pub fn check_names_may_be_listed(&self) -> Result<()> {
        self.slipped_secret.clone().map_or(Ok(()), Err)
    }

    /// Whether a host or a group has this name, and that is a secret.
    pub fn is_secret_name(&self, name: &str) -> bool {
        if self.sensitive_names.is_empty() {
            return false;
        }
        let host = self.host_names.find(name).map(Target::Host);
        let group = self.group_names.find(name).map(Target::Group);
        host.iter()
            .chain(&group)
            .any(|target| self.sensitive_names.contains(target))
    }

    /// The name, as a secret if it is one.
    pub fn guarded_name(&self, target: Target) -> MaybeSecret<&str> {
        MaybeSecret::new(self.name(target), self.sensitive_names.contains(&target))
    }

    /// The name for a message or an explanation.
    pub fn shown_name(&self, target: Target) -> &str {
        self.guarded_name(target)
            .plain()
            .map_or(SENSITIVE, |name| name)
    }

    /// Such as `host 'web1'`, for a message.
    pub fn describe(&self, target: Target) -> impl fmt::Display {
        let kind = match target {
            Target::Host(_) => "host",
            Target::Group(_) => "group",
        };
        fmt::from_fn(move |f| write!(f, "{kind} '{}'", self.shown_name(target)))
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

    pub fn hosts_by_name(&self) -> &[HostId] {
        self.hosts_by_name
            .get_or_init(|| self.host_names.ids_by_name())
    }

    pub fn groups_by_name(&self) -> &[GroupId] {
        self.groups_by_name
            .get_or_init(|| self.group_names.ids_by_name())
    }

    /// About what a question takes for its marks and lists, which have an item for each host and group.
    pub fn scratch_bytes(&self) -> usize {
        48 * (self.host_names.len() + self.group_names.len())
    }
}
