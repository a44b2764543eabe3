//! Texts that are a secret on one side, and that the other has in the clear under another name.

use aho_corasick::AhoCorasick;
use foldhash::HashSet;
use smol_str::SmolStr;

use super::changes::{Setting, VariableChange};
use super::credentials::is_credential;
use super::pairing::{AFTER, BEFORE, TASK};
use crate::diagnostics::{Error, Result};
use crate::limits::Budget;
use crate::template::is_template;
use crate::value::{MaybeSecret, Value};

/// A shorter text would be found in many values by chance.
const FEWEST_BYTES: usize = 6;
/// The start of a longer one is enough to find it.
const MOST_BYTES: usize = 64;

#[derive(Default)]
pub struct MovedSecrets {
    /// For each side, the secret texts that a changed variable has only there.
    texts: [HashSet<SmolStr>; 2],
}

impl MovedSecrets {
    /// Takes note of a changed variable, as each side writes it.
    pub fn note(
        &mut self,
        name: &str,
        sides: [Option<&MaybeSecret<Value>>; 2],
        budget: &Budget,
    ) -> Result<()> {
        /// With the automaton that is built of them.
        const BYTES_PER_BYTE: usize = 64;
        for side in [BEFORE, AFTER] {
            let is_secret = |value: &&MaybeSecret<Value>| {
                value.plain().is_none_or(|value| is_credential(name, value))
            };
            let Some(secret) = sides[side].filter(is_secret) else {
                continue;
            };
            budget.work(8 * secret.measure(Value::weight), TASK)?;
            let on_other_side = sides[1 - side].map(texts_of).unwrap_or_default();
            for &text in texts_of(secret).difference(&on_other_side) {
                let start = &text[..text.floor_char_boundary(MOST_BYTES)];
                if self.texts[side].insert(start.into()) {
                    budget.keep(BYTES_PER_BYTE * start.len())?;
                }
            }
        }
        Ok(())
    }

    /// Hides each change that has such a text on the other side.
    pub fn hide_in(&self, changes: &mut [VariableChange]) -> Result<()> {
        for side in [BEFORE, AFTER]
            .into_iter()
            .filter(|&side| !self.texts[side].is_empty())
        {
            let secrets = AhoCorasick::new(self.texts[side].iter().map(SmolStr::as_str))
                .map_err(|_| Error::internal())?;
            let holds_secret = |value: &Value| {
                value.any(&|part| part.as_str().is_some_and(|text| secrets.is_match(text)))
            };
            for change in &mut *changes {
                if change.settings()[1 - side]
                    .into_iter()
                    .flat_map(shown_values)
                    .any(holds_secret)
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
