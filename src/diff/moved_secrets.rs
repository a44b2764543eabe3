//! What is a secret in one place, and stands in the clear in another: under another name, or for another host.

use aho_corasick::AhoCorasick;
use foldhash::HashSet;
use smol_str::SmolStr;

use super::changes::{Setting, VariableChange};
use super::credentials::{has_credential_inside, is_credential, is_switch, masked};
use super::meaning::holds_secret;
use super::pairing::{AFTER, BEFORE, TASK};
use crate::diagnostics::{Error, Result};
use crate::inventory::VarsView;
use crate::limits::Budget;
use crate::template::is_template;
use crate::value::{MaybeSecret, Value};

/// A shorter text would be equal to many values by chance.
const FEWEST_BYTES_OF_A_WHOLE: usize = 4;
/// The same for one that is looked for inside others, and for one that the change has not touched.
const FEWEST_BYTES_OF_A_PART: usize = 6;
/// The start of a longer one is enough to find it.
const MOST_BYTES_OF_A_PART: usize = 64;

/// A variable on each side.
pub type Values<'v> = [Option<&'v MaybeSecret<Value>>; 2];

#[derive(Default)]
pub struct MovedSecrets {
    /// For each side, what must not be shown there.
    forbidden: [Forbidden; 2],
    may_be_anything: bool,
}

#[derive(Default)]
struct Forbidden {
    wholes: HashSet<SmolStr>,
    parts: HashSet<SmolStr>,
}

impl MovedSecrets {
    /// Takes note of all that the inventory of `side` keeps secret. A value may have been there before the change took
    /// it out of a plain file.
    pub fn note_inventory(&mut self, side: usize, view: VarsView, budget: &Budget) -> Result<()> {
        for secret in view.written_values().filter(|value| value.is_secret()) {
            let texts = texts_of(Some(secret), budget)?.into_iter();
            for text in
                texts.filter(|text| text.len() >= FEWEST_BYTES_OF_A_PART && !is_template(text))
            {
                self.forbidden[1 - side].add_whole(text, budget)?;
            }
        }
        Ok(())
    }

    /// Takes note of the secrets that a changed variable has on only one side, as it is `written`.
    pub fn note_secrets(&mut self, written: Values, budget: &Budget) -> Result<()> {
        for side in [BEFORE, AFTER] {
            if written[side].is_some_and(MaybeSecret::is_secret) {
                self.forbidden[1 - side].add_difference(
                    written[side],
                    written[1 - side],
                    budget,
                )?;
            }
        }
        Ok(())
    }

    /// Takes note of a variable that may have gone into a vault, or come out of one, for some of its hosts.
    pub fn note_moved(&mut self, written: Values, budget: &Budget) -> Result<()> {
        let plain = written.map(|value| value.filter(|value| !holds_secret(value)));
        for side in [BEFORE, AFTER]
            .into_iter()
            .filter(|&side| plain[side].is_some())
        {
            self.forbidden[side].add_difference(plain[side], plain[1 - side], budget)?;
        }
        Ok(())
    }

    /// Takes note of the credentials of a changed variable. Another may be what they are made from, or a copy.
    pub fn note_credentials(&mut self, name: &str, values: Values, budget: &Budget) -> Result<()> {
        let credentials = values.map(|value| {
            Some(MaybeSecret::new(
                credentials_in(name, value?.plain()?)?,
                true,
            ))
        });
        let credentials = credentials.each_ref().map(Option::as_ref);
        self.note_secrets(credentials, budget)?;
        for (forbidden, credentials) in self.forbidden.iter_mut().zip(credentials) {
            for text in texts_of(credentials, budget)? {
                forbidden.add_whole(text, budget)?;
            }
        }
        Ok(())
    }

    /// Takes note that some hosts could not be searched, so that any value may be a secret of theirs.
    pub fn note_failed_search(&mut self) {
        self.may_be_anything = true;
    }

    /// Hides each change that would show any of those.
    pub fn hide_in(&self, changes: &mut [VariableChange]) -> Result<()> {
        if self.may_be_anything {
            changes.iter_mut().for_each(VariableChange::hide);
            return Ok(());
        }
        for (side, Forbidden { wholes, parts }) in self.forbidden.iter().enumerate() {
            if wholes.is_empty() {
                continue;
            }
            let parts = AhoCorasick::new(parts.iter().map(SmolStr::as_str))
                .map_err(|_| Error::internal())?;
            let is_forbidden = |value: &Value| {
                value
                    .printed()
                    .is_some_and(|text| wholes.contains(&text) || parts.is_match(text.as_str()))
            };
            for change in &mut *changes {
                if change.settings()[side]
                    .into_iter()
                    .flat_map(shown_values)
                    .any(|value| value.any(&is_forbidden))
                {
                    change.hide();
                }
            }
        }
        Ok(())
    }
}

impl Forbidden {
    fn add_whole(&mut self, text: SmolStr, budget: &Budget) -> Result<()> {
        let bytes = 2 * size_of::<SmolStr>() + text.len();
        match self.wholes.insert(text) {
            true => budget.keep(bytes),
            false => Ok(()),
        }
    }

    /// Adds the texts that `value` has and `other` lacks.
    fn add_difference(
        &mut self,
        value: Option<&MaybeSecret<Value>>,
        other: Option<&MaybeSecret<Value>>,
        budget: &Budget,
    ) -> Result<()> {
        /// With the automaton that is built of them.
        const BYTES_PER_BYTE: usize = 64;
        for text in texts_of(value, budget)?.difference(&texts_of(other, budget)?) {
            self.add_whole(text.clone(), budget)?;
            let start = &text[..text.floor_char_boundary(MOST_BYTES_OF_A_PART)];
            if text.len() >= FEWEST_BYTES_OF_A_PART
                && !is_template(text)
                && self.parts.insert(start.into())
            {
                budget.keep(BYTES_PER_BYTE * start.len())?;
            }
        }
        Ok(())
    }
}

/// A list of them, unless there are none.
fn credentials_in(name: &str, value: &Value) -> Option<Value> {
    if is_credential(name, value) {
        return Some(value.clone());
    }
    has_credential_inside(value).then(|| {
        let mut found = Vec::new();
        masked(value, &mut |_, credential| {
            found.push(credential.clone());
            Value::Null
        });
        Value::List(found.into())
    })
}

/// Its texts and numbers. They are only searched for, to hide more.
fn texts_of(value: Option<&MaybeSecret<Value>>, budget: &Budget) -> Result<HashSet<SmolStr>> {
    let (mut texts, mut waiting) = (
        HashSet::default(),
        Vec::from_iter(value.map(|value| value.expose())),
    );
    while let Some(value) = waiting.pop() {
        budget.work(8 + value.as_str().map_or(0, str::len) / 16, TASK)?;
        match value {
            Value::List(items) => waiting.extend(items.iter()),
            Value::Map(entries) => waiting.extend(entries.iter().map(|entry| &entry.value)),
            Value::Null => {}
            scalar => texts.extend(
                scalar
                    .printed()
                    .filter(|text| text.len() >= FEWEST_BYTES_OF_A_WHOLE && !is_switch(scalar)),
            ),
        }
    }
    Ok(texts)
}

fn shown_values(setting: &Setting) -> impl Iterator<Item = &Value> {
    let written = setting
        .definitions
        .iter()
        .filter_map(|definition| definition.value.as_ref()?.plain());
    setting.content.value().into_iter().chain(written)
}
