//! What is a secret on one side, and stands in the clear on the other under another name or for another host.

use aho_corasick::AhoCorasick;
use foldhash::HashSet;
use smol_str::SmolStr;

use super::changes::{Setting, VariableChange};
use super::credentials::{is_credential, is_switch};
use super::meaning::hash_meaning;
use super::pairing::{AFTER, BEFORE, TASK};
use crate::diagnostics::{Error, Result};
use crate::limits::Budget;
use crate::template::is_template;
use crate::value::{MaybeSecret, Value};

/// A shorter text would be found in many values by chance.
const FEWEST_BYTES: usize = 6;
/// The start of a longer one is enough to find it.
const MOST_BYTES: usize = 64;

/// A variable as each side writes it.
pub type Written<'v> = [Option<&'v MaybeSecret<Value>>; 2];

#[derive(Default)]
pub struct MovedSecrets {
    /// For each side, the texts that must not be shown there.
    texts: [HashSet<SmolStr>; 2],
    /// The same for whole values, however short, by the name of their variable and their hash.
    values: [HashSet<(SmolStr, u64)>; 2],
}

impl MovedSecrets {
    /// Takes note of the secrets that a changed variable has on only one side. `sides` are as it is written.
    pub fn note_secrets(&mut self, name: &str, sides: Written, budget: &Budget) -> Result<()> {
        for side in [BEFORE, AFTER] {
            let is_secret = |value: &MaybeSecret<Value>| {
                value.plain().is_none_or(|value| is_credential(name, value))
            };
            if sides[side].is_some_and(is_secret) {
                self.add_texts(1 - side, [sides[side], sides[1 - side]], budget)?;
            }
        }
        Ok(())
    }

    /// Takes note of a variable that may have gone into a vault, or come out of one, for some of its hosts.
    pub fn note_moved(&mut self, name: &str, sides: Written, budget: &Budget) -> Result<()> {
        for side in [BEFORE, AFTER] {
            let Some(value) = sides[side].and_then(MaybeSecret::plain) else {
                continue;
            };
            self.add_texts(side, [sides[side], sides[1 - side]], budget)?;
            if !is_switch(value) && self.values[side].insert((name.into(), hash_meaning(value))) {
                budget.keep(2 * size_of::<(SmolStr, u64)>() + name.len())?;
            }
        }
        Ok(())
    }

    /// Adds those that `value` has and `other` lacks.
    fn add_texts(&mut self, side: usize, [value, other]: Written, budget: &Budget) -> Result<()> {
        /// With the automaton that is built of them.
        const BYTES_PER_BYTE: usize = 64;
        budget.work(
            8 * value.map_or(0, |value| value.measure(Value::weight)),
            TASK,
        )?;
        let [texts, other_texts] =
            [value, other].map(|value| value.map(texts_of).unwrap_or_default());
        for &text in texts.difference(&other_texts) {
            let start = &text[..text.floor_char_boundary(MOST_BYTES)];
            if self.texts[side].insert(start.into()) {
                budget.keep(BYTES_PER_BYTE * start.len())?;
            }
        }
        Ok(())
    }

    /// Hides each change that would show any of those.
    pub fn hide_in(&self, changes: &mut [VariableChange]) -> Result<()> {
        for side in [BEFORE, AFTER] {
            let (texts, values) = (&self.texts[side], &self.values[side]);
            if texts.is_empty() && values.is_empty() {
                continue;
            }
            let texts = AhoCorasick::new(texts.iter().map(SmolStr::as_str))
                .map_err(|_| Error::internal())?;
            for change in &mut *changes {
                let is_moved = |value: &Value| {
                    values.contains(&(change.name.clone(), hash_meaning(value)))
                        || value.any(&|part| part.as_str().is_some_and(|text| texts.is_match(text)))
                };
                if change.settings()[side]
                    .into_iter()
                    .flat_map(shown_values)
                    .any(is_moved)
                {
                    change.hide();
                }
            }
        }
        Ok(())
    }
}

/// They are only searched for, to hide more.
fn texts_of(value: &MaybeSecret<Value>) -> HashSet<&str> {
    let (mut texts, mut waiting) = (HashSet::default(), vec![value.expose()]);
    while let Some(value) = waiting.pop() {
        match value {
            Value::List(items) => waiting.extend(items.iter()),
            Value::Map(entries) => waiting.extend(entries.iter().map(|entry| &entry.value)),
            scalar => texts.extend(
                scalar
                    .as_str()
                    .filter(|text| text.len() >= FEWEST_BYTES && !is_template(text)),
            ),
        }
    }
    texts
}

fn shown_values(setting: &Setting) -> impl Iterator<Item = &Value> {
    let written = setting
        .definitions
        .iter()
        .filter_map(|definition| definition.value.as_ref()?.plain());
    setting.content.value().into_iter().chain(written)
}
