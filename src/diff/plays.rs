//! Pairs the plays of two playbooks, and compares their hosts.

use std::rc::Rc;

use super::causes::Tracer;
use super::collector::Collector;
use super::credentials::{Resemblance, resemblance};
use super::encrypted::{LockedChange, LockedFile, compare_locked, locked_among};
use super::groups::compare_members;
use super::likeness::Likeness;
use super::mentions::Mentions;
use super::pairing::{AFTER, BEFORE, TASK, on_both};
use super::play_variables::{PairedPlay, Shortcuts, compare_variables};
use super::screening::Screening;
use crate::diagnostics::{Place, Result, SENSITIVE, WarningCode, Warnings};
use crate::ids::HostId;
use crate::inventory::{Inventory, LOCALHOST_NAMES};
use crate::limits::Budget;
use crate::playbook::{PreparedPlay, Session};
use crate::value::MaybeSecret;

/// A play before the change and after it. One side may lack it.
type PlayPair<'p> = [Option<&'p PreparedPlay>; 2];

/// The hosts and groups of both sides. If a play on either runs on localhost, both have one.
pub fn inventories_of_plays(
    sessions: &[Session; 2],
    plays: &[Vec<PreparedPlay>; 2],
) -> Result<[Rc<Inventory>; 2]> {
    // Ansible calls it by the name that is used first.
    let names = plays.each_ref().map(|plays| {
        let mut hosts = plays
            .iter()
            .filter_map(|play| play.hosts.at_most())
            .flatten();
        hosts.find(|name| LOCALHOST_NAMES.contains(&name.as_str()))
    });
    on_both(|side| {
        let inventories = &sessions[side].inventories;
        match names[side].or(names[1 - side]) {
            Some(name) => inventories.bare_with_localhost(name),
            None => Ok(inventories.bare.clone()),
        }
    })
}

pub fn compare_playbooks(
    sessions: &[Session; 2],
    plays: &[Vec<PreparedPlay>; 2],
    tracer: &mut Tracer,
    collector: &mut Collector,
) -> Result<()> {
    let pairs = pair_plays(plays, collector.budget)?;
    let mut shortcuts = shortcuts_for(&pairs, collector)?;
    let unread = sessions
        .each_ref()
        .map(|session| session.unread_playbooks.borrow());
    let locked_playbooks = [BEFORE, AFTER]
        .map(|side| locked_among(unread[side].iter(), &sessions[side]).collect::<Vec<_>>());
    compare_locked_playbooks(&locked_playbooks, collector)?;
    let mut doubts = Vec::new();
    for pair in pairs {
        let findings_before = collector.findings();
        let name = shown_name(pair, LockedChange::between(&locked_playbooks));
        let hosts = hosts_of_each_side(pair, collector)?;
        if let Some(change) = compare_members(
            collector,
            name.to_owned(),
            hosts.each_ref().map(Option::as_deref),
        )? {
            collector.budget.push(&mut collector.diff.plays, change)?;
        }
        if let ([Some(before), Some(after)], [Some(hosts_before), Some(hosts_after)]) =
            (pair, &hosts)
        {
            let play = PairedPlay {
                name,
                sides: [before, after],
                hosts: [hosts_before, hosts_after],
                locked_playbooks: &locked_playbooks,
            };
            compare_variables(sessions, &play, &mut shortcuts, tracer, collector)?;
        }
        if collector.findings() > findings_before {
            let unknown = pair
                .into_iter()
                .flatten()
                .rfind(|play| !play.hosts.are_known());
            doubts.extend(unknown.and_then(|play| play.hosts.why.as_deref()));
        }
    }
    warn_of_unknown_hosts(&doubts, &mut collector.diff.warnings);
    on_both(|side| {
        sessions[side]
            .files
            .refuse_what_broke(&sessions[1 - side].files)
    })?;
    Ok(())
}

/// A playbook that could not be decrypted may have a play for any host.
fn compare_locked_playbooks(
    locked: &[Vec<LockedFile>; 2],
    collector: &mut Collector,
) -> Result<()> {
    if LockedChange::between(locked) == LockedChange::None {
        return Ok(());
    }
    let pairing = collector.pairing;
    pairing
        .pairs()
        .try_for_each(|pair| compare_locked(collector, pair[AFTER], locked))
}

/// What is a secret on one side is hidden on both, and a play that one side lacks may lie in a locked playbook there.
fn shown_name<'p>(pair: PlayPair<'p>, locked_playbooks: LockedChange) -> &'p str {
    match pair.map(|play| play.map(|play| &play.name)) {
        _ if pair.into_iter().flatten().any(is_named_after_credential) => SENSITIVE,
        [Some(MaybeSecret::Plain(_)), Some(name)] => name.shown(),
        [Some(name), None] | [None, Some(name)] if locked_playbooks == LockedChange::None => {
            name.shown()
        }
        _ => SENSITIVE,
    }
}

