//! A field that takes a list, or a string with a delimiter between its items.

use std::borrow::Cow;

use super::{Field, Given, Mismatch};
use crate::base::{Budget, Code, Error, Result};

/// A list, or a string still to be split.
pub enum Listed<'a> {
    Text(Cow<'a, str>),
    Items(Vec<Cow<'a, str>>),
}

impl Default for Listed<'_> {
    fn default() -> Self {
        Self::Items(Vec::new())
    }
}

impl<'a> Listed<'a> {
    pub fn read(given: Given<'a>) -> Result<Self, Mismatch> {
        match given {
            Given::List(_) => given.names().map(Self::Items),
            _ => given.name().map(Self::Text),
        }
    }

    /// The items. Those of a string are trimmed, and empty ones dropped.
    pub fn split(&self, delimiter: &str, budget: &Budget) -> Result<Vec<&str>> {
        match self {
            Self::Items(items) => budget
                .hold(size_of_val(&items[..]))
                .map(|()| items.iter().map(AsRef::as_ref).collect()),
            Self::Text(text) => {
                let items = text
                    .split(delimiter)
                    .map(str::trim)
                    .filter(|item| !item.is_empty());
                items
                    .map(|item| budget.hold_items::<&str>(1).map(|()| item))
                    .collect()
            }
        }
    }

    /// The items of a field whose string form has commas between them.
    pub fn into_items(self, field: &Field, budget: &Budget) -> Result<Vec<Cow<'a, str>>> {
        self.check_not_spelt(field)?;
        match self {
            Self::Items(items) => Ok(items),
            Self::Text(_) => Ok(self
                .split(",", budget)?
                .iter()
                .map(|item| item.to_string().into())
                .collect()),
        }
    }

    /// Advice, if this is a list that a template has turned into text. `[::1],[::2]` is not one.
    pub fn spelling_hint(&self) -> Option<String> {
        let Self::Text(text) = self else { return None };
        let text = text.trim();
        let inside = text
            .strip_prefix('[')
            .and_then(|text| text.strip_suffix(']'));
        let inside = inside
            .or_else(|| text.strip_prefix('(')?.strip_suffix(')'))?
            .trim();
        let is_list = inside.is_empty()
            || inside.trim_start_matches('u').starts_with(['\'', '"'])
            || (inside.contains(',') && !inside.contains([']', ')']));
        is_list.then(|| {
            "this string spells a list; pass the list itself, as \"{{ groups.web }}\" with nothing around it".into()
        })
    }

    pub fn check_not_spelt(&self, field: &Field) -> Result<()> {
        let Some(hint) = self.spelling_hint() else {
            return Ok(());
        };
        Err(Error::new(
            Code::ListAsString,
            format!("{} is a list spelt as a string", field.name),
        )
        .in_field(field.name)
        .with_hint(hint))
    }
}
