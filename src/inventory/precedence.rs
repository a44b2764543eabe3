//! Ansible's variable precedence, as a ranking for the merge engine.

use foldhash::HashMap;

use super::{ALL, GROUP_PRIORITY, Graph, Walker};
use crate::base::{Budget, Result};
use crate::merge::{Candidate, Layer, Merger, Target, Variables};

const TASK: &str = "merging the variables";

/// From lowest to highest. Any `group_vars` file, even `all`, beats every inline group variable.
#[derive(Clone, Copy)]
enum Tier {
    InlineAll,
    InlineGroup,
    FileAll,
    FileGroup,
    InlineHost,
    FileHost,
}

/// The tiers, as a person would name them.
const TIER_NAMES: [&str; 6] = [
    "an inline variable of all",
    "an inline group variable",
    "group_vars/all",
    "a group's group_vars",
    "an inline host variable",
    "host_vars",
];

/// The rule by which `winner` beats `loser`.
pub fn why_it_wins(
    winner: &Candidate,
    loser: &Candidate,
    graph: &Graph,
    variables: &Variables,
) -> String {
    let [won, lost] =
        [winner, loser].map(|candidate| variables.source(candidate.definition.origin));
    if winner.layer.tier != loser.layer.tier {
        return format!(
            "{} beats {}",
            TIER_NAMES[winner.layer.tier as usize], TIER_NAMES[loser.layer.tier as usize]
        );
    }
    if won.beside != lost.beside {
        return "the files of a later source beat those of an earlier one".into();
    }
    match winner.group.zip(loser.group).filter(|(a, b)| a != b) {
        Some((a, b)) => {
            let (name, other, a, b) = (
                graph.shown_name(Target::Group(a)),
                graph.shown_name(Target::Group(b)),
                &graph.groups[a],
                &graph.groups[b],
            );
            if a.depth != b.depth {
                format!(
                    "{name} is nested deeper than {other} ({} against {})",
                    a.depth, b.depth
                )
            } else if a.priority != b.priority {
                format!(
                    "{name} has a higher {GROUP_PRIORITY} than {other} ({} against {})",
                    a.priority, b.priority
                )
            } else {
                format!("{name} sorts after {other}, at equal depth and {GROUP_PRIORITY}")
            }
        }
        None if won.document != lost.document => {
            "a later inventory file beats an earlier one".into()
        }
        None if won.priority != lost.priority => {
            format!("variable_priority {} beats {}", won.priority, lost.priority)
        }
        None => "the later definition wins".into(),
    }
}

/// Names that Ansible sets itself, whatever an inventory says.
const MAGIC_NAMES: &str = "ansible_async_path ansible_collection_name ansible_config_file ansible_dependent_role_names \
    ansible_diff_mode ansible_facts ansible_forks ansible_inventory_sources ansible_limit ansible_play_batch \
    ansible_play_hosts ansible_play_hosts_all ansible_play_role_names ansible_playbook_python ansible_role_name \
    ansible_role_names ansible_run_tags ansible_skip_tags ansible_verbosity ansible_version group_names groups hostvars \
    inventory_dir inventory_file inventory_hostname inventory_hostname_short play_hosts playbook_dir role_name \
    role_names role_path role_uuid";

/// Finds the definitions that reach each host.
pub struct Resolver<'a> {
    graph: &'a Graph,
    variables: &'a Variables,
    budget: &'a Budget<'a>,
    merger: Merger<'a>,
    walker: Walker<'a>,
    is_magic: Vec<bool>,
    group_priority: Option<usize>,
    keeps_losers: bool,
    /// What the groups give a host, by its direct groups. Most hosts of a fleet share these with many others.
    inherited: HashMap<&'a [usize], Vec<Candidate<'a>>>,
    inherited_total: usize,
}

impl<'a> Resolver<'a> {
    /// How many candidates to remember at most, for fleets in which no two hosts are alike.
    const MOST_INHERITED: usize = 500_000;

