//! Compares the variables that only some tasks of a play see. They are compared as written.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use smol_str::SmolStr;

use super::changes::{Content, Setting, VariableChange};
use super::credentials::{are_plain_switches, has_credential_inside, is_credential};
use super::meaning::{has_same_value, holds_secret};
use super::mentions::Mentions;
use super::moved_secrets::Values;
use super::pairing::{AFTER, BEFORE, TASK, on_both};
use crate::diagnostics::Result;
use crate::limits::Budget;
use crate::playbook::{
    Definition, Layer, NamedDefinition, PlayWorld, PreparedPlay, Scope, Session,
};
use crate::template::holds_template;
use crate::value::{MaybeSecret, Value};

/// A definition that was added, edited or taken away.
pub struct InnerEdit {
    pub name: SmolStr,
    sides: [Option<Rc<Definition>>; 2],
}

/// All that is inside one play.
pub struct Inside {
    pub edits: Vec<InnerEdit>,
    /// The variables that are a secret to some of its tasks on either side.
    pub secrets: HashSet<SmolStr>,
    /// Those that are or hold a password, a token or a key.
    pub with_credentials: HashSet<SmolStr>,
    /// For each variable, those that its templates name on either side.
    pub inputs: HashMap<SmolStr, Vec<SmolStr>>,
    /// For each side, the names of what could not be read.
    pub unread: [Vec<String>; 2],
}

impl Inside {
    /// `unnamed_files` are those of a host's stack on each side.
    pub fn new(
        sessions: &[Session; 2],
        plays: [&PreparedPlay; 2],
        unnamed_files: &[Vec<String>; 2],
    ) -> Result<Self> {
        let [(before, unread_before), (after, unread_after)] = on_both(|side| {
            let play = &plays[side].read;
            play.inner
                .read(&sessions[side], &play.directory, &unnamed_files[side])
        })?;
        Ok(Self {
            edits: inner_edits([&before, &after], sessions[AFTER].budget)?,
            secrets: names_where([&before, &after], |_, value| holds_secret(value)),
            with_credentials: names_where([&before, &after], |name, value| {
                value.test(|value| is_credential(name, value) || has_credential_inside(value))
            }),
            inputs: inner_inputs([&before, &after], sessions[AFTER].budget)?,
            unread: [unread_before, unread_after],
        })
    }
}

/// Definitions belong together if they have the same name, layer and role, and for an included file the same file.
fn inner_edits(sides: [&[NamedDefinition]; 2], budget: &Budget) -> Result<Vec<InnerEdit>> {
    let mut related = BTreeMap::<_, [Vec<&Rc<Definition>>; 2]>::new();
    for side in [BEFORE, AFTER] {
        budget.work(32 * sides[side].len(), TASK)?;
        for (name, definition) in sides[side] {
            // Of these files a host may read only one, so a value that moves between them has changed.
            let is_candidate = matches!(definition.layer, Layer::IncludeVars | Layer::VarsFiles);
            let file = is_candidate.then_some(&definition.source);
            related
                .entry((name, definition.layer, &definition.role, file))
                .or_default()[side]
                .push(definition);
        }
    }
    let mut edits = Vec::new();
    for ((name, ..), [mut before, mut after]) in related {
        let weight: usize = after
            .iter()
            .flat_map(|each| &each.value)
            .map(|value| value.measure(Value::weight))
            .sum();
        budget.work(before.len().saturating_mul(weight), TASK)?;
        after.retain(|new| {
            let twin = before.iter().position(|old| has_same_value(old, new));
            twin.map(|place| before.remove(place)).is_none()
        });
        for place in 0..before.len().max(after.len()) {
            let sides = [&before, &after].map(|side| side.get(place).copied().cloned());
            budget.push(
                &mut edits,
                InnerEdit {
                    name: name.clone(),
                    sides,
                },
            )?;
        }
    }
    Ok(edits)
}

/// The names of the definitions on either side whose values pass `test`.
fn names_where(
    sides: [&[NamedDefinition]; 2],
    test: impl Fn(&str, &MaybeSecret<Value>) -> bool,
) -> HashSet<SmolStr> {
    let passes = |(name, definition): &&NamedDefinition| {
        definition
            .value
            .as_ref()
            .is_some_and(|value| test(name, value))
    };
    // What `include_vars` puts under a name is read through that name.
    let readable_as = |(name, _): &NamedDefinition| {
        [
            name.clone(),
            name.split('.').next().unwrap_or_default().into(),
        ]
    };
    sides
        .into_iter()
        .flatten()
        .filter(passes)
        .flat_map(readable_as)
        .collect()
}

fn inner_inputs(
    sides: [&[NamedDefinition]; 2],
    budget: &Budget,
) -> Result<HashMap<SmolStr, Vec<SmolStr>>> {
    let mut inputs = HashMap::<_, Vec<_>>::default();
    for (name, definition) in sides.into_iter().flatten() {
        let mentions = definition
            .value
            .as_ref()
            .map(Mentions::of)
            .unwrap_or_default();
        budget.work(4 * mentions.names.len(), TASK)?;
        let names = inputs.entry(name.clone()).or_default();
        names.extend(mentions.names.into_iter().map(SmolStr::new));
    }
    Ok(inputs)
}

impl InnerEdit {
    pub fn written(&self) -> Values<'_> {
        self.sides
            .each_ref()
            .map(|side| side.as_ref()?.value.as_ref())
    }

    /// The entry for one host, with no hosts or play yet. `None` if the start of the play has shown it, or overrides it.
    pub fn change_in(
        &self,
        worlds: [&PlayWorld; 2],
        hides_values: bool,
    ) -> Result<Option<VariableChange>> {
        let at_start = on_both(|side| worlds[side].definitions(Scope::Play, &self.name))?;
        let own = [BEFORE, AFTER].map(|side| {
            let own = self.sides[side].as_deref()?;
            let merges = worlds[side].combiner.behaviour.merges(own.value.as_ref());
            let is_covered = |winner: &Definition| match merges {
                true => {
                    (winner.layer, &winner.role) == (own.layer, &own.role)
                        && at_start[side].contains(own)
                }
                false => winner == own || winner.layer > own.layer,
            };
            (!at_start[side].first().is_some_and(is_covered)).then_some(own)
        });
        let Some(cause) = own[AFTER].or(own[BEFORE]) else {
            return Ok(None);
        };
        let seen = [BEFORE, AFTER].map(|side| own[side].or(at_start[side].first()));
        if let [Some(before), Some(after)] = seen
            && has_same_value(before, after)
        {
            return Ok(None);
        }
        let [before, after] = seen.map(|definition| definition.cloned().map(as_setting));
        let mut change = VariableChange {
            name: self.name.clone(),
            play: None,
            hosts: Vec::new(),
            via: Vec::new(),
            before,
            after,
            cause: Some(cause.clone()),
        };
        let written = || {
            seen.into_iter()
                .flatten()
                .map(|definition| definition.value.as_ref())
        };
        if !are_plain_switches(written()) && (hides_values || written().flatten().any(holds_secret))
        {
            change.hide();
        }
        Ok(Some(change))
    }
}

fn as_setting(definition: Definition) -> Setting {
    let content = match definition.value.clone() {
        Some(MaybeSecret::Secret(_)) => Content::Sensitive,
        Some(MaybeSecret::Plain(value)) if !holds_template(&value) => Content::Value(value),
        written => Content::Unknown {
            why: "is filled in as a task runs".to_owned(),
            written: written.and_then(|written| written.plain().cloned()),
        },
    };
    Setting {
        content,
        definitions: vec![definition],
    }
}
