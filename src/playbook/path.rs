//! A variable or a part of one, such as `db.port` or `users[0].name`.

use std::fmt;

use super::variable::Explained;
use crate::diagnostics::{Code, Error, Result, did_you_mean};
use crate::template::holds_template;
use crate::value::{MaybeSecret, Value};

pub struct VariablePath<'a> {
    pub name: &'a str,
    pub keys: Vec<&'a str>,
}

impl<'a> VariablePath<'a> {
    pub fn whole(name: &'a str) -> Self {
        Self {
            name,
            keys: Vec::new(),
        }
    }

    pub fn parse(text: &'a str) -> Self {
        let mut parts = text
            .split(['.', '[', ']', '\'', '"'])
            .filter(|part| !part.is_empty());
        Self {
            name: parts.next().unwrap_or_default(),
            keys: parts.collect(),
        }
    }

    /// Leaves only this part of the value and of each definition. It is an error if the winning value lacks it.
    pub fn narrow(&self, variable: &mut Explained) -> Result<()> {
        let Some(whole) = variable.value.clone().filter(|_| !self.keys.is_empty()) else {
            return Ok(());
        };
        let best_two: Vec<_> = variable
            .definitions
            .iter()
            .take(2)
            .map(|definition| definition.place())
            .collect();
        variable.definitions.retain_mut(|definition| {
            if let Some(MaybeSecret::Plain(value)) = &mut definition.value {
                let Ok(part) = self.part_of(value) else {
                    return false;
                };
                *value = part.clone();
            }
            true
        });
        if !variable
            .definitions
            .iter()
            .take(2)
            .map(|definition| definition.place())
            .eq(best_two.iter().cloned())
        {
            variable.why = None;
        }
        let MaybeSecret::Plain(whole) = whole else {
            // Which keys a secret has is not to be shown either.
            let part = whole.derive(|whole| self.part_of(whole).unwrap_or(whole).clone());
            variable.is_merged &= part.test(Value::is_map);
            variable.value = Some(part);
            return Ok(());
        };
        match self.part_of(&whole) {
            Ok(part) => {
                variable.is_merged &= part.is_map();
                variable.value = Some(MaybeSecret::Plain(part.clone()));
                Ok(())
            }
            Err((holder, key)) => {
                let winner = best_two.first().map_or("", String::as_str);
                let keys = holder
                    .as_map()
                    .unwrap_or_default()
                    .iter()
                    .map(|entry| entry.key.as_str());
                let lost = variable.definitions.first().map(|lost| {
                    format!("{} has it, but that value is replaced whole", lost.place())
                });
                let cause = format!("'{}', as {winner} sets it, has no '{self}'", self.name);
                Err(Error::new(Code::ValueNotFound, cause)
                    .or_hint(lost)
                    .or_hint(did_you_mean(key, keys)))
            }
        }
    }

    /// A template on the way stands for all below it. The error has the value that lacks a key, and that key.
    fn part_of<'v>(&self, mut value: &'v Value) -> Result<&'v Value, (&'v Value, &str)> {
        for &key in &self.keys {
            let part = match value {
                Value::Text(_) if holds_template(value) => break,
                Value::List(items) => key
                    .parse()
                    .ok()
                    .and_then(|position: usize| items.get(position)),
                mapping => mapping.get(key),
            };
            value = part.ok_or((value, key))?;
        }
        Ok(value)
    }
}

impl fmt::Display for VariablePath<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        self.keys.iter().try_for_each(|key| write!(f, ".{key}"))
    }
}
