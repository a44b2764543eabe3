//! Ansible's variable precedence, as a ranking for the merge engine.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::graph::Graph;
use super::tier::Tier;
use super::walk::AncestorWalker;
use crate::ids::{GroupId, IdVec, KeyId};
use crate::value::{MaybeSecret, Value};
use crate::vars::{
    Candidate, Definition, HashBehaviour, Layer, Merger, Provenance, Target, Variables,
};

/// The variable that breaks ties between groups of equal depth.
pub const GROUP_PRIORITY: &str = "ansible_group_priority";

/// Names that Ansible sets itself, whatever an inventory says.
const MAGIC_NAMES: &str = "ansible_async_path ansible_collection_name ansible_config_file ansible_dependent_role_names \
    ansible_diff_mode ansible_facts ansible_forks ansible_inventory_sources ansible_limit ansible_play_batch \
    ansible_play_hosts ansible_play_hosts_all ansible_play_role_names ansible_playbook_python ansible_role_name \
    ansible_role_names ansible_run_tags ansible_skip_tags ansible_verbosity ansible_version group_names groups hostvars \
    inventory_dir inventory_file inventory_hostname inventory_hostname_short play_hosts playbook_dir role_name \
    role_names role_path role_uuid";

pub fn is_magic(name: &str) -> bool {
    static NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| MAGIC_NAMES.split(' ').collect());
    NAMES.contains(name)
}

/// An inventory's variables as one question sees them.
#[derive(Clone, Copy)]
pub struct VarsView<'a> {
    pub graph: &'a Graph,
    /// The inventory's own, or a copy with some values decoded.
    pub variables: &'a Variables,
    pub behaviour: HashBehaviour,
}

impl<'a> VarsView<'a> {
    /// The value of every definition, whether it wins or not.
    pub fn written_values(self) -> impl Iterator<Item = &'a MaybeSecret<Value>> {
        let targets = self.graph.group_targets().chain(self.graph.host_targets());
        targets
            .flat_map(|target| self.variables.of(target))
            .map(|definition| &definition.value)
    }
}

/// Offers definitions to a merger, each with its rank.
pub struct Precedence<'a> {
    view: VarsView<'a>,
    walker: AncestorWalker<'a>,
    is_magic: IdVec<KeyId, bool>,
    group_priority: Option<KeyId>,
    /// Scratch space for [`Self::ranked_groups`].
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
        self.ranked_groups(direct);
        for &group in &self.ranked_groups {
            self.offer(Target::Group(group), merger);
        }
    }

    /// Those of the same groups that have variables, from the lowest rank up.
    pub fn ranked_groups(&mut self, direct: &[GroupId]) -> &[GroupId] {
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
        &self.ranked_groups
    }

    pub fn steps_of_last_walk(&self) -> usize {
        self.walker.steps
    }

    /// Offers the definitions that are set on `target` itself.
    #[inline]
    pub fn offer(&self, target: Target, merger: &mut Merger<'a>) {
        self.offer_some(
            target,
            self.view.variables.of(target).iter().zip(0..),
            merger,
        );
    }

    /// The same for some of them, each with its place among all.
    #[inline]
    pub fn offer_some(
        &self,
        target: Target,
        definitions: impl Iterator<Item = (&'a Definition, u32)>,
        merger: &mut Merger<'a>,
    ) {
        let VarsView {
            graph, variables, ..
        } = self.view;
        let group = target.group();
        let group_rank = group.map_or(0, |group| graph.groups[group].rank);
        for (definition, sequence) in definitions {
            let provenance = variables.provenance(definition.origin);
            // Inline, Ansible takes this for the group's setting and not for a variable.
            let is_setting = group.is_some()
                && Some(definition.key) == self.group_priority
                && !provenance.is_vars_file();
            if self.is_magic[definition.key] || is_setting {
                continue;
            }
            let Some(tier) = graph.rules.ranking.of(Tier::of(provenance, group)) else {
                continue;
            };
            // Ansible merges the files of one directory, and then the directories. Inline, it merges within each
            // group, and then the groups.
            let (bracket, position) = match *provenance {
                Provenance::VarsFile { source, .. } => (source, group_rank),
                Provenance::PlaybookVarsFile { .. } => (0, group_rank),
                _ => (group_rank, 0),
            };
            let layer = Layer {
                tier,
                bracket,
                position,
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
