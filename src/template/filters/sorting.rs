//! The filters that order things. Unless told otherwise, Jinja orders text without regard to case.

use std::cmp::Ordering;

use crate::template::arguments::{Argument, Arguments};
use crate::template::machine::Machine;
use crate::template::object::Object;
use crate::template::stop::{Eval, Stop, require};
use crate::template::strings::lowercase;

/// What to compare each item by.
pub fn keys_of(
    machine: &mut Machine,
    items: &[Object],
    minds_case: Argument,
    attribute: Argument,
) -> Eval<Vec<Object>> {
    let minds_case = minds_case.flag_or(false)?;
    let keys = machine.attributes_of(items.to_vec(), attribute)?;
    machine.gather(keys, |machine, key| match key {
        Object::Text(text) if !minds_case => {
            machine.scan(&text)?;
            machine.text(&lowercase(&text)?)
        }
        other => Ok(other),
    })
}

/// Python fails on keys of mixed types only if it happens to compare them, so only keys of one plain type are taken.
fn plain_order(keys: &[Object]) -> Eval<fn(&Object, &Object) -> Ordering> {
    if keys.iter().all(|key| key.as_text().is_ok()) {
        return Ok(|left, right| left.as_text().ok().cmp(&right.as_text().ok()));
    }
    keys.iter().try_for_each(|key| key.as_float().map(drop))?;
    Ok(|left, right| {
        let order = left.as_float().ok().partial_cmp(&right.as_float().ok());
        order.unwrap_or(Ordering::Equal)
    })
}

/// Whether two items are so alike that their order cannot be seen.
pub fn are_identical(left: &Object, right: &Object) -> bool {
    match (left, right) {
        (Object::Text(left), Object::Text(right)) => left == right,
        (Object::Int(left), Object::Int(right)) => left == right,
        (Object::Bool(left), Object::Bool(right)) => left == right,
        _ => false,
    }
}

/// A stable sort. Ties in an unordered input stay a matter of chance.
fn sorted(
    machine: &mut Machine,
    input: &Object,
    keys: Vec<Object>,
    items: Vec<Object>,
    is_reversed: bool,
) -> Eval<Vec<Object>> {
    let order = plain_order(&keys)?;
    let size: usize = keys
        .iter()
        .map(|key| 4 + key.as_text().map_or(0, |text| text.len() / 32))
        .sum();
    machine.work(size.saturating_mul(1 + keys.len().max(1).ilog2() as usize))?;
    machine.spend_on_items(2 * keys.len())?;
    let mut pairs: Vec<(Object, Object)> = keys.into_iter().zip(items).collect();
    pairs.sort_by(|(left, _), (right, _)| {
        if is_reversed {
            order(right, left)
        } else {
            order(left, right)
        }
    });
    let is_tie = |[(left_key, left), (right_key, right)]: &[(Object, Object); 2]| {
        order(left_key, right_key).is_eq() && !are_identical(left, right)
    };
    if matches!(input, Object::Unordered(_)) && pairs.array_windows().any(is_tie) {
        return Err(Stop::unordered());
    }
    Ok(pairs.into_iter().map(|(_, item)| item).collect())
}

pub fn sort(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let [is_reversed, minds_case, attribute] =
        arguments.bind(["reverse", "case_sensitive", "attribute"])?;
    // A comma would separate several attributes.
    require(!matches!(&attribute.0, Some(Object::Text(names)) if names.contains(',')))?;
    let input = machine.iterable(input)?;
    let items = machine.items_in_any_order(&input)?;
    let keys = keys_of(machine, &items, minds_case, attribute)?;
    let items = sorted(machine, &input, keys, items, is_reversed.int_or(0)? != 0)?;
    machine.list(items)
}

pub fn dictsort(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let [minds_case, by, is_reversed] = arguments.bind(["case_sensitive", "by", "reverse"])?;
    let column = match by.text_or("key")?.as_str() {
        "key" => 0,
        "value" => 1,
        _ => return Err(Stop::Unchecked),
    };
    let pairs = machine.pairs(&input)?;
    let keys = keys_of(
        machine,
        &pairs,
        minds_case,
        Argument(Some(Object::Int(column))),
    )?;
    let pairs = sorted(machine, &input, keys, pairs, is_reversed.int_or(0)? != 0)?;
    machine.list(pairs)
}

/// `min` and `max`.
pub fn extreme(
    machine: &mut Machine,
    name: &str,
    input: Object,
    arguments: Arguments,
) -> Eval<Object> {
    let [minds_case, attribute] = arguments.bind(["case_sensitive", "attribute"])?;
    let input = machine.iterable(input)?;
    let items = machine.items_in_any_order(&input)?;
    let keys = keys_of(machine, &items, minds_case, attribute)?;
    let first = sorted(machine, &input, keys, items, name == "max")?
        .into_iter()
        .next();
    Ok(first.unwrap_or_else(|| Object::undefined("an item")))
}
