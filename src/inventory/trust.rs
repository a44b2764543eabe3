//! An Ansible quirk: whether the text of an inventory file may be templated can depend on an earlier file.
//!
//! Its TOML reader asks for all text to be trusted, and the others ask for it to be left as they marked it. The
//! reader that first sets a variable decides for all that follow.

use crate::diagnostics::Result;
use crate::limits::Budget;
use crate::template::is_template;
use crate::value::Value;

#[derive(Default)]
pub struct Trust {
    pub is_reading_toml: bool,
    was_first_toml: Option<bool>,
}

impl Trust {
    /// The value that Ansible keeps when the current file sets a variable to `value`.
    #[inline]
    pub fn apply(&mut self, value: Value, budget: &Budget) -> Result<Value> {
        match (
            *self.was_first_toml.get_or_insert(self.is_reading_toml),
            self.is_reading_toml,
        ) {
            (false, true) => retype(
                &value,
                |value| matches!(value, Value::Text(_)),
                |text| Value::Unsafe(text.into()),
                budget,
            ),
            (true, false) => retype(
                &value,
                |value| matches!(value, Value::Unsafe(_)),
                Value::text,
                budget,
            ),
            _ => Ok(value),
        }
    }
}

#[cold]
fn retype(
    value: &Value,
    is_chosen: fn(&Value) -> bool,
    make: fn(&str) -> Value,
    budget: &Budget,
) -> Result<Value> {
    let mut change = |value: &Value| {
        let text = value.as_str().unwrap_or_default();
        budget.keep(text.len())?;
        Ok(make(text))
    };
    value.replacing(&is_chosen, &mut change, budget)
}

/// Text that Ansible made or decrypted, and so never takes for a template.
pub fn inert(text: &str) -> Value {
    if is_template(text) {
        Value::Unsafe(text.into())
    } else {
        Value::text(text)
    }
}
