//! Warnings about how Terraform resources compete: ties, overruled priorities, and values that a plan does not know.

use std::fmt;

use super::cost::pay_for_own_variables;
use super::precedence::VarsView;
use crate::diagnostics::{Place, Result, WarningCode, Warnings};
use crate::limits::Budget;
use crate::value::Value;
use crate::vars::{Candidate, Contest, Knowledge, Losers, Merger, ResourceProvenance, Target};

/// Looks at each host's and each group's own definitions.
pub fn audit_resources(view: VarsView, warnings: &mut Warnings, budget: &Budget) -> Result<()> {
    if !view.variables.has_resources() {
        return Ok(());
    }
    pay_for_own_variables(view, budget)?;
    let mut audit = Audit { view, warnings };
    let mut merger = Merger::new(view.variables, Losers::Keep);
    for target in view.graph.host_targets().chain(view.graph.group_targets()) {
        let contests = merger.own(target);
        if let Some(map) = contests.unknown_map().and_then(|map| audit.resource(map)) {
            let name = view.graph.describe(target);
            let msg = format_args!(
                "the variables that {} gives {name} are not known until apply",
                map.address
            );
            audit.warn(WarningCode::UnknownValue, map, msg);
        }
        for contest in contests.iter() {
            audit.contest(&contest, target);
        }
    }
    Ok(())
}

struct Audit<'a, 'w> {
    view: VarsView<'a>,
    warnings: &'w mut Warnings,
}

impl<'a> Audit<'a, '_> {
    fn contest(&mut self, contest: &Contest, target: Target) {
        let (key, name) = (contest.key, self.view.graph.describe(target));
        if let Some(unknown) = contest
            .unknown(self.view.behaviour)
            .and_then(|unknown| self.resource(unknown))
        {
            let msg = format_args!(
                "'{key}' of {name} is left out: {} is not known until apply",
                unknown.address
            );
            return self.warn(WarningCode::UnknownValue, unknown, msg);
        }
        let Some(winner) = self.resource(contest.winner) else {
            return;
        };
        if let Some(loser) = self.differing_loser(contest, |loser| loser.priority > winner.priority)
        {
            let msg = format_args!(
                "{} sets '{key}' of {name} at priority {}, and still beats {} at priority {} in {}, because a later \
                 source wins; to let priorities decide, put both in one state, or use merge-vars",
                winner.address,
                winner.priority,
                loser.address,
                loser.priority,
                loser.state.as_deref().unwrap_or_default()
            );
            self.warn(WarningCode::PriorityOverruled, winner, msg);
        }
        let is_tied = |loser: &ResourceProvenance| {
            loser.document == winner.document && loser.priority == winner.priority
        };
        if let Some(loser) = self.differing_loser(contest, is_tied) {
            let msg = format_args!(
                "{} and {} give '{key}' of {name} different values at priority {}; the later, {1}, wins",
                loser.address, winner.address, winner.priority
            );
            self.warn(WarningCode::PriorityTie, winner, msg);
        }
    }

    /// The best losing resource that passes `test` and may have another value than the winner.
    fn differing_loser(
        &self,
        contest: &Contest,
        test: impl Fn(&ResourceProvenance) -> bool,
    ) -> Option<&'a ResourceProvenance> {
        for loser in contest.candidates.iter().rev().skip(1) {
            if let Some(resource) = self.resource(loser)
                && test(resource)
                && (loser.definition.knowledge != Knowledge::Known
                    || !loser
                        .definition
                        .value
                        .test_with(&contest.winner.definition.value, Value::eq))
            {
                return Some(resource);
            }
        }
        None
    }

    fn resource(&self, candidate: &Candidate) -> Option<&'a ResourceProvenance> {
        self.view
            .variables
            .provenance(candidate.definition.origin)
            .resource()
    }

    fn warn(&mut self, code: WarningCode, about: &ResourceProvenance, msg: fmt::Arguments<'_>) {
        self.warnings.add(
            code,
            Place {
                file: about.state.as_deref(),
                line: None,
            },
            msg,
        );
    }
}
