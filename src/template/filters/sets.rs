//! The filters and tests that treat lists as sets.

use indexmap::IndexSet;

use super::sorting::{are_identical, keys_of};
use crate::template::arguments::Arguments;
use crate::template::machine::Machine;
use crate::template::object::{Entries, Key, Object};
use crate::template::stop::{Eval, Stop, require};

type Set = IndexSet<Key, foldhash::fast::RandomState>;

/// Only texts and integers: which of `1`, `1.0` and `true` a set keeps is not worth knowing.
fn set_of(machine: &mut Machine, items: &[Object]) -> Eval<Set> {
    machine.spend_on_items(items.len())?;
    let key = |item: &Object| {
        machine.work(10 + item.as_text().map_or(0, |text| text.len() / 16))?;
        Key::of(item)
    };
    items.iter().map(key).collect()
}

fn is_unhashable(item: &Object) -> bool {
    matches!(item, Object::List(_) | Object::Dict(_))
}

/// The first of each run of equal items, by comparing each with each.
fn distinct(machine: &mut Machine, items: Vec<Object>) -> Eval<Object> {
    let mut kept = Vec::new();
    for item in items {
        if machine.position_among(&item, &kept)?.is_none() {
            kept.push(item);
        }
    }
    machine.list(kept)
}

pub fn unique(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let is_plain = arguments.positional.is_empty() && arguments.named.is_empty();
    let [minds_case, attribute] = arguments.bind(["case_sensitive", "attribute"])?;
    let items = machine.items_in_any_order(&input)?;
    let is_unordered = matches!(input, Object::Unordered(_));
    // A quirk: one list or mapping among the items makes it mind case.
    if is_plain && !is_unordered && items.iter().any(is_unhashable) {
        return distinct(machine, items);
    }
    let keys = keys_of(machine, &items, minds_case, attribute)?;
    let mut firsts = Entries::default();
    for (key, item) in keys.iter().zip(items) {
        let key = Key::of(key)?;
        match firsts.get(&key) {
            None => machine.insert(&mut firsts, key, item)?,
            Some(first) if is_unordered && !are_identical(first, &item) => {
                return Err(Stop::unordered());
            }
            Some(_) => {}
        }
    }
    machine.list_like(&input, firsts.into_values().collect())
}

/// Ansible uses Python's sets, whose order changes from run to run, unless an item cannot be hashed.
pub fn operation(
    machine: &mut Machine,
    name: &str,
    input: Object,
    arguments: Arguments,
) -> Eval<Object> {
    let [other] = arguments.exactly()?;
    let are_lists = matches!((&input, &other), (Object::List(_), Object::List(_)));
    let (input, other) = (machine.iterable(input)?, machine.iterable(other)?);
    let (left, right) = (
        machine.items_in_any_order(&input)?,
        machine.items_in_any_order(&other)?,
    );
    if left.iter().chain(&right).any(is_unhashable) {
        require(are_lists)?;
        return by_comparison(machine, name, left, right);
    }
    let (left, right) = (set_of(machine, &left)?, set_of(machine, &right)?);
    let keys: Vec<&Key> = match name {
        "union" => left.union(&right).collect(),
        "intersect" => left.intersection(&right).collect(),
        "difference" => left.difference(&right).collect(),
        _ => left.symmetric_difference(&right).collect(),
    };
    let items = machine.gather(keys, |_, key| Ok(key.clone().into()))?;
    machine.built(items).map(Object::unordered)
}

fn by_comparison(
    machine: &mut Machine,
    name: &str,
    left: Vec<Object>,
    right: Vec<Object>,
) -> Eval<Object> {
    if name == "union" {
        return distinct(machine, [left, right].concat());
    }
    require(name != "symmetric_difference")?;
    let mut kept = Vec::new();
    for item in left {
        if machine.position_among(&item, &right)?.is_some() == (name == "intersect") {
            kept.push(item);
        }
    }
    distinct(machine, kept)
}

pub fn inclusion(
    machine: &mut Machine,
    name: &str,
    input: Object,
    arguments: Arguments,
) -> Eval<bool> {
    let [other] = arguments.exactly()?;
    let (left, right) = (
        machine.items_in_any_order(&input)?,
        machine.items_in_any_order(&other)?,
    );
    let (left, right) = (set_of(machine, &left)?, set_of(machine, &right)?);
    Ok(if name.ends_with("subset") {
        left.is_subset(&right)
    } else {
        left.is_superset(&right)
    })
}
