//! Takes the credentials out of a change, and leaves the rest of it to be read.

use foldhash::HashSet;

use super::changes::{Content, VariableChange};
use super::credentials::{Mask, has_credential_inside, is_credential, masked};
use super::meaning::{hash_meaning, same_meaning};
use super::pairing::TASK;
use crate::diagnostics::Result;
use crate::limits::Budget;
use crate::value::{Entry, MaybeSecret, Value};

pub fn mask_credentials(change: &mut VariableChange, budget: &Budget) -> Result<()> {
    let name = change.name.clone();
    for definition in change.definitions_mut() {
        match &mut definition.value {
            Some(MaybeSecret::Plain(value)) if is_credential(&name, value) => definition.hide(),
            Some(MaybeSecret::Plain(value)) if has_credential_inside(value) => {
                pay_for_copy(value, budget)?;
                *value = masked(value, &mut |_, _| Mask { is_changed: false }.to_value());
            }
            _ => {}
        }
    }
    let values = || {
        change
            .settings()
            .into_iter()
            .flatten()
            .filter_map(|setting| setting.content.value())
    };
    if values().any(|value| is_credential(&name, value)) {
        change.hide();
    } else if values().any(has_credential_inside) {
        values().try_for_each(|value| pay_for_copy(value, budget))?;
        mask_parts(change);
    }
    Ok(())
}

/// The parts that YAML aliases share are no longer shared in it.
fn pay_for_copy(value: &Value, budget: &Budget) -> Result<()> {
    let weight = value.weight();
    budget.work(8 * weight, TASK)?;
    budget.check_room_for(weight * size_of::<Entry>())
}

fn mask_parts(change: &mut VariableChange) {
    let was_different = has_different_values(change);
    let mut earlier = HashSet::default();
    if let Some(value) = change
        .before
        .as_mut()
        .and_then(|setting| value_mut(&mut setting.content))
    {
        *value = masked(value, &mut |key, credential| {
            earlier.insert((key.to_owned(), hash_meaning(credential)));
            Mask { is_changed: false }.to_value()
        });
    }
    if let Some(value) = change
        .after
        .as_mut()
        .and_then(|setting| value_mut(&mut setting.content))
    {
        *value = masked(value, &mut |key, credential| {
            let is_changed = !earlier.contains(&(key.to_owned(), hash_meaning(credential)));
            Mask { is_changed }.to_value()
        });
    }
    // Credentials have changed places, and two equal values would read as no change.
    if was_different && !has_different_values(change) {
        change.hide();
    }
}

fn has_different_values(change: &VariableChange) -> bool {
    match change.settings().map(|setting| setting?.content.value()) {
        [Some(before), Some(after)] => !same_meaning(before, after),
        _ => true,
    }
}

fn value_mut(content: &mut Content) -> Option<&mut Value> {
    match content {
        Content::Value(value) => Some(value),
        Content::Unknown { written, .. } => written.as_mut(),
        Content::Sensitive => None,
    }
}