    pub fn new(graph: &'a Graph, variables: &'a Variables, budget: &'a Budget) -> Result<Self> {
        let mut is_magic = vec![false; variables.keys.len()];
        MAGIC_NAMES
            .split(' ')
            .filter_map(|name| variables.keys.find(name))
            .for_each(|key| is_magic[key] = true);
        Ok(Self {
            graph,
            variables,
            budget,
            merger: Merger::new(variables, budget)?,
            walker: Walker::new(graph, budget)?,
            is_magic,
            group_priority: variables.keys.find(GROUP_PRIORITY),
            keeps_losers: true,
            inherited: HashMap::default(),
            inherited_total: 0,
        })
    }

    /// Lets `effective` leave out group definitions that other groups beat, when only winners will be read.
    pub fn winners_only(self, winners_only: bool) -> Self {
        Self {
            keeps_losers: !winners_only,
            ..self
        }
    }

    /// The definitions written on `target` itself.
    pub fn own(&mut self, target: Target) -> Result<&mut Merger<'a>> {
        let definitions = self.variables.of(target);
        self.budget.work(1 + 2 * definitions.len(), TASK)?;
        self.merger.clear();
        for definition in definitions
            .iter()
            .filter(|d| self.variables.source(d.origin).beside.is_none())
        {
            self.merger.offer(Candidate {
                definition,
                group: None,
                layer: Layer::default(),
            });
        }
        Ok(&mut self.merger)
    }

    /// The definitions of `host` and of every group above it.
    pub fn effective(&mut self, host: usize) -> Result<&mut Merger<'a>> {
        let direct = self.graph.groups_of(host);
        self.merger.clear();
        match self.inherited.get(direct) {
            Some(inherited) => {
                self.budget.work(1 + inherited.len(), TASK)?;
                inherited
                    .iter()
                    .for_each(|&candidate| self.merger.offer(candidate));
            }
            None => self.inherit(direct)?,
        }
        self.offer(Target::Host(host))?;
        Ok(&mut self.merger)
    }

    fn inherit(&mut self, direct: &'a [usize]) -> Result<()> {
        let (graph, variables) = (self.graph, self.variables);
        let groups = self
            .walker
            .with_ancestors(direct.iter().copied().chain([ALL]))?;
        let mut groups: Vec<_> = groups
            .iter()
            .copied()
            .filter(|&id| !variables.of(Target::Group(id)).is_empty())
            .collect();
        groups.sort_unstable_by_key(|&id| graph.groups[id].rank);
        groups
            .into_iter()
            .try_for_each(|id| self.offer(Target::Group(id)))?;

        let mut inherited = Vec::from_iter(self.merger.veil());
        for contest in self.merger.contests() {
            inherited.extend(if self.keeps_losers {
                contest.candidates
            } else {
                std::slice::from_ref(contest.winner)
            });
        }
        if self.inherited_total < Self::MOST_INHERITED {
            self.budget.hold_items::<Candidate>(inherited.len() + 2)?;
            self.inherited_total += inherited.len() + 2;
            self.inherited.insert(direct, inherited);
        }
        Ok(())
    }

    fn offer(&mut self, target: Target) -> Result<()> {
        let (inline, file, group) = match target {
            Target::Group(ALL) => (Tier::InlineAll, Tier::FileAll, Some(ALL)),
            Target::Group(id) => (Tier::InlineGroup, Tier::FileGroup, Some(id)),
            Target::Host(_) => (Tier::InlineHost, Tier::FileHost, None),
        };
        let position = group.map_or(0, |id| self.graph.groups[id].rank);
        let definitions = self.variables.of(target);
        self.budget.work(3 * definitions.len(), TASK)?;
        for definition in definitions
            .iter()
            .filter(|definition| !self.is_magic[definition.key as usize])
        {
            let layer = match self.variables.source(definition.origin).beside {
                // The files beside a later source beat those beside an earlier one, whatever their groups.
                Some(source) => Layer {
                    tier: file as u32,
                    batch: source,
                    position,
                },
                None if group.is_some() && Some(definition.key as usize) == self.group_priority => {
                    continue;
                }
                None => Layer {
                    tier: inline as u32,
                    batch: position,
                    position: 0,
                },
            };
            self.merger.offer(Candidate {
                definition,
                group,
                layer,
            });
        }
        Ok(())
    }
}
