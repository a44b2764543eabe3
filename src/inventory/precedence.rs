//! Ansible's variable precedence, as a ranking for the merge engine.

use std::fmt;

use super::graph::Graph;
use super::walk::AncestorWalker;
use crate::ids::{GroupId, IdVec, KeyId};
use crate::vars::{Candidate, HashBehaviour, Layer, Merger, Provenance, Target, Variables};

/// The variable that breaks ties between groups of equal depth.
pub const GROUP_PRIORITY: &str = "ansible_group_priority";

/// Names that Ansible sets itself, whatever an inventory says.
const MAGIC_NAMES: &str = "ansible_async_path ansible_collection_name ansible_config_file ansible_dependent_role_names \
    ansible_diff_mode ansible_facts ansible_forks ansible_inventory_sources ansible_limit ansible_play_batch \
    ansible_play_hosts ansible_play_hosts_all ansible_play_role_names ansible_playbook_python ansible_role_name \
    ansible_role_names ansible_run_tags ansible_skip_tags ansible_verbosity ansible_version group_names groups hostvars \
    inventory_dir inventory_file inventory_hostname inventory_hostname_short play_hosts playbook_dir role_name \
    role_names role_path role_uuid";

/// The kinds of definition, from lowest to highest. Any `group_vars` file, even `all`, beats every inline group variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Tier {
    /// Set on `all` in an inventory file or by a resource.
    InlineAll,
    /// The same, on another group.
    InlineGroup,
    /// `group_vars/all`.
    FileAll,
    /// Another group's `group_vars`.
    FileGroup,
    /// Set on the host in an inventory file or by a resource.
    InlineHost,
    /// `host_vars`.
    FileHost,
}

impl Tier {
    /// `group` is the one that the definition is set on, or `None` for a host.
    #[inline]
    pub(super) fn of(provenance: &Provenance, group: Option<GroupId>) -> Self {
        match (provenance, group) {
            (Provenance::VarsFile { .. }, Some(GroupId::ALL)) => Self::FileAll,
            (Provenance::VarsFile { .. }, Some(_)) => Self::FileGroup,
            (Provenance::VarsFile { .. }, None) => Self::FileHost,
            (_, Some(GroupId::ALL)) => Self::InlineAll,
            (_, Some(_)) => Self::InlineGroup,
            (_, None) => Self::InlineHost,
        }
    }
}

/// As a person would name it.
impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::InlineAll => "an inline variable of all",
            Self::InlineGroup => "an inline group variable",
            Self::FileAll => "group_vars/all",
            Self::FileGroup => "a group's group_vars",
            Self::InlineHost => "an inline host variable",
            Self::FileHost => "host_vars",
        })
    }
}

/// An inventory's variables as one question sees them.
#[derive(Clone, Copy)]
pub struct VarsView<'a> {
    pub graph: &'a Graph,
    /// The inventory's own, or a copy with some values decoded.
    pub variables: &'a Variables,
    pub behaviour: HashBehaviour,
}

/// Offers definitions to a merger, each with its rank.
pub struct Precedence<'a> {
    view: VarsView<'a>,
    walker: AncestorWalker<'a>,
    is_magic: IdVec<KeyId, bool>,
    group_priority: Option<KeyId>,
    /// Scratch space for [`Self::offer_groups`].
    ranked_groups: Vec<GroupId>,
}

impl<'a> Precedence<'a> {
    pub fn new(view: VarsView<'a>) -> Self {
        let keys = &view.variables.keys;
        let mut is_magic = IdVec::filled(false, keys.len());
        for key in MAGIC_NAMES.split(' ').filter_map(|name| keys.find(name)) {
            is_magic[key] = true;
        }
        Self {
            view,
            walker: AncestorWalker::new(view.graph),
            is_magic,
            group_priority: keys.find(GROUP_PRIORITY),
            ranked_groups: Vec::new(),
        }
    }

    /// Offers the definitions of a host's `direct` groups, and of all above them.
    pub fn offer_groups(&mut self, direct: &[GroupId], merger: &mut Merger<'a>) {
        let VarsView {
            graph, variables, ..
        } = self.view;
        let has_variables = |&group: &GroupId| !variables.of(Target::Group(group)).is_empty();
        self.ranked_groups.clear();
        self.ranked_groups.extend(
            self.walker
                .with_ancestors(direct)
                .iter()
                .copied()
                .filter(has_variables),
        );
        self.ranked_groups
            .sort_unstable_by_key(|&group| graph.groups[group].rank);
        for &group in &self.ranked_groups {
            self.offer(Target::Group(group), merger);
        }
    }

    /// Offers the definitions that are set on `target` itself.
    #[inline]
    pub fn offer(&self, target: Target, merger: &mut Merger<'a>) {
        let VarsView {
            graph, variables, ..
        } = self.view;
        let group = target.group();
        let rank = group.map_or(0, |group| graph.groups[group].rank);
        for (definition, sequence) in variables.of(target).iter().zip(0..) {
            if self.is_magic[definition.key] {
                continue;
            }
            let provenance = variables.provenance(definition.origin);
            let tier = Tier::of(provenance, group) as u32;
            let layer = match *provenance {
                // The files beside a later source beat those beside an earlier one, whatever their groups.
                Provenance::VarsFile { source, .. } => Layer {
                    tier,
                    batch: source,
                    position: rank,
                },
                // Ansible takes this for the group's setting, and not for a variable.
                _ if group.is_some() && Some(definition.key) == self.group_priority => continue,
                _ => Layer {
                    tier,
                    batch: rank,
                    position: 0,
                },
            };
            merger.offer(Candidate {
                definition,
                group,
                layer,
                sequence,
            });
        }
    }
}
