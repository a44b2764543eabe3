//! Compares one variable of one host.

use smol_str::SmolStr;

use super::changes::{Content, Setting, VariableChange};
use super::encrypted::LockedChange;
use super::inner::Inside;
use super::meaning::{has_same_value, holds_encrypted, same_meaning};
use super::moved_secrets::Values;
use super::pairing::{AFTER, BEFORE, TASK, on_both};
use crate::diagnostics::Result;
use crate::limits::Budget;
use crate::playbook::{Definition, Held, PlayWorld, Scope};
use crate::template::{Evaluator, Outcome, Prepared, Read, Resolution, holds_template};
use crate::value::{MaybeSecret, Value};

pub struct Comparer<'e, 'w, 'a> {
    pub worlds: [&'e PlayWorld<'w, 'a>; 2],
    /// Of the whole inventory, and of the current host.
    pub locked_anywhere: LockedChange,
    pub locked_on_host: LockedChange,
    /// In a play, the variables that only some of its tasks see.
    pub inside: Option<&'e Inside>,
    /// In a play, the only variables of the host that may differ. They are sorted.
    pub suspects: Option<&'e [SmolStr]>,
    evaluators: [Evaluator<'e, PlayWorld<'w, 'a>>; 2],
    pub budget: &'e Budget,
}

/// A variable on both sides.
pub struct Comparison {
    pub verdict: Verdict,
    pub sides: Sides,
}

/// A variable as each side writes it, and what it comes to there. `None` where it is not set.
pub type Sides = [Option<(Held, Resolution)>; 2];

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Same,
    /// It is written otherwise, and does not come to the same.
    Rewritten,
    /// The same template comes to something else.
    Indirect,
    /// The same template is unknown on both sides, so it differs if anything that it refers to does.
    Undecided,
}