fn is_named_after_credential(play: &PreparedPlay) -> bool {
    let Some(name) = play.read.keyword("name") else {
        return false;
    };
    let written = play.read.file.guard(name.value.clone());
    let mentions = Mentions::of(&written);
    mentions
        .names
        .iter()
        .chain(&mentions.keys)
        .any(|word| resemblance(word) != Resemblance::None)
}

/// `doubts` has the reason for each play that has changes, and whose hosts are not known.
fn warn_of_unknown_hosts(doubts: &[&str], warnings: &mut Warnings) {
    let (why, others) = match doubts {
        [] => return,
        [only] => (only, String::new()),
        [first, others @ ..] => (first, format!("; so do {} more", others.len())),
    };
    let msg = format_args!("{why}, so that play counts for every host that it may run on{others}");
    warnings.add(WarningCode::HostsUnknown, Place::NOWHERE, msg);
}

/// Plays are the same if they have the same name, or else the same pattern. Several such are paired in order.
fn pair_plays<'p>(
    [before, after]: &'p [Vec<PreparedPlay>; 2],
    budget: &Budget,
) -> Result<Vec<PlayPair<'p>>> {
    budget.work(before.len().saturating_mul(2 * after.len()), TASK)?;
    let mut unpaired: Vec<_> = before.iter().map(Some).collect();
    let mut pairs: Vec<_> = after.iter().map(|play| [None, Some(play)]).collect();
    let keys: [fn(&PreparedPlay) -> &MaybeSecret<String>; 2] =
        [|play| &play.name, |play| &play.hosts.pattern];
    for key in keys {
        for [twin, play] in pairs.iter_mut().filter(|[twin, _]| twin.is_none()) {
            *twin = unpaired.iter_mut().find_map(|other| {
                other.take_if(|other| {
                    play.is_some_and(|play| key(play).test_with(key(other), String::eq))
                })
            });
        }
    }
    pairs.extend(
        unpaired
            .into_iter()
            .flatten()
            .map(|play| [Some(play), None]),
    );
    Ok(pairs)
}

/// Where they are not known, all that it may run on.
fn hosts_of(play: &PreparedPlay, inventory: &Inventory) -> Vec<HostId> {
    match play.hosts.at_most() {
        Some(names) => names
            .iter()
            .filter_map(|name| inventory.graph.find_host(name))
            .collect(),
        None => inventory.graph.listed_hosts().collect(),
    }
}

fn hosts_of_each_side(pair: PlayPair, collector: &Collector) -> Result<[Option<Vec<HostId>>; 2]> {
    let inventories = collector.pairing.inventories;
    let hosts =
        [BEFORE, AFTER].map(|side| pair[side].map(|play| hosts_of(play, inventories[side])));
    let count: usize = hosts.iter().flatten().map(Vec::len).sum();
    collector.budget.work(4 * count, TASK)?;
    Ok(hosts)
}

/// Each play bears on the later ones, so all are looked at before any is compared.
fn shortcuts_for<'b>(pairs: &[PlayPair], collector: &Collector<'b>) -> Result<Shortcuts<'b>> {
    let (pairing, budget) = (collector.pairing, collector.budget);
    let (mut screening, mut likeness) = (
        Screening::new(pairing, budget),
        Likeness::new(pairing, budget),
    );
    let twins = pairs
        .iter()
        .filter_map(|pair| pair[AFTER].and(pair[BEFORE]));
    let keeps_order = twins.is_sorted_by_key(|play| play.position);
    for &pair @ [before, after] in pairs {
        let [hosts_before, hosts_after] =
            hosts_of_each_side(pair, collector)?.map(Option::unwrap_or_default);
        let twins: Vec<_> = hosts_before
            .into_iter()
            .filter_map(|host| pairing.twin(BEFORE, host))
            .collect();
        let hosts = [&twins[..], &hosts_after];
        for side in [BEFORE, AFTER] {
            if let Some(play) = pair[side] {
                likeness.note_tasks(play, hosts[side])?;
            }
        }
        if keeps_order {
            screening.note_tasks(pair, hosts)?;
        } else {
            // A play may come before another on one side only.
            screening.note_tasks([before, None], hosts)?;
            screening.note_tasks([None, after], hosts)?;
        }
    }
    Ok(Shortcuts {
        screening,
        likeness,
        prepared: Default::default(),
        noted_directories: Default::default(),
    })
}
