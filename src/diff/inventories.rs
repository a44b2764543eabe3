//! Compares the variables that two inventories give their hosts.

use std::borrow::Cow;
use std::convert::Infallible;

use super::causes::Tracer;
use super::collector::Collector;
use super::comparer::Comparer;
use super::encrypted::{LockedChange, LockedFiles, compare_locked};
use super::meaning::same_meaning;
use super::pairing::{AFTER, BEFORE, TASK, on_both};
use super::spec::DiffSpec;
use crate::diagnostics::{Result, Warnings};
use crate::formats::json::decode_embedded;
use crate::ids::HostId;
use crate::inventory::{FleetValues, InventoryWorld, VarsView, audit_resources};
use crate::limits::Budget;
use crate::playbook::{NoPlay, Scope};
use crate::template::holds_template;
use crate::value::{MaybeSecret, Value};

pub fn compare_inventories(
    spec: &DiffSpec,
    tracer: &mut Tracer,
    collector: &mut Collector,
) -> Result<()> {
    let (pairing, budget) = (collector.pairing, collector.budget);
    let variables = on_both(|side| {
        let own = &pairing.inventories[side].variables;
        Ok(match spec.decodes_json {
            true => Cow::Owned(own.changed(|value| decode_embedded(value, budget), budget)?),
            false => Cow::Borrowed(own),
        })
    })?;
    let views = [BEFORE, AFTER].map(|side| {
        let own = pairing.inventories[side].view();
        VarsView {
            variables: &variables[side],
            ..own
        }
    });
    on_both(|side| {
        collector
            .moved_secrets
            .note_inventory(side, views[side], budget)
    })?;
    let mut warnings = Warnings::default();
    audit_resources(views[AFTER], &mut warnings, budget)?;
    collector.diff.warnings.absorb(warnings);

    let inventory_worlds = on_both(|side| {
        FleetValues::pay_for(
            views[side],
            &pairing.pairs().map(|pair| pair[side]).collect::<Vec<_>>(),
            budget,
        )?;
        Ok(
            InventoryWorld::new(pairing.inventories[side], views[side], budget)?
                .skipping_locked(true),
        )
    })?;
    let no_play = NoPlay::default();
    let worlds = inventory_worlds
        .each_ref()
        .map(|world| no_play.world(world, None, budget));
    let mut comparer = Comparer::new(worlds.each_ref(), Default::default(), budget);
    let mut sieve = Sieve {
        values: views.map(FleetValues::new),
        before: Vec::new(),
    };
    let mut locked = pairing.inventories.map(LockedFiles::new);
    comparer.locked_anywhere = LockedChange::between(&locked.each_ref().map(LockedFiles::all));
    let has_unknowns = views.iter().any(|view| view.variables.has_unknowns);
    let mut names = Vec::new();
    for pair @ [before, after] in pairing.pairs() {
        names.clear();
        if has_unknowns {
            names.extend(
                inventory_worlds[BEFORE]
                    .names_of(before)?
                    .into_iter()
                    .chain(inventory_worlds[AFTER].names_of(after)?),
            );
            collector.is_affected[after] |= inventory_worlds[AFTER].has_unknown_map(after)?
                && !inventory_worlds[BEFORE].has_unknown_map(before)?;
        } else {
            sieve.add_doubtful(pair, &mut names, budget)?;
        }
        let files = [locked[BEFORE].of(before), locked[AFTER].of(after)];
        if !names.is_empty() {
            comparer.locked_on_host = LockedChange::between(&files);
            names.sort_unstable();
            names.dedup();
            let host_scopes = pair.map(|host| Scope::Host(Some(host)));
            for name in &names {
                if let Some(place) =
                    tracer.compare(&mut comparer, host_scopes, None, name, collector)?
                {
                    collector.add_host(place, after)?;
                }
            }
            comparer.forget(host_scopes);
        }
        compare_locked(collector, after, &files)?;
    }
    Ok(())
}

/// Passes over the variables that are plainly the same, which are nearly all.
struct Sieve<'a> {
    values: [FleetValues<'a>; 2],
    /// Those of the current host.
    before: Vec<(&'a str, MaybeSecret<Value>)>,
}

impl<'a> Sieve<'a> {
    /// Adds the names of those that differ, are a secret on one side, hold a template, or stand in other places. Some may come twice.
    fn add_doubtful(
        &mut self,
        [before, after]: [HostId; 2],
        names: &mut Vec<&'a str>,
        budget: &Budget,
    ) -> Result<()> {
        self.before.clear();
        let Ok(()) = self.values[BEFORE].visit(before, |name, value| {
            self.before.push((name, value.clone()));
            Ok::<_, Infallible>(())
        });
        let mut rest = &self.before[..];
        self.values[AFTER].visit(after, |name, value| {
            // A variable that was added or removed shifts the others by only a place or two.
            let Some(skipped) = rest
                .iter()
                .take(Self::MOST_SKIPPED)
                .position(|&(other, _)| other == name)
            else {
                names.push(name);
                return Ok(());
            };
            names.extend(rest[..skipped].iter().map(|&(name, _)| name));
            let earlier = &rest[skipped].1;
            if !earlier.test_with(value, same_meaning)
                || earlier.is_secret() != value.is_secret()
                || value.test(holds_template)
            {
                names.push(name);
            }
            rest = &rest[skipped + 1..];
            budget.work(value.measure(Value::weight), TASK)
        })?;
        names.extend(rest.iter().map(|&(name, _)| name));
        Ok(())
    }

    const MOST_SKIPPED: usize = 32;
}
