//! What a template comes to.

use super::explanation::Shown;
use crate::diagnostics::Result;
use crate::limits::Budget;
use crate::template::{Outcome, Resolution};
use crate::value::{MaybeSecret, Secret, Value};

/// What a variable that holds a template comes to.
#[derive(Clone, Debug, PartialEq)]
pub enum Resolved {
    /// Its value, with the types that Ansible gives.
    Value(Value),
    /// It is known, and was computed from something sensitive.
    Sensitive(Secret<Value>),
    /// Why it cannot be known before a play runs, such as `needs the fact ansible_pkg_mgr`.
    Unknown(String),
}

impl Resolved {
    /// The value, as far as it may be shown to people.
    pub fn shown(&self) -> Shown<'_> {
        match self {
            Self::Value(value) => Shown::Value(value),
            Self::Sensitive(_) => Shown::Sensitive,
            Self::Unknown(_) => Shown::Unknown,
        }
    }

    /// Pays for keeping it. Parts of a value may be shared, so that also bounds the work of writing it out.
    pub(crate) fn new(resolution: Resolution, budget: &Budget) -> Result<Self> {
        match resolution.outcome {
            Outcome::Known(value) => {
                value.derive(|value| pay_for(value, budget)).into_result()?;
                Ok(match value {
                    MaybeSecret::Plain(value) => Self::Value(value),
                    MaybeSecret::Secret(secret) => Self::Sensitive(secret),
                })
            }
            Outcome::Fails(reason) | Outcome::Unknown(reason) => {
                budget.keep(reason.len())?;
                Ok(Self::Unknown(reason))
            }
        }
    }
}

fn pay_for(value: &Value, budget: &Budget) -> Result<()> {
    budget.work(1, "resolving the templates")?;
    budget.keep(size_of::<Value>() + value.as_str().map_or(0, str::len))?;
    match value {
        Value::List(items) => items.iter().try_for_each(|item| pay_for(item, budget)),
        Value::Map(entries) => entries
            .iter()
            .try_for_each(|entry| pay_for(&entry.value, budget)),
        _ => Ok(()),
    }
}
