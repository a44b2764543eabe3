//! Follows what a template refers to, down to the variables and groups that were changed.

use std::collections::{BTreeSet, VecDeque};

use foldhash::{HashMap, HashSet};
use smol_str::{SmolStr, format_smolstr};

use super::collector::{ChangePlace, Collector};
use super::comparer::{Comparer, Comparison, Verdict, reads_of};
use super::encrypted::LockedChange;
use super::meaning::{holds_secret, same_meaning};
use super::mentions::Mentions;
use super::pairing::{AFTER, BEFORE, Pairing, TASK};
use super::secrecy::is_secret;
use crate::diagnostics::{Place, Result, WarningCode};
use crate::inventory::is_magic;
use crate::limits::Budget;
use crate::playbook::Scope;
use crate::template::{Binding, Outcome, Read, World};

/// Turns the variables of hosts into entries of the diff.
pub struct Tracer<'t> {
    changed_groups: &'t HashSet<&'t str>,
    explains: bool,
    /// For each variable that an unknown template may read through `hostvars`, whether it changed on any host.
    changed_anywhere: HashMap<SmolStr, bool>,
}

/// A variable that is still to be looked at.
struct Reference {
    scopes: [Scope; 2],
    /// Whose `hostvars` it is in, unless it is the host's own.
    host: Option<SmolStr>,
    name: SmolStr,
}

/// The search behind one variable.
struct Search<'s> {
    pairing: &'s Pairing<'s>,
    budget: &'s Budget,
    waiting: VecDeque<Reference>,
    seen: HashSet<([Scope; 2], SmolStr)>,
    causes: BTreeSet<SmolStr>,
}

impl<'t> Tracer<'t> {
    pub fn new(changed_groups: &'t HashSet<&'t str>, explains: bool) -> Self {
        Self {
            changed_groups,
            explains,
            changed_anywhere: HashMap::default(),
        }
    }

    /// Each play has the vars files of its own directory, and so its own `hostvars`.
    pub fn begin_play(&mut self) {
        self.changed_anywhere.clear();
    }

    /// The entry for the variable `name`, if it differs. The caller adds the host to it.
    pub fn compare(
        &mut self,
        comparer: &mut Comparer,
        scopes: [Scope; 2],
        play: Option<&SmolStr>,
        name: &str,
        collector: &mut Collector,
    ) -> Result<Option<ChangePlace>> {
        let comparison = comparer.compare(scopes, name)?;
        let written = [BEFORE, AFTER].map(|side| comparison.written(side));
        let via = match comparison.verdict {
            Verdict::Same => {
                // For this host it has only been encrypted, or decrypted.
                if written.into_iter().flatten().any(holds_secret) {
                    collector
                        .moved_secrets
                        .note_moved(written, collector.budget)?;
                }
                return Ok(None);
            }
            Verdict::Rewritten => Vec::new(),
            Verdict::Indirect | Verdict::Undecided => {
                let start = Reference {
                    scopes,
                    host: None,
                    name: name.into(),
                };
                self.causes(comparer, &start, &comparison, collector)?
            }
        };
        if comparison.verdict == Verdict::Undecided && via.is_empty() {
            return Ok(None);
        }
        let is_encrypted = comparison.verdict == Verdict::Rewritten && comparison.is_encrypted();
        let is_secret = is_secret(comparer, scopes, name, &comparison.sides)?;
        let (moved_secrets, budget) = (&mut collector.moved_secrets, collector.budget);
        moved_secrets.note_secrets(written, budget)?;
        moved_secrets.note_credentials(name, comparison.values(), budget)?;
        let is_beside_vault = comparer.locked_on_host != LockedChange::None
            || written.into_iter().flatten().any(holds_secret);
        if is_secret && is_beside_vault && comparison.verdict == Verdict::Rewritten {
            moved_secrets.note_moved(written, budget)?;
        }
        let mut change = comparer.describe(scopes, name, comparison, via, self.explains)?;
        if is_secret {
            change.hide();
        }
        change.play = play.cloned();
        let entries_before = collector.diff.variables.len();
        let place = collector.place_of(change)?;
        if let Some(cause) = collector
            .diff
            .variables
            .get(entries_before)
            .and_then(|new| new.cause.as_ref())
            .filter(|_| is_encrypted)
        {
            let msg = format_args!(
                "'{name}' differs and could not be decrypted, so it counts as a change"
            );
            collector.diff.warnings.add(
                WarningCode::EncryptedChanged,
                Place {
                    file: Some(&cause.source),
                    line: cause.line,
                },
                msg,
            );
        }
        Ok(Some(place))
    }

