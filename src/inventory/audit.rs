//! Warnings about how Terraform resources compete: ties, overruled priorities, and values that a plan does not know.

use super::{Graph, Resolver};
use crate::base::{Budget, Result, WarningCode, Warnings};
use crate::merge::{Candidate, HashBehaviour, Knowledge, Target, Variables};

/// Looks at each host's and each group's own definitions.
pub fn audit_resources(
    graph: &Graph,
    variables: &Variables,
    behaviour: HashBehaviour,
    warnings: &mut Warnings,
    budget: &Budget,
) -> Result<()> {
    if !variables.has_resources() {
        return Ok(());
    }
    let source = |candidate: &Candidate| variables.source(candidate.definition.origin);
    let mut resolver = Resolver::new(graph, variables, budget)?;
    let hosts = (0..graph.host_names.len()).map(Target::Host);
    for target in hosts.chain((0..graph.groups.len()).map(Target::Group)) {
        let name = graph.describe(target);
        let merger = resolver.own(target)?;
        if let Some(veil) = merger.veil().as_ref().map(source) {
            let msg = format_args!(
                "the variables that {} gives {name} are not known until apply",
                veil.address
            );
            warnings.add(WarningCode::UnknownValue, &veil.file, 0, msg);
        }
        for contest in merger.contests() {
            let (key, winner) = (contest.key, source(contest.winner));
            if let Some(unknown) = contest.unknown(behaviour).map(source) {
                let msg = format_args!(
                    "'{key}' of {name} is left out: {} is not known until apply",
                    unknown.address
                );
                warnings.add(WarningCode::UnknownValue, &unknown.file, 0, msg);
                continue;
            }
            let losers = contest.candidates.iter().rev().skip(1);
            let mut tied = losers.take_while(|loser| source(loser).standing() == winner.standing());
            let differs = |loser: &&Candidate| {
                loser.definition.knowledge != Knowledge::Known
                    || loser.definition.value != contest.winner.definition.value
            };
            if winner.address.is_empty() {
                continue;
            }
            let outranks = |loser: &&Candidate| {
                !source(loser).address.is_empty() && source(loser).priority > winner.priority
            };
            if let Some(loser) = contest
                .candidates
                .iter()
                .rev()
                .filter(outranks)
                .find(differs)
                .map(source)
            {
                let msg = format_args!(
                    "{} sets '{key}' of {name} at priority {}, and still beats {} at priority {} in {}, because a later \
                     source wins; to let priorities decide, put both in one state, or use merge-vars",
                    winner.address, winner.priority, loser.address, loser.priority, loser.file
                );
                warnings.add(WarningCode::PriorityOverruled, &winner.file, 0, msg);
            }
            if let Some(loser) = tied.find(differs).map(source) {
                let msg = format_args!(
                    "{} and {} give '{key}' of {name} different values at priority {}; the later, {1}, wins",
                    loser.address, winner.address, winner.priority
                );
                warnings.add(WarningCode::PriorityTie, &winner.file, 0, msg);
            }
        }
    }
    Ok(())
}