impl<'e, 'w, 'a> Comparer<'e, 'w, 'a> {
    pub fn new(
        worlds: [&'e PlayWorld<'w, 'a>; 2],
        prepared: [Prepared; 2],
        budget: &'e Budget,
    ) -> Self {
        let [before, after] = prepared;
        Self {
            worlds,
            locked_anywhere: LockedChange::None,
            locked_on_host: LockedChange::None,
            inside: None,
            suspects: None,
            evaluators: [
                Evaluator::resume(worlds[BEFORE], before, budget),
                Evaluator::resume(worlds[AFTER], after, budget),
            ],
            budget,
        }
    }

    /// What the comparer of the next host can start from.
    pub fn into_prepared(self) -> [Prepared; 2] {
        self.evaluators.map(Evaluator::into_prepared)
    }

    /// False if the variable is known to be the same without a look at it.
    pub fn may_differ(&self, scopes: [Scope; 2], name: &SmolStr) -> bool {
        scopes != [Scope::Play; 2]
            || !self.worlds[AFTER].stack.leaves_to_users(name)
            || self
                .suspects
                .is_none_or(|names| names.binary_search(name).is_ok())
    }

    pub fn compare(&mut self, scopes: [Scope; 2], name: &str) -> Result<Comparison> {
        let sides = on_both(|side| self.read(side, scopes[side], name))?;
        let verdict = match &sides {
            [None, None] => Verdict::Same,
            [Some((before, was)), Some((after, is))] => {
                let is_rewritten = match (before, after) {
                    (Ok(before), Ok(after)) => !before.test_with(after, same_meaning),
                    (before, after) => before.is_ok() || after.is_ok(),
                };
                match (&was.outcome, &is.outcome) {
                    (Outcome::Known(was), Outcome::Known(is))
                        if was.test_with(is, same_meaning) =>
                    {
                        Verdict::Same
                    }
                    _ if is_rewritten => Verdict::Rewritten,
                    (Outcome::Known(_), _) | (_, Outcome::Known(_)) => Verdict::Indirect,
                    _ => Verdict::Undecided,
                }
            }
            _ => Verdict::Rewritten,
        };
        Ok(Comparison { verdict, sides })
    }

    /// The variable `name` on one side, if it is set there.
    pub fn read(
        &mut self,
        side: usize,
        scope: Scope,
        name: &str,
    ) -> Result<Option<(Held, Resolution)>> {
        let Some(held) = self.worlds[side].held_in(scope, name)? else {
            return Ok(None);
        };
        self.budget.work(
            8 + 3 * held
                .as_ref()
                .map_or(0, |value| value.measure(Value::weight)),
            TASK,
        )?;
        let resolution = match &held {
            Ok(value) if value.test(holds_template) => self.evaluators[side]
                .variable(scope, name)?
                .secret_if(value.is_secret()),
            Ok(value) => Resolution::of(value.clone()),
            Err(reason) => Resolution::without_value(Outcome::Unknown(reason.clone())),
        };
        Ok(Some((held, resolution)))
    }

    /// The entry for a variable that differs, with no hosts or play yet.
    pub fn describe(
        &self,
        scopes: [Scope; 2],
        name: &str,
        comparison: Comparison,
        via: Vec<SmolStr>,

        explains: bool,
    ) -> Result<VariableChange> {
        let mut definitions = on_both(|side| self.worlds[side].definitions(scopes[side], name))?;
        let cause = self.cause(&comparison, &definitions).cloned();
        // One that loses on this side may be a secret on the other.
        if self.locked_on_host != LockedChange::None
            || definitions.iter().flatten().any(Definition::is_secret)
        {
            let losers = definitions
                .iter_mut()
                .flat_map(|side| side.iter_mut().skip(1));
            losers.for_each(Definition::hide);
        }
        let mut definitions = definitions.into_iter();
        let [before, after] = comparison.sides.map(|side| {
            let mut definitions = definitions.next().unwrap_or_default();
            if !explains {
                definitions.truncate(1);
                definitions.shrink_to_fit();
            }
            let (held, resolution) = side?;
            let content = match (resolution.outcome, held.ok()) {
                (Outcome::Known(MaybeSecret::Secret(_)), _) | (_, Some(MaybeSecret::Secret(_))) => {
                    Content::Sensitive
                }
                (Outcome::Known(MaybeSecret::Plain(value)), _) => Content::Value(value),
                (Outcome::Fails(why) | Outcome::Unknown(why), written) => Content::Unknown {
                    why,
                    written: written.and_then(|written| written.plain().cloned()),
                },
            };
            Some(Setting {
                content,
                definitions,
            })
        });
        Ok(VariableChange {
            name: name.into(),
            play: None,
            hosts: Vec::new(),
            via,
            before,
            after,
            cause,
        })
    }

    /// Of the definitions that make up the value, the best that the other side lacks.
    fn cause<'d>(
        &self,
        comparison: &Comparison,
        definitions: &'d [Vec<Definition>; 2],
    ) -> Option<&'d Definition> {
        if comparison.verdict != Verdict::Rewritten {
            return None;
        }
        let is_same = |a: &Definition, b: &Definition| {
            let is_same_value = !a.is_secret() && has_same_value(a, b);
            (a.layer, &a.group, &a.role) == (b.layer, &b.group, &b.role) && is_same_value
        };
        let only_on = |side: usize| {
            let merges = self.worlds[side]
                .combiner
                .behaviour
                .merges(comparison.written(side));
            let mut counting = definitions[side]
                .iter()
                .take(if merges { MOST_MERGED } else { 1 });
            counting.find(|own| {
                !definitions[1 - side]
                    .iter()
                    .any(|other| is_same(own, other))
            })
        };
        only_on(AFTER)
            .or_else(|| only_on(BEFORE))
            .or(definitions[AFTER].first())
    }

    /// Drops what was worked out for one host.
    pub fn forget(&mut self, scopes: [Scope; 2]) {
        for (evaluator, scope) in self.evaluators.iter_mut().zip(scopes) {
            evaluator.forget(scope);
        }
    }
}

/// How far down the definitions of a merged mapping the cause is looked for.
const MOST_MERGED: usize = 16;

impl Comparison {
    pub fn written(&self, side: usize) -> Option<&MaybeSecret<Value>> {
        self.sides[side].as_ref()?.0.as_ref().ok()
    }

    /// What it comes to on each side, or else how it is written there.
    pub fn values(&self) -> Values<'_> {
        self.sides.each_ref().map(|side| match side.as_ref()? {
            (
                _,
                Resolution {
                    outcome: Outcome::Known(value),
                    ..
                },
            ) => Some(value),
            (held, _) => held.as_ref().ok(),
        })
    }

    pub fn resolutions(&self) -> impl Iterator<Item = &Resolution> {
        self.sides
            .iter()
            .flatten()
            .map(|(_, resolution)| resolution)
    }

    pub fn is_secret(&self) -> bool {
        self.resolutions().any(Resolution::is_secret)
    }

    pub fn is_encrypted(&self) -> bool {
        let mut written = [BEFORE, AFTER]
            .into_iter()
            .filter_map(|side| self.written(side));
        written.any(holds_encrypted)
    }
}

/// What either side has read. It is for finding variables and groups, and only those that have changed are named.
pub fn reads_of(sides: &Sides) -> impl Iterator<Item = &Read> {
    let resolutions = sides.iter().flatten().map(|(_, resolution)| resolution);
    resolutions.flat_map(|resolution| resolution.reads.expose())
}
