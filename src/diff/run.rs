//! Loads both sides, compares them, and checks the size of the change.

use super::causes::Tracer;
use super::changes::Diff;
use super::collector::Collector;
use super::groups::compare_groups;
use super::inventories::compare_inventories;
use super::other_hosts::note_secrets_of_all_hosts;
use super::pairing::{AFTER, BEFORE, Pairing, on_both};
use super::plays::{compare_playbooks, inventories_of_plays};
use super::spec::{DiffSpec, Most};
use crate::diagnostics::{Code, Error, Result};
use crate::inventory::Inventory;
use crate::limits::Budget;
use crate::playbook::{PlaybookSpec, PreparedPlay, Session};
use crate::project::Project;

impl Diff {
    /// `projects` are the one before the change and the one after it. An error in either says which.
    pub fn new(projects: [&Project; 2], spec: &DiffSpec, budget: &Budget) -> Result<Self> {
        let Some(path) = &spec.playbook else {
            let inventories = on_both(|side| projects[side].load(budget))?;
            return Self::of_inventories(inventories.each_ref(), spec, budget);
        };
        let playbook = PlaybookSpec {
            extra_vars: spec.extra_vars.clone(),
            ..PlaybookSpec::new(path)
        };
        let sessions = on_both(|side| Session::for_diff(projects[side], &playbook, budget))?;
        let plays = on_both(|side| PreparedPlay::all(&sessions[side]))?;
        let inventories = inventories_of_plays(&sessions, &plays)?;
        let inventories = inventories.each_ref().map(|inventory| &**inventory);
        compare(inventories, spec, budget, |tracer, collector| {
            compare_playbooks(&sessions, &plays, tracer, collector)?;
            collector
                .diff
                .warnings
                .absorb(sessions[AFTER].files.take_warnings());
            let compared_in_part = sessions
                .iter()
                .flat_map(|session| session.files.take_compared_in_part());
            collector.diff.compared_in_part.extend(compared_in_part);
            Ok(())
        })
    }

    fn of_inventories(
        inventories: [&Inventory; 2],
        spec: &DiffSpec,
        budget: &Budget,
    ) -> Result<Self> {
        compare(inventories, spec, budget, |tracer, collector| {
            collector
                .diff
                .warnings
                .absorb(inventories[AFTER].warnings().clone());
            compare_inventories(spec, tracer, collector)
        })
    }
}

fn compare(
    inventories: [&Inventory; 2],
    spec: &DiffSpec,
    budget: &Budget,
    compare_variables: impl Fn(&mut Tracer, &mut Collector) -> Result<()>,
) -> Result<Diff> {
    let pairing = Pairing::new(inventories, spec.limit.as_ref(), budget)?;
    let mut collector = Collector::new(&pairing, budget);
    let changed_groups = compare_groups(&mut collector)?;
    compare_variables(
        &mut Tracer::new(&changed_groups, spec.explains),
        &mut collector,
    )?;

    let Collector {
        mut diff,
        is_affected,
        mut moved_secrets,
        ..
    } = collector;
    if spec.limit.is_some() && !diff.variables.is_empty() {
        note_secrets_of_all_hosts(inventories, &mut moved_secrets, budget, compare_variables)?;
    }
    moved_secrets.hide_in(&mut diff.variables)?;
    for host in pairing
        .hosts(BEFORE)
        .filter(|&host| pairing.is_listed_only_on(BEFORE, host))
    {
        pairing.push_name(&mut diff.removed, BEFORE, host, budget)?;
    }
    for host in pairing.hosts(AFTER) {
        let is_new = pairing.is_listed_only_on(AFTER, host);
        if is_new {
            pairing.push_name(&mut diff.added, AFTER, host, budget)?;
        }
        if is_new || is_affected[host] {
            pairing.push_name(&mut diff.affected, AFTER, host, budget)?;
            diff.conceals_affected |= pairing.is_sensitive(inventories[AFTER].host_name(host));
        }
    }
    diff.unnamed.clone_from(&inventories[AFTER].unnamed_hosts);
    diff.host_counts = [BEFORE, AFTER].map(|side| pairing.hosts(side).count());

    let hosts_before = diff.host_counts[BEFORE];
    check_size(
        "removed",
        diff.removed.len(),
        spec.max_removed,
        hosts_before,
    )?;
    check_size(
        "affected",
        diff.affected.len() + diff.unnamed.len(),
        spec.max_affected,
        hosts_before,
    )?;
    Ok(diff)
}

fn check_size(what: &str, hosts: usize, most: Option<Most>, hosts_before: usize) -> Result<()> {
    let Some(allowed) = most
        .map(|most| most.of(hosts_before))
        .filter(|&allowed| hosts > allowed)
    else {
        return Ok(());
    };
    let cause = format!(
        "the number of hosts {what} is {hosts}, of {hosts_before} before the change, and max_{what} allows {allowed}"
    );
    Err(Error::new(Code::ChangeTooLarge, cause).in_field(format!("max_{what}")))
}
