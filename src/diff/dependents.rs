//! Some given variables, and all whose templates lead to those.

use std::collections::BTreeSet;

use smol_str::SmolStr;

use super::pairing::TASK;
use crate::diagnostics::Result;
use crate::inventory::VarsView;
use crate::limits::{Budget, Reservation};
use crate::template::is_template;
use crate::value::{MaybeSecret, Value};

/// A template reaches a variable of its host only by spelling out the name, in code or in quotes, or through
/// `hostvars`.
pub struct Dependents<'b> {
    names: BTreeSet<SmolStr>,
    /// A word, and a variable that has it in a template. Any word counts, in code or not.
    readers: BTreeSet<(SmolStr, SmolStr)>,
    memory: Reservation<'b>,
    budget: &'b Budget,
}

impl<'b> Dependents<'b> {
    /// An item of either set, with its slack.
    const BYTES_PER_ITEM: usize = 4 * size_of::<SmolStr>();
    const STEPS_PER_LOOKUP: usize = 16;

    pub fn of(names: &[&'static str], budget: &'b Budget) -> Self {
        Self {
            names: names.iter().copied().map(SmolStr::new_static).collect(),
            readers: BTreeSet::new(),
            memory: budget.empty_reservation(),
            budget,
        }
    }

    pub fn copy(&self) -> Result<Self> {
        let items = self.names.len() + self.readers.len();
        self.budget.work(2 * items, TASK)?;
        Ok(Self {
            memory: self.budget.reserve(items * Self::BYTES_PER_ITEM)?,
            names: self.names.clone(),
            readers: self.readers.clone(),
            budget: self.budget,
        })
    }

    pub fn contains(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// In sorted order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(SmolStr::as_str)
    }

    /// Adds `name`, and all that read it at any depth.
    pub fn add(&mut self, name: &str) -> Result<()> {
        let mut waiting = vec![SmolStr::new(name)];
        while let Some(name) = waiting.pop() {
            self.budget.work(Self::STEPS_PER_LOOKUP, TASK)?;
            if self.names.insert(name.clone()) {
                self.memory.add(Self::BYTES_PER_ITEM + name.len())?;
                // A name such as `my-port` can be reached as `vars['my-port']`.
                waiting.extend(words(&name).filter(|&word| word != name).map(SmolStr::new));
                let readers = self
                    .readers
                    .range((name.clone(), SmolStr::default())..)
                    .take_while(|(word, _)| *word == name);
                waiting.extend(readers.map(|(_, reader)| reader.clone()));
            }
        }
        Ok(())
    }

    /// Takes note of every definition of an inventory.
    pub fn note_inventory(
        &mut self,
        VarsView {
            graph, variables, ..
        }: VarsView,
    ) -> Result<()> {
        for target in graph.group_targets().chain(graph.host_targets()) {
            for definition in variables.of(target) {
                self.note_definition(&variables.keys[definition.key], &definition.value)?;
            }
        }
        Ok(())
    }

    /// Takes note of one definition of the variable `name`.
    pub fn note_definition(&mut self, name: &str, value: &MaybeSecret<Value>) -> Result<()> {
        // The words only decide what is compared.
        self.note_value(name, value.expose())
    }

    fn note_value(&mut self, name: &str, value: &Value) -> Result<()> {
        self.budget.work(1, TASK)?;
        match value {
            Value::Text(text) if is_template(text) => self.note_reader(name, words(text)),
            Value::List(items) => items
                .iter()
                .try_for_each(|item| self.note_value(name, item)),
            Value::Map(entries) => entries
                .iter()
                .try_for_each(|entry| self.note_value(name, &entry.value)),
            _ => Ok(()),
        }
    }

    /// Takes note that a template of the variable `name` has these words.
    pub fn note_reader<'w>(
        &mut self,
        name: &str,
        words: impl Iterator<Item = &'w str>,
    ) -> Result<()> {
        let reader = SmolStr::new(name);
        for word in words {
            self.budget.work(2 * Self::STEPS_PER_LOOKUP, TASK)?;
            if self.names.contains(word) {
                return self.add(name);
            }
            if self.readers.insert((word.into(), reader.clone())) {
                self.memory.add(Self::BYTES_PER_ITEM + word.len())?;
            }
        }
        Ok(())
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    const DEFINITIONS: [(&str, &str); 6] = [
        ("link", "{{ url|lower }}"),
        ("url", "x:{{port}}"),
        ("cycle", "{{ cycle ~ link }}"),
        ("peers", "{{ groups.web }}"),
        ("other", "{{ port_2 }}"),
        ("plain", "port"),
    ];

    #[test]
    fn readers_are_found_at_any_depth_and_in_any_order() {
        let budget = Budget::default();
        for known_first in [&["port"][..], &[]] {
            let mut dependents = Dependents::of(known_first, &budget);
            for (name, text) in DEFINITIONS {
                dependents
                    .note_definition(name, &MaybeSecret::Plain(Value::text(text)))
                    .unwrap();
            }
            dependents.add("port").unwrap();
            let names: Vec<_> = dependents.names().collect();
            assert_eq!(names, ["cycle", "link", "port", "url"]);
        }
    }
}