    fn causes(
        &mut self,
        comparer: &mut Comparer,
        start: &Reference,
        comparison: &Comparison,
        collector: &Collector,
    ) -> Result<Vec<SmolStr>> {
        let mut search = Search {
            pairing: collector.pairing,
            budget: collector.budget,
            waiting: VecDeque::new(),
            seen: HashSet::from_iter([(start.scopes, start.name.clone())]),
            causes: BTreeSet::new(),
        };
        self.follow(comparer, start, comparison, &mut search)?;
        while let Some(reference) = search.waiting.pop_front() {
            let is_changed = if is_magic(&reference.name) {
                differs_as_magic(comparer, &reference)?
            } else if !comparer.may_differ(reference.scopes, &reference.name) {
                false
            } else {
                let comparison = comparer.compare(reference.scopes, &reference.name)?;
                if matches!(comparison.verdict, Verdict::Indirect | Verdict::Undecided) {
                    self.follow(comparer, &reference, &comparison, &mut search)?;
                }
                comparison.verdict == Verdict::Rewritten
            };
            if is_changed {
                search.causes.insert(match &reference.host {
                    Some(host) => format_smolstr!("hostvars.{host}.{}", reference.name),
                    None => reference.name,
                });
            }
        }
        // What is left is a template that has gone through all groups or all hosts.
        if search.causes.is_empty()
            && comparison.verdict == Verdict::Indirect
            && !self.changed_groups.is_empty()
        {
            search.causes.insert("groups".into());
        }
        Ok(search.causes.into_iter().collect())
    }

    /// Adds to `search` what the templates of `from` refer to.
    fn follow(
        &mut self,
        comparer: &mut Comparer,
        from: &Reference,
        comparison: &Comparison,
        search: &mut Search,
    ) -> Result<()> {
        // Which host or group it reads may follow from a secret.
        let shown = |name: &str| {
            SmolStr::new(if comparison.is_secret() {
                "*"
            } else {
                search.pairing.shown(name)
            })
        };
        let mut references = Vec::new();
        let mut groups = Vec::new();
        for read in reads_of(&comparison.sides) {
            match read {
                Read::Variable(name) => references.push(Reference {
                    scopes: from.scopes,
                    host: from.host.clone(),
                    name: name.clone(),
                }),
                Read::Group(group) => groups.push(group.as_str()),
                Read::HostVariable { host, name } => match [
                    comparer.worlds[BEFORE].host(host)?,
                    comparer.worlds[AFTER].host(host)?,
                ] {
                    [Some(before), Some(after)] => {
                        references.push(Reference {
                            scopes: [before, after],
                            host: Some(shown(host)),
                            name: name.clone(),
                        });
                    }
                    [None, None] => {}
                    _ => groups.push("all"),
                },
            }
        }

        let mut mentions = Mentions::default();
        if comparison
            .resolutions()
            .any(|resolution| !matches!(resolution.outcome, Outcome::Known(_)))
            && let Some(written) = comparison.written(AFTER)
        {
            mentions = Mentions::of(written);
        }
        let is_mentioned = |name| mentions.names.contains(&name);
        // `vars` and its lookup take a name in quotes.
        let takes_names = is_mentioned("vars") || mentions.keys.contains(&"vars");
        let named = mentions
            .names
            .iter()
            .chain(mentions.keys.iter().filter(|_| takes_names));
        references.extend(named.map(|&name| Reference {
            scopes: from.scopes,
            host: from.host.clone(),
            name: name.into(),
        }));
        let mut causes = Vec::new();
        if mentions.has_computed_group && groups.is_empty() && !self.changed_groups.is_empty() {
            causes.push("groups".into());
        }
        if is_mentioned("groups") {
            groups.extend(&mentions.keys);
        }
        causes.extend(
            groups
                .iter()
                .filter(|&&group| self.changed_groups.contains(group))
                .map(|group| format_smolstr!("groups.{}", shown(group))),
        );
        if is_mentioned("hostvars") {
            if comparer.locked_anywhere != LockedChange::None {
                causes.push("hostvars.*".into());
            }
            for &key in &mentions.keys {
                if self.is_changed_anywhere(comparer, key, search)? {
                    causes.push(format_smolstr!("hostvars.*.{key}"));
                }
            }
        }

        search
            .budget
            .work(16 * (1 + references.len() + mentions.keys.len()), TASK)?;
        search.causes.extend(causes);
        for reference in references {
            if search
                .seen
                .insert((reference.scopes, reference.name.clone()))
            {
                search.waiting.push_back(reference);
            }
        }
        Ok(())
    }

    fn is_changed_anywhere(
        &mut self,
        comparer: &mut Comparer,
        name: &str,
        search: &Search,
    ) -> Result<bool> {
        if let Some(&is_changed) = self.changed_anywhere.get(name) {
            return Ok(is_changed);
        }
        let mut is_changed = false;
        if comparer.worlds.iter().any(|world| {
            world
                .inventory_world
                .view()
                .variables
                .keys
                .find(name)
                .is_some()
        }) {
            for pair in search.pairing.all_pairs() {
                let verdict = comparer
                    .compare(pair.map(|host| Scope::Host(Some(host))), name)?
                    .verdict;
                is_changed = matches!(verdict, Verdict::Rewritten | Verdict::Indirect);
                if is_changed {
                    break;
                }
            }
        }
        search.budget.keep(64 + name.len())?;
        self.changed_anywhere.insert(name.into(), is_changed);
        Ok(is_changed)
    }
}

fn differs_as_magic(
    comparer: &Comparer,
    Reference { scopes, name, .. }: &Reference,
) -> Result<bool> {
    let before = comparer.worlds[BEFORE].variable(scopes[BEFORE], name)?;
    Ok(
        match (
            before,
            comparer.worlds[AFTER].variable(scopes[AFTER], name)?,
        ) {
            (Binding::Value(before), Binding::Value(after)) => {
                !before.test_with(&after, same_meaning)
            }
            _ => false,
        },
    )
}
