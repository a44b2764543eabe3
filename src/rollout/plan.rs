//! A whole rollout, stage by stage.

use super::check::is_safe;
use super::doubts::{hosts_under_no_rule, warn_of_joined_quorums};
use super::packing::Packing;
use super::problem::Problem;
use super::search::pack;
use super::sequence::Sequence;
use super::sizes::Sizes;
use super::spec::RolloutSpec;
use crate::diagnostics::{Error, Result, Warnings};
use crate::inventory::{Host, Inventory};
use crate::limits::Budget;

/// Batches that keep every rule. They have been checked apart from the search that found them.
#[derive(Debug)]
pub struct Rollout<'a> {
    /// In order.
    pub batches: Vec<Batch<'a>>,
    /// A proven lower bound on their number. If it is reached, there is no shorter rollout.
    pub at_least: usize,
    /// Where that bound mostly comes from, for people.
    pub limited_by: String,
    /// If there are rules in `max_down`: the hosts that none of them counts.
    pub under_no_rule: Vec<Host<'a>>,
    /// About the pattern, the limit and the rules.
    pub warnings: Warnings,
}

/// Hosts that may be down together.
#[derive(Debug)]
pub struct Batch<'a> {
    /// In the order asked for.
    pub hosts: Vec<Host<'a>>,
    /// Its stage and its value of `by`, for people, such as `first[0], rack r1`. It may be empty.
    pub about: String,
}

impl<'a> Rollout<'a> {
    /// The same spec always gives the same rollout, within one release.
    ///
    /// A `var:` label needs an inventory that has its vars files, and fails if one could not be decrypted.
    pub fn new(inventory: &'a Inventory, spec: &RolloutSpec, budget: &Budget) -> Result<Self> {
        if spec.variables().next().is_some()
            && let Some(locked) = inventory.locked.first()
        {
            return Err(locked.error.clone());
        }
        Self::without_what_is_locked(inventory, spec, budget)
    }

    pub(crate) fn without_what_is_locked(
        inventory: &'a Inventory,
        spec: &RolloutSpec,
        budget: &Budget,
    ) -> Result<Self> {
        let mut problem = Problem::new(inventory, spec, budget)?;
        let packings = Packing::split(&problem);
        let sizes = Sizes::new(&problem.sizes);
        let mut batches = Vec::new();
        let mut at_least = 0;
        let mut reason = Bottleneck::default();
        for stage in packings.chunk_by(|a, b| a.stage == b.stage) {
            // A stage that starts later never ends sooner, so the bounds can be chained.
            let ideal = Sequence::new(stage, sizes.after(at_least), budget)?;
            let order = if batches.len() == at_least {
                ideal.order
            } else {
                Sequence::new(stage, sizes.after(batches.len()), budget)?.order
            };
            at_least += ideal.at_least;
            for packing in order.into_iter().map(|position| &stage[position]) {
                let sizes = sizes.after(batches.len());
                reason.consider(packing, sizes, &problem, budget)?;
                for items in pack(
                    packing,
                    sizes,
                    effort(packing.len(), problem.hosts.len()),
                    budget,
                )? {
                    batches.push(items.into_iter().map(|item| packing.hosts[item]).collect());
                }
            }
        }
        if !is_safe(&problem, &batches) {
            return Err(Error::internal());
        }
        warn_of_joined_quorums(&mut problem, &batches, spec, inventory, budget)?;
        let describe = |positions: Vec<usize>| {
            let about = about(positions[0], &problem, spec);
            budget.keep(size_of::<Batch>() + about.len())?;
            Ok(Batch {
                hosts: positions
                    .into_iter()
                    .map(|position| problem.hosts[position])
                    .collect(),
                about,
            })
        };
        Ok(Self {
            batches: batches.into_iter().map(describe).collect::<Result<_>>()?,
            at_least,
            limited_by: reason.into_text(&packings, spec),
            under_no_rule: hosts_under_no_rule(&problem),
            warnings: problem.warnings,
        })
    }
}

/// The steps that a repair may take for `hosts` of `all`. It takes them all only where the bound cannot be reached.
fn effort(hosts: usize, all: usize) -> usize {
    const FOR_ALL: usize = 30_000_000;
    const PER_PAIR: usize = 4000;
    (FOR_ALL / all * hosts).min(PER_PAIR * hosts.saturating_mul(hosts).min(FOR_ALL))
}

fn about(host: usize, problem: &Problem, spec: &RolloutSpec) -> String {
    let (stage, middle) = (problem.stages[host], spec.first.len());
    let stage = match stage.checked_sub(middle) {
        None => Some(format!("first[{stage}]")),
        Some(0) => None,
        Some(after) => Some(format!("last[{}]", after - 1)),
    };
    let value = problem.value_names.get(problem.values[host]).cloned();
    stage
        .into_iter()
        .chain(value)
        .collect::<Vec<_>>()
        .join(", ")
}

/// The rule that asks for the most batches in any one packing.
#[derive(Default)]
struct Bottleneck {
    batches: usize,
    text: Option<String>,
}

impl Bottleneck {
    fn consider(
        &mut self,
        packing: &Packing,
        sizes: Sizes,
        problem: &Problem,
        budget: &Budget,
    ) -> Result<()> {
        let bound = packing.bound(sizes, budget)?;
        if bound.batches <= self.batches.max(1) {
            return Ok(());
        }
        self.batches = bound.batches;
        self.text = Some(match bound.cap.map(|cap| &packing.caps[cap]) {
            None => format!("serial: {} hosts, {sizes} at a time", packing.len()),
            Some(cap) => {
                let pool = &problem.pools[cap.pool];
                let mut text = format!(
                    "max_down[{}]: {} hosts of {}, {} at a time",
                    pool.rule,
                    cap.items.len(),
                    pool.name,
                    cap.room
                );
                if pool.room < pool.max {
                    text += &format!(" beside the {} down already", pool.max - pool.room);
                }
                if bound.batches > cap.items.len().div_ceil(cap.room) {
                    text += ", and fewer where serial says so";
                }
                text
            }
        });
        Ok(())
    }

    fn into_text(self, packings: &[Packing], spec: &RolloutSpec) -> String {
        let stages = packings.chunk_by(|a, b| a.stage == b.stage).count();
        let turns = match &spec.by {
            Some(label) if packings.len() > stages => {
                let turns = if stages > 1 {
                    "values within stages"
                } else {
                    "values"
                };
                Some(format!(
                    "{label}: {} {turns}, one after another",
                    packings.len()
                ))
            }
            _ if stages > self.batches.max(1) => Some(format!(
                "first and last: {stages} stages, one after another"
            )),
            _ => None,
        };
        match (turns, self.text) {
            (Some(turns), Some(rule)) => format!("{turns}; {rule}"),
            (Some(text), None) | (None, Some(text)) => text,
            (None, None) if packings.is_empty() => {
                "nothing: there are no hosts to restart".to_owned()
            }
            (None, None) => "nothing: all hosts may be down at once".to_owned(),
        }
    }
}
